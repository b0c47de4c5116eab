import json
from dataclasses import replace

import pytest
import requests
from click.testing import CliRunner

from podyard.changes.google_kinds import GOOGLE_KINDS
from podyard.cli.main import podyard
from podyard.preflight.permissions import NEEDED
from podyard.sandbox.google.control import Control
from podyard.sandbox.google.environment import provider_environment
from podyard.sandbox.google.server import StandIn
from support.sandbox import wait_for
from support.seeds import Block, Bucket, Network, Reservation, SubBlock, Subnetwork
from support.stacks import ZONE, stack_yaml
from support.standin import NoClusters

CLUSTERS = "container/v1/projects/acme-ml/locations/us-east5/clusters"
TPUS = Reservation("acme-ml", ZONE, "tpus", "ct6e-standard-4t", 64, aggregate=True)
L4S = Reservation("acme-ml", ZONE, "l4s", "g2-standard-12", 8)
BLOCKS = [
    Block("b1", [SubBlock("s1", 4), SubBlock("s2", 4, healthy=False)]),
    Block("b2", [SubBlock("s1", 4)]),
]
DENSE = Reservation("acme-ml", ZONE, "dense", "a4-highgpu-8g", 12, blocks=BLOCKS)


class Google(Control):
    def __init__(self, url, folder):
        super().__init__(url, "dummy")
        self.file = folder / "Pulumi.test.yaml"

    def run(self, *flags, env=None, **sections):
        self.file.write_text(stack_yaml(**sections))
        environment = {**provider_environment(self.url, self.token), **(env or {})}
        return CliRunner().invoke(
            podyard, ["preflight", str(self.file), *flags], env=environment, catch_exceptions=False
        )

    def preflight(self, **sections):
        writes = len(self.writes())
        result = self.run("--json", **sections)
        report = json.loads(result.stdout)
        assert result.exit_code == bool(report["errors"])
        assert len(self.writes()) == writes
        return report

    def create_cluster(self):
        self.seed(Network("acme-ml", "vpc"), Subnetwork("acme-ml", "us-east5", "nodes", "vpc"))
        cluster = {"name": "test", "initialNodeCount": 1, "locations": [ZONE], "network": "vpc", "subnetwork": "nodes"}
        self._post(CLUSTERS, cluster=cluster)

    def create_l4_pool(self, name, nodes, reservation):
        affinity = {
            "consumeReservationType": "SPECIFIC_RESERVATION",
            "key": "compute.googleapis.com/reservation-name",
            "values": [reservation],
        }
        config = {
            "machineType": "g2-standard-12",
            "accelerators": [{"acceleratorType": "nvidia-l4", "acceleratorCount": "1"}],
            "reservationAffinity": affinity if reservation else None,
        }
        pool = {"name": name, "initialNodeCount": nodes, "locations": [ZONE], "config": config}
        self._post(f"{CLUSTERS}/test/nodePools", nodePool=pool)

    def send(self, method, path, **body):
        with requests.Session() as session:
            session.trust_env = False
            response = session.request(
                method, f"{self.url}/{path}", json=body, headers={"Authorization": "Bearer dummy"}
            )
        assert response.ok, response.text

    def _post(self, path, **body):
        self.send("POST", path, **body)
        wait_for(lambda: self.writes()[-1].ended, "the operation")
        assert self.writes()[-1].error is None


@pytest.fixture
def google(tmp_path):
    stand_in = StandIn(NoClusters(), "dummy")
    google = Google(stand_in.url, tmp_path)
    google.seed(TPUS, L4S, DENSE)
    yield google
    stand_in.stop()


def l4(nodes, reservation="l4s"):
    return {"accelerator": "l4-1", "nodes": nodes, "reservation": reservation}


def b200(nodes, block=None, sub_block=None):
    parts = (f"/reservationBlocks/{block}" if block else "") + (
        f"/reservationSubBlocks/{sub_block}" if sub_block else ""
    )
    return {"accelerator": "b200-8", "nodes": nodes, "reservation": f"dense{parts}"}


def said(problems):
    return [f"{problem['path']}: {problem['message']}" for problem in problems]


