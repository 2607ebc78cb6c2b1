"""A deployment is one way of running a model on some GPUs; a load is the traffic put on it."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenworth.catalog import Accelerator, Model
from tokenworth.throughput.layouts import Layout, read_layout
from tokenworth.throughput.precisions import bits_of, kind_of

Floats = NDArray[np.float64]
GB = 1e9
TERA = 1e12
# Under any other method requests do not arrive as they do from people and programs.
SERVING_METHODS = ("serving", "steady-state")
FULL_LOAD = "max-load"


class Shape(NamedTuple):
    """One request. Cached input is held in memory but not read again."""

    input_tokens: float
    output_tokens: float
    cached_share: float = 0.0


class Loads(NamedTuple):
    """Many loads at once. A concurrency of NaN stands for as many requests as the deployment takes."""

    input_tokens: Floats
    output_tokens: Floats
    cached_share: Floats
    concurrency: Floats

    @property
    def fresh_tokens(self) -> Floats:
        return self.input_tokens * (1 - self.cached_share)

    @property
    def mean_context(self) -> Floats:
        return self.input_tokens + self.output_tokens / 2


@dataclass(frozen=True, eq=False)
class Deployment:
    """`year` dates its software. `sized` is false if the model's or the accelerator's figures are guesses."""

    model: Model
    accelerator: Accelerator
    gpus: int
    precision: str = ""
    engine: str = ""
    layout_text: str = ""
    method: str = "serving"
    year: float = 0.0
    own: bool = False
    sized: bool = True

    @cached_property
    def layout(self) -> Layout:
        return read_layout(self.layout_text, self.gpus)

    @property
    def hardware(self) -> str:
        return f"{self.gpus} × {self.accelerator.name}"

    @cached_property
    def kind(self) -> str:
        """The kind of number in the weights. A model published in 4 bits stays so under any label."""
        native = kind_of(self.model.native_precision) or "BF16"
        return native if bits_of(native) <= 4 else kind_of(self.precision) or native

    @property
    def bits(self) -> int:
        return bits_of(self.kind)

    @property
    def arithmetic_bits(self) -> int:
        """Integer weights, and any that the GPU cannot multiply, are widened before they are used."""
        gpu = self.accelerator
        if self.kind == "FP4" and gpu.fp4_tflops:
            return 4
        return 8 if self.kind == "FP8" and (gpu.fp8_tflops or gpu.fp4_tflops) else 16

    @property
    def unpacked(self) -> bool:
        return self.bits < self.arithmetic_bits

    @property
    def tflops(self) -> float:
        return dense_tflops(self.accelerator, self.arithmetic_bits)

    @property
    def peak_tflops(self) -> float:
        """The GPU's best rating for numbers no narrower than the weights."""
        return max(dense_tflops(self.accelerator, bits) for bits in (4, 8, 16) if bits >= min(self.bits, 16))


def dense_tflops(gpu: Accelerator, bits: int) -> float:
    """The rating at this width; a missing one is assumed to halve from the next narrower one."""
    ratings = {16: gpu.bf16_tflops, 8: gpu.fp8_tflops, 4: gpu.fp4_tflops}
    for width in (bits, 8, 4, 16):
        if rating := ratings[width]:
            return rating * min(1.0, width / bits)
    # With no rating at all: recent data-centre GPUs do 200 to 300 operations for each byte read.
    return gpu.memory_bandwidth_gbs * 0.2
