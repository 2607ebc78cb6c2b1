"""`tokenworth estimate`: the throughput of each deployment and load in a table."""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tokenworth.base import words
from tokenworth.cli.output import print_json, say, warn
from tokenworth.cli.parameters import AsJson, Dates, Decimal
from tokenworth.errors import InputError
from tokenworth.tabular.questions import Answers
from tokenworth.views.shapes import Cell, Column, Row, Table, number_cell

if TYPE_CHECKING:
    from tokenworth.throughput.queries import Answer, Query

_Queries = Annotated[Path, typer.Argument(help="A table with the columns of the catalog's measurements.")]
_Measurements = Annotated[
    Path | None,
    typer.Option(help="Learn from these in place of the bundled measurements.", show_default=False),
]
_Why = Annotated[bool, typer.Option("--why", help="Add each row's memory and bottlenecks.")]


def estimate(
    queries: _Queries,
    measurements: _Measurements = None,
    why: _Why = False,
    as_json: AsJson = False,
    decimal: Decimal = None,
    dates: Dates = None,
) -> None:
    """Estimate the output tokens a second of each row, with an 80% range and its basis."""
    from tokenworth.catalog import load_catalog
    from tokenworth.importers.benchmarks.table import read_measurements
    from tokenworth.importers.estimate_queries import read_queries, unread_headings
    from tokenworth.throughput.queries import answers

    reading, catalog = Answers(decimal=decimal, dates=dates), load_catalog()
    asked, table = read_queries(queries, reading)
    if measurements:
        given = (replace(row, own=False) for row in read_measurements(measurements, reading))
        catalog = catalog.with_measurements((*(row for row in catalog.measurements if row.own), *given))
    found = [
        each.at(table.place(row)) if isinstance(each, InputError) else each
        for row, each in enumerate(answers(asked, catalog))
    ]
    failed = [each for each in found if isinstance(each, InputError)]
    if failed and len(failed) == len(found):
        raise failed[0]
    if as_json:
        print_json([_as_json(answer, why) for answer in found])
    else:
        say(_table(asked, found))
        for answer in found if why else ():
            if not isinstance(answer, InputError):
                _print_why(answer)
    if unread := [f'"{each}"' for each in unread_headings(table)]:
        known = "accelerator_count, input_tokens, output_tokens or concurrency"
        warn(
            f"Not read: {words.listed(unread)}. If that is part of the question, use a heading such as {known}."
        )
    if failed:
        warn(f"No answer for {len(failed):,} of {words.plural(len(found), 'row')}. The first: {failed[0]}")


def _figures(answer: "Answer | InputError") -> dict[str, float | None]:
    found = None if isinstance(answer, InputError) else answer.estimate
    names = ("output_tps", "low", "high", "user_tps", "ttft_s", "concurrency")
    known = {**found.speed._asdict(), "low": found.low, "high": found.high} if found else {}
    return {name: None if math.isnan(known.get(name, math.nan)) else known[name] for name in names}


def _origin(answer: "Answer | InputError") -> dict[str, str]:
    if isinstance(answer, InputError):
        return {"basis": "unknown", "reason": str(answer)}
    return {"basis": answer.basis, "reason": answer.reason}


def _as_json(answer: "Answer | InputError", why: bool) -> dict[str, object]:
    content: dict[str, object] = {**_figures(answer), **_origin(answer)}
    if why:
        fit, found = (None, None) if isinstance(answer, InputError) else (answer.fit, answer.bottlenecks)
        content |= {
            "fit": fit and vars(fit),
            "bottlenecks": found and {**vars(found), "binding": found.binding},
        }
    return content


def _title(answer: "Answer") -> str:
    return f"{answer.load.deployment.model.name} on {answer.load.deployment.hardware}"


def _table(asked: "list[Query]", found: "list[Answer | InputError]") -> Table:
    figures = ("Input", "Output", "Tokens/s", "Low", "High", "Each user", "Wait, s", "At once")
    columns = (
        Column("Deployment"),
        *(Column(label, True) for label in figures),
        Column("Basis"),
        Column("Why"),
    )
    rows = []
    for query, answer in zip(asked, found, strict=True):
        if isinstance(answer, InputError):
            title = f"{query.setup.model or '?'} on {query.setup.gpus} × {query.setup.accelerator or '?'}"
            lengths = query.input_tokens, query.output_tokens
        else:
            title, lengths = _title(answer), answer.load.shape[:2]
        values = (*lengths, *_figures(answer).values())
        cells = map(number_cell, values)
        rows.append(Row((Cell(title), *cells, *map(Cell, _origin(answer).values()))))
    return Table("Throughput", columns, rows, "Low to high holds the true figure about eight times in ten.")


def _print_why(answer: "Answer") -> None:
    from tokenworth.views import bottlenecks

    fit, found = answer.fit, answer.bottlenecks
    if fit:
        table = bottlenecks.fit_table(fit, answer.load.deployment.layout.copies, found)
        say(replace(table, title=f"{_title(answer)}: memory"))
    if found:
        chart = bottlenecks.bottleneck_chart(found, "", "")
        rows = [Row((Cell(bar.label), Cell(bar.end_text))) for bar in chart.bars]
        note = f"{bottlenecks.binding_sentence(found)}\n{bottlenecks.compute_and_loading(found)}"
        say(Table(chart.title, (Column("Part"), Column(chart.axis.label)), rows, note))
