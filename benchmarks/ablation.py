"""Score an `accurate` or `fast` model on a test list with and without its trees and its refiner.

python benchmarks/ablation.py FILE stanford|siftflow|camvid
"""

import sys
from dataclasses import replace
from itertools import product

import numpy as np
from public_data import open_split

import sceneparse
from sceneparse.cli.tables import headline
from sceneparse.methods.hierarchical.predict import HierarchicalPredictor
from sceneparse.model.runtimes import runtime_for
from sceneparse.regions.enlargement import enlarge_labels
from sceneparse.training.scores import Scores, confusion_matrix


def main(file: str, data: str) -> None:
    parser, test = sceneparse.load(file), open_split(data, "test")
    runtime, classes = runtime_for(parser.model, parser.settings), len(parser.classes)
    variants = [
        replace(parser.settings, refine=refine, context=context)
        for refine, context in product(sorted({False, parser.settings.refine}), (False, True))
    ]
    predictors = [HierarchicalPredictor(variant, runtime) for variant in variants]
    confusions = np.zeros((len(variants), classes, classes), np.int64)
    for index in range(len(test)):
        image = test.image(index)
        regions = predictors[0].region_features(image)
        for confusion, predictor in zip(confusions, predictors, strict=True):
            labels = enlarge_labels(predictor.label(image, regions, "vote").labels, image)
            confusion += confusion_matrix(test.labels(index), labels, classes)
    for variant, confusion in zip(variants, confusions, strict=True):
        scores = headline(Scores(parser.classes, confusion).headline())
        print(
            f"trees {variant.context}, refiner {variant.refine}: {scores}",
            "(kept)" * (variant == parser.settings),
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
