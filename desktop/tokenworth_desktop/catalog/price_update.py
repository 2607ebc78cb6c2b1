"""Update API prices: fetches at once, off the UI thread, and says how it went."""

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from tokenworth.catalog.price_update import PriceUpdate, update_prices
from tokenworth.errors import TokenworthError
from tokenworth_desktop.refreshing import review_catalog_changes
from tokenworth_desktop.session import Session
from tokenworth_desktop.widgets import dialogs
from tokenworth_desktop.widgets.labels import Label, button
from tokenworth_desktop.widgets.layouts import STRETCH
from tokenworth_desktop.widgets.worker import Worker


def update_api_prices(parent: QWidget, session: Session) -> None:
    dialog = PriceUpdateDialog(parent)
    # Also after a cancel, which may have come too late to stop the update.
    dialog.finished.connect(lambda: review_catalog_changes(parent, session, quiet=True))
    dialog.open()


class PriceUpdateDialog(dialogs.Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, "Update API prices", (480, 140))
        self.worker = Worker(self)
        self._news = Label(wrap=True)
        self._again = button("Try again", self._start)
        self.lay_out(self._news, STRETCH)
        [self._way_out] = self.buttons.buttons()
        self.buttons.addButton(self._again, QDialogButtonBox.ButtonRole.ActionRole)
        self.finished.connect(self.worker.cancel)
        self._start()

    def _start(self) -> None:
        self._say("Fetching today's prices from genai-prices… Nothing about your cases is sent.", "Cancel")
        self.worker.start(lambda progress: update_prices(progress=progress), self._done, self._failed)

    def _done(self, update: PriceUpdate) -> None:
        self._say(update.summary, "Close")

    def _failed(self, error: TokenworthError) -> None:
        self._say(str(error), "Close")
        self._again.show()

    def _say(self, news: str, way_out: str) -> None:
        self._news.say(news)
        self._again.hide()
        self._way_out.setText(way_out)
