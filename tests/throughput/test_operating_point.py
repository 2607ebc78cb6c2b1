import math
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from throughput.asking import LLAMA, OSS, STATION, ask, bundled, point, question, run, with_rows
from tokenworth.errors import InputError
from tokenworth.throughput.profile import profile_of

CURVE = (
    run(4, 320, user_tps=80, ttft_s=0.1),
    run(16, 640, user_tps=40, ttft_s=0.4),
    run(64, 1280, user_tps=20, ttft_s=1.6),
)


def mine(*rows):
    """The user's rows, beside which no other set-up is tried."""
    return [replace(row, own=True) for row in rows]


def on_h200(*rows, count=2, lengths=(1000, 1000), **more):
    return point(LLAMA, "H200", count, lengths, catalog=bundled().with_measurements(rows), **more)


def on_one_h200(*rows, **more):
    """Where there is no other layout to try."""
    return on_h200(*(replace(row, accelerator_count=1) for row in rows), count=1, **more)


def test_interpolates_at_the_answer_speed_on_log_log_axes():
    answer = on_h200(*CURVE, speed=20 * math.sqrt(2))
    assert answer.basis == "interpolated" and len(answer.rows) == 2
    assert (answer.concurrency, answer.output_tps) == approx((32, 640 * math.sqrt(2)))


def test_keeps_the_longest_wait():
    answer = on_h200(*mine(*CURVE), max_ttft_s=0.8)
    assert (answer.concurrency, answer.ttft_s) == approx((32, 0.8))


def test_batch_work_takes_the_peak_and_not_the_heaviest_load():
    assert on_one_h200(*CURVE, run(256, 1100, user_tps=5), speed=None).output_tps == 1280


@pytest.mark.parametrize(("count", "copies"), [(2, 1), (3, 1), (8, 4)])
def test_a_unit_runs_whole_copies(count, copies):
    answer = on_h200(*mine(*CURVE), count=count)
    assert (answer.output_tps, answer.concurrency) == (1280 * copies, 64 * copies)


def test_takes_the_series_that_gives_the_unit_most_and_names_it():
    wider = run(64, 2000, accelerator_count=4, user_tps=31, engine="SGLang")
    assert on_h200(*mine(*CURVE, wider), count=8).output_tps == 4 * 1280
    quick = on_h200(*mine(*CURVE, wider), count=4, speed=30)
    assert quick.output_tps == 2000 and "SGLang at FP8" in quick.reason


@pytest.mark.parametrize(
    "kind",
    [{"layout": "TP2, MTP"}, {"layout": "prefix cache"}, {"method": "static-batch"}, {"precision": None},
     {"layout": "disaggregated, prefill 1 GPUs (1x TP1), decode 1 GPUs (1x TP1)"}],
)  # fmt: skip
def test_flattering_and_loosely_described_runs_are_not_planned_on(kind):
    assert on_one_h200(*CURVE, run(64, 3000, user_tps=47, **kind)).output_tps == 1280


def test_a_chosen_precision_is_kept():
    rows = (*CURVE, run(64, 2000, precision="INT4"))
    assert on_h200(*rows).output_tps == 2000
    assert on_h200(*rows, precision="fp8").output_tps == 1280


def test_derating_slows_the_unit_and_each_user():
    assert point(derating=0.1).output_tps == approx(9280 * 0.9)
    halved = on_h200(*CURVE, derating=0.5)
    assert (halved.output_tps, halved.user_tps, halved.concurrency) == approx((320, 20, 16))


def test_the_users_own_run_outranks_a_faster_published_one_at_any_length():
    mine = run(128, 4640, model=OSS, accelerator=STATION, accelerator_count=1, input_tokens=512, output_tokens=512,
               precision=None, engine=None, own=True)  # fmt: skip
    catalog = with_rows(mine)
    answer = point(catalog=catalog)
    assert answer.output_tps == 4640 and "by you" in answer.reason
    assert point(lengths=(8192, 1024), speed=None, catalog=catalog).output_tps == approx(5023 / 2, rel=0.25)
    assert (
        ask(at_once=128, engine="vLLM", precision="MXFP4", catalog=catalog).estimate.speed.output_tps == 4640
    )


def test_an_own_run_that_names_no_precision_stands_for_the_one_that_is_planned():
    # A case starts this model at FP8, and vLLM's result file does not say what the server ran.
    catalog = with_rows(run(64, 1280, precision=None, own=True))
    answer = point(LLAMA, "H200", 2, (1000, 1000), catalog=catalog, precision="FP8")
    assert (answer.output_tps, answer.basis) == (1280, "measured") and "another set-up" not in answer.reason
    assert (
        ask(LLAMA, "H200", 2, (1000, 1000), 64, catalog=catalog, precision="FP8").estimate.speed.output_tps
        == 1280
    )


