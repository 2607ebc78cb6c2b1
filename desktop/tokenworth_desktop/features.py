"""The parts of the app that are loaded only when first used, to keep start-up short."""

from importlib import import_module
from typing import Any


def feature(name: str) -> Any:
    """`name` is a module of this package and a name in it, such as "quotes:open_register"."""
    module, _, attribute = name.partition(":")
    return getattr(import_module(f"tokenworth_desktop.{module}"), attribute)
