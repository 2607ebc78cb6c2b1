"""The five ways to get tokens. Within a kind, fields are declared in the order of the form."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field, model_validator

from tokenworth.base.schema import Tag, field
from tokenworth.case.cost_lines import MAX_COST_LINES, MAX_MONEY, CostLine
from tokenworth.case.migrations import REPLACED_KEYS
from tokenworth.case.origins import Offers, Saved, Sourced, Tier

WriteOff = Literal["straight line", "immediate", "declining balance", "MACRS"]
TokensPerSecond = Annotated[float, Field(ge=1e-3, le=1e9, strict=True)]
COST: tuple[Tag, ...] = ("cost", "lever", "shared")
PRICE: tuple[Tag, ...] = ("price", "lever", "of entry")
_WRITE_OFF: tuple[Tag, ...] = ("write-off", "shared")


def money(default: float | None, label: str, help: str, unit: str, **more: Any) -> Any:
    return field(default, label, "money", help, unit=unit, ge=0, le=MAX_MONEY, **more)


def _price(label: str, help: str, unit: str, **more: Any) -> Any:
    return field(None, label, "price", help, unit=unit, ge=0, le=MAX_MONEY, **more)


def _watts(label: str, *tags: Tag) -> Any:
    return field(
        None, label, "number", "Of the whole unit, at the wall.",
        unit="W", advanced=True, ge=0, le=1e7, tags=("needed", "of entry", *tags),
    )  # fmt: skip


def _price_change() -> Any:
    return field(
        0.0,
        "Price change",
        "share",
        "Negative if prices fall.",
        unit="a year",
        gt=-1,
        le=1,
        tags=("lever", "shared"),
    )


def _country() -> Any:
    return field(
        None, "The data goes to", "choice", "A country, or EU. Left out, the offer's, which is often unknown.",
        advanced=True, tags=("of entry",),
    )  # fmt: skip


class AnyKind(Sourced):
    word: ClassVar[str]  # in a table
    verb: ClassVar[str]  # in a verdict
    entry_key: ClassVar[str] = ""  # the key that names its catalog entry
    entry_noun: ClassVar[str] = ""
    has_units: ClassVar[bool] = False
    on_premises: ClassVar[bool] = False
    is_bought: ClassVar[bool] = False
    sells_tokens: ClassVar[bool] = False  # and so can take another option's overflow
    market_priced: ClassVar[bool] = False  # its price moves with the market for compute

    name: str = field(..., "Name", "text", "What charts and documents call it.", min_length=1, max_length=200)
    costs: tuple[CostLine, ...] = Field(default=(), max_length=MAX_COST_LINES)
    serves: tuple[str, ...] | None = field(
        None,
        "Serves",
        "other",
        "The workloads that move to it; left out, all. The rest stay where they are today.",
    )
    start_month: int = field(
        1, "First month of use", "whole", "Earlier months go to the overflow, or else stay with today's supplier.",
        advanced=True, ge=1, le=120, tags=("month", "lever"),
    )  # fmt: skip
    overlap_months: int = field(
        0, "Parallel running", "whole", "From its start, while today's supplier is still used and paid.",
        unit="months", advanced=True, ge=0, le=120, tags=("lever",),
    )  # fmt: skip
    output_factor: float = field(
        1.0, "Output for the same work", "number",
        "Its model writes this many times the tokens, as one that reasons does. Seats cost the same.",
        unit="times", advanced=True, ge=0.01, le=100, tags=("lever", "serving", "sizing"),
    )  # fmt: skip
    ability: float | None = field(
        None, "Ability", "number",
        "Its model's score. Left out, Epoch AI's Capabilities Index, on which GPT-5 is 150.",
        advanced=True, ge=0, le=1000,
    )  # fmt: skip
    sales_tax: float | None = field(
        None, "Sales tax not recovered", "share", "For this option, if it differs from the case's.",
        advanced=True, ge=0, lt=1, tags=("shared",),
    )  # fmt: skip
    allowed: bool = field(
        True, "May be chosen", "flag", "If not, it is costed and shown but never the best.", advanced=True
    )
    reason: str = field(
        "",
        "Reason it is ruled out",
        "text",
        "Shown beside an option that may not be chosen.",
        advanced=True,
        tags=("private",),
    )
    offers: Offers | None = None  # holds while its catalog entry is the one that was chosen for the user
    saved: Saved | None = None

    @model_validator(mode="before")
    @classmethod
    def _has_no_replaced_key(cls, given: Any) -> Any:
        for key in REPLACED_KEYS.keys() & given if isinstance(given, dict) else ():
            line = ", ".join(f'{name} = "{value}"' for name, value in REPLACED_KEYS[key].items())
            raise ValueError(
                f"{key} is now a cost line. Write costs = [{{ {line}, amount = {given[key]} }}]."
            )
        return given


class Machine(AnyKind):
    """Bought, leased or rented: capacity comes in whole units."""

    has_units = True

    model: str | None = field(
        None, "Model", "choice", "The case's model if left out.", advanced=True, tags=("serving",)
    )
    output_tps: TokensPerSecond | dict[str, TokensPerSecond] | None = field(
        None, "Throughput", "other",
        "What one unit writes for all users together, counting the time that it takes to read their requests: "
        "not the writing speed alone. One figure, or one for each workload by name. Left out, it is estimated.",
        unit="output tokens/s", tags=("of entry",),
    )  # fmt: skip
    accelerator: str | None = field(
        None,
        "Accelerator",
        "choice",
        "The kind of GPU, for the throughput estimate.",
        advanced=True,
        tags=("of entry",),
    )
    precision: str | None = field(
        None, "Precision", "choice", "How many bits each weight has, such as FP8. Left out, the best measured.",
        advanced=True, tags=("serving",),
    )  # fmt: skip
    derating: float = field(
        0.0, "Derating", "share", "Taken off a measured or estimated throughput, as for a lower power cap.",
        advanced=True, ge=0, lt=1, tags=("serving",),
    )  # fmt: skip
    allow_directional: bool = field(
        False, "Use loosely described figures", "flag",
        "Size on a published figure that does not state its precision, request shape or concurrency.",
        advanced=True,
    )  # fmt: skip
    units: int | None = field(
        None, "Units", "whole", "Without spares. Left out, as many as the demand needs.",
        advanced=True, ge=1, le=10**6,
    )  # fmt: skip
    overflow: str | None = field(
        None, "Overflow goes to", "choice", "The API option that takes what the units cannot.", advanced=True
    )
    first_order: int | None = field(
        None, "First order", "whole", "Units taken at the start even if the demand needs fewer, spares included.",
        advanced=True, ge=0, le=10**9,
    )  # fmt: skip


class OnPremises(Machine):
    entry_key, entry_noun, on_premises = "system", "a catalog system", True

    system: str | None = field(None, "System", "choice", "A catalog system; it fills in the keys left out.")
    price: float | None = money(None, "Price", "Of one unit, before sales tax.", "a unit", tags=PRICE)
    support_rate: float | None = field(
        None, "Support rate", "share", "Of the price. Left out, the system's, or else none.",
        unit="a year", ge=0, le=1, tags=("cost", "lever"), noun="support", replaces=("support_cost",),
    )  # fmt: skip
    support_cost: float | None = money(
        None, "Support cost", "In place of a rate: it does not follow the price.", "a unit a year",
        advanced=True, tags=("lever", "of entry"), replaces=("support_rate",),
    )  # fmt: skip
    support_included_months: int = field(
        0, "Support included for", "whole", "Months of support that the price covers.",
        unit="months", advanced=True, ge=0, le=240,
    )  # fmt: skip
    accelerator_count: int | None = field(
        None, "Accelerators", "whole",
        "GPUs in one unit. More than its system has makes it several linked systems, at their price and power.",
        unit="a unit", advanced=True, ge=1, le=1024, tags=("of entry", "sizing"),
    )  # fmt: skip
    memory_gb: float | None = field(
        None, "Memory", "number", "Of each accelerator, where systems differ, as Macs do. Left out, the usual.",
        unit="GB", advanced=True, gt=0, le=1e5, tags=("of entry",),
    )  # fmt: skip
    idle_w: float | None = _watts("Power when idle")
    load_w: float | None = _watts("Power when busy", "lever")
    spare_units: int = field(
        0, "Spare units", "whole", "Paid for, supported and powered, but doing no work.",
        advanced=True, ge=0, le=10**6, tags=("shared",),
    )  # fmt: skip


class Own(OnPremises):
    word, verb, is_bought = "Buy", "Buy", True

    kind: Literal["own"]
    life_months: int = field(
        36,
        "Useful life",
        "whole",
        "Then it is sold and replaced.",
        unit="months",
        ge=1,
        le=240,
        tags=("lever", "shared"),
    )
    resale_share: float = field(
        0.0,
        "Resale value",
        "share",
        "Of the price, at the end of its life.",
        advanced=True,
        ge=0,
        le=1,
        tags=("lever", "shared"),
    )
    write_off: WriteOff = field(
        "straight line",
        "Tax write-off",
        "choice",
        "How the price is deducted for tax.",
        advanced=True,
        tags=_WRITE_OFF,
    )
    depreciation_months: int | None = field(
        None, "Written off over", "whole", "For a straight line. The useful life if left out.",
        unit="months", advanced=True, ge=1, le=480, tags=_WRITE_OFF,
    )  # fmt: skip
    write_off_rate: float | None = field(
        None, "Write-off rate", "share", "For a declining balance: of what is left.",
        unit="a year", advanced=True, gt=0, lt=1, tags=_WRITE_OFF,
    )  # fmt: skip


class Lease(OnPremises):
    word = verb = "Lease"

    kind: Literal["lease"]
    lease_payment: float | None = money(
        None, "Lease payment", "Left out, it is worked out from the price and the lease rate.", "a unit a month",
        tags=PRICE,
    )  # fmt: skip
    lease_rate: float | None = field(
        None, "Lease rate", "share", "Nominal: a twelfth of it is charged each month.",
        unit="a year", ge=0, le=1, tags=("lever",),
    )  # fmt: skip
    term_months: int = field(
        36, "Term", "whole", "Then it is returned and replaced.", unit="months", ge=1, le=240
    )
    deposit: float = money(0.0, "Deposit", "Paid before the start and not returned.", "a unit", advanced=True)
    balloon: float = money(0.0, "Balloon payment", "Paid at the end of the term.", "a unit", advanced=True)
    in_advance: bool = field(
        False, "Paid in advance", "flag", "Each payment falls at the start of its month.", advanced=True
    )


class Rent(Machine):
    word, verb, market_priced = "Rent", "Rent", True
    entry_key, entry_noun = "rental", "a catalog offer"

    kind: Literal["rent"]
    rental: str | None = field(None, "Offer", "choice", "A catalog GPU rate; it fills in the keys left out.")
    country: str | None = _country()
    gpu_hour_price: float | None = _price(
        "Price", "Of one GPU for one hour.", "a GPU-hour", tags=(*PRICE, "needed")
    )
    gpus: int | None = field(
        None, "GPUs", "whole", "In one rented unit. Left out, the offer's, or else 1.",
        unit="a unit", ge=1, le=1024, tags=("of entry", "sizing"),
    )  # fmt: skip
    billing: Literal["monthly", "hourly", "working hours"] = field(
        "monthly", "Billing", "choice",
        "Monthly units stay on; hourly ones are switched off when not needed. In working hours, one fleet runs "
        "45 hours a week and the overflow takes the rest.",
    )  # fmt: skip
    commit_months: int | None = field(
        None, "Committed term", "whole", "A unit is kept this long, at the price of its first month.",
        unit="months", advanced=True, ge=1, le=240, tags=("of entry",),
    )  # fmt: skip
    price_change: float = _price_change()


class Service(AnyKind):
    """Paid by the token or the seat, and so able to be today's supplier."""

    country: str | None = _country()
    minimum: float | None = money(
        None, "Committed spend", "Paid whether it is used or not, before sales tax.", "a month",
        advanced=True, tags=("lever",),
    )  # fmt: skip
    minimum_until: int | None = field(
        None,
        "Committed until month",
        "whole",
        "Left out, the period's last.",
        advanced=True,
        ge=1,
        le=240,
        tags=("month", "lever"),
    )


