"""Judges each difference again among the others: what still runs on the resource, and whose jobs end anyway."""

from collections import Counter
from collections.abc import Iterable

from podyard.changes.difference import Difference
from podyard.changes.google_kinds import NAT, ROUTER
from podyard.changes.impact import Impact
from podyard.changes.kubernetes_kinds import ADMISSION_CHECK, COHORT, PROVIDER
from podyard.changes.manifests import FLAVORS
from podyard.changes.sizes import most_nodes
from podyard.changes.snapshot import Item, Snapshot
from podyard.config.resolve.site import ACCOUNT, NODE_POOL, RESOURCE_POLICY
from podyard.plan.queues.data import BUCKET_GRANT
from podyard.plan.queues.members import PROJECT_GRANT
from podyard.plan.queues.objects import CLUSTER_QUEUE, FLAVOR, NAMESPACE


def with_dependents(found: list[Difference], before: Snapshot, after: Snapshot) -> list[Difference]:
    if not any(each.impact.disruptive for each in found):
        return found
    nodes = _nodes_by_owner(before.values())
    found = [_rated(each, before, after, nodes) if each.impact.disruptive else each for each in found]
    if any(each.takes_the_cluster for each in found):
        return [each if each.takes_the_cluster else each._replace(follows="cluster") for each in found]
    leaves_the_cluster = any(each.item.type == PROVIDER for each in found)
    ended = _owners_whose_jobs_end(found, before)

    def leader(each: Difference) -> str:
        if leaves_the_cluster and each.item.type.startswith("kubernetes:"):
            return "cluster"
        return each.subject if each.item.owner in ended and _only_serves_jobs(each) else ""

    return [each._replace(follows=leader(each)) for each in found]


def _nodes_by_owner(items: Iterable[Item]) -> Counter[str]:
    """A pool whose nodes GKE or someone else makes has only its flavor to tell."""
    made, described = Counter[str](), Counter[str]()
    for item in items:
        made[item.owner] += most_nodes(item.inputs) if item.type == NODE_POOL else 0
        made[item.owner] = min(made[item.owner], item.shared_nodes or made[item.owner])
        described[item.owner] += item.nodes
    nodes = made | described
    nodes["cluster"] = nodes["network"] = nodes.total()
    return nodes


def _rated(each: Difference, before: Snapshot, after: Snapshot, nodes: Counter[str]) -> Difference:
    if each.item.type == NODE_POOL:
        return each
    if not (_is_still_needed(each.item, after) if each.removes else _still_matters(each, before, after)):
        return each._replace(impact=Impact.NONE)
    of_nodes = each.removes and each.item.type in (ACCOUNT, PROJECT_GRANT) and each.item.owner == "cluster"
    return each._replace(
        impact=Impact.DELETES if of_nodes else each.impact, nodes=nodes[each.item.owner] or each.item.nodes
    )


def _is_still_needed(item: Item, after: Snapshot) -> bool:
    def values(resource_type: str, path: str) -> list[object]:
        return [each.inputs.get(path) for each in after.values() if each.type == resource_type]

    if item.type in (NAT, ROUTER):
        return any(values(NODE_POOL, "networkConfig.enablePrivateNodes"))
    if item.type == RESOURCE_POLICY:
        return item.name in values(NODE_POOL, "placementPolicy.policyName")
    if item.type == ADMISSION_CHECK:
        return repr(item.name) in repr(values(CLUSTER_QUEUE, "spec.admissionChecksStrategy.admissionChecks"))
    if item.type == BUCKET_GRANT:
        return (BUCKET_GRANT, item.name.replace("/storage.objectViewer/", "/storage.objectUser/")) not in after
    if item.type == PROJECT_GRANT and item.name.endswith("serviceUsageConsumer"):
        streaming = (each.inputs for each in after.values() if each.inputs.get("nodeConfig.gcfsConfig.enabled"))
        members = {f"serviceAccount:{pool.get('nodeConfig.serviceAccount')}" for pool in streaming}
        return item.inputs["member"] in members if item.inputs else bool(members)
    return True


def _still_matters(edit: Difference, before: Snapshot, after: Snapshot) -> bool:
    if edit.path.startswith(f"{FLAVORS}."):
        return (FLAVOR, edit.path.removeprefix(f"{FLAVORS}.")) in after  # Else the flavor's own removal says it.
    if edit.path in ("spec.cohortName", "spec.parentName"):
        return _root(edit.before, before) not in (None, _root(edit.after, after))
    return True


def _root(cohort: str | None, snapshot: Snapshot) -> str | None:
    """Quota is lent within one tree of cohorts."""
    seen = set()
    while cohort and cohort not in seen and (item := snapshot.get((COHORT, cohort))):
        seen.add(cohort)
        cohort = item.inputs.get("spec.parentName", cohort)
    return cohort


def _owners_whose_jobs_end(found: list[Difference], before: Snapshot) -> set[str]:
    """The pools that lose all their node pools, and the teams that lose their queue."""
    gone = {
        each.item.key
        for each in found
        if (each.removes and each.impact.disruptive) or (each.item.type == NODE_POOL and each.impact is Impact.REPLACES)
    }
    main = [item for item in before.values() if item.type in (NODE_POOL, CLUSTER_QUEUE)]
    return {item.owner for item in main} - {item.owner for item in main if item.key not in gone}


def _only_serves_jobs(each: Difference) -> bool:
    """A namespace holds more than jobs, and an edited network may cost nodes."""
    if each.item.type in (NODE_POOL, CLUSTER_QUEUE, NAMESPACE):
        return False
    return not each.path or each.impact <= Impact.EVICTS_JOBS
