"""What a deployment keeps in memory: the weights once, and a KV cache for each request."""

from typing import NamedTuple

import numpy as np

from tokenworth.throughput.deployments import GB, Deployment, Floats

# Engines leave the rest to working space and the driver.
USABLE_SHARE = 0.92
# Narrow weights come with scale factors, and some layers stay wide: gpt-oss-120b's 117 billion take 65 GB.
_STORED_BITS = {4: 4.45, 8: 8.1}
# Once the weights spill, this share of the GPU's memory is kept for requests.
_KEPT_FOR_REQUESTS = 0.05
# A grouped-query cache splits over its key-value heads, and few models have more than this.
_MOST_CACHE_SHARDS = 8
_UNSPLIT_ATTENTION = ("mla", "compressed")


class Footprint(NamedTuple):
    """In bytes, for one copy of the model. `spilled` is the part of the weights in the second memory."""

    weights: float
    spilled: float
    room: float
    cache_per_token: float
    cache_per_request: float

    def requests(self, context_tokens: Floats | float) -> Floats:
        """How many requests of this length fit beside the weights."""
        return np.divide(self.room, self.cache_per_request + self.cache_per_token * context_tokens)


def footprint(deployment: Deployment) -> Footprint:
    gpu, model, gpus = deployment.accelerator, deployment.model, deployment.layout.gpus_per_copy
    weights = model.total_params_b * GB * _STORED_BITS.get(deployment.bits, deployment.bits) / 8
    usable = gpu.memory_gb * GB * gpus * USABLE_SHARE
    spilled = 0.0
    if gpu.second_tier_gb and gpu.second_tier_bandwidth_gbs:
        excess = weights - usable * (1 - _KEPT_FOR_REQUESTS)
        spilled = min(max(0.0, excess), gpu.second_tier_gb * GB * gpus * USABLE_SHARE)
    # An engine that runs narrow weights is taken to keep an 8-bit cache too.
    cache_bytes = model.kv_bytes_per_token / (2 if deployment.bits <= 8 else 1)
    return Footprint(
        weights,
        spilled,
        usable - (weights - spilled),
        cache_bytes * _cache_copies(deployment),
        model.fixed_bytes_per_sequence or 0.0,
    )


def _cache_copies(deployment: Deployment) -> float:
    """GPUs that share a layer each hold the whole of a cache that cannot be split between them."""
    layout = deployment.layout
    if layout.data_parallel_attention:
        return 1.0
    sharing = layout.gpus_per_copy / layout.pipeline_stages
    unsplit = (deployment.model.attention or "").casefold().startswith(_UNSPLIT_ATTENTION)
    return sharing if unsplit else max(1.0, sharing / _MOST_CACHE_SHARDS)
