"""The physical base of every estimate: the time to read a prompt and to write each token.

Each step reads the weights in use and every request's cache, does its arithmetic, and pays a fixed cost
for each layer. Prompts are read between the steps, and requests that do not fit in memory wait their turn.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tokenworth.throughput.constants import Efficiency
from tokenworth.throughput.deployments import GB, TERA, Deployment, Floats, Loads, dense_tflops
from tokenworth.throughput.links import GPUS_IN_A_SERVER, gpu_link_gbs, in_a_rack
from tokenworth.throughput.memory import footprint

# Where a benchmark queues every request at once, engines work on about this many for each GPU.
_FULL_LOAD_PER_GPU = 256
# The most tokens that one step of speculative decoding can yield, with the usual drafts.
_MOST_TOKENS_A_STEP = 4


class Specs(NamedTuple):
    """The figures of one copy of the model, a value for each load. Bytes, seconds and operations."""

    copies: Floats
    gpus: Floats
    stages: Floats
    prefill_gpus: Floats
    speculative: Floats
    parallel_attention: Floats
    across_servers: Floats
    unpacked: Floats
    layers: Floats
    active_params: Floats
    expert_share: Floats
    shared_bytes: Floats
    expert_bytes: Floats
    least_weight_bytes: Floats
    spilled_share: Floats
    room: Floats
    cache_per_token: Floats
    cache_per_request: Floats
    bandwidth: Floats
    slow_bandwidth: Floats
    link: Floats
    flops: Floats
    wide_flops: Floats
    peak_flops: Floats


class Times(NamedTuple):
    """`token_s` is what each request takes for each output token, reading and waiting included."""

    concurrency: Floats
    token_s: Floats
    writing_s: Floats
    first_token_s: Floats
    batch: Floats
    reading_share: Floats
    cache_share: Floats
    fixed_share: Floats
    queue: Floats


def specs_of(deployments: Sequence[Deployment], index: Sequence[int]) -> Specs:
    return Specs(*np.array([_spec_row(each) for each in deployments]).T[:, index])


@lru_cache(maxsize=8192)
def _spec_row(deployment: Deployment) -> tuple[float, ...]:
    model, gpu, layout, memory = (
        deployment.model, deployment.accelerator, deployment.layout, footprint(deployment)
    )  # fmt: skip
    total, active = model.total_params_b, min(model.active_params_b, model.total_params_b)
    # Of the experts, each token uses this share; the rest of its active parameters serve every token.
    share = active / total
    if model.experts and model.experts_per_token:
        share = min(share, model.experts_per_token / model.experts)
    in_experts = (1 - active / total) / (1 - share) if share < 1 else 0.0
    bandwidth = gpu.memory_bandwidth_gbs * GB
    return (
        layout.copies, layout.gpus_per_copy, layout.pipeline_stages, layout.prefill_gpus,
        layout.speculative, layout.data_parallel_attention,
        layout.gpus_per_copy > GPUS_IN_A_SERVER and not in_a_rack(gpu), deployment.unpacked, model.layers,
        active * GB, share, memory.weights * (1 - in_experts), memory.weights * in_experts,
        active * GB * deployment.bits / 8, memory.spilled / memory.weights,
        # What was measured did fit, whatever this arithmetic says.
        max(memory.room, 0.03 * memory.weights), memory.cache_per_token, memory.cache_per_request,
        bandwidth, (gpu.second_tier_bandwidth_gbs or 0) * GB or bandwidth, gpu_link_gbs(gpu) * GB,
        deployment.tflops * TERA, dense_tflops(gpu, 16) * TERA, deployment.peak_tflops * TERA,
    )  # fmt: skip


def weight_bytes(specs: Specs, tokens: Floats, spread: float) -> tuple[Floats, Floats]:
    """Read in one step from the GPU's memory and from the second. More tokens call on more experts."""
    experts = specs.expert_bytes * (1 - (1 - specs.expert_share) ** (tokens**spread))
    weights = specs.shared_bytes + specs.expert_bytes
    # Experts spill first, since each is needed only now and then.
    spilled_experts = np.minimum(specs.spilled_share * weights, specs.expert_bytes)
    slow = experts * spilled_experts / np.maximum(specs.expert_bytes, 1)
    slow += specs.spilled_share * weights - spilled_experts
    return specs.shared_bytes + experts - slow, slow


def cache_bytes(specs: Specs, loads: Loads) -> Floats:
    return specs.cache_per_request + specs.cache_per_token * loads.mean_context


def width(specs: Specs) -> Floats:
    """The model's hidden size, from the rule that a layer holds about 12 times its square."""
    return np.sqrt(specs.active_params / specs.layers / 12)


def exchange_s(specs: Specs, e: Efficiency) -> Floats:
    """For one token to pass between the GPUs that share each layer."""
    bytes_per_value = e.exchange_bytes * np.where(specs.across_servers, e.network_slowdown, 1)
    bytes_per_value *= np.where(specs.parallel_attention, e.parallel_exchange / specs.gpus, 1)
    return bytes_per_value * specs.layers * width(specs) * (1 - specs.stages / specs.gpus) / specs.link


