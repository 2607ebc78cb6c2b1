"""Benchmark results, from file to the user's catalog."""

import json
import os
import shutil
import subprocess

import pytest

from own_catalog import own_rows
from tokenworth.analysis import compare
from tokenworth.case.file import parse_case, save_case
from tokenworth.case.schema import Case, Workload
from tokenworth.catalog import own
from tokenworth.errors import InputError
from tokenworth.importers.applying import Choices, outcome_of
from tokenworth.importers.reading import read_pasted
from tokenworth.tabular.questions import Answers, Question
from tokenworth.throughput.bench_command import bench_command

SERVING = {
    "completed": 100, "total_input_tokens": 100_000, "total_output_tokens": 20_000, "output_throughput": 1500.0,
    "median_tpot_ms": 20.0, "median_ttft_ms": 250.0, "max_concurrency": 32, "request_rate": "inf",
}  # fmt: skip
CONSOLE = """
============ Serving Benchmark Result ============
Successful requests:                     100
Maximum request concurrency:             32
Total input tokens:                      100000
Total generated tokens:                  20000
Output token throughput (tok/s):         1500.00
Peak output token throughput (tok/s):    9999.00
Median TTFT (ms):                        250.00
Median TPOT (ms):                        20.00
"""
METRICS = {
    "output_token_throughput": {"unit": "tokens/sec", "avg": 1500},
    "input_sequence_length": {"unit": "tokens", "avg": 1000},
    "output_sequence_length": {"unit": "tokens", "avg": 200},
    "inter_token_latency": {"unit": "ns", "avg": 20e6},
    "time_to_first_token": {"unit": "ms", "avg": 400, "p50": 250},
    "error_request_count": None,
}
PHASES = [{"name": "warmup", "concurrency": 1}, {"name": "profiling", "concurrency": 32}]
RESULTS = {
    "vllm": SERVING | {"model_id": "m"},
    "sglang": SERVING | {"random_range_ratio": 0, "request_rate": float("inf"), "concurrency": 29.5},
    "console": CONSOLE,
    "console from a log": CONSOLE.upper().replace("\n", "\x1b[0m\n[09:30:01] (bench pid=7) \x1b[32m"),
    "console of sglang": CONSOLE.replace("Maximum request", "Max reqeuest").replace("TPOT", "ITL"),
    "aiperf": METRICS | {"input_config": {"loadgen": {"concurrency": 32}}},
    "aiperf with phases": METRICS | {"input_config": {"phases": PHASES}},
    "early aiperf": {"records": METRICS, "input_config": {"loadgen": {"concurrency": 32}}},
    "genai-perf": METRICS | {"input_config": {"perf_analyzer": {"stimulus": {"concurrency": 32}}}},
    "table": "GPU;ISL;OSL;Concurrency;Output tokens/s;Tok/s per user;TTFT (ms)\n2x H100;1.000;200;32;1.500,0;50;250",
    "table by GPU": "hw,tp,isl,osl,conc,output_tput_per_gpu,median_intvty,ttft_s\nh100,2,1000,200,32,750,50,0.25",
    "vllm results as a table": ",".join(SERVING) + "\n" + ",".join(map(str, SERVING.values())),
    "table of totals": "Input\tOutput\tUsers\tTotal tokens/s\tTPOT (ms)\tTTFT (s)\n1000\t200\t32\t9000\t20\t0.25",
}  # fmt: skip


def read(content, **answers):
    return read_pasted(content if isinstance(content, str) else json.dumps(content), Answers(**answers))


def figures(run):
    return run.input_tokens, run.output_tokens, run.concurrency, run.output_tps, run.user_tps, run.ttft_s


@pytest.mark.parametrize("name", RESULTS)
def test_every_format_gives_the_same_run(name):
    [run] = read(RESULTS[name]).runs
    assert figures(run) == pytest.approx((1000, 200, 32, 1500, 50, 0.25))
    assert run.flag is None


@pytest.mark.parametrize(
    "text",
    [
        'Metric,avg,p50\nInput Sequence Length (tokens),"1,000.00",9\nOutput Sequence Length (tokens),200,9\n'
        "E2E Output Token Throughput (tokens/sec/user),7,7\nInter Token Latency (ms),20,9\n"
        'Time To First Token (ms),400,250\n\nMetric,Value\nOutput Token Throughput (per sec),"1,500.00"',
        "┃ Statistic ┃ avg ┃ max ┃\n│ Input sequence length │ 1,000 │ 9 │\n│ Output sequence length │ 200 │ 9 │\n"
        "│ Output Token Throughput │ 50.00 │ 9 │\n│ Per User │ │ │\n│ (tokens/sec/user) │ │ │\n"
        "│ Time to first token (ms) │ 250.00 │ 9 │\nOutput token throughput (per sec): 1500.00",
    ],
)
def test_tables_of_metrics(text):
    assert figures(read(text).runs[0]) == pytest.approx((1000, 200, None, 1500, 50, 0.25))