class Api(Service):
    word, verb, sells_tokens, market_priced = "API", "Use", True, True
    entry_key, entry_noun = "provider", "a provider and a model"

    kind: Literal["api"]
    provider: str | None = field(
        None, "Provider", "choice", "With the model, it fills in the prices left out."
    )
    model: str | None = field(None, "Model", "choice", "The case's model if left out.")
    region: str | None = field(
        None,
        "Region",
        "choice",
        "The provider's listing for one region. Left out, its general one.",
        advanced=True,
    )
    input_price: float | None = _price(
        "Input price", "For what you send.", "a million tokens", tags=("needed",)
    )
    output_price: float | None = _price(
        "Output price", "For what the model writes.", "a million tokens", tags=("price", "needed")
    )
    cached_price: float | None = _price(
        "Cached input price",
        "For input seen before. The input price if left out.",
        "a million tokens",
        advanced=True,
    )
    cache_write_price: float | None = _price(
        "Cache write price", "For input stored for reuse. The input price if left out.", "a million tokens",
        advanced=True,
    )  # fmt: skip
    tiers: tuple[Tier, ...] | None = None
    batch_discount: float = field(
        0.0, "Batch discount", "share", "On workloads that can wait.", advanced=True, ge=0, le=1
    )
    price_change: float = _price_change()


