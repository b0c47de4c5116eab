"""The description's fields. Another version of podyard may read it, so add fields with defaults, and change none."""

from typing import Any

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt
from pydantic.alias_generators import to_camel

from podyard.config.models.maintenance import Instant


class _Model(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=to_camel, populate_by_name=True, defer_build=True)


class PodPart(_Model):
    """Part of a pod template. A job's pod is several of these laid over each other, with their lists joined."""

    annotations: dict[str, str] = {}
    spec: dict[str, Any] = {}
    container: dict[str, Any] = {}
    """For the container that runs the user's command."""
    setup_script: str | None = None
    """A file that bash has to source before the command."""
    device_class: str | None = None
    """The pod claims all of its node's devices of this class."""


class WorkerPart(_Model):
    units: NonNegativeInt
    capacity: str
    until: Instant | None = None


class PoolDescription(_Model):
    accelerator: str
    resource: str
    """What pods request. `cpu` on a pool without accelerators."""
    units_per_node: NonNegativeInt
    units_per_pod: list[PositiveInt]
    """The amounts that one pod may request."""
    cpu: str | None = None
    """What pods can have of one node. None where the machine is not known."""
    memory: str | None = None
    tpu_topology: str | None = None
    """Of a slice of several hosts."""
    hosts_per_slice: PositiveInt = 1
    slicing: str | None = None
    capacity: str
    until: Instant | None = None
    """When its reservation ends, in UTC."""
    min_nodes: NonNegativeInt
    max_nodes: NonNegativeInt
    max_nodes_per_job: NonNegativeInt
    node_labels: dict[str, str]
    """Those that pick the pool's nodes."""
    taints: list[dict[str, str]] = []
    topology_annotations: dict[str, str] = {}
    """Of a job that takes one whole slice, or GPUs as close together as can be."""
    pod: PodPart
    interconnect: PodPart | None = None
    """For pods that take a whole node."""
    shapes: dict[str, "PoolDescription"] = {}
    """By topology, smallest first, as if each had the pool to itself. A job has to select one."""
    workers: dict[str, WorkerPart] = {}
    """On a manager, those that have the pool. The numbers of nodes are then the largest, and `until` the first."""


class VolumeDescription(_Model):
    pod: PodPart
    obstacles: dict[str, str] = {}
    """By the pools that cannot mount it, why not."""


class TeamDescription(_Model):
    namespace: str
    labels: dict[str, str]
    """For the job itself. They name its queue, unless podyard makes no LocalQueue."""
    integrations: list[str]
    """The kinds of job that Kueue queues, as `kueue.integrations` names them."""
    priorities: list[str] = []
    """Those that the team may use, lowest first."""
    max_units: dict[str, NonNegativeInt] = {}
    """By the pools of which the team can never have all, even by borrowing."""
    pod: PodPart = PodPart.model_construct()
    volumes: dict[str, VolumeDescription] = {}


class Description(_Model):
    pools: dict[str, PoolDescription]
    """With the system pool."""
    teams: dict[str, TeamDescription]

    def open_to(self, namespace: str) -> dict[str, PoolDescription]:
        """The pools that its team may use."""
        limits = next((team.max_units for team in self.teams.values() if team.namespace == namespace), {})
        return {key: pool for key, pool in self.pools.items() if limits.get(key) != 0}

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(by_alias=True, exclude_defaults=True)