def test_several_runs_in_one_paste_keep_their_own_settings():
    first = "Traffic request rate: 4.0\n" + CONSOLE
    second = "Traffic request rate: inf\n" + CONSOLE.replace(" 32", " 64").replace("1500", "2500")
    runs = read("vllm bench serve --model org/m --num-prompts 120\n" + first + second).runs
    assert [(run.model, run.concurrency, run.output_tps) for run in runs] == [
        ("org/m", 32, 1500),
        ("org/m", 64, 2500),
    ]
    assert ["fixed request rate of 4" in run.flag for run in runs] == [True, False]
    assert all("20 of 120 requests failed" in run.flag for run in runs)


def test_llama_bench_never_takes_a_prompt_row_for_output():
    rows = [
        ("pp512", 2048),
        ("tg128", 64),
        ("pp512+tg128", 300),
        ("pp512 @ d4096", 1024),
        ("tg 128 @ d4096", 50),
    ]
    table = "".join(f"| m Q4_K | {test} | {speed}.00 ± 1.00 |\n" for test, speed in rows)
    found = read(
        f"Device 0: NVIDIA GB10, compute capability 12.1\n| model | test | t/s |\n|---|---|--:|\n{table}build: 1"
    )
    assert [(run.input_tokens, run.output_tps) for run in found.runs] == [(512, 64), (4608, 50)]
    assert len(found.skipped) == 1
    row = outcome_of(found, Choices(), None).rows[0]
    assert (row.accelerator, row.user_tps, row.output_tps) == ("GB10", 64, pytest.approx(128 / (0.25 + 2)))


def test_a_bare_tokens_a_second_is_a_question():
    text = "GPU,Input,Output,Concurrency,Tokens/s\nH100,800,200,8,1000"
    with pytest.raises(Question, match="cell E1"):
        read(text)
    assert [read(text, throughput=each).runs[0].output_tps for each in ("output", "total")] == [1000, 200]


def test_a_limit_that_was_never_reached_is_not_the_concurrency():
    [row] = outcome_of(
        read(SERVING | {"max_concurrency": 512}),
        Choices(model="m", accelerator="H100", accelerator_count=1),
        None,
    ).rows
    assert row.concurrency == 100


def test_only_figures_reach_the_catalog(cli, tmp_path, data_folder):
    server = {
        "model_path": "/home/sam/models/private-7b-FP8",
        "api_key": "sk-secret",
        "tp_size": 2,
        "dp_size": 2,
    }
    (tmp_path / "run.jsonl").write_text(
        json.dumps(SERVING | {"server_info": server, "generated_texts": ["sk-secret"]})
    )
    assert "--gpu" in cli("import", tmp_path / "run.jsonl").err
    done = cli("import", tmp_path / "run.jsonl", "--gpu", "NVIDIA H100 80GB HBM3", "--json")
    [row] = own_rows("measurements")
    assert (row.model, row.accelerator, row.accelerator_count, row.precision) == (
        "private-7b-FP8",
        "H100",
        4,
        "FP8",
    )
    kept = done.out + (data_folder / own.FILE_NAME).read_text(encoding="utf-8")
    assert not any(private in kept for private in ("sk-secret", "/sam", tmp_path.name))


def test_an_imported_run_outranks_the_catalog():
    found = read(SERVING | {"model_id": "/models/models--openai--gpt-oss-120b/snapshots/abc/"})
    own.add_rows(outcome_of(found, Choices(accelerator="GB300 Station", accelerator_count=1), None).rows)
    case = parse_case(
        'model = "gpt-oss-120b"\n[finance]\nelectricity_price = 0.2\n[demand]\nmin_user_tps = 50\n'
        "[[workloads]]\noutput_tokens_per_month = 1e9\ninput_tokens = 1000\noutput_tokens = 200\n"
        '[[options]]\nname = "Station"\nkind = "own"\nsystem = "HP ZGX Fury G1n"'
    )
    [answer] = compare(case).case.options[0].saved.throughput
    assert (answer.output_tps, answer.basis) == (1500, "measured")


