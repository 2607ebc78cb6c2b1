"""What else a reader should know about the verdict, each with the money that it is worth."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tokenworth.analysis.comparison import Comparison, Result, cheapest
from tokenworth.analysis.variants import cheapest_able_api, cost_with, on_demand_instead
from tokenworth.base import words
from tokenworth.base.schema import fields_of, keys_tagged
from tokenworth.case.calendar import month_name, month_number
from tokenworth.case.options import Machine, OnPremises, Option, Rent, Seats, Today, overflow_of
from tokenworth.case.schema import PREMISES
from tokenworth.case.suppliers import served_by
from tokenworth.resolve.figures import amount, in_force, typed_for_another_question
from tokenworth.resolve.rules import location_of, place_name
from tokenworth.resolve.starting import EIGHT_BITS, FOUR_BITS
from tokenworth.resolve.starting_costs import is_assumed

# A saving under this share of the advice's cost is not worth a line beside the verdict.
_WORTH_SAYING = 0.02
_FIRST_MONTHS = 6
_HARDWARE = {"accelerator", "memory_gb"}


@dataclass(frozen=True)
class Caution:
    """`worth` is the present value at stake, and infinite where an input is probably wrong."""

    text: str
    worth: float = 0.0
    is_risk: bool = True  # and not a way to spend less


def cautions(comparison: Comparison) -> list[Caution]:
    """Those worth the most money first."""
    checks = (
        _today_falls_short, _left_where_it_may_not_be,
        _steep_growth, _seats_for_other_people, _old_throughput, _price_of_other_hardware, _costs_at_zero,
        _cheaper_but_ruled_out, _another_model, _retirement, _closing_value, _commitment, _lowest_offer,
        _given_back_at_night, _at_four_bits, _no_fallback, _old_prices, _todays_bill, _mostly_assumed,
        _more_seats_than_sold, _seats_given_up, _measured_unlike,
    )  # fmt: skip
    best = comparison.best
    savings = (_cheaper_but_ruled_out, _another_model, _lowest_offer, _given_back_at_night, _at_four_bits)
    found = (
        [replace(each, is_risk=check not in savings) for check in checks for each in check(comparison, best)]
        if best
        else []
    )
    return sorted(found, key=lambda each: -each.worth)


def beside_the_verdict(comparison: Comparison, ranked: list[Caution]) -> list[Caution]:
    least = _WORTH_SAYING * abs(comparison.best.present_cost) if comparison.best else 0
    return [each for each in ranked if each.worth > least][:2]


def zero_costs(comparison: Comparison, result: Result) -> list[str]:
    """The costs of running a machine that stand at zero for this option, and so flatter it."""
    option, case = result.option, comparison.case
    about, paid = fields_of(type(option)), [line for line in option.costs if line.amount * line.quantity > 0]
    wanted = {
        "staff": any(line.every != "once" for line in paid),
        "set-up": any(line.every == "once" for line in paid),
    }
    zeros = [noun for noun, given in wanted.items() if option.has_units and not given]
    for key in keys_tagged(type(option), "cost"):
        if not any(amount(case, option, each) for each in (key, *about[key].replaces)):
            zeros.append(about[key].noun)
    if option.on_premises:
        if not any(line.every != "once" and line.follows_units for line in paid):
            zeros.append("rack space and licences")
        drawn = case.finance.electricity_price and amount(case, option, "load_w")
        zeros += ["electricity"] if not drawn else ["cooling"] if case.finance.pue == 1 else []
        zeros += [] if case.finance.discount_rate else ["the cost of capital"]
    return zeros


def can_be_asked(comparison: Comparison, result: Result) -> bool:
    """Where it keeps the data. A provider that also lists the model inside the rule has already answered."""
    bar, offer = comparison.ledger.book.bars.get(result.name), (result.provider, result.model)
    answered = result.provider and any((each.provider, each.model) == offer for each in comparison.candidates)
    return bar is not None and bar.code == "unknown location" and not answered


def _today_falls_short(comparison: Comparison, best: Result) -> Iterator[Caution]:
    if (today := comparison.today) and not today.feasible:
        yield Caution(
            f"{today.name}, which you use today, is not in the comparison. {today.obstacle}", math.inf
        )


def _left_where_it_may_not_be(comparison: Comparison, best: Result) -> Iterator[Caution]:
    case, book = comparison.case, comparison.ledger.book
    moving = served_by(case, best.option)
    for supplier in (each for each in book.suppliers if each.name in book.bars):
        if left := [each.name for each in served_by(case, supplier) if each not in moving]:
            text = f"{words.listed(left)} would stay with {supplier.name}, which is ruled out."
            yield Caution(f"{text} {supplier.reason}", math.inf)


def _steep_growth(comparison: Comparison, best: Result) -> Iterator[Caution]:
    """A growth of 3 may be meant, so it cannot be refused as a mistyped 3%."""
    case = comparison.case
    growth = max(case.demand.growth if each.growth is None else each.growth for each in case.workloads)
    if growth > 1:
        times = words.count((1 + growth) ** ((case.finance.months - 1) / 12))
        text = f"Growth is {words.percent(growth)} a year, so the last month has {times} times the first's demand."
        yield Caution(text, math.inf)


def _seats_for_other_people(comparison: Comparison, best: Result) -> Iterator[Caution]:
    for option in comparison.case.options:
        if seats := getattr(option, "seats", None):
            people = max((each.people or 0 for each in served_by(comparison.case, option)), default=0)
            if seats < people:
                text = f"{option.name} has {words.number(seats)} seats for {words.number(people)} people."
                yield Caution(text, math.inf)


def _old_throughput(comparison: Comparison, best: Result) -> Iterator[Caution]:
    for result in comparison.options:
        if isinstance(result.option, Machine) and typed_for_another_question(comparison.case, result.option):
            yield Caution(
                f"The throughput of {result.name} was typed for other hardware, or another model, "
                "request length or answer speed. Check that it still holds.",
                math.inf,
            )


def _price_of_other_hardware(comparison: Comparison, best: Result) -> Iterator[Caution]:
    for option in comparison.case.options:
        listed = option.saved.figures if isinstance(option, Machine) and option.saved else {}
        prices = keys_tagged(type(option), "price")
        if not listed.keys() & prices or any(getattr(option, key) is not None for key in prices):
            continue
        if any(_differs(getattr(option, key), listed[key].value) for key in listed.keys() & _HARDWARE):
            text = f"{option.name} has the catalog's price for other hardware than you typed. Type its own price."
            yield Caution(text, math.inf)


def _differs(typed: float | str | None, listed: float | str) -> bool:
    if isinstance(typed, str) and typed != listed:
        from tokenworth.catalog import load_catalog

        typed = getattr(load_catalog().find_accelerator(typed), "name", typed)
    return typed not in (None, listed)


def _measured_unlike(comparison: Comparison, best: Result) -> Iterator[Caution]:
    """Or the machine that the user took the trouble to measure loses for that alone."""

    def on_own_runs(result: Result) -> bool:
        return {row.kind for answer in result.throughput for row in answer.rows} == {"own"}

    rival = cheapest(filter(on_own_runs, comparison.candidates))
    if rival and any(answer.rows for answer in best.throughput) and not on_own_runs(best):
        yield Caution(
            f"{rival.name} is costed on your own benchmark, and {best.name} on published ones, which may be "
            "better tuned. Have both measured alike.",
            rival.present_cost - best.present_cost,
        )


def _costs_at_zero(comparison: Comparison, best: Result) -> Iterator[Caution]:
    """Only where they flatter the advice could they turn it."""
    for result in _leading(comparison):
        if labels := zero_costs(comparison, result):
            text = f"Counted as zero: {words.listed(labels)} for {result.name}."
            yield Caution(text, math.inf if result is best else 0)


def _cheaper_but_ruled_out(comparison: Comparison, best: Result) -> Iterator[Caution]:
    """A weaker model is in the verdict itself."""
    location = location_of(comparison.case)
    codes = {name: bar.code for name, bar in comparison.ledger.book.bars.items()}
    ruled_out = [
        each
        for each in comparison.options
        if not each.allowed and codes.get(each.name) not in ("ability", "withdrawn")
    ]
    to_ask = cheapest(each for each in ruled_out if can_be_asked(comparison, each))
    for barred in dict.fromkeys(filter(None, (cheapest(ruled_out), to_ask))):
        extra = best.present_cost - barred.present_cost
        money = comparison.rounded_money(extra) if extra >= 0.5 else ""
        if money and barred is to_ask and location:
            who = "Staying with today's suppliers" if isinstance(barred.option, Today) else barred.name
            text = f"{who} costs {money} less, but is not known to keep the data in {place_name(location)}"
            yield Caution(f"{text}: ask them.", extra)
        elif money and codes.get(barred.name) in ("location", "unknown location") and location:
            where = "on your own machines" if location == PREMISES else f"in {place_name(location)}"
            # Against the baseline, the verdict has said so.
            worth = 0 if barred.is_baseline else extra
            why = ", which may send it elsewhere" * (codes[barred.name] != "location")
            yield Caution(f"Keeping the data {where} costs {money} more than {barred.name}{why}.", worth)
        elif money:
            why = f" ({barred.option.reason})" if barred.option.reason else ""
            yield Caution(f"Ruling out {barred.name}{why} costs {money}.", extra)


def _another_model(comparison: Comparison, best: Result) -> Iterator[Caution]:
    """For a case whose model the user named. In any other, that API is among the options."""
    api = cheapest_able_api(comparison)
    if api is None:
        return
    less = best.present_cost - api.present_cost
    is_abler = (best.ability or 0) < (comparison.case.search.min_ability or 0)
    if less >= 0.5 or is_abler:
        score = f"scores {api.ability:.0f}" + (f" against {best.ability:.0f}" if best.ability else "")
        cost = f"{comparison.rounded_money(abs(less))} {'less' if less > 0 else 'more'}"
        # Where it stands in for today's model, it keeps the saving without the loss of ability.
        kept = comparison.today.present_cost - api.present_cost if is_abler and comparison.today else 0
        yield Caution(f"Another model, {api.name}, {score} and would cost {cost}.", max(less, kept, 0))


def _mostly_assumed(comparison: Comparison, best: Result) -> Iterator[Caution]:
    """At small volumes the tokens are the lesser part, and a reader would take the whole for the supplier's bill."""
    assumed = [line for line in best.option.costs if is_assumed(comparison.case, line)]
    if assumed and not isinstance(best.option, Today):
        rest = tuple(line for line in best.option.costs if line not in assumed)
        part = best.present_cost - cost_with(comparison, best, {"costs": rest})
        if part > best.present_cost / 2:
            names = words.listed([f'"{line.name}"' for line in assumed])
            yield Caution(
                f"{comparison.rounded_money(part)} of the cost of {best.name} is assumed, not priced: {names}.",
                part,
            )


