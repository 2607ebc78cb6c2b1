"""Why a unit has its speed: its speed curve, its bottlenecks, and what would make it give more."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from tokenworth.base import words
from tokenworth.case.origins import SavedQuestion
from tokenworth.catalog import Catalog, Measurement
from tokenworth.errors import InputError
from tokenworth.throughput.data import Curve, Speed, distance, missing_attributes
from tokenworth.throughput.deployment import GB, TERA, Deployment, Shape, cpu_link_gbs
from tokenworth.throughput.estimator import Estimate, estimator_of
from tokenworth.throughput.memory import Fit, fit_of, footprint
from tokenworth.throughput.operating_point import Limits, Plan, for_unit, plans_for
from tokenworth.throughput.roofline import Loads, full_load, predict, specs_of

Limit = Literal["compute", "memory", "second memory", "link", "storage", "software", "network"]
# Measured by StorageReview on a DGX Station, and assumed for every system.
STORAGE_GIB_S = 13.1
_WORTH_SAYING = 1.05
_POINTS_ON_A_CURVE = 28
_MOST_DIRECTIONAL_ROWS = 4


@dataclass(frozen=True)
class Bottlenecks:
    """Each limit is the output tokens a second if nothing else took time; None for a part that takes none.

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


def load_s(weights_gb: float) -> float:
    return weights_gb * GB / (STORAGE_GIB_S * 2**30)


def bottlenecks_of(run: Deployment, shape: Shape, estimate: Estimate, replicas: int = 1) -> Bottlenecks:
    """`estimate` is that of all the replicas together. The time model says how its time divides."""
    speed, gpu, shape = estimate.speed, run.accelerator, shape._replace(cached_share=estimate.cached_share)
    concurrency = math.inf if math.isnan(speed.concurrency) else speed.concurrency / replicas
    parts = predict(specs_of([run], [0]), Loads(*np.array([[*shape, concurrency]], float).T)).parts
    fixed, weights, second, cache, compute, exchange, reading = (
        (np.array(parts) / np.sum(parts)).ravel().tolist()
    )
    second_gbs = gpu.second_tier_bandwidth_gbs or 0
    shares: dict[Limit, float] = {
        "compute": compute + reading,
        "memory": weights + cache,
        "second memory": second,
        "network": exchange,
        # The second memory is read through the link, so the two take their time together.
        "link": min(1.0, second * second_gbs / cpu_link_gbs(gpu)),
        "storage": 0.0,
        "software": fixed,
    }
    writing_tflops = speed.output_tps / compute_ceiling_tps(run.model.active_params_b, 1)
    return Bottlenecks(
        speed.output_tps,
        {name: speed.output_tps / share if share else None for name, share in shares.items()},
        rated_tflops=run.peak_tflops * run.gpus * replicas,
        writing_tflops=writing_tflops,
        reading_tflops=writing_tflops * shape.input_tokens * (1 - shape.cached_share) / shape.output_tokens,
        load_s=load_s(footprint(run).weights / GB),
        spill_slowdown=1 / (1 - second * (1 - second_gbs / gpu.memory_bandwidth_gbs)) if second else None,
    )


class Lever(NamedTuple):
    """`gain` is the output of each GPU over today's; None if the unit cannot serve the workload today."""

    change: str
    output_tps: float
    gain: float | None


