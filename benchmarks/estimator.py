"""The estimator's errors on InferenceX rows that it has not seen, against simple methods; and its speed.

Whole groups are left out, never single rows. "Kept aside" are the pairs of model and accelerator that had
no part in choosing the constants.
"""

import math
import random
import time
from collections import defaultdict
from statistics import median

import numpy as np

from estimator_constants import kept_aside
from tokenworth.case.origins import SavedQuestion
from tokenworth.catalog import load_catalog
from tokenworth.throughput import operating_point
from tokenworth.throughput.queries import Query, answers
from tokenworth.throughput.series import grouped, setup_of

SHAPE_FOLDS = 9
BLANKS = {
    "without the date": ("date",),
    "without date or layout": ("date", "layout"),
    "without date, layout or engine": ("date", "layout", "engine"),
}


def shape_of(row):
    return row.input_tokens, row.output_tokens


def query_of(row, blank=()):
    setup = setup_of(row)._replace(**{name: "" for name in blank if name != "date"})
    return Query(
        setup, *shape_of(row), row.concurrency, measured_on=None if "date" in blank else row.measured_on
    )


def shape_folds(rows):
    """Every shape of every series that has several, and never two of one series in a fold."""
    folds, chance = [[] for _ in range(SHAPE_FOLDS)], random.Random(0)
    for series in grouped(rows).values():
        shapes = sorted(set(map(shape_of, series)))
        if len(shapes) > 1:
            for shape, fold in zip(shapes, chance.sample(folds, len(shapes)), strict=True):
                fold += [row for row in series if shape_of(row) == shape]
    return folds


def pair_folds(rows):
    folds = defaultdict(list)
    for row in rows:
        folds[row.model, row.accelerator].append(row)
    return list(folds.values())


def by_ratio(left_out, seen, part, peers):
    """The simple method: the row that differs only in `part`, times the ratio that its peers show."""
    table, alike = defaultdict(dict), defaultdict(list)
    for row in seen:
        table[peers(row), rest_of(row, part)][part(row)] = row.output_tps
    for (group, _), values in table.items():
        alike[group].append(values)
    for row in left_out:
        guesses = [
            known * median(ratios)
            for other, known in table.get((peers(row), rest_of(row, part)), {}).items()
            if (
                ratios := [
                    v[part(row)] / v[other] for v in alike[peers(row)] if part(row) in v and other in v
                ]
            )
        ]
        yield median(guesses) if guesses else math.nan


def rest_of(row, part):
    setup = setup_of(row)
    return setup if part is shape_of else (setup._replace(accelerator=""), shape_of(row), row.concurrency)


def accelerator_of(row):
    return row.accelerator


def scored(answer, real):
    """The error, and whether the range holds the real figure."""
    estimate = answer.estimate
    return estimate.speed.output_tps / real - 1, estimate.low <= real <= estimate.high


def trial(catalog, folds, part, peers):
    """A row of figures for each left-out measurement."""
    results = []
    for fold in folds:
        hidden = set(map(id, fold))
        seen = [row for row in catalog.measurements if id(row) not in hidden]
        taught = catalog.with_measurements(seen)
        told, *vague = (
            answers([query_of(row, blank) for row in fold], taught) for blank in ((), *BLANKS.values())
        )
        simple = by_ratio(fold, seen, part, peers)
        for row, answer, guess, *blind in zip(fold, told, simple, *vague, strict=True):
            estimate, real = answer.estimate, row.output_tps
            results.append({
                "told": scored(answer, real),
                **{name: scored(each, real) for name, each in zip(BLANKS, blind, strict=True)},
                "user": estimate.speed.user_tps / row.user_tps - 1, "wait": estimate.speed.ttft_s / row.ttft_s - 1,
                "simple": guess / real - 1, "aside": kept_aside(row.model, row.accelerator),
                "one server": "disaggregated" not in row.layout,
            })  # fmt: skip
    return {key: np.array([result[key] for result in results]) for key in results[0]}


def line(name, errors, held=None):
    middle, tail = np.percentile(np.abs(errors), (50, 90))
    coverage = "" if held is None else f"   range holds {held.mean():.0%}"
    print(f"  {name:44}{len(errors):5} rows   median {middle:5.1%}   90th {tail:5.1%}{coverage}")


def report(title, r):
    print(title)
    answered = ~np.isnan(r["simple"])
    for name, rows in (
        ("all", np.ones_like(answered)),
        ("kept aside", r["aside"]),
        ("one server, as used in cases", r["one server"]),
        ("rows that the simple method can answer", answered),
    ):
        line(name, *r["told"][rows].T)
    line("  the simple method on those", r["simple"][answered])
    for name in BLANKS:
        line(f"all, {name}", *r[name].T)
        line("  kept aside", *r[name][r["aside"]].T)
    line("answer speed", r["user"])
    line("wait for the first token", r["wait"])


def station(catalog):
    (row,) = [
        row for row in catalog.measurements if row.accelerator == "GB300 Station" and row.output_tps == 5023
    ]
    taught = catalog.with_measurements(each for each in catalog.measurements if each is not row)
    estimate = answers([query_of(row)], taught)[0].estimate
    print(f"DGX Station 8,192/1,024 left out: {estimate.speed.output_tps:,.0f}", end="")
    print(f" ({estimate.low:,.0f} to {estimate.high:,.0f}); measured 5,023")


def timings(catalog, rows):
    for name, blank in (("dated", ()), ("undated", ("date",))):
        fresh = catalog.with_measurements(catalog.measurements)
        queries = [query_of(row, blank)._replace(input_tokens=row.input_tokens * 1.5) for row in rows]
        start = time.perf_counter()
        answers(queries, fresh)
        each_ms = (time.perf_counter() - start) / len(queries) * 1000
        print(f"Batch of {len(queries)} {name} rows, learning included: {each_ms:.2f} ms each")
    fresh = catalog.with_measurements(catalog.measurements)
    units = sorted({(system.accelerator, system.accelerator_count) for system in catalog.systems.values()})
    for name, length in (("first time", 2000), ("after an edit", 2001)):
        start = time.perf_counter()
        for accelerator, count in units:
            question = SavedQuestion(
                model="gpt-oss-120b", accelerator=accelerator, accelerator_count=count, input_tokens=length,
                output_tokens=500, min_user_tps=20,
            )  # fmt: skip
            operating_point(question, "Chat", fresh)
        print(
            f"Operating points of {len(units)} units, {name}: {(time.perf_counter() - start) * 1000:.0f} ms"
        )


def trials(catalog, rows):
    return (
        trial(catalog, shape_folds(rows), shape_of, lambda row: (row.model, row.concurrency)),
        trial(catalog, pair_folds(rows), accelerator_of, lambda row: None),
    )


def main():
    catalog = load_catalog()
    rows = [row for row in catalog.measurements if row.source.startswith("InferenceX")]
    timings(catalog, rows)
    station(catalog)
    shapes, pairs = trials(catalog, rows)
    report("One request shape of a series left out (goal: 5%, 18%)", shapes)
    report("A model on one accelerator left out (goal: 12%, 30%)", pairs)


if __name__ == "__main__":
    main()
