"""What the measurements teach: how far the time model was off on each of them."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenworth.catalog import Measurement
from tokenworth.throughput.constants import Constants, Term
from tokenworth.throughput.deployments import FULL_LOAD, Deployment, Floats, Loads
from tokenworth.throughput.likeness import Likeness, Runs, runs_of
from tokenworth.throughput.oddities import Oddities, odd_parts, software_of
from tokenworth.throughput.series import Series, year_of
from tokenworth.throughput.timing import Specs, predict, specs_of

Indices = NDArray[np.intp]
_MOST_COMPARED = 600


class Lessons(NamedTuple):
    """`errors` has a row for each measurement: in logs, of the time a token, the writing time and the wait.

    A build is one software on one day, and `odd` is what was taken off each row as peculiar to its build.
    """

    rows: list[Measurement]
    runs: Runs
    specs: Specs
    loads: Loads
    errors: Floats
    builds: Indices
    oddities: Oddities
    odd: Floats


def lessons_of(series: Sequence[Series], constants: Constants) -> Lessons | None:
    """None if no measurement states its lengths."""
    taught = [_as_it_ran(each) for each in series]
    deployments = [run for run, _ in taught]
    usable = [(at, row) for at, (_, rows) in enumerate(taught) for row in rows]
    if not usable:
        return None
    index, rows = [at for at, _ in usable], [row for _, row in usable]
    *load, output_tps, user_tps, ttft_s, years = np.array(
        [
            (row.input_tokens, row.output_tokens, 0, row.concurrency, row.output_tps, row.user_tps,
             row.ttft_s or None, year_of(row.measured_on) or deployments[at].year)
            for at, row in usable
        ],
        dtype=float,
    ).T  # fmt: skip
    specs, loads = specs_of(deployments, index), Loads(*load)
    times = predict(specs, loads, constants.efficiency)
    software = numbered(map(software_of, deployments))[index]
    error = np.log(times.concurrency / output_tps / times.token_s)
    writing = np.clip(np.nan_to_num(-np.log(user_tps * times.writing_s) - error), -1.5, 0.3)
    # Waits scatter far more than speeds do, so only each curve's typical one is learnt.
    wait = np.clip(np.nan_to_num(np.log(ttft_s / times.first_token_s) - error), -1.5, 1.5)
    # A wait that is mostly a queue, or a burst of requests, says nothing about a lighter load.
    wait[ttft_s * user_tps > 0.2 * loads.output_tokens] = 0
    curves = numbered((at, row.input_tokens, row.output_tokens) for at, row in usable)
    wait = wait[middles(curves, wait)][curves]
    runs = runs_of(deployments, index, specs, loads, times, years)
    builds = numbered(zip(software.tolist(), years.tolist(), strict=True))
    typical = middles(builds, error)
    odd = _odd_parts(typical, error, runs, constants.terms)
    found = zip(
        (deployments[index[row]] for row in typical), years[typical].tolist(), odd.tolist(), strict=True
    )
    errors = np.column_stack((error, error + writing, error + wait)) - odd[builds, None]
    return Lessons(rows, runs, specs, loads, errors, builds, Oddities(found), odd[builds])


def _as_it_ran(series: Series) -> tuple[Deployment, list[Measurement]]:
    """A series that was only ever overloaded teaches as a full load, of the requests that it was working on."""
    rows = [row for row in series.rows if row.input_tokens and row.output_tokens]
    if not (series.plannable and not series.setup.own and all(map(_mostly_queued, rows))):
        return series.deployment, rows
    working = [
        replace(row, concurrency=max(1, row.output_tps / (row.user_tps or 1)), ttft_s=None) for row in rows
    ]
    return replace(series.deployment, method=FULL_LOAD), working


def _mostly_queued(row: Measurement) -> bool:
    if not (row.user_tps and row.ttft_s and row.concurrency and row.output_tokens):
        return False
    return (
        row.ttft_s * row.user_tps > row.output_tokens / 2
        and row.output_tps < row.user_tps * row.concurrency / 1.5
    )


def _odd_parts(typical: Indices, errors: Floats, runs: Runs, terms: Sequence[Term]) -> Floats:
    """A very long table is compared in interleaved parts, since the work grows with the cube."""
    odd, parts = np.zeros(len(typical)), math.ceil(len(typical) / _MOST_COMPARED)
    for part in range(parts):
        rows = typical[part::parts]
        odd[part::parts] = odd_parts(Likeness(terms, runs.only(rows)).among_known(), errors[rows])
    return odd


def numbered(keys: Iterable[Hashable]) -> Indices:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def middles(groups: Indices, values: Floats) -> Indices:
    """For each group, in order, the position of its median value."""
    order = np.lexsort((values, groups))
    _, first, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    return np.take(order, first + (sizes - 1) // 2)
