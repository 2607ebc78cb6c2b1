"""The request for quotation: the workload or a specification, and a form for vendors to fill in.

It is built from the demand that the purchase would serve. No price, option, rate or title of the case goes into it.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

import numpy as np

from tokenworth.analysis import compare
from tokenworth.base import words
from tokenworth.base.validation import updated
from tokenworth.case.calendar import month_name
from tokenworth.case.edits import with_option
from tokenworth.case.options import Rent
from tokenworth.case.schema import BAND_HOURS_PER_WEEK, BAND_NAMES, HOURS_PER_MONTH, Case, Workload, limit_of
from tokenworth.case.suppliers import against_today
from tokenworth.case.tender import Request
from tokenworth.catalog import load_catalog
from tokenworth.errors import InputError
from tokenworth.exports.paper import paper_of
from tokenworth.exports.workbook.cells import BODY, ENTRY, FIGURE, NOTE, STRONG, Page, Spreadsheet, span
from tokenworth.ledger.values import Floats
from tokenworth.procurement import phrases
from tokenworth.procurement.form import BID_SHEET, BLANKS, REQUIREMENT_HEADINGS, REQUIREMENTS_SHEET
from tokenworth.procurement.requirements import hardware_asked, limits_of
from tokenworth.procurement.terms import purchase_of
from tokenworth.quotes.wording import day
from tokenworth.throughput.bench_command import INSTRUCTIONS, bench_command

TITLE = "Request for quotation"
_OFFERS = 12
_HEADER_ROW = 3
_WIDTHS = (26, 17, 17, 17, 13, 13, 9, 26)
# Any speed would do that lets a unit serve many requests at once.
_PROBE_TPS = 1e6
_PATTERNS = {"flat": "Round the clock", "office": "Office hours", "batch": "Batch work that can wait"}
_RULES = (
    "Bids are compared on their cost over the period, with support{} counted. Like hardware is given the "
    "same life and the same throughput. Quote for one unit{}. A bid that fails a mandatory requirement is not ranked, "
    "nor is one that leaves a charge or its power open."
)


class Months(NamedTuple):
    first: int
    peak: int
    last: int


@dataclass(frozen=True)
class Needs:
    """What the demand asks of any hardware. `tokens` follows `workloads`, whose answers are at the length written."""

    workloads: list[Workload]
    tokens: list[Months]
    output_tps: Months
    peak_month: int


def needs_of(case: Case) -> Needs:
    """Sizes a made-up unit for the purchase's work, or for all of it if the case has no purchase yet."""
    probe = Rent(name="Probe", kind="rent", gpu_hour_price=1, output_tps=_PROBE_TPS)
    if purchase := purchase_of(case):
        probe = updated(probe, {"serves": purchase.serves, "output_factor": purchase.output_factor})
    comparison = compare(with_option(against_today(case, ()), probe))
    lines, values, factor = comparison.options[-1].lines, comparison.values, probe.output_factor
    assert lines and lines.load
    if not (served := lines.writer.served):
        raise InputError("the purchase serves no workload, so there is nothing to ask for. Give it one.")
    loads = [
        values.months(lines.load.busy_hours) / HOURS_PER_MONTH,
        *map(values.months, lines.load.band_loads),
    ]
    units = np.max(loads, axis=0) / case.demand.max_load
    if lines.load.at_once is not None:
        units = np.maximum(units, values.months(lines.load.at_once))
    tokens = (values.months(each.output_tokens * each.level * lines.writer.moved) for each in served)
    return Needs(
        [
            each.workload.model_copy(update={"output_tokens": each.workload.output_tokens * factor})
            for each in served
        ],
        [_months((each * factor).round()) for each in tokens],
        _months(units * _PROBE_TPS),
        1 + int(np.argmax(units[1:])),
    )


def _months(monthly: Floats) -> Months:
    return Months(*(math.ceil(round(each, 6)) for each in (monthly[1], monthly[1:].max(), monthly[-1])))


def specification_in(text: str) -> dict[str, int | str]:
    """The keys of a request in words such as "two servers of 8 × H200"."""
    accelerator, gpus = phrases.accelerator_in(text := phrases.in_digits(text))
    leading = re.match(r"\s*(\d{1,6})(?: ?[x×]|\b) *(.*)", text)
    keys: dict[str, int | str | None] = {"accelerator": accelerator, "gpus": gpus}
    # In "8 × H200" the only count is that of the GPUs.
    if leading and (
        gpus is None or phrases.accelerator_in(leading[2])[1] or phrases.MACHINE.search(leading[2])
    ):
        keys |= {"quantity": int(leading[1]), "gpus": phrases.accelerator_in(leading[2])[1]}
    if not accelerator:
        raise InputError(
            f'"{text[:60]}" names no accelerator that the catalog has. Write it as in "2 servers of 8 x H200".'
        )
    return {key: each for key, each in keys.items() if each}


