"""The estimator's constants. None belongs to a model, a GPU or a series: those are learnt when it runs.

benchmarks/estimator_constants.py fits them, on two thirds of the pairs of model and accelerator.
"""

import json
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenworth_resources import FOLDER

Singles = NDArray[np.float32]
FILE = FOLDER / "estimator.json"
# The traits in which two runs can differ, in the order in which `likeness` lists them.
LABELS = (
    "model", "architecture", "attention", "accelerator", "generation", "maker", "rack", "engine", "precision",
    "unpacked", "speculative", "parallel_attention", "expert_parallel", "disaggregated", "method", "layout", "own",
)  # fmt: skip
AMOUNTS = (
    "year", "gpus", "parameters", "bandwidth", "prefill_gpus", "batch", "input", "output",
    "reading_share", "cache_share", "fixed_share", "queue",
)  # fmt: skip
# A term may count only as far as one part of the time does, as an error in reading prompts must.
PARTS = ("whole", "reading", "cache", "fixed", "apart")


class Efficiency(NamedTuple):
    """What engines reach on any hardware. The defaults are where the fitting starts."""

    layer_us: float = 40.0
    expert_layer_us: float = 60.0
    sync_us: float = 15.0
    parallel_attention_us: float = 100.0
    network_us: float = 100.0
    request_us: float = 10.0
    weight_bandwidth: float = 0.7
    cache_bandwidth: float = 0.6
    repeated_weights: float = 0.5
    unpacking_weights: float = 1.2
    unpacking_compute: float = 1.2
    expert_compute: float = 1.2
    routing_spread: float = 0.8
    writing_compute: float = 0.3
    reading_compute: float = 0.4
    narrow_gain: float = 0.5
    attention_flops: float = 3.0
    exchange_bytes: float = 8.0
    parallel_exchange: float = 6.0
    network_slowdown: float = 4.0
    reading_layer_ns: float = 100.0
    speculation_gain: float = 2.0
    speculation_work: float = 2.0
    cache_room: float = 1.0
    queue_sharpness: float = 4.0
    dedicated_reading: float = 1.0
    reading_sharpness: float = 4.0
    handover_s: float = 0.1
    idle_readers: float = 0.2
    interruption: float = 0.5
    batch_that_shares: float = 64.0


class Term(NamedTuple):
    """One part of likeness: how large an error it explains, and how fast each difference weakens it."""

    part: int
    spread: float
    label_rates: Singles
    amount_rates: Singles


class Constants(NamedTuple):
    efficiency: Efficiency
    terms: tuple[Term, ...]
    noise: float


@cache
def constants() -> Constants:
    stored = json.loads(FILE.read_text(encoding="utf-8"))
    terms = tuple(
        Term(
            PARTS.index(term["part"]),
            term["spread"],
            np.array([term["rates"][name] for name in LABELS], np.float32),
            np.array([term["rates"][name] for name in AMOUNTS], np.float32),
        )
        for term in stored["terms"]
    )
    return Constants(Efficiency(**stored["efficiency"]), terms, stored["noise"])
