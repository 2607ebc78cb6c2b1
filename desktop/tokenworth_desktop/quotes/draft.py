"""A quote or a profile being edited: its value, the text that could not be read, and undo."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from tokenworth.errors import InputError, KeyPath
from tokenworth.quotes.edits import with_typed
from tokenworth.quotes.schema import Conditions, Quote
from tokenworth.quotes.totals import Totals, totals_of

C = TypeVar("C", bound=Conditions)


class Editable(QObject, Generic[C]):
    changed = Signal()

    def __init__(self, value: C, parent: QObject) -> None:
        super().__init__(parent)
        self.value = value
        self.mistyped: dict[KeyPath, str] = {}
        self.typing_in: KeyPath | None = None
        self._done: list[C] = []
        self._undone: list[C] = []

    @property
    def problem(self) -> InputError | None:
        return next((InputError(problem, path=path) for path, problem in self.mistyped.items()), None)

    @property
    def can_undo(self) -> bool:
        return bool(self._done or self.mistyped)

    @property
    def can_redo(self) -> bool:
        return bool(self._undone)

    def start(self, value: C) -> None:
        """With nothing to undo."""
        self._done, self._undone = [], []
        self._settle(value)

    def apply(self, value: C) -> None:
        """One undoable step."""
        if value != self.value:
            self._done.append(self.value)
            self._undone.clear()
        self._settle(value)

    def edit(self, path: KeyPath, value: object, how: Callable[[C, Any], C] | None = None) -> None:
        """Keystrokes in one field make one step, each applied to the value from before the first."""
        carrying_on = self.typing_in == path
        before = self._done[-1] if carrying_on else self.value
        try:
            edited = how(before, value) if how else with_typed(before, path, value)
        except InputError as error:
            self.mistype(path, error.problem)
            return
        if not carrying_on:
            self._done.append(before)
            self._undone.clear()
        self.typing_in = path
        self.mistyped.pop(path, None)
        self._set(edited)

    def mistype(self, path: KeyPath, problem: str) -> None:
        """The 15 that was passed on the way to a refused 150 is not kept."""
        self.mistyped[path] = problem
        self._set(self._typing_undone(path))

    def end_typing(self) -> None:
        if self.typing_in is not None:
            self.typing_in = None
            if self._done[-1] == self.value:
                self._done.pop()
            self.changed.emit()

    def abandon(self, path: KeyPath) -> None:
        """Back to what the field held before the typing began."""
        self.mistyped.pop(path, None)
        self._set(self._typing_undone(path))

    def undo(self) -> None:
        if self.mistyped and not self.typing_in:
            self._settle(self.value)
        elif self._done:
            self._undone.append(self.value)
            self._settle(self._done.pop())

    def redo(self) -> None:
        if self._undone:
            self._done.append(self.value)
            self._settle(self._undone.pop())

    def _typing_undone(self, path: KeyPath) -> C:
        if self.typing_in != path:
            return self.value
        self.typing_in = None
        return self._done.pop()

    def _settle(self, value: C) -> None:
        self.typing_in, self.mistyped = None, {}
        self._set(value)

    def _set(self, value: C) -> None:
        self.value = value
        self.changed.emit()


class Draft(Editable[Quote]):
    """`totals` are always those of the inputs on screen. If there are none, `problem` says why."""

    def __init__(self, value: Quote, parent: QObject) -> None:
        super().__init__(value, parent)
        self.locked = False
        self._answer: Totals | InputError
        self._set(value)

    @property
    def problem(self) -> InputError | None:
        return super().problem or (self._answer if isinstance(self._answer, InputError) else None)

    @property
    def totals(self) -> Totals | None:
        return self._answer if isinstance(self._answer, Totals) and not self.mistyped else None

    def edit(self, path: KeyPath, value: object, how: Callable[[Quote, Any], Quote] | None = None) -> None:
        if not self.locked:
            super().edit(path, value, how)

    def _set(self, value: Quote) -> None:
        try:
            self._answer = totals_of(value)
        except InputError as error:
            self._answer = error
        super()._set(value)
