"""A catalog's measurements in order: a series is one source's runs of one deployment, a curve those at one shape."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import median
from typing import NamedTuple

from tokenworth.base import words
from tokenworth.catalog import Accelerator, Catalog, Measurement, Model
from tokenworth.errors import InputError, suggestion
from tokenworth.throughput.deployment import FULL_LOAD, SERVING_METHODS, Deployment, Shape, kind_of
from tokenworth.throughput.memory import footprint, narrower

OWN_SOURCE = "own"
_SIZE = re.compile(r"(?<![a-z\d.])(\d{1,4}(?:\.\d+)?)b(?![a-z])")
_ACTIVE_SIZE = re.compile(r"(?<![a-z\d])a(\d{1,4}(?:\.\d+)?)b(?![a-z])")
_VERSION = re.compile(r"(?<=\d)\.\d+")


class Setup(NamedTuple):
    """What a row says of its deployment. Empty where it says nothing."""

    model: str
    accelerator: str
    gpus: int
    precision: str = ""
    engine: str = ""
    layout: str = ""
    method: str = ""
    source: str = ""


def setup_of(row: Measurement) -> Setup:
    return Setup(
        row.model, row.accelerator, row.accelerator_count, row.precision or "", row.engine or "",
        row.layout or "", row.method or "", OWN_SOURCE if row.own else row.source or "unnamed",
    )  # fmt: skip


def missing_attributes(row: Measurement) -> list[str]:
    """A row that lacks any is directional. Users know the precision of their own runs."""
    stated = {
        "precision": row.precision or row.own,
        "requests at once": row.concurrency,
        "request length": row.input_tokens,
        "answer length": row.output_tokens,
    }
    return [name for name, value in stated.items() if not value]


@lru_cache(maxsize=4096)
def year_of(measured_on: str | None) -> float | None:
    parts = (measured_on or "")[:10].split("-")
    if not all(part.isdecimal() for part in parts):
        return None
    year, month, day = (*map(int, parts), 0, 0)[:3]
    return year + ((month or 7) - 1 + (day or 15) / 31) / 12


def distance(a: Shape, b: Shape) -> float:
    """How far apart two requests are, in doublings of their lengths."""
    return math.hypot(
        math.log2((1 + a.input_tokens) / (1 + b.input_tokens)), math.log2(a.output_tokens / b.output_tokens)
    )


class Speed(NamedTuple):
    """A deployment under one load. A figure that nobody reported is NaN."""

    concurrency: float
    output_tps: float
    user_tps: float
    ttft_s: float


def speed_of(row: Measurement) -> Speed:
    """Without a measured answer speed, each request gets an even share of the total, less its wait."""
    concurrency, wait_s = row.concurrency or math.nan, row.ttft_s or math.nan
    token_s = concurrency / row.output_tps
    waiting_s = min(wait_s / row.output_tokens, 0.9 * token_s) if row.ttft_s and row.output_tokens else 0.0
    return Speed(concurrency, row.output_tps, row.user_tps or 1 / (token_s - waiting_s), wait_s)


@dataclass(frozen=True, eq=False)
class Curve:
    """One row for each measured concurrency, lowest first. A full load counts as an infinite one."""

    shape: Shape
    rows: tuple[Measurement, ...]

    @cached_property
    def concurrency(self) -> list[float]:
        return [row.concurrency or math.inf for row in self.rows]

    @cached_property
    def points(self) -> list[Speed]:
        return [speed_of(row) for row in self.rows]

    def around(self, concurrency: float) -> tuple[Measurement, ...]:
        """The row at this concurrency, or those on either side of it."""
        after = bisect_left(self.concurrency, concurrency)
        if after < len(self.rows) and self.concurrency[after] == concurrency:
            return (self.rows[after],)
        return self.rows[max(0, after - 1) : after + 1]


@dataclass(frozen=True, eq=False)
class Series:
    setup: Setup
    deployment: Deployment
    rows: tuple[Measurement, ...]

    @cached_property
    def curves(self) -> dict[Shape, Curve]:
        """A point that was measured twice keeps its newest row, and of one day's the best."""
        points: dict[Shape, dict[float, Measurement]] = defaultdict(dict)
        for row in sorted(self.rows, key=lambda row: (row.as_of, row.output_tps)):
            load = math.inf if self.full_load else row.concurrency
            if row.input_tokens and row.output_tokens and load:
                points[Shape(row.input_tokens, row.output_tokens)][load] = row
        return {shape: Curve(shape, tuple(by[c] for c in sorted(by))) for shape, by in points.items()}

    @cached_property
    def rows_by_load(self) -> dict[tuple[float | None, ...], list[Measurement]]:
        rows: dict[tuple[float | None, ...], list[Measurement]] = defaultdict(list)
        for row in self.rows:
            rows[row.input_tokens, row.output_tokens, row.concurrency].append(row)
        return rows

    @cached_property
    def full_load(self) -> bool:
        """Whether every request was queued at once, so that there is no concurrency to state."""
        return self.deployment.method == FULL_LOAD and not any(row.concurrency for row in self.rows)

    @cached_property
    def loads(self) -> list[float]:
        """Every concurrency that was measured, lowest first."""
        return sorted({load for curve in self.curves.values() for load in curve.concurrency})

    @cached_property
    def directional(self) -> bool:
        return all(map(missing_attributes, self.rows))

    @cached_property
    def plannable(self) -> bool:
        """Offline, speculative and prefix-cached runs are not planned on, unless the user made them."""
        run = self.deployment
        return not self.directional and (run.own or (run.layout.everyday and run.method in SERVING_METHODS))

    @cached_property
    def plannable_as_batch(self) -> bool:
        run = self.deployment
        return self.plannable or bool(
            run.method == FULL_LOAD and run.layout.everyday and self.curves and (run.precision or run.own)
        )

    def may_be_at(self, precision: str) -> bool:
        """A user's run that names no precision stands for any at which the weights fit: files seldom name one."""
        run = self.deployment
        if self.setup.precision or not (run.own and kind_of(precision)):
            return False
        asked = replace(run, precision=precision)
        return asked.bits <= run.bits or footprint(asked).room > 0

    def proves(self, run: Deployment, shape: Shape) -> bool:
        """A request no longer than one that was measured, on as much memory, is known to fit."""
        if run.accelerator.memory_gb < self.deployment.accelerator.memory_gb:
            return False
        length = shape.input_tokens + shape.output_tokens
        return any(length <= ran.input_tokens + ran.output_tokens for ran in self.curves)


