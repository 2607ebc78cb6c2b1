"""Answers to questions in the form of measurement rows: this deployment, at this shape and concurrency."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from tokenworth.case.origins import Basis
from tokenworth.catalog import Catalog, Measurement
from tokenworth.errors import InputError
from tokenworth.throughput import reasons
from tokenworth.throughput.blanks import blended, likely_years, open_spread, usual_layout
from tokenworth.throughput.bottlenecks import Bottlenecks, bottlenecks_of
from tokenworth.throughput.candidates import Unit, usual_candidates
from tokenworth.throughput.citations import basis_of, rows_behind
from tokenworth.throughput.deployments import FULL_LOAD, GB, Deployment, Shape
from tokenworth.throughput.estimator import (
    MEASURED_SPREAD,
    Ask,
    Estimate,
    Estimator,
    curve_through,
    estimator_of,
)
from tokenworth.throughput.evidence import Evidence
from tokenworth.throughput.fit import Fit, fit_of, too_big, too_long
from tokenworth.throughput.loose import DIRECTIONAL_SPREAD
from tokenworth.throughput.matching import matching_series
from tokenworth.throughput.memory import footprint
from tokenworth.throughput.precisions import checked_kind
from tokenworth.throughput.series import Series, Setup, missing_attributes, speed_of, year_of

USUAL_SHAPE = Shape(1024, 1024)


class Query(NamedTuple):
    """Whatever is left out is taken from the most similar measurements. No concurrency means a full load."""

    setup: Setup
    input_tokens: float | None = None
    output_tokens: float | None = None
    concurrency: float | None = None
    cached_share: float = 0.0
    measured_on: str | None = None


@dataclass(frozen=True)
class Answer:
    """`estimate` is None if the deployment cannot serve the request."""

    ask: Ask
    basis: Basis
    reason: str
    estimate: Estimate | None = None
    rows: tuple[Measurement, ...] = ()

    @property
    def fit(self) -> Fit | None:
        return fit_of(self.ask.deployment, self.ask.shape) if self.ask.deployment.sized else None

    @property
    def bottlenecks(self) -> Bottlenecks | None:
        run = self.ask.deployment
        return (
            bottlenecks_of(run, self.ask.shape, self.estimate.speed) if self.estimate and run.sized else None
        )


def answers(queries: Sequence[Query], catalog: Catalog) -> list[Answer]:
    """An `InputError` has the position of the query at fault as its path."""
    estimator = estimator_of(catalog)
    evidence, asks = estimator.evidence, []
    for position, query in enumerate(queries):
        try:
            asks.append(_ask(evidence, query))
        except InputError as error:
            raise InputError(error.problem, path=(position,)) from None
    settled = [_as_measured(query, ask) or _refused(ask) for query, ask in zip(queries, asks, strict=True)]
    unsettled = [
        (query, ask) for query, ask, answer in zip(queries, asks, settled, strict=True) if not answer
    ]
    estimates = iter(_estimates(estimator, unsettled))
    return [
        _widened(evidence, query, answer or _estimated(evidence, query, ask, next(estimates)))
        for query, ask, answer in zip(queries, asks, settled, strict=True)
    ]


def _estimates(estimator: Estimator, asked: Sequence[tuple[Query, Ask]]) -> list[Estimate]:
    readings = [_at_likely_dates(estimator.evidence, query, ask) for query, ask in asked]
    found = iter(estimator.estimate([ask for each in readings for ask, _ in each]))
    return [blended([next(found) for _ in each], [chance for _, chance in each]) for each in readings]


def _at_likely_dates(evidence: Evidence, query: Query, ask: Ask) -> list[tuple[Ask, float]]:
    if year_of(query.measured_on) or curve_through(ask):
        return [(ask, 1.0)]
    run = ask.deployment
    setup = Setup(
        run.model.name, run.accelerator.name, run.gpus, run.precision, run.engine, run.layout_text, run.method, run.own
    )  # fmt: skip
    return [
        (ask._replace(deployment=_deployment(evidence, setup, None, year)), chance)
        for year, chance in likely_years(evidence, setup, ask).items()
    ]


def _ask(evidence: Evidence, query: Query) -> Ask:
    shape = Shape(
        USUAL_SHAPE.input_tokens if query.input_tokens is None else query.input_tokens,
        query.output_tokens or USUAL_SHAPE.output_tokens,
        query.cached_share,
    )
    concurrency = query.concurrency or math.nan
    series = _meant(evidence, query, shape)
    if series is None:
        setup = query.setup._replace(method=query.setup.method or ("" if query.concurrency else FULL_LOAD))
        setup = _with_usual_software(evidence, setup, shape)
    else:
        setup = series.setup
    return Ask(_deployment(evidence, setup, series, year_of(query.measured_on)), series, shape, concurrency)


def _meant(evidence: Evidence, query: Query, shape: Shape) -> Series | None:
    """Of the series that fit the query: the user's, then one that has the point, and at last the fastest."""

    def preference(series: Series, identical: bool) -> tuple[bool, bool, bool, float]:
        curve = series.curves.get(shape)
        nearby = curve.at(query.concurrency or math.inf).output_tps if curve else 0.0
        return series.setup.own, bool(_same_rows(series, query)), identical, nearby

    usable = [
        (series, identical)
        for series, identical in matching_series(evidence, query.setup)
        if not series.directional or _same_rows(series, query) or (identical and query.setup.engine)
    ]
    return max(usable, key=lambda found: preference(*found))[0] if usable else None


