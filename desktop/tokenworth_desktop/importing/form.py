"""A column of labelled editors whose values are read all at once."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from tokenworth.errors import InputError
from tokenworth_desktop.widgets.editors import ChoiceEdit, Editor, FlagEdit, NumberEdit, TextEdit
from tokenworth_desktop.widgets.labels import Label, tip
from tokenworth_desktop.widgets.layouts import column


class Form(QWidget):
    edited = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.editors: dict[str, Editor] = {}
        self._touched: set[str] = set()
        self.edited.connect(lambda key: self._touched.add(key))
        self._box = column(spacing=8)
        self.setLayout(self._box)

    def add(self, key: str, editor: Editor, value: object = None, help: str = "") -> None:
        """The editor's accessible name is its label."""
        self.editors[key] = editor
        editor.show_value(value)
        editor.setToolTip(tip(help))
        editor.edited.connect(lambda _: self.edited.emit(key))
        if isinstance(editor, TextEdit):
            editor.mistyped.connect(lambda _: self.edited.emit(key))
        if isinstance(editor, ChoiceEdit) and (typed := editor.lineEdit()):
            typed.setPlaceholderText("Type or choose")
        if isinstance(editor, FlagEdit):
            self._box.addWidget(editor)
        else:
            self._box.addLayout(column(Label(editor.accessibleName(), "muted", wrap=True), editor, spacing=2))
        editor.show()

    def values(self) -> dict[str, Any]:
        """Raises `InputError`, with the editor's key as its path, for text that is not a number above zero."""
        return {key: _value(key, editor) for key, editor in self.editors.items()}

    def keep_edits_of(self, earlier: "Form") -> None:
        """What the user had entered stays when a file is read again."""
        for key in earlier._touched & self.editors.keys():
            old, new = earlier.editors[key], self.editors[key]
            self._touched.add(key)
            if isinstance(old, ChoiceEdit) and isinstance(new, ChoiceEdit):
                new.load()
                new.show_value(old.value(), old.currentText())
            elif isinstance(old, TextEdit) and isinstance(new, TextEdit):
                new.setText(old.text())
            else:
                new.show_value(_value(key, old))

    def focus_marked(self) -> None:
        for editor in self.editors.values():
            if not isinstance(editor, FlagEdit) and editor.marked:
                editor.setFocus()

    def mark(self, key: object) -> None:
        for each, editor in self.editors.items():
            editor.mark(each == key)


def _value(key: str, editor: Editor) -> Any:
    if isinstance(editor, FlagEdit):
        return editor.isChecked()
    if isinstance(editor, ChoiceEdit):
        return editor.value()
    if not isinstance(editor, NumberEdit):
        return editor.text().strip() or None
    try:
        number = editor.value()
        if number is not None and number <= 0:
            raise InputError("must be more than 0.")
    except InputError as error:
        raise InputError(error.problem, place=editor.accessibleName(), path=(key,)) from None
    return number