def test_pools_on_one_reservation_add_up_in_chips(google):
    pools = {
        "big": {"accelerator": "v6e-16", "slices": 3, "reservation": "tpus"},
        "small": {"accelerator": "v6e-1", "nodes": 16, "reservation": "projects/acme-ml/reservations/tpus"},
    }
    report = google.preflight(pools=pools)
    assert (report["errors"], report["warnings"]) == ([], [])
    assert report["reservations"] == [
        {
            "name": f"projects/acme-ml/zones/{ZONE}/reservations/tpus",
            "pools": ["big", "small"],
            "unit": "chips",
            "total": 64,
            "free": 64,
            "increase": 64,
            "increaseAtMost": 64,
        }
    ]
    pools["small"]["nodes"] = 17
    errors = google.preflight(pools=pools)["errors"]
    assert [error["path"] for error in errors] == ["pools.big.reservation", "pools.small.reservation"]
    assert "64 of 64 chips free in us-east5-b, and big and small would take 65 more" in errors[0]["message"]
    assert "reservation: tpus" in google.file.read_text().splitlines()[errors[0]["line"] - 1]


def test_only_the_increase_over_the_live_pools_needs_room(google):
    google.create_cluster()
    google.create_l4_pool("a", 6, "l4s")

    def outcome(**pools):
        report = google.preflight(pools=pools)
        return report["reservations"][0]["increase"], len(report["errors"]), said(report["warnings"])

    assert outcome(a=l4(6)) == (0, 0, [])
    assert outcome(a=l4(8, "projects/acme-ml/reservations/l4s")) == (2, 0, [])
    assert outcome(a=l4(9)) == (3, 1, [])
    assert outcome(a=l4({"min": 0, "max": 8})) == (0, 0, [])
    # Pulumi deletes a removed pool last, so its machines are no room for a new one.
    assert outcome(renamed=l4(6)) == (6, 1, [])
    increase, errors, [warning] = outcome(a=l4(2), b=l4(6))
    assert (increase, errors) == (2, 0)
    assert warning.startswith("pools.b.reservation: l4s has 2 of 8 machines free")
    assert "only once other pools have shrunk" in warning


def test_a_pool_that_moves_brings_no_room_with_it(google):
    google.seed(Reservation("acme-ml", ZONE, "other", "g2-standard-12", 8, in_use=4))
    google.create_cluster()
    google.create_l4_pool("a", 6, "l4s")
    [error] = said(google.preflight(pools={"a": l4(6, "other")})["errors"])
    assert "other has 4 of 8 machines free in us-east5-b, and a would take 6 more" in error


def test_autoscaling_past_the_reservation_is_a_warning(google):
    report = google.preflight(pools={"a": l4({"min": 2, "max": 20})})
    assert report["errors"] == []
    assert "a may autoscale to 20 more" in said(report["warnings"])[0]


@pytest.mark.parametrize(
    ("pool", "message"),
    [
        (l4(1, "l4z"), "acme-ml has no reservation l4z in us-east5-b; did you mean l4s?"),
        (l4(2) | {"zones": ["us-east5-a", ZONE]}, "acme-ml has no reservation l4s in us-east5-a; check the zone"),
        (l4(1, "projects/shared/reservations/l4s"), "shared has no reservation l4s"),
        (l4(1, "pending"), "pending is CREATING, not READY"),
        (l4(1) | {"accelerator": "l4-2"}, "holds g2-standard-12 machines, and the pool's are g2-standard-24"),
        (
            {"accelerator": "v5p-8", "reservation": "tpus"},
            "holds ct6e chips, and the pool's machine is ct5p-hightpu-4t",
        ),
        (
            {"accelerator": "t4-1", "reservation": "n1"},
            "with 1 nvidia-tesla-v100, and the pool's have 1 nvidia-tesla-t4",
        ),
        ({"accelerator": "v6e-16", "reservation": "tpus", "slicing": "sub"}, "is not a dense reservation"),
        (b200(1, "b3"), "dense has no block b3; use one of b1, b2."),
        (b200(1, "b2", "s2"), "dense/b2 has no sub-block s2; use one of s1."),
        (b200(5, "b2"), "dense/b2 has 4 of 4 machines free"),
        (b200(5, "b1"), "dense/b1 has 4 of 8 machines free in us-east5-b, not counting 4 in degraded sub-blocks"),
        (b200(1, "b1", "s2"), "dense/b1/s2 has 0 of 4 machines free"),
        (b200(9), "dense has 8 of 12 machines free"),
    ],
)
def test_what_is_wrong_with_a_reservation(google, pool, message):
    google.seed(
        Reservation("acme-ml", ZONE, "pending", "g2-standard-12", 8, status="CREATING"),
        Reservation("acme-ml", ZONE, "n1", "n1-standard-8", 8, accelerators={"nvidia-tesla-v100": 1}),
    )
    [error] = said(google.preflight(pools={"a": pool})["errors"])
    assert error.startswith("pools.a.reservation: ")
    assert message in error


