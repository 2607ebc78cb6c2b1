"""`tokenworth new`: a first comparison from a model, a volume and a region."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tokenworth.cli.cases import print_verdict
from tokenworth.cli.output import AsJson, print_json
from tokenworth.errors import InputError
from tokenworth.typed_numbers import read_number

if TYPE_CHECKING:
    from tokenworth.plan.uses import Way


def _text(help: str, *names: str) -> object:
    return typer.Option(*names, help=help, show_default=False)


def new(
    case: Annotated[
        Path, typer.Argument(metavar="CASE.toml", help="The case file to write.", readable=False)
    ],
    model: Annotated[str, typer.Option(help="The open model to run.")] = "gpt-oss-120b",
    region: Annotated[str, typer.Option(help="For the currency, electricity and tax.")] = "United States",
    tokens: Annotated[
        str | None, _text("Output tokens a month, such as 2.5b.", "--tokens", "--volume")
    ] = None,
    total_tokens: Annotated[str | None, _text("Input and output tokens a month.")] = None,
    people: Annotated[str | None, _text("How many people use it.")] = None,
    bill: Annotated[str | None, _text("Today's monthly API bill; needs --today.")] = None,
    use: Annotated[str, typer.Option(help="chat, documents or coding.")] = "chat",
    today: Annotated[str | None, _text("The API model that you pay for today, such as gpt-4o.")] = None,
    provider: Annotated[str | None, _text("Who serves --today; by default its maker.")] = None,
    example: Annotated[str | None, _text("Copy a bundled example instead, such as dgx-station.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Start a case with the cheapest system, rental and API for a model."""
    from tokenworth.analysis import Comparison
    from tokenworth.analysis.start import first_comparison, todays_api
    from tokenworth.case.examples import load_example
    from tokenworth.case.file import save_case
    from tokenworth.exports.results import comparison_data
    from tokenworth.plan.uses import use_named, with_volume, workload_for

    if case.exists() and not overwrite:
        raise InputError("already exists. Choose another name, or add --overwrite.", place=case.name)
    if example is not None:
        started = load_example(example)
    else:
        given: dict[Way, str | None] = {
            "output tokens": tokens,
            "total tokens": total_tokens,
            "people": people,
            "bill": bill,
        }
        way, amount = _volume({key: text for key, text in given.items() if text is not None})
        paying_for = None if today is None else todays_api(provider, today)
        monthly_bill = amount if way == "bill" else None
        workload = with_volume(workload_for(use_named(use)), use_named(use), way, amount)
        started = first_comparison(case.stem, model, region, workload, paying_for, monthly_bill)
    save_case(started, case)
    if as_json:
        print_json(comparison_data(Comparison(started)))
    else:
        print_verdict(Comparison(started))
        print(f"\nWrote {case}. Its starting values are marked as assumptions: put your own in their place.")


def _volume(given: "dict[Way, str]") -> "tuple[Way, float]":
    if len(given) != 1:
        raise InputError(
            "give the volume in one way: --tokens, --total-tokens, --people or --bill.", place="new"
        )
    ((way, text),) = given.items()
    try:
        amount = read_number(text)
    except InputError as error:
        raise error.within(way) from None
    if amount <= 0:
        raise InputError(f"{text} is no volume. Give a figure above zero.", place=way)
    return way, amount
