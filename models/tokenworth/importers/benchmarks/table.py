"""Throughput that someone has put in a table of their own."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tokenworth.catalog import Measurement
from tokenworth.errors import InputError
from tokenworth.importers.benchmarks.runs import (
    MAX_RUNS,
    Benchmark,
    Run,
    RunChoices,
    layout_of,
    measurements_of,
    ratio,
    without_home,
)
from tokenworth.importers.gpu_names import counted_gpus
from tokenworth.tabular.doubts import Doubt, ask_about, column_cells, margin_doubts, unread_figures
from tokenworth.tabular.number_cells import COUNT, Quantity
from tokenworth.tabular.questions import UNANSWERED, Answers, Question
from tokenworth.tabular.tables import Roles, Table, named_columns, read_table, spellings, wanted_keys

FORMAT = "throughput table"
ROLES: Roles = {
    "output_tps": ("output tokens/s", "output tok/s", "output_throughput"),
    "gpu_tps": (),
    "total_tps": ("input_and_output",),
    "user_tps": spellings("answer_speed interactivity median_intvty median_interactivity"),
    "throughput": ("tokens/s", "tok/s", "tps"),
    "accelerator": spellings("gpu gpu_type gpu_model gpu_name hardware hw"),
    "accelerator_count": spellings("gpus gpu_count num_gpus number_of_gpus accelerators total_gpus cards"),
    "tp": spellings("tp_size tensor_parallel tensor_parallel_size tensor_parallelism"),
    "pp": spellings("pp_size pipeline_parallel pipeline_parallel_size"),
    "dp": spellings("dp_size data_parallel data_parallel_size replicas"),
    "ep": spellings("ep_size expert_parallel"),
    "disaggregated": spellings("disagg"),
    "system": spellings("server machine"),
    "model": spellings("model_name model_id llm"),
    "precision": spellings("quantization quantisation quant dtype"),
    "engine": spellings("framework backend"),
    "input_tokens": spellings("input_length input_len isl prompt_tokens prompt_length request_length input"),
    "output_tokens": spellings("output_length output_len osl completion_tokens answer_length output tg"),
    "concurrency": spellings("""
        max_concurrency concurrent_requests concurrent_users simultaneous_users requests_at_once at_once users
        conc batch_size b"""),
    "ttft_s": spellings("ttft_ms ttft median_ttft_ms median_ttft mean_ttft_ms time_to_first_token"),
    "completed": spellings("successful_requests"),
    "total_input_tokens": (),
    "total_output_tokens": spellings("total_generated_tokens"),
    "tpot_ms": spellings("median_tpot_ms mean_tpot_ms"),
    "power_w": spellings("power watts"),
    "method": (),
    "layout": (),
    "measured_on": spellings("date"),
    "source": (),
    "source_url": (),
    "flag": (),
}  # fmt: skip
PICKED_ROLES = {
    "output_tps": "Output tokens/s",
    "input_tokens": "Input tokens",
    "output_tokens": "Output tokens",
    "concurrency": "Requests at once",
    "user_tps": "Tokens/s for one user",
    "model": "Model",
    "accelerator": "GPU",
    "accelerator_count": "Number of GPUs",
}
_SPEEDS = ("output_tps", "gpu_tps", "total_tps", "user_tps", "throughput")
PARALLEL = ("tp", "pp", "dp", "ep")
_IS_SPEED = re.compile(r"\b(tok(en)?s?|t) ?(/|per | ) ?s(ec(ond)?)?\b|\btps\b|throughput|\btput\b")
_OTHER_SPEED = re.compile(
    r"\b(peak|min|max|std\w*|p(?!50)\d\d|errored|incomplete|rps|qps|mw|watts?|cost|price|gb|[mg]bps)\b"
    r"|req(uest)?s? ?(/|per )s|(?<!per )request throughput|samples|[$€£%]"
)
_TOKEN_PRICE = re.compile(r"(input|output).*([$€£]|price)", re.IGNORECASE)
_PER_GPU = re.compile(r"(/ ?|per )(gpu|accelerator|chip|card)")
_OF_A_PART = re.compile(r"(/ ?|\bper )(?!s\b|sec|gpu|accelerator|chip|card|system|server)[a-z]{2,}")
_EACH_IN_A_TITLE = re.compile(r"(throughput|tok\S*/s\w*|second) ?(/|per )(gpu|user|replica)", re.IGNORECASE)
_GPUS = Quantity("a number of GPUs", whole=True, unit="x|×|gpus?")
_SPEED = Quantity("a number of tokens a second", unit=r"(tok(en)?s?|t) ?(/|per )s(ec(ond)?)?|tps")
LENGTH = Quantity("a number of tokens", likely=(16, 1e7), unit="tokens?")
_TEXTS = (
    "system",
    "model",
    "precision",
    "engine",
    "method",
    "source",
    "source_url",
    "flag",
)


def has_throughput(table: Table) -> bool:
    """Also gives the table its columns of speeds, which are told by their words."""
    is_of_apis = sum(bool(_TOKEN_PRICE.search(heading)) for heading in table.headings) > 1
    if is_of_apis and not (table.answers.kind or table.has("accelerator") or table.has("concurrency")):
        return False
    if not table.answers.columns.keys() & _SPEEDS:
        others = {role: at for role, at in table.columns.items() if role not in _SPEEDS}
        meant = {
            at: _speed_meant(heading)
            for at, heading in enumerate(table.headings)
            if at not in others.values()
        }
        named = {role: at for role, at in table.columns.items() if role in _SPEEDS and not meant.get(at)}
        table.columns = others | named | {role: at for at, role in reversed(meant.items()) if role}
    return any(table.has(role) for role in _SPEEDS if role != "user_tps") or table.has(
        "user_tps", "concurrency"
    )


def is_result(heading: str) -> bool:
    """Whether such a table has this column for what was measured, or for where that came from."""
    return bool(_speed_meant(heading) or named_columns([heading], wanted_keys(ROLES, {})))


def _speed_meant(heading: str) -> str | None:
    words = _spaced(heading)
    if not _IS_SPEED.search(words) or _OTHER_SPEED.search(words):
        return None
    if re.search(r"(/ ?|per |single )(user|req|stream)|\buser |\(req", words):
        return "user_tps"
    if (
        re.search(r"\b(out|output|gen|generation|generated|completion|decode|tg\d*)\b", words)
        and "input" not in words
    ):
        return "gpu_tps" if _PER_GPU.search(words) else "output_tps"
    if "total" in words or ("input" in words and "output" in words):
        return "throughput" if _PER_GPU.search(words) else "total_tps"
    return None if re.search(r"\b(input|prompt|prefill|pp\d*)\b", words) else "throughput"


def _spaced(heading: str) -> str:
    return re.sub(r"[_-]|(?<=[a-z])(?=[A-Z][a-z])", " ", heading).casefold()


def read_measurements(path: Path, answers: Answers = UNANSWERED) -> list[Measurement]:
    """A table with the catalog's columns of measurements, or other usual headings for them."""
    table = read_table(path, ROLES, ("model", "accelerator", "output_tps"), answers)
    counted = RunChoices(accelerator_count=None if table.has("accelerator_count") or table.has("tp") else 1)
    return measurements_of(throughput_table(table), counted)


