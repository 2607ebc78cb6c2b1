"""One unit's operating point: the most that a competent operator gets from it while users keep their speed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenworth.base import words
from tokenworth.case.origins import Basis, SavedQuestion, SavedThroughput
from tokenworth.catalog import Catalog, Measurement
from tokenworth.throughput import explain
from tokenworth.throughput.candidates import (
    Candidate,
    Unit,
    candidates_for,
    stronger_units_measured,
    usual_candidates,
    weaker_units,
)
from tokenworth.throughput.data import Speed, distance, missing_attributes, speed_of
from tokenworth.throughput.deployment import Deployment, Shape
from tokenworth.throughput.estimator import DIRECTIONAL_SPREAD, Estimate, Estimator, Sweep, estimator_of
from tokenworth.throughput.memory import too_big, too_long
from tokenworth.throughput.roofline import Floats, Indices

# In logs: another GPU's figure says only what this one gives at least, or at most.
_SPREAD_OF_A_BOUND = 0.1
# In logs: a set-up that nobody has run may not work as well as its like.
_SPREAD_IF_UNTRIED = 0.15
# In doublings: 1,000 tokens stand for 1,024, but 512 do not.
_SAME_SHAPE = 0.5
_MOST_LEVERAGE = 3.0
# An untried layout that passes the measured ones by more than this factor says what they give.
_WORTH_SAYING = 1.15
_MOST_PLANS_KEPT = 8192
# A request that waits this share of its own time for others to be read is being served, and not queued.
_SHARE_FOR_OTHERS = 0.25

HeldBy = Literal["min_user_tps", "max_ttft_s"] | None


class Limits(NamedTuple):
    min_user_tps: float | None = None
    max_ttft_s: float | None = None

    def kept_by(self, speed: Speed) -> bool:
        """A figure that is unknown breaks no limit."""
        return not (speed.user_tps < (self.min_user_tps or 0) or speed.ttft_s > (self.max_ttft_s or math.inf))


class _Task(NamedTuple):
    """The limits are those before derating."""

    unit: Unit
    shape: Shape
    limits: Limits


class _Choice(NamedTuple):
    """Figures are for one replica. If no load keeps the limits, they are the quickest candidate's for one user.

    `fallback_tps` is the whole unit's, from the measured candidates, or else from those without a caveat.
    """

    candidate: Candidate
    load: Sweep
    estimate: Estimate
    keeps_limits: bool
    lone_wait_s: float
    held_by: HeldBy
    leverage: float
    fallback_tps: float
    fallback_measured: bool

    @property
    def is_users(self) -> bool:
        return bool(self.candidate.deployment.own and self.candidate.series)

    @property
    def unit_tps(self) -> float:
        return self.estimate.speed.output_tps * self.candidate.replicas * self.keeps_limits


@dataclass(frozen=True)
class Plan:
    """How the unit runs the workload. `estimate` is for one replica before derating; None if it cannot.

    `candidate` may be on another GPU of the family than `deployment`. `lone_wait_s` is the wait on an idle replica,
    and `held_by` the limit that more requests would break.
    """

    deployment: Deployment
    candidate: Candidate
    load: Sweep
    basis: Basis
    reason: str
    estimate: Estimate | None = None
    rows: tuple[Measurement, ...] = ()
    lone_wait_s: float = 0.0
    held_by: HeldBy = None


def for_unit(estimate: Estimate, replicas: int, kept: float) -> Estimate:
    """One replica's figures as those of the whole unit, at this share of their speed."""
    concurrency, output_tps, user_tps, ttft_s = estimate.speed
    speed = Speed(concurrency * replicas, output_tps * replicas * kept, user_tps * kept, ttft_s / kept)
    most_tps, least_tps = (each * replicas * kept for each in (estimate.most_tps, estimate.least_tps))
    return estimate._replace(speed=speed, most_tps=most_tps, least_tps=least_tps)


def operating_point(question: SavedQuestion, workload: str, catalog: Catalog) -> SavedThroughput:
    """Raises `InputError` for an unknown model, accelerator or precision."""
    return operating_points([question], workload, catalog)[0]


