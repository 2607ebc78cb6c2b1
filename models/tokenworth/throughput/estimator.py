"""Speeds for any deployment and load.

An estimate is the physical time model, corrected by its residuals on the most similar measured runs, and
pinned to the deployment's own measured points where it has some.
"""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from tokenworth.catalog import Catalog, Measurement
from tokenworth.throughput.data import Curve, Evidence, Series, Speed, distance, speed_of, year_of
from tokenworth.throughput.deployment import Deployment, Shape
from tokenworth.throughput.gaussian_process import GaussianProcess, Points, points_of, shares_of
from tokenworth.throughput.roofline import (
    CONSTANTS,
    Constants,
    Floats,
    Indices,
    Loads,
    Specs,
    Times,
    ceilings,
    predict,
    specs_of,
    with_room_for_hits,
)

# Spreads are half of the 80% range, in logs. Different makers' systems with one GPU agree within 2%.
MEASURED_SPREAD = 0.02
# An assumption: request shape alone moves a figure by this much between common benchmarks.
DIRECTIONAL_SPREAD = 0.4
# Measured concurrencies further apart than this factor are joined by the model's curve.
WIDEST_STRAIGHT_GAP = 4
_SPREAD_A_DOUBLING = 0.045
_SPREAD_A_DOUBLING_BEYOND = 0.08
_SPREAD_A_YEAR = 0.15
# Residuals have heavier tails than a normal distribution, so their middle 80% is narrower than its 1.28.
_SPREAD_A_DEVIATION = 1.1
_SPREAD_IF_ALL_CACHED = 0.2
_DEVIATION_WITHOUT_MEASUREMENTS = 0.5
# A measured curve pins the estimates whose lengths are within this many doublings of its own.
_REACH = 2.0
# A new request waits for the step under way, and for the one that takes it in.
_STEPS_TO_START = 1.5
# A run whose first wait is this much of its time says little about writing, so its answer speed teaches too.
_MOSTLY_WAITING = 0.3
_USUAL_ARRIVALS = (0.5, 0.0, 0.0)
# As measured where requests differ in length, so that they do not come in waves. People's do not either.
_STEADY_ARRIVALS = (0.1, 0.02, 0.03)


class Observations(NamedTuple):
    """The rows that state their lengths. `owner` points each at its deployment."""

    rows: list[Measurement]
    deployments: list[Deployment]
    owner: Indices
    loads: Loads
    output_tps: Floats
    user_tps: Floats
    ttft_s: Floats


def observations_of(series: Sequence[Series]) -> Observations:
    deployments: list[Deployment] = []
    rows, table = [], []
    for each in series:
        run, dated = each.deployment, dict[str, int]()
        # Of one point's runs on one day the best stands, as in a curve: the others had worse settings.
        best = {
            (row.as_of, row.input_tokens, row.output_tokens, row.concurrency): row
            for row in sorted(each.rows, key=lambda row: (row.concurrency or 0, row.output_tps))
        }
        for row in best.values():
            if row.input_tokens and row.output_tokens and (row.concurrency or each.full_load):
                if row.as_of not in dated:
                    dated[row.as_of], year = len(deployments), year_of(row.as_of) or run.year
                    deployments.append(run if year == run.year else replace(run, year=year))
                rows.append(row)
                table.append((
                    dated[row.as_of], row.input_tokens, row.output_tokens, 0, row.concurrency or math.inf,
                    row.output_tps, row.user_tps or (row.ttft_s and speed_of(row).user_tps) or math.nan,
                    row.ttft_s or math.nan,
                ))  # fmt: skip
    index, *columns = np.array(table, dtype=float).reshape(-1, 8).T
    return Observations(rows, deployments, index.astype(np.intp), Loads(*columns[:4]), *columns[4:])


