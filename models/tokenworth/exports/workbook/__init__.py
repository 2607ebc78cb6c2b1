"""The case as an Excel workbook: the ledger's lines as live formulas, each with its value stored."""

from datetime import date

from tokenworth.case.schema import Case


def workbook_bytes(case: Case, today: date | None = None) -> bytes:
    from tokenworth.exports.workbook.build import build

    return build(case, today or date.today())
