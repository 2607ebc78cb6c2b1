"""The workbook, fully recalculated by programs that are not ours, equals the engine."""

import pytest

from random_cases import random_case
from tokenworth.case.examples import EXAMPLES, load_example
from workbook.spreadsheets import (
    Exported,
    assert_equals_engine,
    assert_follows_each_input,
    assert_stored_values_are_recalculated,
    libreoffice,
)

# With two APIs, or none, a changed input can make another option the baseline.
KINDS = (None, ("api", "own", "api", "lease"), ("own", "lease", "rent"))


def varied(seed, months=None):
    kinds = KINDS[seed % len(KINDS)] if seed >= 20 else None
    return random_case(seed, months=months, kinds=kinds, options=len(kinds) if kinds else 5)


@pytest.fixture(scope="module")
def office():
    with libreoffice() as calc:
        yield calc


def check(book):
    assert_equals_engine(book, book.comparison)
    assert_stored_values_are_recalculated(book)


@pytest.mark.parametrize("seed", [0, 1, 2, 22, 23])
def test_ironcalc_gives_the_engine_and_the_stored_values(tmp_path, seed):
    check(Exported(varied(seed, months=(1, 7, 26)[seed % 3]), tmp_path))


@pytest.mark.parametrize("seed", [2, 22])
def test_ironcalc_follows_changed_inputs(tmp_path, seed):
    assert_follows_each_input(Exported(varied(seed, months=7), tmp_path), every=9)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(26))
def test_ironcalc_follows_every_input(tmp_path, seed):
    check(Exported(varied(seed), tmp_path))
    assert_follows_each_input(
        Exported(varied(seed, months=(7, 14, 26)[seed % 3]), tmp_path), every=1 if seed % 5 == 2 else 7
    )


@pytest.mark.slow
@pytest.mark.parametrize("key", EXAMPLES)
def test_ironcalc_follows_every_input_of_the_examples(tmp_path, key):
    book = Exported(load_example(key), tmp_path)
    check(book)
    assert_follows_each_input(book)


@pytest.mark.libreoffice
@pytest.mark.parametrize("seed", range(26))
def test_libreoffice_gives_the_engine_and_the_stored_values(tmp_path, office, seed):
    check(Exported(varied(seed), tmp_path, office))


@pytest.mark.libreoffice
@pytest.mark.parametrize("seed", [2, 22])
def test_libreoffice_follows_every_input(tmp_path, office, seed):
    assert_follows_each_input(Exported(varied(seed, months=7), tmp_path, office))
