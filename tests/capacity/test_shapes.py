"""Several shapes on one reservation, offline."""

import json

import pytest
import yaml

from podyard.config.resolve.cost import monthly_cost
from podyard.plan.addons.controllers.manager_config import manager_config
from podyard.plan.queues.objects import CLUSTER_QUEUE, FLAVOR
from support.slices import IDLE_CHIPS, INTEGRATIONS, JOBS_FOR_A_SLICE
from support.stacks import node_pools, plan_of

TRAIN = {"accelerator": "v5p", "chips": 512, "shapes": ["4x8x8", "4x4x4", "2x2x2"], "reservation": "tpu-a"}
GPUS = {"accelerator": "l4-1", "nodes": 6}
NEWER = "LowerOrNewerEqualPriority"
TOPOLOGY = "cloud.google.com/gke-tpu-topology"


def spec_of(plan, *key):
    return next(each.inputs["spec"] for each in plan.resources() if each.key == key)


def test_the_chips_are_promised_once_on_one_flavor_over_node_pools_that_start_empty():
    plan = plan_of(pools={"train": TRAIN | {"pricePerHour": 1}}, teams={"a": {"share": 3}, "b": {}})
    assert plan.queues.quota == {"a": {"train": 384}, "b": {"train": 128}}
    assert TOPOLOGY not in spec_of(plan, FLAVOR, "train")["nodeLabels"]
    sizes = {name: each.inputs["autoscaling"] for name, each in node_pools(plan).items() if name != "system"}
    assert sizes == {
        f"train-{shape}-{number}": {"min_node_count": 0, "max_node_count": hosts}
        for shape, count, hosts in (("4x8x8", 2, 64), ("4x4x4", 8, 16), ("2x2x2", 64, 2))
        for number in range(count)
    }
    assert monthly_cost(plan.pools["train"]) == (512 * 730, 512 * 730)
    assert plan.outputs["pools"]["train"]["shapes"]["4x4x4"]["nodeSelector"][TOPOLOGY] == "4x4x4"


def test_hosts_of_different_sizes_count_by_their_chips():
    plan = plan_of(pools={"mixed": {"accelerator": "v6e", "chips": 32, "shapes": ["1x1", "2x2", "4x4"]}})
    pools = {name: each.inputs for name, each in node_pools(plan).items()}
    assert plan.queues.quota["cluster-queue"] == {"mixed": 32}
    assert [pools[f"mixed-{shape}-0"]["autoscaling"]["total_max_node_count"] for shape in ("1x1", "2x2")] == [32, 8]
    assert pools["mixed-1x1-0"]["node_config"]["machine_type"] == "ct6e-standard-1t"
    only_one_large = {"mixed-1x1-0": 0, "mixed-2x2-0": 0, "mixed-4x4-1": 0}
    assert plan.pools["mixed"].with_nodes(only_one_large).max_units == 16
    assert plan.pools["mixed"].with_nodes({"mixed-4x4-1": 0}).max_units == 32


def test_warm_slices_keep_their_nodes_and_come_off_the_quota():
    plan = plan_of(pools={"train": TRAIN | {"warm": {"2x2x2": 2}}})
    least = [node_pools(plan)[f"train-2x2x2-{number}"].inputs["autoscaling"]["min_node_count"] for number in range(3)]
    assert (least, plan.queues.quota["cluster-queue"]) == ([2, 2, 0], {"train": 496})


def within_cluster_queue(plan, queue):
    return spec_of(plan, CLUSTER_QUEUE, queue)["preemption"]["withinClusterQueue"]


def test_a_team_evicts_newer_jobs_by_default_only_if_all_its_pools_have_shapes(run):
    teams = {
        "shapes": {"exclude": ["gpus"], "quota": {"train": 256}},
        "gpus": {"exclude": ["train"]},
        "both": {},
        "opted-in": {"preemption": {"withinClusterQueue": NEWER}},
        "opted-out": {"exclude": ["gpus"], "preemption": {"withinClusterQueue": "Never"}},
    }
    stack = {"pools": {"train": TRAIN, "gpus": GPUS}, "teams": teams, "pathways": True}
    plan = plan_of(**stack)
    policies = [within_cluster_queue(plan, team) for team in teams]
    assert policies == [NEWER, "LowerPriority", "LowerPriority", NEWER, "Never"]
    assert "waiting for good in the queue both. " in run("check", stack).output


