"""`sceneparse export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, echo


def export(
    model: Annotated[str, Argument(metavar="MODEL", help="A bundled model, or a model file.")],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    image: Annotated[Path | None, Option(metavar="FILE", help="Check the graphs on this photo too.")] = None,
) -> None:
    """Write a model's ONNX graphs, its classes and a page on how to run them."""
    import sceneparse

    agreement = sceneparse.export(sceneparse.load(model), out, images=[image] if image else [])
    echo(f"Wrote {out}. Its graphs give the model's own label at {agreement:.2%} of the pixels checked.")
