"""Price lists of systems, GPU rentals and APIs, and the rows of the user's catalog that they become."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tokenworth.case.schema import HOURS_PER_MONTH
from tokenworth.importers.currency_signs import currency_in
from tokenworth.importers.number_cells import COUNT, Amount, Quantity
from tokenworth.importers.questions import Question
from tokenworth.importers.tables import Roles, Table, spellings

_MILLIONS = (
    "",
    "price",
    "cost",
    "per million",
    "per million tokens",
    "per 1m tokens",
    "per 1m",
    "per 1k tokens",
)
_SHARED: Roles = {
    "currency": spellings("ccy curr währung devise"),
    "as_of": spellings("date quote_date price_date valid_from updated datum"),
    "source": (),
    "source_url": spellings("url link"),
    "notes": spellings("note comment comments remarks"),
}
_GPU: Roles = {
    "accelerator": spellings("gpu gpu_type gpu_model gpu_name"),
    "gpus": spellings("accelerator_count gpus_per_instance gpu_count num_gpus number_of_gpus accelerators"),
}
_PRICE = spellings(
    "net_price your_price quoted_price unit_price price list_price selling_price msrp cost preis prix"
)


def _token_prices(*names: str) -> tuple[str, ...]:
    return tuple(f"{name} {price} {unit}" for name in names for price in _MILLIONS[:3] for unit in _MILLIONS)


ROLES: dict[str, Roles] = {
    "api-prices": {
        "price": _token_prices("output", "completion"),
        "input_price": _token_prices("input", "prompt"),
        "cached_price": _token_prices("cached", "cached input", "cache read"),
        "cache_write_price": _token_prices("cache write"),
        "model": spellings("model_name model_id name llm"),
        "provider": spellings("vendor supplier"),
        **_SHARED,
    },
    "gpu-rates": {
        "price": (
            *spellings("""
                usd_per_gpu_hour gpu_hour_price price_per_gpu_hour per_gpu_hour gpu_hour gpu_hr price/gpu/hr
                rate_per_gpu_hour price_per_hour hourly_rate hourly_price per_hour cost_per_hour rate_per_hour
                price/hr hourly hour hr rate"""),
            *_PRICE,
        ),
        "provider": spellings("cloud vendor supplier"),
        **_GPU,
        "name": spellings("offer"),
        "instance": spellings("instance_type"),
        "term": spellings("commitment commit_months billing"),
        "region": spellings("location"),
        **_SHARED,
    },
    "systems": {
        "price": _PRICE,
        "name": spellings("system system_name product product_name item server description model produkt artikel"),
        "vendor": spellings("manufacturer brand maker supplier"),
        **_GPU,
        "support_rate": spellings("support_pct_per_year support support_per_year annual_support"),
        "warranty_years": spellings("warranty"),
        "rated_w": spellings("power watts rated_power max_power power_w tdp"),
        "load_w": spellings("load_power power_when_busy"),
        "idle_w": spellings("idle_power power_when_idle"),
        **_SHARED,
    },
}  # fmt: skip
PICKED_ROLES = {
    "systems": {
        "name": "System",
        "price": "Price",
        "currency": "Currency",
        "accelerator": "GPU",
        "gpus": "Number of GPUs",
    },
    "gpu-rates": {
        "accelerator": "GPU",
        "price": "Price an hour",
        "provider": "Provider",
        "currency": "Currency",
        "gpus": "GPUs rented together",
    },
    "api-prices": {
        "model": "Model",
        "input_price": "Input price",
        "price": "Output price",
        "provider": "Provider",
        "cached_price": "Cached input price",
        "currency": "Currency",
    },
}
_HOURLY = re.compile(r"hour|(?<![a-z])hr?(?![a-z])", re.IGNORECASE)
_PER_TOKENS = {"million": 1, "thousand": 1e3, "token": 1e6}


@dataclass(frozen=True)
class Offer:
    """One priced thing; for an API, `price` is that of the output. `details` are the catalog's other columns."""

    kind: str
    name: str
    price: float | None
    currency: str | None
    details: dict[str, Any] = field(default_factory=dict)
    place: str = field(default="", compare=False)


@dataclass(frozen=True)
class PriceList:
    source: str
    format: str
    offers: Sequence[Offer]
    notes: Sequence[str] = ()
    skipped: Sequence[str] = ()


