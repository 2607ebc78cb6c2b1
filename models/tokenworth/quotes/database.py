"""The register's SQLite file: its tables, its version, and failures put in the user's words."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tokenworth.errors import InputError, SaveError

VERSION = 1
APPLICATION_ID = 0x546B5772
WAIT_SECONDS = 20

# A list of quotes reads only the narrow table. `family` joins a quote and its revisions.
_TABLES = (
    """CREATE TABLE quotes (
        id TEXT PRIMARY KEY, family TEXT NOT NULL, status TEXT NOT NULL,
        sequence INTEGER, number TEXT NOT NULL, revision INTEGER NOT NULL,
        customer TEXT NOT NULL, title TEXT NOT NULL, date TEXT NOT NULL, expires TEXT NOT NULL,
        currency TEXT NOT NULL, total TEXT, billing TEXT NOT NULL, words TEXT NOT NULL, changed TEXT NOT NULL
    )""",
    "CREATE TABLE contents (id TEXT PRIMARY KEY, quote TEXT NOT NULL, pdf BLOB)",
    "CREATE TABLE customers (key TEXT PRIMARY KEY, party TEXT NOT NULL)",
    "CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE INDEX by_family ON quotes (family, revision)",
    "CREATE INDEX by_number ON quotes (number)",
    "CREATE INDEX by_sequence ON quotes (sequence)",
    "CREATE INDEX by_change ON quotes (changed)",
    *(
        f"""CREATE TRIGGER issued_{name} BEFORE {event} ON {table} WHEN {issued}
        BEGIN SELECT RAISE(ABORT, 'an issued quote cannot be changed'); END"""
        for name, event, table, issued in (
            ("content_stays", "UPDATE", "contents", "old.pdf IS NOT NULL"),
            ("content_is_kept", "DELETE", "contents", "old.pdf IS NOT NULL"),
            ("entry_stays", "UPDATE OF number, revision, sequence, total", "quotes", "old.status != 'draft'"),
            ("entry_is_kept", "DELETE", "quotes", "old.status != 'draft'"),
        )
    ),
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)


class DamagedRegister(InputError):
    """The file is not, or is no longer, a register."""


@contextmanager
def opened(path: Path, *, writing: bool = False, create: bool = True) -> Iterator[sqlite3.Connection]:
    """One transaction. A writing one holds the file against every other copy of the app until it ends."""
    try:
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)) as database:
            database.row_factory = sqlite3.Row
            _prepare(database, path, create)
            database.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield database
            database.execute("COMMIT")
    except OSError as error:
        raise SaveError(f"The quote register cannot be kept in {path.parent}: {error.strerror}.") from error
    except sqlite3.DatabaseError as error:
        raise _explained(error, path) from error


def check_whole(database: sqlite3.Connection, path: Path) -> None:
    if database.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise _damaged(path)


def _prepare(database: sqlite3.Connection, path: Path, create: bool) -> None:
    def is_empty() -> bool:
        return database.execute("SELECT 1 FROM sqlite_master").fetchone() is None

    if create and is_empty():
        database.execute("BEGIN IMMEDIATE")
        for statement in _TABLES if is_empty() else ():
            database.execute(statement)
        database.execute("COMMIT")
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise _damaged(path)
    if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
        problem = "was written by a newer Tokenworth. Upgrade to open it. The file has not been changed."
        raise InputError(problem, place=path.name)


def _damaged(path: Path) -> DamagedRegister:
    return DamagedRegister(
        "is damaged or is not a quote register. Restore from a good backup.", place=path.name
    )


def _explained(error: sqlite3.DatabaseError, path: Path) -> Exception:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return _damaged(path)
    why = {
        sqlite3.SQLITE_FULL: "the disk is full. Free some space and try again",
        sqlite3.SQLITE_BUSY: "another program is holding it. Try again in a moment",
        sqlite3.SQLITE_READONLY: f"{path} is read-only",
    }
    return SaveError(f"The quote register was left as it was: {why.get(code, error)}.")
