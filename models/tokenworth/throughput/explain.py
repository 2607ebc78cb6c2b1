"""Where a figure came from: its basis, the measured rows behind it, and the sentences that say so."""

import math
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from tokenworth.base import words
from tokenworth.case.origins import Basis, CitedRow
from tokenworth.catalog import Measurement
from tokenworth.throughput.data import Evidence, Series, distance, missing_attributes
from tokenworth.throughput.deployment import GB, Deployment, architecture_of, maker_of, weights_kind
from tokenworth.throughput.estimator import Sweep
from tokenworth.throughput.memory import RETENTION_S, footprint
from tokenworth.throughput.roofline import Floats

_MOST_SERIES = 3


class Matches(NamedTuple):
    """Two figures compare only if all five match. None where the row does not say."""

    model: bool
    precision: bool | None
    concurrency: bool | None
    input_tokens: bool | None
    output_tokens: bool | None


def matches(row: Measurement, load: Sweep) -> Matches:
    def same(stated: float | None, wanted: float) -> bool | None:
        return None if stated is None else math.isclose(stated, wanted)

    run = load.deployment
    return Matches(
        row.model == run.model.name,
        weights_kind(run.model, row.precision) == run.kind if row.precision else None,
        same(row.concurrency, load.concurrency[0]),
        same(row.input_tokens, load.shape.input_tokens),
        same(row.output_tokens, load.shape.output_tokens),
    )


def basis_of(load: Sweep) -> Basis:
    """Here and below, `load` is a sweep of one concurrency."""
    curve = load.curve_through(load.concurrency[0])
    if curve is None or load.series is None:
        return "estimated"
    if load.series.directional and not load.series.plannable_as_batch:
        return "directional"
    return "measured" if load.concurrency[0] in curve.concurrency else "interpolated"


def rows_behind(evidence: Evidence, load: Sweep) -> tuple[Measurement, ...]:
    """The points that a figure was read from; for an estimate, the nearest ones of the nearest series."""
    (concurrency,) = load.concurrency
    if curve := load.curve_through(concurrency):
        return curve.around(concurrency)
    if load.series and load.series.curves:
        curves = sorted(load.series.curves.values(), key=lambda curve: distance(curve.shape, load.shape))[:3]
    else:
        curves = [
            min(series.curves.values(), key=lambda curve: distance(curve.shape, load.shape))
            for series in _nearest_series(evidence, load.deployment)
        ]
    return tuple(row for curve in curves for row in curve.around(concurrency))


@lru_cache(maxsize=4096)
def _nearest_series(evidence: Evidence, run: Deployment) -> list[Series]:
    """Of the build that is gone by, of the same model, and of the same accelerator or else its family."""
    hardware = (
        ("", run.accelerator.name, "") if evidence.of("", run.accelerator.name) else ("", "", run.family)
    )
    built = (
        each for each in evidence.of(family=run.family) if each.curves and _same_build(each.deployment, run)
    )
    found, here = sorted(built, key=lambda each: abs(each.deployment.gpus - run.gpus))[:1], _place(run)
    for circle in ((run.model.name, "", ""), hardware):
        series, places = _citable(evidence, circle)
        if series:
            apart = (
                np.abs(places[:, :4] - here[:4]).sum(1) + (places[:, 4:-1] != here[4:]).sum(1) + places[:, -1]
            )
            found += [series[at] for at in apart.argsort(kind="stable")[: _MOST_SERIES - 1]]
    return list(dict.fromkeys(found))[:_MOST_SERIES]


def _same_build(a: Deployment, b: Deployment) -> bool:
    alike = (a.source, a.year, a.engine, a.kind) == (b.source, b.year, b.engine, b.kind)
    return alike and a.layout.everyday and architecture_of(a.model) == architecture_of(b.model)


@lru_cache(maxsize=1024)
def _citable(evidence: Evidence, circle: tuple[str, str, str]) -> tuple[list[Series], Floats]:
    """The last column puts the user's series first, and those that are not planned on later."""
    series = [each for each in evidence.of(*circle) if each.curves and not each.directional]
    places = [
        (*_place(each.deployment), 2 * (not each.plannable) - 99 * each.deployment.own) for each in series
    ]
    return series, np.array(places)


def _place(run: Deployment) -> tuple[float, ...]:
    gpu, model = run.accelerator, run.model
    sizes = (gpu.memory_bandwidth_gbs, model.active_params_b, model.total_params_b, run.gpus)
    return *map(math.log, sizes), *map(hash, (run.kind, run.engine_family, gpu.name))


def source_of(row: Measurement) -> str:
    source = row.source or ("Your own measurement" if row.own else "No source given")
    if source.startswith("InferenceX"):
        # Its licence asks this of every reproduction.
        return "SemiAnalysis InferenceX (Unofficial copy)"
    return f"{source} (the vendor's own figure)" if "vendor" in (row.flag or "") else source


@lru_cache(maxsize=4096)
def cited(row: Measurement) -> CitedRow:
    lengths = row.input_tokens and row.output_tokens and shape_words(row.input_tokens, row.output_tokens)
    details = (
        row.precision,
        row.engine,
        lengths,
        row.concurrency and f"{words.number(row.concurrency)} at once",
    )
    stated = ", ".join(str(detail) for detail in (row.title, *details) if detail)
    return CitedRow(
        summary=f"{stated}: {words.number(row.output_tps)} output tokens/s",
        kind="own" if row.own else "published",
        source=source_of(row),
        as_of=row.as_of,
        url=row.source_url,
    )


