"""The operating point follows the hardware, not the luck of who benchmarked it."""

from dataclasses import replace
from itertools import product

import pytest
from pytest import approx

from throughput.asking import LLAMA, OSS, STATION, ask, bundled, point, question, run, with_rows
from tokenworth.analysis import compare
from tokenworth.analysis.cautions import cautions
from tokenworth.case.file import parse_case
from tokenworth.catalog import own
from tokenworth.throughput import fits, operating_points
from tokenworth.throughput.bench_command import published_name
from tokenworth.throughput.candidates import Unit, usual_candidates
from tokenworth.throughput.deployment import Shape
from tokenworth.throughput.estimator import estimator_of
from tokenworth.throughput.profile import profile_of

# Each is no better than the next in memory, its speed, compute or link.
WEAKER_AND_STRONGER = [
    ("H100 PCIe", "H100"), ("H100", "H200"), ("B200", "B300"), ("B200", "GB200"), ("B300", "GB300 NVL72"),
    ("GB200", "GB300 NVL72"), ("MI300X", "MI325X"), ("RTX 5090", "RTX PRO 6000"), ("M2 Ultra", "M3 Ultra"),
    ("M3 Ultra", "M5 Ultra"), ("M5 Max", "M5 Ultra"),
]  # fmt: skip
SHAPES = [(1024, 1024), (8192, 1024), (1024, 8192), (1000, 500), (30_000, 800)]


def breaches_of_order(models, shapes, speeds):
    names = list(dict.fromkeys(name for pair in WEAKER_AND_STRONGER for name in pair))
    for model, lengths, speed, precision in product(models, shapes, speeds, ("FP8", "FP4")):
        asked = [
            question(
                model,
                name,
                1 if bundled().accelerators[name].shares_memory else 8,
                lengths,
                speed,
                precision=precision,
            )
            for name in names
        ]
        tps = {
            each.question.accelerator: each.output_tps or 0
            for each in operating_points(asked, "Chat", bundled())
        }
        for weaker, stronger in WEAKER_AND_STRONGER:
            if tps[stronger] < tps[weaker] * (1 - 1e-4):
                yield model, lengths, speed, precision, weaker, stronger


def test_a_stronger_gpu_of_the_family_never_gives_less():
    assert not list(breaches_of_order([OSS, "DeepSeek-R1-0528", "Qwen3.5-397B-A17B"], SHAPES[:2], (20, None)))


@pytest.mark.slow
def test_the_family_order_holds_for_every_model_shape_and_answer_speed():
    assert not list(breaches_of_order(bundled().models, SHAPES, (None, 20, 30, 50, 100)))


def test_a_poor_series_gives_way_to_the_weaker_gpus_and_says_so():
    b200, b300 = (point("DeepSeek-R1-0528", name, 8, (8192, 1024)) for name in ("B200", "B300"))
    # InferenceX measured 6,171 on eight B200s at 26 tokens/s a user.
    assert b300.output_tps >= b200.output_tps > 6171
    poor = [run(load, 10 * load, accelerator_count=1) for load in (4, 16, 64)]
    good = [
        run(load, tps, accelerator="H100", accelerator_count=1) for load, tps in ((1, 40), (4, 120), (8, 160))
    ]
    floored = point(LLAMA, "H200", 1, (1000, 1000), catalog=bundled().with_measurements(poor + good))
    assert (floored.output_tps, floored.basis) == (
        approx(160),
        "estimated",
    ) and "weaker H100" in floored.reason


def on_a_spark(*rows, **more):
    return point("Qwen3-32B", "GB10", 1, (1000, 1000), 5, catalog=bundled().with_measurements(rows), **more)


def spark_run(output_tps, **more):
    return run(1, output_tps, model="Qwen3-32B", accelerator="GB10", accelerator_count=1, **more)


def test_one_run_of_a_desktop_engine_does_not_keep_an_operator_from_a_serving_one():
    answer = on_a_spark(spark_run(6.5, engine="Ollama", precision="Q8_0"))
    assert "vLLM" in answer.reason
    assert answer.output_tps > 3 * 6.5


def test_fewer_than_four_bits_must_be_asked_for():
    sweep = [
        replace(spark_run(20 * at_once, engine="llama.cpp", precision="Q2_K"), concurrency=at_once)
        for at_once in (1, 4, 16, 64)
    ]
    assert "Q2_K" not in on_a_spark(*sweep).reason
    assert on_a_spark(*sweep, precision="Q2_K").output_tps >= 20 * 64


