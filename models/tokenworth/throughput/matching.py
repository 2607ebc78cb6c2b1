"""Finds the measured series that a query is about, though it may say less or spell things otherwise."""

import re
from functools import lru_cache
from typing import NamedTuple

from tokenworth.throughput.evidence import Evidence
from tokenworth.throughput.precisions import kind_of
from tokenworth.throughput.series import Series, Setup


class _Spelt(NamedTuple):
    precision: str
    engine: str
    layout: str
    method: str


@lru_cache(maxsize=4096)
def matching_series(evidence: Evidence, asked: Setup) -> list[tuple[Series, bool]]:
    """Each series that the query could mean, and whether it says just what the query says."""
    pair = evidence.of_pair(evidence.model(asked.model), evidence.accelerator(asked.accelerator))
    same_size = (
        (series, _spelt(series.setup) == _spelt(asked)) for series in pair if series.setup.gpus == asked.gpus
    )
    return [(series, identical) for series, identical in same_size if identical or _fits(series, asked)]


@lru_cache(maxsize=8192)
def _spelt(setup: Setup) -> _Spelt:
    labels = (setup.precision, setup.engine, setup.layout, setup.method or "serving")
    spelt = _Spelt(*(re.sub(r"\W", "", label.casefold()) for label in labels))
    # Splitting every layer over all the GPUs is what a row without a layout is taken to do.
    return spelt._replace(layout="") if spelt.layout == f"tp{setup.gpus}" else spelt


def _fits(series: Series, asked: Setup) -> bool:
    """A query that leaves something out means the everyday kind, and the user's row may leave out more."""
    run, wanted, stated = series.deployment, _spelt(asked), _spelt(series.setup)
    kind = run.kind if run.own and not run.precision else kind_of(run.precision)
    return (
        (not asked.precision or (kind is not None and kind == kind_of(asked.precision)))
        and (wanted.engine in ("", stated.engine) or (run.own and not stated.engine))
        and (wanted.layout == stated.layout if asked.layout else run.layout.everyday)
        and (
            wanted.method == stated.method or (not asked.method and (series.plannable or series.directional))
        )
    )
