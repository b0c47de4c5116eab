"""Which jobs run where, for the messages that name them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from podyard.config.problems import first_few, printable
from podyard.config.resolve.site import NODE_POOL
from podyard.config.well_known import KUEUE_API, NODE_POOL_LABEL, SYSTEM_NAMESPACES
from podyard.kube import Kube, KubeError, Object
from podyard.kube.objects import is_true, labels_of
from podyard.plan.queues.objects import CLUSTER_QUEUE, FLAVOR
from podyard.plan.resources import Key

_JOBSET_LABEL = "jobset.sigs.k8s.io/jobset-name"


def name_jobs(provider: Mapping[str, Any], places: Collection[Key]) -> str:
    """A sentence on what runs in these node pools, flavors and ClusterQueues. `provider` is as the state has it."""
    try:
        kube = client_of(provider)
        workloads = (each for each in admitted(kube) if any(key in places for key in places_of(each)))
        running = [*workloads, *_pods_on(kube, {name for type_, name in places if type_ == NODE_POOL})]
    except KubeError as error:
        return printable(f"podyard cannot tell which jobs run there: {error}")
    return f"Running there now: {listed(running)}." if running else "No job runs there now."


def client_of(provider: Mapping[str, Any]) -> Kube:
    # Beside a context, `kubeconfig` is only the KUBECONFIG of whoever ran last, which the SDK fills in.
    context = provider.get("context")
    return Kube.from_files(context) if context else Kube.from_text(provider.get("kubeconfig", ""))


def admitted(kube: Kube) -> list[Object]:
    """The Workloads that have quota."""
    workloads = kube.list(KUEUE_API, "Workload") if kube.serves(KUEUE_API, "Workload") else []
    return [each for each in workloads if is_true(each, "QuotaReserved") and not is_true(each, "Finished")]


def assigned(workload: Object) -> set[tuple[str, str]]:
    """Each resource that it has quota of, and in which flavor."""
    assignments = workload["status"]["admission"]["podSetAssignments"]
    return {pair for assignment in assignments for pair in assignment.get("flavors", {}).items()}


def places_of(workload: Object) -> set[Key]:
    queue = workload["status"]["admission"]["clusterQueue"]
    return {(CLUSTER_QUEUE, queue), *((FLAVOR, flavor) for _, flavor in assigned(workload))}


def listed(workloads_or_pods: Iterable[Object]) -> str:
    return printable(first_few(sorted(set(map(_job_of, workloads_or_pods))), 10))


def _pods_on(kube: Kube, node_pools: Collection[str]) -> Iterator[Object]:
    """Kueue does not know which slice a job is on, nor of the jobs that are in no queue."""
    if not node_pools:
        return
    on_pools = (node for node in kube.list("v1", "Node") if labels_of(node).get(NODE_POOL_LABEL) in node_pools)
    nodes = {node["metadata"]["name"] for node in on_pools}
    for pod in kube.list("v1", "Pod", fields="status.phase!=Succeeded,status.phase!=Failed"):
        serves_the_node = _owner(pod)["kind"] == "DaemonSet" or pod["metadata"]["namespace"] in SYSTEM_NAMESPACES
        if pod["spec"].get("nodeName") in nodes and not serves_the_node:
            yield pod


def _job_of(thing: Object) -> str:
    jobset = labels_of(thing).get(_JOBSET_LABEL)
    owner = {"kind": "JobSet", "name": jobset} if jobset else _owner(thing)
    return f"{owner['kind']} {thing['metadata']['namespace']}/{owner['name']}"


def _owner(thing: Object) -> Object:
    meta = thing["metadata"]
    return next(iter(meta.get("ownerReferences", ())), {"kind": thing["kind"], "name": meta["name"]})
