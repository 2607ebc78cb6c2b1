"""Benchmark results. Only figures are taken from them, since they can hold keys and prompts."""