def throughput_table(table: Table) -> Benchmark:
    has_throughput(table.within(MAX_RUNS))
    ask_about(_unread_speeds(table), table.answers)
    columns: dict[str, list[Any]] = {role: [text or None for text in table.texts(role)] for role in _TEXTS}
    columns |= {
        role: table.numbers(role, _SPEED) for role in ("output_tps", "gpu_tps", "total_tps", "user_tps")
    }
    columns["accelerator"], columns["accelerator_count"], columns["layout"] = deployments(table)
    columns |= {role: table.numbers(role, LENGTH) for role in ("input_tokens", "output_tokens")}
    for length in ("input_tokens", "output_tokens"):
        means = map(ratio, table.numbers(f"total_{length}", COUNT), table.numbers("completed", COUNT))
        columns[length] = [stated or mean for stated, mean in zip(columns[length], means, strict=True)]
    columns["concurrency"] = table.numbers("concurrency", Quantity(likely=(8, 1e6)))
    columns["power_w"] = table.numbers("power_w", Quantity("a number of watts", likely=(20, 1e6), unit="w"))
    columns["tpot_ms"] = table.numbers("tpot_ms", Quantity(likely=(1, 1000)))
    columns["ttft_s"] = _waits(table)
    columns["measured_on"] = table.days("measured_on")
    _settle_meaning(table, columns)
    runs, skipped = [], list(table.skipped)
    for index, split in enumerate(table.texts("disaggregated")):
        if split.casefold() in ("true", "yes", "1"):
            skipped.append(
                f"{table.place(index)}: reading and writing are on separate GPUs. Import its JSON."
            )
        elif run := _run({role: column[index] for role, column in columns.items()}, table, index):
            runs.append(run)
        else:
            skipped.append(f"{table.place(index)}: no output throughput.")
    return Benchmark(table.grid.source, FORMAT, runs, skipped=skipped)


