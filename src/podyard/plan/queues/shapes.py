"""Keeps a job from starting slices of a pool with shapes that Kueue does not count for it.

The shapes share their chips, so the next job that Kueue admits would get no nodes.
"""

from collections.abc import Sequence

from podyard.config.resolve.hardware import chips_in
from podyard.config.resolve.shapes import ShapeChoice
from podyard.config.resolve.team import Team
from podyard.config.well_known import POD_GROUP_LABEL, TPU_RESOURCE, TPU_TOPOLOGY_LABEL
from podyard.plan.queues.cel import NAMESPACE, RESOURCE, cel


def _pod_set(count: str, template: str) -> str:
    return f"{{'count': dyn({count}), 'template': dyn({template})}}"


def _of_job(spec: str) -> str:
    parallelism = f"int({spec}.?parallelism.orValue(1))"
    pods = f"[{parallelism}, int({spec}.?completions.orValue({parallelism}))].min()"
    return f"[{_pod_set(pods, f'{spec}.template')}]"


_GROUP = "$root.spec.leaderWorkerTemplate"
_LEADER = _pod_set("1", f"{_GROUP}.?leaderTemplate.orValue({_GROUP}.workerTemplate)")
_WORKERS = _pod_set(f"{_GROUP}.?size.orValue(1) - 1", f"{_GROUP}.workerTemplate")
POD_SETS = {
    "jobs": f"[{_of_job('$job.spec')}]",
    "cronjobs": f"[{_of_job('$job.spec')}]",
    "jobsets": f"$root.spec.replicatedJobs.map(job, {_of_job('job.template.spec')})",
    "pods": f"$root.metadata.?labels[?'{POD_GROUP_LABEL}'].hasValue() ? [] : [[{_pod_set('1', '$root')}]]",
    "deployments": f"[[{_pod_set('1', '$root.spec.template')}]]",
    "statefulsets": f"[[{_pod_set('$root.spec.?replicas.orValue(1)', '$root.spec.template')}]]",
    "leaderworkersets": f"[[{_LEADER}, {_WORKERS}]]",
}
"""By resource, each list of pod sets that has to fill its slices, written as in a Workload."""


def pod_sets_among(resources: Sequence[str]) -> str:
    cases = (f"{RESOURCE} == '{each}' ? dyn({POD_SETS[each]})" for each in resources if each in POD_SETS)
    return " : ".join([*cases, "[]"])


def lacks_shape(pods: str, pool: ShapeChoice, teams: Sequence[Team]) -> str:
    tests = f"{_chips('pod')} > 0 && {_may_get('pod', pool)} && !({_shape('pod')} in {cel(list(pool.shapes))})"
    return f"{_if_open(pool, teams)}{pods}.exists(pod, {tests})"


def leaves_chips_idle(pod_sets: str, pool: ShapeChoice, teams: Sequence[Team]) -> str:
    pod, other = "one.template.spec", "other.template.spec"
    selects_tpus = f"{pod}.?nodeSelector.orValue({{}}).exists(key, key in {cel([*pool.labels, TPU_TOPOLOGY_LABEL])})"
    alike = f"{pod_sets}.filter(other, {_may_get(other, pool)} && {_shape(other)} == {_shape(pod)})"
    of_slice = f"{cel({shape: chips_in(shape) for shape in pool.shapes})}[?{_shape(pod)}].orValue(1)"
    tests = (
        f"one.count > 0 && {_may_get(pod, pool)} && ({_chips(pod)} > 0 || {selects_tpus})"
        f" && [{alike}.map(other, int(other.count) * {_chips(other)}).sum()]"
        f".exists(chips, chips == 0 || chips % {of_slice} != 0)"
    )
    return f"{_if_open(pool, teams)}{pod_sets}.exists(one, {tests})"


def _if_open(pool: ShapeChoice, teams: Sequence[Team]) -> str:
    open_to = {team.namespace for team in teams if team.key in pool.teams}
    closed = sorted({team.namespace for team in teams} - open_to)
    return f"!({NAMESPACE} in {cel(closed)}) && " * bool(closed)


def _chips(pod: str) -> str:
    limit = f"string(container.?resources.?limits[?{cel(TPU_RESOURCE)}].orValue('0'))"
    return f"{pod}.?containers.orValue([]).map(container, int(quantity({limit}).asApproximateFloat())).sum()"


def _may_get(pod: str, pool: ShapeChoice) -> str:
    return " && ".join(f"{_selected(pod, key, value)} == {cel(value)}" for key, value in pool.labels.items())


def _shape(pod: str) -> str:
    return _selected(pod, TPU_TOPOLOGY_LABEL, "")


def _selected(pod: str, key: str, otherwise: str) -> str:
    return f"string({pod}.?nodeSelector[?{cel(key)}].orValue({cel(otherwise)}))"
