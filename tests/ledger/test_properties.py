"""What must hold in any case, whatever its figures."""

import numpy as np
import numpy_financial
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from ledger.small_cases import HOURS, api, bill, busy, compared, lease, own, rent, tokens
from random_cases import random_case
from tokenworth.analysis import compare
from tokenworth.analysis.irr import rates_of_return
from tokenworth.analysis.scenarios import scenarios
from tokenworth.base.paths import value_at
from tokenworth.base.schema import fields_of
from tokenworth.case.edits import with_value, with_values
from tokenworth.case.suppliers import suppliers_of
from tokenworth.resolve.currency import in_currency

seeds = st.integers(0, 10_000)
cases = seeds.map(random_case)
bases = cases.map(lambda case: with_value(case, ("scenarios",), ()))


def feasible(case):
    return [result for result in compare(case).options if result.feasible]


def amounts(case):
    """The path and value of each sum of money that the options give."""
    paths = [("options", index) for index in range(len(case.options))]
    paths += [(*path, "costs", line) for path in paths for line in range(len(value_at(case, path).costs))]
    return [
        ((*path, key), value)
        for path in paths
        for key, about in fields_of(type(value_at(case, path))).items()
        if about.style in ("money", "price") and (value := value_at(case, (*path, key)))
    ]


def assert_same_costs(before, after, times=1):
    assert [each.name for each in after.options] == [each.name for each in before.options]
    for old, new in zip(before.options, after.options, strict=True):
        assert (new.feasible, new["units"]) == (old.feasible, old["units"])
        if old.feasible:
            assert new.cash_flow == pytest.approx(old.cash_flow * times, rel=1e-7, abs=1e-3)
            for key in ("total_cost", "present_cost", "present_cost_if_stopped", "commitment"):
                assert (new[key] or 0) == pytest.approx((old[key] or 0) * times, rel=1e-7), key


@given(cases)
def test_the_headline_cost_ranks_as_present_cost_does(case):
    ratios = [result["levelised_per_million_output"] / result.present_cost for result in feasible(case)]
    assert ratios == pytest.approx([ratios[0]] * len(ratios))


@given(cases)
def test_without_discounting_every_cost_is_deducted_exactly_once(case):
    for result in feasible(with_value(case, ("finance", "discount_rate"), 0.0)):
        assert result.present_cost == pytest.approx(result["total_cost"] * (1 - case.finance.tax_rate))


@given(cases)
def test_stopping_at_the_end_is_never_cheaper(case):
    for result in feasible(case):
        assert result["present_cost_if_stopped"] >= result.present_cost - 1e-6


@given(seeds)
def test_another_currency_scales_costs_and_nothing_else(seed):
    case = random_case(seed, plain=True)
    money = [*amounts(case), (("finance", "electricity_price"), case.finance.electricity_price)]
    scaled = with_values(case, [(path, value * 128) for path, value in money])
    for before, after in zip(feasible(case), feasible(scaled), strict=True):
        assert after.present_cost == pytest.approx(before.present_cost * 128)
        for key in ("units", "utilisation", "roi", "payback_month", "break_even_utilisation"):
            assert after[key] == pytest.approx(before[key])


@given(seeds, st.data())
def test_a_higher_price_never_makes_an_option_cheaper(seed, data):
    case = random_case(seed, plain=True)
    path, value = data.draw(st.sampled_from(amounts(case)))
    dearer = compare(with_value(case, path, value * 1.5))
    assert dearer.options[path[1]].present_cost > compare(case).options[path[1]].present_cost


@given(cases)
def test_the_order_of_options_and_workloads_does_not_matter(case):
    turned = compare(
        case.model_copy(update={"options": case.options[::-1], "workloads": case.workloads[::-1]})
    )
    for result in compare(case).options:
        assert turned[result.name].present_cost == pytest.approx(result.present_cost)


