"""The figure in force for a key, with where it came from, and what an option asks of the catalog."""

import math
from dataclasses import dataclass

from tokenworth.base import words
from tokenworth.base.paths import value_at
from tokenworth.case.options import AnyKind, Api, Machine, OnPremises, Option, Rent, Seats, entry_named_by
from tokenworth.case.origins import Figure, SavedQuestion, SavedThroughput, Sourced, Tier
from tokenworth.case.schema import Case, Workload, limit_of
from tokenworth.case.suppliers import served_by
from tokenworth.errors import KeyPath

# A catalog's cached and long-request prices keep their proportion to these, so that a typed discount covers them.
FOLLOWS = {
    "input_price": "input_price",
    "output_price": "output_price",
    "cached_price": "input_price",
    "cache_write_price": "input_price",
}
TIER_PRICES = tuple(FOLLOWS)
_OF_EACH_SYSTEM = ("price", "idle_w", "load_w")


@dataclass(frozen=True)
class InForce:
    """`origin` is None for the user's own figure."""

    value: float | str | None
    origin: Figure | None


def in_force(case: Case, section: object, key: str) -> InForce:
    typed = getattr(section, key)
    if typed is not None:
        origin = section.origins.get(key) if isinstance(section, Sourced) else None
        return InForce(typed, origin if origin and origin.value == as_figure(typed) else None)
    saved = getattr(section, "saved", None)
    figure: Figure | None = saved.figures.get(key) if saved else None
    if figure is None:
        return InForce(None, None)
    if FOLLOWS.get(key, key) != key and (factor := _typed_over_listed(section, key)) is not None:
        source = f"{figure.source}, in proportion to your price"
        return InForce(float(figure.value) * factor, figure.model_copy(update={"source": source}))
    if key in _OF_EACH_SYSTEM and (systems := _systems_in_a_unit(section)) > 1:
        source = f"{figure.source}, for {systems} systems without what links them"
        figure = figure.model_copy(update={"value": float(figure.value) * systems, "source": source})
    if figure.currency in (None, case.currency) or isinstance(figure.value, str):
        return InForce(figure.value, figure)
    rate = case.exchange_rates.get(str(figure.currency))
    if rate is None:
        return InForce(None, None)
    conversion = (
        f"{words.price(figure.value, str(figure.currency))} at {words.number(rate, 5)} {case.currency}"
    )
    return InForce(
        figure.value * rate, figure.model_copy(update={"source": f"{figure.source} ({conversion})"})
    )


def _systems_in_a_unit(option: object) -> int:
    """More GPUs than the catalog's system has come only with more of it."""
    if not isinstance(option, OnPremises) or not option.accelerator_count or not option.saved:
        return 1
    listed = option.saved.figures.get("accelerator_count")
    return math.ceil(option.accelerator_count / float(listed.value)) if listed else 1


def _typed_over_listed(option: object, key: str) -> float | None:
    """None unless the price that `key` follows is both typed and listed."""
    assert isinstance(option, Api) and option.saved
    typed, listed = getattr(option, FOLLOWS[key]), option.saved.figures.get(FOLLOWS[key])
    return typed / float(listed.value) if typed is not None and listed and listed.value else None


def currencies_in_use(option: AnyKind) -> set[str]:
    """Of the saved figures that nothing typed stands in for."""
    return {
        figure.currency
        for key, figure in (option.saved.figures.items() if option.saved else ())
        if figure.currency and getattr(option, key) is None
        if key not in FOLLOWS or _typed_over_listed(option, key) is None
    }


def as_figure(value: float | str | tuple[float, ...]) -> float | str:
    """A figure holds a pattern's four shares as text."""
    return ", ".join(map(str, value)) if isinstance(value, tuple) else value


def in_force_at(case: Case, path: KeyPath) -> InForce:
    return in_force(case, value_at(case, path[:-1]), str(path[-1]))


def amount(case: Case, section: object, key: str) -> float | None:
    value = in_force(case, section, key).value
    return None if value is None else float(value)


def model_of(case: Case, option: AnyKind) -> str | None:
    """The model that an option serves. One that is typed in by hand may not say."""
    if isinstance(option, Seats):
        return str(in_force(case, option, "model").value or "") or None
    if isinstance(option, Machine):
        return option.model or case.model
    return option.model or (case.model if option.provider else None) if isinstance(option, Api) else None


def tiers_of(case: Case, option: Api) -> tuple[Tier, ...]:
    """Long-context prices in the case's currency."""
    if option.tiers is not None or not option.saved or not option.saved.tiers:
        return option.tiers or ()
    listed = option.saved.figures.get("input_price")
    rate = case.exchange_rates.get(str(listed and listed.currency), 1.0)
    factors = {key: _typed_over_listed(option, key) for key in FOLLOWS}
    return tuple(
        scaled_tier(tier, {key: rate if factor is None else factor for key, factor in factors.items()})
        for tier in option.saved.tiers
    )


def scaled_tier(tier: Tier, factors: dict[str, float]) -> Tier:
    prices = {key: getattr(tier, key) for key in TIER_PRICES}
    return tier.model_copy(update={key: old * factors[key] for key, old in prices.items() if old is not None})


def typed_tps(option: Machine, workload: Workload) -> float | None:
    return option.output_tps.get(workload.name) if isinstance(option.output_tps, dict) else option.output_tps


def throughput_of(option: Machine, workload: Workload) -> SavedThroughput:
    """In a completed case, every machine has an answer for every workload that it serves."""
    assert option.saved
    return next(answer for answer in option.saved.throughput if answer.workload == workload.name)


def entry_of(case: Case, option: Option) -> str:
    """The catalog entry that fills the option in; empty if it is typed by hand."""
    if not option.sells_tokens:
        return entry_named_by(option) or ""
    if isinstance(option, Api) and (
        option.provider or (option.model and None in (option.input_price, option.output_price))
    ):
        return f"{option.provider or ''}/{model_of(case, option) or ''}" + (
            f"/{option.region}" if option.region else ""
        )
    return ""


def questions_of(case: Case, option: Machine) -> list[SavedQuestion]:
    """By workload served. The model and the accelerator are empty if the case does not say."""
    count = amount(case, option, "gpus" if isinstance(option, Rent) else "accelerator_count")
    accelerator = str(in_force(case, option, "accelerator").value or "")
    model = model_of(case, option) or ""
    return [
        SavedQuestion(
            model=model,
            accelerator=accelerator,
            accelerator_count=int(count or 1),
            input_tokens=workload.input_tokens,
            output_tokens=workload.output_tokens * option.output_factor,
            cached_share=workload.cached_share,
            precision=option.precision,
            min_user_tps=None if workload.pattern == "batch" else limit_of(case, workload, "min_user_tps"),
            max_ttft_s=None if workload.pattern == "batch" else limit_of(case, workload, "max_ttft_s"),
            derating=option.derating,
            allow_directional=option.allow_directional,
            memory_gb=None if isinstance(option, Rent) else amount(case, option, "memory_gb"),
        )
        for workload in served_by(case, option)
    ]


def typed_for_another_question(case: Case, option: Machine) -> list[str]:
    """The workloads whose typed throughput dates from another model, request shape or answer speed."""
    if option.output_tps is None:
        return []
    return [
        workload.name
        for workload, question in zip(served_by(case, option), questions_of(case, option), strict=True)
        if throughput_of(option, workload).question != question
    ]
