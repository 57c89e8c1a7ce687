"""`sceneparse predict`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, echo

from sceneparse.cli.interruption import resumable
from sceneparse.cli.model_options import Decode, Device, Instances, ModelName, Stride
from sceneparse.model import bundled


def predict(
    inputs: Annotated[list[Path], Argument(metavar="INPUT...", help="Images, videos, or folders of them.")],
    model: ModelName = bundled.DEFAULT,
    out: Annotated[Path, Option(metavar="DIR", help="Where the results go.")] = Path("predictions"),
    confidence: Annotated[bool, Option("--confidence", help="Also write how sure each pixel is.")] = False,
    explain: Annotated[
        bool, Option("--explain", help="Also draw the tree's levels, or the instances.")
    ] = False,
    areas: Annotated[bool, Option("--areas", help="Also write each class's area, as CSV.")] = False,
    labelme: Annotated[bool, Option("--labelme", help="Also write polygons as LabelMe JSON.")] = False,
    coco: Annotated[bool, Option("--coco", help="Also write polygons as COCO JSON.")] = False,
    frames: Annotated[bool, Option("--frames", help="Also write a mask for each frame of a video.")] = False,
    tile: Annotated[
        int | None, Option(metavar="PIXELS", help="Keep native resolution, in tiles. Default: as trained.")
    ] = None,
    decode: Decode = None,
    stride: Stride = None,
    instances: Instances = None,
    device: Device = None,
) -> None:
    """Label images and videos: write masks, overlays and classes.json."""
    from sceneparse import batch, load
    from sceneparse.core.text import count
    from sceneparse.parallel.process_group import current_group

    extras = batch.Extras(confidence, explain, areas, labelme, coco, frames)
    options = {"tile": tile, "decode": decode, "stride": stride, "instances": instances}
    with resumable():
        loaded = load(model, device=device)
        summary = batch.predict_files(loaded, inputs, out, extras, quiet=False, **options)
    if summary.labelled:
        notes = [f"{summary.resumed:,} already done"] * bool(summary.resumed)
        notes += [f"{len(summary.failures):,} failed"] * bool(summary.failures)
        echo(
            f"Labelled {count(summary.labelled, 'file')} into {out}" + f" ({', '.join(notes)})" * bool(notes)
        )
    # torchrun stops the leader, perhaps before it has spoken, as soon as another process fails.
    if summary.failures and current_group().leads:
        raise Exit(1)