def _unread_speeds(table: Table) -> Iterator[Doubt]:
    """With a column for each GPU or engine, the first would stand for all."""
    role = next(
        (each for each in ("output_tps", "gpu_tps", "throughput", "total_tps") if table.has(each)), ""
    )
    if role not in table.answers.columns and (part := _OF_A_PART.search(_spaced(table.heading(role)))):
        place = table.grid.cell_place(table.header_row, table.columns[role])
        said = f'"{part[0]}" in "{table.heading(role)}" is not understood.'
        yield Doubt(place, said, "Give the speed of all the row's GPUs together.")
    if not _PER_GPU.search(_spaced(table.heading(role))):
        yield from margin_doubts(table, _EACH_IN_A_TITLE)
    for at, heading in unread_figures(table) if role not in table.answers.columns else ():
        if _speed_meant(heading) == role and column_cells(table, at) != table.cells(role):
            said = f'"{table.heading(role)}" has "{heading}" beside it, and only one is read.'
            yield Doubt(table.grid.cell_place(table.header_row, at), said, "Give each run a row of its own.")


def _settle_meaning(table: Table, columns: dict[str, list[Any]]) -> None:
    """A bare "tokens/s" may count anything, and "total" may mean all users or input and output."""
    if (
        "output_tps" not in table.answers.columns
        and not any(columns["user_tps"])
        and _falls_with_users(columns)
    ):
        table.columns["throughput"], columns["output_tps"] = (
            table.columns.pop("output_tps"),
            [None] * len(table),
        )
    role = "throughput" if table.has("throughput") else "total_tps"
    if table.has("output_tps") or table.has("gpu_tps") or not table.has(role):
        return
    has_lengths = any(columns["input_tokens"]) and any(columns["output_tokens"])
    figures = table.numbers(role, _SPEED)
    rows = list(
        zip(
            figures,
            *(columns[key] for key in ("user_tps", "concurrency", "input_tokens", "output_tokens")),
            strict=True,
        )
    )
    # What the users see, added up, is the output with the waits left out.
    shares = [
        (speed / (each * users), ratio(answer, (prompt or 0) + (answer or 0)) or 0)
        for speed, each, users, prompt, answer in rows
        if speed and each and users
    ]
    as_output = bool(shares) and all(0.6 <= share <= 1.1 for share, _ in shares)
    as_total = has_lengths and all(0.6 <= share * part <= 1.1 for share, part in shares)
    meaning = table.answers.throughput
    if meaning is None and as_output and not as_total:
        meaning = "output"
    elif meaning is None and role == "throughput" and table.has("total_tps"):
        meaning = "output" if _is_like(figures, columns) else None
    elif meaning is None and role == "total_tps" and has_lengths and not as_output:
        meaning = "total"
    place = table.grid.cell_place(table.header_row, table.columns[role])
    if meaning is None:
        choices = {
            "output": "Output tokens, for all users together",
            "total": "Input and output tokens, for all users together",
            "user": "Output tokens for one user",
        }
        ask = f'this throughput table does not say what "{table.heading(role)}" counts. Which is it?'
        raise Question(ask, place=place, key="throughput", choices=choices)
    if meaning == "total" and not has_lengths:
        problem = "counts input and output together, and the table lacks the lengths that would part them."
        raise InputError(f'{problem} Add the columns "Input tokens" and "Output tokens".', place=place)
    if meaning == "user" and not any(columns["concurrency"]):
        problem = "is one user's speed, and the table lacks the number of users."
        raise InputError(f'{problem} Add the column "Concurrency".', place=place)
    columns[role] = [None] * len(table)
    columns[f"{meaning}_tps"] = figures
    if _PER_GPU.search(_spaced(table.heading(role))) and meaning != "user":
        counts = zip(figures, columns["accelerator_count"], strict=True)
        columns[f"{meaning}_tps"] = [speed and count and speed * count for speed, count in counts]