@given(bases.filter(suppliers_of))
def test_serving_nothing_costs_what_today_costs(case):
    suppliers = suppliers_of(case)
    rivals = {index: option for index, option in enumerate(case.options) if option not in suppliers}
    of_its_own = {"costs", "spare_units", "units", "first_order", "minimum", "minimum_until"}
    for index, option in rivals.items():
        dropped = [(("options", index, key), None) for key in of_its_own & option.model_fields_set]
        case = with_values(case, [*dropped, (("options", index, "serves"), [])])
    comparison = compare(case)
    for option in rivals.values():
        assert comparison[option.name].cash_flow == pytest.approx(comparison.baseline.cash_flow, rel=1e-12)
        assert comparison[option.name]["npv"] == pytest.approx(0, abs=1e-6)


@given(st.integers(1, 48), st.sampled_from([api(0, 100), bill(100)]), st.floats(-0.5, 0.5))
def test_a_commitment_is_paid_under_every_option_until_it_ends(until, supplier, price_change):
    """The rivals are free, and today's own bill never reaches the minimum."""
    today = supplier | {"name": "Now", "minimum": 900, "minimum_until": until, "price_change": price_change}
    rivals = own(0), lease(lease_payment=0), rent(0), api(0, 0), bill(0)
    now, *others = compared(today, *rivals, baseline="Now", sales_tax=0.1).options
    months = np.arange(1, 37)
    assert now.cash_flow[1:] == pytest.approx(
        np.where(months <= until, 990, 110 * (1 + price_change) ** ((months - 1) / 12))
    )
    for result in others:
        assert result.cash_flow == pytest.approx([0, *990 * (months <= until)])
    for result in (now, *others):
        assert result["commitment"] == pytest.approx(990 * max(until - 36, 0))
        assert result["present_cost_if_stopped"] == pytest.approx(result.present_cost + result["commitment"])


def test_a_ramp_from_a_fifth_over_18_months_is_28_8_full_months_in_36():
    result = compared(api(0, 1), use=tokens(1e6, ramp={"from": 0.2, "months": 18}))["api"]
    assert result["total_cost"] == pytest.approx(28.8)


@given(bases, st.floats(0.01, 1), st.integers(2, 40))
def test_a_list_of_a_ramps_months_costs_what_the_ramp_does(case, first, months):
    """With no growth, since a list grows only from its last entry."""
    by_tokens = [index for index, each in enumerate(case.workloads) if each.people is None]
    assume(by_tokens)
    at, volume = ("workloads", by_tokens[0]), 4e9
    case = with_values(case, [((*at, key), None) for key in ("ramp", "monthly", "output_tokens_per_month")])
    case = with_value(case, (*at, "growth"), 0.0)
    ramped = {"output_tokens_per_month": volume, "ramp": {"from": first, "months": months}}
    listed = (np.linspace(first, 1, months) * volume).tolist()
    assert_same_costs(
        compare(with_values(case, [((*at, key), value) for key, value in ramped.items()])),
        compare(with_value(case, (*at, "monthly"), listed)),
    )


@given(bases, st.floats(0, 1))
def test_splitting_each_cost_line_in_two_changes_nothing(case, share):
    def parts(line):
        for name, part in ((line.name, share), (f"{line.name}, the rest", 1 - share)):
            yield line.model_copy(update={"name": name, "amount": line.amount * part})

    split = [
        (("options", index, "costs"), [part for line in option.costs for part in parts(line)])
        for index, option in enumerate(case.options)
    ]
    assert_same_costs(compare(case), compare(with_values(case, split)))


@given(cases)
def test_converting_the_currency_scales_every_cost_in_every_scenario(case):
    outcomes = scenarios(compare(case)), scenarios(compare(in_currency(case, "JPY", 128)))
    assert len(outcomes[0]) == 1 + len(case.scenarios)
    for before, after in zip(*outcomes, strict=True):
        assert_same_costs(before.comparison, after.comparison, times=128)
        assert after.regret == pytest.approx(before.regret and before.regret * 128)


@given(cases)
def test_utilisation_stays_within_the_planned_load(case):
    for result in feasible(case):
        for key in ("utilisation", "reachable_utilisation"):
            assert 0 <= (result[key] or 0) <= case.demand.max_load + 1e-9


@given(cases)
def test_a_saving_is_worth_nothing_at_its_irr(case):
    comparison = compare(case)
    for result in comparison.options:
        if result.irr is not None and 0 <= result.irr < 1:
            at_irr = compare(with_value(case, ("finance", "discount_rate"), result.irr))
            assert at_irr[result.name]["npv"] == pytest.approx(0, abs=1e-8 * result.present_cost)


