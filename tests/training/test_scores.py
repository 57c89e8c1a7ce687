import numpy as np
import pytest

from sceneparse import SceneClass, SceneParseError
from sceneparse.training import scores as metrics

CLASSES = tuple(SceneClass(id, name, (0, 0, 0)) for id, name in [(1, "sky"), (2, "Car"), (7, "moon")])
TRUTH = np.array([0, 0, 0, 0, 1, 1, 255, 255], np.uint8)
PREDICTED = np.array([0, 0, 0, 1, 1, 2, 0, 1], np.uint8)


def test_scores_leave_out_unlabelled_pixels_and_absent_classes():
    scores = metrics.Scores(CLASSES, metrics.confusion_matrix(TRUTH, PREDICTED, 3))
    assert scores.headline() == pytest.approx(
        {"pixel_accuracy": 4 / 6, "class_accuracy": (3 / 4 + 1 / 2) / 2, "mean_iou": (3 / 4 + 1 / 3) / 2}
    )
    assert scores.group_iou(["car", "moon"]) == pytest.approx(1 / 3)
    assert scores.rows()[2] == {"id": 7, "name": "moon", "pixels": 0, "accuracy": None, "iou": None}
    with pytest.raises(SceneParseError, match="no class 'bus'"):
        scores.group_iou(["bus"])


def test_counting_in_chunks_and_with_255_classes(monkeypatch):
    monkeypatch.setattr(metrics, "_CHUNK", 3)
    confusion = metrics.confusion_matrix(
        np.append(TRUTH, np.uint8(254)), np.append(PREDICTED, np.uint8(254)), 255
    )
    assert confusion[:2, :3].tolist() == [[3, 1, 0], [0, 1, 1]]
    assert (confusion[254, 254], confusion.sum()) == (1, 7)
