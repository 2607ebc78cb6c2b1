import pytest

from ledger.small_cases import api, bill, busy, compared, lease, own, rent, tokens
from random_cases import random_case
from tokenworth.analysis import compare
from tokenworth.analysis.explain import explanation, reference
from tokenworth.analysis.risk import risk
from tokenworth.analysis.saving_split import saving_split
from tokenworth.analysis.sensitivity import sensitivities
from tokenworth.analysis.verdict import first_verdict, verdict
from tokenworth.case.edits import with_value, with_values
from tokenworth.case.examples import load_example
from tokenworth.ledger.formula import Input
from tokenworth.views import charts, decision_charts
from tokenworth.views.budget import budget_table
from tokenworth.views.scales import line_scales, spread_apart


def said(comparison):
    answer = verdict(comparison)
    return " ".join([answer.sentence, *(each.text for each in (*answer.cautions, *answer.notes))])


def test_the_sentence_for_a_purchase_that_loses():
    # The API bills 1 a million: 36,000 over three years, against a price of 50,000.
    answer = first_verdict(compared(api(0, 1), own(50000), use=tokens(1e9), baseline="api"))
    assert answer.sentence == (
        "Don't buy. Stay with api. own would cost US$14,000 more over 3 years. "
        "It becomes cheaper above 1.39 billion output tokens a month."
    )


def test_the_sentence_for_a_purchase_that_wins():
    answer = first_verdict(compared(api(0, 1000), own(12000)))
    assert (
        answer.sentence
        == "Buy own. It costs US$24,000 less than api over 3 years and pays for itself in month 12."
    )
    assert [each.text for each in answer.figures] == ["US$4,000", "US$333", "US$12,000", "Month 12"]


def test_a_break_even_is_not_called_a_win_if_a_third_option_is_cheaper_there():
    # At 2.78 billion tokens the API and the purchase both cost 100,000; the rental costs 52,560.
    comparison = compared(api(0, 1), own(100000), rent(2), use=tokens(1e9), baseline="api")
    assert verdict(comparison).reasons.endswith(
        "above 2.78 billion output tokens a month, but by then rent is cheaper still."
    )


def test_a_purchase_that_is_only_ruled_out_is_not_called_a_bad_one():
    text = said(compared(api(0, 1000), own(6000, allowed=False, reason="No server room")))
    assert text.startswith("Use api.")
    assert "Ruling out own (No server room) costs US$30,000." in text


def test_a_baseline_that_falls_short_and_a_winner_with_no_room_are_named():
    assert "own, which you use today, is not in" in said(
        compared(api(0, 1), own(1, units=1), use=busy(800, 1e4), baseline="own")
    )
    assert "falls short of the demand" in said(compared(api(0, 1), own(1, units=1), use=busy(700, 1e4)))
    assert "falls short of the demand" not in said(compared(api(0, 1), own(1, units=1), use=busy(300, 1e4)))


def test_todays_supplier_is_not_advised_outside_the_rules():
    text = said(compare(with_value(load_example(), ("search", "location"), "Singapore")))
    assert text.startswith("Buy DGX Station.")
    assert "ruled out (it is not known to keep the data in Singapore)" in text


def test_the_volume_chart_is_shaded_by_the_winner():
    # The API bills 1 a million. Owning costs 1,000 a month, so it wins from a billion tokens.
    chart = decision_charts.volume_chart(compared(api(0, 1), own(36000), use=tokens(5e8)))
    assert [(each.label, each.end) for each in chart.spans] == [
        ("api", pytest.approx(1e9, rel=0.01)),
        ("own", chart.x.high),
    ]
    assert (chart.markers[0].x, chart.markers[0].y) == pytest.approx((5e8, 500))
    assert chart.series[1].y[0] == pytest.approx(1000)


def test_the_tornado_and_risk_bars_by_hand():
    comparison = compared(api(0, 1000), own(6000))
    volume = decision_charts.tornado_chart(comparison, sensitivities(comparison)).bars[0]
    assert (volume.label, volume.start, volume.mark, volume.end) == ("Volume", 12000, 30000, 48000)
    bar = decision_charts.risk_chart(comparison, risk(comparison)).bars[0]
    assert (bar.label, bar.mark, bar.end) == ("own", pytest.approx(6000, rel=0.01), 6000)


def test_a_close_call_is_named():
    text = said(compared(api(0, 1000), own(35500)))
    assert text.startswith("Close call: buy own, or use api. The first costs US$500 less than api")
    assert "What decides is" in text and "the second would win" in text


def test_the_advice_is_named_once_and_is_never_called_certain():
    comparison = compared(api(0, 1000), own(100, name="The big server"))
    answer = verdict(comparison)
    assert answer.chance_best == 1 and answer.sentence.count("The big server") == 1
    assert answer.certainty == "The chance that this choice proves the cheapest is over 99%."


def test_a_purchase_that_waits_for_its_first_work_is_still_paid_up_front():
    # No work in months 1 and 2, so the unit is paid for in month 2. It then saves 1,000 a month.
    use = {"monthly": [0, 0, 1e6], "input_tokens": 0, "output_tokens": 1}
    up_front, payback = first_verdict(compared(api(0, 1000), own(12000), use=use)).figures[2:]
    assert (up_front.text, up_front.caption) == ("US$12,000", "before it starts in month 3")
    assert (payback.text, payback.caption) == ("Month 14", "12 months after it starts")