@pytest.mark.parametrize(
    ("accelerator", "length", "within"),
    [("MI325X", 1024, 0.5), ("MI325X", 8192, 0.15), ("MI355X", 8192, 0.15), ("B200", 8192, 0.15)],
)
def test_a_later_version_of_a_model_is_held_to_its_architectures_runs(accelerator, length, within):
    # Kimi K2.6 has no runs. K2.5 is published in INT4 too, and is quickest as FP4 where the GPU has that.
    measured, later = (point(name, accelerator, 8, (length, 1024)) for name in ("Kimi-K2.5", "Kimi-K2.6"))
    assert later.output_tps == approx(measured.output_tps, rel=within)


@pytest.mark.parametrize("model", ["Kimi-K2.5", "Kimi-K2.6"])
def test_the_only_engine_to_have_run_a_model_does_not_set_the_figure_if_it_was_poor(model):
    # InferenceX's vLLM gave under 110 at 20 tokens/s a user. AMD's SGLang gave 557 at 19, and 607 at 21.
    unseen = bundled().with_measurements(
        row for row in bundled().measurements if row.source != "AMD ROCm blogs"
    )
    guessed, known = (point(model, "MI325X", 8, (10_240, 512), catalog=each) for each in (unseen, bundled()))
    assert 300 < guessed.output_tps < 557 < guessed.high
    assert "SGLang" in guessed.reason and "70%" in guessed.reason and "only with vLLM" in guessed.reason
    assert known.output_tps == approx(607, rel=0.15) and "untried" not in known.reason


def test_the_only_engine_to_have_run_a_model_stands_if_it_was_sound():
    # 70 GB of weights take 15 ms to read at 4.8 TB/s, so one user gets at most 68 tokens/s.
    sweep = [
        run(load, tps, accelerator_count=1) for load, tps in ((1, 52), (16, 720), (64, 1920), (128, 2300))
    ]
    others = [row for row in bundled().measurements if "Llama" not in row.model]
    answer = point(LLAMA, "H200", 1, (1000, 1000), 30, catalog=bundled().with_measurements(others + sweep))
    assert (answer.output_tps, answer.basis) == (approx(1920), "measured")


@pytest.mark.parametrize("model", ["Kimi-K2.5", "Kimi-K2.6", OSS])
@pytest.mark.parametrize("lengths", [(2000, 500), (10_240, 512)])
def test_a_gpu_whose_own_runs_were_poor_stays_near_its_familys(model, lengths):
    # The MI300X has the MI325X's compute, 88% of its memory speed and 75% of its memory.
    weaker, stronger = (point(model, name, 8, lengths) for name in ("MI300X", "MI325X"))
    assert 0.6 * stronger.output_tps < weaker.output_tps <= stronger.output_tps
    assert "on the MI325X does as well here" in weaker.reason and "85%" in weaker.reason
    assert any("MI325X" in row.summary for row in weaker.rows)


# 70 GB of weights take 13 ms to read at 5.3 TB/s, so one user of an MI300X gets at most 75 tokens/s.
SOUND, POOR = ((1, 50), (16, 680), (64, 1920), (128, 2200)), ((1, 31), (4, 120), (16, 270), (64, 420))


def on_an_mi300x(here, on_an_mi325x, **theirs):
    def sweep(accelerator, points, **more):
        return [run(*each, accelerator=accelerator, accelerator_count=1, **more) for each in points]

    rows = [row for row in bundled().measurements if "Llama" not in row.model]
    rows += sweep("MI300X", here, measured_on="2026-03-01")
    rows += sweep("MI325X", on_an_mi325x, **{"measured_on": "2026-06-01"} | theirs)
    return point(LLAMA, "MI300X", 1, (1000, 1000), 30, catalog=bundled().with_measurements(rows))


@pytest.mark.parametrize("theirs", [{}, {"source": "Another test", "measured_on": "2026-01-01"}])
def test_a_poor_series_gives_way_to_better_software_on_a_stronger_gpu(theirs):
    answer = on_an_mi300x(POOR, SOUND, **theirs)
    # Its own runs give 120. At 85% of 88% of the MI325X's speed, 30 tokens/s is that sweep's 40: 20 requests, or 600.
    assert answer.output_tps == approx(600, rel=0.25)
    assert answer.basis == "estimated" and "MI325X" in answer.reason


