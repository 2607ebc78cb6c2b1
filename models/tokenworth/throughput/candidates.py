"""The ways in which one unit might run a model: as someone measured it, or as an operator would set it up."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from tokenworth.catalog import Accelerator, Model
from tokenworth.throughput import explain
from tokenworth.throughput.data import OWN_SOURCE, Evidence, Series, Setup
from tokenworth.throughput.deployment import (
    GPUS_IN_A_SERVER,
    Deployment,
    Shape,
    architecture_of,
    checked_kind,
    dense_tflops,
    desktop_engine_for,
    engine_family,
    family_of,
    gpu_link_gbs,
    has_router,
    kind_of,
    needs_llama_cpp,
    plain_layout,
    stands_alone,
    weights_kind,
)
from tokenworth.throughput.estimator import WIDEST_STRAIGHT_GAP, Sweep
from tokenworth.throughput.memory import footprint, holds, too_long
from tokenworth.throughput.roofline import full_load

_USUAL_ENGINE = "vLLM"
# A sweep is gone on from to at most this many times its last load.
_FURTHEST = 16
# It is credited with this much for each doubling on the way.
_GOING_ON = 0.94
# Where the model has been measured on the GPU, a set-up that nobody has tried is credited with this much.
_UNTRIED = 0.85
# Where it has not, with this much: the best of several estimates tends to be one that errs on the high side.
_BEST_OF_ESTIMATES = 0.97
# Beside the only engine that has run the model, another is credited with this much, so it passes only poor runs.
_OTHER_ENGINE = 0.7


class Unit(NamedTuple):
    """One system or rented instance, and what it is to run. Names are the catalog's."""

    evidence: Evidence
    model: str
    accelerator: str
    gpus: int
    precision: str | None = None
    memory_gb: float | None = None

    def records(self) -> tuple[Model, Accelerator]:
        gpu = self.evidence.accelerator(self.accelerator)
        return self.evidence.model(self.model), _with_memory(gpu, self.memory_gb or gpu.memory_gb)

    def like_runs(self) -> list[Deployment]:
        model, gpu = self.records()
        return _runs_of(self.evidence, architecture_of(model), family_of(gpu))

    def allows(self, series: Series) -> bool:
        """To a GPU that must widen them anyway, all numbers of one width are alike."""
        run = series.deployment
        wanted = replace(run, precision=checked_kind(self.precision)) if self.precision else run
        alike = (run.bits, run.arithmetic_bits) == (wanted.bits, wanted.arithmetic_bits)
        alike = alike or series.may_be_at(wanted.precision)
        loads_it = run.desktop_engine or run.own or not needs_llama_cpp(self.precision)
        # Fewer than four bits cost a model much of its ability, so they must be asked for.
        intact = run.bits >= 4 or run.own or bool(self.precision)
        return run.gpus <= self.gpus and alike and loads_it and intact