def test_a_sub_block_draws_on_its_block_too(google):
    assert google.preflight(pools={"a": b200(3, "b2", "s1"), "b": b200(1, "b2")})["errors"] == []
    errors = said(google.preflight(pools={"a": b200(3, "b2", "s1"), "b": b200(2, "b2")})["errors"])
    assert "dense/b2 has 4 of 4 machines free in us-east5-b, and a and b would take 5 more" in errors[0]


def test_a_slice_with_its_own_reservation_is_named(google):
    pool = {"accelerator": "v6e-16", "slices": 2, "reservation": "tpus", "perSlice": {1: {"reservation": "gone"}}}
    report = google.preflight(pools={"a": pool})
    assert [error["path"] for error in report["errors"]] == ["pools.a.perSlice.1.reservation"]
    assert report["reservations"][0]["increase"] == 16


def test_what_the_stack_builds_on_must_exist_and_fit(google):
    stack = {"cluster": {"existing": True}, "pools": {"a": {"accelerator": "b200-8", "capacity": "spot"}}}
    assert "clusters/test does not exist" in said(google.preflight(**stack)["errors"])[0]
    google.create_cluster()
    assert "pools.a.interconnect: the cluster lacks Dataplane V2" in said(google.preflight(**stack)["errors"])[0]
    assert google.preflight(network={"name": "vpc", "subnetwork": "nodes"})["errors"] == []
    [error] = said(google.preflight(network={"name": "vpc", "subnetwork": "node"})["errors"])
    assert error.startswith("network.subnetwork: projects/acme-ml/regions/us-east5/subnetworks/node does not exist")


def test_a_bad_stack_file_asks_google_nothing(google):
    assert google.preflight(pools={"a": {"accelerator": "v6e-17"}})["errors"]
    assert google.requests() == []


def test_people_get_a_table(google):
    result = google.run(pools={"a": l4(3)})
    assert result.stdout.splitlines()[2].split() == ["l4s", ZONE, "a", "8", "machines", "8", "+3", "+3"]


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("GOOGLE_APPLICATION_CREDENTIALS", "missing.json", "gcloud auth application-default login"),
        ("GOOGLE_CREDENTIALS", '{"private_key": "hunter2', "neither a JSON key nor the path of one"),
        ("GOOGLE_OAUTH_ACCESS_TOKEN", "WARNING: update gcloud\nhunter2", "has several lines"),
    ],
)
def test_a_failure_to_sign_in_is_no_finding_about_the_stack(google, variable, value, message):
    result = google.run(pools={"a": l4(3)}, env={"GOOGLE_OAUTH_ACCESS_TOKEN": None, variable: value})
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr
    assert "hunter2" not in result.stderr


def test_what_comes_from_another_stack_is_said_to_be_unchecked(google):
    elsewhere = {"fromStack": "acme/net/prod", "output": "name"}
    report = google.preflight(network={"name": "vpc", "subnetwork": elsewhere}, pools={"dev": l4(99, elsewhere)})
    assert report["errors"] == []
    assert {"network.subnetwork", "pools.dev.reservation"} <= {each["path"] for each in report["warnings"]}


N2 = {"machineType": "n2-standard-8"}
NVME = {"localSsds": [{"interface": "NVME", "diskSizeGb": "375"}] * 2}