def test_software_that_was_as_poor_on_the_stronger_gpu_is_no_better_evidence():
    assert "MI325X" not in on_an_mi300x(POOR, POOR).reason


def test_a_sound_series_stands_beside_newer_runs_on_a_stronger_gpu():
    answer = on_an_mi300x(SOUND, [(load, 1.13 * tps) for load, tps in SOUND])
    assert (answer.output_tps, answer.basis) == (approx(1920), "measured")


def test_the_range_of_untried_software_reaches_what_was_measured():
    # AMD measured 355.35 on these GPUs at these lengths and this speed.
    answer = point("Kimi-K2.5", "MI300X", 8, (10_240, 512), 14.11)
    assert answer.low == approx(355.35, rel=1e-3) and answer.output_tps > answer.low
    assert "measured on the MI300X gives about 355 tokens/s" in answer.reason


def test_an_untried_layout_says_what_the_measured_one_gives():
    rows = [
        run(load, tps, accelerator_count=8) for load, tps in ((1, 100), (16, 1200), (128, 3840), (256, 4000))
    ]
    others = [row for row in bundled().measurements if (row.model, row.accelerator) != (LLAMA, "H200")]
    answer = point(LLAMA, "H200", 8, (1000, 1000), 30, catalog=bundled().with_measurements(others + rows))
    assert (
        "copies" in answer.reason and "untried" in answer.reason and "about 3,840 tokens/s" in answer.reason
    )


def test_a_gpu_gives_no_more_than_the_user_got_from_a_stronger_one():
    catalog = with_rows(*(run(load, tps, own=True) for load, tps in ((1, 40), (8, 240), (32, 320))))
    h100, h200 = (point(LLAMA, name, 2, (1000, 1000), 30, catalog=catalog) for name in ("H100", "H200"))
    assert h100.output_tps == h100.high == approx(h200.output_tps) == 240
    # The H100's memory has 70% of the H200's speed.
    assert h100.low < 0.7 * 240 and h100.basis == "estimated" and "stronger H200" in h100.reason
    too_slow = point(LLAMA, "H100", 2, (1000, 1000), 45, catalog=catalog)
    assert too_slow.basis == "does not fit" and "stronger H200" in too_slow.reason
    assert point(OSS, "H100", 2, (1000, 1000), 30, catalog=catalog).output_tps > 1000


@pytest.mark.parametrize("accelerator", ["H200", "MI325X", "RTX PRO 6000"])
def test_twice_the_gpus_give_at_least_twice_as_much(accelerator):
    for model, speed in product(("Kimi-K2.5", "GLM-5", "GLM-4.5-Air", "Qwen3-235B-A22B"), (20, 40, 65)):
        four, eight = (
            point(model, accelerator, count, (12_000, 700), speed, precision="INT4") for count in (4, 8)
        )
        assert (eight.output_tps or 0) >= 1.999 * (four.output_tps or 0)


def test_a_benchmarks_waves_do_not_set_the_wait_of_a_set_up_that_it_did_not_run():
    # AMD sent 40 requests of K2.5 at once. K2.6 is as large, and has no runs.
    measured, twin = (
        point(model, "MI300X", 8, (10_240, 512), 14, max_ttft_s=3) for model in ("Kimi-K2.5", "Kimi-K2.6")
    )
    assert measured.output_tps == approx(twin.output_tps, rel=0.15)


def test_a_row_without_an_engine_gets_the_fastest_at_lengths_that_none_has():
    # At 40 at once, AMD's SGLang gave 355 with longer requests, and InferenceX's vLLM under 260.
    answer = ask("Kimi-K2.5", "MI300X", 8, (3000, 700), 40, precision="INT4")
    assert answer.load.deployment.engine == "SGLang" and answer.estimate.speed.output_tps > 355


def test_an_engine_that_is_known_only_on_other_makers_gpus_is_doubted():
    amd, nvidia = (ask(LLAMA, name, 1, (900, 300), 8, engine="TensorRT-LLM") for name in ("MI300X", "H200"))
    assert "may not support" in amd.reason and "may not support" not in nvidia.reason


