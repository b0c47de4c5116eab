"""The frameworks are added to a cluster that has a job running, and a member runs a job of each. In order."""

import pytest
import yaml

from podyard.config.models.section import merge
from support.changes import assert_settled
from support.sandbox import OUTCOME
from support.workloads import GPU, KUEUE, Jobs, holds, job

pytestmark = pytest.mark.sandbox

ADA = "--as=ada@example.com"
CRD = ("apiextensions.k8s.io/v1", "CustomResourceDefinition")
BEFORE = {
    "gcp:project": "acme-ml",
    "podyard:cluster": {"name": "lab", "location": "us-east5-b"},
    "podyard:pools": {
        "tpu": {"accelerator": "v6e-16", "slices": 2},
        "gpu": {"accelerator": "l4-1", "nodes": 3},
        "cpu": {"machineType": "n2-standard-8", "nodes": 1},
    },
    "podyard:teams": {
        "a": {"members": ["ada@example.com"], "quota": {"tpu": 32, "gpu": 2}},
        "b": {"quota": {"gpu": 1}},
    },
}


def with_frameworks(mode):
    return merge(BEFORE, {"podyard:kueue": {"integrations": dict.fromkeys(("lws", "trainer", "ray"), mode)}})


@pytest.fixture(scope="module")
def box(start_sandbox):
    box = start_sandbox(BEFORE)
    box.up().check()
    return box


@pytest.fixture(scope="module")
def undisturbed(box):
    """Whether the other team's job still runs as it did."""
    running = Jobs(box.kube).submit("b", job("long", {GPU: 1}))
    running.nodes()
    before = running.identity()
    return lambda: running.identity() == before


def submit(box, name, kind, pool, chips, *options):
    """What `podyard job` writes, as a member."""
    flags = ("--team", "a", "--pool", pool, "--chips", str(chips), "--image", "trainer", "--kind", kind, "--name", name)
    text = box.podyard("job", box.sandbox.file, *flags, *options, "--", "python", "train.py").check().stdout
    box.kubectl("apply", ADA, "-f", "-", input=text).check()
    return list(yaml.safe_load_all(text))[-1]


def pods_of(box, name):
    return [pod for pod in box.kube.list("v1", "Pod", "a") if pod["metadata"]["name"].startswith(f"{name}-")]


def workloads_of(box, name):
    return [each for each in box.kube.list(KUEUE, "Workload", "a") if f"-{name}-" in each["metadata"]["name"]]


def node_pools(box, name, count):
    """Waits until so many of its pods run, and gives the GKE node pool of each."""

    def running():
        pods = [pod for pod in pods_of(box, name) if holds(pod, "Ready")]
        return len(pods) == count and pods

    # Kueue looks for a CRD that came after its start at growing intervals.
    pods = box.wait_for(running, f"{count} pods of {name} to run", seconds=240)
    assert all(holds(each, "Admitted") for each in box.wait_for(lambda: workloads_of(box, name), "its Workloads"))
    nodes = (box.kube.get("v1", "Node", pod["spec"]["nodeName"]) for pod in pods)
    return sorted(node["metadata"]["labels"]["cloud.google.com/gke-nodepool"] for node in nodes)


def waits_for_quota(box, name):
    """By events: Kueue goes on to try a Ray head's other flavors, and a condition has only the last attempt."""

    def refused():
        events = (each for each in box.kube.list("v1", "Event", "a") if f"-{name}-" in each["involvedObject"]["name"])
        return any("insufficient unused quota" in each["message"] for each in events)

    box.wait_for(refused, f"{name} to wait for quota", seconds=240)
    [workload] = workloads_of(box, name)
    assert not holds(workload, "QuotaReserved")
    return not any(pod["spec"].get("nodeName") for pod in pods_of(box, name))


def test_only_a_stack_that_installs_a_framework_has_it_built(box):
    box.write(with_frameworks("external"))
    assert [each.name for each in box.sandbox.layout.charts.glob("*") if each.name.startswith(("lws", "kube"))] == []


@pytest.fixture
def foreign_ray(box):
    schema = {"openAPIV3Schema": {"type": "object"}}
    spec = {
        "group": "ray.io",
        "scope": "Namespaced",
        "names": {"kind": "RayCluster", "plural": "rayclusters"},
        "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
    }
    box.kube.create({"apiVersion": CRD[0], "kind": CRD[1], "metadata": {"name": "rayclusters.ray.io"}, "spec": spec})
    box.wait_for(lambda: box.kube.serves("ray.io/v1", "RayCluster"))
    yield
    box.kubectl("delete", "crd", "rayclusters.ray.io").check()