class Evidence:
    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        groups: dict[Setup, list[Measurement]] = defaultdict(list)
        for row in catalog.measurements:
            groups[setup_of(row)].append(row)
        self._models = {
            name.casefold(): _stand_in_model(name, catalog)
            for name in sorted({setup.model for setup in groups} - catalog.models.keys())
        }
        self._accelerators = {
            name.casefold(): Accelerator(name=name, memory_gb=200, memory_bandwidth_gbs=2000)
            for name in sorted({setup.accelerator for setup in groups} - catalog.accelerators.keys())
        }
        self.series = [
            Series(setup, self._as_run(setup, rows), tuple(rows)) for setup, rows in groups.items()
        ]
        self._circles: dict[tuple[str, ...], list[Series]] = defaultdict(list)
        for series in self.series:
            for circle in _circles(series.deployment):
                self._circles[circle].append(series)
        self._middle_years: dict[tuple[str, ...], float] = {}
        self.measured_by_user = {
            each.deployment.accelerator.name for each in self.series if each.deployment.own
        }
        self.today = year_of(catalog.as_of.isoformat()) or 0.0
        for run, year in [(s.deployment, self._usual_year(s.deployment)) for s in self.series]:
            run.year = run.year or year

    def model(self, name: str) -> Model:
        found = self._models.get(name.casefold()) or self.catalog.find_model(name)
        if found is None:
            hint = suggestion(name, self.catalog.models) or " Add it to your catalog."
            raise InputError(f'"{name}" is not a model in the catalog.{hint}')
        return found

    def accelerator(self, name: str) -> Accelerator:
        found = self._accelerators.get(name.casefold()) or self.catalog.find_accelerator(name)
        if found is None:
            systems = (
                each for each in self.catalog.systems.values() if name.casefold() in each.name.casefold()
            )
            inside = words.listed(sorted({f'"{each.accelerator}"' for each in systems}), "or")
            hint = f" Did you mean {inside}?" if inside else suggestion(name, self.catalog.accelerators)
            hint = hint or " Add it to your catalog."
            raise InputError(f'"{name}" is not an accelerator in the catalog.{hint}')
        return found

    def of(self, model: str = "", accelerator: str = "", family: str = "") -> list[Series]:
        """The series of a model, of an accelerator or a family of them, or of both. Names are the catalog's."""
        return self._circles.get((model, accelerator, family, ""), [])

    def deployment(
        self, setup: Setup, year: float | None = None, gpu: Accelerator | None = None
    ) -> Deployment:
        """Where the date is not given, it is the middle one of the most similar series."""
        run = self._as_stated(setup, year)
        run.accelerator = gpu or run.accelerator
        run.year = run.year or self._usual_year(run)
        return run

    def _as_run(self, setup: Setup, rows: list[Measurement]) -> Deployment:
        """A user's run that names no precision had the widest at which the memory holds what it served."""
        run = self._as_stated(setup, year_of(max(row.as_of for row in rows)))
        if run.own and run.sized and not run.precision:
            return next(
                (each for each in (run, *narrower(run)) if all(_has_room(each, row) for row in rows)), run
            )
        return run

    def _as_stated(self, setup: Setup, year: float | None) -> Deployment:
        model, gpu = self.model(setup.model), self.accelerator(setup.accelerator)
        return Deployment(
            model, gpu, setup.gpus, setup.precision, setup.engine, setup.layout, setup.method or "serving",
            setup.source, year or 0.0, setup.source == OWN_SOURCE,
            sized=model.name in self.catalog.models and gpu.name in self.catalog.accelerators,
        )  # fmt: skip

    def _usual_year(self, run: Deployment) -> float:
        return next((year for circle in _circles(run) if (year := self._middle_year(circle))), 0.0)

    def _middle_year(self, circle: tuple[str, ...]) -> float:
        if circle not in self._middle_years:
            years = [each.deployment.year for each in self._circles.get(circle, ()) if each.deployment.year]
            self._middle_years[circle] = median(years) if years else 0.0
        return self._middle_years[circle]


