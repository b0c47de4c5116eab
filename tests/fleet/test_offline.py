"""`check`, `plan`, `diff`, `job` and `try --plan` on a fleet's files."""

import json
import subprocess

import pytest
import yaml
from click.testing import CliRunner

from podyard.cli.main import podyard
from podyard.config.models import FleetConfig
from podyard.deploy.workers import kubeconfig_fault
from podyard.plan.load import load_file
from podyard.plan.queues.objects import CLUSTER_QUEUE, FLAVOR, KUEUE_RELEASE
from support.fleet import FleetFiles
from support.stacks import cluster_inputs, plan_of

FILESTORE = {"type": "filestore", "location": "us-central1", "ip": "10.9.0.2", "share": "data"}
MEGA = {"accelerator": "h100-mega-80gb-8", "nodes": 2, "reservation": "mega"}


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return FleetFiles(tmp_path)


def run(*arguments, **options):
    return CliRunner().invoke(podyard, list(map(str, arguments)), catch_exceptions=False, **options)


def found(*paths):
    report = json.loads(run("check", "--json", *paths).stdout)
    return [(kind, each["path"], each["message"]) for kind in ("errors", "warnings") for each in report[kind]]


def plan(files, stack="manager"):
    loaded = load_file(files.path(stack))
    assert loaded.plan, "\n".join(map(str, loaded.errors))
    return loaded.plan


def inputs(plan, type_, name):
    return next(each.inputs for each in plan.resources() if each.key == (type_, name))


def job(files, pool, chips, *more):
    flags = ("--team", "research", "--pool", pool, "--chips", chips, "--image", "trainer", *more)
    return run("job", files.path("manager"), *flags)


def test_the_example_passes_check_without_a_warning(files):
    assert found(*files.paths) == []


@pytest.mark.parametrize(
    ("edits", "kind", "says"),
    [
        ({"east": {"teams": {"product": None}}}, "errors", "for the team product, it has no queue"),
        ({"east": {"teams": {"product": {"namespace": "prod"}}}}, "errors", "its namespace is prod, and the manager's"),
        (
            {"east": {"kueue": {"queue": {"localQueue": "q"}}}},
            "errors",
            "teams product, research, it has no LocalQueue",
        ),
        ({"east": {"teams": {"product": {"defaultQueue": False}}}}, "errors", "the same defaultQueue"),
        ({"east": {"teams": {"research": {"serviceAccount": "other"}}}}, "errors", "no service account research"),
        ({"east": {"teams": {"product": {"maxRunTime": "1h"}}}}, "errors", "may run over 3,600 seconds"),
        ({"east": {"teams": {"product": {"maxPriority": "high"}}}}, "errors", "refuses the priority very-high"),
        ({"east": {"fleet": {"managerProject": "other"}}}, "errors", "set its fleet.managerProject to acme-ml"),
        ({"east": {"fleet": None}}, "errors", "Pulumi.east.yaml is not a worker"),
        ({"east": {"pools": {"train": {"accelerator": "v6e-64"}}}}, "errors", "central's (v6e-64, not v6e-16)"),
        ({"east": {"pools": {"serve": {"accelerator": "l4-2"}}}}, "errors", "(l4-2, not l4-1)"),
        ({"east": {"kueue": {"version": "0.17.8"}}}, "warnings", "it has Kueue 0.17.8 and the manager 0.19"),
        ({"east": {"kueue": {"jobset": {"version": "0.11.1"}}}}, "warnings", "it has JobSet 0.11.1"),
        ({"east": {"kueue": {"excludeResources": ["acme.com/"]}}}, "warnings", "acme.com/ in kueue.excludeResources"),
        ({"east": {"kueue": {"version": "0.18.2"}}}, "errors", "its stack has an error: "),
        (
            {name: {"kueue": {"integrations": ["ray"]}} for name in ("manager", "central")},
            "errors",
            "it lacks ray in kueue.integrations",
        ),
        (
            {name: {"teams": {"research": {"buckets": {"data": "write"}}}} for name in ("manager", "central")}
            | {"east": {"teams": {"research": {"buckets": {"data": "read"}}}}},
            "errors",
            "no write access to the bucket data",
        ),
        (
            {
                name: {"volumes": {"data": FILESTORE}, "teams": {"product": {"volumes": {"data": "read"}}}}
                for name in ("manager", "central")
            },
            "errors",
            "no read access to the volume data",
        ),
        (
            {"central": {"pools": {"mega": MEGA}}, "east": {"pools": {"mega": MEGA | {"topologyAware": False}}}},
            "errors",
            "another topologyAware",
        ),
    ],
)
def test_check_finds_what_does_not_match_at_the_workers_line(files, edits, kind, says):
    for stack, sections in edits.items():
        files.edit(stack, **sections)

    [problem] = json.loads(run("check", "--json", files.path("manager")).stdout)[kind]

    assert says in problem["message"]
    assert problem["path"] == "fleet.workers.east"
    assert "east: east" in files.path("manager").read_text().splitlines()[problem["line"] - 1]


