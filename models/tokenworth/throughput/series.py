"""Measurements in order: a series is one deployment, and a curve is a series at one request shape."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from tokenworth.catalog import Measurement
from tokenworth.throughput.deployments import SERVING_METHODS, Deployment, Shape


class Setup(NamedTuple):
    """What a row says of its deployment. Empty where it says nothing."""

    model: str
    accelerator: str
    gpus: int
    precision: str = ""
    engine: str = ""
    layout: str = ""
    method: str = ""
    own: bool = False


def setup_of(row: Measurement) -> Setup:
    return Setup(
        row.model, row.accelerator, row.accelerator_count, row.precision or "", row.engine or "",
        row.layout or "", row.method or "", row.own,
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


class Speed(NamedTuple):
    """A deployment under one load. The wait for the first token is NaN if nobody reported it."""

    concurrency: float
    output_tps: float
    user_tps: float
    ttft_s: float

    def towards(self, other: "Speed", share: float) -> "Speed":
        if share in (0, 1):
            return other if share else self
        return Speed(*(mine * (theirs / mine) ** share for mine, theirs in zip(self, other, strict=True)))


def speed_of(row: Measurement) -> Speed:
    """Without a measured answer speed, each request gets an even share of the total."""
    concurrency = row.concurrency or math.nan
    return Speed(
        concurrency, row.output_tps, row.user_tps or row.output_tps / concurrency, row.ttft_s or math.nan
    )


@dataclass(frozen=True, eq=False)
class Curve:
    """One row for each measured concurrency, lowest first."""

    shape: Shape
    rows: tuple[Measurement, ...]

    @cached_property
    def concurrency(self) -> list[float]:
        return [row.concurrency or 0 for row in self.rows]

    @cached_property
    def points(self) -> list[Speed]:
        return [speed_of(row) for row in self.rows]

    def at(self, concurrency: float) -> Speed:
        """On straight lines between the points on log-log axes; beyond them, the nearest point."""
        first, *others = map(speed_of, self.around(concurrency))
        if not others:
            return first
        share = math.log(concurrency / first.concurrency) / math.log(
            others[0].concurrency / first.concurrency
        )
        return first.towards(others[0], share)._replace(concurrency=concurrency)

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
        """A point that was measured twice keeps its newest row."""
        points: dict[Shape, dict[float, Measurement]] = defaultdict(dict)
        for row in sorted(self.rows, key=lambda row: row.as_of):
            if row.input_tokens and row.output_tokens and row.concurrency:
                points[Shape(row.input_tokens, row.output_tokens)][row.concurrency] = row
        return {shape: Curve(shape, tuple(by[c] for c in sorted(by))) for shape, by in points.items()}

    @cached_property
    def rows_by_load(self) -> dict[tuple[float | None, ...], list[Measurement]]:
        rows: dict[tuple[float | None, ...], list[Measurement]] = defaultdict(list)
        for row in self.rows:
            rows[row.input_tokens, row.output_tokens, row.concurrency].append(row)
        return rows

    @cached_property
    def directional(self) -> bool:
        return all(map(missing_attributes, self.rows))

    @property
    def plannable(self) -> bool:
        """Offline, speculative and prefix-cached runs are not planned on, unless the user made them."""
        run = self.deployment
        return not self.directional and (run.own or (run.layout.everyday and run.method in SERVING_METHODS))

    @cached_property
    def most_concurrency(self) -> float:
        return max(curve.concurrency[-1] for curve in self.curves.values())


def grouped(rows: Iterable[Measurement]) -> dict[Setup, list[Measurement]]:
    groups: dict[Setup, list[Measurement]] = defaultdict(list)
    for row in rows:
        groups[setup_of(row)].append(row)
    return groups


def distance(a: Shape, b: Shape) -> float:
    """How far apart two requests are, in doublings of their lengths."""
    return math.hypot(
        math.log2((1 + a.input_tokens) / (1 + b.input_tokens)), math.log2(a.output_tokens / b.output_tokens)
    )