class Arrivals:
    """How each source's requests arrive. That is the benchmark's doing, not the hardware's.

    For each source and engine: how requests bunch, the share of the time that a slot stands empty, and the seconds
    that a request takes to reach the GPU. An unknown source gets the middle of those that ran its engine.
    """

    def __init__(self, seen: Observations, specs: Specs, constants: Constants = CONSTANTS) -> None:
        alone, together = (predict(specs, seen.loads, bunching, constants) for bunching in (0, 1))
        batch, loads = alone.batch, seen.loads
        unexplained_s = seen.ttft_s - alone.prompt_wait_s - _STEPS_TO_START / seen.user_tps
        empty = (
            1 - (1 / seen.user_tps + seen.ttft_s / loads.output_tokens) * seen.output_tps / alone.concurrency
        )
        clear = (alone.queue_s == 0) & (specs.prefill_gpus + specs.static == 0) & ~np.isnan(unexplained_s)
        numbers: dict[tuple[str, str], int] = {}
        groups = np.array([numbers.setdefault(self._key(run), len(numbers)) for run in seen.deployments])[
            seen.owner
        ]
        self._of: dict[tuple[str, str], Sequence[float]] = {}
        for key, number in numbers.items():
            rows = clear & (groups == number)
            if len(busy := np.flatnonzero(rows & (batch >= 3))):
                light = unexplained_s[rows & (batch < 5) & (loads.input_tokens < 2000)]
                delay_s = _middle(light, 0.5) if len(light) else 0
                other_s = (together.prompt_wait_s[busy] - alone.prompt_wait_s[busy]) / (batch[busy] - 1)
                ahead = np.maximum(0, unexplained_s[busy] - delay_s) / other_s
                bunching = np.log1p(ahead) / np.log(batch[busy])
                self._of[key] = _middle(bunching, 1), _middle(empty[busy], 0.3), delay_s
        self._usual = _middle_of_each([*self._of.values(), _USUAL_ARRIVALS])
        self._by_engine = {
            engine: _middle_of_each(
                [self._usual, *(each for key, each in self._of.items() if key[1] == engine)]
            )
            for engine in {engine for _, engine in self._of}
        }

    def of(self, deployments: Sequence[Deployment], index: Indices) -> Floats:
        """Those three as rows, with a value for each load."""
        keys = map(self._key, deployments)
        found = [self._of.get(key) or self._by_engine.get(key[1], self._usual) for key in keys]
        return np.array(found).T[:, index]

    @staticmethod
    def _key(run: Deployment) -> tuple[str, str]:
        return run.source, run.engine_family


def _middle(values: Floats, most: float) -> float:
    # Not numpy's median, whose first use loads its masked arrays.
    return min(max(0.0, median(values.tolist())), most)


def _middle_of_each(rows: Sequence[Sequence[float]]) -> list[float]:
    return [median(column) for column in zip(*rows, strict=True)]


def residuals_of(seen: Observations, constants: Constants = CONSTANTS) -> tuple[Points, Floats, Arrivals]:
    """In logs of the time a token; and of the writing time too, for runs that are mostly a wait."""
    loads, specs = seen.loads, specs_of(seen.deployments, seen.owner)
    arrivals = Arrivals(seen, specs, constants)
    bunching, empty, _ = arrivals.of(seen.deployments, seen.owner)
    times = predict(specs, loads, bunching, constants)
    whole = np.log(times.concurrency / seen.output_tps / times.token_s)
    writing = -np.log(seen.user_tps * times.writing_s * (1 - empty))
    waiting = times.prompt_wait_s > _MOSTLY_WAITING * times.token_s * loads.output_tokens
    also = np.flatnonzero(waiting & ~np.isnan(writing) & (times.held_up_s < times.writing_s / 10))
    totals, writes = (
        points_of(seen.deployments, seen.owner, loads, each) for each in (times, _writing(times))
    )
    both = (np.concatenate((a, b[also])) for a, b in zip(totals[1:], writes[1:], strict=True))
    return Points(seen.deployments, *both), np.concatenate((whole, writing[also])), arrivals


def _writing(times: Times) -> Times:
    return times._replace(parts=times.parts._replace(reading=times.held_up_s))


class Sweep(NamedTuple):
    """Loads on one deployment. `series` holds its own measurements; an infinite concurrency is a full load.

    Requests arrive as in the benchmark that the deployment is taken from, or one by one if `steady`.
    """

    deployment: Deployment
    series: Series | None
    shape: Shape
    concurrency: Sequence[float]
    steady: bool = False

    @property
    def curve(self) -> Curve | None:
        """The measurements of exactly this request."""
        return self.series.curves.get(self.shape) if self.series else None

    def curve_through(self, concurrency: float) -> Curve | None:
        curve = self.curve
        return curve if curve and curve.concurrency[0] <= concurrency <= curve.concurrency[-1] else None


class Speeds(NamedTuple):
    """A value for each load of some sweeps. `most_tps` is the physical ceiling, where it is known."""

    concurrency: Floats
    output_tps: Floats
    user_tps: Floats
    ttft_s: Floats
    cached_share: Floats
    most_tps: Floats


class Estimate(NamedTuple):
    """`spread` is half of the 80% range, in logs. `cached_share` is what the memory has room for.

    The range never passes `most_tps`, and always reaches down to `least_tps`.
    """

    speed: Speed
    spread: float
    cached_share: float = 0.0
    most_tps: float = math.inf
    least_tps: float = math.inf

    @property
    def low(self) -> float:
        return min(self.least_tps, self.speed.output_tps * math.exp(-self.spread))

    @property
    def high(self) -> float:
        output_tps = self.speed.output_tps
        return max(output_tps, min(self.most_tps, output_tps * math.exp(self.spread)))

    def widened(self, spread: float) -> "Estimate":
        return self._replace(spread=math.hypot(self.spread, spread))


