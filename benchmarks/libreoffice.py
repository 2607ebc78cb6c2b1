"""LibreOffice Calc as the alternative to time against, and as a second engine for the tests.

The file runs in two roles. Imported, it starts itself under a Python that has LibreOffice's `uno` module
(Debian: python3-uno; or set UNO_PYTHON) and sends that process one JSON request a line.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

_START_TIMEOUT_S = 120


def recalculation_seconds(xlsx_path, repeats=9):
    """The median hard recalculation inside a running LibreOffice. Start-up and loading are left out."""
    with LibreOffice() as calc:
        calc.open(xlsx_path)
        calc.recalculate()
        return statistics.median(calc.recalculate() for _ in range(repeats))


def opening_seconds(xlsx_path):
    """From launch to the loaded workbook, with a profile that exists. No window is drawn, which flatters it."""
    with tempfile.TemporaryDirectory() as profile:
        with LibreOffice(profile) as calc:
            calc.open(xlsx_path)
        with LibreOffice(profile) as calc:
            return calc.starting_seconds + calc.open(xlsx_path)


def formula_count(xlsx_path):
    with zipfile.ZipFile(xlsx_path) as archive:
        sheets = [archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/sheet")]
    return sum(sheet.count(b"<f>") + sheet.count(b"<f ") for sheet in sheets)


class LibreOffice:
    """A headless Calc of its own, with one workbook open at a time."""

    def __init__(self, profile=None):
        self._scratch = tempfile.TemporaryDirectory()
        self._worker = subprocess.Popen(
            [os.environ.get("UNO_PYTHON", "/usr/bin/python3"), __file__, profile or self._scratch.name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        self.starting_seconds = self._reply()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._worker.communicate()
        self._scratch.cleanup()

    def open(self, path):
        """Gives the seconds that it took."""
        return self._ask("open", Path(path).resolve().as_uri())

    def recalculate(self):
        """Of every formula. Gives the seconds that it took."""
        return self._ask("recalculate")

    def set(self, name, value):
        """Types a number or text in the cell with this defined name."""
        self._ask("set", name, value)

    def named(self, name):
        return self._ask("named", name)

    def rows(self, sheet):
        """The values of the sheet at this position. An empty cell is "", and an error None."""
        return self._ask("rows", sheet)

    def save_as(self, path):
        self._ask("save_as", Path(path).resolve().as_uri())

    def _ask(self, *request):
        print(json.dumps(request), file=self._worker.stdin, flush=True)
        return self._reply()

    def _reply(self):
        line = self._worker.stdout.readline()
        if not line:
            raise RuntimeError("LibreOffice stopped. It needs soffice and a Python with the uno module.")
        return json.loads(line)


class _Calc:
    """The side that talks to LibreOffice."""

    def __init__(self, desktop):
        self._desktop, self._book = desktop, None

    def open(self, url):
        self.close()
        started = time.perf_counter()
        self._book = self._desktop.loadComponentFromURL(url, "_blank", 0, _properties(Hidden=True))
        seconds = time.perf_counter() - started
        self._book.enableAutomaticCalculation(False)
        return seconds

    def close(self):
        if self._book:
            self._book.close(True)

    def recalculate(self):
        started = time.perf_counter()
        self._book.calculateAll()
        return time.perf_counter() - started

    def set(self, name, value):
        cell = self._cell(name)
        (cell.setString if isinstance(value, str) else cell.setValue)(value)

    def named(self, name):
        return self._cell(name).getDataArray()[0][0]

    def rows(self, position):
        cursor = self._book.Sheets.getByIndex(position).createCursor()
        cursor.gotoEndOfUsedArea(True)
        return cursor.getDataArray()

    def save_as(self, url):
        self._book.storeToURL(url, _properties(FilterName="Calc MS Excel 2007 XML"))

    def _cell(self, name):
        return self._book.NamedRanges.getByName(name).ReferredCells.getCellByPosition(0, 0)


def _properties(**values):
    from com.sun.star.beans import PropertyValue

    return tuple(PropertyValue(Name=name, Value=value) for name, value in values.items())


def _connected(address):
    import uno
    from com.sun.star.connection import NoConnectException

    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    deadline = time.monotonic() + _START_TIMEOUT_S
    while time.monotonic() < deadline:
        with suppress(NoConnectException):
            context = resolver.resolve(f"uno:{address}StarOffice.ComponentContext")
            return context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)
        time.sleep(0.01)
    raise TimeoutError("LibreOffice did not start")


def _serve(profile):
    import uno  # noqa: F401 - loaded before the clock starts

    address = f"pipe,name=tokenworth{os.getpid()};urp;"
    options = (
        "--headless",
        "--norestore",
        f"--accept={address}",
        f"-env:UserInstallation={Path(profile).as_uri()}",
    )
    started = time.perf_counter()
    with subprocess.Popen(
        ["soffice", *options], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as office:
        try:
            desktop = _connected(address)
        except TimeoutError:
            office.terminate()
            raise
        calc = _Calc(desktop)
        try:
            print(time.perf_counter() - started, flush=True)
            for line in sys.stdin:
                method, *arguments = json.loads(line)
                print(json.dumps(getattr(calc, method)(*arguments)), flush=True)
        finally:
            # The connection is cut while it answers.
            with suppress(Exception):
                calc.close()
                desktop.terminate()


if __name__ == "__main__":
    _serve(sys.argv[1])
