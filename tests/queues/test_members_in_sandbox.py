"""What a team's member can and cannot do, through the real API server, Kueue and xpk.

The cluster first runs without any policy, as an earlier release left it, and gets jobs that skip quota.
"""

import json
import os

import pytest
import yaml

from podyard.config.models.section import merge
from podyard.jobs.planned import foresee_planned
from podyard.jobs.reader import Job
from podyard.kube import Kube, KubeError
from podyard.plan.load import load_file
from support.sandbox import wait_for
from support.workloads import GPU, KUEUE, Jobs, holds, job
from support.xpk import run_xpk

pytestmark = pytest.mark.sandbox

SECONDS = "kueue.x-k8s.io/max-exec-time-seconds"
QUEUE = {"kueue.x-k8s.io/queue-name": "multislice-queue"}
ROBOT = "system:serviceaccount:default:robot"
AS_INTERN = ("--as=ivy@example.com", "--as-group=interns@example.com")
BEFORE = {
    "gcp:project": "acme-ml",
    "podyard:cluster": {"name": "lab", "location": "us-east5", "zones": ["us-east5-b"]},
    "podyard:pools": {
        "gpu": {"accelerator": "l4-1", "nodes": 12},
        "far": {"accelerator": "l4-1", "nodes": 3, "zones": ["us-east5-a"]},
        "tpu": {"accelerator": "v6e-16"},
    },
    "podyard:teams": {"a": {"quota": {"tpu": 16}}, "strict": {"defaultQueue": False}, "interns": {}},
    "podyard:kueue": {"requireQueue": "none", "integrations": ["deployment", "pod", "ray", "trainer", "pytorch"]},
    "podyard:xpk": True,
    "podyard:protect": False,
}
AFTER = merge(
    BEFORE,
    {
        "podyard:cluster": {"securityGroup": "gke-security-groups@example.com"},
        "podyard:volumes": {
            "home": {"type": "filestore", "location": "us-east5-b", "ip": "10.20.0.2", "share": "vol1"},
            "weights": {"type": "hyperdisk-ml", "location": "us-east5-b"},
        },
        "podyard:teams": {
            "a": {"members": ["ada@example.com", f"user:{ROBOT}"], "volumes": {"home": "write", "weights": "read"}},
            "strict": {"members": ["ada@example.com"]},
            "interns": {
                "members": ["group:interns@example.com"],
                "maxRunTime": "1h",
                "maxPriority": "medium",
                "volumes": {"home": "read"},
            },
        },
        "podyard:kueue": {"requireQueue": "cluster", "otherPriorities": {"urgent": 900}},
    },
)


def labelled(manifest, labels):
    return merge(manifest, {"metadata": {"labels": labels}})


def template(requests, **pod):
    return job("x", requests, **pod)["spec"]["template"]


def custom(api_version, kind, spec, labels=None):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "x", "labels": labels or {}}, "spec": spec}


def deployment(requests, labels=None, **pod):
    pods = merge(template(requests, restartPolicy="Always", **pod), {"metadata": {"labels": {"app": "x"}}})
    return custom("apps/v1", "Deployment", {"selector": {"matchLabels": {"app": "x"}}, "template": pods}, labels)


def jobset(requests, labels=None, **pod):
    replicated = {"name": "main", "template": {"spec": {"template": template(requests, **pod)}}}
    return custom("jobset.x-k8s.io/v1alpha2", "JobSet", {"replicatedJobs": [replicated]}, labels)


def cron_job(manifest):
    inner = {"metadata": {"labels": manifest["metadata"]["labels"]}, "spec": manifest["spec"]}
    return custom("batch/v1", "CronJob", {"schedule": "0 0 1 1 *", "jobTemplate": inner})


def ray_cluster(requests, **pod):
    workers = {
        "groupName": "w",
        "replicas": 1,
        "minReplicas": 1,
        "maxReplicas": 1,
        "template": template(requests, **pod),
    }
    return {"headGroupSpec": {"template": template({"cpu": 1})}, "workerGroupSpecs": [workers]}


def pytorch_job(requests, labels=None, **pod):
    replicas = {"Master": {"replicas": 1, "template": template(requests, **pod)}}
    return custom("kubeflow.org/v1", "PyTorchJob", {"pytorchReplicaSpecs": replicas}, labels)


