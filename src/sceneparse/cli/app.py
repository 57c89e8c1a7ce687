"""The list of commands. Each imports the library only when it runs, which keeps --help quick."""

import typer

from sceneparse.cli.check import check
from sceneparse.cli.evaluate import evaluate
from sceneparse.cli.export import export
from sceneparse.cli.models import models
from sceneparse.cli.predict import predict
from sceneparse.cli.reproduce import reproduce
from sceneparse.cli.train import train

app = typer.Typer(
    help="Give every pixel of a photo a class.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (predict, train, evaluate, check, models, export, reproduce):
    app.command()(command)