def test_a_worker_may_have_more_than_its_manager(files):
    files.edit("east", teams={"local": {"share": 0, "quota": {"train": 32}}}, kueue={"integrations": ["ray"]})

    queues = plan(files).queues

    assert queues.quota["research"]["train"] + queues.quota["product"]["train"] == 32
    assert queues.unpromised["train"] == 32


def test_a_worker_cannot_be_listed_twice_nor_be_the_manager(files):
    files.list_workers("east", "manager", again="organization/fleet/east")

    assert [(path, message.partition(";")[0]) for _, path, message in found(files.path("manager"))] == [
        ("fleet.workers.east", "is the same cluster as again"),
        ("fleet.workers.manager", f"{files.path('manager')} is not a worker"),
    ]


def test_a_worker_of_another_project_is_compared_once_its_file_is_given(files, tmp_path):
    other = FleetFiles(tmp_path / "other")
    project = other.folder / "Pulumi.yaml"
    project.write_text(project.read_text().replace("name: fleet", "name: tpus"))
    other.edit("east", teams={"product": None})
    manager = files.list_workers("central", east="acme/tpus/east")

    [(kind, _, alone)] = found(manager)
    [(_, _, together)] = found(manager, other.path("east"))

    assert (kind, "is not at hand" in alone) == ("warnings", True)
    assert "for the team product, it has no queue" in together


def test_a_worker_outside_gke_needs_a_secret_and_may_catch_other_pools_jobs(files):
    for stack in ("manager", "lab"):
        files.edit(stack, teams={"research": {"serviceAccount": False}})
    pools = {"own": {"accelerator": "t4-1", "nodes": 2, "labels": {"rack": "a"}}}
    files.edit("lab", cluster={"context": "lab"}, fleet={"managerProject": "acme-ml"}, pools=pools)
    manager = files.list_workers("central", "lab")

    messages = [message for _, _, message in found(manager)]
    files.write("manager", files.config("manager") | {"kubeconfig:lab": {"secure": "v1:abc"}})

    assert any("pulumi config set --secret kubeconfig:lab" in each for each in messages)
    assert any("it would admit the jobs for serve to its pool own" in each for each in messages)
    assert len(found(manager)) == len(messages) - 1


@pytest.mark.parametrize(
    ("user", "fault"),
    [({"token": "t"}, None), ({"exec": {"command": "aws"}}, "has `exec`"), ("t", "is not a kubeconfig")],
)
def test_a_kubeconfig_that_kueue_would_refuse_is_refused_first(user, fault):
    text = yaml.safe_dump({"current-context": "c", "clusters": [{"cluster": {}}], "users": [{"user": user}]})

    assert kubeconfig_fault(text) is None if fault is None else kubeconfig_fault(text).startswith(fault)


def test_the_managers_quota_and_limits_are_the_workers_sums(files):
    files.edit("east", teams={"research": {"borrowingLimit": {"train": 0}}, "product": {"exclude": ["burst"]}})
    files.edit("central", teams={"research": {"lendingLimit": {"train": 0}}})

    manager = plan(files)

    workers = [plan(files, name).queues.quota for name in ("east", "central")]
    for queue, by_pool in manager.queues.quota.items():
        assert by_pool == {
            pool: sum(each[queue].get(pool, 0) for each in workers) for pool in ("burst", "serve", "train")
        }
    groups = inputs(manager, CLUSTER_QUEUE, "research")["spec"]["resourceGroups"]
    [train] = (each["resources"][0] for group in groups for each in group["flavors"] if each["name"] == "train")
    assert (train["nominalQuota"], train["borrowingLimit"], train["lendingLimit"]) == ("32", "16", "16")
    assert "podyard/pool" in inputs(manager, FLAVOR, "train")["spec"]["nodeLabels"]


def test_plan_shows_every_workers_hardware(files):
    rows = [line.split() for line in run("plan", files.path("manager")).stdout.splitlines()]

    assert ["east", "us-east5-b", "train", "v6e-16", "reservation", "32"] in rows
    assert ["(all)", "train", "v6e-16", "64"] in rows
    assert "v6e-16 on central east" in run("plan", "--markdown", files.path("manager")).stdout
    resources = json.loads(run("plan", "--json", files.path("manager")).stdout)["resources"]
    sources = [each["inputs"]["spec"]["clusterSource"] for each in resources if each["type"].endswith("KueueCluster")]
    assert [each["clusterProfileRef"]["name"] for each in sources] == ["central-us-central1", "east-us-east5"]