def _seats_given_up(comparison: Comparison, best: Result) -> Iterator[Caution]:
    """A seat buys more than a model, and an office suite's is not given up for the sake of one."""
    case, moving = comparison.case, served_by(comparison.case, best.option)
    if best is comparison.today or isinstance(best.option, Seats) or (saving := best["npv"] or 0) <= 0:
        return
    dropped = [
        each.name
        for each in comparison.ledger.book.suppliers
        if isinstance(each, Seats) and any(one in moving for one in served_by(case, each))
    ]
    if dropped:
        text = f"The saving assumes that you can cancel {words.listed(dropped)}"
        yield Caution(f"{text}, and need nothing else that its seats include.", saving)


def _more_seats_than_sold(comparison: Comparison, best: Result) -> Iterator[Caution]:
    for option in comparison.case.options:
        if isinstance(option, Seats) and option.plan and option.seat_price is None:
            from tokenworth.catalog import load_catalog

            plan = load_catalog().seat_plans.get(option.plan)
            if plan and plan.max_seats and (option.seats or 0) > plan.max_seats:
                text = (
                    f"{plan.name} is sold for at most {plan.max_seats:,} seats. Type the price that you pay."
                )
                yield Caution(text, math.inf)


def _retirement(comparison: Comparison, best: Result) -> Iterator[Caution]:
    case, relied_on = comparison.case, (best.name, overflow_of(best.option))
    for option in case.options:
        day = option.saved.retires if option.saved else ""
        is_supplier = any(each.name == option.name for each in comparison.ledger.book.suppliers)
        if day and (is_supplier or option.name in relied_on) and (left := _months_after(comparison, day)) > 0:
            text = f"The model of {option.name} is withdrawn from {words.month_of(day)}."
            # A listing is usually followed by another, so only one that goes soon is pressing.
            pressing = best is comparison.holding(option.name) and case.finance.months - left < _FIRST_MONTHS
            yield Caution(f"{text} Later months are costed at its price.", pressing * best.present_cost)


