"""A candidate's speeds from one request at once up to the most that may be planned on."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from tokenworth.throughput.candidates import MOST_UNMEASURED_REQUESTS, Candidate
from tokenworth.throughput.deployments import Deployment, Floats, Shape
from tokenworth.throughput.estimator import Ask, Estimate, Estimator, on_curve, under_ceilings
from tokenworth.throughput.memory import footprint
from tokenworth.throughput.series import Curve, Series, Speed

_NO_CEILING = 1e30


@lru_cache(maxsize=4096)
def sweeps(estimator: Estimator, candidates: tuple[Candidate, ...], shape: Shape) -> list[list[Speed]]:
    asks = [
        [Ask(each.deployment, each.series, shape, load) for load in loads_of(each, shape)]
        for each in candidates
    ]
    speeds = iter(with_waits(estimator, [ask for each in asks for ask in each]))
    return [[next(speeds) for _ in each] for each in asks]


@lru_cache(maxsize=4096)
def measured_with_waits(estimator: Estimator, series: Series, curve: Curve) -> list[Speed]:
    return with_waits(
        estimator, [Ask(series.deployment, series, curve.shape, load) for load in curve.concurrency]
    )


def ranged(estimator: Estimator, candidate: Candidate, shape: Shape, speed: Speed) -> Estimate:
    """`speed` with the range and ceilings of its load, read from a sweep that other answer speeds reuse."""
    if known := on_curve(Ask(candidate.deployment, candidate.series, shape, speed.concurrency)):
        return known._replace(speed=speed)
    loads, *figures = _ranges(estimator, candidate, shape)
    there = (math.exp(np.interp(math.log(speed.concurrency), loads, each)) for each in figures)
    return under_ceilings(Estimate(speed, *there))


@lru_cache(maxsize=4096)
def _ranges(estimator: Estimator, candidate: Candidate, shape: Shape) -> Floats:
    """Rows of the loads, their spreads and their two ceilings, all in logs."""
    loads = loads_of(candidate, shape)
    found = estimator.estimate([Ask(candidate.deployment, candidate.series, shape, load) for load in loads])
    return np.log(
        np.minimum([(load, *each[1:]) for load, each in zip(loads, found, strict=True)], _NO_CEILING)
    ).T


def with_waits(estimator: Estimator, asks: Sequence[Ask]) -> list[Speed]:
    """Speeds in which a wait that the measurement leaves out is estimated."""
    speeds = [estimate.speed for estimate in estimator.estimate(asks, with_spread=False)]
    unknown = [at for at, speed in enumerate(speeds) if math.isnan(speed.ttft_s)]
    modelled = estimator.modelled(
        [(asks[at].deployment, asks[at].shape, asks[at].concurrency) for at in unknown]
    )
    for at, estimate in zip(unknown, modelled, strict=True):
        speeds[at] = speeds[at]._replace(ttft_s=estimate.speed.ttft_s)
    return speeds


def loads_of(candidate: Candidate, shape: Shape) -> list[float]:
    """Doublings and the measured concurrencies, up to what was measured and what the memory holds."""
    run, series = candidate.deployment, candidate.series
    curves = series.curves.values() if series else ()
    most = series.most_concurrency if series else MOST_UNMEASURED_REQUESTS
    if run.sized:
        # Some engines hold more requests than this arithmetic allows, and their measurements show it.
        proven = max((curve.concurrency[-1] / _room(run, curve.shape) for curve in curves), default=1)
        most = min(most, _room(run, shape) * max(1, proven))
    measured = {load for curve in curves for load in curve.concurrency}
    doublings = {2.0**power for power in range(int(most).bit_length())}
    return [*sorted(load for load in measured | doublings if load < most), most]


def _room(run: Deployment, shape: Shape) -> float:
    held = footprint(run).requests(shape.input_tokens + shape.output_tokens)
    return max(1.0, float(held)) * run.layout.copies
