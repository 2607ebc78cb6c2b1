"""Work that follows the draft off the UI thread."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from tokenworth.errors import TokenworthError
from tokenworth.quotes.schema import Quote
from tokenworth_desktop.widgets.worker import Worker


class Live(QObject):
    """Runs `work` on the latest quote asked about, one run at a time, and drops results for earlier ones."""

    answered = Signal(object)  # what `work` gave, or its TokenworthError

    def __init__(self, parent: QObject, work: Callable[[Quote], Any], pause_ms: int) -> None:
        super().__init__(parent)
        self._work, self._worker = work, Worker(self)
        self._wanted: Quote | None = None
        self.pending = False
        self._timer = QTimer(self, singleShot=True, interval=pause_ms)
        self._timer.timeout.connect(self._run)

    def ask(self, quote: Quote | None) -> bool:
        """Whether this differs from what was last asked. None asks for nothing."""
        if quote is self._wanted:
            return False
        self._wanted, self.pending = quote, quote is not None
        self._timer.start()
        return True

    def _run(self) -> None:
        quote, work = self._wanted, self._work
        if quote is None or not self.pending or self._worker.busy:
            return

        def finished(answer: object | TokenworthError) -> None:
            if quote is self._wanted:
                self.pending = False
                self.answered.emit(answer)
            elif not self._timer.isActive():
                self._run()

        self._worker.start(lambda _: work(quote), finished, finished)
