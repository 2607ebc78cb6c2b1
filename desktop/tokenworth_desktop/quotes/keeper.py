"""Keeps a draft in the register as it is typed, so that a crash loses nothing."""

from contextlib import suppress

from PySide6.QtCore import QCoreApplication, QLockFile, QObject, QTimer, Signal

from tokenworth.errors import TokenworthError
from tokenworth.quotes.register import Register
from tokenworth_desktop.locks import process_lock
from tokenworth_desktop.quotes import open_drafts_folder
from tokenworth_desktop.quotes.draft import Draft

_PAUSE_MS = 400


def _lock_on(id: str) -> QLockFile:
    """Held while a draft is open. One left by a process that is gone marks a crash."""
    return process_lock(open_drafts_folder() / f"{id}.lock")


def is_open_elsewhere(id: str) -> bool:
    lock = _lock_on(id)
    held = not lock.tryLock(0) and lock.error() == QLockFile.LockError.LockFailedError
    lock.unlock()
    return held


def interrupted_drafts() -> list[str]:
    """The ids of what was open when a copy of the app last stopped without closing it."""
    return [
        path.stem for path in sorted(open_drafts_folder().glob("*.lock")) if not is_open_elsewhere(path.stem)
    ]


class Keeper(QObject):
    """A new quote enters the register at its first edit. `failure` says why the latest edits are not in it."""

    saved = Signal()

    def __init__(self, draft: Draft, register: Register) -> None:
        super().__init__(draft)
        self._draft, self._register = draft, register
        self.id: str | None = None
        self.failure = ""
        self._kept = draft.value
        self._lock: QLockFile | None = None
        self._timer = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._timer.timeout.connect(self.save)
        draft.changed.connect(self._schedule)
        if app := QCoreApplication.instance():
            app.aboutToQuit.connect(self.close)

    @property
    def is_saved(self) -> bool:
        return self.id is not None and self._draft.value == self._kept

    def follow(self, id: str | None) -> None:
        """The draft's value is what the register holds under `id`."""
        self._release()
        self.id, self._kept, self.failure = id, self._draft.value, ""
        if id and not self._draft.locked:
            with suppress(OSError):
                open_drafts_folder().mkdir(parents=True, exist_ok=True)
            self._lock = _lock_on(id)
            self._lock.tryLock(0)

    def save(self) -> bool:
        self._timer.stop()
        if self._draft.locked or self._draft.value == self._kept:
            return True
        try:
            id = self._register.save_draft(self._draft.value, self.id)
        except TokenworthError as error:
            self.failure = str(error)
        else:
            self._kept, self.failure = self._draft.value, ""
            if id != self.id:
                self.follow(id)
        self.saved.emit()
        return not self.failure

    def close(self) -> None:
        self.save()
        self._release()

    def _schedule(self) -> None:
        # Not restarted, or someone who never pauses would never be saved.
        if not self._timer.isActive():
            self._timer.start()

    def _release(self) -> None:
        if self._lock:
            self._lock.unlock()
        self._lock = None
