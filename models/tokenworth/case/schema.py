"""The case: what is needed, the ways to get it, and the finance around them.

A `Case` is well formed but may be unfinished, as while someone types. `resolve.complete` finds what it lacks.
"""

import re
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, create_model

from tokenworth.base.schema import Section, field
from tokenworth.base.words import is_currency
from tokenworth.case.migrations import FORMAT
from tokenworth.case.options import Option
from tokenworth.case.origins import Sourced
from tokenworth.case.tender import Tender

MAX_OPTIONS = 100
MAX_WORKLOADS = 50
ANYWHERE, EU, PREMISES = "anywhere", "EU", "premises"
MAX_SCENARIOS = 20
MAX_MONTHS_LISTED = 240
HOURS_PER_MONTH = 730
BAND_NAMES = ("Busiest hours", "Other working hours", "Evenings", "Nights and weekends")
BAND_HOURS_PER_WEEK = (10, 35, 35, 88)
HOURS_PER_WEEK = sum(BAND_HOURS_PER_WEEK)
WORKING_DAYS_PER_MONTH = 5 * HOURS_PER_MONTH / HOURS_PER_WEEK
# An assumption that yields the 20-30% utilisation usually reported for office use.
OFFICE_SHARES = (0.22, 0.60, 0.12, 0.06)


def _known_currency(code: str) -> str:
    if not is_currency(code.upper()):
        raise ValueError(f'"{code}" is not a currency. Use its three-letter code, such as USD, SGD or EUR.')
    return code.upper()


def _pattern(given: object) -> object:
    if isinstance(given, str) and given.lower() in ("flat", "office", "batch"):
        return given.lower()
    shares = tuple(given) if isinstance(given, list | tuple) else ()
    if len(shares) != len(BAND_NAMES) or not all(type(s) in (int, float) and s >= 0 for s in shares):
        raise ValueError('must be "flat", "office", "batch" or four shares such as [0.22, 0.60, 0.12, 0.06].')
    if round(abs(sum(shares) - 1), 12) > 0.0001:
        raise ValueError(
            f"the four shares add up to {sum(shares) * 100:g}%. Make them add up to 100%, which is 1."
        )
    return shares


def _ordered(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] > ends[1]:
        raise ValueError("the low end is above the high end. Swap them.")
    return ends


def _month(given: object) -> object:
    """TOML has dates but no months, so a date stands for its month."""
    found = re.fullmatch(r"\s*((?:19|2\d)\d\d)[-/.](0?[1-9]|1[0-2])(?:[-/.]\d\d?)?\s*", str(given))
    if not found:
        raise ValueError(f'"{str(given)[:60]}" is not a month. Give the year first, as in "2027-04".')
    return f"{found[1]}-{int(found[2]):02}"


Currency = Annotated[str, AfterValidator(_known_currency)]
Pattern = Annotated[
    Literal["flat", "office", "batch"] | tuple[float, float, float, float], BeforeValidator(_pattern)
]
MonthlyTokens = Annotated[float, Field(ge=0, le=1e18, strict=True)]
_Times = Annotated[float, Field(gt=0, le=100, strict=True)]
_Points = Annotated[float, Field(ge=-1, le=1, strict=True)]
TimesRange = Annotated[tuple[_Times, _Times], AfterValidator(_ordered)]
PointsRange = Annotated[tuple[_Points, _Points], AfterValidator(_ordered)]