def rfq_bytes(case: Case, request: Request, today: date | None = None) -> bytes:
    """With a quantity, the case needs no workload."""
    needs = needs_of(case) if case.workloads or not request.quantity else None
    today = today or date.today()
    file = Spreadsheet(" ".join((TITLE, request.reference)), today, paper_of(case), author="")
    _write_request(Page(file, "Request"), case, request, needs, today)
    bid = Page(file, BID_SHEET)
    if request.requirements:
        _write_requirements(Page(file, REQUIREMENTS_SHEET), request)
    # So that the throughputs that come back are measured alike.
    measured = needs.workloads if needs and case.model else []
    commands = [INSTRUCTIONS, *(bench_command(case, each) for each in measured)] if measured else []
    _write_form(bid, case.currency, _write_guide(Page(file, "Guide"), commands))
    return file.finished()


def _write_request(page: Page, case: Case, request: Request, needs: Needs | None, today: date) -> None:
    page.widths(*_WIDTHS)
    sheets = f"{BID_SHEET} and {REQUIREMENTS_SHEET} sheets" if request.requirements else f"{BID_SHEET} sheet"
    page.title(
        TITLE, f"Hardware to serve a language model. Please fill in the {sheets} and send this file back."
    )
    units = words.plural(request.quantity, "unit") if request.quantity else ""
    facts = {
        "From": request.buyer,
        "Reference": request.reference,
        "Date": day(today),
        "Reply by": day(request.reply_by) if request.reply_by else "",
        "Wanted": " of ".join(filter(None, (units, hardware_asked(request)))),
        "Mandatory requirements": "\n".join((*limits_of(request).values(), *request.requirements)),
        "Delivery terms": request.delivery_terms,
        "Country": case.region or "",
        "Currency": case.currency,
        "Model": case.model or "",
        "Period": words.duration(case.finance.months) + (f", from {month_name(case, 1)}" if case.start else ""),
        "Answer speed": _limits(case, needs, "min_user_tps", "At least {} tokens a second for each user who waits"),
        "Wait for the first token": _limits(case, needs, "max_ttft_s", "At most {} s"),
        "Notes": request.notes,
    }  # fmt: skip
    row = 3
    for label, text in facts.items():
        if text:
            page.put(row, 0, label, STRONG.but(upright="top"))
            page.put(row, 1, text, BODY.but(wrap=True, upright="top"), across=len(_WIDTHS) - 1)
            row += 1
    rules = _RULES.format(
        ", power and the wait for delivery" if needs else " and power",
        "" if units else ": we work out how many are needed",
    )
    row = _write_needs(page, row, case, needs) if needs else row
    page.put(row + 1, 0, rules, BODY.but(wrap=True), across=len(_WIDTHS))


def _write_requirements(page: Page, request: Request) -> None:
    page.widths(70, 10, 50)
    page.title(
        "Mandatory requirements",
        "Answer Yes or No to each. The answers hold for all that you offer in this file.",
    )
    page.header(_HEADER_ROW, REQUIREMENT_HEADINGS.values())
    for row, requirement in enumerate(request.requirements, _HEADER_ROW + 1):
        page.put(row, 0, requirement, BODY.but(wrap=True, rule="bottom"))
        page.blanks(row, 1, 2, ENTRY.but(align="left", wrap=True))
        page.heighten(row, 22)
        page.sheet.data_validation(
            row, 1, row, 1, {"validate": "list", "source": ["Yes", "No"], "show_error": False}
        )


def _write_needs(page: Page, row: int, case: Case, needs: Needs) -> int:
    row = _write_workloads(page, row + 1, needs)
    page.header(
        row + 1, ("Required throughput", "First month", "Peak month", "Last month"), numeric=(1, 2, 3)
    )
    page.put(row + 2, 0, "Output tokens a second", STRONG)
    for column, tps in enumerate(needs.output_tps, 1):
        page.put(row + 2, column, tps, FIGURE.but(number="#,##0", bold=True))
    note = "Of all units together, on this mix of requests, at the busiest time and with headroom."
    if needs.output_tps.peak > needs.output_tps.first:
        note += f" The peak is reached in {month_name(case, needs.peak_month)}."
    page.put(row + 3, 0, note, NOTE)
    return row + 4


