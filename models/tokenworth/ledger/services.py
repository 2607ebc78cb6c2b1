"""Options with no units: an API paid by the token, and subscriptions paid by the seat."""

from dataclasses import dataclass

from tokenworth.case.options import Api
from tokenworth.ledger.demand import WorkloadLines
from tokenworth.ledger.formula import Formula, Line, Term, added, larger, total_of_product
from tokenworth.ledger.option import Writer
from tokenworth.plan.figures import tiers_of
from tokenworth.schema import fields_of

MILLION = 1_000_000


@dataclass(frozen=True)
class Tariff:
    """What an API charges. Bills are for all of the case's traffic in the first month."""

    bills: list[Line]  # by workload
    whole_bill: Line
    price_level: Line
    steady_price: Line  # for a million output tokens, levelised, if the volume never changed
    steady_fixed_cost: Line  # a month, levelised


def api_charges(writer: Writer) -> tuple[Line, Tariff]:
    sheet, demand, keys = writer.sheet, writer.demand, writer.keys
    sheet.heading("First month's bill")
    bills = [sheet.money(f"{each.workload.name}: bill", _bill(writer, each)) for each in demand.workloads]
    whole_bill = sheet.money("Bill for all traffic", added(bills))
    level = writer.price_level()
    sheet.heading("At a steady volume")
    steady_price = sheet.line(
        "Levelised token price", "price",
        whole_bill / demand.first_output * MILLION
        * total_of_product(level, demand.discount) / demand.discounted_months,
        "a million output tokens",
    )  # fmt: skip
    steady_fixed = sheet.money(
        "Levelised fixed cost a month", keys["running_cost"] + keys["setup_cost"] / demand.discounted_months
    )
    sheet.heading("Costs")
    charges = sheet.money("Token charges", whole_bill * writer.moved * demand.growth * level)
    return charges, Tariff(bills, whole_bill, level, steady_price, steady_fixed)


def seat_charges(writer: Writer) -> Line:
    sheet = writer.sheet
    sheet.heading("Seats")
    seats = sheet.line(
        "Seats held", "number", writer.keys["seats"] * writer.moved * writer.demand.growth, "seats"
    )
    level = writer.price_level()
    sheet.heading("Costs")
    return sheet.money("Subscriptions", writer.with_sales_tax(seats * writer.keys["seat_price"] * level))


def _bill(writer: Writer, load: WorkloadLines) -> Formula:
    keys = writer.keys
    input_price, output_price = keys["input_price"], keys["output_price"]
    per_input = _input_price(
        load,
        input_price,
        keys.either("cached_price", input_price),
        keys.either("cache_write_price", input_price),
    )
    per_output: Formula = output_price
    assert isinstance(writer.option, Api)
    # A tier depends on the length of one request, never on the month's total.
    tiers = sorted(enumerate(tiers_of(writer.book.case, writer.option)), key=lambda tier: tier[1].above)
    below = per_input
    for position, tier in tiers:
        if load.workload.input_tokens <= tier.above:
            break
        tier_input = _tier_input(writer, position, "input_price")
        assert tier_input is not None
        cached, written = (
            _tier_input(writer, position, key) for key in ("cached_price", "cache_write_price")
        )
        at_tier = _input_price(
            load,
            tier_input,
            tier_input if cached is None else cached,
            tier_input if written is None else written,
        )
        if tier.applies_to == "excess":
            threshold, length = _tier_input(writer, position, "above"), load.keys["input_tokens"]
            assert threshold is not None
            per_input = per_input + (at_tier - below) * larger(length - threshold, 0) / length
        else:
            tier_output = _tier_input(writer, position, "output_price")
            assert tier_output is not None
            per_input, per_output = at_tier, tier_output
        below = at_tier
    bill = writer.with_sales_tax((load.input_tokens * per_input + load.output_tokens * per_output) / MILLION)
    return bill if load.band_shares else bill * (1 - keys["batch_discount"])


def _input_price(load: WorkloadLines, plain: Formula, cached: Term, written: Term) -> Formula:
    """Each input token is charged once: as plain, read from the cache or written to it."""
    special = [
        (load.keys[key], price)
        for key, price in (("cached_share", cached), ("cache_write_share", written))
        if getattr(load.workload, key) and price is not plain
    ]
    if not special:
        return plain
    return (1 - added([share for share, _ in special])) * plain + added(
        [share * price for share, price in special]
    )


def _tier_input(writer: Writer, position: int, key: str) -> Formula | None:
    option = writer.option
    assert isinstance(option, Api)
    tier = tiers_of(writer.book.case, option)[position]
    value, about = getattr(tier, key), fields_of(type(tier))[key]
    if value is None:
        return None
    typed = option.tiers is not None
    return writer.keys.add(
        ("tiers", position, key), f"tier{position + 1}_{key}",
        about.label if key == "above" else f"{about.label} past {tier.above:,} tokens",
        about.style, about.unit or "a million tokens", value,
        origin=None if typed or not option.saved else option.saved.figures["input_price"],
        live=typed and key != "above",
    )  # fmt: skip
