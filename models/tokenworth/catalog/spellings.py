"""Finds a model or accelerator under the names that benchmark tools, providers and vendors give it."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import combinations
from typing import Generic, TypeVar
from unicodedata import normalize

from tokenworth.catalog.records import Ability, Accelerator, Model, Provider, Region, SeatPlan

Words = tuple[str, ...]
N = TypeVar("N", Ability, Provider, Region, SeatPlan)

# What follows the first of these describes the file, not the model.
_QUANTISATION = re.compile(
    r"[-_.: ](?:(?:nv|mx)?fp\d+|b?f16|int\d|i?q\d(?:_\w+)?|w\d+a\d+|\dbit|ud|awq|gptq|gguf|bnb|mlx|quantized)"
    r"(?![a-z0-9]).*"
)
_MODEL_FILLER = frozenset(("instruct", "it", "chat", "hf", "meta", "nvidia", "openai", "latest"))
# What a cloud puts around a model's name: a zone, the maker, and its own version of the listing.
_WRAPPING = re.compile(
    r"^(?:(?:global|regional|us|eu|apac|au|jp|in|ca)\.)?"
    r"(?:(?:anthropic|openai|meta|google|xai|zai|qwen|nvidia|mistral|minimax|moonshot(?:ai)?)\.)?"
    r"|^databricks-|^fw-|^zai-(?=glm)|(?:-v?1:0|-v2:0|(?<=\d)-v1|-maas|@default|@00\d)$"
)
_SNAPSHOT = re.compile(r"[-@]20\d\d-?\d\d-?\d\d$")
_CLAUDE = re.compile(r"^(?:claude[- ])?(?:([\d.-]+)[- ])?(haiku|sonnet|opus|fable)")
_GPU_FILLER = re.compile(
    r"\b(?:nvidia|amd|instinct|geforce|tesla|[hd]gx|gpus?|sxm\d?|oam|hbm\d?e?|blackwell|server|edition"
    r"|apple|mac studio|macbook pro|graphics)\b"
)
_MEMORY = re.compile(r"\b(\d+) ?gb\b")
_GPU_ALIASES = {
    "Spark": "GB10",
    "Station": "GB300 Station",
    "Station GB300": "GB300 Station",
    "GB200 NVL72": "GB200",
    "RTX PRO 6000 Workstation": "RTX PRO 6000",
    "RTX 6000 Pro": "RTX PRO 6000",
    "Radeon 8060S": "Strix Halo",
    **{
        f"Ryzen AI Max+ {chip}{gpu}": "Strix Halo"
        for chip in ("395", "PRO 395")
        for gpu in ("", " w/ Radeon 8060S")
    },
}


class ModelIndex:
    def __init__(self, models: Mapping[str, Model], api_ids: Iterable[tuple[str, str]]) -> None:
        self.exact = {name.casefold(): row for name, row in models.items()}
        self.loose: dict[Words, Model] = {}
        # Of two names that differ only in a suffix, the plainer one answers for other spellings.
        for name in sorted(models, key=len):
            self.loose.setdefault(_model_words(name), models[name])
        for model in models.values():
            for alias in filter(str.strip, model.aliases.split(";")):
                self.loose.setdefault(_model_words(alias), model)
        for name, api_id in api_ids:
            self.exact.setdefault(api_id.casefold(), self.exact[name.casefold()])
        self.loose.pop((), None)

    def find(self, spelling: str) -> Model | None:
        folded = spelling.strip().casefold()
        for part in (folded, *reversed(re.split(r"[/\\]|--", folded))):
            if found := self.exact.get(part) or self.loose.get(_model_words(part)):
                return found
        return self.loose.get(_model_words(_unwrapped(folded)))


class AbilityIndex:
    """Stricter than `ModelIndex`: among closed models, "chat" and "latest" name other models."""

    def __init__(self, abilities: Iterable[Ability]) -> None:
        self._rows = _indexed(abilities, _scored_words)

    def find(self, spelling: str) -> Ability | None:
        bare = _unwrapped(spelling.strip().casefold())
        if found := self._rows.get(_scored_words(spelling.strip())) or self._rows.get(_scored_words(bare)):
            return found
        # A closed model's id often carries its day of release. An open model with a date is a new model.
        found = self._rows.get(_scored_words(_SNAPSHOT.sub("", bare)))
        return found if found and not found.open_weights else None


class NameIndex(Generic[N]):
    """By name or other name, whatever the letter case, accents and punctuation."""

    def __init__(self, rows: Iterable[N]) -> None:
        self._rows: dict[object, N] = _indexed(rows, _letters)

    def find(self, spelling: str) -> N | None:
        return self._rows.get(_letters(spelling))


def names_holding(spelling: str, names: Iterable[str]) -> list[str]:
    """Those with it as a run of whole parts: R1 is in DeepSeek-R1-0528, but K2 is not in Kimi-K2.5."""

    def runs(name: str) -> set[Words]:
        parts = re.split(r"[-_ ()]+", name.casefold())
        ends = combinations(range(len(parts) + 1), 2)
        return {_words(" ".join(parts[start:end])) for start, end in ends}

    wanted = _words(spelling.rpartition("/")[2].casefold())
    return [name for name in names if wanted and wanted in runs(name)]


def seat_plan_like(spelling: str, plans: Iterable[SeatPlan]) -> SeatPlan | None:
    """Of one provider's plans that hold every word, the one that most buy: the cheapest on the longest term."""
    wanted = set(_words(spelling.casefold()))
    found = [plan for plan in plans if len(wanted) > 1 and wanted <= set(_words(plan.name.casefold()))]
    if len({plan.provider for plan in found}) != 1:
        return None
    return min(
        found,
        key=lambda plan: (
            not plan.own,
            plan.limited,
            not plan.price,
            -(plan.commit_months or 0),
            plan.price or 0,
        ),
    )


