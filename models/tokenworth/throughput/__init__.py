"""From measurements to one unit's tokens a second, with a range and the reason."""

from tokenworth.throughput.operating import most_requests_at_once, operating_point
from tokenworth.throughput.precisions import PRECISIONS

__all__ = ["PRECISIONS", "most_requests_at_once", "operating_point"]
