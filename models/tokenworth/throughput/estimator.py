"""Speeds for any deployment and load.

An estimate is a physical time model, corrected by its errors on the most similar measured runs, and
pinned to the deployment's own measured points where it has some.
"""

import math
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from tokenworth.catalog import Catalog
from tokenworth.throughput.constants import constants
from tokenworth.throughput.corrections import Corrections
from tokenworth.throughput.deployments import Deployment, Loads, Shape
from tokenworth.throughput.evidence import Evidence
from tokenworth.throughput.lessons import Lessons, lessons_of
from tokenworth.throughput.likeness import runs_of
from tokenworth.throughput.series import Curve, Series, Speed, distance
from tokenworth.throughput.timing import ceilings, predict, specs_of

# Spreads are half of the 80% range, in logs. Different makers' systems with one GPU agree within 2%.
MEASURED_SPREAD = 0.02
_SPREAD_A_DOUBLING_INTERPOLATED = 0.045
# Set so that the range holds at least 80% of the rows that benchmarks/estimator.py leaves out.
_SPREAD_A_DEVIATION = 1.4
_SPREAD_IF_ALL_CACHED = 0.2
_LEAST_SPREAD_AT_ANOTHER_SHAPE = 0.06
_DEVIATION_WITHOUT_MEASUREMENTS = 0.5
# A measured curve pins the estimates whose lengths are within this many doublings of its own.
_REACH = 2.0


class Ask(NamedTuple):
    """`series` holds the deployment's own measurements. A concurrency of NaN means a full load."""

    deployment: Deployment
    series: Series | None
    shape: Shape
    concurrency: float


class Estimate(NamedTuple):
    """`most_tps` and `most_user_tps` are the physical ceilings, where the figures behind them are known."""

    speed: Speed
    spread: float
    most_tps: float = math.inf
    most_user_tps: float = math.inf

    @property
    def low(self) -> float:
        return self.speed.output_tps * math.exp(-self.spread)

    @property
    def high(self) -> float:
        output_tps = self.speed.output_tps
        return max(output_tps, min(self.most_tps, output_tps * math.exp(self.spread)))


_Load = tuple[Deployment, Shape, float]
_Pin = tuple[Curve, float, _Load]


class Estimator:
    def __init__(self, catalog: Catalog) -> None:
        self.evidence = Evidence(catalog)

    def estimate(self, asks: Sequence[Ask], *, with_spread: bool = True) -> list[Estimate]:
        """Without `with_spread` it is quicker, and the spreads mean nothing."""
        known = [on_curve(ask) for ask in asks]
        pins = [[] if found else _pins(ask) for ask, found in zip(asks, known, strict=True)]
        loads = [_load(ask) for ask, found in zip(asks, known, strict=True) if not found]
        loads = list(dict.fromkeys([*loads, *(twin for each in pins for _, _, twin in each)]))
        modelled = dict(zip(loads, self.modelled(loads, with_spread=with_spread), strict=True))
        return [
            found or _pinned(ask, each, modelled) for ask, found, each in zip(asks, known, pins, strict=True)
        ]

    def modelled(self, wanted: Sequence[_Load], *, with_spread: bool = False) -> list[Estimate]:
        """From the corrected time model alone."""
        if not wanted:
            return []
        deployments = list(dict.fromkeys(run for run, _, _ in wanted))
        position = {run: at for at, run in enumerate(deployments)}
        index = [position[run] for run, _, _ in wanted]
        specs = specs_of(deployments, index)
        loads = Loads(*np.array([(*shape, concurrency) for _, shape, concurrency in wanted], dtype=float).T)
        times = predict(specs, loads, constants().efficiency)
        errors, deviation = np.zeros((len(index), 3)), np.full(len(index), _DEVIATION_WITHOUT_MEASUREMENTS)
        if self._lessons:
            years = np.array([run.year for run in deployments])[index]
            runs = runs_of(deployments, index, specs, loads, times, years)
            errors, deviation = self._corrections.of(runs, with_spread=with_spread)
            odd = np.array([self._lessons.oddities.of(run) for run in deployments])
            errors += odd[index, None]
        token_s, writing_s, wait_s = np.exp(errors).T * (times.token_s, times.writing_s, times.first_token_s)
        writing_s = np.minimum(writing_s, token_s)
        # Time that a request does not spend writing, beyond the scatter of the two, it spends in a queue.
        wait_s = np.clip(
            wait_s, (0.85 * token_s - writing_s) * loads.output_tokens, token_s * loads.output_tokens
        )
        spread = np.hypot(_SPREAD_A_DEVIATION * deviation, _SPREAD_IF_ALL_CACHED * loads.cached_share)
        sized = np.array([run.sized for run in deployments])[index]
        most_tps, most_user_tps = np.where(sized, ceilings(specs, loads, times.concurrency), np.inf)
        columns = (
            times.concurrency,
            times.concurrency / token_s,
            1 / writing_s,
            wait_s,
            spread,
            most_tps,
            most_user_tps,
        )
        return [Estimate(Speed(*row[:4]), *row[4:]) for row in np.array(columns).T.tolist()]

    @cached_property
    def _lessons(self) -> Lessons | None:
        return lessons_of(self.evidence.series, constants())

    @cached_property
    def _corrections(self) -> Corrections:
        assert self._lessons
        return Corrections(self._lessons, constants())