def operating_points(
    questions: Sequence[SavedQuestion], workload: str, catalog: Catalog
) -> list[SavedThroughput]:
    """As `operating_point`, and several times quicker than asking one at a time."""
    plans = plans_for(questions, catalog)
    return [_saved(question, workload, plan) for question, plan in zip(questions, plans, strict=True)]


def fits(question: SavedQuestion, catalog: Catalog) -> bool:
    """Whether the unit's memory holds the model and one request, at any speed. It learns nothing, so it is quick."""
    unit, shape, limits = _task(estimator_of(catalog), question)
    return bool(candidates_for(unit, shape, batch=not any(limits)))


def plans_for(questions: Sequence[SavedQuestion], catalog: Catalog) -> list[Plan]:
    estimator = estimator_of(catalog)
    kept = _plans_kept(estimator)
    plans = {question: kept[question] for question in questions if question in kept}
    tasks = {question: _task(estimator, question) for question in questions if question not in plans}
    floors, caps = (
        {task: [task._replace(unit=each) for each in others(task.unit)] for task in tasks.values()}
        for others in (weaker_units, stronger_units_measured)
    )
    choices = _choices(estimator, list(dict.fromkeys(chain(floors, *floors.values(), *caps.values()))))
    best = {
        task: found for task in floors if (found := _in_family_order(task, floors[task], caps[task], choices))
    }
    spreads = dict(zip(best, estimator.spreads([choice.load for choice in best.values()]), strict=True))
    for question, task in tasks.items():
        plan = _planned(task, best[task], spreads[task], question) if task in best else _unfit(task)
        plans[question] = _loosely(task, plan) if question.allow_directional else plan
    if len(kept) > _MOST_PLANS_KEPT:
        kept.clear()
    kept.update(plans)
    return [plans[question] for question in questions]


@lru_cache(maxsize=2)
def _plans_kept(_: Estimator) -> dict[SavedQuestion, Plan]:
    return {}


def _task(estimator: Estimator, q: SavedQuestion) -> _Task:
    evidence, kept = estimator.evidence, 1 - q.derating
    names = evidence.model(q.model).name, evidence.accelerator(q.accelerator).name
    return _Task(
        Unit(evidence, *names, q.accelerator_count, q.precision, q.memory_gb),
        Shape(q.input_tokens, q.output_tokens, q.cached_share),
        # A derated unit is slower for each user too.
        Limits(q.min_user_tps and q.min_user_tps / kept, q.max_ttft_s and q.max_ttft_s * kept),
    )


def _in_family_order(
    task: _Task, weaker: Sequence[_Task], stronger: Sequence[_Task], choices: dict[_Task, _Choice]
) -> _Choice | None:
    """The user's own run; or else at least what weaker GPUs give, and at most what the user got from stronger ones."""
    own = choices.get(task)
    if own and own.is_users:
        return own
    floors = (each for each in map(choices.get, weaker) if each and each.keeps_limits)
    best = max(filter(None, (own, *floors)), key=lambda each: each.unit_tps, default=None)
    caps = (each for each in map(choices.get, stronger) if each and each.is_users)
    return best and min((best, *caps), key=lambda each: each.unit_tps)


