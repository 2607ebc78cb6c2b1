"""Software that is far slower or faster than everything like it.

One engine on one model and GPU can be unfinished on a given day, or unusually well tuned. That says
nothing about other code, so it is taken off its runs before they teach, and put back for that code alone.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable

import numpy as np

from tokenworth.throughput.constants import Singles
from tokenworth.throughput.deployments import Deployment, Floats
from tokenworth.throughput.evidence import engine_family
from tokenworth.throughput.likeness import architecture_of, generation_of
from tokenworth.throughput.precisions import kind_of
from tokenworth.throughput.whitening import whitening

# Up to this many standard deviations from what the others imply, an error is ordinary.
_ORDINARY = 1.5
_SCATTER = 0.05
_FIRST_DOUBT = 0.05
_ROUNDS = 4
# Dates closer than about a week count alike.
_WEEK = 0.02


class Oddities:
    def __init__(self, found: Iterable[tuple[Deployment, float, float]]) -> None:
        """`found` has each software's date and oddity, in logs of its time."""
        self._found: dict[Hashable, list[tuple[float, float]]] = defaultdict(list)
        for run, year, odd in found:
            for key in (software_of, _code_of):
                self._found[key(run)].append((year, odd))

    def of(self, run: Deployment) -> float:
        """Its software's own around that date; or, if that was never measured, the same code's on like GPUs."""
        found = self._found.get(software_of(run)) or self._found.get(_code_of(run), [(0.0, 0.0)])
        pulls = [(_WEEK + abs(year - run.year)) ** -2 for year, _ in found]
        return sum(pull * odd for pull, (_, odd) in zip(pulls, found, strict=True)) / sum(pulls)


def software_of(run: Deployment) -> Hashable:
    return _code_of(run), run.model.name, run.accelerator.name, run.own


def _code_of(run: Deployment) -> Hashable:
    """The same on GPUs of one generation, such as the H100 and the H200."""
    engine, generation = engine_family(run.engine), generation_of(run.accelerator)
    return architecture_of(run.model), generation, engine, kind_of(run.precision), run.method


def odd_parts(alike: Singles, errors: Floats) -> Floats:
    """The part of each error that the others cannot explain. Each round doubts the outliers of the last."""
    doubt = np.full(len(errors), _FIRST_DOUBT)
    for _ in range(_ROUNDS):
        white = whitening(alike, (_SCATTER**2 + doubt).astype(np.float32))
        weights, variance = white.T @ (white @ errors.astype(np.float32)), 1 / np.square(white).sum(0)
        odd: Floats = doubt * weights
        beyond = (weights * variance) ** 2 - _ORDINARY**2 * (variance - doubt)
        doubt = 0.2 * doubt + 0.8 * np.maximum(0, beyond)
    return odd
