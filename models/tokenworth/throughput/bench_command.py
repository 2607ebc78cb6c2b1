"""The `vllm bench serve` command that measures a workload, for a vendor to run."""

import math
import re
import shlex

from tokenworth.base.paths import problem_at
from tokenworth.case.schema import Case, Workload, limit_of
from tokenworth.catalog import load_catalog

# The estimate interpolates between these, so they span one user to a full server.
CONCURRENCIES = (1, 4, 16, 32, 64, 128, 256)
_REQUESTS_PER_USER = 10
_LONG_RUN_S = 1800
INSTRUCTIONS = (
    "Start vLLM on the system at the precision that it will serve at, such as FP8. Run this in a shell beside it "
    "with the model named as the server names it, and send back the file that it writes. It sends no cached "
    "input; that is allowed for afterwards. It stops early once the system is overloaded."
)


def published_name(model: str) -> str:
    """Its name on Hugging Face, which vLLM goes by, if the catalog knows it."""
    known = load_catalog().find_model(model)
    return known.repository if known and known.repository and "/" not in model else model


def bench_command(case: Case, workload: Workload, model: str | None = None) -> str:
    """A POSIX shell loop that adds a line to one file for each concurrency.

    No prefix is shared, and each run has its own seed: the estimate allows for cached input itself, and a
    prompt that the server had cached from the run before would flatter it. Warm-up requests, which are not
    timed, let the engine compile its kernels first.
    """
    model = " ".join((model or published_name(case.model or "")).split())
    if not model:
        raise problem_at(case, ("model",), "is missing. Choose the model that should be measured.")
    file_name = re.sub(r"[^a-z0-9]+", "-", f"tokenworth {workload.name}".lower()).strip("-")[:60]
    options = (
        f"--model {shlex.quote(model)}",
        "--dataset-name random",
        f"--random-input-len {max(1, round(workload.input_tokens))}",
        f"--random-output-len {max(1, round(workload.output_tokens))}",
        "--ignore-eos",
        '--max-concurrency "$users"',
        f'--num-prompts "$((users * {_REQUESTS_PER_USER}))"',
        '--num-warmups "$users"',
        '--seed "$users"',
        f"--save-result --append-result --result-filename {file_name}.json",
    )
    command = " \\\n    ".join(("vllm bench serve", *options))
    stop = f'[ "$(($(date +%s) - started))" -lt {_too_slow_s(case, workload)} ] || break'
    steps = "\n  ".join(("started=$(date +%s)", command, stop))
    return f"for users in {' '.join(map(str, CONCURRENCIES))}; do\n  {steps}\ndone"


def _too_slow_s(case: Case, workload: Workload) -> int:
    """A run that takes this long is past the limits, and heavier ones could take a desk-side machine days."""
    speed, wait_s = (limit_of(case, workload, key) for key in ("min_user_tps", "max_ttft_s"))
    answer_s = (wait_s or 0) + workload.output_tokens / (speed or math.inf)
    # One more for the warm-up, and one for starting.
    return max(_LONG_RUN_S, math.ceil((_REQUESTS_PER_USER + 2) * answer_s))