def is_price_table(kind: str, table: Table) -> bool:
    if kind == "api-prices":
        return table.has("model", "input_price", "price")
    if kind == "systems":
        return table.has("name", "price")
    named = table.has("accelerator") or table.has("name") or table.has("instance")
    cells = [table.heading("price"), table.title, *table.texts("price")[:20]]
    hourly = table.answers.kind == kind or any(map(_HOURLY.search, cells)) or table.has("provider", "term")
    return named and table.has("price") and hourly


def is_api_priced(table: Table) -> bool:
    """Whether the output column has a currency or fractions, as no count of tokens does."""
    cells = table.texts("price")[:200]
    priced = currency_in(" ".join((table.heading("price"), *cells[:5]))) or table.has("currency", "provider")
    return bool(priced) or any(re.search(r"[.,](?!0$)\d\d?$", cell) for cell in cells)


def offers_in(kind: str, table: Table) -> list[Offer]:
    """Rows without a name are listed in `table.skipped`."""
    read = {"systems": _systems, "gpu-rates": _gpu_rates, "api-prices": _api_prices}[kind]
    names, prices, details = read(table)
    details |= {role: table.texts(role) for role in ("source", "source_url", "notes")}
    details["as_of"] = table.days("as_of")
    offers = []
    for index, (name, price) in enumerate(zip(names, prices, strict=True)):
        known = {key: column[index] for key, column in details.items() if column[index] not in (None, "")}
        if name:
            value, currency = price or (None, None)
            offers.append(Offer(kind, name, value, currency, known, table.place(index)))
        else:
            table.skipped.append(f"{table.place(index)}: no name.")
    return offers


_Columns = tuple[list[str], list[Amount | None], dict[str, list[Any]]]


def _scaled(amounts: list[Amount | None], factors: Sequence[float]) -> list[Amount | None]:
    return [
        amount and amount._replace(value=float(f"{amount.value * factor:.12g}"))
        for amount, factor in zip(amounts, factors, strict=True)
    ]


def _gpu_counts(table: Table) -> tuple[list[str], list[int | None]]:
    """The kind and number of GPUs, from a column each or from "8 x H100"."""
    kinds, counts = [], []
    for text, count in zip(table.texts("accelerator"), table.numbers("gpus", COUNT), strict=True):
        counted = re.fullmatch(r"(\d{1,3}) ?[x×] ?(\S.*)", text)
        kinds.append(counted[2] if counted else text)
        counts.append(int(count) if count else int(counted[1]) if counted else None)
    return kinds, counts


def _systems(table: Table) -> _Columns:
    said = f"{table.heading('price')} {table.title}"
    thousands = re.search(
        r"['’(]000s?\b|in thousands|\(k ?[$€£]|[$€£] ?k\b|\bk(usd|eur)\b", said, re.IGNORECASE
    )
    price = Quantity("a price", likely=(0.5, 5e3) if thousands else (1000, 1e9), unit="each|ea\\.?")
    prices = _scaled(table.money("price", price), [1000 if thousands else 1] * len(table))
    details: dict[str, list[Any]] = {"vendor": table.texts("vendor")}
    details["accelerator"], details["accelerator_count"] = _gpu_counts(table)
    for role in ("rated_w", "load_w", "idle_w"):
        scale = 1000 if "kw" in table.heading(role).casefold() else 1
        watts = Quantity("a power", likely=(10 / scale, 5e5 / scale), unit="kw" if scale > 1 else "w|watts")
        details[role] = [each and each * scale for each in table.numbers(role, watts)]
    details["support_rate"] = _support_rates(table, prices)
    months = 12 if "month" in table.heading("warranty_years").casefold() else 1
    years = table.numbers("warranty_years", Quantity("a number of years", unit="y(ea)?rs?|y"))
    details["warranty_years"] = [each and each / months for each in years]
    return table.texts("name"), prices, details


def _support_rates(table: Table, prices: list[Amount | None]) -> list[float | None]:
    """Support is given as 10%, as 0.1, as 10 under a heading that says per cent, or as an amount a year."""
    per_cent = re.search(r"%|pct|per ?cent", table.heading("support_rate"), re.IGNORECASE)
    figures = table.numbers("support_rate", Quantity("a share of the price", share=True))
    rates = []
    for figure, text, price in zip(figures, table.texts("support_rate"), prices, strict=True):
        if figure is None or "%" in text or (figure < 1 and not (per_cent and figure >= 0.5)):
            rates.append(figure)
        elif per_cent or figure <= 50:
            rates.append(figure / 100)
        else:
            rates.append(figure / price.value if price and price.value else None)
    return rates


