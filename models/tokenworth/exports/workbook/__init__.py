"""The case as an Excel workbook: the ledger's lines as live formulas, each with its value stored."""

from datetime import date
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tokenworth.analysis.search import SearchReport
    from tokenworth.case.schema import Case


def workbook_bytes(
    case: "Case", paper: str | None = None, *, found: "SearchReport | None" = None, today: date | None = None
) -> bytes:
    """`paper` is "A4" or "Letter"; left out, the region's. `found` adds a search of the catalog for this case."""
    from tokenworth.exports.paper import paper_of
    from tokenworth.exports.workbook.build import build

    return build(case, today or date.today(), paper or paper_of(case), found)
