"""The example cases that ship with the app."""

from dataclasses import dataclass
from pathlib import Path

from tokenworth.case.file import load_case
from tokenworth.case.schema import Case
from tokenworth.errors import InputError, suggestion
from tokenworth_resources import FOLDER


@dataclass(frozen=True)
class Example:
    """`tab` is the view that answers the example's question."""

    key: str
    title: str
    tab: str

    @property
    def path(self) -> Path:
        return FOLDER / "examples" / f"{self.key}.toml"


EXAMPLES = {
    each.key: each
    for each in (
        Example("dgx-station", "DGX Station GB300 or an API for gpt-oss-120b", "Compare"),
        Example("billion-tokens", "We use a billion tokens a month. Should we buy one?", "Compare"),
        Example("payback", "How many tokens until it pays for itself?", "Cash flow"),
        Example("small-team", "Can one GB10 serve 20 employees?", "People"),
        Example("petaflops", "Why is it slow, with 20 petaflops?", "Throughput"),
    )
}
FIRST_EXAMPLE = EXAMPLES["dgx-station"]


def load_example(key: str = FIRST_EXAMPLE.key) -> Case:
    if key not in EXAMPLES:
        mend = suggestion(key, EXAMPLES) or f" Choose from {', '.join(EXAMPLES)}."
        raise InputError(f'there is no example named "{key}".{mend}')
    return load_case(EXAMPLES[key].path)
