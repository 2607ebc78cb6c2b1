"""Questions put to the ledger: compare, break-even, sensitivity, risk and search."""

from tokenworth.analysis.comparison import Comparison, Result, compare

__all__ = ["Comparison", "Result", "compare"]
