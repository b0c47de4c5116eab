"""Seeded traces of jobs for one reservation, and the fixed split that suits a trace best. Times are in seconds."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from math import log, sqrt
from random import Random
from typing import NamedTuple

CHIPS = 512
SHAPES = {256: "4x8x8", 64: "4x4x4", 8: "2x2x2"}
DEMAND = 1.2
HOUR = 3600
WARM_UP = 0.1
"""The part of a run in which the empty cluster and its queue fill. It is not measured."""

# By period, each shape's part of the chip-time that is asked for. The first is that of Acme's cluster Seren.
MIXES = {
    "steady": [(0.72, 0.16, 0.12)] * 3,
    "shifting": [(0.8, 0.1, 0.1), (0.2, 0.6, 0.2), (0.2, 0.2, 0.6)],
}
# Seren's run times, as a log-normal distribution. The short ones would be over within Kueue's own delays.
_MEDIAN, _MEAN, _SHORTEST, _LONGEST = 122, 1414, HOUR, 24 * HOUR


class Arrival(NamedTuple):
    at: float
    chips: int
    seconds: float


def trace(mix: str, length: float, seed: int) -> list[Arrival]:
    """An overloaded cluster has a queue. So the warm-up also brings what an earlier run as long would have left."""
    random, period = Random(seed), length / len(MIXES[mix])
    periods = [(period * number, period, DEMAND * period, parts) for number, parts in enumerate(MIXES[mix])]
    backlog = (0, WARM_UP * length, (DEMAND - 1) * length, MIXES[mix][0])
    return sorted(
        Arrival(start + span * random.random(), chips, seconds)
        for start, span, work, parts in (*periods, backlog)
        for chips, part in zip(SHAPES, parts, strict=True)
        for seconds in _run_times(random, CHIPS * work * part / chips)
    )


def _run_times(random: Random, in_all: float) -> Iterator[float]:
    while in_all > 0:
        seconds = random.lognormvariate(log(_MEDIAN), sqrt(2 * log(_MEAN / _MEDIAN)))
        if _SHORTEST <= seconds <= _LONGEST:
            yield min(seconds, max(in_all, _SHORTEST))
            in_all -= seconds


def measured(start: float, end: float, length: float) -> float:
    return max(0, min(end, length) - max(start, WARM_UP * length))


def best_split(arrivals: Sequence[Arrival], length: float) -> dict[int, int]:
    """Slices by shape, at least one of each, chosen with hindsight."""

    def busy(split: Mapping[int, int]) -> float:
        free_at, total = {chips: [0.0] * slices for chips, slices in split.items()}, 0.0
        for at, chips, seconds in arrivals:
            start = max(at, free_at[chips][0])
            heapq.heapreplace(free_at[chips], start + seconds)
            total += chips * measured(start, start + seconds, length)
        return total

    large, middle, small = SHAPES
    splits = (
        {large: larges, middle: middles, small: rest // small}
        for larges in range(1, CHIPS // large)
        for middles in range(1, CHIPS // middle)
        if (rest := CHIPS - larges * large - middles * middle) >= small
    )
    return max(splits, key=busy)
