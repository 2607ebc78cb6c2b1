"""Precision labels, and how much memory and arithmetic each one means."""

import re

from tokenworth.errors import InputError

# What the window offers; any label that `bits_of` reads is accepted.
PRECISIONS = ("BF16", "FP8", "FP4", "INT4")
_FLOAT = re.compile(r"(?:BF|F|FP|NVFP|MXFP)(4|6|8|16|32)(?:_.*)?")
_INTEGER = re.compile(r"(?:UD-)?(?:INT|IQ|Q|W)([1-8])(?:[_A].*)?")
_FOUR_BIT_METHODS = ("AWQ", "GPTQ", "NF4")


def kind_of(label: str | None) -> str | None:
    """The kind of number behind a label: NVFP4 is "FP4" and Q4_K_M is "INT4". None if it names none."""
    text = (label or "").strip().upper()
    if found := _FLOAT.fullmatch(text):
        return "BF16" if found[1] == "16" else f"FP{found[1]}"
    if found := _INTEGER.fullmatch(text):
        return f"INT{found[1]}"
    return "INT4" if text in _FOUR_BIT_METHODS else None


def checked_kind(label: str) -> str:
    kind = kind_of(label)
    if kind is None:
        raise InputError(f'"{label}" is not a precision. Use one such as {", ".join(PRECISIONS)}.')
    return kind


def bits_of(kind: str) -> int:
    return int(kind.lstrip("BFPINT"))
