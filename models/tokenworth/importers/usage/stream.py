"""A long CSV log, a piece at a time. pandas reads the plain cells and leaves the rest to the cell readers."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from tokenworth.errors import InputError
from tokenworth.importers.date_cells import EPOCH, DateColumn, is_date, unix_ticks_per_second
from tokenworth.importers.grids import UNCLOSED_QUOTE, cell_text, text_grid
from tokenworth.importers.number_cells import proven_mark
from tokenworth.importers.tables import Table
from tokenworth.importers.usage.pieces import COUNT_ROLES, TEXT_ROLES, TIME_ROLES, Cells, Floats, Piece
from tokenworth.progress import Progress

_PIECE_BYTES = 8_000_000
_PIECE_ROWS = 150_000
_PROBES = 50
_NO_MARK = "\x7f"


def with_date_order(head: Table, path: Path) -> Table:
    """A sorted log may open with days that could be months, so the order is sought all through it."""
    column, dates = head.columns["date"], DateColumn()
    with path.open("rb") as file, suppress(InputError):
        for probe in range(_PROBES + 1):
            file.seek(max(0, path.stat().st_size * probe // _PROBES - 4000))
            lines = file.read(4000).decode(errors="replace").partition("\n")[2]
            rows = text_grid(f"sep={head.grid.separator}\n{lines}", partial=True).rows
            cells = [row[column] for row in rows if len(row) == len(head.headings) and is_date(row[column])]
            dates.learn(cells[:1] + cells[-1:])
    return replace(head, answers=replace(head.answers, dates=dates.order or head.answers.dates))


def pieces_of(path: Path, head: Table, progress: Progress) -> Iterator[Piece]:
    """`head` is the table at the start of the file."""
    size, spare, first_row = path.stat().st_size, len(head.headings), head.header_row + 1
    spelling = _time_spelling(head)
    try:
        with path.open("rb") as file, _frames(file, head) as frames:
            for frame in frames:
                rows = np.arange(first_row, first_row + len(frame))
                first_row += len(frame)
                overfull = _cells(frame[str(spare)]).where(bool)
                if overfull.any():
                    raise head.too_many_cells(int(rows[overfull.argmax()]))
                yield Piece(
                    rows, {role: _column(frame[str(at)], role, spelling) for role, at in head.columns.items()}
                )
                progress(file.tell() / size)
    except UnicodeDecodeError:
        raise InputError("is not UTF-8 text. Save it again as UTF-8.", place=path.name) from None
    except pd.errors.ParserError as error:
        row = re.search(r"starting at row (\d+)", str(error))
        place = head.grid.row_place(int(row[1]) - 1) if row else path.name
        raise InputError(UNCLOSED_QUOTE if row else "is not a table. Export it again.", place=place) from None


class _Headed(io.RawIOBase):
    """The file behind a header with a spare column, without which pandas drops a row's extra cells unseen."""

    def __init__(self, header: str, file: BinaryIO) -> None:
        self._header, self._file = io.BytesIO(header.encode()), file
        self._file.seek(3 if file.read(3) == "\ufeff".encode() else 0)

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return self._header.read(size) or self._file.read(size)


def _frames(file: BinaryIO, head: Table) -> Any:
    spare = len(head.headings)
    sampled = head.grid.rows[head.header_row :]
    row_bytes = sum(len(cell_text(cell)) + 1 for row in sampled for cell in row) / len(sampled)
    texts = [spare, *(at for role, at in head.columns.items() if role in TEXT_ROLES)]
    read_csv: Any = pd.read_csv
    return read_csv(
        _Headed(head.grid.separator.join(map(str, range(spare + 1))) + "\n", file),
        sep=head.grid.separator,
        skiprows=range(1, head.header_row + 2),
        usecols=[str(at) for at in {spare, *head.columns.values()}],
        dtype={str(at): "category" for at in texts},
        decimal=_decimal_mark(head),
        chunksize=min(_PIECE_ROWS, int(_PIECE_BYTES / row_bytes) + 1),
        index_col=False,
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        skipinitialspace=True,
        low_memory=False,
    )


def _decimal_mark(head: Table) -> str:
    """While the mark is in doubt pandas is given none, so that "2.000" reaches the cell reader as text."""
    roles = [role for role in (*COUNT_ROLES, "cost") if head.has(role)]
    proven = proven_mark(cell for role in roles for cell in head.cells(role)[:300])
    usual = "." if head.grid.separator == "," else None
    mark = proven or head.answers.decimal or usual
    grouped = any(
        re.fullmatch(rf"[1-9]\d?\d?[{mark}]\d{{3}}", cell_text(cell))
        for role in COUNT_ROLES
        for cell in head.cells(role)
    )
    return _NO_MARK if mark in (None, head.grid.separator) or grouped else str(mark)


def _time_spelling(head: Table) -> str | None:
    """A format for pandas, if it gives what the cell reader gives for the first rows."""
    cells = [cell_text(cell) for cell in head.cells("date")[:200] if is_date(cell)]
    with suppress(InputError, IndexError), warnings.catch_warnings(action="ignore"):
        dates = DateColumn(head.answers.dates)
        expected = [(date - EPOCH).total_seconds() for date in dates.read(cells, str) if date]
        if re.match(r"\d{4}-\d\d-\d\d", cells[0]):
            return "ISO8601"
        guess = guess_datetime_format(cells[0], dayfirst=dates.order == "day-first")
        if guess and dates.order and np.array_equal(_seconds(pd.Series(cells), guess), expected):
            return guess
    return None


def _seconds(times: "pd.Series[Any]", spelling: str) -> Floats:
    moments = pd.to_datetime(times, format=spelling, utc=True, errors="coerce", cache=False)
    whole = moments.dt.tz_localize(None).to_numpy().astype("datetime64[s]")
    return np.where(np.isnat(whole), np.nan, whole.astype(np.int64))


def _column(column: "pd.Series[Any]", role: str, spelling: str | None) -> Cells | Floats:
    numeric = column.dtype.kind in "iuf"
    if role in TEXT_ROLES or not (numeric or role in TIME_ROLES):
        return _cells(column)
    if role not in TIME_ROLES:
        return column.to_numpy(float)
    if numeric:
        seconds = column.to_numpy(float) / (unix_ticks_per_second(column.max()) or np.nan)
    else:
        seconds = _seconds(column, spelling) if spelling else np.full(len(column), np.nan)
    unread = np.isnan(seconds)
    read = seconds[~unread]
    believable = read.size and all(unix_ticks_per_second(end) == 1 for end in (read.min(), read.max()))
    return seconds if believable and not column[unread].notna().any() else _cells(column)


def _cells(column: "pd.Series[Any]") -> Cells:
    codes, distinct = pd.factorize(column)
    numeric = column.dtype.kind in "iuf"
    values = [float(each) if numeric else str(each).strip() for each in distinct.tolist()]
    return Cells([*values, ""], np.where(codes < 0, len(values), codes))