def test_a_running_job_that_kueue_would_now_restart_stops_the_run(box, foreign_ray):
    for name, labels in (("labelled", {"kueue.x-k8s.io/queue-name": "default"}), ("plain", {})):
        metadata = {"name": name, "namespace": "b", "labels": labels}
        box.kube.create({"apiVersion": "ray.io/v1", "kind": "RayCluster", "metadata": metadata})
    box.write(merge(BEFORE, {"podyard:cluster": {"addons": {"ray": True}}}))
    result = box.preview()
    assert result.code != 0
    assert "cluster.addons.ray: Kueue would begin to queue RayCluster b/labelled, and so" in result.output


def test_a_controller_that_someone_else_installed_is_left_alone(box, foreign_ray):
    box.write(with_frameworks("managed"))
    result = box.preview().check()
    assert "has a kuberay-operator that something else installed, and podyard leaves it alone" in result.output
    created = {step.name for step in result.changes if step.op == "create"}
    assert {"podyard-lws", "podyard-kubeflow-trainer"} <= created
    assert [name for name in created if "ray" in name] == []


def test_they_are_installed_on_the_system_pool_under_a_running_job(box, undisturbed):
    box.write(with_frameworks("managed"))
    assert {step.op for step in box.up().check().changes} <= {"create", "update"}
    for namespace in ("lws-system", "kubeflow-system", "ray-system"):
        [pod] = box.kube.list("v1", "Pod", namespace)
        assert (pod["spec"]["nodeSelector"], pod["spec"]["priority"]) == ({"podyard/pool": "system"}, 1_000_000_000)
    runtimes = box.kubectl("get", ADA, "clustertrainingruntimes", "-o", "jsonpath={.items[*].metadata.name}")
    assert runtimes.check().stdout == "jax-distributed torch-distributed"
    assert undisturbed()


def test_each_group_of_a_leader_worker_set_gets_a_slice(box):
    submit(box, "serve", "leaderworkerset", "tpu", 32)
    assert node_pools(box, "serve", 8) == ["tpu-0"] * 4 + ["tpu-1"] * 4
    assert len(workloads_of(box, "serve")) == 2


def test_a_train_job_waits_for_quota_and_then_runs_to_its_end(box):
    manifest = submit(box, "tune", "trainjob", "tpu", 16)
    assert waits_for_quota(box, "tune")
    box.kubectl("scale", ADA, "-n", "a", "leaderworkerset/serve", "--replicas=1").check()
    [own], [served] = set(node_pools(box, "tune", 4)), set(node_pools(box, "serve", 4))
    assert own != served
    for pod in pods_of(box, "tune"):
        assert "JAX_COORDINATOR_ADDRESS" in {each["name"] for each in pod["spec"]["containers"][0]["env"]}
        box.kubectl("annotate", "-n", "a", "pod", pod["metadata"]["name"], f"{OUTCOME}=succeeded").check()
    box.wait_for(lambda: holds(box.kube.get(manifest["apiVersion"], "TrainJob", "tune", "a"), "Complete"), "its end")
    box.wait_for(lambda: holds(workloads_of(box, "tune")[0], "Finished"), "its quota to be free")


def test_a_train_job_with_a_runtime_of_its_own_runs(box):
    submit(box, "urgent", "trainjob", "gpu", 2, "--priority", "high")
    assert node_pools(box, "urgent", 2) == ["gpu", "gpu"]
    assert {pod["spec"]["priorityClassName"] for pod in pods_of(box, "urgent")} == {"high"}


def test_a_ray_job_waits_for_quota_and_then_gets_its_cluster(box, undisturbed):
    """No container runs, so KubeRay finds no Ray to hand the command to."""
    submit(box, "search", "rayjob", "gpu", 2)
    assert waits_for_quota(box, "search")
    box.kubectl("delete", ADA, "-n", "a", "trainjob/urgent").check()
    assert node_pools(box, "search", 3) == ["cpu", "gpu", "gpu"]
    box.wait_for(lambda: box.kube.list("ray.io/v1", "RayCluster", "a")[0]["status"].get("state") == "ready", "Ray")
    assert undisturbed()


def test_they_go_on_running_outside_the_stack_and_can_come_back(box, undisturbed):
    def standing():
        namespaces = ("a", "lws-system", "kubeflow-system", "ray-system")
        return {pod["metadata"]["uid"] for each in namespaces for pod in box.kube.list("v1", "Pod", each)}

    before = standing()
    for mode in ("external", "managed"):
        box.write(with_frameworks(mode))
        assert "leaves it alone" not in box.up().check().output
        assert standing() == before
    assert undisturbed()


def test_nothing_is_left_to_do_after_a_refresh(box):
    assert_settled(box, refresh=True)
