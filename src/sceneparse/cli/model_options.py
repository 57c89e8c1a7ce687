"""The options that choose a model and how it predicts."""

from typing import Annotated

from typer import Option

ModelName = Annotated[str, Option("--model", metavar="NAME|FILE", help="A bundled model, or a model file.")]
Decode = Annotated[str | None, Option(metavar="vote|mrf", help="How hierarchical models settle on labels.")]
Stride = Annotated[int | None, Option(help="Recurrent models: label every Nth pixel; 1 is full resolution.")]
Instances = Annotated[int | None, Option(help="Recurrent models: stop after this many instances.")]
Device = Annotated[
    str | None, Option(metavar="cpu|cuda", help="Default: a GPU if there is one, except for 'fast' models.")
]