class Candidate(NamedTuple):
    """The unit runs `replicas` of the deployment side by side, each on at most `most_requests`.

    `caveat` is a sentence for software that is tried in place of what was measured.
    """

    deployment: Deployment
    series: Series | None
    replicas: int
    most_requests: float = math.inf
    trust: float = 1.0
    steady: bool = False
    caveat: str = ""

    @property
    def in_one_computer(self) -> int:
        """The replicas that share a computer's requests. Linked desk-side machines each have their own."""
        return 1 if stands_alone(self.deployment.accelerator) else self.replicas

    def trusted_at_most(self, trust: float) -> "Candidate":
        return self._replace(trust=min(self.trust, trust))

    def credit(self, concurrency: float) -> float:
        """The share of its estimated speed that is planned on. What nobody has run tends to fall short."""
        last = self.series.loads[-1] if self.series and self.series.curves else math.inf
        return self.trust * (_GOING_ON ** math.log2(concurrency / last) if concurrency > last else 1.0)

    def serves(self, shape: Shape) -> bool:
        run = self.deployment
        fits = holds(run, shape) and not too_long(run, shape)
        return fits or bool(self.series and self.series.proves(run, shape))

    def sweep(self, shape: Shape) -> Sweep:
        """At doublings and the measured concurrencies, up to what the memory holds and an engine takes."""
        run, series = self.deployment, self.series
        if series and series.full_load:
            return Sweep(run, series, shape, (math.inf,))
        room = _room(run, shape)
        most = max(1.0, min(self.most_requests, room, full_load(run) * run.layout.copies) // 1)
        loads = [*(2.0**power for power in range(math.ceil(math.log2(most)))), most]
        if series:
            # Some engines hold more requests than this arithmetic allows, and their measurements show it.
            proven = max(curve.concurrency[-1] / _room(run, curve.shape) for curve in series.curves.values())
            known = series.curves[shape].concurrency if shape in series.curves else series.loads
            measured = [load for load in known if load <= room * max(1, proven) * 1.001]
            joined = [(a, b) for a, b in pairwise(measured) if b <= WIDEST_STRAIGHT_GAP * a]
            loads = sorted({*measured, *(load for load in loads if not any(a < load < b for a, b in joined))})
        return Sweep(run, series, shape, loads, self.steady)


class _Build(NamedTuple):
    """An engine, with the source and date of the runs to go by, and what a `Candidate` takes from it."""

    engine: str
    source: str
    year: float | None = None
    trust: float = 1.0
    caveat: str = ""


def candidates_for(unit: Unit, shape: Shape, *, batch: bool) -> list[Candidate]:
    """The user's own series; or else the published ones and the usual set-ups. Empty if nothing fits."""
    every = [each for each in _measured(unit) if each.serves(shape)]
    measured = [each for each in every if each.series and (batch or each.series.plannable)]
    if mine := [each for each in measured if each.deployment.own]:
        return mine
    timed = [each for each in measured if each.series and each.series.plannable]
    # A set-up that has been swept speaks for itself, but not for other software.
    swept = {_set_up(each.deployment) for each in timed if each.series and len(each.series.loads) > 1}
    usual = [
        each
        for each in usual_candidates(unit, shape)
        if (each.caveat or _set_up(each.deployment) not in swept) and each.serves(shape)
    ]
    if any(_one_busy_run(each.series) for each in timed) and stands_alone(timed[0].deployment.accelerator):
        # A computer on a desk is set up in one way, so no untried set-up goes past its working load.
        usual = [each._replace(most_requests=max(other.most_requests for other in timed)) for each in usual]
    steady = [each._replace(steady=True) for each in usual]
    if batch:
        return measured + [each.trusted_at_most(_UNTRIED if every else 1.0) for each in steady]
    # A set-up on fewer GPUs than were measured counts as it would on a smaller unit, or that could beat this one.
    fewest = min((each.deployment.gpus for each in every), default=math.inf)
    return measured + [
        each.trusted_at_most(_trust(unit, each.deployment) if each.deployment.gpus < fewest else _UNTRIED)
        for each in steady
    ]


def usual_candidates(unit: Unit, shape: Shape) -> list[Candidate]:
    """At the first likely precision that fits without spilling, or else the last that fits.

    If none does, the one candidate is the nearest miss.
    """
    fitting: list[Candidate] = []
    for ways in _usual_ways(unit):
        fitting = [way for way in ways if holds(way.deployment, shape)] or fitting
        if not all(footprint(way.deployment).spilled for way in fitting):
            break
    if fitting:
        # More servers than the model needs only add their network.
        most = max(GPUS_IN_A_SERVER, 2 * min(way.deployment.gpus for way in fitting))
        return [way for way in fitting if way.deployment.gpus <= most]
    widest = (max(ways, key=lambda way: way.deployment.gpus) for ways in _usual_ways(unit))
    return [min(widest, key=lambda way: way.deployment.bits)]


@lru_cache(maxsize=4096)
def weaker_units(unit: Unit) -> list[Unit]:
    """The same unit with each GPU of its family that is no better in any respect."""
    gpu = unit.evidence.accelerator(unit.accelerator)
    return [
        unit._replace(
            accelerator=other.name, memory_gb=unit.memory_gb and min(unit.memory_gb, other.memory_gb)
        )
        for other in unit.evidence.catalog.accelerators.values()
        if _is_weaker(other, gpu)
    ]


def stronger_units_measured(unit: Unit) -> list[Unit]:
    """The same unit with each stronger GPU of its family on which the user has run something."""
    evidence, gpu = unit.evidence, unit.evidence.accelerator(unit.accelerator)
    return [
        unit._replace(accelerator=name, memory_gb=None)
        for name in sorted(evidence.measured_by_user)
        if _is_weaker(gpu, evidence.accelerator(name))
    ]


def _usual_software(unit: Unit, kind: str) -> list[_Build]:
    """Each engine worth trying, the likeliest first."""
    evidence, gpu = unit.evidence, unit.evidence.accelerator(unit.accelerator)
    own = OWN_SOURCE * (gpu.name in evidence.measured_by_user)
    if needs_llama_cpp(unit.precision):
        return [_Build("llama.cpp", own)]
    runs, found = unit.like_runs(), list[_Build]()
    for engine, _ in Counter(run.engine for run in runs).most_common():
        found += _newest_builds([run for run in runs if run.engine == engine], gpu, kind, own)
    # That someone tried a slower kind of engine does not keep an operator from the usual kind.
    if desktop_engine := desktop_engine_for(gpu):
        tried = any(run.engine_family == engine_family(desktop_engine) for run in runs)
        return found if tried else [_Build(desktop_engine, own), *found]
    served = {run.engine_family: run.engine for run in runs if not run.desktop_engine}
    others = [
        each for each in _serving_engines(evidence, family_of(gpu)) if engine_family(each) not in served
    ]
    if not served:
        return [*(_Build(engine, own) for engine in others), *found]
    if len(served) == 1:
        # One engine's runs may show only that it was unfinished for this model.
        [only] = served.values()
        caveat = explain.other_engine(only, _OTHER_ENGINE)
        found += [_Build(engine, own, evidence.today, _OTHER_ENGINE, caveat) for engine in others]
    return found


def _newest_builds(runs: list[Deployment], gpu: Accelerator, kind: str, own: str) -> Iterator[_Build]:
    """Of one engine's runs on the family."""
    engine, runs = runs[0].engine, sorted(runs, key=lambda run: run.year, reverse=True)
    alike = [run for run in runs if run.kind == kind]
    here = [run for run in alike if run.accelerator.name == gpu.name]
    if not here:
        yield _Build(engine, own, runs[0].year)
        return
    # Its newest build on this very GPU is the best guide, whatever its faults.
    yield _Build(engine, own or here[0].source, here[0].year)
    # But the family runs the same code, so a build that only its other GPUs have had would run here too.
    untried = (
        run for run in alike if not any(each.source == run.source and each.year >= run.year for each in here)
    )
    if not here[0].own and (run := next(untried, None)):
        yield _Build(engine, run.source, run.year, _UNTRIED, explain.borrowed_build(run, _UNTRIED))


@lru_cache(maxsize=4096)
def _runs_of(evidence: Evidence, architecture: Hashable, family: str) -> list[Deployment]:
    """A model's later versions run on the same kernels."""
    runs = (each.deployment for each in evidence.of(family=family) if each.curves)
    return [
        run
        for run in runs
        if run.engine and run.layout.everyday and architecture_of(run.model) == architecture
    ]


def _trust(unit: Unit, run: Deployment) -> float:
    """Attention is run in parallel where that was found to pay, so those runs flatter it for other models."""
    doubted = run.layout.data_parallel_attention and run.engine not in _in_parallel(unit.evidence, unit.model)
    return _UNTRIED if doubted else _BEST_OF_ESTIMATES


@lru_cache(maxsize=256)
def _in_parallel(evidence: Evidence, model: str) -> set[str]:
    runs = (each.deployment for each in evidence.of(model))
    return {run.engine for run in runs if run.layout.data_parallel_attention and run.layout.everyday}


@lru_cache(maxsize=64)
def _serving_engines(evidence: Evidence, family: str) -> list[str]:
    """The usual one, and those with which someone has served on these GPUs, as a maker's own suits only some."""
    runs = (each.deployment for each in evidence.of(family=family) if each.plannable)
    seen = (run.engine for run in runs if run.engine and not (run.desktop_engine or has_router(run.engine)))
    return list(dict.fromkeys((_USUAL_ENGINE, *seen)))


def _one_busy_run(series: Series | None) -> bool:
    """That is no sweep, but the working load that its maker chose."""
    return series is not None and len(series.loads) == 1 and series.loads[0] > 1


def _set_up(run: Deployment) -> object:
    return run.engine, run.kind, run.layout


def _is_weaker(gpu: Accelerator, other: Accelerator) -> bool:
    if gpu is other or not gpu.family or gpu.family != other.family:
        return False
    return all(mine <= theirs for mine, theirs in zip(_ratings(gpu), _ratings(other), strict=True))


def _ratings(gpu: Accelerator) -> tuple[float, ...]:
    link = 0 if stands_alone(gpu) else gpu_link_gbs(gpu)
    return gpu.memory_gb, gpu.memory_bandwidth_gbs, link, *(dense_tflops(gpu, bits) for bits in (4, 8, 16))


def _with_memory(gpu: Accelerator, memory_gb: float) -> Accelerator:
    return gpu if memory_gb == gpu.memory_gb else replace(gpu, memory_gb=memory_gb)


def _room(run: Deployment, shape: Shape) -> float:
    return max(1.0, footprint(run).requests(shape)) * run.layout.copies if run.sized else 1e9


@lru_cache(maxsize=4096)
def _measured(unit: Unit) -> list[Candidate]:
    gpu, found = unit.records()[1], []
    for series in unit.evidence.of(unit.model, unit.accelerator):
        run = series.deployment
        if series.plannable_as_batch and series.curves and unit.allows(series):
            most = series.loads[-1] * (1 if _one_busy_run(series) else _FURTHEST)
            run = replace(run, accelerator=gpu) if unit.memory_gb else run
            found.append(Candidate(run, series, unit.gpus // run.gpus, most))
    return found


@lru_cache(maxsize=4096)
def _usual_ways(unit: Unit) -> list[list[Candidate]]:
    model = unit.records()[0]
    kinds = [weights_kind(model, checked_kind(unit.precision))] if unit.precision else _likely_kinds(unit)
    return [list(_ways_at(unit, kind)) for kind in kinds]


def _ways_at(unit: Unit, kind: str) -> Iterator[Candidate]:
    model, gpu = unit.records()
    label = model.native_precision or kind if kind == kind_of(model.native_precision) else kind
    for engine, source, year, trust, caveat in _usual_software(unit, kind):
        for count, layout in _layouts(model, gpu, unit.gpus, engine, plain_only=bool(caveat)):
            setup = Setup(model.name, gpu.name, count, label, engine, layout, source=source)
            run = unit.evidence.deployment(setup, year, gpu)
            yield Candidate(run, None, unit.gpus // count, trust=trust, caveat=caveat)


def _layouts(
    model: Model, gpu: Accelerator, gpus: int, engine: str, *, plain_only: bool
) -> Iterator[tuple[int, str]]:
    for count in sorted({2**power for power in range(gpus.bit_length())} | {gpus}):
        yield count, plain_layout(model, count, engine)
        in_a_server = not stands_alone(gpu) and engine_family(engine) != "llama.cpp"
        if count > 1 and model.experts and model.experts % count == 0 and in_a_server and not plain_only:
            yield count, f"TP{count} EP{count} DPA"


def _likely_kinds(unit: Unit) -> list[str]:
    """Four bits only for a model that was published or measured so, since they can cost it quality."""
    model, gpu = unit.records()
    native = weights_kind(model, None)
    if native in ("FP4", "INT4"):
        # Four-bit integers are converted where the GPU multiplies FP4, and that has been seen to work.
        converted = gpu.fp4_tflops and any(run.kind == "FP4" for run in unit.like_runs())
        return ["FP4" if converted else native]
    measured = {series.deployment.kind for series in unit.evidence.of(model.name)}
    if gpu.fp4_tflops and "FP4" in measured:
        return ["FP4"]
    if not measured & {"FP4", "INT4"}:
        return ["FP8"]
    return ["INT4"] if desktop_engine_for(gpu) else ["FP8", "INT4"]
