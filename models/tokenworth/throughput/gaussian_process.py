"""Corrects the time model by its residuals on the measured runs: Gaussian-process regression, in logs of time.

A residual is the sum of effects that runs share. Each trait, such as the precision or the source, has a random
effect on each part of the time. Runs of one model on one family of GPUs form a block, in which a
kernel says what else they share. Blocks are solved one by one, so every row is used and learning stays quick.
"""

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tokenworth.throughput.deployment import Deployment, architecture_of, maker_of
from tokenworth.throughput.roofline import Floats, Indices, Loads, Parts, Times

Singles = NDArray[np.float32]


class Hyperparameters(NamedTuple):
    """benchmarks/estimator_constants.py fits them. Deviations and distances are in natural logs."""

    # The standard deviation of each trait's effect on one part of the time, in the order of `_labels`.
    everything: float = 0.237
    precision: float = 0.0737
    precision_on_family: float = 0.0744
    layout: float = 0.115
    source: float = 0.263
    maker: float = 0.0804
    attention_in_engine: float = 0.13
    # Beside that, its effect at a large batch against a middling one.
    on_the_batch: float = 0.338
    # In a block: what like runs share in the whole time, in one part, and at like loads.
    block: float = 0.0983
    block_part: float = 0.213
    block_load: float = 0.199
    # How far apart two runs are that differ in this.
    other_accelerator: float = 0.183
    other_engine: float = 1.36
    other_precision: float = 0.119
    other_layout: float = 0.866
    other_source: float = 0.0497
    twice_the_gpus: float = 0.102
    a_year: float = 2.91
    # At like loads, those distances count so many times; and these for each factor of e.
    at_a_load: float = 0.888
    batch: float = 0.428
    lengths: float = 0.263
    # The scatter of one run.
    noise: float = 0.052


HYPERPARAMETERS = Hyperparameters()
_TRAITS = Hyperparameters._fields.index("on_the_batch")
# Work grows with the cube of a block's size.
_MOST_ROWS_OF_A_BLOCK = 400
_ROWS_OF_A_BATCH = 96
_MOST_BUILDS_COMPARED = 800
# Up to this many standard deviations from what the others imply, a build is no outlier. Slow ones are commoner.
_ORDINARY_IF_SLOW, _ORDINARY_IF_FAST = 1.0, 2.0
_ROUNDS = 2
# The basis starts with the batch and the queue.
_FIRST_CAUSE = 2


class Points(NamedTuple):
    """Loads on deployments. `owner` points each at its deployment, and `basis` divides its time."""

    deployments: Sequence[Deployment]
    owner: Indices
    basis: Floats
    load: Floats

    @property
    def shares(self) -> Singles:
        return self.basis[:, _FIRST_CAUSE:].astype(np.float32)


def shares_of(parts: Parts) -> Floats:
    """A row for each load, and a column for each cause. Reading comes last."""
    causes = (
        parts.fixed,
        parts.weights + parts.second_memory,
        parts.cache,
        parts.compute + parts.exchange,
        parts.reading,
    )
    shares: Floats = (np.array(causes) / sum(causes)).T
    return shares


def points_of(deployments: Sequence[Deployment], index: Indices, loads: Loads, times: Times) -> Points:
    queue = np.tanh(times.queue_s / loads.output_tokens / times.token_s)
    basis = np.column_stack((np.tanh(np.log10(times.batch / 16)), queue, shares_of(times.parts)))
    load = np.log((times.batch, 64 + loads.fresh_tokens, 64 + loads.output_tokens)).T
    return Points(deployments, index, basis, load - (3, 7, 7))


class _Labels(NamedTuple):
    block: int
    build: int
    traits: tuple[Hashable, ...]
    codes: tuple[int, ...]
    amounts: tuple[float, float]


