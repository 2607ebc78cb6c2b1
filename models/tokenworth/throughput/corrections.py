"""Corrects the time model by its errors on the most similar measured runs (Gaussian-process regression).

Using every row at once would take seconds. So each model is corrected by all of its own rows, together
with one shared sample of typical one-server rows from every other model and accelerator.
"""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from tokenworth.throughput.constants import LABELS, Constants, Singles
from tokenworth.throughput.deployments import Floats
from tokenworth.throughput.lessons import Indices, Lessons, middles, numbered
from tokenworth.throughput.likeness import Likeness, Runs, self_likeness
from tokenworth.throughput.whitening import joined, whitening

_MOST_SHARED_ROWS = 800
_MOST_ROWS_OF_A_MODEL = 1200
_ROWS_AT_ONCE = 512
_GROUP = [LABELS.index("architecture"), LABELS.index("disaggregated")]
_KINDS = [LABELS.index(name) for name in ("speculative", "parallel_attention")]


class _Fit(NamedTuple):
    """`whitening` is the inverse of the Cholesky factor of the rows' likeness to each other."""

    likeness: Likeness
    whitening: Singles
    weights: Singles


class Corrections:
    def __init__(self, lessons: Lessons, constants: Constants) -> None:
        self._lessons = lessons
        self._terms = constants.terms
        self._noise = constants.noise**2
        self._own = np.array([row.own for row in lessons.rows])
        self._shared = self._thinned(self._typical_rows(), _MOST_SHARED_ROWS)
        self._like_shared = Likeness(self._terms, lessons.runs.only(self._shared))
        self._shared_whitening = whitening(self._like_shared.among_known(), self._noise)
        self._fits: dict[Hashable, _Fit] = {}

    def of(self, runs: Runs, *, with_spread: bool) -> tuple[Floats, Floats]:
        """The expected errors, a row for each run, and the standard deviation of the first of them."""
        errors, variance = np.zeros((len(runs.amounts), 3)), self_likeness(self._terms, runs) + self._noise
        keys = [tuple(labels) for labels in runs.labels[:, _GROUP].tolist()]
        groups = numbered(keys)[runs.deployment]
        for group, key in enumerate(dict.fromkeys(keys)):
            members = np.flatnonzero(groups == group)
            for start in range(0, len(members), _ROWS_AT_ONCE):
                chosen, fit = members[start : start + _ROWS_AT_ONCE], self._fit(key)
                alike = fit.likeness.to(runs.only(chosen))
                errors[chosen] = alike @ fit.weights
                if with_spread:
                    variance[chosen] -= np.square(alike @ fit.whitening.T).sum(1)
        return errors, np.sqrt(np.maximum(variance, self._noise))

    def _typical_rows(self) -> Indices:
        """For each build, the median row of the light loads, the heavy ones and those that mostly read."""
        lessons, runs = self._lessons, self._lessons.runs
        kinds = numbered(map(tuple, runs.labels[:, _KINDS].tolist()))[runs.deployment]
        busy = ~(lessons.loads.concurrency / lessons.specs.copies <= 16)
        reading = lessons.loads.input_tokens > 2 * lessons.loads.output_tokens
        cells = (lessons.builds * 4 + kinds) * 3 + busy * (1 + reading)
        together = np.flatnonzero(lessons.specs.prefill_gpus == 0)
        return np.sort(together[middles(cells[together], lessons.errors[together, 0])])

    def _thinned(self, rows: Indices, most: int) -> Indices:
        """Evenly spaced rows, of which the user's may take up to half."""
        mine, others = rows[self._own[rows]], rows[~self._own[rows]]
        mine = _spaced(mine, max(most // 2, most - len(others)))
        return np.concatenate((mine, _spaced(others, most - len(mine))))

    def _fit(self, key: tuple[int, ...]) -> _Fit:
        if key not in self._fits:
            runs, rows = self._lessons.runs, self._rows_beyond_shared(key)
            everything = np.concatenate((self._shared, rows))
            errors = self._lessons.errors[everything].astype(np.float32)
            white = self._extended(rows) if len(rows) else self._shared_whitening
            self._fits[key] = _Fit(
                Likeness(self._terms, runs.only(everything)), white, white.T @ (white @ errors)
            )
        return self._fits[key]

    def _rows_beyond_shared(self, key: tuple[int, ...]) -> Indices:
        """The group's own. Disaggregated runs are few, so they also learn from their model's and each other's."""
        runs, (_, disaggregated) = self._lessons.runs, key
        alike = (runs.labels[:, _GROUP] == key).sum(1)[runs.deployment]
        alike[self._shared] = 0
        rows = self._thinned(np.flatnonzero(alike == 2), _MOST_ROWS_OF_A_MODEL)
        if not disaggregated:
            return rows
        return np.concatenate((rows, self._thinned(np.flatnonzero(alike == 1), _MOST_SHARED_ROWS)))

    def _extended(self, rows: Indices) -> Singles:
        """The shared rows' whitening, extended by these rows."""
        shared, runs = self._shared_whitening, self._lessons.runs.only(rows)
        across = self._like_shared.to(runs) @ shared.T
        left = Likeness(self._terms, runs).among_known() - across @ across.T
        return joined(shared, across, whitening(left, self._noise))


def _spaced(rows: Indices, most: int) -> Indices:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(np.intp)]
