"""How a model is spread over GPUs, read from a measurement's `layout` text such as "TP8 EP8 DPA, MTP"."""

import re
from functools import lru_cache
from typing import NamedTuple

_STAGE = re.compile(r"(prefill|decode) (\d{1,4}) gpus?(?: \((\d{1,4})x([^)]*)\))?")
_REPLICAS = re.compile(r"(\d{1,4}) replicas")
_SPECULATION = re.compile(r"\b(mtp|specul|eagle|draft|medusa)")
_PREFIX_CACHE = re.compile(r"(?<!no )prefix[- ]cach")


class Layout(NamedTuple):
    """`copies` of the model each write on `gpus_per_copy` GPUs; `prefill_gpus` others only read prompts."""

    copies: int
    gpus_per_copy: float
    prefill_gpus: int = 0
    pipeline_stages: int = 1
    expert_parallel: bool = False
    data_parallel_attention: bool = False
    speculative: bool = False
    prefix_cached: bool = False

    @property
    def everyday(self) -> bool:
        """Whether a buyer would get this speed on any traffic, with an engine's usual settings."""
        return not (self.speculative or self.prefix_cached or self.prefill_gpus)


@lru_cache(maxsize=4096)
def read_layout(text: str, gpus: int) -> Layout:
    text = text.casefold()
    stages = {
        name: (int(count), int(copies or 1), rest) for name, count, copies, rest in _STAGE.findall(text)
    }
    prefill_gpus = stages["prefill"][0] if "prefill" in stages else 0
    replicas = _REPLICAS.search(text)
    writing_gpus, copies, writing = stages.get("decode", (gpus, int(replicas[1]) if replicas else 1, text))
    writing_gpus = max(1, writing_gpus)
    copies = min(max(1, copies), writing_gpus)
    pipeline = re.search(r"\bpp ?(\d{1,4})", writing)
    return Layout(
        copies,
        writing_gpus / copies,
        prefill_gpus,
        pipeline_stages=min(max(1, int(pipeline[1])), writing_gpus // copies) if pipeline else 1,
        expert_parallel=bool(re.search(r"\bd?ep(?!1\b)\d*\b", writing)),
        data_parallel_attention=bool(re.search(r"\b(dpa|dep\d+)\b", writing)),
        speculative=bool(_SPECULATION.search(text)),
        prefix_cached=bool(_PREFIX_CACHE.search(text)),
    )