def test_a_makers_own_engine_is_tried_only_on_gpus_that_it_has_served():
    def engines(accelerator):
        unit = Unit(estimator_of(bundled()).evidence, "Mistral-Medium-3.5-128B", accelerator, 8)
        return {each.deployment.engine for each in usual_candidates(unit, Shape(1000, 1000))}

    assert engines("MI355X") == {"vLLM", "SGLang", "ATOM"}
    assert engines("H200") == {"vLLM", "SGLang", "TensorRT-LLM"}


def test_an_engine_that_is_new_to_macs_is_estimated_as_the_usual_one():
    new, usual = (
        ask("Qwen3-32B", "M5 Ultra", at_once=8, precision="4bit", engine=engine).estimate.speed
        for engine in ("Pomelo", "MLX")
    )
    assert new == approx(usual)


def test_a_sweep_that_ended_early_is_gone_on_from_with_a_wider_range():
    rows = [run(load, tps, accelerator_count=1, own=True) for load, tps in ((1, 50), (4, 190), (16, 640))]
    within, beyond = (
        point(LLAMA, "H200", 1, (1000, 1000), speed, catalog=bundled().with_measurements(rows))
        for speed in (40, 20)
    )
    assert (within.output_tps, within.basis, beyond.basis) == (approx(640), "measured", "estimated")
    assert (
        beyond.output_tps > 1000 and 20 <= beyond.user_tps < 20.5 and "ended at 16 requests" in beyond.reason
    )
    assert beyond.high / beyond.low > 1.2 * within.high / within.low


@pytest.mark.parametrize(
    ("measured", "cautioned"), [(["H200"], True), (["H200", "B200"], False), ([], False)]
)
def test_a_win_over_the_only_machine_that_the_user_measured_is_questioned(measured, cautioned):
    own.add_rows([run(16, 400, accelerator=gpu, own=True) for gpu in measured])
    options = "".join(
        f'[[options]]\nname = "{gpu}"\nkind = "own"\naccelerator = "{gpu}"\naccelerator_count = 2\n'
        f"price = {price}\nidle_w = 500\nload_w = 2000\n"
        for gpu, price in (("H200", 80_000), ("B200", 70_000))
    )
    case = parse_case(
        f'model = "{LLAMA}"\n[finance]\nelectricity_price = 0.2\n[[workloads]]\n'
        f"output_tokens_per_month = 1e9\ninput_tokens = 1000\noutput_tokens = 1000\n{options}"
    )
    said = " ".join(each.text for each in cautions(compare(case)))
    assert ("H200 is costed on your own benchmark, and B200 on published ones" in said) == cautioned


def test_batch_work_reaches_every_published_maximum():
    rows = [row for row in bundled().measurements if row.method == "max-load" and row.precision]
    asked = [
        question(
            row.model,
            row.accelerator,
            row.accelerator_count,
            (row.input_tokens, row.output_tokens),
            None,
            precision=row.precision,
        )
        for row in rows
    ]
    for row, answer in zip(rows, operating_points(asked, "Batch", bundled()), strict=True):
        model, gpu = bundled().models[row.model], bundled().accelerators[row.accelerator]
        operations = 2 * model.active_params_b * 1e9 * (1 + row.input_tokens / row.output_tokens)
        ceiling = (gpu.fp4_tflops or gpu.fp8_tflops) * 1e12 * row.accelerator_count / operations
        assert 0.7 * row.output_tps <= answer.output_tps <= answer.high <= ceiling, row


def test_a_full_load_is_not_planned_on_for_people():
    catalog = bundled().with_measurements([run(None, 3000, method="max-load", accelerator_count=1)])
    batch, chat = (point(LLAMA, "H200", 1, (1000, 1000), speed, catalog=catalog) for speed in (None, 20))
    assert batch.output_tps == approx(3000, rel=0.05) and chat.basis == "estimated" and chat.output_tps < 2500
    assert "is estimated to serve" in batch.reason and "is estimated to serve" not in chat.reason


def test_a_measurements_range_widens_with_its_age():
    def width(day):
        catalog = bundled().with_measurements([run(64, 1280, own=True, measured_on=day)])
        answer = point(LLAMA, "H200", 2, (1000, 1000), catalog=catalog)
        return answer.high / answer.output_tps - 1

    today = bundled().as_of
    fresh, older, oldest = (width(f"{today.year - years}-{today:%m-%d}") for years in (0, 1, 2))
    assert fresh == approx(0.02, abs=0.001) and 0.1 < older < oldest


