"""`sceneparse models`."""

from typing import Annotated

from typer import Argument, echo

from sceneparse.cli.tables import headline, validation_lines
from sceneparse.core.text import printable
from sceneparse.model import bundled


def models(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME|FILE]...", help="Default: all bundled.")
    ] = None,
) -> None:
    """Describe the bundled models, or model files."""
    from sceneparse.model.file import read_model

    for name in names or bundled.files():
        model = read_model(bundled.locate(name))
        record = model.training
        echo(f"{name}{' (the default)' * (name == bundled.DEFAULT)}")
        echo(f"  method:   {model.method}")
        echo(f"  classes:  {printable(', '.join(each.name for each in model.classes))}")
        echo(f"  trained:  on {record['images']} images of {record['data']}, {record['hardware']}")
        if "test" in record:
            echo(f"  scores:   {headline(record['test'])} on {record['test']['split']}")
        elif held := record.get("validation"):
            echo("  scores:   " + "\n            ".join(validation_lines(held)))
        if "terms" in record:
            echo(f"  terms:    {record['terms']}")
