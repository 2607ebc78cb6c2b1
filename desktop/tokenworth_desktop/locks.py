"""Locks that tell work open in another running copy from work left by a crash."""

from pathlib import Path

from PySide6.QtCore import QLockFile


def process_lock(path: Path) -> QLockFile:
    lock = QLockFile(str(path))
    # A lock is stale only once its process has gone, however old it is.
    lock.setStaleLockTime(0)
    return lock
