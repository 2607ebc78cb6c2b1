"""The `tokenworth` command. Command modules import their heavy parts inside the command."""

import sys

import typer

from tokenworth.cli import catalog
from tokenworth.errors import TokenworthError
from tokenworth.version import __version__

app = typer.Typer(
    help="What a million LLM tokens cost if you buy, lease, rent or call an API.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
)
app.add_typer(catalog.app, name="catalog")


@app.command()
def version() -> None:
    """Print the version."""
    print(__version__)


def main() -> None:
    try:
        app(prog_name="tokenworth")
    except TokenworthError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