@pytest.mark.parametrize(
    ("fields", "refused", "message", "taken"),
    [
        ({"workloadType": "SERVING"}, {"accelerator": "v6e-16"}, "only single-host", {"accelerator": "v6e-4"}),
        ({"workloadType": "BATCH"}, {"accelerator": "v6e-4"}, "only multi-host", {"accelerator": "v6e-16"}),
        (
            {"minCpuPlatform": "Intel Ice Lake"},
            {},
            "`minCpuPlatform: Intel Ice Lake`",
            {"minCpuPlatform": "Intel Ice Lake"},
        ),
        ({"minCpuPlatform": "Intel Cascade Lake"}, {"minCpuPlatform": "Intel Ice Lake"}, "not Intel Ice Lake", {}),
        (NVME, {}, "2 NVME local SSDs, and the pool's have none", {"localSsd": {"count": 2}}),
        (NVME, {"localSsd": {"count": 2, "use": "scsi"}}, "have 2 SCSI", {"localSsd": {"count": 2, "use": "block"}}),
        ({}, {"localSsd": {"count": 1}}, "no local SSDs, and the pool's have 1 NVME", {}),
        ({"maintenanceInterval": "PERIODIC"}, {}, "periodic maintenance", {"hostMaintenanceInterval": "periodic"}),
        ({"maintenanceInterval": "AS_NEEDED"}, {"hostMaintenanceInterval": "periodic"}, "as-needed", {}),
    ],
)
def test_a_reservation_matches_in_every_property(google, fields, refused, message, taken):
    tpus = "workloadType" in fields
    machine = "ct6e-standard-4t" if tpus else "n2-standard-8"
    google.seed(Reservation("acme-ml", ZONE, "r", machine, 16, aggregate=tpus, properties=fields))
    base = {"reservation": "r"} | ({} if tpus else N2)
    [error] = said(google.preflight(pools={"a": base | refused})["errors"])
    assert message in error
    assert google.preflight(pools={"a": base | taken})["errors"] == []


def test_a_reservation_with_a_placement_policy_needs_that_policy(google):
    google.seed(Reservation("acme-ml", ZONE, "r", "g2-standard-12", 8, policy="close"))
    [error] = said(google.preflight(pools={"a": l4(2, "r") | {"placement": {"type": "compact"}}})["errors"])
    assert "write `placement: {policy: close}`" in error
    assert google.preflight(pools={"a": l4(2, "r") | {"placement": {"policy": "close"}}})["errors"] == []


def test_only_assured_machines_count(google):
    google.seed(Reservation("acme-ml", ZONE, "r", "g2-standard-12", 8, assured=5, in_use=1))
    [error] = said(google.preflight(pools={"a": l4(5, "r")})["errors"])
    assert "r has 4 of 5 machines free" in error


def test_each_zone_must_offer_the_machine_and_the_gpu(google):
    lacking = [f"{ZONE}/g2-standard-12", f"{ZONE}/e2-standard-16", *(f"us-east5-{z}/nvidia-tesla-t4" for z in "abc")]
    google.set_faults(not_offered=lacking)
    pools = {"a": l4(1, None), "b": {"accelerator": "t4-1"}, "c": l4(1, None) | {"zones": ["us-east5-a"]}}
    assert sorted(said(google.preflight(pools=pools)["errors"])) == [
        "cluster.systemPool: Google offers no e2-standard-16 in us-east5-b; set `zones` from us-east5-a, us-east5-c.",
        "pools.a: Google offers no g2-standard-12 in us-east5-b; set `zones` from us-east5-a, us-east5-c.",
        "pools.b: Google offers no nvidia-tesla-t4 in us-east5-b; no zone of us-east5 has it.",
    ]
    report = google.preflight(cluster={"location": "us-east5"})
    assert report["errors"] == []
    assert "in us-east5-b, which GKE may pick" in said(report["warnings"])[-1]


def quotas(report):
    return {each["name"]: each["increaseAtMost"] for each in report["quotas"]}


