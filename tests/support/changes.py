"""Editing a stack in the sandbox as a user would, and seeing what really became of it."""

import re
from collections import defaultdict

import yaml

from support.sandbox import wait_for
from support.workloads import KUEUE

IMPACTS = ["none", "adds", "evicts-jobs", "restarts-nodes", "replaces", "deletes"]
STOPS = {"PULUMI_CONTINUE_ON_ERROR": "false", "PULUMI_PARALLEL": "4"}
GOES_ON = {"PULUMI_CONTINUE_ON_ERROR": "true"}


def stack(**sections):
    cluster = {"location": "us-east5-b", **sections.pop("cluster", {})}
    return {"gcp:project": "acme-ml"} | {
        f"podyard:{key}": value for key, value in {"cluster": cluster, **sections}.items()
    }


def consent_in(text):
    """The line that a refusal or `podyard diff` printed, as config."""
    return yaml.safe_load(re.search(r"podyard:allow: \{.*?\}", text)[0])


def diff(box, new, *flags):
    """`podyard diff` from the box's stack to this one, which takes its place."""
    old = box.folder / "old.yaml"
    old.write_bytes(box.sandbox.file.read_bytes())
    return box.podyard("diff", str(old), str(box.write(new)), *flags)


def consent(box, new):
    """Writes the stack with the line that `podyard diff` asks for."""
    box.write(new | consent_in(diff(box, new).stdout))


def left_to_do(box, refresh=False):
    """The steps of another run, without the stack's consent. It must not be refused."""
    box.write({key: value for key, value in box.config.items() if key != "podyard:allow"})
    if refresh:
        box.refresh().check()  # Apart from the preview, whose steps would else include what GKE and Kueue filled in.
    steps = box.preview().check().changes
    if (
        steps
        and not refresh
        and {(step.op, step.type.rpartition(":")[2]) for step in steps} == {("update", "ClusterQueue")}
    ):
        # The provider waits for a queue on a cache, and may save what that held just before its own update.
        return left_to_do(box, refresh=True)
    return steps


def assert_settled(box, refresh=False):
    steps = left_to_do(box, refresh)
    assert steps == [], steps


def in_state(box):
    return {each["urn"] for each in box.pulumi("stack", "export").json()["deployment"]["resources"]}


def assert_survives_every_destroy(box, **env):
    before, watch = in_state(box), Watch(box)
    for flags, how in [((), STOPS), (("--run-program",), STOPS), (("--run-program",), GOES_ON)]:
        result = box.destroy(*flags, env=env | how)
        assert result.code
        assert "podyard:protect" in result.output
        assert "Traceback" not in result.output
        assert watch.writes == []
        lost = {urn for urn in before - in_state(box) if "$gcp:" in urn or "$kubernetes:" in urn}
        assert not lost, f"{lost}\n{result.output}"


def gke_pools(box):
    return {
        name.rpartition("/")[2]: pool for name, pool in box.google.resources().created.items() if "/nodePools/" in name
    }


def nodes(box):
    """By pool key, then by UID."""
    found = defaultdict(dict)
    for node in box.kube.list("v1", "Node"):
        found[node["metadata"]["labels"]["podyard/pool"]][node["metadata"]["uid"]] = node
    return found


def quota(box, queue, flavor):
    groups = box.kube.get(KUEUE, "ClusterQueue", queue)["spec"]["resourceGroups"]
    (found,) = (each for group in groups for each in group["flavors"] if each["name"] == flavor)
    return int(found["resources"][0]["nominalQuota"])


class Watch:
    """What reaches Google from now on."""

    def __init__(self, box):
        self._box = box
        self._start = len(box.google.writes())

    @property
    def writes(self):
        return self._box.google.writes()[self._start :]

    @property
    def pools(self):
        return {write.pool for write in self.writes if write.pool}

    def to(self, *pools):
        return [write for write in self.writes if write.pool in pools]


def told_of_capacity(box):
    """What `status` says of the one job that gets no machines."""

    def without_machines():
        return [each for each in box.podyard("status", "--json").json()["waiting"] if each["cause"] == "capacity"]

    [told] = wait_for(without_machines, "status to name the cause")
    return told