def _months_after(comparison: Comparison, day: str) -> int:
    """Of the period. Without a start, it begins at the catalog's date."""
    from tokenworth.catalog import load_catalog

    case = comparison.case
    return month_number(case.start or str(load_catalog().as_of)) + case.finance.months - month_number(day)


def _closing_value(comparison: Comparison, best: Result) -> Iterator[Caution]:
    def if_stopped(result: Result) -> float:
        return result["present_cost_if_stopped"] or 0

    winner = min(comparison.candidates, key=if_stopped)
    if (gap := if_stopped(best) - if_stopped(winner)) >= 0.5:
        last = month_name(comparison.case, comparison.case.finance.months)
        text = f"This hangs on use going on after {last}. If it stopped then, {winner.name} would be cheaper."
        yield Caution(text, gap)


def _commitment(comparison: Comparison, best: Result) -> Iterator[Caution]:
    if owed := best["commitment"]:
        last = month_name(comparison.case, comparison.case.finance.months)
        yield Caution(f"{comparison.rounded_money(owed)} is still owed on {best.name} after {last}.", owed)


def _lowest_offer(comparison: Comparison, best: Result) -> Iterator[Caution]:
    if (offers := best.offers) is None:
        return
    from tokenworth.resolve.offers import sellers_of

    if offers.count == 1:
        yield Caution(f"The price of {best.name} rests on one offer. Ask for others.")
        return
    text = f"{best.name} is the typical offer of {offers.count} {sellers_of(best.option)}s"
    keys = ("input_price", *keys_tagged(type(best.option), "price"))
    lower = {
        key: price * offers.lowest
        for key in keys
        if hasattr(best.option, key) and (price := amount(comparison.case, best.option, key))
    }
    less = best.present_cost - cost_with(comparison, best, lower)
    if offers.lowest < 0.995 and less >= 0.5:
        text += (
            f". Negotiate toward the lowest, {offers.lowest_provider}, which asks {words.percent(1 - offers.lowest)} "
            f"less and would save {comparison.rounded_money(less)}"
        )
    yield Caution(f"{text}.", max(less, 0))