def _gpu_rates(table: Table) -> _Columns:
    monthly = re.search(r"month", table.heading("price"), re.IGNORECASE)
    rate = Quantity("a price", likely=(50, 5e5) if monthly else (0.02, 500), unit=r"(/|per ).*(hour|hr|h)")
    amounts = table.money("price", rate)
    kinds, counts = _gpu_counts(table)
    said = " ".join((table.heading("price"), table.title, *table.texts("price")[:20])).casefold()
    per = "gpu" if re.search(r"(/|per[ _-])gpu|gpu[ _/-]h", said) else table.answers.per
    per = per or (
        "instance" if re.search("instance|node|server", table.heading("price").casefold()) else None
    )
    shared = next((index for index, count in enumerate(counts) if amounts[index] and (count or 1) > 1), None)
    if per is None and shared is not None:
        raise Question(
            f"is this the price of one GPU or of all {counts[shared]}?",
            place=table.place(shared, "price"),
            key="per",
            choices={"gpu": "Of one GPU", "instance": "Of all the GPUs together"},
        )
    factors = [
        1 / (HOURS_PER_MONTH if monthly else 1) / ((count or 1) if per == "instance" else 1)
        for count in counts
    ]
    terms = table.texts("term")
    details: dict[str, list[Any]] = {role: table.texts(role) for role in ("provider", "region", "instance")}
    details |= {"accelerator": kinds, "gpus_per_instance": counts}
    details["spot"] = [
        bool(re.search("spot|preempt|interrupt", term, re.IGNORECASE)) or None for term in terms
    ]
    details["commit_months"] = [_months(term) for term in terms]
    parts = zip(table.texts("name"), details["provider"], kinds, details["instance"], terms, strict=True)
    names = [
        name or (" ".join(filter(None, (provider, gpu or instance, term))) if gpu or instance else "")
        for name, provider, gpu, instance, term in parts
    ]
    return names, _scaled(amounts, factors), details


def _months(term: str) -> int | None:
    found = re.search(r"(?<![\d.])(\d{1,3})(?:[ -]?(y|m)|$)", term, re.IGNORECASE)
    return int(found[1]) * (12 if (found[2] or "").lower() == "y" else 1) or None if found else None


def _api_prices(table: Table) -> _Columns:
    columns = {
        role: _per_million(table, role)
        for role in ("price", "input_price", "cached_price", "cache_write_price")
    }
    details: dict[str, list[Any]] = {role: table.texts(role) for role in ("provider", "model")}
    prices = columns.pop("price")
    details |= {role: [each and each.value for each in amounts] for role, amounts in columns.items()}
    names = [
        f"{model} at {provider}" if model and provider else model
        for provider, model in zip(details["provider"], details["model"], strict=True)
    ]
    return names, prices, details


def _per_million(table: Table, role: str) -> list[Amount | None]:
    unit = r"(/|per ) ?(1 ?m|m|million|1 ?k|k|thousand|1[,.]?000) ?(tok(en)?s?)?"
    said = (table.heading(role), " ".join(table.texts(role)[:20]), table.heading("input_price"), table.title)
    per = next(filter(None, map(_token_unit, said)), None) or table.answers.per
    amounts = table.money(role, Quantity("a price", likely=(0, 999), unit=unit))
    highest = max(
        (
            each.value
            for each in table.money("price", Quantity("a price", likely=(0, 999), unit=unit))
            if each
        ),
        default=0,
    )
    if per not in _PER_TOKENS and 0 < highest < 0.1:
        raise Question(
            "these prices are very low for a million tokens. How many tokens are they for?",
            place=table.grid.cell_place(table.header_row, table.columns["price"]),
            key="per",
            choices={"million": "A million", "thousand": "A thousand", "token": "One"},
        )
    return _scaled(amounts, [_PER_TOKENS.get(per or "", 1)] * len(amounts))


def _token_unit(text: str) -> str | None:
    units = {
        "million": r"million|mtok|(?<![a-z\d.])1? ?m(?![a-z])|1[,. ]?000[,. ]?000",
        "thousand": r"thousand|(?<![a-z\d.])1? ?k(?![a-z])|(/|per )1[,. ]?000",
        "token": r"(/|per[ _])token",
    }
    return next((unit for unit, pattern in units.items() if re.search(pattern, text, re.IGNORECASE)), None)
