"""Why GKE has not provided a job's machines, and what to do about it."""

import re
from collections.abc import Iterable
from datetime import timedelta

from podyard.config.catalog.model import either
from podyard.config.resolve.ending import time_left, when
from podyard.config.resolve.pool import POOL_LABEL
from podyard.config.well_known import TPU_TOPOLOGY_LABEL
from podyard.jobs.cluster import Cluster
from podyard.jobs.outcome import Obstacle
from podyard.jobs.pod_sets import of_workload
from podyard.kube import Object
from podyard.kube.objects import condition, is_true

_ELSEWHERE = "another pool, zone or kind of capacity"
_RESERVATION_IS_FULL = "the pool's reservation has no machine to give"
# By the words in which the autoscaler and Compute Engine say it. The first that matches counts.
_CAUSES = (
    (
        r"reservation",
        _RESERVATION_IS_FULL,
        "free some of it, or check the stack with `podyard preflight`",
    ),
    (
        r"out of resources|stock-?out|resource_?pool_?exhausted|not have enough resources",
        "the zone is out of stock",
        f"wait, or use {_ELSEWHERE}",
    ),
    (r"quota.?exceeded|exceeded.*quota", "the project's Compute Engine quota is used up", "ask Google to raise it"),
    (r"ip.?space.?exhausted", "the cluster is out of IP addresses", "give the pool a larger pod range"),
    (
        r"backoff",
        "the autoscaler is in back-off after a failed scale-up, and tries again within 30 minutes",
        f"wait, or use {_ELSEWHERE}",
    ),
    (
        r"max (node group size|cluster .* limit|limit) reached",
        "the autoscaler has reached a maximum",
        "wait for other jobs to end, or make the pool larger",
    ),
)


def _explained(message: str) -> tuple[str, str] | None:
    return next(((cause, fix) for words, cause, fix in _CAUSES if re.search(words, message, re.IGNORECASE)), None)


def scale_up_obstacle(events: Iterable[Object]) -> tuple[Obstacle, str] | None:
    """From the events of pods without a node, oldest first. It comes with the autoscaler's own words."""
    last = {event.get("reason"): event.get("message", "") for event in events}
    # A failure stays the cause through the back-off and the new attempts that follow it.
    if failure := last.get("FailedScaleUp"):
        cause, fix = _explained(failure) or (failure.rstrip("."), f"see the autoscaler's log, or use {_ELSEWHERE}")
        resting = ", and the autoscaler is in back-off" * ("backoff" in last.get("NotTriggerScaleUp", ""))
        return Obstacle("capacity", f"GKE failed to add its nodes: {cause}{resting}; {fix}."), failure
    if started := last.get("TriggeredScaleUp"):
        return Obstacle("nodes", "GKE is adding its nodes."), started
    if explained := _explained(refusal := last.get("NotTriggerScaleUp", "")):
        return Obstacle("capacity", f"GKE adds no nodes for it: {'; '.join(explained)}."), refusal
    return None


def with_way_out(obstacle: Obstacle, cluster: Cluster, workload: Object, flavors: Iterable[str]) -> Obstacle:
    """Kueue tries the next pool only when quota is gone, so a job without machines stays where it was admitted."""
    pools = cluster.description.pools
    keys = (cluster.flavors.get(name, {}).get("spec", {}).get("nodeLabels", {}).get(POOL_LABEL) for name in flavors)
    key = next((key for key in keys if key in pools and pools[key].resource != "cpu"), None)
    if obstacle.cause != "capacity" or key is None:
        return obstacle
    pool = pools[key]
    if _RESERVATION_IS_FULL in str(obstacle) and pool.until and time_left(pool.until) <= timedelta():
        obstacle = Obstacle("capacity", f"GKE adds no nodes for it: the reservation of {key} {when(pool.until)}.")
    elif _RESERVATION_IS_FULL in str(obstacle) and len(pool.shapes) > 1:
        wait = "GKE removes them within minutes and then tries again, and if that never helps, run `podyard preflight`"
        return Obstacle("capacity", f"{_RESERVATION_IS_FULL} while idle nodes of other shapes are there; {wait}.")
    selected = (each.selector.get(TPU_TOPOLOGY_LABEL, "") for each in of_workload(workload))
    own = next((pool.shapes[shape] for shape in selected if shape in pool.shapes), pool)
    others = [
        other
        for other, whole in cluster.description.open_to(workload["metadata"]["namespace"]).items()
        for each in whole.shapes.values() or [whole]
        if other != key and (each.accelerator, each.interconnect) == (own.accelerator, own.interconnect)
    ]
    if not others:
        return obstacle
    return Obstacle(
        "capacity",
        f"{obstacle} Kueue will not move it while {key} has quota; submit it again for {either(others)}, "
        f"or set `stop: drain` on {key}, which requeues all its jobs.",
    )


def provisioning_failure(cluster: Cluster, workload: Object) -> str | None:
    """GKE's words, if the Workload's last ProvisioningRequest has failed. Kueue soon deletes that, and keeps events."""
    namespace, uid = workload["metadata"]["namespace"], workload["metadata"]["uid"]
    for request in cluster.listed("autoscaling.x-k8s.io/v1", "ProvisioningRequest", namespace) or ():
        if any(owner["uid"] == uid for owner in request["metadata"].get("ownerReferences", ())):
            for state in ("Failed", "CapacityRevoked"):
                if is_true(request, state):
                    failed = condition(request, state)
                    return f"{failed.get('message', '')} ({failed.get('reason')})"
    said = (event.get("message", "") for event in reversed(cluster.events(namespace, {uid})))
    found = (re.search(r"to (?:Retry|Rejected) with message: (?:Retrying after failure: )?(.*)", each) for each in said)
    return next((each[1] for each in found if each), None)


def failed_request(failure: str, sequel: str) -> Obstacle:
    _, fix = _explained(failure) or ("", f"check that its pods fit the pool's nodes, or use {_ELSEWHERE}")
    return Obstacle("capacity", f"its ProvisioningRequest failed: {failure.rstrip('.')}; {fix}. {sequel}")
