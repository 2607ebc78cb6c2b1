"""The volumes and the price at which an option beats the baseline."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tokenworth.analysis.comparison import Comparison, Result, cheapest
from tokenworth.analysis.scenarios import present_costs, times, volume_inputs
from tokenworth.case.options import Lease
from tokenworth.ledger.formula import Input
from tokenworth.ledger.values import Floats
from tokenworth.progress import Progress, unwatched

# First-month output tokens; the end is None if the range stays open.
Volumes = list[tuple[float, float | None]]
MOST_TOKENS = 1e15
_PRICE_KEYS = {
    "own": ("price",),
    "lease": ("lease_payment", "price"),
    "rent": ("gpu_hour_price",),
    "api": ("output_price",),
    "seats": ("seat_price",),
}


@dataclass(frozen=True)
class Effort:
    """Stretches narrower than `narrowest`, as a share of the volume, may be missed."""

    narrowest: float
    precision: float
    most_stretches: int


EXACT = Effort(narrowest=1e-6, precision=1e-12, most_stretches=600)
FOR_READING = Effort(narrowest=2e-3, precision=1e-4, most_stretches=60)
# Enough for a sentence with three digits, and quick enough to follow typing.
AT_A_GLANCE = Effort(narrowest=2e-2, precision=3e-4, most_stretches=12)


@dataclass(frozen=True)
class BreakEven:
    """`price` is the most that `price_input` may be; None if the option loses even at nothing."""

    result: Result
    volumes: Volumes
    price: float | None
    price_input: Input | None
    price_to_win: float | None  # against the cheapest of all the others, not only the baseline


def break_evens(
    comparison: Comparison, progress: Progress = unwatched, effort: Effort = EXACT
) -> list[BreakEven]:
    """For every option, in the case's order. The baseline itself has neither volumes nor a price."""
    found = []
    for result in comparison.options:
        progress(result.index / len(comparison.options))
        rival = cheapest(each for each in comparison.candidates if each is not result)
        found.append(
            BreakEven(
                result,
                winning_volumes(comparison, result, effort),
                highest_price(comparison, result),
                price_input(comparison, result),
                highest_price(comparison, result, rival),
            )
        )
    return found


def price_input(comparison: Comparison, result: Result) -> Input | None:
    paths = [("options", result.index, key) for key in _PRICE_KEYS[result.kind]]
    return next((comparison.ledger.inputs[path] for path in paths if path in comparison.ledger.inputs), None)


def highest_price(comparison: Comparison, result: Result, rival: Result | None = None) -> float | None:
    """The unit price at which the option costs the same as `rival`, by default the baseline."""
    rival, price = rival or comparison.baseline, price_input(comparison, result)
    if rival is None or rival is result or price is None or not (result.feasible and rival.feasible):
        return None
    # Present cost is a straight line in any price, so two points fix it.
    reach = max(price.value, 1.0)
    own, other = present_costs(comparison.ledger, {price: np.array([0, reach])}, [result.index, rival.index])
    when_free, at_reach = other - own
    if when_free <= at_reach:
        return None
    highest, option = float(reach * when_free / (when_free - at_reach)), result.option
    least = (
        option.deposit + option.balloon if isinstance(option, Lease) and option.lease_payment is None else 0
    )
    return highest if highest >= least else None


def winning_volumes(comparison: Comparison, result: Result, effort: Effort = EXACT) -> Volumes:
    """Whole units make costs jump, so an option can win, lose and win again as the volume grows."""
    baseline, ledger = comparison.baseline, comparison.ledger
    if baseline is None or baseline is result or result.lines is None:
        return []
    today = comparison.values.number(ledger.demand.first_output)

    def costs_at(volumes: Floats) -> Floats:
        return present_costs(
            ledger, times(volume_inputs(ledger), volumes / today), [result.index, baseline.index]
        )

    grid = np.union1d(np.geomspace(1, max(MOST_TOKENS, today * 1000), 61), [today])
    volumes, wins = _mapped(costs_at, grid, effort)
    edges = np.flatnonzero(np.diff(wins))
    starts = [0.0] * int(wins[0]) + [float(volumes[edge + 1]) for edge in edges if wins[edge + 1]]
    ends: list[float | None] = [float(volumes[edge]) for edge in edges if wins[edge]]
    return list(zip(starts, ends + [None] * int(wins[-1]), strict=True))


def _mapped(costs_at: Callable[[Floats], Floats], volumes: Floats, effort: Effort) -> tuple[Floats, Floats]:
    """Splits each stretch until its winner is certain.

    Neither cost falls as the volume grows. So if one option at the top of a stretch is still cheaper than
    the other at the bottom, it is cheaper throughout.
    """
    costs = costs_at(volumes)
    inside = np.arange(1, 8) / 8
    while True:
        own, other = costs
        wins = own < other * (1 - 1e-13)
        width = volumes[1:] / volumes[:-1] - 1
        crossing = np.flatnonzero((wins[1:] != wins[:-1]) & (width > effort.precision))
        certain = np.where(wins[1:], own[1:] < other[:-1], other[1:] <= own[:-1])
        doubtful = np.flatnonzero(~certain & (wins[1:] == wins[:-1]) & (width > effort.narrowest))
        if len(doubtful) > effort.most_stretches:
            # Two costs that run side by side: look only where the first steps are, and only coarsely.
            doubtful = doubtful[width[doubtful] > effort.narrowest**0.5][: effort.most_stretches]
        split = np.concatenate([crossing[: effort.most_stretches], doubtful])
        if not len(split):
            return volumes, wins.astype(float)
        added = (volumes[split, None] * (1 + width[split, None]) ** inside).ravel()
        volumes, order = np.unique(np.concatenate([volumes, added]), return_index=True)
        costs = np.concatenate([costs, costs_at(added)], axis=1)[:, order]


def monthly_costs(comparison: Comparison, volumes: Floats) -> Floats:
    """Options × volumes: the steady monthly payment before tax that would cost the same."""
    ledger, number = comparison.ledger, comparison.values.number
    scenarios = times(volume_inputs(ledger), volumes / number(ledger.demand.first_output))
    costs = present_costs(ledger, scenarios, range(len(comparison.options)))
    return costs / (1 - ledger.case.finance.tax_rate) / number(ledger.demand.discounted_months)
