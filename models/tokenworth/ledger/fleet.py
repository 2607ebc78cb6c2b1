"""Units that are taken for a fixed time: bought, leased or rented on a commitment."""

from dataclasses import dataclass

from tokenworth.ledger.formula import MONTH, Formula, Input, Line, Term, earlier, equal, fleet, larger
from tokenworth.ledger.option import Writer


@dataclass(frozen=True)
class Fleet:
    life: Input
    taken: Line  # so far
    starts: Line
    held: Line
    held_at_end: Line  # by the month in which they started


def fleet_lines(writer: Writer, wanted: Line, life: Input) -> Fleet:
    sheet = writer.sheet
    taken = sheet.units("Units taken so far", fleet(wanted, life))
    starts = sheet.units("Units starting", taken - earlier(taken, 1))
    held = sheet.units("Units held", taken - earlier(taken, life))
    at_end = sheet.units("Starting units still held at the end", starts * (writer.demand.months_left <= life))
    return Fleet(life, taken, starts, held, at_end)


def with_first_order(writer: Writer, wanted: Formula, start_month: Term) -> Formula:
    first_order = writer.keys.get("first_order")
    return wanted if first_order is None else larger(wanted, first_order * equal(MONTH, start_month))