class Finance(Sourced):
    months: int = field(
        36,
        "Period",
        "whole",
        "How far ahead the options are compared.",
        unit="months",
        ge=1,
        le=120,
        tags=("locked",),
    )
    year_starts: int | None = field(
        None, "Fiscal year starts in", "whole", "1 for January. Left out, the month of the case's start.",
        unit="month", ge=1, le=12,
    )  # fmt: skip
    discount_rate: float = field(
        0.0, "Cost of capital", "share", "The rate at which later payments are discounted.",
        unit="a year", ge=0, lt=1, tags=("lever",),
    )  # fmt: skip
    tax_rate: float = field(
        0.0, "Corporate tax", "share", "Costs are deducted at this rate.", ge=0, lt=1, tags=("lever",)
    )
    electricity_price: float | None = field(
        None, "Electricity price", "price", "Needed to buy or lease. Include any tax that you cannot recover.",
        unit="a kWh", ge=0, le=1e6, tags=("lever",),
    )  # fmt: skip
    pue: float = field(
        1.0, "Cooling factor (PUE)", "number", "Power for the whole room over power for the machines alone.",
        advanced=True, ge=1, le=5, tags=("lever",),
    )  # fmt: skip
    sales_tax: float = field(
        0.0, "Sales tax not recovered", "share",
        "GST, VAT or sales tax that you cannot claim back. It is added to what vendors charge.",
        advanced=True, ge=0, lt=1,
    )  # fmt: skip
    grid_kg_co2e_per_kwh: float | None = field(
        None, "Grid emissions", "number", "Left out, emissions are unknown.",
        unit="kg CO2e a kWh", advanced=True, ge=0, le=5,
    )  # fmt: skip
    output_weight: float = field(
        4.0, "Charge-back weight", "number", "An output token is charged back as this many input tokens.",
        advanced=True, gt=0, le=1000,
    )  # fmt: skip


class Demand(Sourced):
    growth: float = field(
        0.0,
        "Growth",
        "share",
        "Of every workload without its own.",
        unit="a year",
        gt=-1,
        le=5,
        tags=("lever",),
    )
    factor: float = field(
        1.0, "Demand against the plan", "share", "Scales every workload in every month, as a scenario may.",
        advanced=True, ge=0.001, le=1000,
    )  # fmt: skip
    min_user_tps: float = field(
        20.0, "Answer speed", "number", "The slowest answer that a user accepts. Batch work has no such limit.",
        unit="tokens/s", ge=0, le=1e5, tags=("locked",),
    )  # fmt: skip
    max_ttft_s: float | None = field(
        None, "Longest wait", "number", "For the first word of an answer. No limit if left out.",
        unit="seconds", advanced=True, gt=0, le=1e5, tags=("locked",),
    )  # fmt: skip
    max_load: float = field(
        1.0, "Planned load", "share", "The share of a unit's throughput that may be planned on.",
        advanced=True, ge=0.01, le=1, tags=("lever",),
    )  # fmt: skip
    movable_share: float = field(
        1.0, "Traffic that can move", "share", "The rest stays with what you use today, whichever option you choose.",
        advanced=True, gt=0, le=1, tags=("lever",),
    )  # fmt: skip


# `from` is a keyword, which a class body cannot declare.
_FIRST_LEVEL: Any = {
    "from": (
        float | None,
        field(
            None, "Ramp starts at", "share", "Of the stated volume, in month 1.", ge=0, le=1, tags=("lever",)
        ),
    )
}


class Ramp(create_model("FirstLevel", __base__=Sourced, **_FIRST_LEVEL)):  # type: ignore[misc]
    months: int | None = field(
        None, "Full volume in month", "whole", "It rises in a straight line until then.",
        ge=2, le=240, tags=("month", "lever"),
    )  # fmt: skip