def _choices(estimator: Estimator, tasks: Sequence[_Task]) -> dict[_Task, _Choice]:
    """For each task that fits, the candidate and load that give most within its limits."""
    tried = {
        task: found
        for task in tasks
        if (found := candidates_for(task.unit, task.shape, batch=not any(task.limits)))
    }
    if not tried:
        return {}
    entries = [
        (task, each, each.sweep(task.shape)) for task, candidates in tried.items() for each in candidates
    ]
    sizes = [len(sweep.concurrency) for _, _, sweep in entries]
    entry_of = np.repeat(np.arange(len(entries)), sizes)
    replicas, sharing, least_tps, most_s = np.array([
        (each.replicas, each.in_one_computer, task.limits.min_user_tps or 1e-30, task.limits.max_ttft_s or 1e30)
        for task, each, _ in entries
    ]).T[:, entry_of]  # fmt: skip
    credit = np.array([each.credit(load) for _, each, sweep in entries for load in sweep.concurrency])
    table = np.array(estimator.speeds([sweep for _, _, sweep in entries]))
    table[1:4] *= credit, credit, 1 / credit
    margins = np.log((table[2] / least_tps, most_s / table[3]))
    reached, allowed = _within_limits(table, margins, entry_of, sharing)
    unit_tps, starts = reached[1] * replicas * allowed, np.cumsum([0, *sizes]).tolist()
    most_of_each = np.maximum.reduceat(unit_tps, starts[:-1]).tolist()
    choices, first = {}, 0
    for task, candidates in tried.items():
        start, end, alone = (
            starts[first],
            starts[first + len(candidates)],
            starts[first : first + len(candidates)],
        )
        at = start + int(unit_tps[start:end].argmax())
        if not allowed[at]:
            at = alone[int(margins[:, alone].min(0).argmax())]
        entry = entry_of[at]
        _, candidate, sweep = entries[entry]
        *speed, cached_share, most_tps = (reached if allowed[at] else table)[:, at].tolist()
        load = sweep._replace(
            concurrency=sweep.concurrency if math.isinf(sweep.concurrency[0]) else speed[:1]
        )
        estimate = Estimate(Speed(*speed), 0, cached_share, most_tps)
        # The loads of the sweep that the chosen one lies between.
        below = at + (at + 1 < starts[entry + 1] and speed[0] == table[0, at + 1])
        step = slice(below, min(below + 2, starts[entry + 1]))
        held_by = _held_by(table[:, step], margins[:, step]) if allowed[at] else None
        leverage = _leverage(table[:, step]) if held_by == "min_user_tps" else 1.0
        fallback = _fallback(candidates, most_of_each[first : first + len(candidates)])
        lone_wait_s = float(table[3, starts[entry]])
        choices[task] = _Choice(
            candidate, load, estimate, bool(allowed[at]), lone_wait_s, held_by, leverage, *fallback
        )
        first += len(candidates)
    return choices


def _fallback(candidates: Sequence[Candidate], unit_tps: Sequence[float]) -> tuple[float, bool]:
    gives = list(zip(candidates, unit_tps, strict=True))
    measured = [tps for each, tps in gives if each.series]
    return max(measured or [tps for each, tps in gives if not each.caveat], default=0.0), bool(measured)


def _held_by(step: Floats, margins: Floats) -> HeldBy:
    """The first limit to be broken on the way to a heavier load that would give more."""
    if step[1, -1] <= step[1, 0]:
        return None
    speed, wait = (a / (a - b) if a >= 0 > b else math.inf for a, b in margins.tolist())
    return "min_user_tps" if speed < wait else "max_ttft_s" if wait < math.inf else None


def _leverage(step: Floats) -> float:
    """How many times an error in time counts where answer speed is the limit: slower also means fewer requests."""
    gained, lost = np.log(step[1:3, 1] / step[1:3, 0]).tolist()
    return 1 + min(_MOST_LEVERAGE - 1, float(abs(gained / lost)))


def _within_limits(
    table: Floats, margins: Floats, sweep_of: Indices, sharing: Floats
) -> tuple[Floats, NDArray[np.bool_]]:
    """From each load to the next of its sweep, on a straight line on log-log axes: the best point within the limits.

    It is at a whole number of requests for the `sharing` replicas together. `margins` says in logs by how much each
    limit is kept. Also returns whether there is such a point.
    """
    at = np.arange(len(sweep_of))
    following = np.where(np.append(sweep_of[1:] == sweep_of[:-1], False), at + 1, at)
    before, after = margins, margins[:, following]
    crossing = before / np.where(before == after, 1, before - after)
    start = np.where(before < 0, np.where(after < 0, np.inf, crossing), 0).max(0)
    end = np.where((before >= 0) & (after < 0), crossing, 1).min(0)
    load, span = table[0] * sharing, np.log(table[0, following] / table[0])
    for share, to_whole in ((start, np.ceil), (end, np.floor)):
        inside = (share > 0) & (share < 1)
        whole = to_whole((load[inside] * np.exp(share[inside] * span[inside])).round(6))
        share[inside] = (np.log(np.maximum(1, whole) / load[inside]) / span[inside]).clip(0, 1)
    allowed = start <= end
    share = np.where(allowed, np.where(table[1, following] > table[1], end, start), 0)
    between = table.copy()
    between[:4] *= (table[:4, following] / table[:4]) ** share
    between[0] = (between[0] * sharing).round() / sharing
    between[4] += (table[4, following] - table[4]) * share
    between[5] = np.maximum(table[5], table[5, following])
    return np.where(share == 1, table[:, following], np.where(share == 0, table, between)), allowed


