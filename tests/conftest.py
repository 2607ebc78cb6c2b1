import io
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def data_folder(tmp_path_factory, monkeypatch):
    """No test sees or changes the real user's catalog, quotes or settings."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TOKENWORTH_HOME", str(folder))
    return folder


@pytest.fixture
def shared():
    """The folder of real sample files, for tests marked `shared`."""
    return Path(__file__).parents[2] / "shared"


@pytest.fixture
def cli(monkeypatch):
    """Runs `tokenworth` with these arguments; gives `.status`, `.out` and `.err`."""
    from tokenworth.cli.main import main

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["tokenworth", *map(str, arguments)])
        out, err = io.StringIO(), io.StringIO()
        with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
            main()
        return SimpleNamespace(status=stop.value.code or 0, out=out.getvalue(), err=err.getvalue())

    return run
