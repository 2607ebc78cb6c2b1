"""The left half of the quote editor: everything that can be typed."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QTabWidget, QWidget

from tokenworth.case.schema import Case
from tokenworth.errors import KeyPath
from tokenworth.quotes.edits import with_customer
from tokenworth.quotes.schema import Party
from tokenworth_desktop.quotes.case_page import CasePage
from tokenworth_desktop.quotes.draft import Draft
from tokenworth_desktop.quotes.fields import Field, Form
from tokenworth_desktop.quotes.forms import customer_page, money_page, terms_page
from tokenworth_desktop.quotes.lines_page import LinesPage
from tokenworth_desktop.quotes.seller_panel import SellerPanel, TotalBar
from tokenworth_desktop.widgets.editors import TextEdit
from tokenworth_desktop.widgets.layouts import column


class EditorPages(QWidget):
    def __init__(self, draft: Draft, customers: list[Party], open_case: Callable[[], Case | None]) -> None:
        super().__init__()
        self._draft = draft
        self.customer = TextEdit("Customer")
        self.customer.setPlaceholderText("New or remembered")
        self.customer.setCompleter(known := QCompleter([party.name for party in customers], self))
        known.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        known.setFilterMode(Qt.MatchFlag.MatchContains)
        known.activated.connect(self.customer.textEdited)
        top = Form(draft)
        name = Field(
            draft,
            ("customer", "name"),
            self.customer,
            lambda quote, text: with_customer(quote, text, customers),
        )
        top.add(name, ("title",))
        self._tabs, self._lines = QTabWidget(), LinesPage(draft, open_case)
        self._tabs.addTab(self._lines, "Lines")
        forms = {
            "Customer": customer_page(draft),
            "Terms": terms_page(draft),
            "Tax, currency and lease": money_page(draft),
            "Business case": CasePage(draft, open_case),
        }
        for title, page in forms.items():
            self._tabs.addTab(page, title)
        self._lockable = [top, *forms.values()]
        seller = SellerPanel(draft, lambda: self._lines.table.currentIndex().row())
        self.setLayout(column(top, self._tabs, TotalBar(draft), seller, margin=10, grow=self._tabs))
        draft.changed.connect(self._refresh)
        self._refresh()

    def reveal(self, path: KeyPath) -> None:
        """Brings the field at `path` into view and gives it the focus."""
        if path[:1] == ("lines",):
            self._tabs.setCurrentIndex(0)
            self._lines.reveal(path)
            return
        wanted = (
            ("attach_case",)
            if path == ("case",)
            else ("lease", "term_months")
            if path == ("lease",)
            else path
        )
        for field in self.findChildren(Field):
            if field.path == wanted:
                for position in range(self._tabs.count()):
                    if (page := self._tabs.widget(position)) and page.isAncestorOf(field.editor):
                        self._tabs.setCurrentIndex(position)
                field.editor.setFocus()

    def _refresh(self) -> None:
        for part in self._lockable:
            part.setEnabled(not self._draft.locked)
