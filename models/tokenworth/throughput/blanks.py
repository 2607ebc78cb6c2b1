"""What a query most likely means where it leaves out the date or the layout."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenworth.throughput.deployments import Floats
from tokenworth.throughput.estimator import Ask, Estimate
from tokenworth.throughput.evidence import Evidence, engine_family
from tokenworth.throughput.links import GPUS_IN_A_SERVER
from tokenworth.throughput.series import Series, Setup, Speed, year_of

_MOST_DATES = 3
# What is left of a run's say in the date when it differs from the query in each of these.
_IF_UNLIKE = {"accelerator": 0.005, "engine": 0.01, "precision": 0.1, "layout": 0.3, "gpus": 0.5, "own": 0.02}
# How fast that say fades with each doubling of the request's length, the answer's and the requests at once.
_FADING = np.array([0.1, 0.3, 0.2])
# Half of an 80% range, in standard deviations.
_DEVIATIONS = 1.28
# Half of the 80% range, in logs, between the layouts or engines that one model is run with on the same GPUs.
_OPEN_SPREAD = 0.35
_OPEN_SPREAD_ACROSS_SERVERS = 0.7


class _Dated(NamedTuple):
    """A model's dated runs. `loads` has a column for each, and `date` points each at one of the `years`."""

    years: list[float]
    date: NDArray[np.intp]
    series: NDArray[np.intp]
    loads: Floats


def likely_years(evidence: Evidence, setup: Setup, ask: Ask) -> dict[float, float]:
    """The dates of the most similar runs of this model, with chances that move smoothly with the load."""
    runs = _dated_runs(evidence, setup.model)
    if not runs.years or math.isnan(ask.concurrency):
        return {ask.deployment.year: 1.0}
    load = np.log2([[1 + ask.shape.input_tokens], [ask.shape.output_tokens], [ask.concurrency]])
    say = _likeness(evidence, setup)[runs.series] * np.exp(-_FADING @ np.abs(runs.loads - load))
    # Squared, so that the likeliest date leads.
    chances = np.bincount(runs.date, say, len(runs.years) + _MOST_DATES) ** 2
    *best, dropped = np.argsort(-chances)[: _MOST_DATES + 1].tolist()
    # A date has faded to nothing by the time that another takes its place.
    kept = {runs.years[at]: lead for at in best if (lead := float(chances[at] - chances[dropped])) > 0}
    return {year: lead / sum(kept.values()) for year, lead in kept.items()} or {ask.deployment.year: 1.0}


def usual_layout(setup: Setup) -> str:
    """Empty, unless the engine is a router: that is for GPUs which only read prompts, usually a third of them."""
    if setup.gpus < 2 or setup.engine.casefold() == engine_family(setup.engine):
        return ""
    reading = max(1, round(setup.gpus / 3))
    writing = setup.gpus - reading
    copies = max(1, writing // (2 * GPUS_IN_A_SERVER))
    return f"disaggregated, prefill {reading} GPUs, decode {writing} GPUs ({copies}x EP DPA)"


@lru_cache(maxsize=4096)
def open_spread(evidence: Evidence, asked: Setup, series: Series | None) -> float:
    """What a blank layout or engine adds to the range, unless the measurements leave only one reading."""
    if (asked.layout and asked.engine) or (series and series.setup.own):
        return 0.0
    if series is None:
        if not asked.layout and (usual_layout(asked) or asked.gpus > GPUS_IN_A_SERVER):
            return _OPEN_SPREAD_ACROSS_SERVERS
        return _OPEN_SPREAD if asked.gpus > 1 or not asked.engine else 0.0
    meant, run = series.setup, series.deployment
    rivals = [
        each.setup
        for each in evidence.of_pair(run.model, run.accelerator)
        if (each.setup.gpus, each.setup.precision, each.setup.method)
        == (meant.gpus, meant.precision, meant.method)
        and (each.setup.engine == meant.engine or not asked.engine)
        and (each.setup.layout == meant.layout or (meant.layout and not asked.layout))
    ]
    return _OPEN_SPREAD if len(rivals) > 1 else 0.0


def blended(estimates: Sequence[Estimate], chances: Sequence[float]) -> Estimate:
    """Their geometric mean, with a range that also covers how far they disagree."""
    if len(estimates) == 1:
        return estimates[0]
    logs = np.log([each.speed[1:] for each in estimates])
    mean = np.dot(chances, logs)
    spreads = np.hypot([each.spread for each in estimates], _DEVIATIONS * (logs[:, 0] - mean[0]))
    speed = Speed(estimates[0].speed.concurrency, *np.exp(mean).tolist())
    return estimates[0]._replace(speed=speed, spread=math.sqrt(np.dot(chances, spreads**2)))


@lru_cache(maxsize=256)
def _dated_runs(evidence: Evidence, model: str) -> _Dated:
    table = [
        (year, at, 1 + curve.shape.input_tokens, curve.shape.output_tokens, row.concurrency)
        for at, series in enumerate(evidence.of_model(evidence.model(model)))
        for curve in series.curves.values()
        for row in curve.rows
        if (year := year_of(row.measured_on))
    ]
    columns = np.array(table, dtype=float).reshape(-1, 5).T
    years, date = np.unique(columns[0], return_inverse=True)
    return _Dated(years.tolist(), date, columns[1].astype(np.intp), np.log2(columns[2:]))


@lru_cache(maxsize=4096)
def _likeness(evidence: Evidence, setup: Setup) -> Floats:
    others = [series.setup for series in evidence.of_model(evidence.model(setup.model))]
    unlike = [[getattr(other, name) != getattr(setup, name) for name in _IF_UNLIKE] for other in others]
    say: Floats = np.where(unlike, list(_IF_UNLIKE.values()), 1).prod(1)
    return say
