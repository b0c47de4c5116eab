"""The commonest reasons for which a cluster refuses a job, for a forecast that has no cluster to ask."""

import re
from collections.abc import Iterator
from itertools import chain

from podyard.config.problems import nearest
from podyard.config.resolve.topology import SLICE_SIZE
from podyard.config.well_known import POD_GROUP_LABEL, TPU_RESOURCE
from podyard.jobs.cluster import Cluster
from podyard.jobs.kinds import pod_sets_of
from podyard.jobs.limits import over_limits
from podyard.jobs.outcome import Obstacle
from podyard.jobs.pod_sets import PodSet
from podyard.jobs.reader import Job
from podyard.jobs.references import runtime_of
from podyard.kube import Object
from podyard.kube.objects import labels_of, quantity
from podyard.plan.stack import Plan

_JOB_FIELDS = """activeDeadlineSeconds backoffLimit backoffLimitPerIndex completionMode completions managedBy
manualSelector maxFailedIndexes parallelism podFailurePolicy podReplacementPolicy selector successPolicy suspend
template ttlSecondsAfterFinished"""
_POD_FIELDS = """activeDeadlineSeconds affinity automountServiceAccountToken containers dnsConfig dnsPolicy
enableServiceLinks ephemeralContainers hostAliases hostIPC hostNetwork hostPID hostUsers hostname hostnameOverride
imagePullSecrets initContainers nodeName nodeSelector os overhead preemptionPolicy priority priorityClassName
readinessGates resourceClaims resources restartPolicy runtimeClassName schedulerName schedulingGates securityContext
serviceAccount serviceAccountName setHostnameAsFQDN shareProcessNamespace subdomain terminationGracePeriodSeconds
tolerations topologySpreadConstraints volumes"""
_CONTAINER_FIELDS = """args command env envFrom image imagePullPolicy lifecycle livenessProbe name ports readinessProbe
resizePolicy resources restartPolicy restartPolicyRules securityContext startupProbe stdin stdinOnce
terminationMessagePath terminationMessagePolicy tty volumeDevices volumeMounts workingDir"""


def validate(plan: Plan, cluster: Cluster, job: Job) -> None:
    kind = job.manifest["kind"]
    try:
        pod_sets = pod_sets_of(job.manifest, runtime_of(cluster, job.manifest, job.companions))
        faults = chain(_faults(job, pod_sets), over_limits(plan, job, pod_sets), _shape_faults(plan, job, pod_sets))
        fault = next(faults, None)
    except KeyError as error:
        fault = f"the {kind} lacks the field {error.args[0]}; look for a misspelt key or a wrong indent"
    except (TypeError, AttributeError):
        fault = f"a field of the {kind} has the wrong type; `kubectl apply --dry-run=server` names it"
    except ValueError as error:
        fault = str(error)
    if fault:
        raise Obstacle("invalid", f"a cluster would refuse it: {fault}.", "refused")