@pytest.mark.skipif(os.name == "nt" or not shutil.which("sh"), reason="needs a POSIX shell")
def test_the_command_passes_the_users_text_as_one_argument(cli, tmp_path):
    model = "it's $(echo a) `model`; x"
    workload = Workload(name='Chat "EU"\n; ls', input_tokens=1000.4, output_tokens=200)
    save_case(Case(model=model, workloads=(workload,)), tmp_path / "case.toml")
    script = 'vllm() { printf "%s\\n" "$@"; }\n' + cli("bench-command", tmp_path / "case.toml").out
    given = subprocess.run(
        ["sh", "-c", script], capture_output=True, text=True, check=True, cwd=tmp_path
    ).stdout
    assert given.splitlines()[:23] == [
        "bench", "serve", "--model", model, "--dataset-name", "random", "--random-input-len", "1000",
        "--random-output-len", "200", "--ignore-eos", "--max-concurrency", "1", "--num-prompts", "10",
        "--num-warmups", "1", "--seed", "1",
        "--save-result", "--append-result", "--result-filename", "tokenworth-chat-eu-ls.json",
    ]  # fmt: skip


@pytest.mark.skipif(os.name == "nt" or not shutil.which("sh"), reason="needs a POSIX shell")
@pytest.mark.parametrize(
    ("seconds_a_user", "output_tokens", "loads"),
    # 8,000 tokens at 20 a second may take 400 s, so eleven in a row may take longer than the 3,200 s of 16 users.
    [(1, 200, "1 4 16 32 64 128 256"), (200, 200, "1 4 16"), (200, 8000, "1 4 16 32")],
)
def test_the_command_stops_once_a_system_is_overloaded(seconds_a_user, output_tokens, loads):
    workload = Workload(input_tokens=1000, output_tokens=output_tokens, min_user_tps=20)
    pretend = f"now=0\ndate() {{ echo $now; }}\nvllm() {{ echo $users; now=$((now + users * {seconds_a_user})); }}\n"
    script = pretend + bench_command(Case(model="gpt-oss-120b"), workload)
    assert subprocess.check_output(["sh", "-c", script], text=True).split() == loads.split()


def test_the_command_needs_a_model():
    with pytest.raises(InputError, match="model: is missing"):
        bench_command(Case(), Workload(input_tokens=1, output_tokens=1))


@pytest.mark.parametrize(
    ("server", "gpus", "layout"),
    [
        ({"tp_size": 4, "pp_size": 2}, 8, "TP4, PP2"),
        ({"tp_size": 8, "dp_size": 8, "enable_dp_attention": True}, 8, "TP8, DPA"),
        ({"tp_size": 1, "speculative_algorithm": "EAGLE"}, 1, "speculative decoding"),
    ],
)
def test_the_servers_layout_gives_the_gpus_that_served(server, gpus, layout):
    [run] = read(SERVING | {"server_info": server}).runs
    assert (run.accelerator_count, run.layout) == (gpus, layout)


def test_the_median_wait_leads_and_the_total_counts_input_and_output():
    [run] = read(SERVING | {"mean_ttft_ms": 900.0, "input_throughput": 7500.0}).runs
    assert (run.ttft_s, run.total_tps) == (0.25, 9000)


def test_a_requantised_model_has_the_precision_that_it_names_last():
    assert read(SERVING | {"model_id": "m-BF16-NVFP4"}).runs[0].precision == "NVFP4"


def test_aiperf_in_microseconds_with_failures_and_stopped_early():
    counts = {"request_count": {"avg": 95}, "error_request_count": {"avg": 5}, "was_cancelled": True}
    [run] = read(METRICS | counts | {"time_to_first_token": {"unit": "us", "p50": 250_000}}).runs
    assert run.ttft_s == pytest.approx(0.25)
    assert run.flag == "5 of 100 requests failed; stopped early"


def test_llama_bench_counts_its_devices_and_reads_the_context_before_the_prompt():
    devices = "Device 0: NVIDIA H200, capability 9\nDevice 1: NVIDIA H200, capability 9\n"
    tests = "| m | pp512 @ d1536 | 1024.00 |\n| m | tg128 @ d1536 | 50.00 |"
    [run] = read(f"{devices}| model | test | t/s |\n|---|---|--:|\n{tests}").runs
    assert (run.accelerator_count, run.ttft_s) == (2, (512 + 1536) / 1024)


def test_one_users_speed_is_multiplied_by_the_users_and_a_wait_needs_its_unit():
    [run] = read("ISL,OSL,Concurrency,Tok/s per user,TTFT,Total tokens/s\n1000,200,32,50,250,").runs
    assert (run.output_tps, run.ttft_s) == (1600, None)


def test_the_users_answer_only_fills_the_gaps_of_runs_that_differ():
    found = read("Model,GPU,GPUs,Output tokens/s\nm,H100,1,900\nm,H200,1,1200\nm,,1,700")
    rows = outcome_of(found, Choices(accelerator="B200"), None).rows
    assert [row.accelerator for row in rows] == ["H100", "H200", "B200"]
