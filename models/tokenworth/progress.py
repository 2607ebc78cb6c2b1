"""How long work reports to whoever waits for it."""

from collections.abc import Callable

# Called with the share done, 0 to 1. It may raise `errors.Cancelled` to stop the work.
Progress = Callable[[float], None]


def unwatched(share_done: float) -> None:
    """The progress callback for work that nobody is watching."""
