"""A pool with `shapes`: node pools of each shape that scale from zero, and draw on one number of chips."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from podyard.config.catalog.model import either
from podyard.config.models.capacity import NodeCount
from podyard.config.models.pool import PoolConfig
from podyard.config.resolve.hardware import chips_in
from podyard.config.resolve.pool import POOL_LABEL, Pool
from podyard.config.well_known import TPU_LABEL, TPU_RESOURCE, TPU_TOPOLOGY_LABEL

SIZE_KEYS = {"slices", "perSlice", "nodes"}
NOT_WITH_SHAPES = {"autoProvisioned", "slicing", "topologyAware", "asIs", "machine", "podRange"}


class ShapeChoice(NamedTuple):
    """What a job has to select if it could go to a pool with shapes, be that the stack's own or its workers'."""

    pool: str
    selector: Mapping[str, str]
    shapes: Sequence[str]
    teams: Collection[str]
    """Those that may use the pool."""

    @property
    def labels(self) -> dict[str, str]:
        """Kueue may give the pool's flavor to any TPU job that selects no other value of these."""
        return {key: self.selector[key] for key in (POOL_LABEL, TPU_LABEL)}

    def may_get(self, selector: Mapping[str, str]) -> bool:
        return all(selector.get(key, value) == value for key, value in self.labels.items())

    def lacks_shape(self, selector: Mapping[str, str]) -> bool:
        """For the nodeSelector of pods that ask for TPUs."""
        return self.may_get(selector) and selector.get(TPU_TOPOLOGY_LABEL) not in self.shapes

    def leaves_chips_idle(self, pod_sets: Iterable[tuple[Mapping[str, str], int]]) -> bool:
        """For the nodeSelector and all the chips of each pod set."""
        asked = Counter[str]()
        for selector, chips in pod_sets:
            if self.may_get(selector) and (chips or selector.keys() & {*self.labels, TPU_TOPOLOGY_LABEL}):
                asked[selector.get(TPU_TOPOLOGY_LABEL, "")] += chips
        return 0 in asked.values() or any(asked[shape] % chips_in(shape) for shape in self.shapes)

    @property
    def lack_of_shape(self) -> str:
        return (
            f"it could go to the pool {self.pool}, and selects none of its shapes; add {TPU_TOPOLOGY_LABEL}: "
            f"{either(self.shapes)} to the nodeSelector of its pods, or name another pool there with {POOL_LABEL}"
        )

    @property
    def idle_chips(self) -> str:
        return (
            f"it could start a slice of the pool {self.pool}, and does not ask for all its chips; give it a pod for "
            f"each host of its shape, with all that host's {TPU_RESOURCE}, or name another pool in the nodeSelector "
            f"of its pods with {POOL_LABEL}"
        )


def with_shapes(config: PoolConfig, resolve: Callable[[PoolConfig], Pool]) -> Pool:
    """It has no hardware if one of its shapes cannot be told, and a rule says why."""
    shapes = sorted(config.shapes or (), key=lambda shape: (chips_in(shape), shape))
    one_of_each = [resolve(_one_slice(config, shape)) for shape in shapes]
    if not (config.chips and one_of_each and all(each.kind == "tpu" for each in one_of_each)):
        return replace(resolve(config), accelerator=None)
    parts = tuple(part for each in one_of_each for part in _parts(config, each, resolve))
    return replace(
        parts[0],
        config=config,
        slices=tuple(piece for part in parts for piece in part.slices),
        selector={key: value for key, value in parts[0].selector.items() if key != TPU_TOPOLOGY_LABEL},
        shaped=parts,
    )


def _one_slice(config: PoolConfig, shape: str) -> PoolConfig:
    plain = config.without({"shapes", "chips", "warm", *SIZE_KEYS, *NOT_WITH_SHAPES})
    return plain.model_copy(update={"accelerator": f"{config.accelerator}-{shape}"})


def _parts(config: PoolConfig, one: Pool, resolve: Callable[[PoolConfig], Pool]) -> Iterator[Pool]:
    """Every slice of several hosts that could exist needs a node pool. Single hosts share one."""
    shape = one.selector[TPU_TOPOLOGY_LABEL]
    count = max(1, (config.chips or 0) // chips_in(shape))
    warm = 0 if one.flex else min(count, (config.warm or {}).get(shape, 0))
    cold = (range(warm, count), 0, one.hosts)
    groups = [(range(warm), one.hosts, one.hosts), cold] if one.multi_host else [(range(1), warm, count)]
    for numbers, least, most in groups:
        if numbers:
            part = resolve(one.config.model_copy(update={"nodes": NodeCount.model_construct(min=least, max=most)}))
            names = (f"{config.name or one.key}-{shape}-{number}" for number in numbers)
            yield replace(part, slices=tuple(replace(part.slices[0], name=name) for name in names))