def _planned(task: _Task, choice: _Choice, spread: float, question: SavedQuestion) -> Plan:
    candidate, load, estimate = choice.candidate, choice.load, choice.estimate
    run, kept = candidate.deployment, 1 - question.derating
    if not choice.keeps_limits:
        alone = for_unit(estimate, 1, kept).speed
        return _on_own_gpu(
            task.unit, Plan(run, candidate, load, "does not fit", _too_slow(run, alone, question))
        )
    basis, rows = explain.basis_of(load), explain.rows_behind(task.unit.evidence, load)
    reason = explain.origin(basis, load, rows)
    if candidate.caveat or choice.unit_tps > _WORTH_SAYING * choice.fallback_tps:
        reason += candidate.caveat or " This way of running it is untried."
        reason += explain.fallback(run, choice.fallback_tps * kept, measured=choice.fallback_measured)
    if candidate.caveat and choice.fallback_tps:
        estimate = estimate._replace(least_tps=choice.fallback_tps / candidate.replicas)
    reason += explain.unused_own_runs(task.unit.evidence, run.model.name, task.unit.accelerator, load)
    if basis == "estimated":
        spread = math.hypot(spread * choice.leverage, 0 if candidate.series else _SPREAD_IF_UNTRIED)
    estimate = estimate._replace(spread=spread)
    return _on_own_gpu(
        task.unit,
        Plan(run, candidate, load, basis, reason, estimate, rows, choice.lone_wait_s, choice.held_by),
    )


def _on_own_gpu(unit: Unit, plan: Plan) -> Plan:
    """A plan that was made for another GPU of the family, as this unit's."""
    gpu, other = unit.records()[1], plan.deployment.accelerator
    if other.name == gpu.name:
        return plan
    estimate = plan.estimate and plan.estimate.widened(_SPREAD_OF_A_BOUND)
    if any(each.accelerator == other.name for each in weaker_units(unit)):
        bound = f"at least what the weaker {other.name} does"
    else:
        bound = f"at most what you measured on the stronger {other.name}"
        # It may well be slower by as much as its memory is.
        estimate = estimate and estimate._replace(
            most_tps=estimate.speed.output_tps,
            least_tps=estimate.low * gpu.memory_bandwidth_gbs / other.memory_bandwidth_gbs,
        )
    return replace(
        plan, deployment=replace(plan.deployment, accelerator=gpu), basis="estimated" if estimate else plan.basis,
        reason=f"It gives {bound}, so that GPU's figure is used. {plan.reason}", estimate=estimate,
    )  # fmt: skip


def _unfit(task: _Task) -> Plan:
    nearest = usual_candidates(task.unit, task.shape)[0]
    run = nearest.deployment
    reason = too_long(run, task.shape) or too_big(run, task.shape)
    return Plan(run, nearest, Sweep(run, None, task.shape, (1,)), "does not fit", reason)