@pytest.mark.parametrize("other", [GPUS, {"machineType": "n2-standard-32"}])
def test_adding_shapes_leaves_the_jobs_of_other_pools_alone_and_asks_for_a_choice(run, other):
    before, after = {"pools": {"other": other}}, {"pools": {"other": other, "train": TRAIN}}
    assert within_cluster_queue(plan_of(**after), "cluster-queue") == "LowerPriority"
    assert "submitted after it" not in run("diff", before, after).output
    assert "applies to other too" in run("check", after).output
    assert "can now keep large shapes waiting" in run("diff", {"pools": {"train": TRAIN}}, after).output
    assert "applies to" not in run("check", after | {"kueue": {"queue": {"queueingStrategy": "StrictFIFO"}}}).output

    for policy in (NEWER, "LowerPriority"):
        chosen = after | {"kueue": {"queue": {"preemption": {"withinClusterQueue": policy}}}}
        assert "applies to" not in run("check", chosen).output
        assert ("submitted after it" in run("diff", after, chosen).output) == (policy == NEWER)


def test_a_pool_that_is_kept_without_nodes_does_not_turn_the_eviction_off():
    assert within_cluster_queue(plan_of(pools={"train": TRAIN, "ended": GPUS | {"nodes": 0}}), "cluster-queue") == NEWER


