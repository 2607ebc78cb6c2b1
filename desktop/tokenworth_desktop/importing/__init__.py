"""Bringing in the user's usage exports, benchmark results and price lists."""

from tokenworth_desktop.importing.bench_command import show_bench_command
from tokenworth_desktop.importing.dialog import import_file, import_pasted

__all__ = ["import_file", "import_pasted", "show_bench_command"]