def test_only_layouts_that_the_heads_allow():
    asked = {"precision": "BF16", "engine": "vLLM"}
    refused = ask(LLAMA, "H100", 3, (1024, 1024), 16, layout="TP3", **asked)
    assert (
        refused.basis == "does not fit" and "64 attention heads" in refused.reason and "PP3" in refused.reason
    )
    assert ask(LLAMA, "H100", 3, (1024, 1024), 16, **asked).load.deployment.layout.pipeline_stages == 3
    for count in (3, 5, 6, 7):
        plan = profile_of(question(LLAMA, "L40S", count, speed=None, precision="FP8"), bundled()).plan
        assert plan.deployment.layout.tensor_parallel in (1, 2, 4)


def test_two_sparks_gain_more_from_sharing_each_layer_than_from_a_pipeline():
    unseen = bundled().with_measurements(row for row in bundled().measurements if "Bhimani" not in row.source)
    for model, at_once in product((OSS, "Qwen3.6-27B"), (1, 8)):
        tensor, pipeline = (
            ask(
                model,
                "GB10",
                2,
                (2670, 256),
                at_once,
                catalog=unseen,
                layout=layout,
                engine="vLLM",
                precision="FP4",
            )
            for layout in ("TP2", "PP2")
        )
        assert tensor.estimate.speed.output_tps > pipeline.estimate.speed.output_tps


def test_a_systems_own_memory_decides_what_fits():
    # At 8 bits, 230 billion parameters take 233 GB.
    asked = [
        question("MiniMax-M2.7", "M5 Ultra", speed=None, precision="FP8", memory_gb=size)
        for size in (96, 512)
    ]
    small, large = operating_points(asked, "Chat", bundled())
    assert [fits(each, bundled()) for each in asked] == [False, True]
    assert "can hold 88.3 GB" in small.reason and large.output_tps
    # It was measured, but on 512 GB.
    assert not fits(question("GLM-5.3", "M5 Ultra", precision="INT4", memory_gb=256), bundled())


def test_lookup_tables_take_a_shared_memory_but_not_a_servers_gpus():
    # 307 GB of weights and 196 GB of tables.
    assert not fits(question("DeepSeek-V4.1-Flash", "GB10", 4), bundled())
    assert fits(question("DeepSeek-V4.1-Flash", "H200", 4), bundled())


def test_cache_hits_need_room():
    coding = {"lengths": (30_000, 800), "cached_share": 0.8, "precision": "FP8"}
    tight = point("Qwen3-32B", "H100", **coding)
    # A conversation takes 30,000 × 131,072 bytes, and the GPU and its host have at most 40 and 80 GB for them.
    kept = tight.output_tps / 800 * 300 * tight.cached_share * 30_000 * 131_072
    assert tight.cached_share < 0.6 and 50e9 < kept < 150e9
    assert "room for only" in tight.reason and "80 GB of the CPU's" in tight.reason
    assert point("Qwen3-32B", "H100", **coding | {"cached_share": 0.95}).output_tps == approx(
        tight.output_tps
    )
    roomy = point(OSS, "M5 Ultra", **coding)
    assert roomy.cached_share == 0.8 and "CPU" not in roomy.reason


def test_a_share_typed_in_a_query_has_the_same_limit():
    some, more = (
        ask("Qwen3-32B", "H100", 1, (30_000, 800), 8, cached=share, precision="FP8") for share in (0.8, 0.95)
    )
    assert some.estimate.speed == approx(more.estimate.speed) and "room for only" in some.reason


def test_many_at_once_agree_with_one_at_a_time():
    asked = [
        question(OSS, name, count, (3000, 300)) for name, count in ((STATION, 1), ("B300", 8), ("GB10", 2))
    ]
    fresh = bundled().with_measurements(bundled().measurements)
    together = [each.output_tps for each in operating_points(asked, "Chat", fresh)]
    assert together == approx(
        [operating_points([each], "Chat", bundled())[0].output_tps for each in asked], rel=1e-4
    )


def test_every_model_has_a_name_that_an_engine_can_load():
    assert all(published_name(name).count("/") == 1 for name in bundled().models)
    assert published_name("Nemotron-3-Super-120B") == "nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-FP8"
    assert published_name("nvidia/Qwen3-32B-NVFP4") == "nvidia/Qwen3-32B-NVFP4"
