"""Fits the estimator's constants and writes them to resources/tokenworth_resources/estimator.json.

A third of the pairs of model and accelerator is kept aside, and estimator.py reports on those apart.
It takes a minute or two, and is needed only after a change to the time model or to the traits.
"""

import json
import zlib

import numpy as np

from tokenworth.catalog import load_catalog
from tokenworth.throughput.constants import AMOUNTS, FILE, LABELS, PARTS, Constants, Efficiency, Term
from tokenworth.throughput.evidence import Evidence
from tokenworth.throughput.lessons import lessons_of, numbered
from tokenworth.throughput.likeness import Likeness
from tokenworth.throughput.timing import predict
from tokenworth.throughput.whitening import whitening

TRAITS = LABELS + AMOUNTS
STEPS = 200
NOISE = 0.03
START = dict.fromkeys(LABELS, 0.03) | {
    "method": 0.3, "own": 0.2, "year": 0.2, "gpus": 0.02, "parameters": 0.01, "bandwidth": 0.02, "prefill_gpus": 0.02,
    "batch": 0.005, "input": 0.005, "output": 0.005, "reading_share": 0.2, "cache_share": 0.2, "fixed_share": 0.2,
    "queue": 0.2,
}  # fmt: skip
# No published row is the user's own, so the rates of "own" stay as they are set here.
TERMS = (
    ("whole", 0.2, {"maker": 0.7, "generation": 0.3, "accelerator": 0.1, "engine": 0.2, "disaggregated": 0.2}),
    ("whole", 0.2, {"architecture": 1.5, "model": 0.2, "engine": 0.2, "attention": 0.3}),
    ("whole", 0.15, dict.fromkeys(("architecture", "generation", "engine", "precision"), 1.5)
     | {"year": 500, "accelerator": 0.3, "speculative": 0.3, "batch": 0.02, "own": 4}),
    ("whole", 0.06, dict.fromkeys(("model", "accelerator", "engine", "precision", "layout"), 1.5)
     | {"year": 20, "batch": 0.15, "input": 0.05, "output": 0.05, "gpus": 0.5, "own": 4}),
    ("reading", 0.4, {"architecture": 0.5, "generation": 0.4, "engine": 0.3, "precision": 0.2, "disaggregated": 1,
                      "parallel_attention": 0.3}),
    ("cache", 0.5, {"architecture": 1, "generation": 0.4, "engine": 0.3, "precision": 0.2}),
    ("whole", 0.15, {"generation": 3, "accelerator": 0.1, "engine": 0.1}),
    ("whole", 0.08, {"architecture": 3, "engine": 2, "layout": 1, "precision": 0.3, "gpus": 0.5, "batch": 0.05,
                     "input": 0.03, "generation": 0.5, "speculative": 1}),
    ("fixed", 0.2, {"architecture": 1, "generation": 1, "engine": 1, "precision": 0.3, "year": 3, "speculative": 0.5}),
    ("apart", 0.15, {"architecture": 0.5, "accelerator": 1, "engine": 1, "layout": 0.5, "year": 10, "batch": 0.05,
                     "prefill_gpus": 0.1}),
)  # fmt: skip
FIRST = np.log([[spread, *((START | rates)[name] for name in TRAITS)] for _, spread, rates in TERMS])
# For each kind of group left out: its weight beside the likelihood, and the size of its usual error.
SHAPE_LOSS, PAIR_LOSS = (1.0, 0.08), (1.5, 0.25)


def kept_aside(model, accelerator):
    return zlib.crc32(f"{model} {accelerator}".encode()) % 3 == 0


def fitted_efficiency(series):
    """Robust least squares on the logs, held near the starting values.

    Most of each build's mean error is excused, so that the time model learns how speed changes with the load.
    """
    lessons = lessons_of(
        [each for each in series if not each.directional], Constants(Efficiency(), terms_of(FIRST), NOISE)
    )
    measured = np.log([row.concurrency / row.output_tps for row in lessons.rows])
    trust = np.where(lessons.specs.prefill_gpus > 0, 0.4, 1)
    builds = lessons.builds
    logs = start = np.log(Efficiency())
    usual = 0

    def modelled(logs):
        return np.log(predict(lessons.specs, lessons.loads, Efficiency(*np.exp(logs))).token_s)

    def build_mean(values, weights):
        return (np.bincount(builds, weights * values) / (np.bincount(builds, weights) + 0.3))[builds]

    for _ in range(25):
        now = modelled(logs)
        slopes = np.array([(modelled(logs + 1e-4 * step) - now) / 1e-4 for step in np.eye(len(logs))])
        weights = trust / (1 + ((measured - now - usual) / 0.2) ** 2)
        usual = build_mean(measured - now, weights)
        weighted = np.array([slope - 0.7 * build_mean(slope, weights) for slope in slopes]) * weights
        pull = weighted @ (measured - now) - 0.1 * (logs - start)
        move = 0.7 * np.linalg.solve(weighted @ slopes.T + 0.1 * np.eye(len(logs)), pull)
        logs = logs + np.clip(move, -0.4, 0.4)
    return Efficiency(*np.exp(logs))