def _faults(job: Job, pod_sets: list[PodSet]) -> Iterator[str]:
    if len(job.name) > 63 or not re.fullmatch(r"[a-z0-9][-.a-z0-9]*", job.name):
        yield "its name may have up to 63 lower-case letters, digits and hyphens"
    if not pod_sets:
        yield "it has no pods"
    yield from _not_text("label", labels_of(job.manifest))
    for key, value in labels_of(job.manifest).items():
        if not re.fullmatch(r"([A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?)?", value, re.ASCII):
            yield f"the label {key} may have up to 63 letters, digits, dots, hyphens and underscores"
    for spec in _job_specs(job.manifest):
        yield from _unknown(spec, _JOB_FIELDS, "Job's spec")
    for pod_set in pod_sets:
        spec = pod_set.spec
        if not isinstance(pod_set.count, int) or pod_set.count < 0:
            yield f"{pod_set.count!r} is no number of pods"
        yield from _unknown(spec, _POD_FIELDS, "pod")
        yield from _not_text("annotation", pod_set.annotations)
        yield from _not_text("selector", pod_set.selector)
        if job.manifest["kind"] == "Job" and spec.get("restartPolicy") not in ("Never", "OnFailure"):
            yield "the pods of a Job need `restartPolicy: Never`, or OnFailure"
        for container in (*spec["containers"], *(spec.get("initContainers") or ())):
            yield from _unknown(container, _CONTAINER_FIELDS, "container")
            yield from _resource_faults(container.get("resources") or {})
            if not container.get("image") and job.manifest["kind"] in ("Job", "JobSet"):
                yield "each container needs an image"
        if not re.fullmatch(r"[1-9][0-9]{0,9}", pod_set.annotations.get(SLICE_SIZE, "1")):
            yield f"the annotation {SLICE_SIZE} must be a number of pods"
        names: Object = {
            key: spec[key] for key in ("priorityClassName", "serviceAccountName", "serviceAccount") if key in spec
        }
        yield from _not_text("field", names)
        for _, claim in pod_set.claims:
            yield from _not_text("field", {"claimName": claim["claimName"]})
        # These read the rest of what a forecast does, and raise where that has another shape than it should.
        pod_set.unmet_selector({}, only_their_keys=True)
        pod_set.untolerated([{"key": "", "effect": "NoSchedule"}])
        bool(pod_set.keeps_to_one_node_pool)


def _job_specs(job: Object) -> list[Object]:
    if job["kind"] == "JobSet":
        return [each["template"]["spec"] for each in job["spec"]["replicatedJobs"]]
    return [job["spec"]] if job["kind"] == "Job" else []


def _shape_faults(plan: Plan, job: Job, pod_sets: list[PodSet]) -> Iterator[str]:
    teams = {team.key for team in plan.teams if team.namespace == job.namespace}
    for pool in (pool for pool in plan.shape_choices if not teams.isdisjoint(pool.teams)):
        if any(pool.lacks_shape(each.selector) for each in pod_sets if TPU_RESOURCE in each.requests):
            yield pool.lack_of_shape
        for together in _filling_slices(job.manifest, pod_sets):
            asked = ((each.selector, count * int(each.requests.get(TPU_RESOURCE, 0))) for each, count in together)
            if pool.leaves_chips_idle(asked):
                yield pool.idle_chips


def _filling_slices(job: Object, pod_sets: list[PodSet]) -> list[list[tuple[PodSet, int]]]:
    """The pods that have to fill slices together: those of one Job, of one replica of a server, or else all."""
    if job["kind"] in ("Job", "JobSet"):
        return [[(each, each.group)] for each in pod_sets]
    replicas = job["spec"].get("replicas", 1) if job["kind"] in ("Deployment", "LeaderWorkerSet") else 1
    return [] if POD_GROUP_LABEL in labels_of(job) else [[(each, each.count // replicas) for each in pod_sets]]


def _resource_faults(resources: Object) -> Iterator[str]:
    yield from _unknown(resources, "requests limits claims", "container's resources")
    requests, limits = (
        {name: quantity(amount) for name, amount in (resources.get(part) or {}).items()}
        for part in ("requests", "limits")
    )
    for name, amount in (limits | requests).items():
        if "/" in name and (limits.get(name) != amount or amount % 1):
            yield f"{name} needs a limit that is a whole number, and any request must equal it"
        if not 0 <= amount <= limits.get(name, amount):
            yield f"the request for {name} must lie between 0 and its limit"


def _unknown(written: Object, fields: str, place: str) -> Iterator[str]:
    for key in sorted(written.keys() - set(fields.split())):
        meant = nearest(key, fields.split())
        yield f"{key} is an unknown field of a {place}" + (f"; write {meant}" if meant else "")


def _not_text(noun: str, written: Object) -> Iterator[str]:
    return (
        f"the {noun} {key} must be text; put its value in quotes"
        for key in written
        if not isinstance(written[key], str)
    )