@pytest.mark.parametrize(("accelerator", "count"), [("H200", 1), ("H100", 2)])
def test_an_own_run_that_had_no_room_at_16_bits_is_taken_to_be_at_8(accelerator, count):
    # 141 GB of weights leave one H200 nothing, and two H100s 6 GB: room for 12 of these 64 requests.
    where = {"accelerator": accelerator, "accelerator_count": count, "own": True}
    unnamed, named = (
        point(
            LLAMA, accelerator, count, (4000, 500), precision="FP8",
            catalog=with_rows(run(64, 1500, user_tps=24, precision=precision, **where)),
        )
        for precision in (None, "FP8")
    )  # fmt: skip
    assert unnamed.output_tps == approx(named.output_tps) and "by you" in unnamed.reason


def test_an_own_run_that_names_no_precision_does_not_make_16_bits_fit():
    catalog = with_rows(run(64, 1500, precision=None, accelerator_count=1, own=True))
    assert point(LLAMA, "H200", 1, (1000, 1000), catalog=catalog, precision="BF16").basis == "does not fit"


@pytest.mark.parametrize(
    ("other", "named"),
    [({"precision": "BF16"}, "2 × H200 with vLLM at BF16"), ({"accelerator_count": 4}, "4 × H200 with vLLM at FP8")],
)  # fmt: skip
def test_own_runs_that_are_passed_over_are_named(other, named):
    catalog = with_rows(run(64, 1280, own=True, **other))
    answer = point(LLAMA, "H200", 2, (1000, 1000), catalog=catalog, precision="FP8")
    assert f"Your own runs, on {named}, are of another set-up." in answer.reason


def test_a_directional_figure_is_used_only_when_allowed():
    asked = {"model": "DeepSeek-V4-Flash", "lengths": (8192, 1024)}
    assert point(**asked).basis == "estimated"
    loose = point(**asked, allow_directional=True)
    assert (loose.output_tps, loose.basis, loose.concurrency) == (954, "directional", None)
    assert "does not state its requests at once" in loose.reason
    assert point(allow_directional=True).output_tps == 9280


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ({"model": LLAMA, "accelerator": "L40S", "precision": "FP8"}, ["needs 71.5 GB", "at INT4 or on 2 × L40S"]),
        ({"model": "DeepSeek-R1-0528", "accelerator": "GB10"}, ["on 4 × GB10"]),
        ({"lengths": (200_000, 1000)}, ["201,000 tokens", "at most 131,072"]),
        ({"model": LLAMA, "accelerator": "GB10"}, ["Even for one user", "less than the 20"]),
        ({"accelerator": "GB10", "lengths": (50_000, 500), "speed": 1, "max_ttft_s": 0.5}, ["Allow a longer wait"]),
        ({"model": LLAMA, "accelerator": "H100", "lengths": (100_000, 500), "precision": "FP8"}, ["for one request"]),
    ],
)  # fmt: skip
def test_says_why_a_unit_cannot_serve_and_what_would(asked, words):
    answer = point(**asked)
    assert (answer.output_tps, answer.basis) == (None, "does not fit")
    assert all(each in answer.reason for each in words), answer.reason


def test_the_memory_caps_the_requests_at_once():
    # 96 GB less 8% and 33.2 GB of weights leave 55.1; a request holds 32,000 tokens of 131,072 bytes.
    profile = profile_of(
        question("Qwen3-32B", "RTX PRO 6000", 1, (31_000, 1000), None, precision="FP8"), bundled()
    )
    assert profile.fit.most_requests == 13 and profile.chosen.concurrency < 14


def test_queued_requests_do_not_count_as_served():
    queued = on_h200(*mine(run(1024, 1300, user_tps=20, ttft_s=700)))
    assert queued.concurrency == 1024 and "serves 81 requests at once" in queued.reason
    assert queued.served_at_once == 81  # 1,300 / 20 are being answered, and a quarter as many read
    assert point().served_at_once == 128


def test_every_figure_is_at_the_whole_number_of_requests_that_is_stated():
    answer = on_h200(*mine(*CURVE), count=4, speed=30)
    # Each of two copies keeps 30 tokens/s up to 16 × (40 / 30)² = 28.4 requests.
    assert (answer.concurrency, answer.served_at_once) == (56, 56)
    assert (answer.output_tps, answer.user_tps) == approx((2 * 160 * math.sqrt(28), 160 / math.sqrt(28)))
    assert answer.ttft_s == approx(28 / 40)


