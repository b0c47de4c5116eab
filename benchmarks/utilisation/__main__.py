"""Runs all the variants side by side in one sandbox, each in a namespace and a ClusterQueue of its own."""

import os
import time
from collections.abc import Mapping, Sequence
from functools import partial
from math import ceil
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any, NamedTuple

import click

from podyard.config.models.values import seconds
from podyard.config.well_known import KUEUE_API
from podyard.kube import Kube, Object
from podyard.kube.objects import is_true
from podyard.plan.addons.controllers.manager_config import manager_config
from podyard.plan.stack import Plan
from podyard.sandbox.cluster.loops import Loop, Mirror
from support.sandbox import Box, wait_for
from support.stacks import plan_of, stack_yaml
from utilisation import figures
from utilisation.replay import Replay
from utilisation.traces import CHIPS, HOUR, MIXES, SHAPES, Arrival, best_split, trace

_SHARED = {"accelerator": "v5p", "chips": CHIPS, "shapes": list(SHAPES.values()), "reservation": "shared"}
_KUEUE = {"cpuFlavor": "none", "requireQueue": "none"}


class Variant(NamedTuple):
    name: str
    mix: str
    title: str
    arrivals: Sequence[Arrival]
    plan: Plan
    idle_minutes: int


def variants(length: float, seed: int) -> list[Variant]:
    found = []
    for mix in MIXES:
        arrivals = trace(mix, length, seed)
        split = best_split(arrivals, length)
        fixed = {
            f"-{chips}": {"accelerator": f"v5p-{SHAPES[chips]}", "slices": count} for chips, count in split.items()
        }
        never = {"preemption": {"withinClusterQueue": "LowerPriority"}}
        kinds: list[tuple[str, Mapping[str, Any], Mapping[str, Any], int]] = [
            ("shapes, 2 min", {"": _SHARED}, {}, 2),
            ("shapes, 10 min", {"": _SHARED}, {}, 10),
            ("shapes with no eviction, 2 min", {"": _SHARED}, never, 2),
            (f"fixed {' + '.join(f'{count}x{chips}' for chips, count in split.items())}", fixed, {}, 0),
        ]
        for number, (title, pools, queue, idle_minutes) in enumerate(kinds):
            name = f"{mix}-{number}"
            kueue = {**_KUEUE, "queue": {"clusterQueue": name, "namespace": name, **queue}}
            plan = plan_of(pools={name + suffix: pool for suffix, pool in pools.items()}, kueue=kueue)
            found.append(Variant(name, mix, title, arrivals, plan, idle_minutes))
    return found


def install_kueue(box: Box, plan: Plan, speed: float) -> None:
    timeout = manager_config(plan, plan.site.stack.kueue.planned_version)["waitForPodsReady"]["timeout"]
    scaled = f"{ceil(float(seconds(timeout)) / speed)}s"
    box.write(stack_yaml(cluster={"systemPool": {"nodes": 1}}, kueue={**_KUEUE, "waitForPodsReady": scaled}))
    box.up().check()


def create_queues(kube: Kube, variant: Variant) -> None:
    for resource in variant.plan.queues.resources:
        if resource.inputs["kind"] in ("ResourceFlavor", "Namespace", "ClusterQueue", "LocalQueue"):
            kube.create(resource.inputs)
    wait_for(lambda: is_true(kube.get(KUEUE_API, "ClusterQueue", variant.name) or {}, "Active"), "the queue")


def replay(kube: Kube, every: Sequence[Variant], length: float, speed: float) -> tuple[dict[str, Replay], list[float]]:
    """With the machine's load, every few seconds."""
    replays = {
        each.name: Replay(kube, each.name, [*each.plan.pools.values()], each.arrivals, 60 * each.idle_minutes, speed)
        for each in every
    }
    stopped, began, loads = Event(), time.monotonic(), []
    loops = {name: Loop(each.work, stopped, settle_seconds=0.05) for name, each in replays.items()}

    def notice(gone: bool, pod: Object) -> None:
        if (name := pod["metadata"]["namespace"]) in replays:
            replays[name].notice(pod, gone)
            loops[name].wake()

    pods = Mirror(kube, "v1", "Pod", stopped)
    pods.on_change.append(partial(notice, False))
    pods.on_delete.append(partial(notice, True))
    pods.start()
    for name, each in replays.items():
        each.began = began
        loops[name].wake()
    while (left := began + length / speed - time.monotonic()) > 0:
        time.sleep(min(left, 5))
        loads.append(os.getloadavg()[0])
    stopped.set()
    return replays, loads


def timeouts(kube: Kube) -> int:
    workloads = kube.list(KUEUE_API, "Workload")
    evictions = (
        each for one in workloads for each in one.get("status", {}).get("schedulingStats", {}).get("evictions", ())
    )
    return sum(each["count"] for each in evictions if each["reason"] == "PodsReadyTimeout")


@click.command("utilisation")
@click.option("--hours", type=click.IntRange(min=6), default=96, show_default=True, help="The length of the trace.")
@click.option("--speed", type=click.IntRange(min=1), default=120, show_default=True, help="How much faster it runs.")
@click.option("--seed", default=1, show_default=True)
@click.option(
    "--drawing", type=click.Path(dir_okay=False, path_type=Path), default="utilisation.svg", show_default=True
)
def main(hours: int, speed: int, seed: int, drawing: Path) -> None:
    length = hours * HOUR
    every = variants(length, seed)
    with TemporaryDirectory() as folder:
        box = Box.start(folder)
        try:
            install_kueue(box, every[0].plan, speed)
            for variant in every:
                create_queues(box.kube, variant)
            click.echo(f"Replaying, which takes {length / speed / 60:.0f} minutes.", err=True)
            replays, loads = replay(box.kube, every, length, speed)
            timed_out = timeouts(box.kube)
        finally:
            box.down()
    rows = ([each.mix, each.title, *figures.row(replays[each.name].jobs, length)] for each in every)
    for cells in (figures.HEADER, ["---"] * len(figures.HEADER), *rows):
        click.echo(f"| {' | '.join(cells)} |")
    delays = sorted(delay for each in replays.values() for delay in figures.delays(each.jobs))
    typical, slow = median(delays), delays[int(0.95 * len(delays))]
    jobs = sum(len(each.arrivals) for each in every)
    click.echo(
        f"\n{jobs:,} jobs in {hours} hours at {speed} times the speed, seed {seed}. From room for a job to its pod "
        f"took {typical / speed:.1f} s at the median and {slow / speed:.1f} s at the 95th percentile, or "
        f"{typical / 60:.1f} and {slow / 60:.1f} minutes of the trace. {timed_out} jobs met waitForPodsReady's "
        f"timeout. The load was {mean(loads):.1f} on {os.cpu_count()} cores, and at most {max(loads):.1f}."
    )
    columns = [{f"{mix}: {each.title}": replays[each.name].jobs for each in every if each.mix == mix} for mix in MIXES]
    drawing.write_text(figures.drawing(columns, length))


main(prog_name="scripts/benchmark utilisation")