@dataclass(frozen=True)
class Profile:
    """Speeds are for the whole unit."""

    question: SavedQuestion
    catalog: Catalog
    plan: Plan

    @property
    def chosen(self) -> Speed | None:
        return self._for_unit(self.plan.estimate).speed if self.plan.estimate else None

    @cached_property
    def curve(self) -> list[Estimate]:
        """From one request at once to the most that is planned on. Empty if not even one can run."""
        candidate, shape = self.plan.candidate, self.plan.load.shape
        if candidate.series and not (candidate.series.curves and candidate.series.plannable_as_batch):
            candidate = candidate._replace(series=None)
        if not candidate.serves(shape):
            return []
        corners = candidate.sweep(shape).concurrency
        if math.isinf(corners[0]):
            corners = [self.plan.estimate.speed.concurrency if self.plan.estimate else 1]
        return self._at(sorted({*corners, *np.geomspace(1, corners[-1], _POINTS_ON_A_CURVE)[:-1].tolist()}))

    @property
    def measured_curve(self) -> Curve | None:
        """The planned series' curve that is nearest in shape."""
        series = self.plan.candidate.series
        curves = series.curves.values() if series and not series.full_load else ()
        return min(curves, key=lambda curve: distance(curve.shape, self.plan.load.shape), default=None)

    @property
    def directional_rows(self) -> list[Measurement]:
        """Loosely described figures of this model on this GPU, to be shown beside those that were used."""
        run = self.plan.deployment
        pair = estimator_of(self.catalog).evidence.of(run.model.name, run.accelerator.name)
        rows = (row for series in pair if series.directional for row in series.rows)
        return [row for row in rows if missing_attributes(row) and row not in self.plan.rows][
            :_MOST_DIRECTIONAL_ROWS
        ]

    @property
    def fit(self) -> Fit | None:
        return fit_of(self.plan.deployment, self.plan.load.shape) if self.plan.deployment.sized else None

    @cached_property
    def bottlenecks(self) -> Bottlenecks | None:
        """At the operating point; for a unit that is too slow, at one request on each copy."""
        plan = self.plan
        estimate = self._for_unit(plan.estimate) if plan.estimate else next(iter(self.curve), None)
        if estimate is None or not plan.deployment.sized:
            return None
        return bottlenecks_of(plan.deployment, plan.load.shape, estimate, plan.candidate.replicas)

    @property
    def why_no_more_requests(self) -> str:
        """What stops the plan from taking on more requests at once."""
        speed, candidate = self.chosen, self.plan.candidate
        if speed is None or self.plan.basis == "directional":
            return ""
        if self.plan.held_by == "min_user_tps":
            return "With more requests at once, answers would be slower than you ask for."
        if self.plan.held_by == "max_ttft_s":
            return "With more requests at once, the wait would be longer than you allow."
        if self.fit and speed.concurrency >= self.fit.most_requests * candidate.replicas:
            return "The memory holds no more requests of this length."
        if speed.concurrency >= candidate.most_requests * candidate.replicas:
            return "Too little has been measured to plan on a heavier load."
        run = candidate.deployment
        if speed.concurrency >= full_load(run) * run.layout.copies // 1 * candidate.replicas:
            return "An engine is assumed to take no more requests at once."
        return "More requests at once would give no more."

    @property
    def levers(self) -> list[Lever]:
        """Only those that help, the best first."""
        q, now = self.question, self.chosen.output_tps if self.chosen else None
        changed = {
            change: q.model_copy(update=update)
            for change, update in _changes(q, self.plan.deployment).items()
        }
        found = self._heavier_load()
        for (change, other), plan in zip(
            changed.items(), plans_for(list(changed.values()), self.catalog), strict=True
        ):
            if plan.estimate:
                output_tps = for_unit(plan.estimate, plan.candidate.replicas, 1 - q.derating).speed.output_tps
                found.append(
                    Lever(
                        change,
                        output_tps,
                        now and output_tps / now * q.accelerator_count / other.accelerator_count,
                    )
                )
        helping = (lever for lever in found if lever.gain is None or lever.gain >= _WORTH_SAYING)
        return sorted(helping, key=lambda lever: -(lever.gain or lever.output_tps))

    def _heavier_load(self) -> list[Lever]:
        """What twice the requests might give, where only the lack of a measurement holds the plan back."""
        now, fit, candidate = self.chosen, self.fit, self.plan.candidate
        if not (
            now
            and fit
            and candidate.most_requests <= now.concurrency / candidate.replicas <= fit.most_requests / 2
        ):
            return []
        more = self._at([2 * candidate.most_requests])[0].speed
        change = f"Have it measured at {words.number(round(more.concurrency))} requests at once"
        keeps_limits = Limits(self.question.min_user_tps, self.question.max_ttft_s).kept_by(more)
        return [Lever(change, more.output_tps, more.output_tps / now.output_tps)] * keeps_limits

    def _at(self, loads: list[float]) -> list[Estimate]:
        found = estimator_of(self.catalog).estimates([self.plan.load._replace(concurrency=loads)])
        return [self._for_unit(each, self.plan.candidate.credit(each.speed.concurrency)) for each in found]

    def _for_unit(self, estimate: Estimate, credit: float = 1.0) -> Estimate:
        return for_unit(estimate, self.plan.candidate.replicas, credit * (1 - self.question.derating))


def profile_of(question: SavedQuestion, catalog: Catalog) -> Profile | None:
    """None if the catalog lacks the model or the accelerator, as it may where the throughput is typed."""
    try:
        return Profile(question, catalog, plans_for([question], catalog)[0])
    except InputError:
        return None


def _changes(q: SavedQuestion, run: Deployment) -> dict[str, dict[str, object]]:
    changes: dict[str, dict[str, object]] = {
        "Send half as much with each request": {"input_tokens": q.input_tokens / 2},
    }
    if q.min_user_tps:
        changes[f"Accept answers at {words.number(q.min_user_tps / 2)} tokens/s"] = {
            "min_user_tps": q.min_user_tps / 2
        }
    if q.max_ttft_s:
        changes[f"Accept a wait of {words.plural(2 * q.max_ttft_s, 'second')}"] = {
            "max_ttft_s": 2 * q.max_ttft_s
        }
    if q.min_user_tps or q.max_ttft_s:
        changes["Run the work as a batch, with nobody waiting"] = {"min_user_tps": None, "max_ttft_s": None}
    if q.cached_share < 0.5:
        changes["Begin requests alike, so that half of each is cached"] = {"cached_share": 0.5}
    if run.bits > 4:
        narrower = "FP8" if run.bits > 8 else "FP4" if run.accelerator.fp4_tflops else "INT4"
        changes[f"Run the model at {narrower}, if its answers stay good enough"] = {"precision": narrower}
    memory = footprint(run)
    if memory.spilled or memory.room <= 0:
        count = 2 * q.accelerator_count
        changes[f"Spread the model over {count} × {run.accelerator.name}"] = {"accelerator_count": count}
    return changes
