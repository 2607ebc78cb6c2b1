"""Fits the estimator's constants and writes them to resources/tokenworth_resources/estimator.json.

A third of the pairs of model and accelerator is kept aside, and estimator.py reports on those apart.
It takes a minute or two, and is needed only after a change to the time model or to the traits.
"""

import json
import zlib

import numpy as np

from tokenworth.catalog import load_catalog
from tokenworth.throughput.constants import AMOUNTS, FILE, LABELS, PARTS, Efficiency, Term
from tokenworth.throughput.corrections import whitening
from tokenworth.throughput.evidence import Evidence
from tokenworth.throughput.lessons import lessons_of, numbered
from tokenworth.throughput.likeness import Likeness
from tokenworth.throughput.timing import predict

TRAITS = LABELS + AMOUNTS
STEPS = 140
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
     | {"year": 5, "accelerator": 0.3, "speculative": 0.3, "batch": 0.02, "own": 4}),
    ("whole", 0.06, dict.fromkeys(("model", "accelerator", "engine", "precision", "layout"), 1.5)
     | {"year": 20, "batch": 0.15, "input": 0.05, "output": 0.05, "gpus": 0.5, "own": 4}),
    ("reading", 0.4, {"architecture": 0.5, "generation": 0.4, "engine": 0.3, "precision": 0.2, "disaggregated": 1,
                      "parallel_attention": 0.3}),
    ("cache", 0.5, {"architecture": 1, "generation": 0.4, "engine": 0.3, "precision": 0.2}),
    ("queue", 0.3, {"architecture": 1, "accelerator": 0.4, "engine": 0.3, "precision": 0.3, "gpus": 0.3}),
    ("whole", 0.15, {"generation": 3, "accelerator": 0.1, "engine": 0.1}),
    ("whole", 0.08, {"architecture": 3, "engine": 2, "layout": 1, "precision": 0.3, "gpus": 0.5, "batch": 0.05,
                     "input": 0.03, "generation": 0.5, "speculative": 1}),
)  # fmt: skip
# For each kind of group left out: its weight beside the likelihood, and the size of its usual error.
SHAPE_LOSS, PAIR_LOSS = (0.3, 0.04), (0.3, 0.25)


def kept_aside(model, accelerator):
    return zlib.crc32(f"{model} {accelerator}".encode()) % 3 == 0


def fitted_efficiency(series):
    """Robust least squares on the logs, held near the starting values."""
    lessons = lessons_of([each for each in series if not each.directional], Efficiency())
    measured = np.log([row.concurrency / row.output_tps for row in lessons.rows])
    trust = np.where(lessons.specs.prefill_gpus > 0, 0.4, 1)
    logs = start = np.log(Efficiency())

    def modelled(logs):
        return np.log(predict(lessons.specs, lessons.loads, Efficiency(*np.exp(logs))).token_s)

    for _ in range(25):
        now = modelled(logs)
        slopes = np.array([(modelled(logs + 1e-4 * step) - now) / 1e-4 for step in np.eye(len(logs))])
        weighted = slopes * trust / (1 + ((measured - now) / 0.25) ** 2)
        pull = weighted @ (measured - now) - (logs - start)
        logs = logs + 0.7 * np.linalg.solve(weighted @ slopes.T + np.eye(len(logs)), pull)
    return Efficiency(*np.exp(logs))


def terms_of(logs):
    values = np.exp(logs).astype(np.float32)
    return [
        Term(PARTS.index(part), float(row[0]), row[1 : 1 + len(LABELS)], row[1 + len(LABELS) :])
        for (part, _, _), row in zip(TERMS, values, strict=True)
    ]


def left_out_slope(inverse, weights, groups, weight, scale):
    """The slope, by each cell of the likeness matrix, of the errors made when each group is left out."""
    pulls, left, right = np.zeros_like(weights), [], []
    for group in np.unique(groups[groups >= 0]):
        rows = np.flatnonzero(groups == group)
        covariance = np.linalg.inv(inverse[np.ix_(rows, rows)])
        errors = covariance @ weights[rows]
        pulls[rows] = covariance @ (weight * errors / np.hypot(errors, scale) / scale)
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


def fitted_terms(series, efficiency, noise=0.025):
    """Gradient descent (Adam) on random halves of the series."""
    lessons = lessons_of(series, efficiency)
    rows, deployment = lessons.rows, lessons.runs.deployment
    shapes = numbered(
        (at, row.input_tokens, row.output_tokens) for at, row in zip(deployment, rows, strict=True)
    )
    shapes[[len(series[at].curves) < 2 for at in deployment]] = -1
    pairs = numbered((row.model, row.accelerator) for row in rows)
    pairs[np.bincount(pairs)[pairs] < 10] = -1
    logs = start = np.log(
        [[spread, *((START | rates)[name] for name in TRAITS)] for _, spread, rates in TERMS]
    )
    random, doubt, speed, size = np.random.default_rng(0), np.zeros(len(rows), np.float32), 0, 0
    for step in range(1, STEPS + 1):
        chance = np.where(lessons.specs.prefill_gpus > 0, 0.35, 0.7)
        chosen = np.flatnonzero(random.random(len(series))[deployment] < chance)
        runs, terms = lessons.runs.only(chosen), terms_of(logs)
        likeness = Likeness(terms, runs)
        differ, parts = likeness.differences(runs), likeness.by_term(runs)
        white = whitening(sum(parts), noise**2 + doubt[chosen])
        inverse = white.T @ white
        weights, variance = inverse @ lessons.errors[chosen, 0].astype(np.float32), 1 / np.diag(inverse)
        doubt[chosen] = np.maximum(0, (weights * variance) ** 2 - 6 * (variance - doubt[chosen]))
        by_cell = (inverse - np.outer(weights, weights)) / 2
        by_cell += left_out_slope(inverse, weights, shapes[chosen], *SHAPE_LOSS)
        by_cell += left_out_slope(inverse, weights, pairs[chosen], *PAIR_LOSS)
        slope = np.array(
            [term_slope(t, part * by_cell, runs, differ) for t, part in zip(terms, parts, strict=True)]
        )
        slope += 0.5 * (logs - start)
        speed, size = 0.8 * speed + 0.2 * slope, 0.95 * size + 0.05 * slope**2
        move = speed / (1 - 0.8**step) / (np.sqrt(size / (1 - 0.95**step)) + 1e-3)
        logs = logs - 0.2 * (1 - 0.9 * step / STEPS) * move * np.r_[0.3, np.ones(len(TRAITS))]
    return terms_of(logs), noise


def main():
    series = [
        each
        for each in Evidence(load_catalog()).series
        if each.deployment.sized
        and not each.deployment.own
        and not kept_aside(each.deployment.model.name, each.deployment.accelerator.name)
    ]
    efficiency = fitted_efficiency(series)
    terms, noise = fitted_terms(series, efficiency)

    def short(names, values):
        return {name: float(f"{value:.3g}") for name, value in zip(names, values, strict=True)}

    stored = {
        "efficiency": short(Efficiency._fields, efficiency),
        "noise": noise,
        "terms": [
            {"part": PARTS[term.part], "spread": round(term.spread, 3)}
            | {"rates": short(TRAITS, (*term.label_rates, *term.amount_rates))}
            for term in terms
        ],
    }
    FILE.write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
