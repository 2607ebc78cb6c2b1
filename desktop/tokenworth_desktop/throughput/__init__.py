"""The Throughput tab, and the browser of all measurements."""

from tokenworth_desktop.throughput.tab import ThroughputTab

__all__ = ["ThroughputTab"]
