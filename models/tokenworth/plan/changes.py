"""What moves when a case is put on today's catalog: old beside new."""

from collections.abc import Iterator
from dataclasses import dataclass

from tokenworth import words
from tokenworth.case.options import Api, Option
from tokenworth.case.schema import Case
from tokenworth.plan.figures import in_force, tiers_of
from tokenworth.schema import fields_of


@dataclass(frozen=True)
class Change:
    where: str
    what: str
    old: str
    new: str


def changes_between(before: Case, after: Case) -> list[Change]:
    """Figures in force that differ. The cases have the same options, in the same order."""
    changes = [
        Change("Exchange rate", f"{after.currency} for 1 {code}", words.number(old, 5), words.number(new, 5))
        for code, old in before.exchange_rates.items()
        if (new := after.exchange_rates.get(code, old)) != old
    ]
    for old_option, new_option in zip(before.options, after.options, strict=True):
        was, now = dict(_figures(before, old_option)), dict(_figures(after, new_option))
        for what in was | now:
            (old_value, old_text), (new_value, new_text) = (
                side.get(what, (None, "unknown")) for side in (was, now)
            )
            if old_value != new_value:
                changes.append(Change(new_option.name, what, old_text, new_text))
    return changes


def _figures(case: Case, option: Option) -> Iterator[tuple[str, tuple[object, str]]]:
    if not option.saved:
        return
    for key in option.saved.figures:
        about, value = fields_of(type(option))[key], in_force(case, option, key).value
        yield about.label, (value, words.shown(value, about.style, case.currency))
    if isinstance(option, Api) and (tiers := tiers_of(case, option)):
        prices = (
            f"{words.price(tier.input_price, case.currency)} / {words.price(tier.output_price, case.currency)} "
            f"past {tier.above:,}"
            for tier in tiers
        )
        yield "Long-request prices", (tiers, ", ".join(prices))
    for answer in option.saved.throughput:
        text = (
            f"{words.number(answer.output_tps)} tokens/s, {answer.basis}"
            if answer.output_tps
            else answer.basis
        )
        yield f"Throughput: {answer.workload}", (text, text)
