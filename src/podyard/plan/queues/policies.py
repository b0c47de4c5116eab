"""Admission policies, which refuse a job on submission: one that would skip quota, or break its team's limits.

They leave running jobs alone in two ways. What a controller makes for an existing object is never looked at, so a job
can always replace its pods. And an update is refused only for a fault that the object did not have before.
"""

from collections.abc import Iterable, Iterator, Sequence

from podyard.config.resolve.job_kinds import JOB_KINDS, JobKind, manages_only_teams, queued_kinds
from podyard.config.resolve.members import (
    guarded_teams,
    known_priorities,
    max_priority,
    max_run_seconds,
    queue_requirement,
    read_only_volumes,
)
from podyard.config.resolve.shapes import ShapeChoice
from podyard.config.resolve.site import OwnCluster, Site
from podyard.config.resolve.stack import ResolvedStack
from podyard.config.resolve.team import Team, root_cohort
from podyard.config.well_known import (
    GPU_RESOURCE,
    MAX_RUN_TIME_LABEL,
    PRIORITY_LABEL,
    QUEUE_LABEL,
    SYSTEM_NAMESPACES,
    TPU_RESOURCE,
)
from podyard.plan.queues.cel import NAMESPACE, RESOURCE, Check, cel, differs, job_policy, label, policy
from podyard.plan.queues.one_gpu import one_gpu_checks
from podyard.plan.queues.shapes import POD_SETS, lacks_shape, leaves_chips_idle, pod_sets_among
from podyard.plan.resources import Resource

_CONTROLLER = "object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false){})"
_RUNTIME = JobKind(
    "trainer",
    "trainer.kubeflow.org",
    "trainingruntimes",
    "",
    ("spec.template.spec.replicatedJobs[].template.spec.template.spec",),
    server=True,
)
"""It is no job, but has the priority and the volumes of the TrainJobs that name it."""


def plan_policies(stack: ResolvedStack) -> Iterator[Resource]:
    site, teams = stack.site, stack.teams
    scope = queue_requirement(site)
    # Two stacks on one cluster must differ in these names already.
    suffix = f".{root_cohort(site) or teams[0].cluster_queue}"[:200]
    submitted = f"{_is_member(teams)} || !{_CONTROLLER.format('')}"
    guarded = _where_teams_submit(site, teams)
    if where := {"cluster": _outside_the_system(), "teams": guarded, "none": ""}[scope]:
        yield from job_policy(f"podyard-quota{suffix}", teams, JOB_KINDS, [where, submitted], *_quota(stack))
    variables, checks = _limits(stack)
    if guarded and checks:
        kinds = queued_kinds(site)
        kinds += [_RUNTIME for kind in kinds if kind.resource == "trainjobs"]
        yield from job_policy(f"podyard-limits{suffix}", teams, kinds, [guarded, submitted], variables, checks)
    if shaped := stack.shape_choices:
        yield from _shapes_policies(f"podyard-shapes{suffix}", stack, shaped, submitted)
    if stack.volumes and any(team.config.members for team in teams):
        yield from _claims_policy(f"podyard-volumes{suffix}", teams)


def _outside_the_system() -> str:
    prefixes = f"['kube-', 'gke-managed-'].exists(prefix, {NAMESPACE}.startsWith(prefix))"
    return f"!({NAMESPACE} in {cel(SYSTEM_NAMESPACES)} || {prefixes})"


def _where_teams_submit(site: Site, teams: Sequence[Team]) -> str:
    guarded = guarded_teams(site, teams)
    guests = [team for team in teams if team.config.members and team not in guarded]
    as_guest = f"{_among(guests)} && {_is_member(guests)}" if guests and queue_requirement(site) != "none" else ""
    return " || ".join(filter(None, [_among(guarded), as_guest]))


def _among(teams: Sequence[Team]) -> str:
    return f"{NAMESPACE} in {cel(sorted({team.namespace for team in teams}))}" if teams else ""


def _is_member(teams: Sequence[Team]) -> str:
    members = sorted({tuple(member.split(":", 1)) for team in teams for member in team.config.members})
    users, groups = ([name for kind, name in members if (kind == "group") is wanted] for wanted in (False, True))
    in_group = f"request.userInfo.?groups.orValue([]).exists(group, group in {cel(groups)})"
    return f"(request.userInfo.username in {cel(users)} || {in_group})"


