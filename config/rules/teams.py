"""What teams cannot be promised, and cohorts that cannot work."""

import re
from collections.abc import Iterable, Sequence

from podyard.config.models.kueue import CohortConfig
from podyard.config.models.teams import EVERY_POOL, NONE, QueueConfig
from podyard.config.problems import first_few, suggester
from podyard.config.resolve.flavors import Flavor
from podyard.config.resolve.pool import Pool
from podyard.config.resolve.quota import capacity, quota_step
from podyard.config.resolve.site import ForeignCluster, GkeCluster, Site
from podyard.config.resolve.stack import ResolvedStack
from podyard.config.resolve.team import DEFAULT, Team, cohort_named, identity_of, limit_for, root_cohort
from podyard.config.rules.rule import (
    Found,
    error,
    flavor_rule,
    stack_rule,
    team_rule,
    warning,
)
from podyard.config.well_known import SYSTEM_NAMESPACES

_NEEDS_FAIR_SHARING = "has no effect by itself; set `kueue.fairSharing: true`."


@stack_rule()
def pools_exist(stack: ResolvedStack, site: Site) -> Found:
    if site.is_manager:
        return  # It takes none of these keys.
    kueue, teams = site.stack.kueue, {f"teams.{key}": team for key, team in site.stack.teams.items()}
    queues: dict[str, QueueConfig] = {"kueue.queue": kueue.queue, **teams}
    lists = {f"kueue.admissionChecks.{name}": pools for name, pools in kueue.admission_checks.items()}
    lists |= {f"{path}.{key}": getattr(queue, key) for path, queue in queues.items() for key in ("prefer", "exclude")}
    named = [(f"{path}[{index}]", name) for path, names in lists.items() for index, name in enumerate(names)]
    named += [(f"{path}.quota.{name}", name) for path, team in teams.items() for name in team.quota]
    for path, config in (queues | {f"kueue.cohorts.{name}": each for name, each in kueue.cohorts.items()}).items():
        for key, limits in _limits(config):
            named += [(f"{path}.{key}.{name}", name) for name in limits if name != EVERY_POOL]
    suggest = suggester(stack.splits)
    for place, name in named:
        if name in stack.pools and name not in stack.splits:
            yield error(place, f"{name} is a CPU pool, and those are split by share alone; use share or limits.")
        elif name not in stack.pools:
            message = f"there is no accelerator pool {name}; {suggest(name)}"
            yield error(place, message, f"pools.{name}")


@team_rule()
def policies(stack: ResolvedStack, team: Team) -> Found:
    config, written = team.config, stack.site.stack
    preemption, search = config.preemption, config.flavor_fungibility
    if team.cohort is None and written.teams:
        yield from _limits_need_cohort("", config, "this team's cohort is none", "cohort")
    elif team.cohort is None:
        yield from _limits_need_cohort("", config, "a stack without teams has none", "teams")
    if preemption.borrow_within_cohort != "Never" and preemption.reclaim_within_cohort == "Never":
        message = "Kueue allows this only if reclaimWithinCohort is LowerPriority or Any; change one of them."
        yield error("preemption.borrowWithinCohort", message, "preemption")
    if preemption.max_priority_threshold is not None and preemption.borrow_within_cohort == "Never":
        message = "has no effect by itself; add `borrowWithinCohort: LowerPriority`."
        yield warning("preemption.maxPriorityThreshold", message, "preemption")
    if search.preference and (search.when_can_borrow != "TryNextFlavor" or search.when_can_preempt == "MayStopSearch"):
        message = "Kueue allows this only if both whenCanBorrow and whenCanPreempt are TryNextFlavor; set them."
        yield error("flavorFungibility.preference", message, "flavorFungibility")
    if config.weight is not None and not written.kueue.fair_sharing:
        yield warning("weight", _NEEDS_FAIR_SHARING, "kueue.fairSharing")
    if (config.limits.cpu or config.limits.memory) and not stack.cpu_flavors:
        yield error("limits", "`kueue.cpuFlavor: none` leaves cpu and memory uncounted; remove one.")
    for pool in config.exclude:
        if config.quota.get(pool):
            yield error(f"quota.{pool}", f"the team's exclude lists {pool}; remove one of the two.", "exclude")


@team_rule("namespace createNamespace")
def namespace(stack: ResolvedStack, team: Team) -> Found:
    if team.namespace in SYSTEM_NAMESPACES or team.namespace.startswith(("kube-", "gke-managed-")):
        message = f"{team.namespace} is a system namespace, where nothing is queued; choose another."
        yield error("namespace" if team.config.namespace else "", message)
    if team.config.delete_namespace and (team.namespace == DEFAULT or not team.config.create_namespace):
        message = f"podyard does not make the namespace {team.namespace}, so it never deletes it; remove this key."
        yield error("deleteNamespace", message, "" if stack.site.stack.teams else "teams")