class Workload(Sourced):
    name: str = field("Workload", "Name", "text", "What this use is called.", min_length=1, max_length=200)
    output_tokens_per_month: float | None = field(
        None, "Output tokens", "count", "What the model writes, before any ramp or growth. Give this or people.",
        unit="a month", ge=0, le=1e18, replaces=("people", "requests_per_day", "monthly"),
    )  # fmt: skip
    people: float | None = field(
        None, "People", "number", "Who use it, if you do not know the tokens.",
        ge=0, le=1e10, replaces=("output_tokens_per_month", "monthly"),
    )  # fmt: skip
    requests_per_day: float | None = field(
        None, "Requests", "number", "From each person on a working day.", unit="a person a day", gt=0, le=1e6
    )
    monthly: tuple[MonthlyTokens, ...] | None = field(
        None, "Month by month", "other",
        "Output tokens from month 1 on, in place of one volume. Later months grow from the last.",
        unit="output tokens", max_length=MAX_MONTHS_LISTED,
        replaces=("output_tokens_per_month", "people", "requests_per_day", "ramp"),
    )  # fmt: skip
    ramp: Ramp | None = None
    growth: float | None = field(
        None, "Its own growth", "share", "Left out, the case's.",
        unit="a year", advanced=True, gt=-1, le=5, tags=("lever",),
    )  # fmt: skip
    today: str | None = field(
        None, "Supplier today", "choice", "The API or seats that serve it now. Left out, the baseline."
    )
    input_tokens: float = field(
        ..., "Request length", "number", "What one request sends, cached tokens included.",
        unit="tokens in", ge=0, le=1e8, tags=("locked",),
    )  # fmt: skip
    output_tokens: float = field(
        ..., "Answer length", "number", "What one request gets back, reasoning included.",
        unit="tokens out", ge=1e-3, le=1e8, tags=("locked",),
    )  # fmt: skip
    pattern: Pattern = field(
        "flat", "When", "other",
        "Round the clock (flat), in office hours, whenever there is room (batch), or four shares of the week.",
        tags=("locked",),
    )  # fmt: skip
    cached_share: float = field(
        0.0,
        "Cached input",
        "share",
        "Of the input: seen before, and so cheaper.",
        advanced=True,
        ge=0,
        le=1,
        tags=("locked",),
    )
    cache_write_share: float = field(
        0.0, "Cache writes", "share", "Of the input: stored for reuse, which some APIs charge extra for.",
        advanced=True, ge=0, le=1, tags=("locked",),
    )  # fmt: skip
    min_user_tps: float | None = field(
        None, "Its own answer speed", "number", "Left out, the case's.",
        unit="tokens/s", advanced=True, ge=0, le=1e5, tags=("locked",),
    )  # fmt: skip
    max_ttft_s: float | None = field(
        None, "Its own longest wait", "number", "Left out, the case's.",
        unit="seconds", advanced=True, gt=0, le=1e5, tags=("locked",),
    )  # fmt: skip
    at_once: float | None = field(
        None, "Requests at once", "number",
        "That must be served at the same moment. Left out, it is worked out from the people.",
        advanced=True, gt=0, le=1e9,
    )  # fmt: skip

    @property
    def stated_output(self) -> float:
        """Output tokens a month at level 1."""
        if self.monthly:
            return max(self.monthly)
        if self.people is None:
            return self.output_tokens_per_month or 0
        return self.people * (self.requests_per_day or 0) * WORKING_DAYS_PER_MONTH * self.output_tokens

    @property
    def band_shares(self) -> tuple[float, ...] | None:
        """The share of the tokens in each load band, or None for batch work."""
        if self.pattern == "batch":
            return None
        named = {"flat": BAND_HOURS_PER_WEEK, "office": OFFICE_SHARES}
        weights = named[self.pattern] if isinstance(self.pattern, str) else self.pattern
        return tuple(weight / sum(weights) for weight in weights)


class Risk(Section):
    """Each range holds 80% of the draws, with the case's own value in the middle. All are assumptions."""

    volume: TimesRange = field((0.5, 1.5), "Volume", "other", "Times the case's volume.", unit="times")
    growth: PointsRange = field((-0.2, 0.2), "Growth", "other", "Added to the yearly growth.", unit="points")
    api_price_change: PointsRange = field(
        (-0.2, 0.15),
        "Price change",
        "other",
        "Added to the yearly price change of every API and GPU rental.",
        unit="points",
    )
    throughput: TimesRange | None = field(
        None, "Throughput", "other", "Times each unit's throughput. Left out, each estimate's own range.",
        unit="times",
    )  # fmt: skip
    electricity_price: TimesRange = field(
        (0.8, 1.3), "Electricity", "other", "Times the price.", unit="times"
    )
    resale_share: PointsRange = field(
        (-0.1, 0.1),
        "Resale value",
        "other",
        "Added to the resale value, which stays 0 or more.",
        unit="points",
    )