def test_jobs_have_time_for_a_change_of_shape():
    plan = plan_of(pools={"train": TRAIN})
    assert manager_config(plan, "0.17.8")["waitForPodsReady"]["timeout"] == f"{160 * 60}s"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"chips": 768}, {"pools.train.chips": "adds"}),
        ({"shapes": ["2x2x1", "2x2x2", "4x8x8", "4x4x4"]}, {"pools.train.shapes": "adds"}),
        ({"warm": {"4x4x4": 1}}, {"pools.train.warm": "none"}),
        ({"chips": 256}, {"pools.train.chips": "deletes"}),
        ({"shapes": ["4x8x8", "2x2x2"]}, {"pools.train.shapes": "deletes"}),
        ({"reservation": "tpu-b"}, {"pools.train.reservation": "replaces"}),
        ({"stop": "drain"}, {"pools.train.stop": "evicts-jobs"}),
    ],
)
def test_diff_names_the_key_and_counts_no_more_nodes_than_can_exist(run, edit, expected):
    report = json.loads(run("diff", {"pools": {"train": TRAIN}}, {"pools": {"train": TRAIN | edit}}, "--json").stdout)
    changes = [each for each in report["changes"] if each["path"].startswith("pools.")]
    assert {each["path"]: each["impact"] for each in changes} == expected
    assert all(each["nodes"] <= max(128, edit.get("chips", 0) // 4) for each in changes)


def test_diff_says_that_removing_the_last_other_pool_changes_who_is_evicted(run):
    shapes = {"train": TRAIN}
    assert "submitted after it" in run("diff", {"pools": shapes | {"gpus": GPUS}}, {"pools": shapes}).output


@pytest.mark.parametrize(
    ("options", "shape", "slices", "pods"),
    [
        (["--chips", 8], "2x2x2", 1, 2),
        (["--chips", 64], "4x4x4", 1, 16),
        (["--chips", 128], "4x4x4", 2, 16),
        (["--chips", 512], "4x8x8", 2, 64),
        (["--chips", 64, "--shape", "2x2x2"], "2x2x2", 8, 2),
    ],
)
def test_a_generated_job_has_the_fewest_slices_and_is_forecast_to_run(run, options, shape, slices, pods):
    stack = {"pools": {"train": TRAIN}}
    manifest = run("job", stack, "--image", "trainer", *options).stdout
    [job] = yaml.safe_load(manifest)["spec"]["replicatedJobs"]
    spec = job["template"]["spec"]
    assert (spec["template"]["spec"]["nodeSelector"][TOPOLOGY], job["replicas"], spec["parallelism"]) == (
        shape,
        slices,
        pods,
    )
    assert run("try", "--plan", stack, "-", input=manifest).exit_code == 0


def test_sizes_and_shapes_that_the_pool_lacks_are_refused(run):
    stack = {"pools": {"train": TRAIN}}
    job = ("job", stack, "--image", "trainer", "--chips")
    assert "the nearest size that can run is 8 or 16" in run(*job, 12).output
    assert "the nearest size that can run is 512" in run(*job, 768).output
    assert "use 2x2x2, 4x4x4 or 4x8x8" in run(*job, 16, "--shape", "2x2x4").output
    manifest = run(*job, 8).stdout
    for wrong in (manifest.replace(TOPOLOGY, "size"), manifest.replace("2x2x2", "2x2x4")):
        assert "selects none of its shapes" in run("try", "--plan", stack, "-", input=wrong).output


def test_a_forecast_counts_all_shapes_against_the_same_chips(run):
    stack = {"pools": {"train": TRAIN}}
    jobs = [run("job", stack, "--image", "trainer", "--chips", chips).stdout for chips in (256, 192, 256, 64, 8)]
    report = json.loads(run("try", "--plan", stack, "-", "--json", input="---\n".join(jobs)).stdout)
    assert [job["verdict"] for job in report["jobs"]] == ["runs", "runs", "waits", "runs", "waits"]
    assert [number for number, job in enumerate(report["jobs"]) if job["warnings"]] == [3]


@pytest.mark.parametrize(("manifest", "fills"), JOBS_FOR_A_SLICE.values(), ids=JOBS_FOR_A_SLICE)
def test_the_forecast_refuses_a_job_that_would_start_chips_without_quota(run, manifest, fills):
    stack = {"pools": {"train": TRAIN | {"shapes": ["2x2x2", "2x2x1"]}}, "kueue": {"integrations": INTEGRATIONS}}
    [job] = json.loads(run("try", "--plan", stack, "-", "--json", input=json.dumps(manifest)).stdout)["jobs"]
    assert (job["verdict"] != "refused", IDLE_CHIPS not in job["reason"]) == (fills, fills)


@pytest.mark.parametrize(
    ("spot", "options"),
    [
        ({"accelerator": "v5p", "chips": 64, "shapes": ["2x2x2"]}, []),
        ({"accelerator": "v5p-2x2x2", "slices": 8}, []),
        ({"accelerator": "v5p-2x2x2", "slices": 8}, ["--shape", "2x2x2"]),
    ],
)
def test_a_job_for_several_pools_takes_a_shape_that_all_have(run, spot, options):
    stack = {"pools": {"train": TRAIN, "spot": spot | {"capacity": "spot"}}}
    written = run("job", stack, "--pool", "train", "--pool", "spot", "--chips", 64, "--image", "trainer", *options)
    [job] = yaml.safe_load(written.stdout)["spec"]["replicatedJobs"]
    assert (job["replicas"], job["template"]["spec"]["template"]["spec"]["nodeSelector"][TOPOLOGY]) == (8, "2x2x2")


def test_a_shape_above_the_teams_limit_is_refused_with_that_limit(run):
    stack = {"pools": {"train": TRAIN | {"quota": 128}}}
    written = run("job", stack, "--chips", 256, "--shape", "4x8x8", "--image", "trainer")
    assert "can never have more than 128 chips of train" in written.output


@pytest.mark.parametrize(
    ("pools", "words"),
    [
        ({"train": TRAIN | {"quota": 128}}, "4x8x8 has 256 chips, so such a job would wait for ever"),
        ({"train": TRAIN | {"warm": {"4x8x8": 1}}}, "at most 256 of the 512 chips at once"),
        ({"train": TRAIN | {"accelerator": "v6e", "chips": 384, "shapes": ["16x16", "8x8"]}}, "the other 128 chips"),
        ({"a": TRAIN, "b": TRAIN | {"reservation": "projects/acme-ml/reservations/tpu-a"}}, "add up to 1,024"),
    ],
)
def test_check_warns_where_the_chips_would_not_serve_as_written(run, pools, words):
    checked = run("check", {"pools": pools})
    assert (checked.exit_code, words in checked.output) == (0, True), checked.output


@pytest.mark.parametrize("kind", ["job", "jobset", "trainjob", "rayjob", "leaderworkerset"])
def test_every_kind_of_generated_job_fills_its_slices(run, kind):
    stack = {"pools": {"train": TRAIN}, "kueue": {"integrations": ["trainer", "ray", "leaderworkerset"]}}
    manifest = run("job", stack, "--kind", kind, "--chips", 64, "--image", "trainer", "--", "train").stdout
    tried = run("try", "--plan", stack, "-", input=manifest)
    assert tried.exit_code == 0, tried.output
