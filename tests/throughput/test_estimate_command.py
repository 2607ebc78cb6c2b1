import json

import pytest
from pytest import approx

from throughput.asking import run
from tokenworth.catalog import own

HEAD = (
    "accelerator,accelerator_count,model,precision,engine,input_tokens,output_tokens,concurrency,output_tps\n"
)
LLAMA = "H200,2,Llama-3.3-70B-Instruct,FP8,vLLM,1000,1000"


@pytest.fixture
def estimate(cli, tmp_path):
    def run(queries, *options, measurements=f"{HEAD}{LLAMA},4,300\n{LLAMA},16,1200\n"):
        (tmp_path / "asked.csv").write_text(queries, encoding="utf-8")
        (tmp_path / "runs.csv").write_text(measurements, encoding="utf-8")
        given = ("--measurements", tmp_path / "runs.csv") if measurements else ()
        return cli("estimate", tmp_path / "asked.csv", *given, *options)

    return run


def test_one_answer_a_row_from_the_given_measurements_alone(estimate):
    rows = f"{LLAMA},4,\n{LLAMA},8,\nGB300 Station,1,gpt-oss-120b,,,512,512,128,\nRTX 4090,1,GLM-5,,,512,512,1,\n"
    found = json.loads(estimate(HEAD + rows, "--json").out)
    assert [each["basis"] for each in found] == ["measured", "interpolated", "estimated", "does not fit"]
    assert [found[0]["output_tps"], found[1]["output_tps"], found[3]["output_tps"]] == [
        300,
        approx(600),
        None,
    ]
    assert all(each["low"] < each["output_tps"] < each["high"] for each in found[:3])


def test_answer_columns_are_ignored(estimate):
    blank, filled = (estimate(f"{HEAD}{LLAMA},40,{answer}\n", "--json").out for answer in ("", "see below"))
    assert blank == filled != ""


def test_a_spreadsheets_file_reads_like_a_clean_one(estimate):
    saved = "Sizing\n\nGPU;GPUs;Model;Input tokens;Output tokens;Requests at once\nh200;2;llama-3.3-70b;1000;1000;8\n"
    assert json.loads(estimate(saved, "--json").out)[0]["output_tps"] == approx(600)


def test_the_users_catalog_outranks_the_given_file(estimate):
    own.add_rows([run(4, 222, own=True)])
    assert json.loads(estimate(f"{HEAD}{LLAMA},4,\n", "--json").out)[0]["output_tps"] == 222


def test_the_readable_form_explains(estimate):
    out = estimate(f"{HEAD}GB300 Station,1,gpt-oss-120b,,,512,512,128,\n", "--why", measurements="").out
    for expected in ("9,280", "StorageReview", "65 GB", "Memory speed sets the pace", "95 teraflops"):
        assert expected in out


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"{LLAMA},0,", "H3: concurrency is 0"),
        (f"{LLAMA},many,", "H3"),
    ],
)
def test_a_bad_row_is_named(estimate, row, message):
    result = estimate(f"{HEAD}{LLAMA},4,\n{row}\n", "--json")
    assert (result.status, result.out) == (2, "")
    assert "asked.csv" in result.err and message in result.err


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("H200,2,,FP8,vLLM,1000,1000,4,", "row 2: the model is missing"),
        ("H200,2,Lama-70,FP8,vLLM,1000,1000,4,", 'row 2: "Lama-70" is not a model'),
        ("H2000,2,Qwen3-32B,FP8,vLLM,1000,1000,4,", 'row 2: "H2000" is not an accelerator'),
        ("H200,2,Qwen3-32B,half,vLLM,1000,1000,4,", 'row 2: "half" is not a precision'),
    ],
)
def test_an_unknown_name_fails_its_row_alone(estimate, row, message):
    result = estimate(f"{HEAD}{row}\n{LLAMA},4,\n", "--json", "--why")
    failed, answered = json.loads(result.out)
    assert (result.status, failed["basis"], failed["output_tps"], answered["output_tps"]) == (
        0,
        "unknown",
        None,
        300,
    )
    assert message in failed["reason"] and message in result.err and failed.keys() == answered.keys()
    assert "unknown" in estimate(f"{HEAD}{row}\n{LLAMA},4,\n", "--why").out
    alone = estimate(f"{HEAD}{row}\n", "--json")
    assert (alone.status, alone.out) == (2, "") and message in alone.err


@pytest.mark.parametrize(
    "typed",
    [
        "GPU;Cards;Model;Request length;Answer length;Simultaneous users\nH200;2;Llama-3.3-70B;1000;1000;8\n",
        "GPU,Model,Input,Output,At once,Output tokens/s,Source\n2x H200,Llama-3.3-70B,1000,1000,8,,\n",
    ],
)
def test_reads_the_headings_and_counts_that_people_type(estimate, typed):
    said = estimate(typed, "--json")
    assert json.loads(said.out)[0]["output_tps"] == approx(600) and not said.err


@pytest.mark.parametrize(("gpus", "counted"), [("", 8), ("4", 4)])
def test_a_count_in_the_gpus_name_outranks_tp_but_not_the_rows_own(estimate, gpus, counted):
    assert f"on {counted} × H200" in estimate(f"model,gpu,tp,gpus\ngpt-oss-120b,8x H200,2,{gpus}\n").out


def test_names_the_columns_that_it_did_not_read(estimate):
    said = estimate("model,accelerator,How many,ttft_s\ngpt-oss-120b,H200,8,\n", "--json")
    assert 'Not read: "How many".' in said.err and len(json.loads(said.out)) == 1


def test_a_system_in_place_of_its_accelerator_is_told_which_that_is(estimate):
    assert 'Did you mean "M5 Max" or "M5 Ultra"?' in estimate("model,gpu\ngpt-oss-120b,mac studio\n").err
