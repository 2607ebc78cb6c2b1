"""What every command prints: readable tables, or JSON alone."""

import json
from typing import Annotated

import typer

from tokenworth.exports.shapes import Table

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON alone.")]


def print_json(content: object) -> None:
    print(json.dumps(content, indent=2, allow_nan=False))


def print_table(table: Table) -> None:
    import rich.box
    import rich.console
    import rich.table

    drawn = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in table.columns:
        drawn.add_column(column.label, justify="right" if column.numeric else "left", overflow="fold")
    for row in table.rows:
        style = {"strong": "bold", "heading": "bold", "muted": "dim"}.get(row.style)
        drawn.add_row(*(cell.text for cell in row.cells), style=style)
    # Markup stays off so that a name such as [bold] prints as typed.
    console = rich.console.Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    console.print()
    console.print(table.title, style="bold")
    console.print(drawn)
    if table.note:
        console.print(table.note)