def _loosely(task: _Task, plan: Plan) -> Plan:
    """On a figure that does not say how it was measured, if one states nothing against the question."""
    unit, shape, limits = task
    found = [
        (Candidate(series.deployment, series, unit.gpus // series.deployment.gpus), row)
        for series in unit.evidence.of(unit.model, unit.accelerator)
        if unit.allows(series) and series.deployment.layout.everyday
        for row in series.rows
        if missing_attributes(row) and limits.kept_by(speed_of(row))
        if distance(Shape(row.input_tokens or shape[0], row.output_tokens or shape[1]), shape) <= _SAME_SHAPE
    ]
    if not found:
        return plan
    candidate, row = max(found, key=lambda pair: (pair[1].own, pair[0].replicas * pair[1].output_tps))
    if plan.estimate and (series := plan.candidate.series):
        # It replaces a well-described series only to fill in a full load of this shape that nobody timed.
        untimed = not limits.min_user_tps or series.loads == [1]
        if not (
            untimed and plan.basis == "estimated" and row.input_tokens and row.own >= series.deployment.own
        ):
            return plan
    load = Sweep(candidate.deployment, None, shape._replace(cached_share=0), (row.concurrency or math.inf,))
    reason, estimate = explain.origin("directional", load, [row]), Estimate(speed_of(row), DIRECTIONAL_SPREAD)
    return Plan(candidate.deployment, candidate, load, "directional", reason, estimate, (row,))


def _saved(question: SavedQuestion, workload: str, plan: Plan) -> SavedThroughput:
    if plan.estimate is None:
        return SavedThroughput(workload=workload, question=question, basis=plan.basis, reason=plan.reason)
    replicas = plan.candidate.replicas
    unit = for_unit(plan.estimate, replicas, 1 - question.derating)
    known: dict[str, Any] = {
        name: None if math.isnan(figure) else figure for name, figure in unit.speed._asdict().items()
    }
    answer = SavedThroughput(
        workload=workload, question=question, basis=plan.basis, reason="", low=unit.low, high=unit.high,
        cached_share=unit.cached_share if question.cached_share else None,
        rows=tuple(map(explain.cited, plan.rows)), **known,
    )  # fmt: skip
    served = _served_at_once(plan, plan.estimate.speed, question)
    cached = explain.cache_sentence(plan.load, unit.cached_share, replicas)
    reason = f"{plan.reason} {_load_sentence(plan, answer, served)}{cached}"
    return answer.model_copy(update={"served_at_once": served, "reason": reason})


def _served_at_once(plan: Plan, replica: Speed, q: SavedQuestion) -> float | None:
    """The unit's requests at once. With no longest wait, less those that only sit in a queue."""
    served = replica.concurrency
    if not q.max_ttft_s and replica.user_tps > 0:
        slowest = min(replica.user_tps, (q.min_user_tps or math.inf) / (1 - q.derating))
        token_s = 1 / slowest + plan.lone_wait_s / q.output_tokens
        served = min(served, (1 + _SHARE_FOR_OTHERS) * replica.output_tps * token_s)
    if math.isnan(served):
        return None
    sharing = plan.candidate.in_one_computer
    return round(max(1.0, served) * sharing, 9) // 1 * (plan.candidate.replicas // sharing)


def _load_sentence(plan: Plan, answer: SavedThroughput, served: float | None) -> str:
    if served is None or answer.user_tps is None:
        return "How fast it answers each user is unknown."
    replicas, derating = plan.candidate.replicas, answer.question.derating
    copies = f"runs {replicas} copies on {words.plural(plan.deployment.gpus, 'GPU')} apiece, and " * (
        replicas > 1
    )
    load = f"{words.plural(served, 'request')} at once at {words.number(answer.user_tps)} tokens/s each"
    # A run at full load states neither figure.
    serves = "is estimated to serve" if math.isinf(plan.load.concurrency[0]) else "serves"
    return f"It {copies}{serves} {load}{f', derated by {words.percent(derating)}' if derating else ''}."


def _too_slow(run: Deployment, alone: Speed, q: SavedQuestion) -> str:
    start = f"Even for one user, {run.model.name} on {run.hardware} {explain.software_words(run)}"
    if q.min_user_tps and alone.user_tps < q.min_user_tps:
        # Rounded down, so that it never reads as the speed that was asked for.
        speed = words.number(math.floor(alone.user_tps * 10) / 10 or alone.user_tps)
        return (
            f"{start} writes only about {speed} tokens/s, less than the "
            f"{words.number(q.min_user_tps)} that you ask for. Accept a slower answer, run the work as a "
            "batch, or choose GPUs with faster memory or a smaller model."
        )
    return (
        f"{start} takes about {words.number(alone.ttft_s, 2)} seconds to start an answer, more than the "
        f"{words.number(q.max_ttft_s or 0)} that you allow. Allow a longer wait, shorten the requests, "
        "or choose GPUs with more compute."
    )
