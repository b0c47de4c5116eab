"""examples/shapes.yaml on a reservation of just its size, with another team's job running throughout."""

from contextlib import nullcontext

import pytest
import yaml

from podyard.kube import KubeError
from support.changes import assert_settled, consent_in, quota, stack, told_of_capacity
from support.sandbox import wait_for
from support.seeds import Reservation
from support.slices import IDLE_CHIPS, INTEGRATIONS, JOBS_FOR_A_SLICE
from support.stacks import ROOT, ZONE
from support.workloads import KUEUE, TPU, Jobs, job

pytestmark = pytest.mark.sandbox

TOPOLOGY = "cloud.google.com/gke-tpu-topology"


@pytest.fixture(scope="module")
def box(start_sandbox):
    config = yaml.safe_load((ROOT / "examples/shapes.yaml").read_text())["config"]
    integrations = dict.fromkeys(["trainer", *INTEGRATIONS], "external") | {"leaderworkerset": "managed"}
    box = start_sandbox(config | {"podyard:kueue": {"integrations": integrations}})
    box.google.seed(Reservation("acme-ml", "us-central1-a", "tpu-a", "ct5p-hightpu-4t", 64, aggregate=True))
    box.google.set_faults(idle_seconds=4, back_off_seconds=1, max_operations=None)
    box.up().check()
    return box


def generated(box, team, name, chips):
    options = ("--team", team, "--name", name, "--chips", str(chips), "--image", "trainer")
    return yaml.safe_load(box.podyard("job", *options).check().stdout)


@pytest.fixture(scope="module")
def bystander(box):
    running = Jobs(box.kube).submit("eval", generated(box, "eval", "bystander", 32))
    assert shapes_of(running) == ["2x4x4"] * 8
    return running


@pytest.fixture
def jobs(box, bystander):
    jobs, before = Jobs(box.kube), bystander.identity()
    yield jobs
    jobs.clear()
    assert bystander.identity() == before


def shapes_of(submitted):
    return [labels[TOPOLOGY] for labels in submitted.nodes()]


def hosts(box):
    return len(box.kube.list("v1", "Node", labels="podyard/pool=train"))


def test_small_jobs_pass_a_large_one_and_make_way_once_it_would_fit(box, jobs):
    manifests = {name: generated(box, "pretrain", name, chips) for name, chips in (("a", 8), ("large", 32), ("b", 4))}
    first = jobs.submit("pretrain", manifests["a"])
    assert shapes_of(first) == ["2x2x2"] * 2
    large = jobs.submit("pretrain", manifests["large"])
    large.waits_because("insufficient unused quota")
    # Kueue tells which is newer by whole seconds.
    created = large.workload()["metadata"]["creationTimestamp"]
    probe = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "clock"}}
    wait_for(lambda: box.kube.create(probe, dry_run=True)["metadata"]["creationTimestamp"] > created, "a new second")
    passing = jobs.submit("pretrain", manifests["b"])
    assert shapes_of(passing) == ["2x2x1"]

    first.delete()
    assert passing.evicted() == "Preempted"
    assert shapes_of(large) == ["2x4x4"] * 8
    assert hosts(box) == 16  # The reservation had no room until the small shapes' nodes had gone.
    large.delete()
    assert shapes_of(passing) == ["2x2x1"]


@pytest.mark.parametrize("selector", [{}, {"podyard/pool": "train"}, {TOPOLOGY: "4x4x4"}])
def test_a_job_without_one_of_the_shapes_is_refused(box, selector):
    manifest = job("vague", {TPU: 4}, nodeSelector=selector)
    with pytest.raises(KubeError, match=f"add {TOPOLOGY}: 2x2x1, 2x2x2 or 2x4x4"):
        Jobs(box.kube).submit("pretrain", manifest)
    owner = {"apiVersion": "trainer.kubeflow.org/v1alpha1", "kind": "TrainJob", "name": "vague", "uid": "0"}
    workload = {
        "apiVersion": KUEUE,
        "kind": "Workload",
        "metadata": {"name": "vague", "namespace": "pretrain", "ownerReferences": [owner | {"controller": True}]},
        "spec": {"queueName": "default", "podSets": [{"count": 1, "template": manifest["spec"]["template"]}]},
    }
    with pytest.raises(KubeError, match="selects none of its shapes"):
        box.kube.create(workload, dry_run=True)
    workload["spec"]["podSets"][0]["template"]["spec"]["nodeSelector"] = {TOPOLOGY: "2x2x1"}
    box.kube.create(workload, dry_run=True)
    workload["spec"]["podSets"][0]["template"]["spec"]["nodeSelector"] = {TOPOLOGY: "2x2x2"}
    with pytest.raises(KubeError, match=IDLE_CHIPS):
        box.kube.create(workload, dry_run=True)