def test_quota_counts_what_is_neither_reserved_nor_there_already(google):
    google.create_cluster()
    google.create_l4_pool("a", 2, None)
    google.seed(Network("acme-ml", "test"))
    google.set_faults(quotas={"NVIDIA_L4_GPUS": {"limit": 8, "usage": 3}, "NETWORKS": {"limit": 5, "usage": 2}})
    pools = {
        "a": l4({"min": 0, "max": 7}, None),
        "reserved": l4(8),
        "t4": {"accelerator": "t4-1", "machineType": "n1-standard-8", "nodes": 2},
        "data": N2 | {"nodes": 3},
    }
    report = google.preflight(pools=pools)
    assert report["warnings"] == []
    assert quotas(report) == {
        "NVIDIA_L4_GPUS": 5,
        "NVIDIA_T4_GPUS": 2,
        "GPUS_ALL_REGIONS": 7,
        "CPUS": 320 + 16,
        "N2_CPUS": 24,
        "CPUS_ALL_REGIONS": 360,
        "NETWORKS": 0,
        "SUBNETWORKS": 1,
        "ROUTERS": 1,
    }
    pools |= {"b": l4(1, None), "h100": {"accelerator": "h100-80gb-8"}}
    assert said(google.preflight(pools=pools)["warnings"]) == [
        "pools.b: the quota NVIDIA_L4_GPUS has 5 of 8 free, and a and b may take 6 more; have it raised.",
        "pools.h100: the quota NETWORKS has 3 of 5 free, and h100 may take 4 more; have it raised.",
    ]


def test_spot_takes_standard_quota_only_without_preemptible_quota(google):
    pools = {"a": {"accelerator": "l4-1", "capacity": "spot"}}
    assert "PREEMPTIBLE_NVIDIA_L4_GPUS" in quotas(google.preflight(pools=pools))
    google.set_faults(quotas={"PREEMPTIBLE_NVIDIA_L4_GPUS": {"limit": 0}})
    assert "NVIDIA_L4_GPUS" in quotas(google.preflight(pools=pools))


def test_a_newer_chip_has_a_limit_and_no_known_use(google):
    def warnings(*infos):
        google.set_faults(quotas={"TPUS-PER-TPU-FAMILY-per-project-region": {"dimensionsInfos": infos}})
        report = google.preflight(pools={"a": {"accelerator": "v6e-16"}})
        assert [each["used"] for each in report["quotas"] if "CT6E" in each["name"]] == [None]
        return "".join(said(report["warnings"]))

    def limit(value, region="us-east5"):
        return {"dimensions": {"region": region, "tpu_family": "CT6E"}, "details": {"value": str(value)}}

    assert "has at most 8 of 8 free, and a may take 16 more" in warnings(limit(64, "us-east1"), limit(8))
    assert warnings(limit(16)) == warnings(limit(-1)) == ""
    assert "it is unknown whether the quota TPUS_PER_TPU_FAMILY (CT6E) has 16 free" in warnings({"details": {}})


def test_missing_permissions_are_named_with_their_roles(google):
    denied = ["compute.networks.create", "compute.firewalls.create", "iam.serviceAccounts.actAs"]
    google.set_faults(denied=[*denied, "storage.buckets.setIamPolicy"])
    google.seed(Bucket("acme-ml", "gone"))
    google.send("DELETE", "storage/v1/b/gone")
    account = "own@acme-ml.iam.gserviceaccount.com"
    teams = {"t": {"buckets": {"data": "read", "gone": "read"}}}
    report = google.preflight(pools={"a": N2 | {"serviceAccount": account}}, teams=teams)
    project, own, bucket = said(report["warnings"])
    assert "you lack compute.networks.create, iam.serviceAccounts.actAs; " in project
    assert project.endswith("needs roles/compute.networkAdmin, roles/iam.serviceAccountUser.")
    assert own.startswith(f"pools.a: you lack iam.serviceAccounts.actAs on {account}")
    assert bucket.startswith("teams.t.buckets.data: you lack storage.buckets.setIamPolicy")
    assert said(report["errors"])[0].startswith("teams.t.buckets.gone: this bucket does not exist")


def test_every_google_resource_has_its_permission():
    assert GOOGLE_KINDS.keys() - NEEDED.keys() == {"gcp:storage/bucketIAMMember:BucketIAMMember"}  # Asked by bucket.


