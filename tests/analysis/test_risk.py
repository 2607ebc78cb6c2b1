import pytest

from ledger.small_cases import api, busy, compared, own
from random_cases import random_case
from tokenworth.analysis import compare
from tokenworth.analysis.risk import risk
from tokenworth.case.edits import with_value
from tokenworth.case.schema import Risk
from tokenworth.errors import Cancelled, InputError

CLOSED = {
    "volume": (1, 1), "growth": (0, 0), "api_price_change": (0, 0), "throughput": (1, 1),
    "electricity_price": (1, 1), "resale_share": (0, 0),
}  # fmt: skip


def with_ranges(case, **ranges):
    return compare(with_value(case, ("risk",), Risk(**CLOSED | ranges)))


@pytest.mark.parametrize("seed", range(12))
def test_with_every_range_closed_risk_is_the_comparison(seed):
    comparison = with_ranges(random_case(seed))
    for each in risk(comparison, 20).options:
        cost = each.result["present_cost"]
        assert [each.p10, each.p50, each.p90] == [cost and pytest.approx(cost, rel=1e-12)] * 3
        assert each.chance_cheapest == (each.result is comparison.best)


def test_a_range_is_the_p10_and_p90_of_its_input():
    drawn = risk(with_ranges(compared(api(0, 1000)).case, volume=(0.5, 1.5)), 40000).options[0]
    assert [drawn.p10, drawn.p50, drawn.p90] == pytest.approx([18000, 36000, 54000], rel=0.02)


def test_the_first_purchase_stays_bought_when_demand_disappoints():
    plan = compared(api(0, 1), own(10000), use=busy(730 * 3.5, 1e4))
    assert plan["own"]["units"] == 4
    drawn = risk(with_ranges(plan.case, volume=(0.1, 0.1)), 10).options[1]
    assert drawn.p50 == pytest.approx(40000)


def test_more_is_bought_when_demand_surprises():
    plan = compared(api(0, 1), own(10000), use=busy(730 * 3.5, 1e4))
    assert risk(with_ranges(plan.case, volume=(2, 2)), 10).options[1].p50 == pytest.approx(70000)


def test_a_fixed_fleet_that_falls_short_cannot_win_that_draw():
    plan = compared(api(0, 1), own(1, units=1), use=busy(730, 1e4))
    drawn = risk(with_ranges(plan.case, volume=(0.5, 2)), 4000).options[1]
    assert drawn.chance_short == pytest.approx(0.5, abs=0.03)
    assert drawn.chance_cheapest == pytest.approx(1 - drawn.chance_short)


def test_a_close_call_is_called_close():
    close, clear = (
        risk(with_ranges(compared(api(0, 1000), own(price)).case, volume=(0.5, 1.5)))
        for price in (35000, 5000)
    )
    assert close.summary.startswith("It is a close call")
    assert not clear.is_close


def test_the_seed_decides_the_draws():
    comparison = compare(random_case(3))
    first, same, other = ([each.p50 for each in risk(comparison, 200, seed).options] for seed in (1, 1, 2))
    assert first == same != other


def test_draws_can_be_cancelled_and_are_limited():
    def cancel(share_done):
        if share_done > 0:
            raise Cancelled

    with pytest.raises(Cancelled):
        risk(compare(random_case(3)), 100_000, progress=cancel)
    with pytest.raises(InputError, match="1 to 1,000,000"):
        risk(compare(random_case(3)), 10**9)
