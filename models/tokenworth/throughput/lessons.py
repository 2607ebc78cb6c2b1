"""What the measurements teach: how far the time model was off on each of them."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenworth.catalog import Measurement
from tokenworth.throughput.constants import LABELS, Efficiency
from tokenworth.throughput.deployments import FULL_LOAD, Deployment, Floats, Loads
from tokenworth.throughput.evidence import engine_family
from tokenworth.throughput.likeness import Runs, architecture_of, generation_of, runs_of
from tokenworth.throughput.precisions import kind_of
from tokenworth.throughput.series import Series, year_of
from tokenworth.throughput.timing import Specs, predict, specs_of

Indices = NDArray[np.intp]
# One engine on one model and GPU can be unfinished, or unusually well tuned. What it misses by beyond this
# (in logs), after the usual error of its accelerator, model and engine, says nothing about other code.
_ORDINARY_ERROR = 0.15
_USUAL_BY = ("accelerator", "architecture", "engine")


class Lessons(NamedTuple):
    """`errors` has a row for each measurement: in logs, of the time a token, the writing time and the wait."""

    rows: list[Measurement]
    runs: Runs
    specs: Specs
    loads: Loads
    errors: Floats
    software: Indices
    oddities: dict[Hashable, list[float]]

    def oddity(self, run: Deployment) -> float:
        """Its software's own; or, if that was never measured, what the same code shows on like GPUs."""
        return fmean(self.oddities.get(software_of(run)) or self.oddities.get(code_of(run), [0.0]))


def software_of(run: Deployment) -> Hashable:
    return code_of(run), run.model.name, run.accelerator.name, run.own


def code_of(run: Deployment) -> Hashable:
    """The same on GPUs of one generation, such as the H100 and the H200."""
    engine, generation = engine_family(run.engine), generation_of(run.accelerator)
    return architecture_of(run.model), generation, engine, kind_of(run.precision), run.method


def lessons_of(series: Sequence[Series], efficiency: Efficiency) -> Lessons | None:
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
    times = predict(specs, loads, efficiency)
    software = numbered(map(software_of, deployments))[index]
    error = np.log(times.concurrency / output_tps / times.token_s)
    writing = np.clip(np.nan_to_num(-np.log(user_tps * times.writing_s) - error), -1.5, 0.3)
    # Waits scatter far more than speeds do, so only each series' typical one is learnt.
    wait = np.clip(np.nan_to_num(np.log(ttft_s / times.first_token_s) - error), -1.5, 1.5)
    # A wait that is mostly a queue, or a burst of requests, says nothing about a lighter load.
    wait[ttft_s * user_tps > 0.2 * loads.output_tokens] = 0
    wait = wait[middles(np.array(index), wait)][np.unique(index, return_inverse=True)[1]]
    typical = middles(software, error)
    runs = runs_of(deployments, index, specs, loads, times, years)
    unusual = _unexplained(error[typical], runs.labels[runs.deployment[typical]])
    excess = unusual - np.clip(unusual, -_ORDINARY_ERROR, _ORDINARY_ERROR)
    oddities = defaultdict(list)
    for row, odd in zip(typical, excess.tolist(), strict=True):
        for key in (software_of, code_of):
            oddities[key(deployments[index[row]])].append(odd)
    error = error - excess[np.unique(software, return_inverse=True)[1]]
    errors = np.column_stack((error, error + writing, error + wait))
    return Lessons(rows, runs, specs, loads, errors, software, oddities)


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


def _unexplained(errors: Floats, labels: NDArray[np.int64]) -> Floats:
    """What is left once the usual error of each accelerator, model and engine is taken off (median polish)."""
    groups = [np.unique(labels[:, LABELS.index(name)], return_inverse=True)[1] for name in _USUAL_BY]
    left, effects = errors.copy(), np.zeros((len(groups), len(errors)))
    for _ in range(3):
        for effect, group in zip(effects, groups, strict=True):
            left += effect
            sizes = np.bincount(group)
            effect[:] = (left[middles(group, left)] * sizes / (sizes + 1))[group]
            left -= effect
    return left


def numbered(keys: Iterable[Hashable]) -> Indices:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], dtype=np.intp)


def middles(groups: Indices, values: Floats) -> Indices:
    """For each group, in order, the position of its median value."""
    order = np.lexsort((values, groups))
    _, first, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    return np.take(order, first + (sizes - 1) // 2)
