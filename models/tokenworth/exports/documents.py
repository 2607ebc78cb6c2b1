"""A case's documents, by the kind of file asked for."""

from pathlib import Path

from tokenworth.case.schema import Case
from tokenworth.errors import InputError

PAPERS = {"a4": "A4", "letter": "Letter"}


def document_bytes(case: Case, target: Path, paper: str | None = None) -> bytes:
    """The workbook for a name that ends in .xlsx, and the business case for .pdf."""
    if paper is not None and paper.casefold() not in PAPERS:
        raise InputError(f'"{paper}" is not a paper size. Use A4 or Letter.', place="paper")
    if target.suffix.casefold() == ".xlsx":
        from tokenworth.exports.workbook import workbook_bytes

        return workbook_bytes(case)
    if target.suffix.casefold() == ".pdf":
        from tokenworth.exports.pdf.business_case import business_case_pdf

        return business_case_pdf(case, paper and PAPERS[paper.casefold()])
    raise InputError(
        "the name must end in .xlsx for a workbook or .pdf for a business case.", place=target.name
    )
