"""Imports a 2-million-row usage log, and times it against a bare `pandas.read_csv` that parses its dates.

The import should take at most twice as long, in under 500 MB. Each runs in a process of its own, and is timed
both whole and on its second pass through the file, when the libraries and prices are loaded.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS = int(sys.argv[1]) if len(sys.argv) > 1 else 2_000_000
REPEATS = 3
PANDAS = """
import pandas
def work():
    return len(pandas.read_csv(PATH, parse_dates=[DATE]))
"""
IMPORT = """
from tokenworth.case.schema import Case
from tokenworth.importers.applying import Choices, outcome_of
from tokenworth.importers.reading import read_file
def work():
    usage = read_file(PATH)
    outcome_of(usage, Choices(baseline=usage.unpriced_share == 0), Case())
    return usage.output_tokens
"""
TIMED = """
import sys, time
result, first_done = work(), time.time()
work()
again, megabytes = time.time() - first_done, "NaN"
if sys.platform != "win32":
    import resource
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(result, first_done, again, megabytes)
"""
WRITE = """
import numpy as np, pandas as pd
random = np.random.default_rng(1)
seconds = np.sort(random.uniform(0, 90 * 86_400, ROWS))
times = np.datetime_as_string(np.datetime64("2026-09-01") + (seconds * 1e6).astype("timedelta64[us]"))
sent, written = random.lognormal(7.5, 1.2, ROWS).astype(int), random.lognormal(5.5, 1, ROWS).astype(int)
if DATE == "TIMESTAMP":
    columns = {DATE: np.char.replace(times, "T", " "), "ContextTokens": sent, "GeneratedTokens": written}
else:
    columns = {
        DATE: np.char.add(times, "Z"),
        "model": random.choice(["gpt-4o-mini", "gpt-4.1", "claude-sonnet-4-5", "claude-haiku-4-5"], ROWS),
        "prompt_tokens": sent,
        "cached_tokens": (sent * random.uniform(0, 0.8, ROWS)).astype(int),
        "completion_tokens": written,
        "cost": (sent * 2e-6 + written * 8e-6).round(6),
    }
pd.DataFrame(columns).to_csv(PATH, index=False)
print(written.sum())
"""


def run(code: str, path: Path, date: str) -> list[float]:
    script = f"PATH, DATE, ROWS = {str(path)!r}, {date!r}, {ROWS}\n{code}"
    done = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True)
    return [json.loads(figure) for figure in done.stdout.split()]


def timed(code: str, path: Path, date: str) -> tuple[float, ...]:
    """Its result, the seconds from launch, the seconds of the second pass, and the peak memory in MB."""
    launched = time.time()
    result, first_done, again, megabytes = run(code + TIMED, path, date)
    return result, first_done - launched, again, megabytes


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "log.csv"
        for name, date in (
            ("Trace, 3 columns", "TIMESTAMP"),
            ("Gateway log, 6 columns, re-priced", "created_at"),
        ):
            [expected] = run(WRITE, path, date)
            pairs = [(timed(PANDAS, path, date), timed(IMPORT, path, date)) for _ in range(REPEATS)]
            bare, ours = (
                [min(each) for each in zip(*runs, strict=True)] for runs in zip(*pairs, strict=True)
            )
            assert ours[0] == expected, f"{ours[0]:,} output tokens were read, of {expected:,}"
            print(f"{name}: {ROWS:,} rows, {path.stat().st_size / 1e6:,.0f} MB")
            print(f"  {'':16}{'from launch':>12}{'loaded':>10}{'memory':>10}")
            for label, (_, whole, again, megabytes) in (("pandas.read_csv", bare), ("import", ours)):
                print(f"  {label:16}{whole:10.2f} s{again:8.2f} s{megabytes:7.0f} MB")
            print(f"  {'ratio':16}{ours[1] / bare[1]:10.2f}  {ours[2] / bare[2]:8.2f}")


if __name__ == "__main__":
    main()
