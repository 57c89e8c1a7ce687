"""The list of commands. Each imports the library only when it runs, which keeps --help quick."""

from typing import Annotated

import typer

from sceneparse.cli.check import check
from sceneparse.cli.evaluate import evaluate
from sceneparse.cli.export import export
from sceneparse.cli.models import models
from sceneparse.cli.predict import predict
from sceneparse.cli.reproduce import HELP as REPRODUCE_HELP
from sceneparse.cli.reproduce import reproduce
from sceneparse.cli.train import train

app = typer.Typer(
    help="Give every pixel of a photo a class.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"sceneparse {version('sceneparse')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    pass


for command in (predict, train, evaluate, check, models, export):
    app.command()(command)
app.command(help=REPRODUCE_HELP)(reproduce)
