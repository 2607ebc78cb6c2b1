"""Chooses how a unit runs a workload: the candidate and the load that give most within the limits."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from tokenworth.throughput.candidates import Candidate
from tokenworth.throughput.deployments import Shape
from tokenworth.throughput.estimator import Estimator
from tokenworth.throughput.fit import holds
from tokenworth.throughput.limits import Limits, best_within
from tokenworth.throughput.series import Speed, distance
from tokenworth.throughput.sweeps import measured_with_waits, sweeps

Candidates = tuple[Candidate, ...]
# This many doublings from a measured shape, half of what is held back there is let go.
_HALF_AT = 3.0
_LOWEST_RUNG, _RUNG = 4.0, 1.08


class Choice(NamedTuple):
    """`speed` is that of one replica."""

    candidate: Candidate
    speed: Speed

    @property
    def unit_tps(self) -> float:
        return self.speed.output_tps * self.candidate.replicas


def best_estimated(
    estimator: Estimator, candidates: Candidates, shape: Shape, limits: Limits
) -> Choice | None:
    fitting = tuple(each for each in candidates if holds(each.deployment, shape, each.series))
    return _best(zip(fitting, sweeps(estimator, fitting, shape), strict=True), limits)


def best_measured(
    estimator: Estimator, candidates: Candidates, shape: Shape, limits: Limits
) -> Choice | None:
    """Only from the curves of exactly this shape, and never beyond their ends."""
    curves = [
        (each, measured_with_waits(estimator, each.series, curve) if limits.max_ttft_s else curve.points)
        for each in candidates
        if each.series and (curve := each.series.curves.get(shape))
    ]
    return _best(curves, limits)


def best_of_series(
    estimator: Estimator, candidates: Candidates, shape: Shape, limits: Limits
) -> Choice | None:
    """The measured answer if there is one; or else an estimate, held back as it is at the measured shapes.

    An estimate can favour a series at a load or shape where nobody ran it. Scaling it by what that would
    overstate at the nearest measured shapes keeps the answer continuous as a length leaves one of them.
    """
    if measured := best_measured(estimator, candidates, shape, limits):
        return measured
    choice = _between_shapes(estimator, candidates, shape, limits)
    if choice is None or not limits.min_user_tps:
        return choice
    # What is held back varies with the answer speed, which by itself could let a stricter one give more.
    rung = math.floor(math.log(max(limits.min_user_tps, _LOWEST_RUNG) / _LOWEST_RUNG, _RUNG))
    most, least = (
        _least_up_to(estimator, candidates, shape, limits.max_ttft_s, each) for each in (rung, rung + 1)
    )
    return _scaled(choice, min(max(choice.unit_tps, least), most or math.inf) / choice.unit_tps)


@lru_cache(maxsize=16384)
def _least_up_to(
    estimator: Estimator, candidates: Candidates, shape: Shape, max_ttft_s: float | None, rung: int
) -> float:
    """The lowest estimate for a unit on a ladder of answer speeds, from none up to this rung; 0 if it fails."""
    choice = _between_shapes(
        estimator, candidates, shape, Limits(_LOWEST_RUNG * _RUNG**rung if rung else None, max_ttft_s)
    )
    below = _least_up_to(estimator, candidates, shape, max_ttft_s, rung - 1) if rung else math.inf
    return min(choice.unit_tps, below) if choice else 0.0


def _between_shapes(
    estimator: Estimator, candidates: Candidates, shape: Shape, limits: Limits
) -> Choice | None:
    contenders = _contenders(candidates)
    # Where the contenders do not fit or are too slow, another series may still do.
    choice = best_estimated(estimator, contenders, shape, limits) or best_estimated(
        estimator, candidates, shape, limits
    )
    if choice is None:
        return None
    pulls = {each: 1 / max(distance(each, shape), 1e-9) ** 2 for each in _shapes(candidates)}
    total = sum(pulls.values()) + 1 / _HALF_AT**2
    held_back = sum(
        pull / total * _held_back(estimator, candidates, each, limits) for each, pull in pulls.items()
    )
    return _scaled(choice, math.exp(held_back))


def _scaled(choice: Choice, share: float) -> Choice:
    speed = choice.speed
    return Choice(choice.candidate, speed._replace(
        output_tps=speed.output_tps * share, concurrency=max(1.0, speed.concurrency * share)
    ))  # fmt: skip


@lru_cache(maxsize=4096)
def _held_back(estimator: Estimator, candidates: Candidates, shape: Shape, limits: Limits) -> float:
    """In logs: what may be planned on at a measured shape, over what the estimate would allow there."""
    estimated = best_estimated(estimator, _contenders(candidates), shape, limits)
    if estimated is None:
        return 0.0
    if measured := best_measured(estimator, candidates, shape, limits):
        return math.log(measured.unit_tps / estimated.unit_tps)
    # No measured point keeps the limits. A stricter limit must not give more than the quickest of them did.
    quickest = max(_points(candidates, shape), key=lambda point: point.speed.user_tps)
    return min(0.0, math.log(quickest.unit_tps / estimated.unit_tps))


@lru_cache(maxsize=1024)
def _contenders(candidates: Candidates) -> Candidates:
    """The series that are best at some answer speed and shape, and those with most memory for requests."""
    chosen = {max(candidates, key=lambda each: (each.deployment.layout.gpus_per_copy, -each.deployment.bits))}
    chosen |= {each for each in candidates if each.series is None}
    for shape in _shapes(candidates):
        most_tps = 0.0
        for point in sorted(_points(candidates, shape), key=lambda point: -point.speed.user_tps):
            if point.unit_tps > most_tps:
                most_tps = point.unit_tps
                chosen.add(point.candidate)
    return tuple(each for each in candidates if each in chosen)


@lru_cache(maxsize=1024)
def _shapes(candidates: Candidates) -> Sequence[Shape]:
    return list(dict.fromkeys(shape for each in candidates if each.series for shape in each.series.curves))


def _points(candidates: Candidates, shape: Shape) -> list[Choice]:
    return [
        Choice(each, point)
        for each in candidates
        if each.series and shape in each.series.curves
        for point in each.series.curves[shape].points
    ]


def _best(curves: Iterable[tuple[Candidate, Sequence[Speed]]], limits: Limits) -> Choice | None:
    choices = [Choice(each, best) for each, points in curves if (best := best_within(points, limits))]
    return max(choices, key=lambda choice: choice.unit_tps, default=None)