def _limits(case: Case, needs: Needs | None, key: str, wording: str) -> str:
    """Workloads are named only if their limits differ."""
    limits = {
        each.name: limit_of(case, each, key)
        for each in (needs.workloads if needs else ())
        if each.band_shares
    }
    told = {name: wording.format(words.number(limit)) for name, limit in limits.items() if limit}
    if len(set(limits.values())) == 1:
        return next(iter(told.values()), "")
    return "\n".join(f"{name}: {text}" for name, text in told.items())


def _write_workloads(page: Page, row: int, needs: Needs) -> int:
    headings = (
        "Workload", *(f"Output tokens in {when} month" for when in ("the first", "its peak", "the last")),
        "Tokens in a request", "Tokens in an answer", "Input cached", "When",
    )  # fmt: skip
    page.header(row, headings, numeric=range(1, 7))
    text, figure = BODY.but(wrap=True, rule="bottom"), FIGURE.but(number="#,##0", rule="bottom")
    for workload, tokens in zip(needs.workloads, needs.tokens, strict=True):
        row += 1
        page.put(row, 0, workload.name, text)
        counts = (*tokens, workload.input_tokens, workload.output_tokens)
        for column, value in enumerate(counts, 1):
            page.put(row, column, value, figure)
        page.put(row, 6, workload.cached_share, figure.but(number="0%"))
        page.put(row, 7, _when(workload), text.but(indent=1))
    return row + 1


def _when(workload: Workload) -> str:
    if isinstance(workload.pattern, str):
        return _PATTERNS[workload.pattern]
    bands = zip(workload.pattern, BAND_NAMES, BAND_HOURS_PER_WEEK, strict=True)
    return ", ".join(
        f"{words.percent(share)} in {name.lower()} ({hours} h a week)" for share, name, hours in bands
    )


def _write_form(page: Page, currency: str, accelerators: str) -> None:
    page.widths(*(blank.width for blank in BLANKS.values()))
    page.title(
        "Your bid", f"Amounts are in {currency}, before sales tax. Select a cell to see what goes in it."
    )
    page.header(_HEADER_ROW, (blank.heading for blank in BLANKS.values()))
    first, last = _HEADER_ROW + 1, _HEADER_ROW + _OFFERS
    for column, (role, blank) in enumerate(BLANKS.items()):
        look = (
            ENTRY.but(number=blank.number, align="right")
            if blank.number
            else ENTRY.but(align="left", wrap=True)
        )
        for row in range(first, last + 1):
            page.put(row, column, currency if role == "currency" else None, look)
            page.heighten(row, 30)
        # Nothing is refused here: a vendor who writes "POA" should be able to say so.
        choices = {"validate": "list", "source": f"={accelerators}", "show_error": False}
        rule = choices if role == "accelerator" else {"validate": "any"}
        page.sheet.data_validation(first, column, last, column, rule | {"input_message": blank.guide})
    page.sheet.freeze_panes(first, 2)


def _write_guide(page: Page, commands: Sequence[str]) -> str:
    """Gives the range of the accelerators' names."""
    page.widths(30, 100, 3, 18)
    page.title("Guide", f"What goes in each column of the {BID_SHEET} sheet.")
    page.header(_HEADER_ROW, ("Column", "What to type"))
    row = _HEADER_ROW
    for row, blank in enumerate(BLANKS.values(), _HEADER_ROW + 1):
        page.put(row, 0, blank.heading, STRONG.but(rule="bottom"))
        page.put(row, 1, blank.guide, BODY.but(wrap=True, rule="bottom"))
    # The buyer's own catalog could give away whom else they talk to.
    known = sorted(name for name, each in load_catalog().accelerators.items() if not each.own)
    page.put(_HEADER_ROW, 3, "Known accelerators", STRONG)
    names = [page.put(at, 3, name, NOTE) for at, name in enumerate(known, _HEADER_ROW + 1)]
    if commands:
        page.put(row + 2, 0, "To measure the throughput", STRONG)
    # A cell to a line, since Excel puts quotation marks around a copied cell of several.
    for at, line in enumerate("\n\n".join(commands).splitlines(), row + 2):
        page.put(at, 1, line, NOTE.but(wrap=True))
    return span(names)