def test_a_purchase_with_nothing_to_pay_back_against_is_not_said_to_have_no_outlay():
    up_front, payback = first_verdict(compared(own(12000))).figures[2:]
    assert (up_front.text, payback.caption) == ("US$12,000", "it is the baseline")


def test_a_win_that_hangs_on_the_closing_value_says_so():
    assert "If it stopped then, api would be cheaper" in said(compared(api(0, 1000), own(20000), months=12))


def test_a_lease_that_outlasts_the_case_shows_what_is_owed():
    assert "US$12,000 is still owed" in said(compared(api(0, 1000), lease(lease_payment=500), months=12))


def test_costs_at_zero_are_listed():
    assert "Counted as zero: staff, set-up, support, rack space" in said(compared(api(0, 1000), own(12000)))


def test_a_ruled_out_option_is_never_recommended():
    comparison = compared(api(0, 1000, allowed=False, reason="Policy"), own(50000), baseline="api")
    assert verdict(comparison).sentence.endswith(
        "US$14,000 more than api over 3 years, but that is ruled out (Policy). "
        "No other option here meets the demand and may be chosen."
    )


def test_with_nothing_feasible_the_reason_is_given():
    assert (
        "Falls short in month 1, which needs 2"
        in verdict(compared(own(1, units=1), use=busy(1000, 1e4))).detail
    )


def test_a_range_wide_enough_to_change_the_winner_lowers_its_chance():
    case = compared(api(0, 0.02), own(10000), use=busy(700, 1e4)).case
    answer = case.options[1].saved.throughput[0]

    def with_low(low):
        return compare(
            with_value(case, ("options", 1, "saved", "throughput", 0), answer.model_copy(update={"low": low}))
        )

    assert verdict(with_low(6000.0)).chance_best < verdict(with_low(9900.0)).chance_best - 0.02


def test_a_saving_is_split_into_the_model_and_where_it_runs():
    options = (
        api(0, 10000, name="today", model="gpt-4o"),
        api(0, 1000, name="open"),
        own(18000, model="gpt-oss-120b"),
    )
    comparison = compared(*options, baseline="today")
    split = saving_split(comparison)
    assert (split.from_model, split.from_hosting) == pytest.approx((36 * 9000, 18000))
    assert "The new model, gpt-oss-120b, scores 140 for ability, against today's 129" in said(comparison)


def test_the_open_models_own_api_price_is_shown_even_if_the_case_lacks_it():
    comparison = compared(bill(10000), own(18000, model="gpt-oss-120b"), baseline="seats")
    split = saving_split(comparison)
    assert split.open_api.name.startswith("gpt-oss-120b at ")
    assert split.from_model + split.from_hosting == pytest.approx(comparison["own"]["npv"])
    assert saving_split(compare(load_example())) is None


def test_with_no_supplier_today_there_is_no_saving_to_split():
    assert saving_split(compared(api(0, 10000, model="gpt-4o"), own(18000, model="gpt-oss-120b"))) is None


def test_a_saving_is_not_split_where_nothing_runs_on_a_machine():
    assert saving_split(compared(bill(10000), api(0, 1, model="gpt-oss-120b"), baseline="seats")) is None


@pytest.mark.parametrize("seed", range(25))
def test_the_utilisation_chart_ranks_as_the_verdict_does(seed):
    comparison = compare(random_case(seed))
    chart = charts.utilisation_chart(comparison)
    own_results = [(each.y, each.colour) for each in chart.markers if each.shape == "dot"]
    own_results += [(each.y[0], each.colour) for each in chart.series if len(each.y) == 2]
    barred = {charts.colour_of(each) for each in comparison.options if not each.allowed}
    assert min(each for each in own_results if each[1] not in barred)[1] == charts.colour_of(comparison.best)
    assert all(0 <= line_scales(chart)[1].along(y) <= 1 for y, _ in own_results)


@pytest.mark.parametrize("seed", range(10))
def test_the_budget_adds_up_to_the_total_cost(seed):
    comparison = compare(random_case(seed))
    for result in (each for each in comparison.options if each.feasible):
        totals = {row.cells[0].text: row.cells[-1].value for row in budget_table(comparison, result).rows}
        assert totals.get("Charged to profit", totals["Paid out before tax"]) == pytest.approx(
            result["total_cost"]
        )


def test_every_result_opens_down_to_inputs_with_sources():
    comparison = compare(load_example())
    waiting, inputs, seen = [explanation(comparison, reference(comparison["DGX Station"], "npv"))], {}, set()
    while waiting:
        step = waiting.pop()
        assert step.value and step.how
        if isinstance(step.subject, Input):
            inputs[step.subject.name] = step.how
        waiting += [part for part in step.parts if part.subject not in seen]
        seen.update(part.subject for part in step.parts)
    assert inputs["price_1"].startswith("pi3g reseller price list, 2026-10-13")
    assert inputs["output_tps_1"].startswith("Measured, from StorageReview")
    assert inputs["discount_rate"].startswith("Assumption")
    assert inputs["output_tokens_per_month_w1"] == "Yours"


def test_a_formula_in_words():
    comparison = compare(with_values(load_example(), []))
    assert explanation(comparison, "0:Electricity").how == "[Electricity used] × [Electricity price]"


def test_labels_are_spread_without_changing_their_order():
    assert spread_apart([50, 50, 90, 0], gap=10, low=5, high=100) == [45, 55, 90, 5]
