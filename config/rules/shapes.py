"""Pools with several shapes, and pools that should be one."""

from podyard.config.catalog.model import either
from podyard.config.models.capacity import RESERVATION_WORDS
from podyard.config.problems import first_few
from podyard.config.resolve.hardware import chips_in
from podyard.config.resolve.pool import POOL_LABEL, Pool
from podyard.config.resolve.quota import capacity
from podyard.config.resolve.shapes import NOT_WITH_SHAPES, SIZE_KEYS
from podyard.config.resolve.site import GkeCluster, Site
from podyard.config.resolve.stack import ResolvedStack
from podyard.config.resolve.team import EVICTS_NEWER, needs_eviction
from podyard.config.resolve.topology import SUB_SLICES
from podyard.config.rules.rule import CAPACITY, SIZE, ZONES, Found, Rule, error, stack_rule, warning
from podyard.config.well_known import TPU_TOPOLOGY_LABEL

whole_pool_rule = Rule(lambda stack: [(pool.path, pool) for pool in stack.every_pool], on=GkeCluster)
shapes_rule = Rule(lambda stack: [(pool.path, pool) for pool in stack.pools.values() if pool.shaped], on=GkeCluster)


@whole_pool_rule()
def keys(stack: ResolvedStack, pool: Pool) -> Found:
    written = pool.config.written_keys()
    if not pool.shaped:
        for key in sorted(written & {"chips", "warm"}):
            yield error(key, "is for a pool with shapes; list those, or size this pool with slices or nodes.")
        return
    for key in sorted(written & SIZE_KEYS):
        yield error(key, "the size of a pool with shapes follows from chips and warm; remove this key.")
    for key in sorted(written & NOT_WITH_SHAPES):
        if key != "topologyAware" or pool.config.topology_aware:
            yield error(key, "does not go with shapes; remove one of the two.")


@shapes_rule("warm quota capacity")
def shapes_fit(stack: ResolvedStack, pool: Pool) -> Found:
    chips, warm, (smallest, *_, largest) = pool.config.chips or 0, pool.config.warm or {}, [*pool.shapes] * 2
    for shape in sorted(warm.keys() - pool.shapes.keys()):
        yield error(f"warm.{shape}", f"the pool has no such shape; use {either(pool.shapes)}.")
    kept = sum(chips_in(shape) * count for shape, count in warm.items() if shape in pool.shapes)
    has = f"{largest} has {chips_in(largest)} chips"
    if chips < chips_in(largest):
        yield error("chips", f"{has}, and the pool only {chips}; raise chips, or remove that shape.")
    elif kept and pool.flex:
        yield error("warm", f"a {pool.capacity} pool starts empty and grows on request; remove this key.")
    elif kept > chips:
        yield error("warm", f"these slices have {kept} chips, and the pool only {chips}; keep fewer warm.")
    elif (left := capacity(pool)) < chips_in(largest) and left == pool.config.quota:
        yield warning("quota", f"{has}, so such a job would wait for ever; raise this, or remove that shape.")
    elif left < chips_in(largest):
        yield error("warm", f"{has}, and the warm slices leave a quota of {left}; keep fewer warm, or raise chips.")
    elif kept > chips / 10 and len(pool.shapes) > 1:
        yield warning(
            "warm",
            f"jobs can use at most {chips - kept} of the {chips} chips at once, since those on warm slices need quota "
            "too; for a shape that always has work, use a pool with `slices` beside this one, and lower chips here.",
        )
    elif spare := chips % chips_in(smallest):
        yield warning("chips", f"no shape could use the last {spare}; use {chips - spare}, or add a smaller shape.")


@shapes_rule("warm quota teams? kueue.cohort")
def largest_shape_is_promised(stack: ResolvedStack, pool: Pool) -> Found:
    """A team that has none of the pool is told so by another rule."""
    largest, promised = [*pool.shapes][-1], stack.splits[pool.key].promised
    size, most = chips_in(largest), max(promised.values(), default=0)
    if len(pool.shapes) > 1 and 0 < most < size <= capacity(pool):
        yield warning(
            "shapes",
            f"no team is promised the {size} chips of {largest}, so such a job starts only if it can borrow enough "
            f"of the others', and they may evict it; give one team `quota: {{{pool.key}: {size}}}`.",
        )


