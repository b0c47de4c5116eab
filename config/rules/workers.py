"""What must match between a manager and its workers. A job is copied as it is, and any worker may get it."""

from collections.abc import Iterator
from typing import Any

from podyard.config.catalog.model import either
from podyard.config.models.offer import Offer, OfferedPool, Terms
from podyard.config.models.values import version_numbers
from podyard.config.problems import first_few
from podyard.config.resolve.controllers import every_controller
from podyard.config.resolve.fleet import FleetPool, admitted_in_vain, offered_pools, terms_of
from podyard.config.resolve.job_kinds import queued_integrations
from podyard.config.resolve.site import Site
from podyard.config.resolve.stack import ResolvedStack
from podyard.config.resolve.team import DEFAULT
from podyard.config.rules.rule import Found, Rule, error, stack_rule, warning

_TITLES = {
    "kueue": "Kueue",
    "jobset": "JobSet",
    "leaderworkerset": "LeaderWorkerSet",
    "trainer": "Trainer",
    "ray": "KubeRay",
}

worker_rule = Rule(lambda stack: [(f"fleet.workers.{key}", each) for key, each in sorted(stack.site.offers.items())])


@worker_rule()
def manager(stack: ResolvedStack, offer: Offer) -> Found:
    if offer.manager_project != (project := stack.site.project):
        message = f"its manager is in {offer.manager_project}; set its fleet.managerProject to {project}."
        yield error("", message, "project cluster.context")


@worker_rule("kueue.integrations kueue.excludeResources cluster.addons.ray")
def kinds_of_job(stack: ResolvedStack, offer: Offer) -> Found:
    kueue = stack.site.stack.kueue
    if lacking := sorted(queued_integrations(stack.site) - set(offer.integrations)):
        message = f"it lacks {', '.join(lacking)} in kueue.integrations, so the manager could not connect to it at all"
        here = "it" if kueue.integrations.keys() >= set(lacking) else "it and cluster.addons.ray"
        yield error("", f"{message}; add that there, or remove {here} here.")
    if differing := sorted(set(kueue.exclude_resources) ^ set(offer.exclude_resources)):
        message = f"only one of it and the manager has {', '.join(differing)} in kueue.excludeResources"
        yield warning("", f"{message}, so a job that asks for that waits on the other; give both the same.")


@worker_rule("kueue.version kueue.jobset.version kueue.integrations")
def versions(stack: ResolvedStack, offer: Offer) -> Found:
    for controller in every_controller(stack):
        name, key, own = _TITLES.get(controller.name, controller.name), controller.path, controller.version
        version = offer.versions.get(controller.name, own)
        if version_numbers(version)[:2] != version_numbers(own)[:2]:
            message = f"it has {name} {version} and the manager {own}, and the older one drops fields that it lacks"
            yield warning("", f"{message}; give both the same {key}.version.")


@worker_rule("teams kueue.queue kueue.priorityClasses kueue.otherPriorities")
def teams(stack: ResolvedStack, offer: Offer) -> Found:
    faults: dict[str, list[str]] = {}
    for team in stack.teams:
        there = offer.teams.get(team.key)
        for fault in _lacks(terms_of(stack.site, team), there) if there else [_no_team(team.key)]:
            faults.setdefault(fault, []).append(team.key)
    for fault, keys in faults.items():
        whose = f"for the team{'s' * (len(keys) > 1)} {first_few(keys)}, "
        yield error("", whose * bool(stack.site.stack.teams) + fault)


def _no_team(key: str) -> str:
    if key == DEFAULT:
        return "it has teams, and the manager has one queue for all; give both the same podyard:teams."
    return "it has no queue; add that to its podyard:teams, with `share: 0` if it is to have no quota there."