def test_the_names_in_a_managers_state_stay(files):
    """Kueue loses a worker whose object is made anew."""
    own = {(each.type.rpartition(":")[2], each.name) for each in plan(files).resources() if "fleet" in each.owner}

    assert own == {
        ("IAMMember", "fleet-gateway"),
        ("DeploymentPatch", "kueue-auth-plugin"),
        *(("MultiKueueCluster", name) for name in ("central", "east")),
        *((kind, "podyard-fleet") for kind in ("MultiKueueConfig", "AdmissionCheck")),
        *(("ResourceFlavor", name) for name in ("burst", "serve", "train")),
    }


@pytest.mark.parametrize(("version", "key"), [("0.17.8", "credentialsProviders"), ("0.19.2", "accessProviders")])
def test_the_managers_kueue_is_configured_for_its_version(version, key):
    manager = plan_of(fleet={"workers": {"east": "east"}}, kueue={"version": version})

    config = yaml.safe_load(inputs(manager, *KUEUE_RELEASE)["values"]["managerConfig"]["controllerManagerConfigYaml"])
    assert list(config["multiKueue"]["clusterProfile"]) == [key]
    assert config["multiKueue"]["workerLostTimeout"] == "3600s"
    assert cluster_inputs(manager)["fleet"] == {"project": "acme-ml"}


def test_joining_a_fleet_changes_no_released_output_and_resizing_only_the_new_ones():
    def outputs(slices, **fleet):
        return plan_of(pools={"train": {"accelerator": "v6e-16", "slices": slices}}, **fleet).outputs

    worker = {"fleet": FleetConfig(manager_project="acme-ml").model_dump(by_alias=True, exclude_unset=True)}
    alone, small, large = outputs(1), outputs(1, **worker), outputs(2, **worker)

    assert {name for name in small if small[name] != alone.get(name)} == {"fleet"}
    assert {name for name in small if small[name] != large[name]} == {"fleet", "jobs"}


@pytest.fixture
def diff(files):
    for command in ("init", "add .", "-c user.name=test -c user.email=test@example.com commit -m fleet"):
        subprocess.run(["git", *command.split()], check=True, capture_output=True)
    return lambda stack: run("diff", files.path(stack))


@pytest.mark.parametrize(
    ("edit", "says"),
    [
        ({"pools": {"train": {"slices": 4}}}, "apply the manager again after this stack"),
        ({"teams": {"product": None}}, "first remove product from the manager"),
        ({"fleet": None}, "first take it out of the manager's stack"),
        ({"pools": {"train": {"stop": "hold"}}}, None),
        ({"kueue": {"queue": {"stop": "hold"}}}, None),
        ({"cluster": {"resourceLabels": {"lab": "a"}}}, None),
    ],
)
def test_diff_on_a_worker_says_when_the_manager_must_follow(files, diff, edit, says):
    files.edit("east", **edit)

    printed = diff("east").stdout

    assert says in printed if says else "manager" not in printed


def test_diff_on_the_manager_follows_its_workers_files(files, diff):
    files.edit("east", pools={"train": {"slices": 4}})

    result = diff("manager")

    assert result.exit_code == 0
    assert ["research", "train", "32", "48"] in [line.split() for line in result.stdout.splitlines()]


def test_diff_gives_no_all_clear_for_dropping_a_worker(files, diff):
    files.list_workers("central")

    printed = diff("manager").stdout

    assert "`pulumi up` refuses to drop this worker while it runs or admits jobs" in printed
    assert "No running node or job is disturbed" not in printed


def test_job_writes_for_the_largest_worker_and_try_places_each_job_on_one(files):
    assert "the nearest size that can run is 32" in job(files, "train", 64).output
    manifests = [job(files, "train", chips, "--name", f"j{n}").stdout for n, chips in enumerate((16, 32, 32, 16))]

    tried = run("try", "--plan", files.path("manager"), "--json", "-", input="---\n".join(manifests))

    assert [(each["verdict"], each["reason"].partition(",")[0]) for each in json.loads(tried.stdout)["jobs"]] == [
        ("runs", "the manager sends it to central or east."),
        ("runs", "the manager sends it to east."),
        ("waits", "it needs 32 google.com/tpu of train"),
        ("runs", "the manager sends it to central."),
    ]


