"""Questions for the estimator, in a table with the columns of measurements. Answer columns are not read."""

from pathlib import Path

from tokenworth.errors import InputError
from tokenworth.importers.benchmarks.table import LENGTH, PARALLEL, ROLES, deployments, is_result
from tokenworth.tabular.number_cells import COUNT, Quantity
from tokenworth.tabular.questions import UNANSWERED, Answers
from tokenworth.tabular.tables import Table, read_table
from tokenworth.throughput.data import Setup
from tokenworth.throughput.queries import Query

# For each figure, how it is written and the values that make sense.
_FIGURES = {
    "accelerator_count": (COUNT, 1, 100_000),
    "input_tokens": (LENGTH, 0, 10**8),
    "output_tokens": (LENGTH, 1, 10**8),
    "concurrency": (Quantity(likely=(8, 1e6)), 1, 10**7),
    "cached_share": (Quantity("a share", share=True), 0, 1),
}
_NAMES = ("model", "accelerator")
_DETAILS = ("precision", "engine", "layout", "method")
_ROLES = {role: ROLES.get(role, ()) for role in (*_NAMES, *_DETAILS, *_FIGURES, *PARALLEL, "measured_on")}


def read_queries(path: Path, answers: Answers = UNANSWERED) -> tuple[list[Query], Table]:
    """The table tells where each query stands in the file."""
    table = read_table(path, _ROLES, _NAMES, answers)
    gpus, counts, layouts = deployments(table)
    names = zip(table.texts("model"), (each or "" for each in gpus), strict=True)
    texts = {role: table.texts(role) for role in _DETAILS} | {"layout": [each or "" for each in layouts]}
    details = zip(*texts.values(), strict=True)
    bounded = {role: _bounded(table, role) for role in _FIGURES}
    figures = zip(*(bounded | {"accelerator_count": counts}).values(), strict=True)
    queries = [
        Query(
            Setup(model, gpu, int(count or 1), precision, engine, layout, method),
            length,
            answer,
            load,
            cached or 0.0,
            day,
        )
        for (model, gpu), (precision, engine, layout, method), (
            count,
            length,
            answer,
            load,
            cached,
        ), day in zip(names, details, figures, table.days("measured_on"), strict=True)
    ]
    return queries, table


def unread_headings(table: Table) -> list[str]:
    """Those that may have been meant as part of the question."""
    unread = (
        heading for column, heading in enumerate(table.headings) if column not in table.columns.values()
    )
    return [heading for heading in unread if heading and not is_result(heading)]


def _bounded(table: Table, role: str) -> list[float | None]:
    quantity, least, most = _FIGURES[role]
    values = table.numbers(role, quantity)
    for index, value in enumerate(values):
        if value is not None and not least <= value <= most:
            problem = f"{role} is {value:g}. Type a number from {least} to {most:,}, or leave it empty."
            raise InputError(problem, place=table.place(index, role))
    return values
