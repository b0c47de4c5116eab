"""Whether a job's pods find nodes, once Kueue has given them flavors."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from podyard.config.resolve.hardware import chips_in
from podyard.config.resolve.pool import POOL_LABEL
from podyard.config.resolve.topology import REQUIRED_TOPOLOGY, SLICE_REQUIRED_TOPOLOGY, SLICE_SIZE
from podyard.config.well_known import NODE_POOL_LABEL, TPU_RESOURCE, TPU_TOPOLOGY_LABEL
from podyard.jobs.kinds import JOBSET_EXCLUSIVE
from podyard.jobs.nodes import Nodes
from podyard.jobs.outcome import Obstacle, distinct
from podyard.jobs.pod_sets import PodSet
from podyard.kube import Object
from podyard.plan.description.model import PoolDescription

_GOOGLES = re.compile(r"([^/]*\.)?(google\.com|gke\.io|kubernetes\.io)/")
"""The labels that GKE may add by itself."""


class Placer:
    def __init__(self, nodes: Iterable[Nodes], pools: Mapping[str, PoolDescription]) -> None:
        self.nodes = list(nodes)
        self._pools = pools

    def release(self, job: str) -> None:
        for nodes in self.nodes:
            nodes.pods = [pod for pod in nodes.pods if pod[0] != job]

    def suitable(self, pod_set: PodSet, flavors: Sequence[Object]) -> list[Nodes]:
        """Raises if they could never run all the pods, whatever else ends."""
        labels = {key: value for spec in flavors for key, value in spec.get("nodeLabels", {}).items()}
        tolerations = [toleration for spec in flavors for toleration in spec.get("tolerations", ())]
        selector = pod_set.selector
        if POOL_LABEL in selector:
            labels.setdefault(POOL_LABEL, selector[POOL_LABEL])
        candidates = [nodes for nodes in self.nodes if nodes.count and labels.items() <= nodes.labels.items()]
        where = f"of {labels[POOL_LABEL]}" if POOL_LABEL in labels else "open to it"
        if not candidates:
            raise Obstacle("nodes", f"there are no nodes {where} now; it runs only if the autoscaler adds some.")
        misfits = [nodes.misfit(pod_set, tolerations) or _lacks_own_label(nodes, selector) for nodes in candidates]
        suitable = [nodes for nodes, misfit in zip(candidates, misfits, strict=True) if misfit is None]
        if not suitable:
            raise _never(flavors, f"the nodes {where} cannot run it: {'; '.join(distinct(misfits)[:3])}.")
        most = sum(nodes.count * nodes.room(pod_set, empty=True) for nodes in suitable)
        # Of a pool that podyard does not describe, nobody knows how far it grows.
        if most < pod_set.count and all(nodes.pool in self._pools for nodes in suitable):
            raise _never(flavors, f"the nodes {where} can hold at most {most} of its {pod_set.count} pods.")
        _check_domain(pod_set, suitable)
        return suitable

    def fill(self, job: str, pod_set: PodSet, suitable: Sequence[Nodes]) -> int:
        """Gives the pods their room, and returns how many of them need a node that does not exist yet."""
        present, coming = [each for each in suitable if each.usable], [each for each in suitable if not each.exist]
        free, growth = (sum(each.count * each.room(pod_set) for each in part) for part in (present, coming))
        if free + growth < pod_set.count:
            names = ", ".join(distinct(each.pool for each in suitable))
            raise Obstacle(
                "nodes",
                f"the nodes of {names} now have room for {free + growth} of its pods, and it has {pod_set.count}.",
            )
        left = pod_set.count
        for nodes in (*present, *coming):
            while nodes.count and (pods_on_each := min(left, nodes.room(pod_set))):
                count = min(nodes.count, left // pods_on_each)
                self.nodes.append(nodes.take(job, pod_set, count, pods_on_each))
                left -= count * pods_on_each
        return max(0, pod_set.count - free)


def _never(flavors: Sequence[Object], reason: str) -> Obstacle:
    """Under a topology Kueue looks at the nodes itself, and does not admit the job."""
    aware = any("topologyName" in spec for spec in flavors)
    return Obstacle("topology", reason) if aware else Obstacle("nodes", reason, "never-binds")


def _lacks_own_label(nodes: Nodes, selector: Mapping[str, str]) -> str | None:
    unknown = selector.keys() - nodes.labels.keys() if nodes.own_labels_known else ()
    key = next((key for key in sorted(unknown) if not _GOOGLES.match(key)), None)
    return key and f"it selects {key}: {selector[key]}, which they lack"


def check_labels_known(pod_set: PodSet, suitable: Sequence[Nodes]) -> None:
    selected = pod_set.selector.keys()
    if all(unknown := [selected - nodes.labels.keys() for nodes in suitable]):
        reason = f"podyard cannot tell whether the nodes of {suitable[0].pool} will have the label {min(unknown[0])}."
        raise Obstacle("other", reason)


def _check_domain(pod_set: PodSet, suitable: Sequence[Nodes]) -> None:
    """Whether the pods that must share one domain of a topology fit in any."""
    annotations = pod_set.annotations
    for annotation, pods in (
        (REQUIRED_TOPOLOGY, pod_set.count),
        (SLICE_REQUIRED_TOPOLOGY, annotations.get(SLICE_SIZE)),
    ):
        if (level := annotations.get(annotation)) is None or pods is None:
            continue
        rooms: Counter[object] = Counter()
        for nodes in suitable:
            room, shape = nodes.room(pod_set, empty=True), re.search(r"-(\d+(?:x\d+)+)-id$", level)
            if shape and (chips := nodes.has(TPU_RESOURCE)):
                rooms[nodes] = room * int(chips_in(shape[1]) // chips)
            elif level == "kubernetes.io/hostname":
                rooms[nodes] = room
            else:
                rooms[nodes.labels.get(level)] += room * nodes.count
        if (most := max(rooms.values())) < int(pods):
            raise Obstacle("topology", f"{pods} of its pods must share one {level}, which holds at most {most}.")


def check_slices(pod_set: PodSet, suitable: Sequence[Nodes]) -> None:
    """A TPU slice computes only as a whole, and the scheduler knows nothing of that."""
    chips = pod_set.requests.get(TPU_RESOURCE)
    if not chips or not suitable or TPU_TOPOLOGY_LABEL not in suitable[0].labels:
        return
    pool, of_host = suitable[0].pool, suitable[0].has(TPU_RESOURCE) or chips
    hosts = int(chips_in(suitable[0].labels[TPU_TOPOLOGY_LABEL]) // of_host)
    if hosts <= 1 or pod_set.asks_for_topology:
        return
    if chips != of_host:
        raise Obstacle("topology", f"a pod must take all {of_host} chips of a host of {pool}, not {chips}.", "may-fail")
    if pod_set.group and pod_set.group != hosts:
        fix = "give it one pod for each, and use a JobSet with one replica for each slice"
        raise Obstacle("topology", f"a slice of {pool} has {hosts} hosts, not {pod_set.group}; {fix}.", "may-fail")
    if not pod_set.keeps_to_one_node_pool and sum(nodes.count for nodes in suitable) > hosts:
        fix = f"use a JobSet with the annotation {JOBSET_EXCLUSIVE}: {NODE_POOL_LABEL}, or let `podyard job` write it"
        raise Obstacle("topology", f"its hosts may land on different slices of {pool}; {fix}.", "may-fail")
