"""Guesses for a model or GPU that has measurements but no row in the catalog.

Its own measurements correct the guess. Nothing is said about its fit or its ceilings.
"""

import re
from dataclasses import replace

from tokenworth.catalog import Accelerator, Catalog, Model

_SIZE = re.compile(r"(?<![a-z\d.])(\d{1,4}(?:\.\d+)?)b(?![a-z])")
_ACTIVE_SIZE = re.compile(r"(?<![a-z\d])a(\d{1,4}(?:\.\d+)?)b(?![a-z])")
_VERSION = re.compile(r"(?<=\d)\.\d+")


def stand_in_model(name: str, catalog: Catalog) -> Model:
    """Another version of it, such as GLM-5 for GLM-5.1; or else the sizes in its name, such as 35B-A3B."""
    folded = name.casefold()
    for known in catalog.models.values():
        if _VERSION.sub("", known.name.casefold()) == _VERSION.sub("", folded) and not _SIZE.search(folded):
            return replace(known, name=name, context_limit=None)
    size, active_size = _SIZE.search(folded), _ACTIVE_SIZE.search(folded)
    total = max(0.1, float(size[1])) if size else 120.0
    active = max(0.1, float(active_size[1])) if active_size else total if size else 10.0
    layers = round(20 * total**0.25)
    return Model(
        name=name,
        total_params_b=total,
        active_params_b=active,
        layers=layers,
        kv_bytes_per_token=layers * 1024,
    )


def stand_in_accelerator(name: str) -> Accelerator:
    return Accelerator(name=name, memory_gb=200, memory_bandwidth_gbs=2000)
