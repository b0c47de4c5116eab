"""Pools that share their extra networks, and one job for all of them."""

import json

import pytest
import yaml

from podyard.config.resolve.site import NETWORK
from support.changes import Watch, assert_settled, stack, told_of_capacity
from support.generated import podyard_job
from support.stacks import node_pools, plan_of
from support.workloads import Jobs

H100 = {"accelerator": "h100-80gb-8", "nodes": 2, "reservation": "gpu-a"}
JOINS = {"accelerator": "h100-80gb-8", "nodes": {"max": 2}, "interconnect": {"networksOf": "h100"}}
POOLS = {"h100": H100, "cheap": JOINS | {"capacity": "spot"}, "later": JOINS | {"capacity": "queued"}}


def test_the_owner_keeps_its_networks_and_the_others_wait_for_them():
    alone, shared = plan_of(pools={"h100": H100}), plan_of(pools=POOLS)
    assert shared.node_pools["h100"] == alone.node_pools["h100"]
    networks = [each.key for each in shared.node_pools["h100"] if each.type == NETWORK]
    assert len([each for each in shared.resources() if each.type == NETWORK]) == 1 + len(networks) == 5
    assert set(networks) <= set(node_pools(shared)["cheap"].after)
    assert next(iter(shared.node_pools)) == "h100"
    assert len({json.dumps(pool["annotations"]) for pool in shared.outputs["pools"].values()}) == 1


@pytest.mark.parametrize(
    ("other", "why"),
    [
        ({"accelerator": "h100-80gb-8", "nodes": 2}, "different networks; `interconnect.networksOf` joins"),
        ({"accelerator": "l4-8", "nodes": 2}, "have different hardware"),
        (JOINS | {"nodes": 2, "topologyAware": True}, "topology-aware"),
        (JOINS | {"nodes": 1}, "other cannot run 16 chips"),
    ],
)
def test_no_job_is_written_for_pools_that_it_would_not_all_fit(other, why):
    outputs = json.dumps(plan_of(pools={"h100": H100, "other": other}).outputs)
    result = podyard_job("-", "--pool", "h100", "--pool", "other", "--chips", 16, "--image", "trainer", input=outputs)
    assert (result.exit_code, why in result.output) == (1, True), result.output


def test_overflow_survives_a_move_to_a_new_reservation_and_replaces_nothing(run):
    added = POOLS | {"next": H100 | {"reservation": "gpu-b", "interconnect": {"networksOf": "h100"}}}
    ended = {"pools": added | {"h100": H100 | {"nodes": 0}}}
    changes = json.loads(run("diff", {"pools": POOLS}, ended, "--json").stdout)["changes"]
    assert {each["path"] for each in changes if each["impact"] not in ("none", "adds")} == {"pools.h100.nodes"}
    assert run("job", ended, "--pool", "next", "--pool", "cheap", "--chips", 16, "--image", "trainer").exit_code == 0


@pytest.mark.sandbox
def test_one_job_fits_the_reservation_spot_and_queued_capacity(start_sandbox):
    box = start_sandbox(stack(pools={"h100": H100}))
    box.google.set_faults(back_off_seconds=1)
    box.up().check()
    jobs = Jobs(box.kube)

    def submit(name, *pools):
        options = (word for pool in pools for word in ("--pool", pool))
        written = box.podyard("job", *options, "--name", name, "--chips", "16", "--image", "trainer").check()
        return jobs.submit("default", yaml.safe_load(written.stdout))

    first, watch = submit("first", "h100"), Watch(box)
    assert first.pools() == {"h100"}
    identity = first.identity()
    # The last is tried first, and its nodes are on other networks.
    box.write(stack(pools=POOLS | {"apart": {"accelerator": "h100-80gb-8", "nodes": 2, "reservation": "gpu-b"}}))
    box.up().check()
    assert watch.pools == {"cheap", "later", "apart"}

    box.google.set_faults(stock_out=["cheap"])
    second = submit("second", *POOLS)
    assert "cheap" in second.flavors()
    told = told_of_capacity(box)
    assert "the zone is out of stock" in told["reason"]
    assert "submit it again for h100 or later," in told["reason"]
    box.google.set_faults(stock_out=[])
    assert (second.pools(), submit("third", *POOLS).pools(), first.identity()) == ({"cheap"}, {"later"}, identity)
    first.delete()
    assert submit("fourth", *POOLS).pools() == {"h100"}
    assert_settled(box)