@team_rule(on=ForeignCluster)
def no_google_cloud(stack: ResolvedStack, team: Team) -> Found:
    account = team.config.service_account
    for key, asked in {"serviceAccount": account and account.enabled, "buckets": team.config.buckets}.items():
        if asked:
            yield error(key, "needs Google Cloud, and cluster.context has none; remove it.")


@team_rule(on=GkeCluster)
def data_access(stack: ResolvedStack, team: Team) -> Found:
    identity = identity_of(stack.site, team)
    if team.config.buckets and not identity:
        yield error("serviceAccount", "buckets are granted to the service account; remove this key.")
    if identity and identity.name == DEFAULT:
        yield error("serviceAccount", "Kubernetes itself makes the account default; choose another.")
    if identity and identity.email == DEFAULT:
        yield error("serviceAccount.google", "default is no one account; give its email.")
    for name, bucket in team.config.buckets.items():
        path = f"buckets.{name}"
        if bucket.location and not bucket.create:
            yield warning(f"{path}.location", "has no effect by itself; add `create: true`.", f"{path}.create")
        if re.search(r"^\d+(\.\d+){3}$|\.[-.]|-\.|[^.]{64}", name):
            what = "is an IP address, has `..`, `.-` or `-.`, or has 64 characters without a dot"
            yield error(path, f"Cloud Storage refuses a name that {what}; rename it.")
        elif bucket.create and re.search("^goog|g[o0]{2}gle", name):
            yield error(path, "Cloud Storage refuses a name with goog or google; rename it.")
        elif bucket.create and "." in name:
            yield warning(path, "Cloud Storage makes a name with dots only for the verified owner of that domain.")


@stack_rule(on=GkeCluster)
def one_location_for_a_bucket(stack: ResolvedStack, site: Site) -> Found:
    """Only a warning, since such a stack can be applied, and its bucket then exists where the last team says."""
    made = [
        (name, team, bucket.location.lower())
        for team in stack.teams
        for name, bucket in team.config.buckets.items()
        if bucket.create and bucket.location
    ]
    last = {name: (team, location) for name, team, location in made}
    for name, team, location in made:
        other, chosen = last[name]
        if location != chosen:
            message = f"team {other.key} makes this bucket in {chosen}, not {location}, and it cannot move later"
            keys = f"{team.path}.buckets.{name} {other.path}.buckets.{name}"
            yield warning(f"{team.path}.buckets.{name}", f"{message}; give both teams one location.", keys)


@team_rule()
def can_run_jobs(stack: ResolvedStack, team: Team) -> Found:
    if not team.local_queues:
        message = "without a LocalQueue no job reaches this queue; name one, or set `defaultQueue: true`."
        yield warning("localQueue", message, "defaultQueue")
    usable = [stack.pools[key] for key in stack.splits if key not in team.config.exclude]
    borrows = any(_may_borrow(team, pool) for pool in usable) if usable else team.cohort is not None
    if stack.site.stack.teams and not (team.share or any(team.config.quota.values()) or borrows):
        message = "this team has no quota and may not borrow, so its jobs wait forever; give it a share or a quota."
        yield warning("share", message, "quota cohort borrowingLimit exclude kueue.cohort pools?")


@stack_rule()
def names_are_unique(stack: ResolvedStack, site: Site) -> Found:
    shared, owners = site.stack.kueue.queue, dict[str, Team]()
    for key, name in {"clusterQueue": shared.cluster_queue, "namespace": shared.namespace}.items():
        if name and site.stack.teams:
            yield error(f"kueue.queue.{key}", f"with teams each has its own; move {key} to a team, or remove it.")
    for team in stack.teams:
        identity = identity_of(site, team)
        claims = {
            "clusterQueue": [f"the ClusterQueue {team.cluster_queue}"],
            "namespace": [f"the LocalQueue {team.namespace}/{name}" for name in team.local_queues],
            "serviceAccount": [f"the service account {team.namespace}/{identity.name}"] if identity else [],
        }
        for key, objects in claims.items():
            if taken := [name for name in objects if owners.setdefault(name, team) is not team]:
                other = owners[taken[0]]
                message = f"{taken[0]} is already that of team {other.key}; give each team its own."
                yield error(f"{team.path}.{key}", message, f"{team.path}? {other.path}?")