def test_what_kueue_does_not_copy_is_named(files):
    written = job(files, "train", 16, "--kind", "job")

    tried = run("try", "--plan", files.path("manager"), "-", input=written.stdout)

    assert "apply its Service on every worker too" in written.stderr
    assert tried.exit_code == 1
    assert "may fail: Kueue copies only the job" in tried.stdout


def test_a_cpu_pool_is_offered_only_if_every_worker_has_it(files):
    files.edit("east", pools={"data": {"machineType": "n2-standard-8", "nodes": 2}})
    assert "there is no pool data" in job(files, "data", 4).output

    files.edit("central", pools={"data": {"machineType": "n2-standard-32", "nodes": 2}})
    tried = run("try", "--plan", files.path("manager"), "-", input=job(files, "data", 14).stdout)

    assert tried.exit_code == 0, tried.output


LARGE = {"accelerator": "v5p", "chips": 512, "shapes": ["4x8x8", "4x4x4", "2x2x2"], "reservation": "tpu-a"}
SMALL = {"accelerator": "v5p", "chips": 128, "shapes": ["4x4x4", "2x2x2"], "capacity": "spot"}
SHAPE = "cloud.google.com/gke-tpu-topology"


@pytest.fixture
def shaped(files):
    files.edit("east", pools={"mix": LARGE})
    files.edit("central", pools={"mix": SMALL})
    return files


def tried(files, manifest):
    [outcome] = json.loads(run("try", "--plan", files.path("manager"), "--json", "-", input=manifest).stdout)["jobs"]
    return outcome


def test_a_worker_may_lack_only_the_shapes_that_exceed_its_quota(shaped):
    assert found(shaped.path("manager")) == []
    assert "v5p 4x8x8 4x4x4 2x2x2 on central east" in run("plan", "--markdown", shaped.path("manager")).stdout

    shaped.edit("central", pools={"mix": {"chips": 256}})

    [(kind, path, message)] = found(shaped.path("manager"))
    assert (kind, path) == ("errors", "fleet.workers.central")
    assert "lacks the shape 4x8x8, which east has" in message


def test_a_pool_with_shapes_is_not_one_with_slices_of_its_smallest(files):
    files.edit("east", pools={"mix": LARGE})
    files.edit("central", pools={"mix": {"accelerator": "v5p-16", "slices": 2}})

    [(_, _, message)] = found(files.path("manager"))

    assert "(v5p with shapes, not v5p-16)" in message


@pytest.mark.parametrize(
    ("chips", "shape", "workers"), [(128, "4x4x4", "central or east"), (192, "4x4x4", "east"), (256, "4x8x8", "east")]
)
def test_a_job_of_any_workers_shape_is_written_and_sent(shaped, chips, shape, workers):
    manifest = job(shaped, "mix", chips).stdout

    pod = yaml.safe_load(manifest)["spec"]["replicatedJobs"][0]["template"]["spec"]["template"]["spec"]
    assert pod["nodeSelector"][SHAPE] == shape
    assert tried(shaped, manifest)["reason"] == f"the manager sends it to {workers}."


def test_what_kueue_does_not_copy_is_named_for_a_shape_too(shaped):
    assert "apply its Service on every worker too" in job(shaped, "mix", 64, "--kind", "job").stderr


def test_the_manager_refuses_a_job_without_a_shape(shaped):
    outcome = tried(shaped, job(shaped, "mix", 64).stdout.replace("4x4x4", "4x4x8"))

    assert outcome["verdict"] == "refused"
    assert f"add {SHAPE}: 2x2x2, 4x4x4 or 4x8x8" in outcome["reason"]
    assert outcome["reason"].partition(": ")[2].rstrip(".") in json.dumps(
        [each.inputs for each in plan(shaped).resources()]
    )


def test_the_manager_refuses_the_one_gpu_job_that_a_worker_would(files):
    shared = {"accelerator": "l4-1", "nodes": 1, "gpu": {"sharing": "time-sharing", "clients": 2}}
    files.edit(
        "east", pools={"part": shared, "big": {"accelerator": "l4-8", "nodes": {"max": 2}, "capacity": "queued"}}
    )
    written = job(files, "serve", 1).stdout
    plain = yaml.safe_load(written)
    del plain["spec"]["template"]["spec"]["nodeSelector"]

    assert tried(files, written)["verdict"] == "runs"
    assert "refuse it: on the worker east, a pod that asks for one GPU" in tried(files, yaml.safe_dump(plain))["reason"]


