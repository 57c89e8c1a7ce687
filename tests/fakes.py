"""A Parser without a network, and pictures that it labels perfectly."""

import numpy as np

from sceneparse import Parser, SceneClass
from sceneparse.methods.estimate import Estimate, softmax
from sceneparse.model.file import Model

CLASSES = (
    SceneClass(0, "sky", (110, 160, 230)),
    SceneClass(1, "grass", (60, 150, 60)),
    SceneClass(2, "ball", (210, 50, 40)),
)
COLORS = np.array([each.color for each in CLASSES], np.uint8)


class NearestColor:
    options = ("decode",)

    def __init__(self, colors):
        self.colors = colors
        self.seen = []

    def estimate(self, image, decode=None):
        self.seen.append(image.shape[:2])
        scores = -np.abs(image[:, :, None].astype(np.float32) - self.colors).sum(axis=3) / 50
        return Estimate(scores.argmax(axis=2).astype(np.uint8), lambda: softmax(scores))


def fake_parser(classes=CLASSES, colors=COLORS, training=None, **settings):
    model = Model(
        "plain-nn", {"working_pixels": 10_000, **settings}, classes, training or {}, {"colors": colors}
    )
    return Parser(model, NearestColor(colors))


def rings(size=(60, 80)):
    """Labels with a hole in a hole: sky over grass, and a ring of ball with a ball in its middle."""
    rows, columns = np.indices(size)
    distance = np.hypot(rows - 0.48 * size[0], columns - 0.55 * size[1]) / min(size)
    labels = (rows + 0.2 * columns > 0.6 * size[0]).astype(np.uint8)
    labels[distance < 0.4], labels[distance < 0.27], labels[distance < 0.12] = 2, 0, 2
    return labels