def _lacks(wanted: Terms, has: Terms) -> Iterator[str]:
    if has.namespace != wanted.namespace:
        yield f"its namespace is {has.namespace}, and the manager's {wanted.namespace}; give both the same."
    for name in (name for name in wanted.local_queues if name not in has.local_queues):
        yield f"it has no LocalQueue {name}; give both the same {'defaultQueue' if name == DEFAULT else 'localQueue'}."
    if wanted.service_account not in (None, has.service_account):
        yield f"it has no service account {wanted.service_account} for the pods; give both the same serviceAccount."
    for name, access in wanted.mounts.items():
        if has.mounts.get(name) not in (access, "write"):
            yield f"it gives no {access} access to the {name}; give both the same {name.partition(' ')[0]}s."
    if lacking := [name for name in wanted.priorities if name not in has.priorities]:
        yield f"it refuses the priority {either(lacking)}; give both the same kueue.priorityClasses and maxPriority."
    if has.max_run_seconds and has.max_run_seconds < (wanted.max_run_seconds or float("inf")):
        yield f"it refuses jobs that may run over {has.max_run_seconds:,} seconds; give both the same maxRunTime."


@stack_rule()
def pools_of_one_key(stack: ResolvedStack, site: Site) -> Found:
    fix = "Pools of one key are one pool of the fleet; make them alike, or give one another key."
    for pool in offered_pools(site):
        (first, sample), *others = pool.parts.items()
        for worker, part in others:
            wanted, has = _as_jobs_see(sample), _as_jobs_see(part)
            if what := next((what for what in wanted if wanted[what] != has[what]), None):
                both = f" ({has[what] or 'none'}, not {wanted[what] or 'none'})" * (what == "accelerator")
                yield error(
                    f"fleet.workers.{worker}", f"its pool {pool.key} has another {what} than {first}'s{both}. {fix}"
                )
                break
        else:
            yield from _has_every_shape(pool)
            yield from _selects_only_itself(site, pool) if pool.resource != "cpu" else ()


def _as_jobs_see(pool: OfferedPool) -> dict[str, Any]:
    description = pool.description
    spec = description.get("pod", {}).get("spec", {})
    return {
        "accelerator": pool.accelerator + " with shapes" * bool(pool.shapes),
        "way of sharing GPUs": description.get("unitsPerNode") if pool.shared else None,
        "topologyAware or slicing": (pool.levels, description.get("slicing")),
        "interconnect": description.get("interconnect"),
        "runtime": {field: value for field, value in spec.items() if field not in ("nodeSelector", "tolerations")},
    }


def _has_every_shape(pool: FleetPool) -> Found:
    for worker, part in pool.parts.items():
        if lacking := admitted_in_vain(part, pool.shapes):
            other = next(name for name, each in pool.parts.items() if lacking[0] in each.shapes)
            yield error(
                f"fleet.workers.{worker}",
                f"its pool {pool.key} lacks the shape {lacking[0]}, which {other} has, so it would admit such jobs and "
                f"never start them; add {', '.join(lacking)} to its shapes, or give its pool another key.",
            )


def _selects_only_itself(site: Site, pool: FleetPool) -> Found:
    """Kueue ignores the keys of a job's selector that a flavor lacks."""
    selector = pool.node_labels
    if not selector and len(pool.parts) > 1:
        message = f"its pool {pool.key} has no node label in common with the other workers', so no job can select it"
        yield error(f"fleet.workers.{list(pool.parts)[-1]}", f"{message}; give it `nodeNames`, or another key.")
        return
    for worker, offer in sorted(site.offers.items()):
        for key, other in offer.pools.items():
            labels = other.node_labels
            matches = other.resource == pool.resource and all(labels.get(at, to) == to for at, to in selector.items())
            if matches and (lacking := sorted(selector.keys() - labels.keys())):
                yield warning(
                    f"fleet.workers.{worker}",
                    f"it would admit the jobs for {pool.key} to its pool {key}, which lacks the label {lacking[0]}, "
                    f"so they may never start; give {key} that label, through `labels` or `nodeNames`.",
                )
