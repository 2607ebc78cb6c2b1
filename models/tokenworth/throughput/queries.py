"""Answers to questions in the form of measurement rows: this deployment, at this shape and concurrency."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from tokenworth.base import words
from tokenworth.case.origins import Basis
from tokenworth.catalog import Catalog, Measurement
from tokenworth.errors import InputError
from tokenworth.throughput import explain
from tokenworth.throughput.candidates import Unit, usual_candidates
from tokenworth.throughput.data import (
    OWN_SOURCE,
    Evidence,
    Series,
    Setup,
    missing_attributes,
    speed_of,
    year_of,
)
from tokenworth.throughput.deployment import (
    FULL_LOAD,
    GB,
    GPUS_IN_A_SERVER,
    Deployment,
    Shape,
    checked_kind,
    gpus_named,
    has_router,
    heads_divide,
    kind_of,
    needs_llama_cpp,
    plain_layout,
)
from tokenworth.throughput.estimator import (
    DIRECTIONAL_SPREAD,
    MEASURED_SPREAD,
    Estimate,
    Estimator,
    Sweep,
    estimator_of,
)
from tokenworth.throughput.memory import Fit, fit_of, footprint, holds, too_big, too_long
from tokenworth.throughput.profile import Bottlenecks, bottlenecks_of

USUAL_SHAPE = Shape(1024, 1024)
# Half of the 80% range, in logs, between the layouts or engines that one model is run with on the same GPUs.
_OPEN_SPREAD = 0.25
_OPEN_SPREAD_ACROSS_SERVERS = 0.7
# Memory is sold in gigabytes of 2³⁰ bytes.
_GIB = 2**30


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

    load: Sweep
    basis: Basis
    reason: str
    estimate: Estimate | None = None
    rows: tuple[Measurement, ...] = ()

    @property
    def fit(self) -> Fit | None:
        return fit_of(self.load.deployment, self.load.shape) if self.load.deployment.sized else None

    @property
    def bottlenecks(self) -> Bottlenecks | None:
        run = self.load.deployment
        return bottlenecks_of(run, self.load.shape, self.estimate) if self.estimate and run.sized else None


def answers(queries: Sequence[Query], catalog: Catalog) -> list[Answer | InputError]:
    """A query that names something unknown gets its error in place of an answer."""
    estimator = estimator_of(catalog)
    evidence, found = estimator.evidence, dict[int, Answer | InputError]()
    readings: dict[int, list[Sweep]] = {}
    for at, query in enumerate(queries):
        try:
            readings[at] = _loads(evidence, query)
        except InputError as error:
            found[at] = error
    unsettled: dict[int, Sweep] = {}
    for at, load in zip(readings, _fastest(estimator, list(readings.values())), strict=True):
        query = queries[at]
        if answer := _as_measured(estimator, query, load) or _refused(load):
            found[at] = _widened(evidence, query, answer)
        else:
            unsettled[at] = load
    # Loads that differ only in concurrency are quicker as one sweep.
    alike: dict[Sweep, list[int]] = defaultdict(list)
    for at, load in unsettled.items():
        alike[load._replace(concurrency=())].append(at)
    sweeps = [
        each._replace(concurrency=[unsettled[at].concurrency[0] for at in places])
        for each, places in alike.items()
    ]
    places = [at for some in alike.values() for at in some]
    dated = [bool(year_of(queries[at].measured_on)) for at in places]
    for at, estimate in zip(places, estimator.estimates(sweeps, dated), strict=True):
        found[at] = _widened(
            evidence, queries[at], _estimated(evidence, queries[at], unsettled[at], estimate)
        )
    return [found[at] for at in range(len(queries))]


def _loads(evidence: Evidence, query: Query) -> list[Sweep]:
    """Each that the query could equally mean."""
    for role, name in (("model", query.setup.model), ("accelerator", query.setup.accelerator)):
        if not name:
            raise InputError(f"the {role} is missing. Type its name.")
    shape = Shape(
        USUAL_SHAPE.input_tokens if query.input_tokens is None else query.input_tokens,
        query.output_tokens or USUAL_SHAPE.output_tokens,
        query.cached_share,
    )
    year, load = year_of(query.measured_on), (query.concurrency or math.inf,)
    if meant := _meant(evidence, query, shape):
        return [Sweep(_deployment(evidence, each.setup, each, year), each, shape, load) for each in meant]
    setup = query.setup._replace(method=query.setup.method or ("" if query.concurrency else FULL_LOAD))
    setup = _with_usual_software(evidence, setup, shape)
    return [Sweep(_deployment(evidence, setup, None, year), None, shape, load)]


def _fastest(estimator: Estimator, readings: Sequence[list[Sweep]]) -> list[Sweep]:
    output_tps = iter(estimator.speeds([each for some in readings if some[1:] for each in some]).output_tps)
    return [max(some, key=lambda _: next(output_tps)) if some[1:] else some[0] for some in readings]


def _meant(evidence: Evidence, query: Query, shape: Shape) -> list[Series]:
    """Of the series that fit the query: the user's, then one that has the point, and at last the fastest.

    Where none has these lengths, only an estimate can say which is the fastest, so all are returned.
    """

    def preference(series: Series, identical: bool) -> tuple[bool, bool, bool, float]:
        curve = series.curves.get(shape)
        nearby = curve.around(query.concurrency or math.inf)[-1].output_tps if curve else 0.0
        return series.deployment.own, bool(_same_rows(series, query)), identical, nearby

    usable = {
        series: preference(series, identical)
        for series, identical in _matching(evidence, query.setup)
        if not series.directional or _same_rows(series, query) or (identical and query.setup.engine)
    }
    best = max(usable.values(), default=None)
    tied = [series for series, rank in usable.items() if rank == best]
    return tied[:1] if best and (best[1] or best[3]) else tied


class _Spelt(NamedTuple):
    precision: str
    engine: str
    layout: str
    method: str


@lru_cache(maxsize=4096)
def _matching(evidence: Evidence, asked: Setup) -> list[tuple[Series, bool]]:
    """Each series that the query could mean, and whether it says just what the query says."""
    pair = evidence.of(evidence.model(asked.model).name, evidence.accelerator(asked.accelerator).name)
    same_size = (
        (each, _spelt(each.setup) == _spelt(asked)) for each in pair if each.setup.gpus == asked.gpus
    )
    return [(series, identical) for series, identical in same_size if identical or _could_mean(series, asked)]


@lru_cache(maxsize=8192)
def _spelt(setup: Setup) -> _Spelt:
    labels = (setup.precision, setup.engine, setup.layout, setup.method or "serving")
    spelt = _Spelt(*(re.sub(r"\W", "", label.casefold()) for label in labels))
    # Splitting every layer over all the GPUs is what a row without a layout is taken to do.
    return spelt._replace(layout="") if spelt.layout == f"tp{setup.gpus}" else spelt


def _could_mean(series: Series, asked: Setup) -> bool:
    """A query that leaves something out means the everyday kind, and the user's row may leave out more."""
    run, wanted, stated = series.deployment, _spelt(asked), _spelt(series.setup)
    kind = kind_of(run.precision)
    return (
        (
            not asked.precision
            or (kind is not None and kind == kind_of(asked.precision))
            or series.may_be_at(asked.precision)
        )
        and (run.desktop_engine or run.own or bool(asked.engine) or not needs_llama_cpp(asked.precision))
        and (wanted.engine in ("", stated.engine) or (run.own and not stated.engine))
        and (wanted.layout == stated.layout if asked.layout else run.layout.everyday)
        and (
            wanted.method == stated.method or (not asked.method and (series.plannable or series.directional))
        )
    )