def shape_words(input_tokens: float, output_tokens: float) -> str:
    return f"{words.number(input_tokens)} in and {words.number(output_tokens)} out"


def software_words(run: Deployment) -> str:
    # Such a GPU runs as many bits in another form.
    widened = run.kind.startswith("FP") and run.arithmetic_bits > run.bits and run.precision == run.kind
    precision = f"{run.bits} bits" if widened else run.precision or "an unstated precision"
    return f"with {run.engine or 'an unnamed engine'} at {precision}"


def origin(basis: Basis, load: Sweep, rows: Sequence[Measurement]) -> str:
    software = software_words(load.deployment)
    source = "" if not rows else "you" if rows[0].own else source_of(rows[0])
    if basis == "directional":
        missing = words.listed(missing_attributes(rows[0]), "or")
        return f"A rough guide from {source}, {software}: it does not state its {missing}."
    if basis == "measured":
        return f"Measured by {source}{'' if rows[0].concurrency else ' at full load'}, {software}."
    if basis == "interpolated":
        between = words.listed([words.number(row.concurrency or 0) for row in rows])
        return f"Interpolated between runs by {source} at {between} requests at once, {software}."
    if load.series and rows:
        shape = shape_words(rows[0].input_tokens or 0, rows[0].output_tokens or 0)
        last = load.series.loads[-1]
        ended = f" They ended at {words.plural(last, 'request')} at once." * (load.concurrency[0] > last)
        where = f"on the {load.deployment.accelerator.name}"
        return f"Estimated from runs by {source} of this model {where} at {shape}, {software}.{ended}"
    return f"Estimated from the GPU's memory speed and compute{_corrected_by(load.deployment, rows)}, {software}."


def other_engine(only: str, trust: float) -> str:
    return (
        f" Such GPUs have run such a model only with {only}, so {words.percent(trust)} of the estimate is "
        "counted for this untried engine."
    )


def borrowed_build(run: Deployment, trust: float) -> str:
    return (
        f" It assumes that the software which ran {run.model.name} on the {run.accelerator.name} does as well "
        f"here. That is untried, so {words.percent(trust)} of the estimate is counted."
    )


def fallback(run: Deployment, output_tps: float, *, measured: bool) -> str:
    """What the unit gives if an untried set-up disappoints."""
    gives = f"gives about {words.number(words.rounded(output_tps))} tokens/s" if output_tps else "is too slow"
    best = f"The best set-up that has been measured on the {run.accelerator.name}"
    return f" {best if measured else 'Without that, the unit'} {gives}, so have this one measured."


def foreign_engine(evidence: Evidence, run: Deployment) -> str:
    """Empty, unless the catalog knows the engine only on other makers' hardware."""
    makers = _makers_by_engine(evidence).get(run.engine_family)
    if not (run.engine and run.sized and makers) or maker_of(run.accelerator.name) in makers:
        return ""
    return f" The catalog has no run of {run.engine} on this maker's hardware, which it may not support."


@lru_cache(maxsize=2)
def _makers_by_engine(evidence: Evidence) -> dict[str, set[str]]:
    makers = defaultdict(set)
    for series in evidence.series:
        makers[series.deployment.engine_family].add(maker_of(series.deployment.accelerator.name))
    return makers


def unused_own_runs(evidence: Evidence, model: str, accelerator: str, load: Sweep) -> str:
    """Empty, unless the user has measured this model on this GPU and the figure is not read from that."""
    planned = (each.deployment for each in evidence.of(model, accelerator) if each.plannable)
    mine = [run for run in planned if run.own]
    if not mine or (load.series and load.deployment.own):
        return ""
    return f" Your own runs, on {mine[-1].hardware} {software_words(mine[-1])}, are of another set-up."


def cache_sentence(load: Sweep, granted: float, replicas: int = 1) -> str:
    """What the memory leaves of the cached share, and which memory is assumed. Empty if nothing is cached."""
    asked, run = load.shape.cached_share, load.deployment
    if not asked:
        return ""
    host_gb = footprint(run).host_room * run.layout.copies * replicas / GB
    where = "the GPU's spare memory" + f" and {words.number(words.rounded(host_gb, 2))} GB of the CPU's" * (
        host_gb > 0
    )
    kept = f"if conversations are kept for {words.plural(RETENTION_S / 60, 'minute')} in {where}"
    if granted > asked - 0.005:
        return f" There is room for {words.percent(asked)} of the input to be cached, {kept}."
    only = words.percent(round(granted, 2))
    return f" There is room for only {only} of the input to be cached, not {words.percent(asked)}, {kept}."


def _corrected_by(run: Deployment, rows: Sequence[Measurement]) -> str:
    same = [(row.model == run.model.name, row.accelerator == run.accelerator.name) for row in rows]
    names = {
        (True, True): f"other set-ups of this model on the {run.accelerator.name}",
        (True, False): "this model on other GPUs",
        (False, True): f"other models on the {run.accelerator.name}",
    }
    found = [name for pair, name in names.items() if pair in same]
    return f", corrected by measurements of {words.listed(found) or 'other models on other GPUs'}"