def _given_back_at_night(comparison: Comparison, best: Result) -> Iterator[Caution]:
    rental = cheapest(each for each in comparison.candidates if isinstance(each.option, Rent))
    if not rental or not isinstance(rental.option, Rent) or rental.option.billing != "monthly":
        return
    hourly = on_demand_instead(comparison.case, rental.option)
    if hourly and (less := best.present_cost - cost_with(comparison, rental, hourly)) >= 0.5:
        yield Caution(
            f"Renting by the hour and giving GPUs back each night would save {comparison.rounded_money(less)}, "
            "but only if they can be had again each morning.",
            less,
        )


def _at_four_bits(comparison: Comparison, best: Result) -> Iterator[Caution]:
    machine = cheapest(each for each in comparison.candidates if each.option.has_units)
    if not machine or not isinstance(machine.option, Machine) or machine.option.output_tps is not None:
        return
    if (
        machine.option.precision == EIGHT_BITS
        and in_force(comparison.case, machine.option, "precision").origin
    ):
        less = best.present_cost - cost_with(comparison, machine, {"precision": FOUR_BITS})
        if less > _WORTH_SAYING * best.present_cost:
            text = f"At 4 bits, {machine.name} would save {comparison.rounded_money(less)}, at some cost in ability."
            yield Caution(text, less)


def _no_fallback(comparison: Comparison, best: Result) -> Iterator[Caution]:
    option = best.option
    if (
        isinstance(option, OnPremises)
        and best.first_order == 1
        and not (option.spare_units or option.overflow)
    ):
        extra = cost_with(comparison, best, {"spare_units": 1}) - best.present_cost
        text = f"One {best.name} has no fallback if it fails. A spare would add {comparison.rounded_money(extra)}."
        yield Caution(text, extra)


def _old_prices(comparison: Comparison, best: Result) -> Iterator[Caution]:
    from tokenworth.catalog import load_catalog
    from tokenworth.catalog.records import is_stale

    for option in _leading_options(comparison):
        for key in keys_tagged(type(option), "price"):
            origin = in_force(comparison.case, option, key).origin
            listed = origin.as_of if origin and origin.kind in ("published", "own") else ""
            if listed and is_stale(listed, load_catalog().as_of):
                yield Caution(
                    f"The price of {option.name} is from {words.month_of(listed)}. Ask for a current one."
                )


def _todays_bill(comparison: Comparison, best: Result) -> Iterator[Caution]:
    """The one figure that the user can check against an invoice."""
    today = comparison.today
    if today and today.lines and (invoiced := today.lines.costs.invoiced):
        bill = comparison.rounded_money(sum(comparison.values.months(line)[1] for line in invoiced))
        who = f"{today.name} bills" if comparison.place_of(today) else "Today's suppliers bill"
        yield Caution(f"{who} {bill} in the first month.")


def _leading(comparison: Comparison) -> list[Result]:
    leading = (comparison.best, comparison.challenger, comparison.baseline, comparison.runner_up)
    return list(dict.fromkeys(filter(None, leading)))


def _leading_options(comparison: Comparison) -> list[Option]:
    names = [each.name for each in _leading(comparison)] + [
        each.name for each in comparison.ledger.book.suppliers
    ]
    return [each for each in comparison.case.options if each.name in names]