def terms_of(logs):
    values = np.exp(logs).astype(np.float32)
    return [
        Term(PARTS.index(part), float(row[0]), row[1 : 1 + len(LABELS)], row[1 + len(LABELS) :])
        for (part, _, _), row in zip(TERMS, values, strict=True)
    ]


def left_out_slope(inverse, weights, groups, odd, weight, scale):
    """The slope, by each cell of the likeness matrix, of the errors made when each group is left out."""
    pulls, left, right = np.zeros_like(weights), [], []
    for group in np.unique(groups[groups >= 0]):
        rows = np.flatnonzero(groups == group)
        covariance = np.linalg.inv(inverse[np.ix_(rows, rows)])
        errors = covariance @ weights[rows]
        # A group that is left out takes its oddity with it, and nothing can mend a gross miss.
        real = errors + odd[rows]
        pulls[rows] = covariance @ (weight * real / np.hypot(real, scale) / scale / (1 + (real / 0.7) ** 4))
        left.append(pulls[rows] @ inverse[rows])
        right.append(errors @ inverse[rows])
    slope = np.array(left).T @ np.array(right) - np.outer(inverse @ pulls, weights)
    return (slope + slope.T) / 2


def term_slope(term, cells, runs, differ):
    sums, amounts = cells.sum(1), runs.amounts
    starts = np.flatnonzero(np.diff(runs.deployment, prepend=-1))
    by_deployment = np.add.reduceat(np.add.reduceat(cells, starts, 0), starts, 1)
    by_label = -term.label_rates * (by_deployment.ravel() @ differ.reshape(-1, len(LABELS)))
    by_amount = -2 * term.amount_rates * (sums @ amounts**2 - (cells @ amounts * amounts).sum(0))
    return np.r_[2 * sums.sum(), by_label, by_amount]


def fitted_terms(series, efficiency):
    """Gradient descent (Adam) on random samples of the series and of their rows."""
    lessons = lessons_of(series, Constants(efficiency, terms_of(FIRST), NOISE))
    rows, deployment = lessons.rows, lessons.runs.deployment
    shapes = numbered(
        (at, row.input_tokens, row.output_tokens) for at, row in zip(deployment, rows, strict=True)
    )
    shapes[[len(series[at].curves) < 2 for at in deployment]] = -1
    pairs = numbered((row.model, row.accelerator) for row in rows)
    pairs[np.bincount(pairs)[pairs] < 10] = -1
    logs = FIRST
    random, speed, size = np.random.default_rng(0), 0, 0
    for step in range(1, STEPS + 1):
        if step % 25 == 0:
            lessons = lessons_of(series, Constants(efficiency, terms_of(logs), NOISE))
        chance = np.where(lessons.specs.prefill_gpus > 0, 0.35, 0.7)
        chosen = np.flatnonzero(
            (random.random(len(series))[deployment] < chance) & (random.random(len(rows)) < 0.6)
        )
        runs, terms = lessons.runs.only(chosen), terms_of(logs)
        likeness = Likeness(terms, runs)
        differ, parts = likeness.differences(runs), likeness.by_term(runs)
        white = whitening(sum(parts), NOISE**2)
        inverse = white.T @ white
        weights = inverse @ lessons.errors[chosen, 0].astype(np.float32)
        by_cell = (inverse - np.outer(weights, weights)) / 2
        by_cell += left_out_slope(inverse, weights, shapes[chosen], 0 * weights, *SHAPE_LOSS)
        by_cell += left_out_slope(inverse, weights, pairs[chosen], lessons.odd[chosen], *PAIR_LOSS)
        slope = np.array(
            [term_slope(t, part * by_cell, runs, differ) for t, part in zip(terms, parts, strict=True)]
        )
        slope += 0.5 * (logs - FIRST)
        speed, size = 0.8 * speed + 0.2 * slope, 0.95 * size + 0.05 * slope**2
        move = speed / (1 - 0.8**step) / (np.sqrt(size / (1 - 0.95**step)) + 1e-3)
        logs = logs - 0.2 * (1 - 0.9 * step / STEPS) * move * np.r_[0.3, np.ones(len(TRAITS))]
    return terms_of(logs)


def main():
    series = [
        each
        for each in Evidence(load_catalog()).series
        if each.deployment.sized
        and not each.deployment.own
        and not kept_aside(each.deployment.model.name, each.deployment.accelerator.name)
    ]
    efficiency = fitted_efficiency(series)
    terms = fitted_terms(series, efficiency)

    def short(names, values):
        return {name: float(f"{value:.3g}") for name, value in zip(names, values, strict=True)}

    stored = {
        "efficiency": short(Efficiency._fields, efficiency),
        "noise": NOISE,
        "terms": [
            {"part": PARTS[term.part], "spread": round(term.spread, 3)}
            | {"rates": short(TRAITS, (*term.label_rates, *term.amount_rates))}
            for term in terms
        ],
    }
    FILE.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
