"""How alike two runs are, and so how much the error of the time model on one says about the other.

Likeness is a sum of a few terms. Each is 1 for identical runs and fades with every trait in which they
differ, at its own rates: one term follows the accelerator, another the model, another a single series.
"""

import math
import re
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenworth.catalog import Accelerator, Model
from tokenworth.throughput.constants import LABELS, Singles, Term
from tokenworth.throughput.deployments import Deployment, Floats, Loads
from tokenworth.throughput.evidence import USUAL_ENGINE, engine_family
from tokenworth.throughput.links import in_a_rack
from tokenworth.throughput.timing import Specs, Times

_AMD = re.compile(r"\bmi\d{3}|radeon|\bamd\b", re.IGNORECASE)
_HBM_GBS = 2000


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
    parts = (np.ones_like(queue), times.reading_share, times.cache_share, queue)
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


def differences(a: Runs, b: Runs) -> Singles:
    """For each pair of deployments and each label, 1 if they differ in it."""
    differ: NDArray[np.bool_] = a.labels[:, None] != b.labels[None]
    return differ.astype(np.float32)


def term_likeness(term: Term, a: Runs, b: Runs, differ: Singles) -> Singles:
    scale = np.sqrt(term.amount_rates)
    here, there = a.amounts * scale, b.amounts * scale
    by_label = (differ.reshape(-1, len(LABELS)) @ term.label_rates).reshape(differ.shape[:2])
    exponent: Singles = here @ (2 * there.T)
    exponent -= (by_label[:, b.deployment] + (there**2).sum(1) - 2 * math.log(term.spread))[a.deployment]
    exponent -= (here**2).sum(1)[:, None]
    # Arithmetic on numbers near the smallest that a float can hold is many times slower.
    likeness = np.exp(np.maximum(exponent, -25, out=exponent), out=exponent)
    if term.part:
        likeness *= a.parts[:, term.part, None]
        likeness *= b.parts[:, term.part]
    return likeness


def likeness(terms: Sequence[Term], a: Runs, b: Runs) -> Singles:
    differ = differences(a, b)
    total = np.zeros((len(a.amounts), len(b.amounts)), np.float32)
    for term in terms:
        total += term_likeness(term, a, b, differ)
    return total


def self_likeness(terms: Sequence[Term], runs: Runs) -> Floats:
    return np.sum([(term.spread * runs.parts[:, term.part]) ** 2 for term in terms], axis=0, dtype=float)
