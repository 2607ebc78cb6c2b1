"""What holds a speed back. Each limit is the output that the deployment would give if nothing else took time."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tokenworth.throughput.constants import constants
from tokenworth.throughput.deployments import GB, TERA, Deployment, Loads, Shape
from tokenworth.throughput.links import cpu_link_gbs
from tokenworth.throughput.memory import footprint
from tokenworth.throughput.series import Speed
from tokenworth.throughput.timing import cache_bytes, exchange_s, predict, specs_of, weight_bytes

Limit = Literal["compute", "memory", "second memory", "link", "storage", "software", "network"]
# Measured by StorageReview on a DGX Station, and assumed for every system.
STORAGE_GIB_S = 13.1


@dataclass(frozen=True)
class Bottlenecks:
    """`limits` are in output tokens a second, and None for a part that takes no time while answering.

    `spill_slowdown` says how many times faster it would be with all the weights in the GPU's own memory.
    """

    output_tps: float
    limits: dict[Limit, float | None]
    rated_tflops: float
    writing_tflops: float
    reading_tflops: float
    load_s: float
    spill_slowdown: float | None

    @property
    def binding(self) -> Limit:
        return min((tps, name) for name, tps in self.limits.items() if tps)[1]

    @property
    def share_of_compute(self) -> float:
        return (self.writing_tflops + self.reading_tflops) / self.rated_tflops


def compute_ceiling_tps(active_params_b: float, tflops: float) -> float:
    """A token costs two operations for each active parameter."""
    return tflops * TERA / (2 * active_params_b * GB)


def transfer_s(size_gb: float, speed_gbs: float) -> float:
    return size_gb / speed_gbs


def load_s(weights_gb: float) -> float:
    return transfer_s(weights_gb, STORAGE_GIB_S * 2**30 / GB)


def bottlenecks_of(run: Deployment, shape: Shape, speed: Speed, replicas: int = 1) -> Bottlenecks:
    """`speed` is that of all the replicas together."""
    seconds = _seconds_a_token(run, shape, speed.concurrency / replicas, replicas / speed.output_tps)
    writing_tflops = speed.output_tps / compute_ceiling_tps(run.model.active_params_b, 1)
    gpu = run.accelerator
    saved_s = seconds["second memory"] * (1 - (gpu.second_tier_bandwidth_gbs or 0) / gpu.memory_bandwidth_gbs)
    return Bottlenecks(
        speed.output_tps,
        {name: replicas / each if each > 0 else None for name, each in seconds.items()},
        rated_tflops=run.peak_tflops * run.gpus * replicas,
        writing_tflops=writing_tflops,
        reading_tflops=writing_tflops * shape.input_tokens * (1 - shape.cached_share) / shape.output_tokens,
        load_s=load_s(footprint(run).weights / GB),
        spill_slowdown=1 / (1 - saved_s * speed.output_tps / replicas) if saved_s else None,
    )


def _seconds_a_token(run: Deployment, shape: Shape, concurrency: float, whole_s: float) -> dict[Limit, float]:
    """How the time for each output token divides. Software gets what the hardware does not explain."""
    efficiency, specs = constants().efficiency, specs_of([run], [0])
    loads = Loads(*np.array([[*shape, concurrency]], dtype=float).T)
    times = predict(specs, loads, efficiency)
    batch, gpus = times.batch, specs.gpus * specs.copies
    fast, slow = weight_bytes(specs, batch, efficiency.routing_spread)
    memory_s = (fast / batch + cache_bytes(specs, loads)) / specs.bandwidth / gpus
    passed = 1 + loads.fresh_tokens / loads.output_tokens
    network_s = passed * exchange_s(specs, efficiency) / specs.copies
    reading_s = np.maximum(0, times.reading_share * whole_s - network_s * (passed - 1) / passed)
    parts: dict[Limit, float] = {
        "compute": (reading_s + 2 * specs.active_params / specs.peak_flops / gpus).item(),
        "memory": memory_s.item(),
        "second memory": (slow / batch / specs.slow_bandwidth / gpus).item(),
        "network": network_s.item(),
    }
    # Real requests can share more experts than this arithmetic expects; the parts cannot exceed the whole.
    scale = min(1.0, whole_s / sum(parts.values()))
    parts = {name: each * scale for name, each in parts.items()}
    software_s = whole_s - sum(parts.values()) if scale == 1 else 0.0
    # The second memory is read through the link, so the two take their time together.
    link_s = parts["second memory"] * specs.slow_bandwidth.item() / (cpu_link_gbs(run.accelerator) * GB)
    return {**parts, "link": min(link_s, whole_s), "storage": 0.0, "software": software_s}
