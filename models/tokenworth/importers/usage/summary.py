"""What a usage file comes to. Nothing in it names a user, a key or a project."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np

from tokenworth.importers.usage.pieces import Floats
from tokenworth.importers.usage.rhythm import Rhythm
from tokenworth.importers.usage.rows import CACHED, OUTPUT

FILE_COST = "the file's own costs"


def _no_tokens() -> Floats:
    return np.zeros(5)


@dataclass
class ModelUse:
    """The use of one model through one service. The arrays have a figure for each class of token.

    `cost` is in US dollars and covers the `priced` tokens. Their price comes from `price_source`.
    """

    model: str
    service: str = ""
    requests: float = 0
    tokens: Floats = field(default_factory=_no_tokens)
    priced: Floats = field(default_factory=_no_tokens)
    cost: Floats = field(default_factory=_no_tokens)
    price_source: str = ""
    priced_as: str = ""

    @property
    def input_tokens(self) -> int:
        """Cached tokens and cache writes included."""
        return int(self.tokens[:OUTPUT].sum())

    @property
    def cached_input_tokens(self) -> int:
        return int(self.tokens[CACHED])

    @property
    def output_tokens(self) -> int:
        return int(self.tokens[OUTPUT])

    @property
    def priced_from_file(self) -> bool:
        return self.price_source == FILE_COST

    @property
    def is_batch(self) -> bool:
        return self.service == "batch"


@dataclass(frozen=True)
class Usage:
    """`requests` is None if the file does not count them; `knows_requests` is false too for Cursor's events."""

    source: str
    format: str
    uses: Sequence[ModelUse]
    rhythm: Rhythm
    requests: int | None
    knows_requests: bool
    knows_cache: bool
    first_day: date | None
    last_day: date | None
    billed: float | None
    billed_currency: str
    notes: Sequence[str] = ()
    skipped: Sequence[str] = ()

    @property
    def input_tokens(self) -> int:
        return sum(use.input_tokens for use in self.uses)

    @property
    def cached_input_tokens(self) -> int | None:
        return sum(use.cached_input_tokens for use in self.uses) if self.knows_cache else None

    @property
    def output_tokens(self) -> int:
        return sum(use.output_tokens for use in self.uses)

    @property
    def unpriced_share(self) -> float:
        return 1 - float(
            sum(use.priced.sum() for use in self.uses) / (self.input_tokens + self.output_tokens)
        )

    @property
    def unpriced_models(self) -> list[str]:
        return list(dict.fromkeys(use.model for use in self.uses if (use.priced < use.tokens).any()))

    @property
    def repriced_usd(self) -> float | None:
        """Of the tokens that have a price."""
        return float(sum(use.cost.sum() for use in self.uses)) if self.unpriced_share < 1 else None