class Estimator:
    def __init__(self, catalog: Catalog) -> None:
        self.evidence = Evidence(catalog)
        self._misses: dict[Curve, Floats] = {}

    def estimates(self, sweeps: Sequence[Sweep], dated: Sequence[bool] = ()) -> list[Estimate]:
        """One for each load. A load that is `dated` is asked about as of its deployment's date, not today."""
        found = np.array(self.speeds(sweeps)).T.tolist()
        return [
            Estimate(Speed(*row[:4]), spread, *row[4:])
            for row, spread in zip(found, self.spreads(sweeps, dated), strict=True)
        ]

    def speeds(self, sweeps: Sequence[Sweep]) -> Speeds:
        unmatched = {
            curve: Sweep(sweep.series.deployment, None, curve.shape, curve.concurrency)
            for sweep in sweeps
            if sweep.series
            for curve in sweep.series.curves.values()
            if curve not in self._misses
        }
        everything = [*sweeps, *unmatched.values()]
        table = self._modelled(everything)
        ends = list(accumulate(len(sweep.concurrency) for sweep in everything))
        pieces = [table[:, start:end] for start, end in pairwise((0, *ends))]
        for curve, piece in zip(unmatched, pieces[len(sweeps) :], strict=True):
            misses = np.log(np.array(curve.points).T[1:] / piece[1:4])
            # An answer speed that was not reported is off by as much as the total.
            misses[1] = np.where(np.isnan(misses[1]), misses[0], misses[1])
            self._misses[curve] = np.vstack((np.log2(piece[0]), np.nan_to_num(misses)))
        measured = [(sweep, piece) for sweep, piece in zip(sweeps, pieces, strict=False) if sweep.series]
        for sweep, piece in measured:
            self._pin(sweep, piece)
        np.minimum(table[1:3], table[5:], out=table[1:3])
        for sweep, piece in measured:
            _read_from_curve(sweep, piece)
        return Speeds(*table[:6, : ends[len(sweeps) - 1] if sweeps else 0])

    def spreads(self, sweeps: Sequence[Sweep], dated: Sequence[bool] = ()) -> list[float]:
        asked = [(sweep, load) for sweep in sweeps for load in sweep.concurrency]
        unmeasured = [
            sweep._replace(concurrency=(load,)) for sweep, load in asked if not sweep.curve_through(load)
        ]
        modelled = iter(self._deviations(unmeasured))
        spreads = []
        for (sweep, load), is_dated in zip(asked, dated or [False] * len(asked), strict=True):
            curve = sweep.curve_through(load)
            spread = _curve_spread(curve, load) if curve else _modelled_spread(sweep, load, next(modelled))
            rows = curve.around(load) if curve else sweep.series.rows[-1:] if sweep.series else ()
            year = sweep.deployment.year if is_dated else None
            spreads.append(math.hypot(spread, self.spread_of_age(rows[-1], year) if rows else 0))
        return spreads

    def spread_of_age(self, row: Measurement, year: float | None = None) -> float:
        """Engines change, so an old run says less. An undated one counts as a year old, unless it is the user's."""
        measured = year_of(row.measured_on)
        return _SPREAD_A_YEAR * min(
            2, abs((year or self.evidence.today) - measured) if measured else not row.own
        )

    def _modelled(self, sweeps: Sequence[Sweep]) -> Floats:
        """The rows of `Speeds` from the corrected time model alone, and the ceiling for one user."""
        if not sweeps:
            return np.zeros((7, 0))
        specs, loads, times, points, (_, empty, delay_s) = self._physics(sweeps)
        process = self._learnt[0]
        level, by_cause = process.mean(points) if process else (0, 0 * points.shares)
        whole, writing = (
            np.exp(level + (by_cause * shares_of(each.parts)).sum(1)) for each in (times, _writing(times))
        )
        token_s = whole * times.token_s
        writing_s = np.minimum(writing * times.writing_s * (1 - empty), token_s)
        wait_s = (
            np.exp(level + by_cause[:, -1]) * times.prompt_wait_s
            + whole * times.queue_s
            + _STEPS_TO_START * writing_s
        )
        wait_s = np.minimum(wait_s + delay_s, token_s * loads.output_tokens)
        sized = np.array([run.sized for run in points.deployments])[points.owner]
        most = np.where(sized, ceilings(specs, loads, times.concurrency), np.inf)
        return np.array(
            (times.concurrency, times.concurrency / token_s, 1 / writing_s, wait_s, loads.cached_share, *most)
        )

    def _deviations(self, sweeps: Sequence[Sweep]) -> list[float]:
        if not (sweeps and (process := self._learnt[0])):
            return [_DEVIATION_WITHOUT_MEASUREMENTS] * len(sweeps)
        deviations: list[float] = process.deviation(self._physics(sweeps)[3]).tolist()
        return deviations

    def _pin(self, sweep: Sweep, piece: Floats) -> None:
        """Moves estimates by what the model misses on nearby measured curves, so that they run through them."""
        at = np.log2(piece[0])
        for curve, weight in _pins(sweep):
            loads, *misses = self._misses[curve]
            beyond = (
                np.maximum(0, np.maximum(loads[0] - at, at - loads[-1]))
                if math.isfinite(curve.concurrency[0])
                else 0
            )
            piece[1:4] *= np.exp(
                weight / (1 + beyond**2) * np.array([np.interp(at, loads, each) for each in misses])
            )

    def _physics(self, sweeps: Sequence[Sweep]) -> tuple[Specs, Loads, Times, Points, Floats]:
        numbers: dict[Deployment, int] = {}
        sizes = [len(sweep.concurrency) for sweep in sweeps]
        index = np.repeat([numbers.setdefault(sweep.deployment, len(numbers)) for sweep in sweeps], sizes)
        shapes = np.repeat(np.array([sweep.shape for sweep in sweeps], float).T, sizes, 1)
        concurrency = np.array([load for sweep in sweeps for load in sweep.concurrency], float)
        deployments, arrivals = list(numbers), self._learnt[1]
        specs = specs_of(deployments, index)
        benchmarked = arrivals.of(deployments, index).T if arrivals else _USUAL_ARRIVALS
        steady = np.repeat([[sweep.steady] for sweep in sweeps], sizes, 0)
        arrive = np.where(steady, _STEADY_ARRIVALS, benchmarked).T
        loads = with_room_for_hits(specs, Loads(shapes[0], shapes[1], shapes[2], concurrency))
        times = predict(specs, loads, arrive[0])
        return specs, loads, times, points_of(deployments, index, loads, times), arrive

    @cached_property
    def _learnt(self) -> tuple[GaussianProcess, Arrivals] | tuple[None, None]:
        seen = observations_of(self.evidence.series)
        if not seen.rows:
            return None, None
        points, residuals, arrivals = residuals_of(seen)
        return GaussianProcess(points, residuals), arrivals