@lru_cache(maxsize=16384)
def _labels(run: Deployment) -> _Labels:
    """A build is one source's software for one architecture on one family of GPUs on one day."""
    model, gpu, layout, family = run.model, run.accelerator.name, run.layout, run.family
    engine, apart = run.engine_family, layout.prefill_gpus > 0
    style = layout.speculative, layout.data_parallel_attention, apart, layout.pipeline_stages > 1
    numbers = run.bits, run.arithmetic_bits
    experts = model.active_params_b < model.total_params_b
    spread = layout.expert_parallel, layout.pipeline_stages, layout.copies, layout.prefill_gpus
    traits = (
        None, (numbers, experts), (numbers, family), (*style, layout.copies > 1 and not apart), run.source,
        maker_of(gpu), (model.attention, engine),
    )  # fmt: skip
    codes = (
        gpu, engine, numbers, layout.speculative, layout.data_parallel_attention, (*spread, layout.reuses_text),
        run.source,
    )  # fmt: skip
    return _Labels(
        hash((architecture_of(model), family, apart)),
        hash((architecture_of(model), family, engine, run.kind, run.source, run.method, run.year, apart)),
        traits,
        tuple(map(hash, codes)),
        (math.log2(layout.gpus_per_copy), run.year),
    )


class _Described(NamedTuple):
    """Points with what the kernel needs. All but `points` have a row for each deployment."""

    points: Points
    columns: Indices
    codes: NDArray[np.int64]
    amounts: Floats
    builds: NDArray[np.int64]
    blocks: NDArray[np.int64]

    def only(self, chosen: Indices) -> "_Described":
        points = self.points
        used, index = np.unique(points.owner[chosen], return_inverse=True)
        some = Points(
            [points.deployments[at] for at in used], index, points.basis[chosen], points.load[chosen]
        )
        return _Described(
            some,
            self.columns[used],
            self.codes[used],
            self.amounts[used],
            self.builds[used],
            self.blocks[used],
        )


class _Batch(NamedTuple):
    """One block, or several small ones that are quicker solved together."""

    rows: Indices
    known: _Described
    columns: Indices
    inverse: Singles
    solved_features: Singles


