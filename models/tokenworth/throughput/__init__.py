"""From measurements to one unit's tokens a second, with a range and the reason."""

from tokenworth.throughput.deployment import PRECISIONS
from tokenworth.throughput.operating_point import fits, operating_point, operating_points

__all__ = ["PRECISIONS", "fits", "operating_point", "operating_points"]