@lru_cache(maxsize=2)
def estimator_of(catalog: Catalog) -> Estimator:
    return Estimator(catalog)


def curve_through(ask: Ask) -> Curve | None:
    """The measured curve that has this shape and spans this concurrency."""
    curve = ask.series.curves.get(ask.shape) if ask.series else None
    return curve if curve and curve.concurrency[0] <= ask.concurrency <= curve.concurrency[-1] else None


def on_curve(ask: Ask) -> Estimate | None:
    curve = curve_through(ask)
    return Estimate(curve.at(ask.concurrency), _curve_spread(curve, ask.concurrency)) if curve else None


def under_ceilings(estimate: Estimate) -> Estimate:
    speed = estimate.speed
    output_tps, user_tps = (
        min(speed.output_tps, estimate.most_tps),
        min(speed.user_tps, estimate.most_user_tps),
    )
    return estimate._replace(speed=Speed(speed.concurrency, output_tps, user_tps, speed.ttft_s))


def _load(ask: Ask) -> _Load:
    return ask.deployment, ask.shape, ask.concurrency


def _curve_spread(curve: Curve, concurrency: float) -> float:
    gaps = [abs(math.log2(concurrency / (row.concurrency or 1))) for row in curve.around(concurrency)]
    return MEASURED_SPREAD + _SPREAD_A_DOUBLING_INTERPOLATED * math.sqrt(gaps[0] * gaps[-1])


def _pins(ask: Ask) -> list[_Pin]:
    """The nearby curves, each with its weight and its point nearest to this load."""
    if ask.series is None or math.isnan(ask.concurrency):
        return []
    apart = [(curve, distance(shape, ask.shape)) for shape, curve in ask.series.curves.items()]
    pulls = [(curve, (1 / max(far, 1e-9) - 1 / _REACH) ** 2) for curve, far in apart if far < _REACH]
    total = 1 + sum(pull for _, pull in pulls)
    pins = []
    for curve, pull in pulls:
        nearest = min(max(ask.concurrency, curve.concurrency[0]), curve.concurrency[-1])
        weight = pull / total * math.exp(-(math.log2(ask.concurrency / nearest) ** 2) / 2)
        pins.append((curve, weight, (ask.deployment, curve.shape, nearest)))
    return pins


def _pinned(ask: Ask, pins: Sequence[_Pin], modelled: dict[_Load, Estimate]) -> Estimate:
    """Moves an estimate by what the model misses on nearby measured curves, so that it runs through them."""
    estimate = modelled[_load(ask)]
    speed, spread = estimate.speed, estimate.spread
    for curve, weight, twin in pins:
        there, concurrency = modelled[twin], twin[2]
        misses = (real / model for real, model in zip(curve.at(concurrency), there.speed, strict=True))
        speed = Speed(*(
            figure if math.isnan(miss) else figure * miss**weight for figure, miss in zip(speed, misses, strict=True)
        ))  # fmt: skip
        spread += weight * (_curve_spread(curve, concurrency) - there.spread)
    # Benchmarks keep to a few shapes, so they cannot show how sure the lengths between those are.
    away = min((distance(shape, ask.shape) for shape in (ask.series.curves if ask.series else ())), default=0)
    least = MEASURED_SPREAD + _LEAST_SPREAD_AT_ANOTHER_SHAPE * math.tanh(away)
    return under_ceilings(estimate._replace(speed=speed, spread=max(least, spread)))