class GaussianProcess:
    def __init__(self, points: Points, residuals: Floats, h: Hyperparameters = HYPERPARAMETERS) -> None:
        self.h = h
        self._scale = np.array([h.on_the_batch, *[1] * (points.basis.shape[1] - 1)])
        levels = dict.fromkeys(
            level for run in points.deployments for level in enumerate(_labels(run).traits)
        )
        # A trait's unseen values share a last level, of which nothing is learnt.
        self._levels: dict[tuple[int, Hashable], int] = {
            level: at for at, level in enumerate((*levels, *((at, ...) for at in range(_TRAITS))))
        }
        self._deviations = np.array([h[trait] for trait, _ in self._levels])
        self._outliers: dict[int, float] = {}
        described = self._described(points)
        self._outliers = self._outlying_builds(described, residuals)
        self._batch_of = _batches_of(described.blocks[points.owner])

        size = len(self._levels) * len(self._scale)
        precision, evidence = np.eye(size, dtype=np.float32), np.zeros(size, np.float32)
        self._batches: dict[int, _Batch] = {}
        for key, rows in self._rows_by_batch(described).items():
            rows = _spaced(rows, _MOST_ROWS_OF_A_BLOCK)
            known = described.only(rows)
            columns, features = self._features(known)
            inverse = _inverse(
                self._kernel(known, known) + np.float32(h.noise**2) * np.eye(len(rows), dtype=np.float32)
            )
            solved = inverse @ features
            precision[np.ix_(columns, columns)] += features.T @ solved
            evidence[columns] += solved.T @ residuals[rows]
            self._batches[key] = _Batch(rows, known, columns, inverse, solved)
        # A row for each effect, since rows are quick to pick out.
        self._whitening = np.ascontiguousarray(_inverse_factor(precision).T)
        self._effects = self._whitening @ (evidence @ self._whitening)
        self._weights = {
            key: batch.inverse @ residuals[batch.rows] - batch.solved_features @ self._effects[batch.columns]
            for key, batch in self._batches.items()
        }

    def mean(self, points: Points) -> tuple[Floats, Floats]:
        """The expected residual at each point: a level, and what each cause adds for all of the time."""
        described = self._described(points)
        effects = self._effects.reshape(len(self._levels), -1) * self._deviations[:, None] * self._scale
        summed = effects[described.columns].sum(1)[points.owner]
        level, by_cause = (summed * points.basis)[:, :_FIRST_CAUSE].sum(1), summed[:, _FIRST_CAUSE:]
        for key, rows in self._rows_by_batch(described).items():
            if batch := self._batches.get(key):
                whole, part = self._kernels(described.only(rows), batch.known)
                level[rows] += whole @ self._weights[key]
                by_cause[rows] += part @ (self._weights[key][:, None] * batch.known.points.shares)
        return level, by_cause

    def deviation(self, points: Points) -> Floats:
        """The standard deviation of a new run's residual at each point."""
        h, described = self.h, self._described(points)
        variance = h.block**2 + h.block_part**2 * np.square(points.shares).sum(1) + h.block_load**2
        variance += h.noise**2 + self._outlier_variance(described.builds)[points.owner] * (
            1 + np.square(points.shares).sum(1)
        )
        for key, rows in self._rows_by_batch(described).items():
            asked = described.only(rows)
            columns, features = self._features(asked)
            unexplained = features @ self._whitening[columns]
            if batch := self._batches.get(key):
                alike = self._kernel(asked, batch.known)
                variance[rows] -= ((alike @ batch.inverse) * alike).sum(1)
                unexplained -= (alike @ batch.solved_features) @ self._whitening[batch.columns]
            variance[rows] += np.square(unexplained).sum(1)
        deviation: Floats = np.sqrt(np.maximum(variance, h.noise**2))
        return deviation

    def _described(self, points: Points) -> _Described:
        labels, levels = [_labels(run) for run in points.deployments], self._levels
        columns = [
            [levels.get(level, levels[level[0], ...]) for level in enumerate(each.traits)] for each in labels
        ]
        return _Described(
            points, np.array(columns), np.array([each.codes for each in labels]),
            np.array([each.amounts for each in labels]), np.array([each.build for each in labels]),
            np.array([each.block for each in labels]),
        )  # fmt: skip

    def _rows_by_batch(self, described: _Described) -> dict[int, Indices]:
        """Points of a block that has no runs are under -1."""
        numbers = [self._batch_of.get(block, -1) for block in described.blocks.tolist()]
        of_points = np.array(numbers)[described.points.owner]
        return {number: np.flatnonzero(of_points == number) for number in sorted(set(numbers))}

    def _levels_had(self, described: _Described) -> tuple[Indices, Singles]:
        """The traits' values among these points; and for each point, the standard deviations of those that it has."""
        used, at = np.unique(described.columns, return_inverse=True)
        has = np.zeros((len(described.columns), len(used)), np.float32)
        np.put_along_axis(has, at.reshape(described.columns.shape), self._deviations[described.columns], 1)
        return used, has[described.points.owner]

    def _features(self, described: _Described) -> tuple[Indices, Singles]:
        """Which of all the effects these points have, and by how much; each effect has a standard deviation of 1."""
        points, width = described.points, len(self._scale)
        used, has = self._levels_had(described)
        features = has[:, :, None] * (points.basis * self._scale).astype(np.float32)[:, None]
        return (used[:, None] * width + np.arange(width)).ravel(), features.reshape(len(points.owner), -1)

    def _kernel(self, a: _Described, b: _Described, h: Hyperparameters | None = None) -> Singles:
        """What points of one block share beyond their traits' effects."""
        whole, part = self._kernels(a, b, h)
        return whole + part * (a.points.shares @ b.points.shares.T)

    def _kernels(
        self, a: _Described, b: _Described, h: Hyperparameters | None = None
    ) -> tuple[Singles, Singles]:
        """What they share in the whole time, and in any one cause of it."""
        h = h or self.h
        by_label = (
            h.other_accelerator,
            h.other_engine,
            h.other_precision,
            *[h.other_layout] * 2,
            h.other_layout / 3,
            h.other_source,
        )
        apart = np.zeros((len(a.codes), len(b.codes)), np.float32)
        for here, there, rate in zip(a.codes.T, b.codes.T, by_label, strict=True):
            apart += (here[:, None] != there) * np.float32(rate)
        for here, there, rate in zip(a.amounts.T, b.amounts.T, (h.twice_the_gpus, h.a_year), strict=True):
            apart += np.abs((here[:, None] - there).astype(np.float32)) * rate
        alike = np.exp(-apart) * (a.blocks[:, None] == b.blocks)
        outlying = (a.builds[:, None] == b.builds) * self._outlier_variance(b.builds)
        whole, part, at_load = (
            each.astype(np.float32).take(b.points.owner, 1).take(a.points.owner, 0)
            for each in (
                h.block**2 * alike + outlying,
                h.block_part**2 * alike + outlying,
                2 * math.log(h.block_load) - h.at_a_load * apart,
            )
        )
        here, there = (
            (each.points.load * (h.batch, h.lengths, h.lengths)).astype(np.float32) for each in (a, b)
        )
        at_load += here @ (2 * there.T) - np.square(here).sum(1)[:, None] - np.square(there).sum(1)
        # Arithmetic on numbers near the smallest that a float can hold is many times slower.
        return whole + np.exp(np.maximum(at_load, -25, out=at_load), out=at_load) * (part > 0), part

    def _outlier_variance(self, builds: NDArray[np.int64]) -> Singles:
        return np.array([self._outliers.get(build, 0.0) for build in builds.tolist()], np.float32)

    def _outlying_builds(self, described: _Described, residuals: Floats) -> dict[int, float]:
        """Software that is far slower or faster than everything like it gets an effect of its own, this large.

        An engine can be unfinished on one model and day, which says nothing about other code.
        """
        points = described.points
        builds = described.builds[points.owner]
        # A build may be poor only at reading, so it is judged on a typical run with much and with little of that.
        cells = builds // 2 * 2 + (points.shares[:, -1] > 0.25)
        order = np.lexsort((residuals, cells))
        _, first, sizes = np.unique(cells[order], return_index=True, return_counts=True)
        middles, found = np.sort(order[first + (sizes - 1) // 2]), dict[int, float]()
        parts = -(-len(middles) // _MOST_BUILDS_COMPARED)
        for rows in (middles[part::parts] for part in range(parts)):
            typical = described.only(rows)
            has, basis = self._levels_had(typical)[1], (typical.points.basis * self._scale).astype(np.float32)
            covariance = (has @ has.T) * (basis @ basis.T) + self._kernel(typical, typical)
            extra, same = np.full(len(rows), self.h.block**2), builds[rows, None] == builds[rows]
            for _ in range(_ROUNDS):
                white = _inverse_factor(covariance + np.diag(extra + self.h.noise**2).astype(np.float32))
                variance = 1 / np.square(white).sum(0)
                missed_by = white.T @ (white @ residuals[rows].astype(np.float32)) * variance
                ordinary = np.where(missed_by > 0, _ORDINARY_IF_SLOW, _ORDINARY_IF_FAST)
                extra = (same * np.maximum(0, missed_by**2 - ordinary**2 * (variance - extra))).max(1)
            found |= dict(zip(builds[rows].tolist(), extra.tolist(), strict=True))
        return found


def _batches_of(blocks: NDArray[np.int64]) -> dict[int, int]:
    """From each point's block, the number of each block's batch."""
    batches, number, filled = {}, 0, 0
    for block, size in Counter(blocks.tolist()).most_common():
        if filled + size > _ROWS_OF_A_BATCH:
            number, filled = number + 1, 0
        batches[block], filled = number, filled + size
    return batches


def _spaced(rows: Indices, most: int) -> Indices:
    return rows if len(rows) <= most else rows[np.linspace(0, len(rows) - 1, most).astype(np.intp)]


def _inverse(matrix: Singles) -> Singles:
    white = _inverse_factor(matrix)
    return white.T @ white


def _inverse_factor(matrix: Singles) -> Singles:
    """The inverse of the Cholesky factor; by halves, since numpy cannot invert a triangle as one."""
    size, half = len(matrix), len(matrix) // 2
    if size <= 48:
        return np.linalg.inv(np.linalg.cholesky(matrix)).astype(np.float32)
    first = _inverse_factor(matrix[:half, :half])
    across = matrix[half:, :half] @ first.T
    second = _inverse_factor(matrix[half:, half:] - across @ across.T)
    whole = np.zeros((size, size), np.float32)
    whole[:half, :half], whole[half:, half:], whole[half:, :half] = first, second, -second @ (across @ first)
    return whole