@stack_rule("teams kueue.queue")
def eviction_is_chosen(stack: ResolvedStack, site: Site) -> Found:
    undecided: dict[tuple[str, str], list[str]] = {}
    for team in stack.teams:
        chosen = team.config.preemption.within_cluster_queue or team.config.queueing_strategy == "StrictFIFO"
        places = {} if chosen else needs_eviction(site, team, stack.pools.values())
        needing, others = ([key for key, needs in places.items() if needs is wanted] for wanted in (True, False))
        if needing and others:
            undecided.setdefault((min(needing), min(others)), []).append(team.cluster_queue)
    for (key, other), queues in undecided.items():
        yield warning(
            f"fleet.workers.{key}" if site.is_manager else f"pools.{key}.shapes",
            f"small jobs can keep its large ones waiting for good in the queue{'s' * (len(queues) > 1)} "
            f"{first_few(queues)}. Letting an older job evict newer ones prevents that, but applies to {other} too; "
            f"to allow it, write `preemption: {{withinClusterQueue: {EVICTS_NEWER}}}` under kueue.queue, "
            "and to go without, write LowerPriority there.",
        )


@shapes_rule(CAPACITY)
def sub_slicing_is_better(stack: ResolvedStack, pool: Pool) -> Found:
    shapes, reservation = [*pool.shapes], pool.slices[0].reservation
    if pool.family == "v6e" and shapes[1:] and {*shapes} <= {*SUB_SLICES} and _is_named(reservation):
        slices, rest = divmod(pool.config.chips or 0, chips_in(shapes[-1]))
        yield warning(
            "shapes",
            "each change of shape takes minutes, and on a dense reservation v6e can do without; there, write "
            f"`accelerator: v6e-{shapes[-1]}, slices: {slices}, slicing: sub` in place of shapes and chips"
            + (f", and give the other {rest} chips a pool of their own." if rest else "."),
        )


@shapes_rule()
def other_shapes_are_refused(stack: ResolvedStack, pool: Pool) -> Found:
    """The flavor has no topology label, so Kueue would give it to a job for a shape that only another pool has."""
    for other in stack.pools.values():
        shapes = {part.selector.get(TPU_TOPOLOGY_LABEL, "") for part in other.parts} - pool.shapes.keys()
        if other.family == pool.family and shapes:
            yield warning(
                "shapes",
                f"a job for the {min(shapes)} of {other.key} could go to this pool, so it is refused unless it selects "
                f"{POOL_LABEL}: {other.key}, which xpk's jobs do not; to take those too, add that shape here.",
            )


@stack_rule(SIZE, CAPACITY, ZONES, "quota", on=GkeCluster)
def reservation_is_promised_once(stack: ResolvedStack, site: Site) -> Found:
    by_reservation: dict[object, dict[str, Pool]] = {}
    for pool in stack.pools.values():
        if pool.kind == "tpu" and pool.min_nodes < pool.max_nodes and pool.config.quota is None:
            for each in (each for each in pool.slices if _is_named(each.reservation)):
                name = str(each.reservation).removeprefix(f"projects/{site.project}/reservations/")
                by_reservation.setdefault((name, each.zones, pool.family), {})[pool.key] = pool
    for pools in ([*each.values()] for each in by_reservation.values() if len(each) > 1):
        yield warning(
            pools[-1].path,
            f"{', '.join(pool.key for pool in pools)} autoscale on one reservation, and their quotas add up to "
            f"{sum(map(capacity, pools)):,} chips. If it has fewer, Kueue admits jobs that get no nodes; make them one "
            "pool with `shapes` and `chips`, or give each its `quota`.",
        )


def _is_named(reservation: str | None) -> bool:
    return reservation not in (None, *RESERVATION_WORDS)
