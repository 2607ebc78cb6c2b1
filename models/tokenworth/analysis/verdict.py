"""The answer, as sentences that a finance director could read aloud, and its four figures."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from tokenworth.analysis.break_even import AT_A_GLANCE, Volumes, monthly_costs, winning_volumes
from tokenworth.analysis.cautions import Caution, beside_the_verdict, cautions
from tokenworth.analysis.comparison import Comparison, Result, cheapest
from tokenworth.analysis.explain import reference
from tokenworth.analysis.risk import RiskReport, chance_in_words, risk, win_in_words
from tokenworth.analysis.sensitivity import Sensitivity, sensitivities
from tokenworth.base import words
from tokenworth.base.paths import value_at
from tokenworth.case.calendar import month_name
from tokenworth.case.cost_lines import CostLine
from tokenworth.case.options import Today
from tokenworth.case.suppliers import served_by, suppliers_of
from tokenworth.ledger.formula import Input, Named
from tokenworth.resolve.figures import model_of
from tokenworth.resolve.rules import ABILITY_MARGIN, ability_serving

# The share of futures in which the advice falls short.
_WORTH_A_WARNING = 0.1
# How far under the planned speed its likely range may reach without a word.
_ROUGH_SPEED = 0.4
_WEAKER = ", with a weaker model than today's"
_NO_OTHER = "No other option here meets the demand and may be chosen."


@dataclass(frozen=True)
class KeyFigure:
    key: Literal["a year", "per million", "up front", "payback"]
    label: str
    text: str
    caption: str
    explain: str | None = None
    brief: str = ""  # the caption without a name, for a narrow place


@dataclass(frozen=True)
class Verdict:
    """`certainty`, `chance_best`, `cautions` and `notes` are empty in a `first_verdict`."""

    headline: str
    reasons: str
    figures: list[KeyFigure]
    certainty: str = ""
    chance_best: float | None = None
    cautions: Sequence[Caution] = ()  # at most two, for beside it
    notes: Sequence[Caution] = ()  # the rest

    @property
    def detail(self) -> str:
        return f"{self.reasons} {self.certainty}".strip()

    @property
    def sentence(self) -> str:
        return f"{self.headline} {self.detail}".strip()


def verdict(
    comparison: Comparison, drawn: RiskReport | None = None, also: Sequence[Caution] = (),
    what_if: Callable[[Comparison], list[Sensitivity]] = sensitivities,
) -> Verdict:  # fmt: skip
    """`drawn` and `what_if` save working those out again; `also` are cautions from elsewhere."""
    if (best := comparison.best) is None:
        return first_verdict(comparison)
    drawn = drawn or risk(comparison)
    rival = drawn.rival if drawn.is_close and drawn.rival and drawn.rival.chance_cheapest else None
    first = first_verdict(comparison, is_close=rival is not None)
    ranked = sorted([*also, *cautions(comparison)], key=lambda each: -each.worth)
    beside, headline, certainty = beside_the_verdict(comparison, ranked), first.headline, []
    if drawn.chance_best is not None:
        chance = win_in_words(drawn.chance_best)
        if rival:
            either, other = (_advice(comparison, each) for each in (best, rival.result))
            if either.endswith(_WEAKER) and rival.result.model == best.model:
                other = other.replace(_WEAKER, ", with the same model")
            headline = f"Close call: {words.uncapitalised(either)}, or {words.uncapitalised(other)}."
            certainty += [
                f"The chance of being cheapest is {chance} for the first "
                f"and {chance_in_words(rival.chance_cheapest)} for the second.",
                _what_decides(comparison, what_if(comparison), rival.result),
            ]
        else:
            among = " of those allowed" * (cheapest(comparison.options) is not best)
            certainty += [f"The chance that this choice proves the cheapest{among} is {chance}."]
        if (short := drawn.options[best.index].chance_short) > _WORTH_A_WARNING:
            subject = "the first" if rival else "it"
            certainty += [f"The chance that {subject} falls short of the demand is {chance_in_words(short)}."]
    elif len(comparison.options) > 1 and not best.is_baseline:
        certainty += [_NO_OTHER]
    return replace(
        first, headline=headline, certainty=" ".join(filter(None, certainty)), chance_best=drawn.chance_best,
        cautions=beside, notes=[each for each in ranked if each not in beside],
    )  # fmt: skip


def first_verdict(comparison: Comparison, *, is_close: bool = False, at_once: bool = False) -> Verdict:
    """The part that needs no draws. Only the headline names the advice, and if it `is_close` it names two.

    `at_once` leaves out the break-even volume too, to keep up with typing.
    """
    best = comparison.best
    if best is None:
        reasons = " ".join(f"{each.name}: {each.obstacle}" for each in comparison.options[:2])
        return Verdict("No option can be chosen.", reasons, [])
    choice = "the first" if is_close else "this choice"
    weaker = _cheaper_but_weaker(comparison, best, choice)
    subject = words.capitalised(choice) if weaker or is_close else "It"
    cost = (
        _staying(comparison, subject, at_once) if best.is_baseline else _changing(comparison, best, subject)
    )
    scores = "" if weaker and best.ability else _scores(comparison, best)
    sentences = (weaker, cost, scores, _unsure_speed(best))
    figures = key_figures(comparison, best)
    return Verdict(_headline(comparison, best), " ".join(filter(None, sentences)), figures)


def volumes_in_words(volumes: Volumes, most: int = 3) -> str:
    """'236 million to 243 million, and above 736 million'"""
    # One too narrow to show in three digits is no use to a reader.
    ranges = [(start, end) for start, end in volumes if end is None or words.count(start) != words.count(end)]
    parts = [
        ("at any volume" if not start else f"above {words.count(start)}")
        if end is None
        else (f"{words.count(start)} to {words.count(end)}" if start else f"up to {words.count(end)}")
        for start, end in ranges or volumes
    ]
    if len(parts) > most:
        parts = [*parts[: most - 1], words.plural(len(parts) - most, "more range"), parts[-1]]
    return words.listed(parts) or "at no volume"


def _headline(comparison: Comparison, best: Result) -> str:
    advice = _advice(comparison, best)
    if not best.option.is_bought and any(each.option.is_bought for each in comparison.candidates):
        # A weaker model has to be in the first sentence.
        return f"{advice}, and don't buy." if is_weaker(comparison, best) else f"Don't buy. {advice}."
    return f"{advice}."


def _advice(comparison: Comparison, result: Result) -> str:
    if result is comparison.today:
        return f"Stay with {_spoken(result)}"
    case, option = comparison.case, result.option
    units, spares = result.starting_units, getattr(option, "spare_units", 0)
    advice = f"{option.verb} {f'{units:,} × ' * (units > 1)}{result.name}"
    advice += f", {'one as a spare' if spares == 1 else f'{spares:,} as spares'}" * (0 < spares < units)
    if len(served := [each.name for each in served_by(case, option)]) < len(case.workloads):
        scope = f" for {words.listed(served) or 'no workload'}"
        advice = advice.removesuffix(scope) + scope
    advice += f" from {month_name(case, option.start_month)}" if option.start_month > 1 else ""
    return advice + _WEAKER * is_weaker(comparison, result)


def replaced_ability(comparison: Comparison, result: Result) -> float | None:
    """Of the ablest supplier whose work it takes over."""
    return ability_serving(comparison.case, served_by(comparison.case, result.option))


def is_weaker(comparison: Comparison, result: Result) -> bool:
    now, today = result.ability, replaced_ability(comparison, result)
    return now is not None and today is not None and now < today - ABILITY_MARGIN


def _scores(comparison: Comparison, best: Result) -> str:
    model, today = best.model, replaced_ability(comparison, best)
    if best is comparison.today or model is None or _keeps_the_model(comparison, best):
        return ""
    subject = f"The {'new ' * bool(today)}model{_unless_named(best, f', {model},')}"
    if best.ability is None:
        return f"{subject} has no ability score: try it on your own work." if today else ""
    against = f", against today's {today:.0f}" if today else ""
    return f"{subject} scores {best.ability:.0f} for ability{against}."


def _keeps_the_model(comparison: Comparison, best: Result) -> bool:
    case = comparison.case
    same = all(model_of(case, each) == best.model for each in suppliers_of(case))
    return same and replaced_ability(comparison, best) is not None


def _unless_named(result: Result, about_its_model: str) -> str:
    return about_its_model if result.model and result.model not in result.name else ""


def _cheaper_but_weaker(comparison: Comparison, best: Result, choice: str) -> str:
    """With every score that matters, so that none needs a sentence of its own."""
    bars = comparison.ledger.book.bars
    weak = cheapest(
        each for each in comparison.options if each.name in bars and bars[each.name].code == "ability"
    )
    if weak is None or (less := best.present_cost - weak.present_cost) < 0.5:
        return ""
    if best.ability is None:
        against = f"the {comparison.case.search.min_ability:.0f} needed"
    elif best is comparison.today:
        against = f"today's {best.ability:.0f}"
    else:
        against = f"{best.ability:.0f} for {choice}{_unless_named(best, f' ({best.model})')}"
        against += f" and {today:.0f} today" if (today := replaced_ability(comparison, best)) else ""
    return (
        f"{weak.name} would cost {comparison.rounded_money(less)} less, but "
        f"{_unless_named(weak, f'its model, {weak.model}, ')}scores {weak.ability:.0f} for ability, against {against}."
    )


def _unsure_speed(best: Result) -> str:
    if asked := next((each.question for each in best.throughput if each.never_measured), None):
        return f"The speed is an estimate: the model has never been measured on the {asked.accelerator}."
    short = max(
        (1 - each.low / each.output_tps for each in best.throughput if each.low and each.output_tps),
        default=0,
    )
    rough = f"The speed is a rough estimate, and could well be {words.percent(round(short, 1))} lower."
    return rough if short > _ROUGH_SPEED else ""


def _what_decides(comparison: Comparison, what_if: list[Sensitivity], rival: Result) -> str:
    """The nearest change to one input at which the rival wins. A cost that both bear would change for both."""
    assert comparison.best
    ours, theirs = (
        {(line.name, line.amount) for line in each.option.costs} for each in (comparison.best, rival)
    )

    def is_shared(source: Named) -> bool:
        line = value_at(comparison.case, source.path[:-1]) if isinstance(source, Input) else None
        return isinstance(line, CostLine) and (line.name, line.amount) in ours & theirs

    apart = (each for each in what_if if not any(map(is_shared, each.lever.inputs)))
    for each in sorted(apart, key=lambda each: each.distance):
        for flip, side in ((each.below, "below"), (each.above, "above")):
            if flip and flip.winner is rival:
                figure = each.lever.shown(flip.value, comparison.case.currency)
                return f"What decides is {each.lever.noun}: {side} {figure}, the second would win."
    return ""


def _spoken(result: Result) -> str:
    return "today's suppliers" if isinstance(result.option, Today) else result.name


def _staying(comparison: Comparison, subject: str, at_once: bool) -> str:
    best, rival, today = comparison.best, comparison.challenger, comparison.stated_output
    assert best
    if rival is None:
        cost = f"{comparison.rounded_money(best.present_cost)} over {_period(comparison)}"
        return f"{subject} costs {cost}. {_NO_OTHER}"
    if rival.present_cost - best.present_cost < 0.5:
        return f"{rival.name} would cost the same."
    extra = (
        f"{comparison.rounded_money(rival.present_cost - best.present_cost)} more over {_period(comparison)}"
    )
    if at_once:
        return f"{rival.name} would cost {extra}."
    volumes = winning_volumes(comparison, rival, AT_A_GLANCE)
    ahead = [each for each in volumes if each[0] > today]
    if ahead:
        start, end = ahead[0]
        when = f"It {'' if end is None else 'first '}becomes cheaper above {words.count(start)} output tokens a month"
        winner = _winner_at(comparison, start)
        when += "." if winner in (rival, best) else f", but by then {winner.name} is cheaper still."
    elif volumes:
        when = f"It is cheaper only below {words.count(volumes[-1][1] or today)} output tokens a month."
    elif needed := _out_of_reach(rival):
        when = f"No volume makes it cheaper: it must be {needed[0]} busy to win, and your hours reach only {needed[1]}."
    else:
        when = "No volume makes it cheaper."
    return f"{rival.name} would cost {extra}. {when}"


def _winner_at(comparison: Comparison, volume: float) -> Result:
    costs = monthly_costs(comparison, np.array([volume]))[:, 0]
    return min((each for each in comparison.options if each.allowed), key=lambda each: costs[each.index])


def _out_of_reach(result: Result) -> tuple[str, str] | None:
    """The break-even and the reachable utilisation, if the first lies beyond the second."""
    needed, reachable = result["break_even_utilisation"], result["reachable_utilisation"]
    return (
        (words.percent(needed), words.percent(reachable))
        if needed and reachable and needed > reachable
        else None
    )


def _changing(comparison: Comparison, best: Result, subject: str) -> str:
    baseline, saving = comparison.baseline, best["npv"] or 0.0
    assert baseline
    amount = f"{comparison.rounded_money(abs(saving))} {'less' if saving >= 0 else 'more'}"
    text = f"{subject} costs {amount} than {_spoken(baseline)} over {_period(comparison)}"
    if abs(saving) < 0.5:
        return f"{subject} costs the same as {_spoken(baseline)}."
    if saving < 0:
        book = comparison.ledger.book
        barred = book.barred_supplier if isinstance(baseline.option, Today) else None
        why = (barred or baseline.option).reason.rstrip(".")
        why = words.uncapitalised(why) if baseline.name in book.bars else why
        return f"{text}, but {barred.name if barred else 'that'} is ruled out{f' ({why})' * bool(why)}."
    month, when = best["payback_month"], partial(month_name, comparison.case)
    if best.outlay and (early := best.early_payback):
        again = f"It catches up in {when(early[0])}, falls behind again in {when(early[1])}"
        return f"{text}. {again}, and " + (
            f"pays for itself for good in {when(month)}." if month else "ends behind in cash."
        )
    return (
        f"{text} and pays for itself in {when(month)}."
        if month and best.option.on_premises and best.outlay
        else f"{text}."
    )


def key_figures(comparison: Comparison, best: Result) -> list[KeyFigure]:
    """All four are the advised option's."""
    rival, currency = (
        comparison.challenger if best.is_baseline else comparison.baseline,
        comparison.case.currency,
    )

    def against(
        key: Literal["a year", "per million"], label: str, show: Callable[[Result], str]
    ) -> KeyFigure:
        caption = f"against {show(rival)} for {_spoken(rival)}" if rival else best.name
        explain = reference(best, "present_cost" if key == "a year" else "levelised_per_million_output")
        whose = "today" if rival is comparison.today else "for the alternative"
        brief = f"against {show(rival)} {whose}" if rival else "the only option"
        return KeyFigure(key, label, show(best), caption, explain, brief)

    def per_million(result: Result) -> str:
        return words.rounded_price(result["levelised_per_million_output"] or 0, currency)

    return [
        against("a year", "A year, all in", lambda each: comparison.rounded_money(each.yearly_cost or 0)),
        against("per million", "Per million output tokens", per_million),
        _up_front_figure(comparison, best),
        _payback_figure(comparison, best),
    ]


