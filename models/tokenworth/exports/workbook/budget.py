"""The Budget sheet: each option's cash, charge to profit and tax write-off, by year."""

from collections.abc import Iterator
from typing import NamedTuple

from tokenworth.exports.shapes import option_colour
from tokenworth.exports.workbook.cells import BODY, FIGURE, HEADER, Cell, Page, span
from tokenworth.exports.workbook.results import NONE, Results
from tokenworth.exports.workbook.workings import Workings
from tokenworth.ledger.formula import Line
from tokenworth.ledger.model import Ledger, OptionLines


class _Entry(NamedTuple):
    """A row that adds up `parts`, or a heading if there are none."""

    label: str
    parts: list[Line]
    credit: bool = False
    total: bool = False


def write_budget(page: Page, workings: Workings, ledger: Ledger, results: Results) -> None:
    periods = _periods(ledger.case.finance.months)
    page.widths(40, *[15] * (len(periods) + 1))
    page.title("Yearly budget", f"In {ledger.case.currency}, not discounted. Costs are positive.")
    row, starts = 3, []
    for lines in filter(None, ledger.options):
        starts.append(row)
        look, feasible = (
            HEADER.but(fill=option_colour(lines.writer.index)),
            results["feasible"][lines.writer.index],
        )
        for column, label in enumerate((lines.sheet.title, *periods, "Total")):
            page.put(row, column, label, look.but(align="right") if column else look)
        for entry in _outline(lines):
            row += 1
            if entry.parts:
                _write_entry(
                    page, row, entry, [_amount(workings, entry, *each) for each in periods.values()], feasible
                )
            else:
                page.group(row, entry.label, page.columns)
        row += 2
    page.keep_together(starts, row)


def _amount(workings: Workings, entry: _Entry, first: int, last: int) -> Cell:
    ranges = ",".join(workings.between(part, first, last) for part in entry.parts)
    amount = sum(float(workings.values.months(part)[first : last + 1].sum()) for part in entry.parts)
    return Cell(f"-SUM({ranges})", 0 - amount) if entry.credit else Cell(f"SUM({ranges})", amount)


def _write_entry(page: Page, row: int, entry: _Entry, amounts: list[Cell], feasible: Cell) -> None:
    weight = {"bold": True, "rule": "top"} if entry.total else {}
    page.put(row, 0, entry.label, BODY.but(indent=1, **weight))
    periods = span([page.cell(row, 1), page.cell(row, len(amounts))])
    whole = Cell(f"SUM({periods})", sum(amount.value for amount in amounts))
    for column, amount in enumerate([*amounts, whole], 1):
        formula, value = f"IF({feasible}=1,{amount},{NONE})", amount.value if feasible.value else None
        page.formula(row, column, formula, value, FIGURE.but(number="#,##0", **weight))


def _periods(months: int) -> dict[str, tuple[int, int]]:
    periods = {"Up front": (0, 0)}
    for first in range(1, months + 1, 12):
        last = min(first + 11, months)
        periods[f"Year {last // 12}" if last - first == 11 else f"Months {first}–{last}"] = (first, last)
    return periods


def _outline(lines: OptionLines) -> Iterator[_Entry]:
    """Rows that are zero today are kept, since a changed input can fill them."""
    costs, cash, asset = lines.costs, lines.cash, lines.costs.asset
    if asset:
        yield _Entry("Purchases", [asset.purchases])
    yield from (_Entry(line.label, [line]) for line in costs.running)
    if asset:
        yield _Entry("Resale", [asset.sales], credit=True)
    yield _Entry("Paid out before tax", [cash.paid_out], total=True)
    yield _Entry("Tax saved", [cash.tax_saved], credit=True)
    yield _Entry("Paid out after tax", [cash.before_closing], total=True)
    if asset:
        yield _Entry("Profit and loss", [])
        yield _Entry("Running and set-up costs", [cash.running_costs])
        yield _Entry("Book depreciation", [asset.book_depreciation])
        yield _Entry("Charged to profit", [cash.running_costs, asset.book_depreciation], total=True)
        yield _Entry("For the tax return", [])
        yield _Entry("Tax write-off", [asset.tax_write_off])