def _has_room(run: Deployment, row: Measurement) -> bool:
    """For the requests that were being answered at once; any others were in a queue."""
    at_once = row.output_tps / row.user_tps / run.layout.copies if row.user_tps else 1
    return footprint(run).requests(Shape(row.input_tokens or 1, row.output_tokens or 1)) >= at_once


def _circles(run: Deployment) -> Iterator[tuple[str, ...]]:
    """Ever wider sets of like measurements."""
    model, gpu, family, engine = run.model.name, run.accelerator.name, run.family, run.engine_family
    if engine:
        yield model, gpu, "", engine
        yield model, "", family, engine
    yield model, gpu, "", ""
    yield model, "", family, ""
    yield model, "", "", ""
    yield "", gpu, "", ""
    yield "", "", family, ""
    yield "", "", "", ""


def _stand_in_model(name: str, catalog: Catalog) -> Model:
    """For a model that has measurements but no row: another version of it, or the sizes in its name."""
    folded = name.casefold()
    for known in catalog.models.values():
        if _VERSION.sub("", known.name.casefold()) == _VERSION.sub("", folded) and not _SIZE.search(folded):
            return replace(known, name=name, context_limit=None)
    size, active_size = _SIZE.search(folded), _ACTIVE_SIZE.search(folded)
    total = max(0.1, float(size[1])) if size else 120.0
    active = max(0.1, float(active_size[1])) if active_size else total if size else 10.0
    layers = round(20 * total**0.25)
    return Model(
        name=name,
        total_params_b=total,
        active_params_b=active,
        layers=layers,
        kv_bytes_per_token=layers * 1024,
    )