def test_a_shared_vpc_must_admit_both_of_googles_agents(google):
    google.seed(Network("net-host", "vpc"), Subnetwork("net-host", "us-east5", "nodes", "vpc"))
    network = {"project": "net-host", "name": "vpc", "subnetwork": "nodes", "podRangeName": "pods"}
    gke, apis, _ = (each["message"].split()[0] for each in google.preflight(network=network)["warnings"][-3:])

    def grant(path, agent, *roles):
        bindings = [{"role": f"roles/{role}", "members": [f"serviceAccount:{agent}"]} for role in roles]
        google.send("POST", f"{path}setIamPolicy", policy={"bindings": bindings})
        return [each for each in said(google.preflight(network=network)["warnings"]) if "roles/" in each]

    [left] = grant(
        "cloudresourcemanager/v1/projects/net-host:", gke, "compute.networkUser", "container.hostServiceAgentUser"
    )
    assert "@cloudservices.gserviceaccount.com has no roles/compute.networkUser" in left
    assert grant("compute/v1/projects/net-host/regions/us-east5/subnetworks/nodes/", apis, "compute.networkUser") == []


def test_in_a_new_project_the_answer_is_unknown_and_not_ok(google):
    google.set_faults(disabled_apis=["compute", "container", "cloudresourcemanager", "cloudquotas"])
    result = google.run(pools={"a": l4(1, None)})
    assert (result.exit_code, result.output.count("it is unknown whether")) == (0, 3)
    assert result.stdout.endswith("no errors, but see the warnings\n")


def test_a_rate_limit_is_waited_out_and_is_no_finding(google, monkeypatch):
    pauses = []
    monkeypatch.setattr("podyard.google_api.sleep", pauses.append)
    google.set_faults(throttled_reads=3)
    report = google.preflight(pools={"a": l4(3)})
    assert (report["errors"], report["warnings"], pauses) == ([], [], [1, 2, 4])
    google.set_faults(throttled_reads=100)
    result = google.run(pools={"a": l4(3)})
    assert (result.exit_code, result.stdout) == (1, "")
    assert "Rate Limit Exceeded" in result.stderr


@pytest.mark.parametrize(("chips", "errors"), [(64, []), (128, ["pools.train.chips"])])
def test_shapes_ask_a_reservation_for_their_chips_once(google, chips, errors):
    google.seed(TPUS)
    pool = {"accelerator": "v6e", "chips": chips, "shapes": ["8x8", "4x4", "1x1"], "reservation": "tpus"}
    report = google.preflight(pools={"train": pool})
    assert ([each["path"] for each in report["errors"]], report["warnings"]) == (errors, [])
    assert [each["increaseAtMost"] for each in report["reservations"]] == [chips]


@pytest.mark.parametrize(("chips", "errors"), [(48, []), (64, ["pools.train.chips"])])
def test_shapes_have_only_what_the_other_pools_leave_of_a_reservation(google, chips, errors):
    google.seed(TPUS)
    shapes = {"accelerator": "v6e", "chips": chips, "shapes": ["4x4", "1x1"], "reservation": "tpus"}
    report = google.preflight(pools={"train": shapes, "fixed": {"accelerator": "v6e-16", "reservation": "tpus"}})
    assert [each["path"] for each in report["errors"]] == errors


def test_a_pool_without_nodes_may_outlive_its_reservation(google):
    report = google.preflight(pools={"ended": {"accelerator": "l4-1", "nodes": 0, "reservation": "gone"}})
    assert (report["errors"], [each["path"] for each in report["warnings"]]) == ([], ["pools.ended.reservation"])


@pytest.mark.parametrize(
    ("until", "googles", "kind", "words"),
    [
        ("2099-02-28", "2099-02-28T08:00:00-08:00", None, ""),
        ("2099-02-28", "2099-02-27T08:00:00-08:00", "errors", "write `until: 2099-02-27T16:00:00Z`"),
        ("2099-02-28", "2099-03-31T00:00:00Z", "warnings", "later than 2099-02-28; write `until: 2099-03-31`"),
        (None, "2099-02-28T00:00:00Z", "warnings", "write `until: 2099-02-28` to be warned"),
        ("2099-02-28", None, "warnings", "could not be compared"),
    ],
)
def test_until_is_compared_with_the_end_that_google_gives(google, until, googles, kind, words):
    google.seed(replace(TPUS, delete_at=googles))
    report = google.preflight(pools={"train": {"accelerator": "v6e-16", "reservation": "tpus", "until": until}})
    found = [(key, each["path"], words in each["message"]) for key in ("errors", "warnings") for each in report[key]]
    assert found == [(kind, "pools.train.until", True)] * bool(kind)
