"""Waits are shown with each option, and every view of a unit's capacity tells one story."""

import json

import pytest
from pytest import approx

from tokenworth.analysis import compare
from tokenworth.analysis.people import people_sentence, people_served, units_needed
from tokenworth.case.file import parse_case
from tokenworth.views.tables import comparison_table

CASE = """
model = "gpt-oss-120b"
[finance]
electricity_price = 0.2
[demand]
min_user_tps = 30
max_ttft_s = 5
growth = {growth}
[[workloads]]
name = "Chat"
people = {people}
requests_per_day = 20
input_tokens = 1000
output_tokens = 500
pattern = "office"
[[options]]
name = "Box"
kind = "own"
accelerator = "{accelerator}"
price = 10000
idle_w = 100
load_w = 500
[[options]]
name = "API"
kind = "api"
input_price = 0.1
output_price = 0.5
"""


def text(people=20, accelerator="RTX PRO 6000", growth=0):
    return CASE.format(people=people, accelerator=accelerator, growth=growth)


def test_each_option_shows_its_first_word_and_whole_answer(cli, tmp_path):
    (tmp_path / "case.toml").write_text(text(), encoding="utf-8")
    (speed,) = json.loads(cli("compare", tmp_path / "case.toml", "--json").out)["options"][0]["throughput"]
    assert 0 < speed["ttft_s"] <= 5 and 30 <= speed["user_tps"] < 31
    assert speed["answer_s"] == approx(speed["ttft_s"] + 500 / speed["user_tps"])
    table = comparison_table(compare(parse_case(text())))
    waits = {row.cells[0].text: [cell.text for cell in row.cells[-2:]] for row in table.rows}
    assert [each.label for each in table.columns[-2:]] == ["First word", "Whole answer"]
    assert waits["Box"][1] == "17 s" and waits["API"] == ["–", "–"]


def test_batch_work_shows_no_wait():
    table = comparison_table(compare(parse_case(text().replace('"office"', '"batch"'))))
    assert "First word" not in [each.label for each in table.columns]


@pytest.mark.parametrize("accelerator", ["GB10", "M5 Ultra", "RTX PRO 6000", "GB300 Station"])
def test_people_requests_at_once_and_units_agree(accelerator):
    comparison = compare(parse_case(text(accelerator=accelerator)))
    served, (speed,) = people_served(comparison.case, 0)[0], comparison.options[0].throughput
    assert f"serves {served.at_once:,} request" in speed.reason and served.ttft_s == speed.ttft_s
    counts = (served.about_people, served.people, served.people + 1)
    assert [compare(parse_case(text(each, accelerator))).options[0]["units"] for each in counts] == [1, 1, 2]


def test_one_unit_is_not_called_enough_when_growth_buys_more():
    people = people_served(compare(parse_case(text())).case, 0)[0].people
    growing = compare(parse_case(text(people, growth=0.5)))
    needed = units_needed(growing, growing.options[0])
    sentence = people_sentence(growing.case, "Box", people_served(growing.case, 0), needed)
    assert needed == growing.options[0]["units"] > 1 and f"the whole case needs {needed:.0f}" in sentence


def test_people_says_how_many_units_a_crowd_needs_and_why_they_are_fewer(cli, tmp_path):
    alone = people_served(compare(parse_case(text(accelerator="GB10"))).case, 0)[0].people
    crowd = text(20 * alone, "GB10")
    (tmp_path / "case.toml").write_text(crowd, encoding="utf-8")
    units, out = compare(parse_case(crowd)).options[0]["units"], cli("people", tmp_path / "case.toml").out
    assert (
        1 < units < 20 and f"the whole case needs {units:.0f} in use." in out and "share their peaks" in out
    )


def test_people_assumes_only_the_cached_share_that_has_room():
    coding = text(accelerator="H100").replace("= 1000\n", "= 30000\ncached_share = 0.9\n")
    comparison = compare(parse_case(coding.replace("gpt-oss-120b", "Qwen3-32B")))
    granted = comparison.options[0].throughput[0].cached_share
    assert granted < 0.8 and f"{granted:.0%} of the input cached" in people_served(comparison.case, 0)[0].note