@pytest.mark.parametrize(("manifest", "fills"), JOBS_FOR_A_SLICE.values(), ids=JOBS_FOR_A_SLICE)
def test_a_job_that_would_start_chips_without_quota_is_refused(box, manifest, fills):
    with nullcontext() if fills else pytest.raises(KubeError, match=IDLE_CHIPS):
        box.kube.create(manifest | {"metadata": manifest["metadata"] | {"namespace": "pretrain"}}, dry_run=True)


def test_status_tells_of_a_stock_out_and_the_job_runs_once_it_is_over(box, jobs):
    wait_for(lambda: hosts(box) == 8, "the idle nodes to go")
    box.google.set_faults(stock_out=["train-2x2x1-0"])
    waiting = jobs.submit("pretrain", job("small", {TPU: 4}, nodeSelector={TOPOLOGY: "2x2x1"}))

    told = told_of_capacity(box)
    assert (told["name"], told["admitted"]) == ("small", True)
    assert "out of stock" in told["reason"]
    box.google.set_faults(stock_out=[])
    assert shapes_of(waiting) == ["2x2x1"]


def test_the_guard_refuses_to_remove_a_shape_without_consent(box, jobs):
    before, config = box.config, box.config
    config["podyard:pools"]["train"]["shapes"].remove("2x4x4")
    box.write(config)
    result = box.up()
    box.write(before)
    assert result.code
    assert "pools.train.shapes (deletes)" in result.output
    assert list(consent_in(result.output)["podyard:allow"]) == ["train"]


def test_more_chips_another_shape_and_a_warm_slice_replace_nothing(box, jobs):
    config = box.config
    train = config["podyard:pools"]["train"]
    train |= {"chips": 80, "shapes": [*train["shapes"], "2x2x4"], "warm": {"2x2x4": 1}}
    box.write(config)
    assert {step.op for step in box.up().check().changes} == {"create", "update"}
    assert quota(box, "pretrain", "train") + quota(box, "eval", "train") == 64
    wait_for(lambda: hosts(box) == 8 + 4, "only the warm slice to be left beside the bystander's")
    assert shapes_of(jobs.submit("pretrain", generated(box, "pretrain", "new", 16))) == ["2x2x4"] * 4
    assert_settled(box)


def test_shapes_that_are_added_beside_a_running_job_of_the_same_tpus(start_sandbox):
    pools = {"old": {"accelerator": "v5p-2x2x4"}, "spot": {"accelerator": "v5p-2x2x2", "capacity": "spot"}}
    box = start_sandbox(stack(pools=pools))
    box.google.seed(Reservation("acme-ml", ZONE, "tpu-a", "ct5p-hightpu-4t", 4, aggregate=True))
    box.up().check()
    jobs = Jobs(box.kube)
    as_xpks = box.podyard("job", "--pool", "old", "--chips", "16", "--image", "trainer").check().stdout
    older = jobs.submit("default", yaml.safe_load(as_xpks.replace("podyard/pool: old", "")))
    assert older.pools() == {"old"}
    identity = older.identity()

    ended = {"chips": 8, "shapes": ["2x2x2", "2x2x1"], "reservation": "tpu-a", "until": "2020-01-01"}
    box.write(stack(pools=pools | {"train": {"accelerator": "v5p", **ended}}))
    assert "the reservation ended on 2020-01-01" in box.preview().check().output
    box.up().check()
    jobs.submit("default", job("late", {TPU: 4}, pods=2, nodeSelector={TOPOLOGY: "2x2x2", "podyard/pool": "train"}))
    reason = told_of_capacity(box)["reason"]
    assert "the reservation of train ended on 2020-01-01" in reason
    assert "submit it again for spot," in reason
    assert older.identity() == identity

    # It would be refused now, and Kueue must still be able to stop it.
    box.kube.patch(KUEUE, "Workload", older.workload()["metadata"]["name"], {"spec": {"active": False}}, "default")
    wait_for(lambda: "admission" not in older.workload()["status"], "its quota to be given back")