def _with_usual_software(evidence: Evidence, setup: Setup, shape: Shape) -> Setup:
    model, gpu = evidence.model(setup.model), evidence.accelerator(setup.accelerator)
    if setup.precision:
        checked_kind(setup.precision)
    if not (setup.precision and setup.engine):
        unit = Unit(evidence, model.name, gpu.name, setup.gpus, setup.precision or None)
        usual = usual_candidates(unit, shape)[0].deployment
        published = replace(
            usual, precision="", engine=setup.engine, gpus=setup.gpus, layout_text=setup.layout
        )
        if setup.engine and not published.desktop_engine and holds(published, shape):
            # Told nothing else, a serving engine loads the weights as they were published.
            usual = replace(published, precision=model.native_precision or published.kind)
        setup = setup._replace(
            precision=setup.precision or usual.precision, engine=setup.engine or usual.engine
        )
    return setup._replace(
        layout=setup.layout or _usual_layout(setup) or plain_layout(model, setup.gpus, setup.engine),
        source=OWN_SOURCE * (gpu.name in evidence.measured_by_user),
    )


def _usual_layout(setup: Setup) -> str:
    """Empty, unless the engine is a router: that is for GPUs which only read prompts, usually a third of them."""
    if setup.gpus < 2 or not has_router(setup.engine):
        return ""
    reading = max(1, round(setup.gpus / 3))
    writing = setup.gpus - reading
    copies = max(1, writing // (2 * GPUS_IN_A_SERVER))
    return f"disaggregated, prefill {reading} GPUs, decode {writing} GPUs ({copies}x EP DPA)"


@lru_cache(maxsize=4096)
def _deployment(evidence: Evidence, setup: Setup, series: Series | None, year: float | None) -> Deployment:
    return series.deployment if series and not year else evidence.deployment(setup, year)


def _same_rows(series: Series, query: Query) -> list[Measurement]:
    load = (query.input_tokens, query.output_tokens, query.concurrency)
    return [] if query.cached_share else series.rows_by_load.get(load, [])


def _as_measured(estimator: Estimator, query: Query, load: Sweep) -> Answer | None:
    """Of a point that was measured more than once, the run of the query's date, or else the newest."""
    rows = _same_rows(load.series, query) if load.series else []
    if not rows:
        return None
    row = max(rows, key=lambda row: (row.measured_on == query.measured_on, row.as_of))
    basis: Basis = "directional" if missing_attributes(row) else "measured"
    spread = DIRECTIONAL_SPREAD if basis == "directional" else MEASURED_SPREAD
    spread = math.hypot(spread, estimator.spread_of_age(row, year_of(query.measured_on)))
    return Answer(load, basis, explain.origin(basis, load, [row]), Estimate(speed_of(row), spread), (row,))


def _refused(load: Sweep) -> Answer | None:
    """Only what no engine could run: benchmarks fill the memory closer to the brim than a plan should."""
    run, shape = load.deployment, load.shape
    if load.series and load.series.proves(run, shape):
        return None
    reason = too_long(run, shape) or ("" if load.series else _cannot_split(run))
    if not reason and run.sized and not load.series:
        gpu, tokens = run.accelerator, shape.input_tokens + shape.output_tokens
        needed = run.model.total_params_b * GB * run.bits / 8 + footprint(run).cache_per_token * tokens
        if needed > (gpu.memory_gb + (gpu.second_tier_gb or 0)) * _GIB * run.layout.gpus_per_copy:
            reason = too_big(run, shape)
    return Answer(load, "does not fit", reason) if reason else None


def _cannot_split(run: Deployment) -> str:
    model, layout = run.model, run.layout
    if layout.prefill_gpus:
        return ""
    if run.gpus % (named := gpus_named(run.layout_text)):
        return (
            f"In the layout {run.layout_text}, each copy of the model takes {named} GPUs, and the row has "
            f"{run.gpus}. Change the layout or the number of GPUs."
        )
    if (
        not model.attention_heads
        or layout.data_parallel_attention
        or heads_divide(model, layout.tensor_parallel)
    ):
        return ""
    return (
        f"{model.name} has {model.attention_heads} attention heads and {model.kv_heads} for its cache, which "
        f"{words.number(layout.tensor_parallel)} GPUs cannot share evenly. "
        f"Use the layout {plain_layout(model, round(layout.gpus_per_copy), run.engine)}, or another number of GPUs."
    )


def _estimated(evidence: Evidence, query: Query, load: Sweep, estimate: Estimate) -> Answer:
    basis, rows = explain.basis_of(load), explain.rows_behind(evidence, load)
    reason = explain.origin(basis, load, rows) + explain.cache_sentence(load, estimate.cached_share)
    reason += explain.foreign_engine(evidence, load.deployment)
    if None in (query.input_tokens, query.output_tokens):
        basis, estimate = "directional", estimate.widened(DIRECTIONAL_SPREAD)
        reason += f" A length that was left out is taken as {USUAL_SHAPE.output_tokens:,} tokens."
    return Answer(load, basis, reason, estimate, rows)


def _widened(evidence: Evidence, query: Query, answer: Answer) -> Answer:
    more = _open_spread(evidence, query.setup, answer.load.series)
    if not (answer.estimate and more):
        return answer
    reason = f"{answer.reason} State the engine and layout for a narrower range."
    return replace(answer, estimate=answer.estimate.widened(more), reason=reason)


@lru_cache(maxsize=4096)
def _open_spread(evidence: Evidence, asked: Setup, series: Series | None) -> float:
    """What a blank layout or engine adds to the range, unless the measurements leave only one reading."""
    if (asked.layout and asked.engine) or (series and series.deployment.own):
        return 0.0
    if series is None:
        if not asked.layout and (_usual_layout(asked) or asked.gpus > GPUS_IN_A_SERVER):
            return _OPEN_SPREAD_ACROSS_SERVERS
        return _OPEN_SPREAD if asked.gpus > 1 or not asked.engine else 0.0
    meant, run = series.setup, series.deployment
    rivals = [
        other
        for other in (each.setup for each in evidence.of(run.model.name, run.accelerator.name))
        if (other.gpus, other.precision, other.method) == (meant.gpus, meant.precision, meant.method)
        and (other.engine == meant.engine or not asked.engine)
        and (other.layout == meant.layout or (meant.layout and not asked.layout))
    ]
    return _OPEN_SPREAD if len(rivals) > 1 else 0.0
