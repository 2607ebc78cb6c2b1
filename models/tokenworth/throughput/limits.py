"""The busiest point of a speed curve that still keeps what users were promised."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tokenworth.throughput.series import Speed


class Limits(NamedTuple):
    min_user_tps: float | None = None
    max_ttft_s: float | None = None

    def margins(self, speed: Speed) -> list[float]:
        """In logs, by how much each limit is kept; negative if it is broken."""
        margins = [math.log(speed.user_tps / self.min_user_tps)] if self.min_user_tps else []
        return [*margins, math.log(self.max_ttft_s / speed.ttft_s)] if self.max_ttft_s else margins

    def kept_by(self, speed: Speed) -> bool:
        """A figure that is unknown breaks no limit."""
        return not any(margin < 0 for margin in self.margins(speed))


def best_within(points: Sequence[Speed], limits: Limits) -> Speed | None:
    """Of the points, and of the straight lines between them on log-log axes, the one with most output."""
    margins = [limits.margins(point) for point in points]
    allowed = [point for point, kept in zip(points, margins, strict=True) if min(kept, default=0) >= 0]
    for (here, there), ends in zip(pairwise(points), pairwise(margins), strict=True):
        start, end = 0.0, 1.0
        for before, after in zip(*ends, strict=True):
            if before < 0:
                start = max(start, before / (before - after) if after >= 0 else math.inf)
            elif after < 0:
                end = min(end, before / (before - after))
        if start <= end:
            allowed += [here.towards(there, share) for share in (start, end) if 0 < share < 1]
    return max(allowed, key=lambda point: point.output_tps, default=None)