class Seats(Service):
    word, verb = "Seats", "Subscribe to"
    entry_key, entry_noun = "plan", "a catalog plan"

    kind: Literal["seats"]
    plan: str | None = field(None, "Plan", "choice", "A catalog seat plan; it fills in the keys left out.")
    model: str | None = field(
        None, "Model", "choice", "For its ability. Left out, the plan's.", advanced=True
    )
    seats: float | None = field(
        None,
        "Seats",
        "number",
        "At the stated volume; they follow the demand.",
        gt=0,
        le=1e9,
        tags=("needed", "lever"),
    )
    seat_price: float | None = _price(
        "Price", "Of one subscription.", "a seat a month", tags=(*PRICE, "needed")
    )
    price_change: float = _price_change()


class Today(AnyKind):
    """The sum of several suppliers. It is a result, and never in a file."""

    word, verb = "Today", "Stay with"

    kind: Literal["today"] = "today"


Option = Own | Lease | Rent | Api | Seats
KINDS: dict[str, type[Option]] = {"own": Own, "lease": Lease, "rent": Rent, "api": Api, "seats": Seats}
KIND_WORDS = {key: kind.word for key, kind in KINDS.items()}


def overflow_of(option: AnyKind) -> str | None:
    return getattr(option, "overflow", None)


def entry_named_by(option: AnyKind) -> str | None:
    return getattr(option, option.entry_key, None)