def _with_usual_software(evidence: Evidence, setup: Setup, shape: Shape) -> Setup:
    if setup.precision:
        checked_kind(setup.precision)
    if not (setup.precision and setup.engine):
        unit = Unit(evidence, setup.model, setup.accelerator, setup.gpus, setup.precision or None)
        usual = usual_candidates(unit, shape)[0].deployment
        setup = setup._replace(
            precision=setup.precision or usual.precision, engine=setup.engine or usual.engine
        )
    own = evidence.has_own_rows(evidence.accelerator(setup.accelerator))
    return setup._replace(layout=setup.layout or usual_layout(setup), own=own)


@lru_cache(maxsize=4096)
def _deployment(evidence: Evidence, setup: Setup, series: Series | None, year: float | None) -> Deployment:
    return series.deployment if series and not year else evidence.deployment(setup, year)


def _same_rows(series: Series, query: Query) -> list[Measurement]:
    load = (query.input_tokens, query.output_tokens, query.concurrency)
    return [] if query.cached_share else series.rows_by_load.get(load, [])


def _as_measured(query: Query, ask: Ask) -> Answer | None:
    """Of a point that was measured more than once, the run of the query's date, or else the newest."""
    rows = _same_rows(ask.series, query) if ask.series else []
    if not rows:
        return None
    row = max(rows, key=lambda row: (row.measured_on == query.measured_on, row.as_of))
    basis: Basis = "directional" if missing_attributes(row) else "measured"
    estimate = Estimate(speed_of(row), DIRECTIONAL_SPREAD if basis == "directional" else MEASURED_SPREAD)
    return Answer(ask, basis, reasons.origin(basis, ask, [row]), estimate, (row,))


def _refused(ask: Ask) -> Answer | None:
    """Only what no engine could run: benchmarks fill the memory closer to the brim than a plan should."""
    run = ask.deployment
    reason = too_long(run, ask.shape, ask.series)
    if not reason and run.sized and not ask.series:
        gpu, memory = run.accelerator, footprint(run)
        needed = run.model.total_params_b * GB * run.bits / 8
        needed += (
            memory.cache_per_token
            * (ask.shape.input_tokens + ask.shape.output_tokens)
            / run.layout.gpus_per_copy
        )
        if needed > (gpu.memory_gb + (gpu.second_tier_gb or 0)) * GB * run.layout.gpus_per_copy:
            reason = too_big(run, ask.shape)
    return Answer(ask, "does not fit", reason) if reason else None


def _widened(evidence: Evidence, query: Query, answer: Answer) -> Answer:
    estimate, more = answer.estimate, open_spread(evidence, query.setup, answer.ask.series)
    if not (estimate and more):
        return answer
    return replace(
        answer,
        estimate=estimate._replace(spread=math.hypot(estimate.spread, more)),
        reason=f"{answer.reason} State the engine and layout for a narrower range.",
    )


def _estimated(evidence: Evidence, query: Query, ask: Ask, estimate: Estimate) -> Answer:
    basis, rows = basis_of(ask), rows_behind(evidence, ask)
    reason = reasons.origin(basis, ask, rows)
    if None in (query.input_tokens, query.output_tokens):
        basis, estimate = (
            "directional",
            estimate._replace(spread=math.hypot(estimate.spread, DIRECTIONAL_SPREAD)),
        )
        reason += f" A length that was left out is taken as {USUAL_SHAPE.output_tokens:,} tokens."
    return Answer(ask, basis, reason, estimate, rows)