@stack_rule("kueue.cohort cluster.name")
def cohorts(stack: ResolvedStack, site: Site) -> Found:
    cohorts, root = site.stack.kueue.cohorts, root_cohort(site)
    # With every team dropped there would be no cohort of all teams.
    teams = "" if site.stack.teams else "teams"
    if cohorts and not site.stack.teams:
        yield error("kueue.cohorts", "cohorts group teams, and there are none; add teams, or remove this key.", teams)
    known = {NONE, *cohorts, *filter(None, [root])}
    named = {f"{team.path}.cohort": team.config.cohort for team in stack.teams}
    named |= {f"kueue.cohorts.{name}.parent": config.parent for name, config in cohorts.items()}
    suggest = suggester(known)
    for path, name in named.items():
        if name and name not in known:
            message = f"kueue.cohorts has no {name}; add it there, or {suggest(name)}"
            yield error(path, message, f"{teams} kueue.cohorts.{name}")
    for name, config in cohorts.items():
        path = f"kueue.cohorts.{name}"
        if name in (root, NONE):
            yield error(path, f"{name} already means {'the cohort of all teams' if name == root else 'no cohort'}.")
        if cohort_named(site, config.parent) is None:
            yield from _limits_need_cohort(f"{path}.", config, "this one has no parent", f"{teams} {path}.parent")
        if config.weight is not None and not site.stack.kueue.fair_sharing:
            yield warning(f"{path}.weight", _NEEDS_FAIR_SHARING, "kueue.fairSharing")


@stack_rule()
def no_cycles(stack: ResolvedStack, site: Site) -> Found:
    cohorts, seen = site.stack.kueue.cohorts, set[str]()
    for start in sorted(cohorts):
        chain, name = [], start
        while name in cohorts and name not in seen:
            seen.add(name)
            chain.append(name)
            name = cohorts[name].parent or ""
        if name in chain:
            cycle = " -> ".join([*chain[chain.index(name) :], name])
            message = f"{cycle} is a cycle, under which Kueue admits nothing; remove one parent."
            yield error(f"kueue.cohorts.{name}.parent", message)


@flavor_rule("quota")
def promises(stack: ResolvedStack, flavor: Flavor) -> Found:
    pool, split = flavor.pool, stack.splits[flavor.pool.key]
    by_number = [team for team in stack.teams if pool.key in team.config.quota]
    promised, exists, step = sum(team.config.quota[pool.key] for team in by_number), capacity(pool), quota_step(pool)
    if promised > exists and not stack.site.stack.kueue.overcommit:
        message = f"{promised} are promised in {pool.key} ({_some(by_number)}) and {exists} exist"
        fix = "lower a quota, grow the pool, or set `kueue.overcommit: true`."
        yield error(f"{by_number[-1].path}.quota.{pool.key}", f"{message}; {fix}", "kueue.overcommit")
        return
    for team in by_number:
        if pool.multi_host and (number := team.config.quota[pool.key]) % step:
            message = f"{number} is not a whole number of slices, so part is of use only with borrowing"
            yield warning(f"{team.path}.quota.{pool.key}", f"{message}; use a multiple of {step}.")
    empty_handed = (team for team in stack.teams if split.promised.get(team.key) == 0)
    short = [team for team in empty_handed if team.share and pool.key not in team.config.quota]
    if short and exists:
        stuck = [team for team in short if not _may_borrow(team, pool)]
        yield warning(
            short[0].path,
            f"the share of {_some(short)} is less than one {'slice' if pool.multi_host else 'host'} of {pool.key} "
            f"({step}) without borrowing{f', which {_some(stuck)} may not do' if stuck else ''}; "
            f"raise the share, grow the pool, or write `quota: {{{pool.key}: 0}}` if that is meant.",
            "teams? kueue.cohort",
        )
    if split.unpromised and stack.site.stack.teams and root_cohort(stack.site) is None:
        message = f"nobody is promised {split.unpromised} of {pool.key}, and with no cohort nobody can borrow them."
        yield warning("kueue.cohort", message, "teams?")


def _limits(config: QueueConfig | CohortConfig) -> Iterable[tuple[str, dict[str, int]]]:
    return {"borrowingLimit": config.borrowing_limit or {}, "lendingLimit": config.lending_limit or {}}.items()


def _limits_need_cohort(prefix: str, config: QueueConfig | CohortConfig, why: str, reads: str) -> Found:
    for key, limits in _limits(config):
        if limits:
            yield error(prefix + key, f"a limit needs a cohort to share with, and {why}; remove the limit.", reads)


def _may_borrow(team: Team, pool: Pool) -> bool:
    limit = limit_for(pool.key, team.config.borrowing_limit)
    return team.cohort is not None and (limit is None or limit >= (quota_step(pool) if pool.multi_host else 1))


def _some(teams: Sequence[Team]) -> str:
    return first_few([team.key for team in teams])