def _up_front_figure(comparison: Comparison, best: Result) -> KeyFigure:
    if not best.outlay:
        return KeyFigure("up front", "Up front", "Nothing", "it is paid for as it runs")
    assert best.lines
    caption = f"before it starts in {month_name(comparison.case, best.first_month)}"
    explain = reference(best, best.lines.cash.paid_out)
    return KeyFigure("up front", "Up front", comparison.rounded_money(best.outlay), caption, explain)


def _payback_figure(comparison: Comparison, best: Result) -> KeyFigure:
    figure = partial(KeyFigure, "payback", "Payback")
    if best.is_baseline or not best.outlay:
        why_not = "it is the baseline" if best.outlay else "no outlay to earn back"
        return figure(words.UNKNOWN, "nothing changes" if best is comparison.today else why_not)
    month, explain = best["payback_month"], reference(best, "payback_month")
    if month is None:
        return figure(f"Not in {_period(comparison)}", "counting cash alone", explain)
    if month == 0:
        return figure("At once", "it is never behind", explain)
    caption = f"{words.plural(max(month - best.first_month + 1, 0), 'month')} after it starts"
    if early := best.early_payback:
        caption = f"for good; first in {month_name(comparison.case, early[0])}"
    return figure(words.capitalised(month_name(comparison.case, month)), caption, explain)


def _period(comparison: Comparison) -> str:
    return words.duration(comparison.case.finance.months)