@lru_cache(maxsize=2)
def estimator_of(catalog: Catalog) -> Estimator:
    return Estimator(catalog)


def _pins(sweep: Sweep) -> list[tuple[Curve, float]]:
    """The nearby curves, each with its weight."""
    curves = sweep.series.curves.items() if sweep.series else ()
    apart = [(curve, distance(shape, sweep.shape)) for shape, curve in curves]
    pulls = [(curve, (1 / max(far, 1e-9) - 1 / _REACH) ** 2) for curve, far in apart if far < _REACH]
    total = 1 + sum(pull for _, pull in pulls)
    return [(curve, pull / total) for curve, pull in pulls]


def _read_from_curve(sweep: Sweep, piece: Floats) -> None:
    """Measured points stand as they are, and near ones are joined by straight lines on log-log axes."""
    for at, load in enumerate(sweep.concurrency if sweep.curve else ()):
        if curve := sweep.curve_through(load):
            after = bisect_left(curve.concurrency, load)
            point = curve.points[after]
            if load < point.concurrency:
                before = curve.points[after - 1]
                if point.concurrency > WIDEST_STRAIGHT_GAP * before.concurrency:
                    continue
                share = math.log(load / before.concurrency, point.concurrency / before.concurrency)
                point = Speed(*(a * (b / a) ** share for a, b in zip(before, point, strict=True)))
            for row in (1, 2, 3):
                if not math.isnan(point[row]):
                    piece[row, at] = point[row]


def _curve_spread(curve: Curve, concurrency: float) -> float:
    gaps = [
        abs(math.log2(concurrency / row.concurrency)) for row in curve.around(concurrency) if row.concurrency
    ]
    return MEASURED_SPREAD + _SPREAD_A_DOUBLING * math.sqrt(gaps[0] * gaps[-1] if gaps else 0)


def _modelled_spread(sweep: Sweep, concurrency: float, deviation: float) -> float:
    """Next to a measured curve, the range narrows to the curve's."""
    spread = modelled = _SPREAD_A_DEVIATION * deviation
    for curve, weight in _pins(sweep):
        if curve.concurrency[0] <= concurrency <= curve.concurrency[-1]:
            spread += weight * (_curve_spread(curve, concurrency) - modelled)
    beyond = (
        max(0, math.log2(concurrency / sweep.series.loads[-1]))
        if sweep.series and sweep.series.curves and math.isfinite(concurrency + sweep.series.loads[-1])
        else 0
    )
    return math.hypot(
        spread, _SPREAD_A_DOUBLING_BEYOND * beyond, _SPREAD_IF_ALL_CACHED * sweep.shape.cached_share
    )
