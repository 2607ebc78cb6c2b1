"""The tables that ship with Tokenworth."""

import csv
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, TypeVar, cast, get_args, get_type_hints

from tokenworth.catalog.records import Record
from tokenworth_resources import FOLDER

R = TypeVar("R", bound=Record)
TABLES_FOLDER = FOLDER / "catalog"


def bundled_rows(table: str, kind: type[R]) -> tuple[R, ...]:
    return _records(table, cast(type, kind))


@cache
def api_listings() -> dict[str, list[tuple[str, str]]]:
    """For each open model, the providers that serve it and the id that each gives it."""
    listings: dict[str, list[tuple[str, str]]] = {}
    for model, provider, model_id in list(_lines("api_listings"))[1:]:
        listings.setdefault(model, []).append((provider, model_id))
    return listings


@cache
def checksum() -> int:
    total = 0
    for path in sorted(TABLES_FOLDER.glob("*.csv")):
        # A Windows checkout may change the line ends, and must still be the same catalog.
        total = zlib.crc32(path.read_bytes().replace(b"\r", b""), total)
    return total


@cache
def _records(table: str, kind: type) -> tuple[Any, ...]:
    lines = _lines(table)
    types = get_type_hints(kind)
    readers = [(key, _reader(types[key])) for key in next(lines)]
    return tuple(
        kind(**{key: read(text) for (key, read), text in zip(readers, line, strict=True) if text})
        for line in lines
    )


def _lines(table: str) -> Iterator[list[str]]:
    with (TABLES_FOLDER / f"{table}.csv").open(encoding="utf-8", newline="") as file:
        yield from csv.reader(file)


def _reader(annotation: Any) -> Callable[[str], Any]:
    """`float` for `float | None`. A flag's cell is empty or "yes", which `bool` reads rightly."""
    read: Callable[[str], Any] = (get_args(annotation) or (annotation,))[0]
    return read
