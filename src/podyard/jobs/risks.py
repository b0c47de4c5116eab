"""What may end a job early, although nothing keeps it from starting."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from math import inf

from podyard.config.resolve.ending import NOTICE, time_left, when
from podyard.config.resolve.team import EVICTS_NEWER
from podyard.config.well_known import MAX_RUN_TIME_LABEL
from podyard.jobs.cluster import Cluster
from podyard.jobs.kinds import pod_sets_of
from podyard.jobs.outcome import Outcome, distinct
from podyard.jobs.reader import Job
from podyard.jobs.references import runtime_of
from podyard.kube import Object
from podyard.kube.objects import labels_of


def with_warnings(cluster: Cluster, job: Job, outcome: Outcome, others_wait: bool = False) -> Outcome:
    """`others_wait` is whether a job that was tried before it waits in its queue."""
    if outcome.verdict == "refused":
        return outcome
    return replace(outcome, warnings=(*_outlasting(cluster, job, outcome), *_passing(cluster, outcome, others_wait)))


def _outlasting(cluster: Cluster, job: Job, outcome: Outcome) -> Iterator[str]:
    seconds = min(_seconds(labels_of(job.manifest).get(MAX_RUN_TIME_LABEL)), _deadline(job.manifest))
    for key, until in _endings(cluster, outcome.pools or distinct(_possible_pools(cluster, job))):
        if until and time_left(until).total_seconds() < (NOTICE.total_seconds() if seconds == inf else seconds):
            lasts = "has no limit on its run time" if seconds == inf else f"may run for {seconds / 3600:,.4g} hours"
            yield f"it {lasts}, and the reservation of {key} {when(until)}; have it write checkpoints before then."


def _seconds(limit: object) -> float:
    return float(text) if (text := str(limit)).isdecimal() else inf


def _deadline(job: Object) -> float:
    """A JobSet has none of its own. Its Jobs may run in turn, and all again after each restart."""
    if job.get("kind") != "JobSet":
        return _seconds(job["spec"].get("activeDeadlineSeconds"))
    policy = job["spec"].get("failurePolicy")
    restarts = _seconds(policy.get("maxRestarts", 0)) if isinstance(policy, dict) else 0
    return (1 + restarts) * sum(_deadline(each["template"]) for each in job["spec"]["replicatedJobs"])


def _possible_pools(cluster: Cluster, job: Job) -> Iterator[str]:
    for pods in pod_sets_of(job.manifest, runtime_of(cluster, job.manifest, job.companions)):
        resources = {resource for resource in pods.requests if "/" in resource} or {"cpu"}
        for key, pool in cluster.description.open_to(job.namespace).items():
            if pool.resource in resources and not pods.unmet_selector(pool.node_labels, only_their_keys=True):
                yield key


def _endings(cluster: Cluster, keys: Iterable[str]) -> Iterator[tuple[str, str | None]]:
    """In a fleet, each worker's part of a pool has a reservation of its own."""
    for key in keys:
        if pool := cluster.description.pools.get(key):
            by_worker = [(f"{key} on {worker}", part.until) for worker, part in pool.workers.items()]
            yield from by_worker or [(key, pool.until)]


def _passing(cluster: Cluster, outcome: Outcome, others_wait: bool) -> Iterator[str]:
    queue = cluster.cluster_queues.get(outcome.cluster_queue or "", {})
    evicts_newer = queue.get("spec", {}).get("preemption", {}).get("withinClusterQueue") == EVICTS_NEWER
    if outcome.verdict == "runs" and evicts_newer and (others_wait or queue.get("status", {}).get("pendingWorkloads")):
        yield "other jobs wait in its queue, and an older one evicts it as soon as that makes enough room."
