import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest


@pytest.fixture
def root():
    return Path(__file__).parents[2]


@pytest.fixture
def script(root):
    """The names in one of the project's scripts, such as "packaging/notices.py"."""
    return lambda name: SimpleNamespace(**runpy.run_path(str(root / name)))
