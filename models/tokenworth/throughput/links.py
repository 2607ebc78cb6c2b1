"""How an accelerator is joined to its CPU and to others, in GB/s each way."""

import re

from tokenworth.catalog import Accelerator

PCIE_GBS = 63.0
GPUS_IN_A_SERVER = 8
# Two 400 Gb/s ports, as NVIDIA specifies for the DGX Station.
_STATION_NETWORK_GBS = 100.0
_RACK = re.compile(r"nvl72|^gb[23]00$", re.IGNORECASE)


def _link_is_to_cpu(gpu: Accelerator) -> bool:
    return "cpu" in (gpu.link_kind or "").casefold()


def stands_alone(gpu: Accelerator) -> bool:
    """Whether each is a computer of its own, so that two are joined only by a network."""
    return _link_is_to_cpu(gpu) or "between" in (gpu.link_kind or "").casefold()


def in_a_rack(gpu: Accelerator) -> bool:
    """Whether the fast link reaches past one server."""
    return bool(_RACK.search(gpu.name))


def gpu_link_gbs(gpu: Accelerator) -> float:
    return _STATION_NETWORK_GBS if _link_is_to_cpu(gpu) else gpu.link_gbs or PCIE_GBS


def cpu_link_gbs(gpu: Accelerator) -> float:
    link = gpu.link_gbs or PCIE_GBS
    return link if _link_is_to_cpu(gpu) else min(link, PCIE_GBS)
