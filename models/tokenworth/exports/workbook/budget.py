"""The Budget sheet: each option's cash, charge to profit and tax write-off, by year."""

from collections.abc import Iterator

from tokenworth.exports.shapes import option_colour
from tokenworth.exports.workbook.cells import BODY, FIGURE, HEADER, Page, span
from tokenworth.exports.workbook.results import NONE, Results
from tokenworth.exports.workbook.workings import Workings
from tokenworth.ledger.formula import Line
from tokenworth.ledger.model import Ledger, OptionLines

_ROWS_A_PAGE = 36


def write_budget(page: Page, workings: Workings, ledger: Ledger, results: Results) -> None:
    periods = _periods(ledger.case.finance.months)
    page.widths(40, *[15] * (len(periods) + 1))
    page.title("Yearly budget", f"In {ledger.case.currency}, not discounted. Costs are positive.")
    row, top, breaks = 3, 0, []
    for lines in filter(None, ledger.options):
        outline = list(_outline(lines))
        if row + len(outline) - top > _ROWS_A_PAGE and row > 3:
            breaks.append(top := row)
        look = HEADER.but(fill=option_colour(lines.writer.index))
        for column, label in enumerate((lines.sheet.title, *periods, "Total")):
            page.put(row, column, label, look.but(align="right") if column else look)
        for label, parts, sign, strong in outline:
            row += 1
            if not parts:
                page.group(row, label, len(periods) + 2)
                continue
            page.put(row, 0, label, BODY.but(indent=1, bold=strong, rule="top" if strong else None))
            look = FIGURE.but(number="#,##0", bold=strong, rule="top" if strong else None)
            feasible, cells = results["feasible"][lines.writer.index], []
            for column, (first, last) in enumerate(periods.values(), 1):
                summed = f"{'-' * (sign < 0)}SUM({','.join(workings.between(part, first, last) for part in parts)})"
                amount = sign * sum(workings.values.months(part)[first : last + 1].sum() for part in parts)
                value = float(amount) + 0.0 if feasible.value else None
                cells.append(page.formula(row, column, f"IF({feasible}=1,{summed},{NONE})", value, look))
            whole = sum(cell.value for cell in cells) if feasible.value else None
            page.formula(row, len(cells) + 1, f"IF({feasible}=1,SUM({span(cells)}),{NONE})", whole, look)
        row += 2
    page.sheet.set_h_pagebreaks(breaks)


def _periods(months: int) -> dict[str, tuple[int, int]]:
    periods = {"Up front": (0, 0)}
    for first in range(1, months + 1, 12):
        last = min(first + 11, months)
        periods[f"Year {last // 12}" if last - first == 11 else f"Months {first}–{last}"] = (first, last)
    return periods


def _outline(lines: OptionLines) -> Iterator[tuple[str, list[Line], int, bool]]:
    """Each row's label, the lines that it adds up, their sign, and whether it is a total."""
    costs, cash, asset = lines.costs, lines.cash, lines.costs.asset
    if asset:
        yield "Purchases", [asset.purchases], 1, False
    for line in costs.running:
        yield line.label, [line], 1, False
    if asset:
        yield "Resale", [asset.sales], -1, False
    yield "Paid out before tax", [cash.paid_out], 1, True
    yield "Tax saved", [cash.tax_saved], -1, False
    yield "Paid out after tax", [cash.before_closing], 1, True
    if asset:
        yield "Profit and loss", [], 1, False
        yield "Running and set-up costs", [cash.running_costs], 1, False
        yield "Book depreciation", [asset.book_depreciation], 1, False
        yield "Charged to profit", [cash.running_costs, asset.book_depreciation], 1, True
        yield "For the tax return", [], 1, False
        yield "Tax write-off", [asset.tax_write_off], 1, False
