"""Every result of the ledger against the slow second engine."""

from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ledger.reference.results import reference
from random_cases import random_case
from tokenworth.analysis import compare
from tokenworth.case.edits import with_values

# Values at the ends of what the schema allows, for any section that has the key.
EDGES = {
    "discount_rate": [0.0, 0.99],
    "tax_rate": [0.0, 0.95],
    "growth": [0.0, -0.95, 2.0],
    "max_load": [0.2, 1.0],
    "pattern": [(1.0, 0.0, 0.0, 0.0), (0.0, 0.0, 0.0, 1.0), "batch"],
    "life_months": [1, 7, 8, 240],
    "term_months": [1, 7, 8, 240],
    "depreciation_months": [1, 480],
    "resale_share": [0.0, 1.0],
    "support_included_months": [1, 240],
    "start_month": [1, 6, 7],
    "first_order": [0, 40],
    "units": [1],
    "lease_rate": [0.0],
    "batch_discount": [1.0],
    "price_change": [-0.99, 1.0],
    "setup_cost": [0.0],
    "allowed": [False],
}


def found(result, key):
    if key == "curve":
        return [astuple(point) for point in result.curve]
    if key == "commitment":
        return result[key] or None
    return getattr(result, key) if key in ("cash_flow", "irr", "short_month") else result[key]


def assert_agrees(case):
    comparison, expected = compare(case), reference(case)
    assert (comparison.best and comparison.best.name) == expected.best
    assert (comparison.baseline and comparison.baseline.name) == expected.baseline
    for result, figures in zip(comparison.options, expected.options, strict=True):
        assert result.feasible == ("short_month" not in figures), result.name
        for key, figure in figures.items():
            value, place = found(result, key), f"{result.name}: {key}"
            assert (value is None) == (figure is None), place
            if figure is not None:
                np.testing.assert_allclose(value, figure, rtol=1e-7, atol=1e-6, err_msg=place)


@pytest.mark.parametrize("seed", range(40))
def test_random_cases(seed):
    assert_agrees(random_case(seed))


@pytest.mark.parametrize("kinds", [("own", "lease"), ("rent", "seats"), ("own", "api", "api")])
@pytest.mark.parametrize("seed", range(5))
def test_cases_with_no_api_or_several(seed, kinds):
    assert_agrees(random_case(seed, options=3, kinds=kinds))


def test_a_large_case():
    assert_agrees(random_case(1, options=10, workloads=6, months=120))


@given(st.integers(0, 10_000), st.randoms(use_true_random=False))
def test_values_at_their_limits(seed, random):
    case = random_case(seed, months=7)
    sections = {("finance",): case.finance, ("demand",): case.demand}
    sections |= {
        (key, i): each for key in ("workloads", "options") for i, each in enumerate(getattr(case, key))
    }
    edits = [
        ((*path, key), random.choice(values))
        for path, section in sections.items()
        for key, values in EDGES.items()
        if key in type(section).model_fields and random.random() < 0.3
    ]
    assert_agrees(with_values(case, edits))