@given(st.floats(1e3, 1e7), st.lists(st.floats(1, 1e6), min_size=1, max_size=40))
def test_the_rate_of_return_agrees_with_numpy_financial(outlay, returns):
    flows = np.array([-outlay, *returns])
    assert rates_of_return(flows) == [pytest.approx(numpy_financial.irr(flows), rel=1e-6, abs=1e-7)]


@given(st.floats(0.01, 0.99), st.floats(0, 0.5), st.floats(0, 0.5), st.integers(1, 120))
def test_an_api_gives_back_its_own_price(price, discount_rate, tax_rate, months):
    finance = {"discount_rate": discount_rate, "tax_rate": tax_rate, "months": months}
    result = compared(api(0, price), demand={"growth": 0.4}, **finance)["api"]
    assert result["levelised_per_million_output"] == pytest.approx(price)


@given(st.floats(0.3, 3), st.floats(0, 0.3), st.floats(-0.4, 0.1))
def test_at_the_break_even_utilisation_neither_side_wins(price, tax_rate, drift):
    options = own(30_000, idle_w=300, load_w=1500, resale_share=0.1), api(0, price, price_change=drift)
    finance = {"electricity_price": 0.2, "discount_rate": 0.08, "tax_rate": tax_rate}
    level = compared(*options, **finance)["own"]["break_even_utilisation"]
    assert compared(*options, use=busy(level * HOURS, 1e4), **finance)["own"]["npv"] == pytest.approx(
        0, abs=1e-5
    )


def test_an_office_reaches_23_percent():
    result = compared(own(1), use=tokens(1e6, pattern="office"), demand={"max_load": 0.85})["own"]
    assert result["reachable_utilisation"] == pytest.approx(0.85 * 10 / 168 / 0.22)


def test_an_exactly_full_fleet_needs_no_further_unit():
    assert compared(own(1, output_tps=0.1), use=busy(3 * HOURS, 0.1))["own"]["units"] == 3


def test_ties_go_to_the_first():
    assert compared(bill(100, name="A"), bill(100, name="B")).best.name == "A"


def test_an_option_that_falls_short_has_units_and_no_costs():
    comparison = compared(own(1, units=1), rent(9), use=busy(0.6 * HOURS, 1e4), demand={"growth": 1})
    short = comparison["own"]
    # 0.6 × 2^((m − 1) / 12) passes 1 in month 10.
    assert (short.feasible, short.short_month, short["units"]) == (False, 10, 1)
    assert (short["total_cost"], short["npv"], short.cash_flow, short.curve, short.irr) == (None,) * 5
    assert comparison.best.name == comparison.baseline.name == "rent"


@pytest.mark.parametrize("option", [lease(lease_payment=730), rent(1, commit_months=36)])
def test_payments_after_the_last_month_are_a_commitment(option):
    result = compared(option, months=12).options[0]
    assert result["total_cost"] == pytest.approx(12 * 730)
    assert result["commitment"] == pytest.approx(24 * 730)
    assert result["present_cost_if_stopped"] == pytest.approx(36 * 730)


def test_requests_at_once_set_a_floor_on_the_units():
    """A unit of 1,000 tokens a second answers 20 people at 50 each."""
    comparison = compared(own(1, output_tps=1000), use=tokens(1e6, at_once=41), demand={"min_user_tps": 50})
    assert comparison["own"]["units"] == 3


@pytest.mark.parametrize(("served", "units"), [(10, 10), (20, 5), (25, 4)])
def test_units_are_sized_on_the_requests_served_and_not_those_that_queue(served, units):
    case = compared(own(1, output_tps=1000), use=tokens(1e6, at_once=100), demand={"min_user_tps": 50}).case
    saved = case.options[0].saved
    answer = saved.throughput[0].model_copy(update={"concurrency": 400, "served_at_once": served})
    option = case.options[0].model_copy(update={"saved": saved.model_copy(update={"throughput": (answer,)})})
    assert compare(case.model_copy(update={"options": (option,)}))["own"]["units"] == units
