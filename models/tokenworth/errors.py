"""Failures that a user can mend. Each carries one message that is fit to show as it is."""

from collections.abc import Iterable
from difflib import get_close_matches

# Where a value sits in a case or quote, such as ("options", 0, "price").
KeyPath = tuple[str | int, ...]


class TokenworthError(Exception):
    """Shown without a traceback: status 2 on the command line, a message in the window."""


class InputError(TokenworthError):
    """Bad input. `problem` says what is wrong and how to mend it; `place` says where."""

    def __init__(self, problem: str, *, place: str = "", path: KeyPath = ()) -> None:
        super().__init__(f"{place}: {problem}" if place else problem)
        self.problem = problem
        self.place = place
        self.path = path

    def within(self, outer: str) -> "InputError":
        """The same error with a wider place, usually a file's name, put first."""
        return InputError(self.problem, place=", ".join(filter(None, (outer, self.place))), path=self.path)


class SaveError(TokenworthError):
    """A file could not be written. Whatever was there before is whole."""


class Cancelled(Exception):
    """Raised by a progress callback to stop long work."""


def suggestion(typed: str, known: Iterable[str]) -> str:
    """' Did you mean "…"?' for the nearest known name, or nothing if none is near."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold(), by_folded, n=1, cutoff=0.5)
    return f' Did you mean "{by_folded[nearest[0]]}"?' if nearest else ""
