"""Figures that do not say how they were measured, for users who choose to size on them."""

from tokenworth.catalog import Measurement
from tokenworth.throughput.candidates import Candidate, Unit
from tokenworth.throughput.deployments import Shape
from tokenworth.throughput.limits import Limits
from tokenworth.throughput.series import distance, missing_attributes, speed_of

# An assumption: request shape alone moves a figure by this much (in logs) between common benchmarks.
DIRECTIONAL_SPREAD = 0.4
# In doublings: 1,000 tokens stand for 1,024, but 512 do not.
_SAME_SHAPE = 0.5


def best_directional(unit: Unit, shape: Shape, limits: Limits) -> tuple[Candidate, Measurement] | None:
    """The one that gives the unit most, of those that state nothing against the question."""
    found = [
        (Candidate(series.deployment, series, unit.gpus // series.deployment.gpus), row)
        for series in unit.evidence.of_pair(*unit.records())
        if unit.allows(series.deployment) and series.deployment.layout.everyday
        for row in series.rows
        if missing_attributes(row) and _could_be(row, shape, limits)
    ]
    return max(found, key=lambda pair: (pair[1].own, pair[0].replicas * pair[1].output_tps), default=None)


def _could_be(row: Measurement, shape: Shape, limits: Limits) -> bool:
    stated = Shape(row.input_tokens or shape.input_tokens, row.output_tokens or shape.output_tokens)
    return distance(stated, shape) <= _SAME_SHAPE and limits.kept_by(speed_of(row))