def test_the_copies_in_one_server_share_its_requests():
    # Each of two copies keeps 31 tokens/s up to 16 × (40 / 31)² = 26.6 requests.
    assert on_h200(*mine(*CURVE), count=4, speed=31).served_at_once == 53


def test_linked_desk_side_machines_each_take_their_own_requests():
    rows = mine(
        *(
            replace(row, accelerator="GB10", accelerator_count=1, model=OSS, precision="MXFP4")
            for row in CURVE
        )
    )
    one, two = (
        point(OSS, "GB10", count, (1000, 1000), 31, catalog=bundled().with_measurements(rows))
        for count in (1, 2)
    )
    assert (one.served_at_once, two.served_at_once) == (26, 52)


def test_a_machine_that_cannot_take_a_second_request_gives_what_one_user_gets():
    rows = mine(run(1, 20, user_tps=40, ttft_s=25), run(2, 25, user_tps=25, ttft_s=40))
    answer = on_h200(*rows, speed=30, max_ttft_s=60)
    assert (answer.basis, answer.output_tps, answer.served_at_once, answer.answer_s) == (
        "measured",
        20,
        1,
        50,
    )
    asked = question(LLAMA, "H200", 2, (1000, 1000), 30, max_ttft_s=60)
    assert "slower than you ask" in profile_of(asked, bundled().with_measurements(rows)).why_no_more_requests


@pytest.mark.parametrize("max_ttft_s", [None, 200])
def test_a_long_request_is_being_served_while_it_is_read(max_ttft_s):
    rows = mine(run(1, 8, user_tps=40, ttft_s=100), run(2, 12, user_tps=20, ttft_s=116))
    assert on_h200(*rows, count=4, max_ttft_s=max_ttft_s).served_at_once == 2 * 2


@pytest.mark.parametrize(
    ("asked", "message"),
    [({"model": "gpt-os-120"}, "gpt-oss-120b"), ({"accelerator": "H2000"}, "H200"), ({"precision": "half"}, "FP8")],
)  # fmt: skip
def test_an_unknown_name_is_refused_with_a_mend(asked, message):
    with pytest.raises(InputError, match=message):
        point(**asked)


@pytest.mark.parametrize(
    ("unit", "measured"),
    [((OSS, STATION, 1), (512, 512)), ((OSS, "H200", 8), (1024, 1024)), ((LLAMA, "B200", 8), (8192, 1024))],
)
@pytest.mark.parametrize("speed", [None, 50])
def test_moves_smoothly_as_a_length_is_dragged(unit, measured, speed):
    def output_tps(factor):
        return point(*unit, (measured[0] * factor, measured[1]), speed).output_tps

    assert [output_tps(0.999), output_tps(1.001)] == approx([output_tps(1)] * 2, rel=0.003)
    along = [output_tps(1.1**step) for step in range(-12, 13)]
    assert all(0.85 < after / before < 1.03 for before, after in pairwise(along))


@given(
    st.sampled_from([OSS, LLAMA, "GLM-5.2"]), st.sampled_from([STATION, "GB10", "H100", "B200", "MI355X", "L40S"]),
    st.sampled_from([1, 2, 3, 8]), st.tuples(st.floats(0, 2e5), st.floats(1e-3, 3e4)), st.floats(0, 1),
    st.none() | st.floats(0, 300), st.none() | st.floats(0.01, 30), st.floats(0, 0.9),
)  # fmt: skip
def test_any_question_gets_an_answer_that_keeps_its_limits(
    model, gpu, count, lengths, cached, speed, wait, derating
):
    answer = point(model, gpu, count, lengths, speed, cached_share=cached, max_ttft_s=wait, derating=derating)
    assert answer.reason and (answer.output_tps is None) == (answer.basis == "does not fit")
    if answer.output_tps:
        assert 0 < answer.low <= answer.output_tps <= answer.high < math.inf
        assert answer.user_tps >= (speed or 0) * (1 - 1e-9)
        assert wait is None or answer.ttft_s <= wait * (1 + 1e-9)


def test_a_figure_without_lengths_still_has_a_curve_beside_it():
    catalog = bundled().with_measurements([run(8, 500, input_tokens=None, output_tokens=None)])
    profile = profile_of(question(LLAMA, "H200", 2, allow_directional=True), catalog)
    assert (profile.plan.basis, profile.chosen.output_tps) == ("directional", 500) and len(profile.curve) > 2