class Search(Sourced):
    """Rules about what may be advised. They hold for the case's own options as for the catalog's."""

    without_kinds: tuple[Literal["own", "lease", "rent", "api", "seats"], ...] = field(
        (), "Rule out kinds", "other", "Kinds of option that may not be chosen."
    )
    without_providers: tuple[str, ...] = field(
        (), "Rule out providers", "other", "Vendors, clouds and APIs that may not be chosen."
    )
    location: str | None = field(
        None, "The data stays in", "choice",
        'A country, "EU", or "premises" for your own machines only. Left out, it may go anywhere.',
    )  # fmt: skip
    min_ability: float | None = field(
        None, "Least ability", "number",
        "A weaker model is not advised, unless you named it or use it today.", ge=0, le=1000,
    )  # fmt: skip
    cloud: str | None = field(
        None, "Your cloud", "choice", "One that you have a contract with. Its offers are always compared."
    )
    others: bool = field(
        False, "Include every offer", "flag",
        "Also marketplaces, resellers, GeForce cards, limited rates, old prices and weights not for commercial use.",
    )  # fmt: skip
    spot: bool = field(False, "Include spot rates", "flag", "Cheap, but the provider may take the GPUs back.")
    directional: bool = field(
        False,
        "Include loosely described figures",
        "flag",
        "Published speeds that leave out how they were measured.",
    )


class Proposal(Section):
    """The author's own words, for the first page of the business case and of the workbook."""

    title: str = field("", "Title", "text", "Left out, the case's name.", max_length=200, tags=("private",))
    author: str = field(
        "", "Prepared by", "text", "A name or a department.", max_length=200, tags=("private",)
    )
    recommendation: str = field(
        "", "Recommendation", "text", "Its first line leads, and the verdict follows it. Left out, the verdict alone.",
        max_length=800, tags=("private",),
    )  # fmt: skip


class Scenario(Section):
    """Its other keys are laid over the case's, with workloads, options and cost lines keyed by name."""

    model_config = ConfigDict(extra="allow")

    name: str = field(..., "Name", "text", "What the scenario is called.", min_length=1, max_length=200)


class Case(Sourced):
    format: int = Field(default=FORMAT.newest, strict=True, ge=1, le=FORMAT.newest)
    name: str = field("Untitled case", "Name", "text", "The title of its documents.", max_length=200)
    start: Annotated[str, BeforeValidator(_month)] | None = field(
        None, "Start", "text", "The date of month 1, such as 2027-04. Left out, months have only numbers."
    )
    model: str | None = field(None, "Model", "choice", "The open model that the options would run.")
    region: str | None = field(None, "Country", "choice", "For starting values and the paper size.")
    currency: Currency = field("USD", "Currency", "choice", "Of every amount in the case.")
    baseline: str | None = field(
        None, "What you use today", "choice", "The option that savings are measured against."
    )
    # Units of the case's currency for one of each other currency. `origins` has the dates, by currency.
    exchange_rates: dict[Currency, Annotated[float, Field(gt=0, le=1e7, strict=True)]] = {}  # noqa: RUF012
    finance: Finance = Field(default_factory=Finance)
    demand: Demand = Field(default_factory=Demand)
    workloads: tuple[Workload, ...] = Field(default=(), max_length=MAX_WORKLOADS)
    options: tuple[Annotated[Option, Field(discriminator="kind")], ...] = Field(
        default=(), max_length=MAX_OPTIONS
    )
    scenarios: tuple[Scenario, ...] = Field(default=(), max_length=MAX_SCENARIOS)
    risk: Risk = Field(default_factory=Risk)
    proposal: Proposal = Field(default_factory=Proposal)
    search: Search = Field(default_factory=Search)
    tender: Tender | None = field(
        None, "Tender", "other", "The request, the bids as sent and your adjustments, as Compare bids keeps them.",
        advanced=True, tags=("private",),
    )  # fmt: skip


def limit_of(case: Case, workload: Workload, key: str) -> float | None:
    """A workload's answer speed or longest wait: its own, or else the case's."""
    own: float | None = getattr(workload, key)
    return getattr(case.demand, key) if own is None else own
