"""Jobs of several kinds for a v5p slice of two hosts, each with whether it asks for whole slices."""

IDLE_CHIPS = "does not ask for all its chips"
INTEGRATIONS = ["pod", "deployment", "statefulset", "leaderworkerset"]

_LABELS = {"app": "part"}
_SHAPE = {"cloud.google.com/gke-tpu-topology": "2x2x2"}


def _pods(chips=4, selector=_SHAPE, restart="Always"):
    resources = {"limits": {"google.com/tpu": chips} if chips else {"cpu": 1}}
    spec = {"containers": [{"name": "main", "image": "trainer", "resources": resources}], "restartPolicy": restart}
    return {"metadata": {"labels": _LABELS}, "spec": spec | {"nodeSelector": selector}}


def _object(api_version, kind, **spec):
    metadata = {"name": "part", "labels": {"kueue.x-k8s.io/queue-name": "multislice-queue"}}
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}


def _job(pods, completions=None, **template):
    spec = {"parallelism": pods, "completions": completions or pods, "template": _pods(restart="Never", **template)}
    return _object("batch/v1", "Job", **spec)


def _jobset(*jobs):
    replicated = [
        {"name": f"job-{number}", "replicas": 2, "template": {"spec": each["spec"]}} for number, each in enumerate(jobs)
    ]
    return _object("jobset.x-k8s.io/v1alpha2", "JobSet", replicatedJobs=replicated)


def _server(kind, replicas):
    return _object("apps/v1", kind, replicas=replicas, selector={"matchLabels": _LABELS}, template=_pods())


def _leader_worker_set(size, **leader):
    group = {"size": size, "workerTemplate": _pods(), **leader}
    return _object("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", replicas=2, leaderWorkerTemplate=group)


JOBS_FOR_A_SLICE = {
    "a whole slice": (_job(2), True),
    "two slices": (_job(4), True),
    "one host": (_job(1), False),
    "one completion": (_job(2, completions=1), False),
    "half of each host": (_job(2, chips=2), False),
    "no chips, on the pool": (_job(1, chips=0, selector={"podyard/pool": "train"}), False),
    "no chips, on a shape": (_job(2, chips=0), False),
    "no chips, anywhere": (_job(1, chips=0, selector={}), True),
    "another pool": (_job(1, selector=_SHAPE | {"podyard/pool": "other"}), True),
    "slices with a head": (_jobset(_job(2), _job(1, chips=0, selector={})), True),
    "two half slices": (_jobset(_job(1)), False),
    "a pod": (_object("v1", "Pod", **_pods()["spec"]), False),
    "a pod on one host": (_object("v1", "Pod", **_pods(selector=dict.fromkeys(_SHAPE, "2x2x1"))["spec"]), True),
    "pods that start one by one": (_server("Deployment", 2), False),
    "a whole StatefulSet": (_server("StatefulSet", 2), True),
    "half a StatefulSet": (_server("StatefulSet", 1), False),
    "whole groups": (_leader_worker_set(2), True),
    "half groups": (_leader_worker_set(1), False),
    "a leader without chips": (_leader_worker_set(3, leaderTemplate=_pods(chips=0)), True),
}