def test_the_manager_evicts_newer_jobs_only_where_every_worker_does(shaped):
    evicts = {"preemption": {"withinClusterQueue": "LowerOrNewerEqualPriority"}}
    shaped.edit("east", teams={"research": evicts, "product": evicts})
    shaped.edit("central", teams={"research": evicts})

    manager = plan(shaped)

    queues = [inputs(manager, CLUSTER_QUEUE, team)["spec"] for team in ("research", "product")]
    assert [each["preemption"]["withinClusterQueue"] for each in queues] == [
        "LowerOrNewerEqualPriority",
        "LowerPriority",
    ]
    [(kind, path, message)] = found(shaped.path("manager"))
    assert (kind, path) == ("warnings", "fleet.workers.east")
    assert "in the queue product. " in message
    assert "applies to central too" in message


def test_try_on_the_manager_names_the_worker_whose_reservation_ends(files):
    files.edit("east", pools={"train": {"until": "2020-01-01"}})

    [warning] = tried(files, job(files, "train", 16).stdout)["warnings"]

    assert "the reservation of train on east ended on 2020-01-01" in warning


def test_diff_warns_of_a_shape_that_the_manager_still_offers(shaped, diff):
    shaped.edit("east", pools={"mix": {"shapes": ["4x4x4", "2x2x2"]}})

    assert "this worker admits jobs for 4x8x8 and never starts them" in diff("east").stdout
    assert "kueue: updates the ValidatingAdmissionPolicy podyard-shapes.manager." in diff("manager").stdout


def test_diff_does_not_print_the_query_of_an_alert(shaped):
    alerts = {"channels": ["projects/acme-ml/notificationChannels/1"]}
    old = shaped.edit("east", alerts=alerts, cluster={"name": "east"})
    new = shaped.write("later", shaped.config("east"))
    shaped.edit("later", pools={"mix": {"chips": 1024}})

    assert "alerts: conditions change." in run("diff", old, new).stdout


def test_gkes_ray_addon_counts_as_the_integration(files):
    addon = {"addons": {"ray": True}}
    files.edit("manager", cluster=addon)
    files.edit("central", cluster=addon)

    [(kind, path, message)] = found(files.path("manager"))
    assert (kind, path, "it lacks ray" in message) == ("errors", "fleet.workers.east", True)

    files.edit("manager", cluster={"addons": {"ray": False}}, kueue={"integrations": {"ray": "managed"}})
    files.edit("east", cluster=addon)
    assert found(files.path("manager")) == []


def test_a_framework_of_another_version_is_warned_of(files):
    for stack in ("manager", "central", "east"):
        files.edit(
            stack,
            kueue={"integrations": {"ray": {"mode": "managed", "version": "1.7.0" if stack == "east" else "1.6.2"}}},
        )

    [(kind, _, message)] = found(files.path("manager"))

    assert (kind, message.partition(",")[0]) == ("warnings", "it has KubeRay 1.7.0 and the manager 1.6.2")


def test_a_manager_charts_its_workers_quota_and_has_only_alerts_that_can_fire(files):
    alerts = {"channels": ["projects/acme-ml/notificationChannels/1"]}
    files.edit("manager", alerts=alerts, cluster={"monitoring": {"dashboard": True}})

    resources = {each.name: each.inputs for each in plan(files).resources()}

    assert {name for name in resources if name.startswith("alert-")} == {"alert-kueue-down", "alert-queue-inactive"}
    assert "google.com/tpu in use" in resources["dashboard"]["dashboard_json"]


def test_a_managers_volume_is_mounted_by_its_workers_pools(files):
    disk = {"type": "hyperdisk-ml", "location": "us-east5-b"}
    volumes = {"disk": disk, "data": FILESTORE | {"location": "us-east5"}}
    for stack in ("manager", "east"):
        files.edit(stack, volumes=volumes, teams={"research": {"volumes": {"disk": "read", "data": "read"}}})
    files.edit("east", pools={"old": {"accelerator": "t4-1", "nodes": 1}})
    manager = files.list_workers("east")

    described = plan(files).outputs["queues"]["research"]["volumes"]

    assert found(manager) == []
    assert (described["data"]["pools"], described["disk"]["pools"]) == (["burst", "old", "train"], ["burst", "train"])


@pytest.mark.parametrize("stack", ["east", "manager"])
def test_job_writes_no_overflow_that_a_pool_with_shapes_has_refused(shaped, stack):
    fixed = {"accelerator": "v5p-32", "slices": 1}
    shaped.edit("east", pools={"a": fixed, "b": fixed | {"capacity": "spot"}})
    flags = ("job", shaped.path(stack), "--team", "research", "--chips", 16, "--image", "trainer", "--pool", "a")

    assert run(*flags).exit_code == 0
    assert "name one pool, or add 2x2x4 to the shapes of mix" in run(*flags, "--pool", "b").output
