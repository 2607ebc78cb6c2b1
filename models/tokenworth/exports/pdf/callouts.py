"""Labels inside a plot: each as near to its point as it can be without hiding another label or a line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from reportlab.pdfgen.canvas import Canvas

from tokenworth.exports.pdf.plotting import NAME, WHITE, Box, Point, fill, label_in, stroke
from tokenworth.exports.pdf.styles import GREY
from tokenworth.exports.pdf.text import text_width

_STYLE = replace(NAME, bold=True)
_DISTANCES = (5, 11, 18, 27, 38, 52, 70, 95)
_DIRECTIONS = ((1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1))
# Hiding a line is as bad as standing this many points further off.
_HIDING_A_LINE = 45


class Callouts:
    def __init__(self, plot: Box, lines: Sequence[Sequence[Point]], symbols: Sequence[Point]) -> None:
        self._plot = plot
        self._taken = [Box(x - 3, y - 3, x + 3, y + 3) for x, y in symbols]
        self._lines = [_densely(line) for line in lines]

    def draw(self, canvas: Canvas, labels: Sequence[tuple[str, Point]]) -> None:
        placed = []
        for text, (x, y) in labels:
            label = label_in(text, _STYLE, min(text_width(text, _STYLE), 0.6 * self._plot.width), 3)
            box = min(self._places(x, y, label.width + 4, label.height), key=lambda place: place[0])[1]
            self._taken.append(box)
            placed.append((label, box))
            nearest = min(max(x, box.left), box.right), min(max(y, box.bottom), box.top)
            if max(abs(nearest[0] - x), abs(nearest[1] - y)) > _DISTANCES[0] + 1:
                stroke(canvas, [(x, y), nearest], GREY, 0.5)
        for label, box in placed:
            fill(canvas, box, WHITE)
            label.drawOn(canvas, box.left + 2, box.bottom)

    def _places(
        self, x: float, y: float, width: float, height: float
    ) -> Iterator[tuple[tuple[int, float], Box]]:
        """Each with its cost: first the labels and symbols that it would cover, then distance and lines."""
        plot = self._plot
        for distance in _DISTANCES:
            for across, up in _DIRECTIONS:
                left = x + across * (distance + width / 2) - width / 2
                bottom = y + up * (distance + height / 2) - height / 2
                left = min(max(left, plot.left + 1), plot.right - width)
                bottom = min(max(bottom, plot.bottom + 1), plot.top - height)
                box = Box(left, bottom, left + width, bottom + height)
                hidden = sum(_crosses(line, box) for line in self._lines)
                yield (sum(map(box.meets, self._taken)), distance + hidden * _HIDING_A_LINE), box


def _densely(line: Sequence[Point]) -> np.ndarray:
    """Rows of x and y, no further apart than a label is high."""
    x, y = np.array(line).T
    travelled = np.concatenate([[0], np.hypot(np.diff(x), np.diff(y)).cumsum()])
    steps = np.linspace(0, travelled[-1], min(int(travelled[-1] / 3) + 2, 2000))
    return np.array([np.interp(steps, travelled, x), np.interp(steps, travelled, y)])


def _crosses(line: np.ndarray, box: Box) -> bool:
    x, y = line
    return bool(((x > box.left - 1) & (x < box.right + 1) & (y > box.bottom - 1) & (y < box.top + 1)).any())
