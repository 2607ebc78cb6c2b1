"""The ways in which one unit might run a model: as someone measured it, or with the usual settings."""

from collections import Counter
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from tokenworth.catalog import Accelerator, Model
from tokenworth.throughput.deployments import Deployment, Shape
from tokenworth.throughput.evidence import USUAL_ENGINE, Evidence
from tokenworth.throughput.fit import holds
from tokenworth.throughput.links import GPUS_IN_A_SERVER, stands_alone
from tokenworth.throughput.memory import footprint
from tokenworth.throughput.precisions import checked_kind, kind_of
from tokenworth.throughput.series import Series, Setup

# Without a measurement to show more, one copy of a model is planned on at most this many requests at once.
MOST_UNMEASURED_REQUESTS = 128
_ENGINES_FOR_ANY_GPU = ("vLLM", "SGLang")


class Unit(NamedTuple):
    """One system or rented instance, and what it is to run."""

    evidence: Evidence
    model: str
    accelerator: str
    gpus: int
    precision: str | None

    def records(self) -> tuple[Model, Accelerator]:
        return self.evidence.model(self.model), self.evidence.accelerator(self.accelerator)

    def allows(self, run: Deployment) -> bool:
        wanted = replace(run, precision=checked_kind(self.precision)).kind if self.precision else run.kind
        return run.gpus <= self.gpus and run.kind == wanted


class Candidate(NamedTuple):
    """The unit runs `replicas` of the deployment side by side."""

    deployment: Deployment
    series: Series | None
    replicas: int


@lru_cache(maxsize=1024)
def measured_candidates(unit: Unit) -> tuple[Candidate, ...]:
    """The user's own series; or else the published ones, and the usual settings on more GPUs than they used."""
    usable = [
        Candidate(series.deployment, series, unit.gpus // series.deployment.gpus)
        for series in unit.evidence.of_pair(*unit.records())
        if series.plannable and unit.allows(series.deployment)
    ]
    mine = [each for each in usable if each.deployment.own]
    if mine or not usable or stands_alone(usable[0].deployment.accelerator):
        return tuple(mine or usable)
    most_gpus = max(each.deployment.gpus / each.deployment.layout.copies for each in usable)
    wider = (each for each in usual_candidates(unit, Shape(1, 1)) if each.deployment.gpus > most_gpus)
    return (*usable, *wider)


def usual_candidates(unit: Unit, shape: Shape) -> list[Candidate]:
    """At the first likely precision that fits: on the fewest GPUs that hold it, and on more.

    If nothing fits, the one candidate is the nearest miss.
    """
    for ways in _usual_ways(unit):
        if fitting := [way for way in ways if holds(way.deployment, shape)]:
            most = (
                fitting[0].deployment.gpus
                if stands_alone(ways[0].deployment.accelerator)
                else GPUS_IN_A_SERVER
            )
            in_memory = [way for way in fitting if not footprint(way.deployment).spilled]
            return list(
                dict.fromkeys(
                    (*fitting[:1], *in_memory[:1], *(w for w in fitting if w.deployment.gpus <= most))
                )
            )
    return [min((ways[-1] for ways in _usual_ways(unit)), key=lambda way: way.deployment.bits)]


@lru_cache(maxsize=1024)
def _usual_ways(unit: Unit) -> list[list[Candidate]]:
    model, gpu = unit.records()
    measured = [series.deployment for series in unit.evidence.of_model(model) if series.plannable]
    engines = Counter(run.engine for run in measured if run.engine in _ENGINES_FOR_ANY_GPU)
    engine = engines.most_common(1)[0][0] if engines else USUAL_ENGINE
    counts = sorted({2**power for power in range(unit.gpus.bit_length())} | {unit.gpus})
    setup = Setup(model.name, gpu.name, 1, engine=engine, own=unit.evidence.has_own_rows(gpu))
    return [
        [
            Candidate(
                unit.evidence.deployment(setup._replace(gpus=count, precision=label)),
                None,
                unit.gpus // count,
            )
            for count in counts
        ]
        for label in ([checked_kind(unit.precision)] if unit.precision else _likely_precisions(unit))
    ]


def _likely_precisions(unit: Unit) -> list[str]:
    """Four bits only for a model that was published or measured so, since they can cost it quality."""
    model, gpu = unit.records()
    native = model.native_precision or "BF16"
    if kind_of(native) in ("FP4", "INT4"):
        return [native]
    measured = {series.deployment.kind for series in unit.evidence.of_model(model)}
    first = ["FP4"] if gpu.fp4_tflops and "FP4" in measured else []
    middle = ["FP8"] if gpu.fp8_tflops or gpu.fp4_tflops else [native, "INT8"]
    return [*first, *middle, *(["INT4"] if "INT4" in measured else [])]