def any_shape(group, kind, version="v1"):
    """A CRD that takes any object, for the kinds whose operators are not here."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    spec = {
        "group": group,
        "scope": "Namespaced",
        "names": {"kind": kind, "plural": f"{kind.lower()}s"},
        "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
    }
    metadata = {"name": f"{kind.lower()}s.{group}"}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": metadata,
        "spec": spec,
    }


def answer(kube, namespace, manifest):
    """What the API server says against it, if anything."""
    try:
        kube.create(merge(manifest, {"metadata": {"namespace": namespace}}), dry_run=True)
    except KubeError as error:
        return str(error)
    return ""


def assert_forecast_agrees(plan, namespace, manifest, said):
    [outcome] = foresee_planned(plan, [Job("job.yaml", merge(manifest, {"metadata": {"namespace": namespace}}))])
    assert (outcome.verdict == "refused") == bool(said), outcome
    assert not said or said.endswith(outcome.reason.removeprefix("a cluster would refuse it: ").removesuffix("."))


def running(kube, namespace):
    pods = kube.list("v1", "Pod", namespace)
    return {
        pod["metadata"]["uid"] for pod in pods if holds(pod, "Ready") and "deletionTimestamp" not in pod["metadata"]
    }


def kubeconfig(box, **user):
    config = yaml.safe_load(box.sandbox.layout.kubeconfig.read_text())
    for entry in config["users"]:
        entry["user"] = user if "token" in user else entry["user"] | user
    path = box.folder / f"kubeconfig-{user.get('as', 'robot')}"
    path.write_text(json.dumps(config))
    return path


@pytest.fixture(scope="module")
def box(start_sandbox):
    box = start_sandbox(BEFORE)
    box.up().check()
    kube = box.kube
    for group, kind in [("ray.io", "RayJob"), ("ray.io", "RayCluster"), ("kubeflow.org", "PyTorchJob")]:
        kube.create(any_shape(group, kind))
    kube.create(any_shape("leaderworkerset.x-k8s.io", "LeaderWorkerSet"))
    near = {"nodeSelector": {"podyard/pool": "gpu"}}  # The tests of volumes need room on the other pool.
    for manifest in (job("old", {GPU: 1}, queue=None, **near), jobset({GPU: 1}, **near), deployment({GPU: 1}, **near)):
        Jobs(kube).submit("default", manifest)
    box.old = Jobs(kube).submit("interns", job("old", {GPU: 1}, priorityClassName="very-high"))
    box.old.nodes()
    wait_for(lambda: len(running(kube, "default")) == 3, "the jobs outside quota to run")
    box.before = running(kube, "default"), box.old.identity()
    box.write(AFTER)
    box.up().check()
    wait_for(lambda: answer(kube, "default", job("new", {GPU: 1})) and answer(kube, "interns", job("new", {})))
    return box


@pytest.fixture(scope="module")
def plan(box):
    return load_file(box.sandbox.file).plan


@pytest.fixture(scope="module")
def ada(box):
    return Kube.from_text(kubeconfig(box, **{"as": "ada@example.com"}).read_text())


@pytest.fixture(scope="module")
def intern(box):
    return Kube.from_text(
        kubeconfig(box, **{"as": "ivy@example.com", "as-groups": ["interns@example.com"]}).read_text()
    )


@pytest.fixture
def as_ada(ada):
    jobs = Jobs(ada)
    yield jobs
    jobs.clear()


def test_jobs_from_before_the_policies_go_on_and_replace_their_pods(box):
    assert (running(box.kube, "default"), box.old.identity()) == box.before
    box.kubectl("delete", "jobs", "--selector=jobset.sigs.k8s.io/jobset-name=x", "--namespace=default").check()
    box.kubectl("rollout", "restart", "deployment/x", "--namespace=default").check()
    box.kubectl("delete", "pods", "--selector=job-name=old", "--namespace=default").check()
    wait_for(lambda: len(running(box.kube, "default") - box.before[0]) == 3, "all three to have new pods")
    box.kubectl("annotate", "job/old", "note=kept", "--namespace=interns", *AS_INTERN).check()


def test_a_member_has_the_clusters_own_iam_role_and_groups_are_on(box):
    requests = box.google.requests()
    (role,) = (each.body for each in requests if each.path.endswith("/roles"))
    assert "container.clusters.connect" in role["role"]["includedPermissions"]
    policy = [each.body["policy"] for each in requests if each.path.endswith("projects/acme-ml:setIamPolicy")][-1]
    granted = {binding["role"]: set(binding["members"]) for binding in policy["bindings"]}
    assert granted[f"projects/acme-ml/roles/{role['roleId']}"] == {"user:ada@example.com", "group:interns@example.com"}
    assert any("gke-security-groups@example.com" in json.dumps(each.body) for each in requests)


def test_a_member_runs_a_job_and_sees_nothing_of_other_teams(ada, as_ada):
    assert as_ada.submit("a", job("first", {GPU: 1}, queue=None)).nodes()
    assert "forbidden" in answer(ada, "interns", job("theirs", {}))
    assert "forbidden" in answer(ada, "default", job("nobodys", {}))
    for kind in (("v1", "Pod"), ("v1", "Secret"), (KUEUE, "Workload")):
        with pytest.raises(KubeError, match="forbidden"):
            ada.list(*kind, "interns")


def test_a_member_can_try_a_job_and_see_the_status(box, as_ada, tmp_path):
    (tmp_path / "job.json").write_text(json.dumps(job("first", {GPU: 1})))
    member = ("--kubeconfig", kubeconfig(box, **{"as": "ada@example.com"}), "--json")
    tried = box.podyard("try", tmp_path / "job.json", "--namespace=a", *member).check().json()
    assert [each["verdict"] for each in tried["jobs"]] == ["runs"]
    as_ada.submit("a", job("large", {GPU: 1}, pods=99)).waits_because("insufficient")
    status = box.podyard("status", *member).json()
    assert status["namespaces"] == ["a", "strict"]
    assert [(each["name"], each["cause"]) for each in status["waiting"]] == [("large", "quota")]
    assert {each["name"]: each["ready"] for each in status["pools"]}["gpu"] == 12


def test_a_member_runs_xpk(box, tmp_path):
    box.kubectl("create", "serviceaccount", "robot", "--namespace=default").check()
    token = box.kubectl("create", "token", "robot", "--namespace=default").check().stdout.strip()
    config = kubeconfig(box, token=token)
    found = json.loads(config.read_text())
    # xpk's client would not find the sandbox's own certificate authority for the DNS endpoint.
    trusted = box.sandbox.environment().get("SSL_CERT_FILE")
    for entry in found["clusters"]:
        if "certificate-authority-data" not in entry["cluster"]:
            entry["cluster"].setdefault("certificate-authority", trusted)
    config.write_text(json.dumps(found))
    (tmp_path / "gcloud").write_text('#!/bin/sh\ncase "$*" in *"clusters list"*) echo us-east5;; esac\n')
    (tmp_path / "gcloud").chmod(0o755)
    credentials = {"type": "authorized_user", **dict.fromkeys(("client_id", "client_secret", "refresh_token"), "dummy")}
    (tmp_path / "credentials.json").write_text(json.dumps(credentials))
    env = {
        "PATH": os.pathsep.join([str(tmp_path), str(box.sandbox.layout.bin), os.defpath]),
        "KUBECONFIG": str(config),
        # Its Kubernetes client ignores NO_PROXY. ALL_PROXY still leaves the other clients no way out.
        "HTTP_PROXY": "",
        "HTTPS_PROXY": "",
        "ALL_PROXY": "http://127.0.0.1:0",
        "NO_PROXY": "127.0.0.1,localhost",
        "GOOGLE_APPLICATION_CREDENTIALS": str(tmp_path / "credentials.json"),
        "GOOGLE_CLOUD_PROJECT": "acme-ml",
    }
    flags = "--workload w --cluster lab --project acme-ml --project-number 1 --zone us-east5-b --namespace a"
    more = "--tpu-type v6e-16 --docker-image trainer --command train --skip-validation"

    done = run_xpk("workload", "create", *flags.split(), *more.split(), env=env)

    assert done.returncode == 0, done.stdout + done.stderr
    assert "Retrying without --dns-endpoint" not in done.stdout
    assert "Unable to find ConfigMap" not in done.stdout
    wait_for(lambda: len(running(box.kube, "a")) == 4, "the four hosts to run")
    box.kubectl("delete", "jobset", "w", "--namespace=a", "--cascade=foreground").check()


NO_QUEUE = "add the label kueue.x-k8s.io/queue-name: multislice-queue"


@pytest.mark.parametrize(
    "manifest",
    [
        job("x", {GPU: 1}, queue=None),
        job("x", {}, queue=None, initContainers=[{**template({GPU: 1})["spec"]["containers"][0], "name": "first"}]),
        cron_job(job("x", {GPU: 1}, queue=None)),
        jobset({"google.com/tpu": 4}),
        deployment({GPU: 1}),
        custom("v1", "Pod", template({GPU: 1})["spec"]),
        custom("ray.io/v1", "RayCluster", ray_cluster({GPU: 1})),
        custom("ray.io/v1", "RayJob", {"rayClusterSpec": ray_cluster({GPU: 1}), "shutdownAfterJobFinishes": True}),
        pytorch_job({GPU: 1}),
    ],
    ids=lambda manifest: manifest["kind"],
)
def test_no_kind_skips_quota(box, ada, manifest):
    assert NO_QUEUE in answer(ada, "strict", manifest)
    assert answer(ada, "a", manifest) == ""
    # Kueue manages only the teams' namespaces here, so a label is not enough.
    assert "no team has the namespace default" in answer(box.kube, "default", labelled(manifest, QUEUE))


def test_a_kind_that_kueue_does_not_queue_is_refused_even_with_a_label(box):
    spec = {"leaderWorkerTemplate": {"workerTemplate": template({GPU: 1})}}
    manifest = custom("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", spec, QUEUE)
    assert "have leaderworkerset added to kueue.integrations" in answer(box.kube, "a", manifest)


def test_system_pods_and_jobs_without_accelerators_are_not_refused(box, ada):
    assert answer(box.kube, "kube-system", job("x", {GPU: 1}, queue=None)) == ""
    assert answer(box.kube, "default", job("x", {"cpu": 1, GPU: 0}, queue=None)) == ""
    assert answer(ada, "strict", job("x", {"cpu": 1}, queue=None)) == ""


def test_an_edit_does_not_take_a_job_out_of_quota(box, as_ada):
    def edit(*arguments):
        return box.kubectl(*arguments, "--namespace=strict", "--as=ada@example.com").output

    as_ada.submit("strict", job("waits", {GPU: 1}, pods=99)).waits_because("insufficient")
    assert NO_QUEUE in edit("label", "job/waits", "kueue.x-k8s.io/queue-name-")
    as_ada.submit("strict", jobset({GPU: 1}, QUEUE)).nodes()
    assert "Kueue would not count" in edit("patch", "job/x-main-0", '--patch={"spec": {"parallelism": 4}}')


@pytest.mark.parametrize(
    ("manifest", "said"),
    [
        (job("x", {}), f'at most 3600 seconds; set the label {SECONDS}: "3600", or less'),
        (labelled(job("x", {}), {SECONDS: "3601"}), "at most 3600 seconds"),
        (labelled(job("x", {}), {SECONDS: "3600"}), ""),
        (cron_job(job("x", {})), "or less under spec.jobTemplate.metadata"),
        (cron_job(labelled(job("x", {}), {SECONDS: "60"})), ""),
        (jobset({GPU: 1}), "at most 3600 seconds"),
        (custom("ray.io/v1", "RayCluster", ray_cluster({GPU: 1})), "at most 3600 seconds"),
        (custom("v1", "Pod", template({GPU: 1})["spec"]), "at most 3600 seconds"),
        (deployment({GPU: 1}), ""),
        (labelled(job("x", {}, priorityClassName="medium"), {SECONDS: "60"}), ""),
        (
            job("x", {}, priorityClassName="high"),
            "above the maxPriority of this team; use one of very-low, low, medium",
        ),
        (jobset({}, priorityClassName="very-high"), "above the maxPriority"),
        (pytorch_job({}, priorityClassName="high"), "above the maxPriority"),
        (labelled(job("x", {}), {"kueue.x-k8s.io/priority-class": "urgent"}), "urgent is above the maxPriority"),
    ],
)
def test_a_teams_limits_hold_on_submission(plan, intern, manifest, said):
    found = answer(intern, "interns", manifest)
    assert said in found if said else not found
    if manifest["kind"] != "CronJob":
        assert_forecast_agrees(plan, "interns", manifest, found)


def test_a_teams_limits_hold_on_an_edit_and_kueue_ends_the_job(box, intern):
    jobs = Jobs(intern)
    jobs.submit("interns", labelled(job("waits", {GPU: 1}, pods=99), {SECONDS: "60"})).waits_because("insufficient")
    longer = box.kubectl("label", "job/waits", f"{SECONDS}=7200", "--overwrite", "--namespace=interns", *AS_INTERN)
    assert "at most 3600 seconds" in longer.output
    short = jobs.submit("interns", labelled(job("short", {GPU: 1}), {SECONDS: "2"}))
    assert "MaximumExecutionTime" in short.evicted()
    jobs.clear()


@pytest.mark.parametrize(
    ("manifest", "said"),
    [
        (
            job("x", {}, priorityClassName="hihg"),
            "no priority hihg; use one of very-low, low, medium, high, urgent, very",
        ),
        (job("x", {}, priorityClassName="system-cluster-critical"), "no priority system-cluster-critical"),
        (labelled(job("x", {}), {"kueue.x-k8s.io/priority-class": "high"}), "no WorkloadPriorityClass high"),
    ],
)
def test_an_unknown_priority_is_refused(plan, ada, manifest, said):
    found = answer(ada, "a", manifest)
    assert said in found
    assert_forecast_agrees(plan, "a", manifest, found)


def mounting(name, read_only, **more):
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name, "readOnly": read_only}}]
    return job(name, {GPU: 1}, volumes=volumes, **more)


def test_each_team_has_its_claim_and_a_disk_keeps_to_its_zone(box, outputs, as_ada, intern):
    claims = box.kube.list("v1", "PersistentVolumeClaim")
    assert [each["status"]["phase"] for each in claims] == ["Bound"] * 3
    described = {"claim": "weights", "mountPath": "/mnt/weights", "readOnly": True, "pools": ["gpu", "tpu"]}
    assert outputs["queues"]["a"]["volumes"]["weights"] == described
    assert as_ada.submit("a", mounting("home", False, nodeSelector={"podyard/pool": "far"})).pools() == {"far"}
    assert as_ada.submit("a", mounting("weights", True, nodeSelector={"podyard/pool": "gpu"})).pools() == {"gpu"}
    astray = mounting("weights", True, nodeSelector={"podyard/pool": "far"})
    astray = as_ada.submit("a", merge(astray, {"metadata": {"name": "astray"}}))
    assert "far" in astray.flavors()
    (said,) = wait_for(lambda: [each for pod in astray.pods() for each in pod["status"].get("conditions", ())][:1])
    assert "PersistentVolume's node affinity" in said.get("message", ""), said
    limits = outputs["queues"]["interns"]["labels"]
    assert "may only read the volume home" in answer(intern, "interns", labelled(mounting("home", False), limits))
    assert answer(intern, "interns", labelled(mounting("home", True), limits)) == ""


def test_a_member_runs_what_podyard_job_writes_from_the_cluster(box, intern):
    member = kubeconfig(box, **{"as": "ivy@example.com", "as-groups": ["interns@example.com"]})
    options = ["--team=interns", "--pool=gpu", "--chips=1", "--image=trainer", "--priority=low"]
    written = box.podyard("job", "--kubeconfig", member, *options, "--", "train").check().stdout
    jobs = Jobs(intern)
    submitted = jobs.submit("interns", yaml.safe_load(written))
    assert submitted.pools() == {"gpu"}
    mount = {"name": "volume-home", "mountPath": "/mnt/home", "readOnly": True}
    assert mount in submitted.pods()[0]["spec"]["containers"][0]["volumeMounts"]
    jobs.clear()


def test_a_member_neither_deletes_a_claim_nor_orders_an_instance(ada):
    with pytest.raises(KubeError, match="only an edit of the stack file removes it"):
        ada.delete("v1", "PersistentVolumeClaim", "home", "a")
    spec = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    assert answer(ada, "a", custom("v1", "PersistentVolumeClaim", spec)) == ""
    ordered = custom("v1", "PersistentVolumeClaim", {**spec, "storageClassName": "premium-rwx"})
    assert "would order a new" in answer(ada, "a", ordered)


def test_after_an_edit_others_are_left_alone_and_a_volume_has_moved(box, ada, intern):
    """`teams` is the default on a cluster that podyard did not make."""
    edited = merge(
        AFTER,
        {
            "podyard:kueue": {"requireQueue": "teams"},
            "podyard:volumes": {"home": {"ip": "10.20.0.9"}},
            "podyard:teams": {"strict": {"createNamespace": False}, "interns": {"members": []}},
        },
    )
    box.write(edited)
    box.up().check()
    unqueued = job("x", {GPU: 1}, queue=None)
    wait_for(lambda: not answer(box.kube, "default", unqueued), "the policy to narrow")
    wait_for(lambda: not answer(box.kube, "strict", job("x", {GPU: 1}, queue=None, priorityClassName="theirs")))
    assert NO_QUEUE in answer(ada, "strict", unqueued)
    assert "forbidden" in answer(intern, "interns", labelled(unqueued, {SECONDS: "60"}))
    policy = [each.body["policy"] for each in box.google.requests() if each.path.endswith("acme-ml:setIamPolicy")][-1]
    assert "interns@example.com" not in json.dumps(policy)
    volumes = [each for each in box.kube.list("v1", "PersistentVolume") if ".home." in each["metadata"]["name"]]
    found = [(each["spec"]["csi"]["volumeAttributes"]["ip"], each["status"]["phase"]) for each in volumes]
    assert found == [("10.20.0.9", "Bound")] * 2
    assert not box.preview().check().changes
