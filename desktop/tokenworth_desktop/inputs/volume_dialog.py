"""Sets a workload's volume from people, a bill or total tokens."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from tokenworth.analysis.start import from_bill
from tokenworth.case.options import Api
from tokenworth.case.schema import Workload
from tokenworth.errors import InputError
from tokenworth_desktop.inputs.fields import sentence
from tokenworth_desktop.inputs.volume import VolumeQuestion
from tokenworth_desktop.session import Session
from tokenworth_desktop.widgets.dialogs import Dialog
from tokenworth_desktop.widgets.editors import ChoiceEdit, as_choices
from tokenworth_desktop.widgets.labels import Label, heading
from tokenworth_desktop.widgets.layouts import STRETCH, panel, row


class VolumeDialog(Dialog):
    """Changes `current`, or makes a new workload if there is none."""

    def __init__(
        self, parent: QWidget, session: Session, current: Workload | None, take: Callable[[Workload], None]
    ) -> None:
        super().__init__(parent, "Volume" if current else "Add workload", (560, 220))
        self._session, self._current, self._take = session, current, take
        self._apis = {each.name: each for each in session.case.options if isinstance(each, Api)}
        self.question = VolumeQuestion(current)
        self._api = ChoiceEdit("Paid to", lambda: as_choices(self._apis))
        self._api.show_value(
            session.case.baseline if session.case.baseline in self._apis else next(iter(self._apis), None)
        )
        self._paid_to = panel(row(Label("Paid to"), self._api, grow=self._api))
        self._trouble = Label("", "error", wrap=True)
        title = heading("What is it used for, and how much?")
        self.lay_out(title, self.question, self._paid_to, self._trouble, STRETCH, ok="Use this volume")
        self.question.changed.connect(self._refresh)
        self.question.amount.setFocus()
        self._refresh()

    def _refresh(self) -> None:
        self._paid_to.setVisible(self.question.way.value() == "bill")
        self.question.show_currency(self._session.case.currency)
        self._trouble.say("")

    def accept(self) -> None:
        try:
            workload, bill = self.question.workload(), self.question.monthly_bill
            if bill is not None:
                if self._api.value() is None:
                    raise InputError(
                        "Add the API that you pay as an option first, so that its prices are known."
                    )
                workload = from_bill(self._session.case, workload, self._apis[self._api.value()], bill)
        except InputError as error:
            self._trouble.say(sentence("The volume", error.problem))
            return
        self._take(workload.model_copy(update={"name": self._current.name}) if self._current else workload)
        super().accept()