def _quota(stack: ResolvedStack) -> tuple[dict[str, str], list[Check]]:
    site, teams, queued = stack.site, stack.teams, queued_kinds(stack.site)
    accelerators = sorted({GPU_RESOURCE, TPU_RESOURCE, *(each.resource for each in stack.accelerator_flavors)})
    containers = "pod.?containers.orValue([]) + pod.?initContainers.orValue([])"
    wanted = "string(container.?resources.?limits[?name].orValue('0')) != '0'"
    in_pods = f"$pods.exists(pod, ({containers}).exists(container, {cel(accelerators)}.exists(name, {wanted})))"
    # Nobody can tell what a kind without pod specs of its own will ask for.
    variables = {"asks": f"{RESOURCE} in {_resources(kind for kind in JOB_KINDS if not kind.pod_specs)} || {in_pods}"}
    managed = _among(teams) if manages_only_teams(site) and site.stack.kueue.mode == "managed" else "true"
    is_queued_kind = f"{RESOURCE} in {_resources(queued)}"
    integration = f"{cel({kind.resource: kind.integration for kind in JOB_KINDS})}[{RESOURCE}]"
    skips = "'it would use accelerators outside all quota, since '"
    some = ", ".join(sorted({team.namespace for team in teams})[:5])
    is_part = _CONTROLLER.format(" && owner.kind != 'CronJob'")
    edits = "oldObject != null && object.spec != oldObject.spec"
    return variables, [
        Check(
            f"$asks && !({is_queued_kind})",
            f"{skips} + 'Kueue does not queue ' + {RESOURCE} + ' here; submit a Job or a JobSet, or have '"
            f" + {integration} + ' added to kueue.integrations in the stack file'",
        ),
        Check(
            f"$asks && !({managed}) || $asks && !$queued && !({_among(teams)})",
            f"{skips} + 'no team has the namespace ' + {NAMESPACE} + '; submit it to that of a team, such as {some}'",
        ),
        Check("$asks && !$queued", f"{skips} + 'it names no queue; ' + {_add_queue_label(teams)}"),
        # Kueue has counted the owner, and would not notice. A pod's scheduling gate is all that holds it back.
        Check(
            f"$asks && ({is_part} || {RESOURCE} == 'pods' && oldObject != null) && {_is_member(teams)}"
            f" && (oldObject == null || {edits})",
            "'Kueue would not count this change; edit the job that it belongs to, or delete it and submit it again'",
            changed="true",
        ),
    ]


def _add_queue_label(teams: Sequence[Team]) -> str:
    queues = {team.namespace: team.local_queues[0] for team in teams if team.local_queues}
    return f"'add the label {QUEUE_LABEL}: ' + {cel(queues)}[?{NAMESPACE}].orValue('QUEUE') + $where"


def _limits(stack: ResolvedStack) -> tuple[dict[str, str], list[Check]]:
    site, teams = stack.site, stack.teams
    named = "$pods.map(pod, string(pod.?priorityClassName.orValue('')))"
    others = "[string($root.?spec.?runPolicy.?schedulingPolicy.?priorityClass.orValue('')), $byLabel]"
    claims = "pod.?volumes.orValue([]).filter(volume, has(volume.persistentVolumeClaim))"
    writes = "volume.persistentVolumeClaim.claimName == name && !volume.persistentVolumeClaim.?readOnly.orValue(false)"
    read_only = {team.namespace: names for team in teams if (names := read_only_volumes(team))}
    variables = {
        "byLabel": label(PRIORITY_LABEL),
        "priorities": f"({named} + {others}).filter(name, name != '')",
        "seconds": label(MAX_RUN_TIME_LABEL),
        "written": f"{cel(read_only)}[?{NAMESPACE}].orValue([])"
        f".filter(name, $pods.exists(pod, {claims}.exists(volume, {writes})))",
    }
    checks = [*_priority_checks(site, teams), *_run_time_checks(teams), *one_gpu_checks(stack)]
    if read_only:
        message = "'this team may only read the volume ' + $written[0] + '; add readOnly: true beside its claimName'"
        checks.append(Check("size($written) > 0", message, differs("written")))
    return variables, checks


def _priority_checks(site: Site, teams: Sequence[Team]) -> Iterator[Check]:
    known, others = known_priorities(site), sorted(site.stack.kueue.other_priorities)
    if not known:
        return
    limits = {team.namespace: most for team in teams if (most := max_priority(site, team)) is not None}
    limit = f"{cel(limits)}[?{NAMESPACE}].orValue({max(known.values())})"
    allowed = f"{cel(list(known))}.filter(name, {cel(known)}[name] <= {limit})"
    fix = f"(size({allowed}) > 0 ? 'use one of ' + {allowed}.join(', ') : 'leave the priority out')"
    yield Check(
        f"$byLabel != '' && !($byLabel in {cel(others)})",
        f"'the stack knows no WorkloadPriorityClass ' + $byLabel + '; remove the label {PRIORITY_LABEL},"
        f" and for the priorityClassName of its pods ' + {fix}",
        differs("byLabel"),
    )
    unknown = f"$priorities.filter(name, !(name in {cel(known)}))"
    yield Check(
        f"size({unknown}) > 0", f"'the stack knows no priority ' + {unknown}[0] + '; ' + {fix}", differs("priorities")
    )
    if limits:
        above = f"$priorities.filter(name, {cel(known)}[?name].orValue(0) > {limit})"
        message = f"'the priority ' + {above}[0] + ' is above the maxPriority of this team; ' + {fix}"
        yield Check(f"size({above}) > 0", message, differs("priorities"))


