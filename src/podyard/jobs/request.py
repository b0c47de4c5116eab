"""A researcher's wish for a job, held against the stack's description."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from heapq import merge
from itertools import repeat
from secrets import token_hex
from typing import TypeVar

from podyard.config.catalog.model import either
from podyard.config.problems import suggest
from podyard.config.resolve.pool import POOL_LABEL, SYSTEM_POOL
from podyard.config.resolve.shapes import ShapeChoice
from podyard.config.well_known import QUEUE_LABEL, TPU_TOPOLOGY_LABEL
from podyard.jobs.kinds import QUEUED_KINDS
from podyard.jobs.sizes import Size, sizes_of
from podyard.plan.description.model import Description, PoolDescription, TeamDescription

INTEGRATIONS = {
    kind.lower(): QUEUED_KINDS[kind].integration for kind in ("Job", "JobSet", "TrainJob", "RayJob", "LeaderWorkerSet")
}
"""By `--kind`."""

# The names of pods and Services add to the job's, and may have 63 characters. GKE names a super-slice after it too.
_LONGEST_NAME, _LONGEST_SUPER_SLICE_NAME = 40, 28
_MOST_SLICES = {"job": 1, "trainjob": 1, "rayjob": 7}
"""Ray needs a worker group for each, and a Workload has room for seven beside the head."""
_Entry = TypeVar("_Entry")


class RequestError(ValueError):
    """The message names the option, and what to give instead."""


@dataclass(frozen=True)
class Request:
    """One that the pool can run."""

    kind: str
    name: str
    team: TeamDescription
    pool: PoolDescription
    size: Size
    image: str
    command: Sequence[str]
    priority: str | None
    unmountable: Mapping[str, str]
    """By those of the team's volumes that the pool cannot mount, why not."""


def request_for(
    description: Description,
    *,
    team: str | None,
    pools: Sequence[str],
    chips: int,
    image: str,
    command: Sequence[str] = (),
    shape: str | None = None,
    kind: str | None = None,
    name: str | None = None,
    priority: str | None = None,
) -> Request:
    team, of_team = _chosen("team", team, description.teams)
    for_jobs = {key: each for key, each in description.pools.items() if key != SYSTEM_POOL}
    named = (_chosen("pool", written, for_jobs) for written in pools or (None,))
    shapes = {pool: _shapes(whole, pool, shape) for pool, whole in named}
    common = set.intersection(*({each.accelerator for each in own} for own in shapes.values()))
    offers = {}
    for pool, own in shapes.items():
        usable = [each for each in own if each.accelerator in common] or own
        offers[pool] = _size(usable, pool, chips, team, of_team.max_units.get(pool))
    of_pool, size = _for_all(offers)
    _check_shapes(description, team, of_pool)
    kind = kind or ("job" if size.slices * size.pods == 1 else "jobset")
    if QUEUE_LABEL not in of_team.labels:
        raise RequestError(f"--team: {team} has no LocalQueue to submit to; remove its `localQueue: none`.")
    if INTEGRATIONS[kind] not in of_team.integrations:
        raise RequestError(
            f"--kind: Kueue does not queue a {kind} here; add {INTEGRATIONS[kind]} to kueue.integrations."
        )
    if size.slices > _MOST_SLICES.get(kind, size.slices):
        raise RequestError(
            f"--kind: {chips} chips of {pool} are {size.slices} slices, and a {kind} can place "
            f"{_MOST_SLICES[kind]}; use --kind jobset."
        )
    if kind == "rayjob" and not command:
        raise RequestError("a rayjob needs a command; give it after --.")
    if priority is not None and of_team.priorities and priority not in of_team.priorities:
        raise RequestError(f"--priority: the team has no priority {priority}; {suggest(priority, of_team.priorities)}")
    if not re.fullmatch(r"\S+", image):
        raise RequestError(f"--image: {image!r} is not the name of an image; give one such as python:3.12-slim.")
    name = f"job-{token_hex(3)}" if name is None else name
    longest = _LONGEST_SUPER_SLICE_NAME if of_pool.slicing == "super" else _LONGEST_NAME
    if len(name) > longest or not re.fullmatch(r"[a-z]([-a-z0-9]*[a-z0-9])?", name):
        raise RequestError(
            f"--name: {name!r} cannot name a job; use up to {longest} lower-case letters, digits and hyphens, "
            "with a letter first and no hyphen last."
        )
    unmountable = {
        key: why for key, each in of_team.volumes.items() for pool, why in each.obstacles.items() if pool in offers
    }
    return Request(kind, name, of_team, of_pool, size, image, command, priority, unmountable)