def _falls_with_users(columns: dict[str, list[Any]]) -> bool:
    """As one user's speed does, whatever the heading calls it."""
    sweeps: dict[tuple[Any, ...], list[tuple[float, float]]] = {}
    keys = (
        "concurrency",
        "output_tps",
        "model",
        "accelerator",
        "accelerator_count",
        "input_tokens",
        "output_tokens",
    )
    for users, speed, *setting in zip(*(columns[key] for key in keys), strict=True):
        if users and speed:
            sweeps.setdefault(tuple(setting), []).append((users, speed))
    ends = [(min(sweep), max(sweep)) for sweep in sweeps.values()]
    falls = [most[1] < fewest[1] for fewest, most in ends if fewest[0] <= 8 and most[0] >= 4 * fewest[0]]
    return bool(falls) and all(falls)


def _is_like(speeds: list[float | None], columns: dict[str, list[Any]]) -> bool:
    """Whether these are the output's share of the total, and not one user's."""
    rows = zip(speeds, columns["total_tps"], columns["input_tokens"], columns["output_tokens"], strict=True)
    shares = [
        speed / total * (prompt + answer) / answer
        for speed, total, prompt, answer in rows
        if speed and total and prompt and answer
    ]
    return bool(shares) and all(0.8 < share < 1.25 for share in shares)


def deployments(table: Table) -> tuple[list[str | None], list[int | None], list[str | None]]:
    """The GPUs' name, number and layout. TP is the GPUs of one copy, which PP and DP multiply.

    The number is the row's own, or else that in a name such as "8x H200", or else what TP implies.
    """
    if table.has("pp") and not table.has("tp"):
        # Without TP beside it, PP is llama.cpp's "prompt processing".
        table.columns.setdefault("input_tokens", table.columns.pop("pp"))
    sizes = (
        table.amounts(role, COUNT, [re.sub(rf"(?i)^{role} ?=? ?", "", text) for text in table.texts(role)])
        for role in PARALLEL
    )
    names, counts, layouts = [], [], []
    texts = map(table.texts, ("accelerator", "system", "layout"))
    for stated, gpu, system, layout, *row in zip(
        table.numbers("accelerator_count", _GPUS), *texts, *sizes, strict=True
    ):
        in_name, name = counted_gpus(gpu or system) or (None, gpu)
        names.append(name or None)
        tensor, pipeline, data, experts = (int(each.value) if each else 0 for each in row)
        copy = tensor * (pipeline or 1)
        count = int(stated or copy * (data or 1))
        counts.append(int(stated or in_name or count) or None)
        layouts.append(layout or layout_of(tensor, pipeline, experts, copies=count // copy if copy else 1))
    return names, counts, layouts


def _waits(table: Table) -> list[float | None]:
    """Unknown if the heading gives no unit."""
    unit = re.search(r"(?<![a-z])(ms|s|sec|seconds)(?![a-z])", table.heading("ttft_s").casefold())
    if not unit:
        return [None] * len(table)
    per_second = 1000 if unit[1] == "ms" else 1
    waits = table.numbers("ttft_s", Quantity(likely=(0.01 * per_second, 600 * per_second), unit=unit[1]))
    return [None if wait is None else wait / per_second for wait in waits]


def _run(row: dict[str, Any], table: Table, index: int) -> Run | None:
    per_gpu, tpot_ms = row.pop("gpu_tps"), row.pop("tpot_ms")
    if per_gpu and not row["output_tps"] and not row["accelerator_count"]:
        raise InputError(
            "gives a speed for one GPU but not the number of GPUs. Add it.", place=table.place(index)
        )
    if not row["output_tps"] and per_gpu:
        row["output_tps"] = per_gpu * row["accelerator_count"]
    if not row["output_tps"] and row["total_tps"] and row["input_tokens"] and row["output_tokens"]:
        row["output_tps"] = (
            row["total_tps"] * row["output_tokens"] / (row["input_tokens"] + row["output_tokens"])
        )
    if not row["output_tps"] and row["user_tps"] and row["concurrency"]:
        row["output_tps"] = row["user_tps"] * row["concurrency"]
        row["flag"] = row["flag"] or "worked out from one user's speed, which leaves out the wait"
    row["user_tps"] = row["user_tps"] or (1000 / tpot_ms if tpot_ms else None)
    row["model"] = without_home(row["model"])
    return Run(**{key: value for key, value in row.items() if value}) if row["output_tps"] else None
