"""Score a trained model on its test list, and put it in the package with those scores and its terms.

python benchmarks/bundle.py FILE NAME stanford|siftflow
"""

import sys
from dataclasses import replace
from pathlib import Path

from public_data import open_split

import sceneparse
from sceneparse.model import bundled
from sceneparse.model.file import write_model

TERMS = {
    "stanford": "Stanford Background (Gould, Fulton and Koller, 2009) states no licence.",
    "siftflow": "SIFT Flow (Liu, Yuen and Torralba, 2011; photos from Oliva and Torralba) states no licence.",
}
PRETRAINED = " The backbone began as timm's ImageNet weights, under Apache 2.0."


def main(file: str, name: str, data: str) -> None:
    parser = sceneparse.load(file)
    scores = sceneparse.evaluate(parser, open_split(data, "test"))
    terms = TERMS[data] + PRETRAINED * (parser.method == "fast")
    record = parser.model.training | {"test": {"split": f"{data}-test", **scores.headline()}, "terms": terms}
    write_model(
        replace(parser.model, training=record), Path(bundled.__file__).with_name(f"{name}.safetensors")
    )
    print(name, scores)


if __name__ == "__main__":
    main(*sys.argv[1:])