def _chosen(what: str, key: str | None, entries: Mapping[str, _Entry]) -> tuple[str, _Entry]:
    if key is None and len(entries) == 1:
        [key] = entries
    if key is None:
        raise RequestError(f"--{what} is missing; {suggest('', entries)}")
    if key not in entries:
        raise RequestError(f"--{what}: there is no {what} {key}; {suggest(key, entries)}")
    return key, entries[key]


def _for_all(offers: Mapping[str, tuple[PoolDescription, Size]]) -> tuple[PoolDescription, Size]:
    """One pod template for several pools, among which Kueue takes the first that has quota."""
    (first, (pool, size)), *others = offers.items()
    if not others:
        return pool, size
    for key, (other, its_size) in offers.items():
        differences = {
            "have different hardware": (pool.accelerator, pool.units_per_node)
            != (other.accelerator, other.units_per_node),
            "are on different networks; `interconnect.networksOf` joins a pool to another's, and replaces its nodes": (
                size.request == pool.units_per_node and pool.interconnect != other.interconnect
            ),
            "are not both topology-aware, or both not; write `topologyAware: false` for them": size != its_size,
            "need different pods": _beside_placement(pool) != _beside_placement(other),
            f"do not both have the label {POOL_LABEL}": POOL_LABEL
            not in pool.node_labels.keys() & other.node_labels.keys(),
        }
        if difference := next((words for words, differs in differences.items() if differs), None):
            raise RequestError(f"--pool: no one job fits both {first} and {key}, which {difference}.")
    specs = [each.pod.spec for each, _ in offers.values()]
    selector = {
        key: value
        for key, value in specs[0]["nodeSelector"].items()
        if all(each["nodeSelector"].get(key) == value for each in specs)
    }
    among = {"matchExpressions": [{"key": POOL_LABEL, "operator": "In", "values": list(offers)}]}
    tolerations = {repr(toleration): toleration for each in specs for toleration in each.get("tolerations", ())}
    spec = {
        **specs[0],
        "nodeSelector": selector,
        "tolerations": list(tolerations.values()),
        "affinity": {
            "nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [among]}}
        },
    }
    return pool.model_copy(update={"pod": pool.pod.model_copy(update={"spec": spec})}), size


def _check_shapes(description: Description, team: str, pool: PoolDescription) -> None:
    """A job for several pools names them in its affinity, which the admission policy for shapes does not read."""
    selector, limits = pool.pod.spec.get("nodeSelector", {}), description.teams[team].max_units
    for key, other in description.pools.items():
        choice = ShapeChoice(key, other.node_labels, list(other.shapes), [team])
        if other.shapes and other.resource == pool.resource and limits.get(key) != 0 and choice.lacks_shape(selector):
            raise RequestError(
                f"--pool: the cluster would refuse a job for several pools, since {key} has the same TPUs and lacks "
                f"its shape; name one pool, or add {selector.get(TPU_TOPOLOGY_LABEL)} to the shapes of {key}."
            )


def _beside_placement(pool: PoolDescription) -> object:
    return pool.pod.model_dump(exclude={"spec": {"nodeSelector", "tolerations"}})


def _shapes(pool: PoolDescription, key: str, shape: str | None) -> list[PoolDescription]:
    """Largest first, so that a job gets as few slices as can be."""
    if shape is None:
        return sorted(pool.shapes.values(), key=lambda each: -each.hosts_per_slice * each.units_per_node) or [pool]
    if not (own := pool.node_labels.get(TPU_TOPOLOGY_LABEL)) and not pool.shapes:
        raise RequestError(f"--shape: the pool {key} has no shapes to choose from; leave the option out.")
    if shape not in (shapes := {own: pool} if own else pool.shapes):
        raise RequestError(f"--shape: {key} has no shape {shape}; use {either(shapes)}.")
    return [shapes[shape]]


def _size(
    shapes: Sequence[PoolDescription], key: str, chips: int, team: str, limit: int | None
) -> tuple[PoolDescription, Size]:
    nearest: list[int] = []
    why = f"{key} cannot run {chips} {'cores' if shapes[0].resource == 'cpu' else 'chips'}"
    offers = (zip(sizes_of(pool), repeat(pool)) for pool in shapes)
    for (count, size), pool in merge(*offers, key=lambda offer: offer[0][0]):
        if limit is not None and count > limit:
            why = f"the team {team} can never have more than {limit} chips of {key}" if chips > limit else why
            break
        if count == chips:
            return pool, size
        nearest = [*nearest[-1:], count] if count > chips else [count]
        if count > chips:
            break
    if not nearest and limit:
        raise RequestError(f"--pool: the team {team} can never have more than {limit} chips of {key}.")
    if not nearest:
        raise RequestError(f"--pool: the team {team} can run nothing on {key}; choose another pool.")
    raise RequestError(f"--chips: {why}; the nearest size that can run is {either(map(str, nearest))}.")
