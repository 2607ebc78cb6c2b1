"""Completes a case: catalog figures, throughput answers and starting values."""
