"""How alike two runs are, and so how much the error of the time model on one says about the other.

Likeness is a sum of a few terms. Each is 1 for identical runs and fades with every trait in which they
differ, at its own rates: one term follows the accelerator, another the model, another a single series.
"""

import re
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenworth.catalog import Accelerator, Model
from tokenworth.throughput.constants import Singles, Term
from tokenworth.throughput.deployments import Deployment, Floats, Loads
from tokenworth.throughput.evidence import USUAL_ENGINE, engine_family
from tokenworth.throughput.links import in_a_rack
from tokenworth.throughput.timing import Specs, Times

_AMD = re.compile(r"\bmi\d{3}|radeon|\bamd\b", re.IGNORECASE)
_HBM_GBS = 2000
# Few enough that the work stays in the processor's cache.
_ROWS_AT_ONCE = 24


class Runs(NamedTuple):
    """Loads on deployments. `labels` has a row for each deployment, and `index` points each load at its row."""

    labels: NDArray[np.int64]
    deployment: NDArray[np.intp]
    amounts: Singles
    parts: Singles

    def only(self, chosen: NDArray[np.intp] | slice) -> "Runs":
        used, deployment = np.unique(self.deployment[chosen], return_inverse=True)
        return Runs(self.labels[used], deployment, self.amounts[chosen], self.parts[chosen])


def runs_of(
    deployments: Sequence[Deployment],
    index: Sequence[int],
    specs: Specs,
    loads: Loads,
    times: Times,
    years: Floats,
) -> Runs:
    queue = np.tanh(times.queue)
    amounts = (
        np.where(years > 0, years - 2026, 0),
        np.log2(specs.gpus),
        np.log2(specs.active_params / 2e10),
        np.log2(specs.bandwidth / 5e12),
        np.where(
            specs.prefill_gpus > 0, np.log2(np.maximum(1, specs.prefill_gpus) / specs.gpus / specs.copies), 0
        ),
        np.log2(np.maximum(1, times.concurrency / specs.copies) / 16),
        np.log2((64 + loads.fresh_tokens) / 2048),
        np.log2((64 + loads.output_tokens) / 2048),
        times.reading_share,
        times.cache_share,
        times.fixed_share,
        queue,
    )
    parts = (
        np.ones_like(queue),
        times.reading_share,
        times.cache_share,
        times.fixed_share,
        specs.prefill_gpus > 0,
    )
    labels = np.array([_labels(each) for each in deployments], dtype=np.int64)
    return Runs(labels, np.asarray(index), np.array(amounts, np.float32).T, np.array(parts, np.float32).T)


def generation_of(gpu: Accelerator) -> tuple[bool, int, bool]:
    """GPUs of one maker, narrowest arithmetic and class of memory run much the same code."""
    narrowest = 4 if gpu.fp4_tflops else 8 if gpu.fp8_tflops else 16
    return bool(_AMD.search(gpu.name)), narrowest, gpu.memory_bandwidth_gbs >= _HBM_GBS


def architecture_of(model: Model) -> tuple[float, float, int]:
    return model.total_params_b, model.active_params_b, model.layers


@lru_cache(maxsize=8192)
def _labels(run: Deployment) -> tuple[int, ...]:
    model, gpu, layout = run.model, run.accelerator, run.layout
    generation = generation_of(gpu)
    labels: tuple[Hashable, ...] = (
        model.name, architecture_of(model),
        (model.attention, model.active_params_b < model.total_params_b), gpu.name,
        generation, generation[0], in_a_rack(gpu),
        engine_family(run.engine or USUAL_ENGINE), run.kind, run.unpacked, layout.speculative,
        layout.data_parallel_attention, layout.expert_parallel, layout.prefill_gpus > 0,
        (run.method, layout.prefix_cached), layout, run.own,
    )  # fmt: skip
    return tuple(map(hash, labels))


class Likeness:
    """How like each of the `known` runs any others are."""

    def __init__(self, terms: Sequence[Term], known: Runs) -> None:
        self.known = known
        # A term for disaggregated runs adds nothing where none is known.
        terms = [term for term in terms if known.parts[:, term.part].any()]
        self._parts = [term.part for term in terms]
        self._label_rates = np.array([term.label_rates for term in terms]).T
        self._amount_rates = np.array([term.amount_rates for term in terms], dtype=float)[:, None]
        sizes = 2 * np.log([[term.spread] for term in terms]) + self._log_parts(known)
        # Minus a squared distance is one product, in double precision since large squares nearly cancel.
        amounts = known.amounts.astype(float)
        scaled = self._amount_rates * amounts
        squares = (scaled * amounts).sum(2, keepdims=True)
        self._right = (
            np.concatenate((2 * scaled, sizes[..., None] - squares, -np.ones_like(squares)), 2)
            .transpose(0, 2, 1)
            .copy()
        )

    def to(self, runs: Runs) -> Singles:
        """A row for each of `runs`, and a column for each known run."""
        pieces = (
            runs.only(slice(at, at + _ROWS_AT_ONCE)) for at in range(0, len(runs.amounts), _ROWS_AT_ONCE)
        )
        return np.concatenate([self.by_term(piece).sum(0) for piece in pieces])

    def among_known(self) -> Singles:
        """Right only on and below the diagonal, which is all that `whitening` reads."""
        size = len(self.known.amounts)
        alike = np.zeros((size, size), np.float32)
        for start in range(0, size, _ROWS_AT_ONCE):
            end = start + _ROWS_AT_ONCE
            alike[start:end, :end] = self.by_term(self.known.only(slice(start, end)), end).sum(0)
        return alike

    def by_term(self, runs: Runs, columns: int | None = None) -> Singles:
        """With `columns`, only the likeness to that many of the first known runs."""
        known = self.known.deployment[:columns]
        left = np.ones((len(self._parts), len(runs.amounts), self._right.shape[1]))
        left[..., :-2] = runs.amounts
        left[..., -1] = (self._amount_rates * left[..., :-2] ** 2).sum(2) - self._log_parts(runs)
        exponent: Singles = (left @ self._right[..., :columns]).astype(np.float32)
        by_label = (self.differences(runs, known.max() + 1) @ self._label_rates).transpose(2, 0, 1)
        exponent -= by_label.take(known, 2).take(runs.deployment, 1)
        # Arithmetic on numbers near the smallest that a float can hold is many times slower.
        return np.exp(np.maximum(exponent, -25, out=exponent), out=exponent)

    def _log_parts(self, runs: Runs) -> Singles:
        return np.log(np.maximum(runs.parts.T[self._parts], 1e-12))

    def differences(self, runs: Runs, deployments: int | None = None) -> Singles:
        """For each pair of deployments and each label, 1 if they differ in it."""
        differ: NDArray[np.bool_] = runs.labels[:, None] != self.known.labels[:deployments]
        return differ.astype(np.float32)


def self_likeness(terms: Sequence[Term], runs: Runs) -> Floats:
    total: Floats = np.square(
        runs.parts[:, [term.part for term in terms]] * np.array([term.spread for term in terms])
    ).sum(1)
    return total