def names_of(row: Ability | Provider | Region | SeatPlan) -> list[str]:
    api_id = row.api_id if isinstance(row, Provider) else ""
    return [name.strip() for name in (row.name, api_id, *row.aliases.split(";")) if name.strip()]


class AcceleratorIndex:
    def __init__(self, accelerators: Mapping[str, Accelerator]) -> None:
        self.exact = {name.casefold(): row for name, row in accelerators.items()}
        self.loose: dict[Words, Accelerator] = {}
        for name in sorted(accelerators, key=len):
            self.loose.setdefault(_gpu_words(name), accelerators[name])
        for alias, name in _GPU_ALIASES.items():
            self.loose.setdefault(_gpu_words(alias), self.exact[name.casefold()])
        self.loose.pop((), None)

    def find(self, spelling: str) -> Accelerator | None:
        folded = spelling.strip().casefold()
        if folded in self.exact:
            return self.exact[folded]
        found, memory = self.loose.get(_gpu_words(folded)), _MEMORY.search(_spaced(folded))
        # Marketing rounds memory up a little; a 40 GB A100 is another part than the 80 GB one.
        if found and memory and not 0.9 <= float(memory[1]) / found.memory_gb <= 1.15:
            return None
        return found


def _words(text: str) -> Words:
    """Runs of letters and runs of digits, so that llama3.3:70b is Llama-3.3-70B but 3-4B is not 34B."""
    return tuple(re.findall(r"\d+|[^\W\d_]+", text))


def _indexed(rows: Iterable[N], key: Callable[[str], object]) -> dict[object, N]:
    """A name outranks another row's other name, and a user's copy of a row does not take over its other names."""
    ranked = sorted(rows, key=lambda row: row.own)
    index = {key(name): row for row in reversed(ranked) for name in names_of(row)}
    index |= {key(row.name): row for row in ranked}
    return {known: row for known, row in index.items() if known}


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", name).casefold().strip().removeprefix("the ")))


def _unwrapped(folded: str) -> str:
    """Fireworks writes 5.3 as 5p3."""
    last = folded.rpartition("/")[2].replace("deepseek.", "deepseek-")
    return re.sub(r"(?<=\d)p(?=\d)", ".", _WRAPPING.sub("", last))


@lru_cache(maxsize=8192)
def _scored_words(name: str) -> Words:
    """Claude 4 Sonnet, Claude Sonnet 4 and Sonnet 4 are one model."""
    bare = _QUANTISATION.sub("", name.casefold()).replace("+", " plus")
    words = _words(_CLAUDE.sub(r"claude \2 \1", bare))
    return tuple(word for word in words if word not in _MODEL_FILLER or word in ("chat", "latest"))


@lru_cache(maxsize=8192)
def _model_words(name: str) -> Words:
    bare = _QUANTISATION.sub("", name.casefold())
    return tuple(word for word in _words(bare) if word not in _MODEL_FILLER)


def _spaced(name: str) -> str:
    return re.sub(r"[-_]", " ", name.casefold())


def _gpu_words(name: str) -> Words:
    return _words(_GPU_FILLER.sub("", _MEMORY.sub("", _spaced(name))))
