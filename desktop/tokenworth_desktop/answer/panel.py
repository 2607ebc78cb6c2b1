"""The verdict above the tabs. A tab is built when it is first opened."""

from PySide6.QtWidgets import QTabWidget, QWidget

from tokenworth_desktop.answer.summary import Summary
from tokenworth_desktop.features import feature
from tokenworth_desktop.session import Session
from tokenworth_desktop.widgets.layouts import column, panel

TABS = {
    "Compare": "answer.compare:CompareTab",
    "Cash flow": "answer.cash_flow:CashFlowTab",
    "Break-even": "answer.decision:BreakEvenTab",
    "What if": "answer.decision:WhatIfTab",
    "Risk": "answer.risk:RiskTab",
    "Find cheapest": "answer.search:SearchTab",
    "People": "answer.people:PeopleTab",
    "Throughput": "throughput:ThroughputTab",
    "Sources": "answer.sources:SourcesTab",
}


class AnswerPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.summary = Summary(session)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Results")
        self.built: dict[str, QWidget] = {}
        for title in TABS:
            self.tabs.addTab(panel(column()), title)
        self.tabs.currentChanged.connect(self._build)
        self.setLayout(column(self.summary, self.tabs, spacing=10, margin=12, grow=self.tabs))
        self.summary.tab_wanted.connect(self.open_tab)
        self._build(0)

    def open_tab(self, title: str) -> QWidget:
        self.tabs.setCurrentIndex(list(TABS).index(title))
        return self.built[title]

    def _build(self, position: int) -> None:
        title, page = list(TABS)[position], self.tabs.widget(position)
        if title not in self.built and page and (layout := page.layout()):
            self.built[title] = feature(TABS[title])(self._session)
            layout.addWidget(self.built[title])
            self.built[title].show()
