import re
import runpy
from pathlib import Path

import pytest
import typer

from tokenworth.analysis import compare
from tokenworth.case.file import parse_case
from tokenworth.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(page):
    return (ROOT / "docs" / page).read_text(encoding="utf-8")


def first_block(page, language):
    return re.search(rf"```{language}\n(.*?)```", text_of(page), re.DOTALL)[1]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text_of(page))
    assert [each for each in targets if not (page.parent / each).exists()] == []


def test_the_contents_list_every_page():
    assert [page.name for page in PAGES if page.name not in text_of("README.md") + "README.md"] == []


def test_the_key_reference_follows_the_schema():
    assert text_of("case-file.md") == runpy.run_path(str(ROOT / "docs/make/reference.py"))["page_text"]()


def test_every_command_is_listed():
    names = set(typer.main.get_command(app).commands) - {"version"}
    assert [name for name in names if f"`{name}" not in text_of("commands.md")] == []


def test_the_sample_case_runs():
    assert compare(parse_case(first_block("case-file.md", "toml"))).best.name == "API"


def test_the_library_sample_runs(capsys):
    exec(first_block("library.md", "python"))
    assert capsys.readouterr().out.startswith("Buy DGX Station.")