def _run_time_checks(teams: Sequence[Team]) -> Iterator[Check]:
    limits = {team.namespace: seconds for team in teams if (seconds := max_run_seconds(team))}
    if not limits:
        return
    servers = _resources(kind for kind in (*JOB_KINDS, _RUNTIME) if kind.server)
    serves = f"{RESOURCE} in {servers} || {RESOURCE} == 'pods' && $root.spec.restartPolicy == 'Always'"
    applies, limit = f"{NAMESPACE} in {cel(limits)} && !({serves})", f"{cel(limits)}[{NAMESPACE}]"
    rule = f"'the jobs of this team may run for at most ' + string({limit}) + ' seconds'"
    yield Check(
        f"{applies} && !($seconds.matches('^[1-9][0-9]{{0,9}}$') && int($seconds) <= {limit})",
        f"{rule} + '; set the label {MAX_RUN_TIME_LABEL}: \"' + string({limit}) + '\", or less' + $where",
        differs("seconds"),
    )
    # It is Kueue that ends a job, so the label means nothing outside a queue.
    yield Check(f"{applies} && !$queued", f"{rule} + ', which only a queue can see to; ' + {_add_queue_label(teams)}")


def _shapes_policies(
    name: str, stack: ResolvedStack, pools: Sequence[ShapeChoice], submitted: str
) -> Iterator[Resource]:
    site, teams, kinds = stack.site, stack.teams, queued_kinds(stack.site)
    # Anyone may point a LocalQueue at the single queue.
    where = _outside_the_system() if isinstance(site, OwnCluster) and not site.stack.teams else _among(teams)
    checks, validations = [], {}
    for pool in pools:
        idle = f"$podSets.exists(sets, {leaves_chips_idle('sets', pool, teams)})"
        checks += [
            Check(f"$queued && {lacks_shape('$pods', pool, teams)}", cel(pool.lack_of_shape)),
            Check(f"$queued && {idle}", cel(pool.idle_chips)),
        ]
        pods = "object.spec.podSets.map(each, each.template.spec)"
        validations[f"!({lacks_shape(pods, pool, teams)})"] = cel(pool.lack_of_shape)
        validations[f"!({leaves_chips_idle('object.spec.podSets', pool, teams)})"] = cel(pool.idle_chips)
    resources = [kind.resource for kind in kinds]
    # When Kueue evicts a job of another pool, it takes that pool's selector back, which must not be refused.
    not_kueue = "oldObject == null || !request.userInfo.username.startsWith('system:serviceaccount:')"
    variables = {"podSets": pod_sets_among(resources)}
    yield from job_policy(name, teams, kinds, [where, submitted, not_kueue], variables, checks)
    # Of these, only the Workload tells plainly what the pods are, and how many.
    if groups := sorted({kind.group for kind in kinds if kind.resource not in POD_SETS}):
        conditions = [where, _CONTROLLER.format(f" && owner.apiVersion.split('/')[0] in {cel(groups)}")]
        workloads = [("kueue.x-k8s.io", "workloads")]
        yield from policy(f"{name}.workloads", workloads, ["CREATE"], conditions, {}, validations)


def _claims_policy(name: str, teams: Sequence[Team]) -> list[Resource]:
    claims = {team.namespace: sorted(team.config.volumes) for team in teams if team.config.volumes}
    validations = {
        # Its volume would never bind to a claim again.
        f"object != null || !(oldObject.metadata.name in {cel(claims)}[?{NAMESPACE}].orValue([]))": (
            "'this claim is on a volume of the whole team; only an edit of the stack file removes it'"
        ),
        # Each driver brings classes, named like standard-rwx, that order a new instance of a terabyte or more.
        "object == null || !object.spec.?storageClassName.orValue('').contains('-rwx')": (
            "'that class would order a new Filestore or Lustre instance; mount a volume of the team instead'"
        ),
    }
    return policy(name, [("", "persistentvolumeclaims")], ["CREATE", "DELETE"], [_is_member(teams)], {}, validations)


def _resources(kinds: Iterable[JobKind]) -> str:
    return cel([kind.resource for kind in kinds])
