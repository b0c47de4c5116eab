"""A reservation's end brings warnings, and changes no plan."""

import json
import re
from datetime import UTC, datetime, timedelta

import pytest
import yaml

from podyard.config.resolve import ending
from support.stacks import ROOT, plan_of, problems_of

UNTIL = datetime(2027, 2, 28, tzinfo=UTC)
POOLS = {"train": {"accelerator": "v6e-16", "reservation": "tpu-a", "until": UNTIL.date()}}


@pytest.fixture
def days_before(monkeypatch):
    def set_clock(days):
        clock = type("Clock", (datetime,), {"now": staticmethod(lambda zone: UNTIL - timedelta(days=days))})
        monkeypatch.setattr(ending, "datetime", clock)

    return set_clock


def test_the_warning_follows_the_clock_and_the_plan_does_not(days_before):
    plans, warnings = [], []
    for days in (31, 30, 0.5, -1):
        days_before(days)
        loaded = problems_of(pools=POOLS)
        plans.append((list(loaded.plan.resources()), loaded.plan.outputs))
        warnings += (each.message.partition(", and")[0] for each in loaded.warnings)
    assert all(plan == plans[0] for plan in plans)
    assert warnings == [
        "the reservation ends in 30 days, on 2027-02-28",
        "the reservation ends in 12 hours, on 2027-02-28",
        "the reservation ended on 2027-02-28",
    ]


@pytest.mark.parametrize(
    ("days_left", "limit_in_days", "warned"),
    [(10, 9, False), (10, 11, True), (40, 50, True), (10, 0, True), (40, 0, False)],
)
def test_try_warns_about_a_job_that_could_outlast_it(run, days_before, days_left, limit_in_days, warned):
    days_before(days_left)
    job = yaml.safe_load(run("job", {"pools": POOLS}, "--chips", 16, "--image", "trainer").stdout)
    if limit_in_days:
        job["metadata"]["labels"]["kueue.x-k8s.io/max-exec-time-seconds"] = str(limit_in_days * 86400)
    result = run("try", "--plan", {"pools": POOLS}, "-", input=json.dumps(job))
    assert (result.exit_code, f"the reservation of train ends in {days_left} days" in result.stdout) == (0, warned)


@pytest.mark.parametrize(
    ("days_left", "deadline_in_days", "restarts", "warned"), [(10, 9, 0, False), (40, 50, 0, True), (10, 4, 2, True)]
)
def test_a_jobsets_limit_is_that_of_its_jobs(run, days_before, days_left, deadline_in_days, restarts, warned):
    days_before(days_left)
    job = yaml.safe_load(run("job", {"pools": POOLS}, "--chips", 16, "--image", "trainer").stdout)
    job["spec"]["failurePolicy"] = {"maxRestarts": restarts}
    job["spec"]["replicatedJobs"][0]["template"]["spec"]["activeDeadlineSeconds"] = deadline_in_days * 86400
    result = run("try", "--plan", {"pools": POOLS}, "-", input=json.dumps(job))
    assert (result.exit_code, "the reservation of train" in result.stdout) == (0, warned)


def test_a_job_that_waits_for_one_of_several_pools_is_warned_too(run, days_before):
    days_before(10)
    stack = {"pools": POOLS | {"spot": {"accelerator": "v6e-16", "capacity": "spot"}}}
    job = ("job", stack, "--chips", 16, "--image", "trainer", "--pool", "spot")
    jobs = [run(*job, *more).stdout for more in (["--pool", "train"], [], [], ["--pool", "train"])]
    report = json.loads(run("try", "--plan", stack, "-", "--json", input="---\n".join(jobs)).stdout)["jobs"]
    assert [(each["verdict"], len(each["warnings"])) for each in report[2:]] == [("waits", 0), ("waits", 1)]


def test_a_mistyped_year_is_shown_as_it_was_read():
    [warning] = problems_of(pools={"train": POOLS["train"] | {"until": "0227-02-28"}}).warnings
    assert "ended on 0227-02-28" in warning.message


def test_holding_a_pool_brings_no_warning_of_preemption(run):
    running, held = ({"pools": {"train": {"accelerator": "v6e-16", **stop}}} for stop in ({}, {"stop": "hold"}))
    result = run("diff", running, held)
    assert (result.exit_code, "preempted" in result.output) == (0, False)


def test_the_runbook_for_moving_a_reservation_keeps_each_teams_quota():
    section = (ROOT / "docs/runbooks.md").read_text().split("## Move to a new reservation")[1]
    config = yaml.safe_load(re.search(r"```yaml\n(.*?) *```", section, re.DOTALL)[1])["config"]
    pools, teams = config["podyard:pools"], config["podyard:teams"]
    assert not problems_of(pools=pools, teams=teams).warnings
    during = plan_of(pools=pools, teams=teams).queues.quota
    assert during == {team: {"train": 0, "train-b": 256} for team in teams}
