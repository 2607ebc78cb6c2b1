"""A shaded stretch of a scatter chart, which cannot fill an area: one pale line drawn to and fro."""

import math

from tokenworth.exports.workbook.cells import Cell, span

STROKES = 100


def axis_ends(drawn: list[list[Cell]]) -> list[Cell]:
    """Formulas for the powers of ten at which a logarithmic axis of these rows ends."""
    figures = [cell.value for cells in drawn for cell in cells]
    ranges = ",".join(map(span, drawn))
    return [
        Cell(f"10^INT(LOG10(MIN({ranges})))", 10.0 ** math.floor(math.log10(min(figures)))),
        Cell(f"10^(INT(LOG10(MAX({ranges})))+1)", 10.0 ** (math.floor(math.log10(max(figures))) + 1)),
    ]


def strokes(start: Cell, bottom: Cell, top: Cell) -> tuple[list[Cell], list[Cell]]:
    """Formulas for x and y, between `start` and 100%."""
    x, y = [], []
    for stroke in range(STROKES):
        share = (stroke + 0.5) / STROKES
        x += [start, Cell("1", 1)][:: -1 if stroke % 2 else 1]
        y += [
            Cell(f"{bottom}*({top}/{bottom})^{share}", bottom.value * (top.value / bottom.value) ** share)
        ] * 2
    return x, y
