"""What an edit does that stops no running job, and so needs no consent, but that its author should know."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from podyard.changes.changes import key_of
from podyard.changes.difference import Difference
from podyard.config.models.values import version_numbers
from podyard.config.problems import first_few, printable
from podyard.config.resolve.team import EVICTS_NEWER, needs_eviction, within_cluster_queue
from podyard.plan.queues.data import BUCKET
from podyard.plan.stack import Plan


class QuotaChange(NamedTuple):
    queue: str
    pool: str
    before: int
    after: int


def quota_changes(old: Plan | None, new: Plan) -> Iterator[QuotaChange]:
    before, after = old.queues.quota if old else {}, new.queues.quota
    for queue in {**before, **after}:
        had, has = before.get(queue, {}), after.get(queue, {})
        for pool in {**had, **has}:
            if had.get(pool, 0) != has.get(pool, 0):
                yield QuotaChange(queue, pool, had.get(pool, 0), has.get(pool, 0))


def input_warnings(found: Iterable[Difference]) -> list[str]:
    warnings = (_input_warning(each) for each in found if not each.follows)
    return [printable(warning) for warning in dict.fromkeys(warnings) if warning]


def _input_warning(edit: Difference) -> str | None:
    if edit.kept:
        return f"{key_of(edit)} is left out now, but GKE keeps what it has; to change it, write another value."
    if edit.path == "minMasterVersion" and _minor(edit.after) > _minor(edit.before) + 1 > 1:
        return (
            f"cluster.version: GKE upgrades a control plane one minor version at a time, and refuses {edit.after} "
            f"if it is still at {edit.before}; apply 1.{_minor(edit.before) + 1} first."
        )
    return None


def _minor(version: str | None) -> int:
    return version_numbers(version)[1] if version and version.startswith("1.") else 0


def plan_warnings(old: Plan, new: Plan, quota: Iterable[QuotaChange]) -> Iterator[str]:
    falling: dict[tuple[str, int, int], list[QuotaChange]] = {}
    stopped = {flavor.pool.key for flavor in new.flavors if flavor.stopped}  # Nobody has quota to preempt with.
    for change in (change for change in quota if change.pool not in stopped):
        if change.after < change.before and change.pool in new.queues.quota.get(change.queue, ()):
            falling.setdefault((change.pool, change.before, change.after), []).append(change)
    for first, *others in falling.values():
        if len(others) < 3:
            yield from (_falling(change, new) for change in (first, *others))
        else:
            yield f"{_falling(first, new)} The same goes for {len(others):,} more queues."
    for team in new.teams if old.renames_compute != new.renames_compute else ():
        if team.config.limits.cpu or team.config.limits.memory:
            yield f"{team.path}.limits: Kueue counts cpu and memory under other names now, and leaves out running jobs."
    yield from _eviction_warnings(old, new)
    places = {each.name: each.inputs["location"] for each in old.resources() if each.type == BUCKET}
    for each in new.resources():
        if each.type == BUCKET and places.get(each.name, each.inputs["location"]) != each.inputs["location"]:
            yield f"{each.owner}.buckets: a bucket cannot move, so {each.name} stays in {places[each.name]}."


def _eviction_warnings(old: Plan, new: Plan) -> Iterator[str]:
    """The default follows from a team's pools, so it can change with an edit that does not name it."""
    had, has = (
        {team.key: within_cluster_queue(plan.site, team, plan.pools.values()) == EVICTS_NEWER for team in plan.teams}
        for plan in (old, new)
    )
    changed = [team for team in new.teams if has[team.key] != had.get(team.key, has[team.key])]
    if starting := [team.key for team in changed if has[team.key]]:
        yield (
            f"in the queue of {first_few(starting)}, a waiting job now evicts running jobs of its priority that were "
            "submitted after it, in any pool; `preemption: {withinClusterQueue: LowerPriority}` prevents that."
        )
    unasked = (team for team in changed if not (has[team.key] or team.config.preemption.within_cluster_queue))
    if ending := [team.key for team in unasked if any(needs_eviction(new.site, team, new.pools.values()).values())]:
        yield (
            f"in the queue of {first_few(ending)}, small jobs can now keep large shapes waiting for good, since no job "
            f"evicts newer ones any more; `preemption: {{withinClusterQueue: {EVICTS_NEWER}}}` prevents that."
        )


def _falling(change: QuotaChange, new: Plan) -> str:
    parts = new.pools[change.pool].parts if change.pool in new.pools else ()  # A manager has only its workers' pools.
    slices = (part.hosts * part.units_per_node for part in parts if part.multi_host)
    one_slice = min((size for size in slices if size > change.after), default=0)
    below = f", less than one whole slice of {one_slice:,}" if change.after < one_slice <= change.before else ""
    return (
        f"the quota of {change.queue} in {change.pool} falls from {change.before:,} to {change.after:,}{below}; "
        "what it runs beyond that is borrowed, and can be preempted."
    )
