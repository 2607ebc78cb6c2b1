"""A line at the top of the window for news that needs no answer."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from tokenworth_desktop import theme
from tokenworth_desktop.widgets import dialogs
from tokenworth_desktop.widgets.labels import Link, ShortLabel
from tokenworth_desktop.widgets.layouts import STRETCH, row


class Notice(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.label = ShortLabel()
        self._action: Callable[[], object] = self.hide
        self._link = Link("", self._follow)
        self.setLayout(layout := row(self.label, self._link, STRETCH, Link("Dismiss", self.hide)))
        layout.setContentsMargins(12, 3, 12, 3)
        self.hide()

    def say(self, text: str, link: str = "", action: Callable[[], object] | None = None) -> None:
        self.label.setText(text)
        self._link.setText(link)
        self._link.setVisible(bool(link))
        self._action = action or self.hide
        self.show()

    def _follow(self) -> None:
        self.hide()
        self._action()

    def paintEvent(self, event: QPaintEvent) -> None:
        QPainter(self).fillRect(self.rect(), theme.faded(theme.colour("accent"), 0.14))


def announce(parent: QWidget, written: Path) -> None:
    """Says in the nearest window with a notice line that a file is ready, with a link that opens it."""
    widget: QWidget | None = parent
    while widget and not (line := widget.findChild(Notice)):
        widget = widget.parentWidget()
    if widget and line:
        line.say(f"Saved {written.name}.", "Open it", lambda: dialogs.open_outside(written))