def predict(specs: Specs, loads: Loads, e: Efficiency) -> Times:
    held = np.maximum(1, e.cache_room * specs.room / cache_bytes(specs, loads))
    full = specs.copies * np.minimum(held, _FULL_LOAD_PER_GPU * specs.gpus)
    concurrency = np.where(np.isnan(loads.concurrency), full, loads.concurrency)
    asked = np.maximum(1, concurrency / specs.copies)
    batch = np.maximum(1, asked / _smooth_max(1, asked / held, e.queue_sharpness))
    fixed_s, cache_s, step_s = _step_s(specs, loads, batch, e)
    prompt_s = _prompt_s(specs, loads, e)
    # One request's prompt holds up the others in its batch, unless other GPUs do the reading.
    apart = specs.prefill_gpus > 0
    pass_s = _step_s(specs, loads, np.minimum(1 + loads.fresh_tokens, 512), e, reading=True)[2]
    # With attention in parallel, one GPU reads a prompt while the rest of its server waits.
    idle_s = (
        prompt_s * e.idle_readers * specs.parallel_attention * (np.minimum(specs.gpus, GPUS_IN_A_SERVER) - 1)
    )
    lone_s = prompt_s + idle_s + pass_s + apart * e.handover_s
    # In a large batch, several prompts share one interruption.
    interruption_s = (idle_s + e.interruption * pass_s) / (1 + batch / e.batch_that_shares)
    stall_s = np.where(apart, 0, (batch - 1) * (prompt_s + interruption_s)) / loads.output_tokens
    writing_s = step_s + stall_s
    served_s = (writing_s + lone_s / loads.output_tokens) * asked / batch
    readers_s = concurrency * prompt_s * specs.gpus / np.maximum(1, specs.prefill_gpus) / loads.output_tokens
    readers_s = np.where(apart, readers_s / e.dedicated_reading, 0)
    token_s = _smooth_max(served_s, readers_s, e.reading_sharpness)
    reading_share = np.minimum(1, (stall_s + lone_s / loads.output_tokens + readers_s) / token_s)
    return Times(
        concurrency, token_s, writing_s, (token_s - writing_s) * loads.output_tokens, batch,
        reading_share, cache_s / writing_s, fixed_s / writing_s, np.log(asked / batch),
    )  # fmt: skip


def _step_s(
    specs: Specs, loads: Loads, batch: Floats, e: Efficiency, reading: bool = False
) -> tuple[Floats, Floats, Floats]:
    """The fixed part, the caches' part and the whole of the time between two tokens of one answer."""
    sharing = specs.gpus / specs.stages
    layer_us = e.layer_us + e.expert_layer_us * (specs.expert_bytes > 0)
    layer_us += np.where(specs.parallel_attention, e.parallel_attention_us, e.sync_us * np.log2(sharing))
    layer_us += e.network_us * specs.across_servers
    fixed_s = specs.layers * layer_us * 1e-6
    tokens = batch * np.where(specs.speculative, e.speculation_work, 1)
    fast, slow = weight_bytes(specs, np.maximum(1, tokens / specs.stages), e.routing_spread)
    # With attention in parallel, every GPU reads its own copy of the weights that all tokens use.
    fast += specs.parallel_attention * specs.shared_bytes * (sharing - 1) * e.repeated_weights
    weights_s = (fast / specs.bandwidth + slow / specs.slow_bandwidth) / sharing / e.weight_bandwidth
    weights_s *= e.unpacking_weights**specs.unpacked
    if reading:
        return fixed_s, 0 * fixed_s, fixed_s + weights_s
    cache_s = batch * cache_bytes(specs, loads) / (specs.bandwidth * specs.gpus * e.cache_bandwidth)
    token_s = 2 * specs.active_params / (_flops(specs, e) * e.writing_compute)
    token_s += exchange_s(specs, e) + e.request_us * 1e-6 / np.where(specs.parallel_attention, specs.gpus, 1)
    gain = np.where(specs.speculative, e.speculation_gain, 1)
    return fixed_s / gain, cache_s / gain, (fixed_s + weights_s + cache_s + tokens * token_s) / gain


def _prompt_s(specs: Specs, loads: Loads, e: Efficiency) -> Floats:
    looked_back = loads.input_tokens - loads.fresh_tokens / 2
    attention = (
        e.attention_flops * specs.layers * width(specs) * looked_back / (specs.wide_flops * specs.gpus)
    )
    token_s = (2 * specs.active_params / _flops(specs, e) + attention) / e.reading_compute
    token_s += exchange_s(specs, e) + specs.layers * e.reading_layer_ns * 1e-9 / np.where(
        specs.parallel_attention, specs.gpus, 1
    )
    return loads.fresh_tokens * token_s


def _flops(specs: Specs, e: Efficiency) -> Floats:
    """Narrow arithmetic delivers only part of the gain that its rating promises."""
    rated = specs.gpus * specs.wide_flops * (specs.flops / specs.wide_flops) ** e.narrow_gain
    return rated / e.unpacking_compute**specs.unpacked / e.expert_compute ** (specs.expert_bytes > 0)


def _smooth_max(a: Floats | float, b: Floats, sharpness: float) -> Floats:
    larger = np.maximum(a, b)
    result: Floats = larger * (1 + (np.minimum(a, b) / larger) ** sharpness) ** (1 / sharpness)
    return result


def ceilings(specs: Specs, loads: Loads, concurrency: Floats) -> tuple[Floats, Floats]:
    """The most output tokens a second, in all and for one user, that no software could pass."""
    gain = np.where(specs.speculative, _MOST_TOKENS_A_STEP, 1)
    batch = np.maximum(1, concurrency / specs.copies)
    spilled = np.maximum(
        0, specs.spilled_share * (specs.shared_bytes + specs.expert_bytes) - specs.expert_bytes
    )
    weights_s = np.maximum(specs.least_weight_bytes / specs.bandwidth, spilled / specs.slow_bandwidth)
    cache_s = specs.cache_per_token * loads.mean_context / specs.bandwidth
    by_memory = gain * specs.gpus * concurrency / (weights_s + batch * cache_s)
    operations = 2 * specs.active_params * (1 + loads.fresh_tokens / loads.output_tokens)
    by_compute = specs.peak_flops * (specs.gpus * specs.copies + specs.prefill_gpus) / operations
    return np.minimum(by_memory, by_compute), gain * specs.gpus / weights_s
