"""Finds the measured series that a query is about, though it may say less or spell things otherwise."""

import re
from functools import lru_cache

from tokenworth.throughput.evidence import Evidence
from tokenworth.throughput.layouts import read_layout
from tokenworth.throughput.precisions import kind_of
from tokenworth.throughput.series import Series, Setup


@lru_cache(maxsize=4096)
def matching_series(evidence: Evidence, asked: Setup) -> list[Series]:
    """The user's series if one fits; or else the one that says just what the query says; or any that fit."""
    pair = evidence.of_pair(evidence.model(asked.model), evidence.accelerator(asked.accelerator))
    same_size = [series for series in pair if series.setup.gpus == asked.gpus]
    fitting = [series for series in same_size if _fits(series, asked)]
    identical = [series for series in same_size if _spelt(series.setup) == _spelt(asked)]
    mine = [series for series in fitting if series.setup.own]
    return [series for series in identical if series.setup.own] or mine or identical or fitting


@lru_cache(maxsize=8192)
def _spelt(setup: Setup) -> tuple[str, ...]:
    labels = (setup.precision, setup.engine, setup.layout, setup.method or "serving")
    return tuple(re.sub(r"\W", "", label.casefold()) for label in labels)


def _fits(series: Series, asked: Setup) -> bool:
    """A query that leaves something out means the everyday kind, and the user's row may leave out more."""
    run = series.deployment
    (_, engine, _, method), (_, its_engine, _, its_method) = _spelt(asked), _spelt(series.setup)
    return (
        (
            not asked.precision
            or kind_of(asked.precision) == (kind_of(run.precision) or (run.own and run.kind))
        )
        and (not engine or engine == its_engine or (run.own and not its_engine))
        and (read_layout(asked.layout, asked.gpus) == run.layout if asked.layout else run.layout.everyday)
        and (method == its_method or (not asked.method and (series.plannable or its_method == "maxload")))
    )
