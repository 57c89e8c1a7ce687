import pickle

import numpy as np
import pytest
from data.made_up import BLUE, RED, band_names, bands, folder, legend, noted, photo, refusal, write
from PIL import Image

from sceneparse.core.classes import SceneClass
from sceneparse.core.errors import SceneParseError
from sceneparse.data import open_dataset, scan
from sceneparse.data.labels.colors import fill_colors

MODEL = (SceneClass(5, "Road", RED), SceneClass(2, "SKY", BLUE), SceneClass(9, "car", (1, 2, 3)))


def test_arrays():
    pairs = [(photo(), bands(2, -100, 5, dtype="i8")), (Image.fromarray(photo(1, (1, 1))), [[5]])]
    data = open_dataset(pairs)
    assert (data.source, data.names, data.notes) == ("arrays", ["0", "1"], [])
    assert data.sizes.tolist() == [[12, 16], [1, 1]]
    assert data.pixel_counts.tolist() == [[64, 64], [0, 1]]
    assert legend(open_dataset(pairs, classes=["2 sky", "5 road"])) == [(2, "sky"), (5, "road")]
    assert open_dataset(data) is data and open_dataset(data, split=["1"]).names == ["1"]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ([], "empty"),
        (5, "sequence of (image, labels)"),
        ([photo()], "sequence of (image, labels)"),
        ([(photo() / 255, bands(0, 1))], "image 0: pixels must be whole"),
        ([(photo(), bands(0, 1) / 3)], "labels 0: labels must be whole"),
        ([(photo(), bands(0, 1).T)], "the labels are 12×16"),
        ([(photo(), bands(255))], "no pixel has a class"),
        ([(photo(), bands(1))], "needs two classes"),
    ],
)
def test_bad_arrays(data, words):
    assert words in refusal(data)


def test_named_classes_match_a_model_in_any_case():
    data = open_dataset([(photo(), bands(0, 1, 255))], classes=["sky", "road", "unused"]).with_classes(MODEL)
    assert data.classes == MODEL
    assert band_names(data) == ["SKY", "Road", None]
    assert data.pixel_counts.tolist() == [[64, 64, 0]]


@pytest.mark.parametrize("labels", [bands(2, 5), bands(BLUE, RED)], ids=["id", "colour"])
def test_nameless_classes_match_a_model_by_their_values(labels):
    assert band_names(open_dataset([(photo(), labels)]).with_classes(MODEL)) == ["SKY", "Road"]


def test_classes_that_a_model_lacks_are_refused():
    with pytest.raises(SceneParseError, match=r"lacks 'tree' and has 'Road'"):
        open_dataset([(photo(), bands(0, 1))], classes=["sky", "tree"]).with_classes(MODEL)
    with pytest.raises(SceneParseError, match=r"lacks 'class 0' \(id 0\)"):
        open_dataset([(photo(), bands(0, 2))]).with_classes(MODEL)


def test_digests_follow_content_and_not_names(tmp_path):
    data = open_dataset(folder(tmp_path / "1", bands(2, 5), bands(2, 5)))
    again = open_dataset(folder(tmp_path / "2", bands(2, 5), bands(5, 2)))
    assert data.digests[0] == again.digests[0] != data.digests[1] != again.digests[1]
    assert data.subset([1]).digests == data.digests[1:]
    assert data.with_classes(MODEL).digests[0] != data.digests[0]
    assert pickle.loads(pickle.dumps(data)).digests == data.digests


def test_labels_past_the_memory_cap_are_read_again(tmp_path, monkeypatch):
    monkeypatch.setattr(scan, "KEPT_BYTES", 4)
    data = open_dataset(folder(tmp_path, bands(0, 1), bands(1, 0)))
    assert [s.runs is None for s in data.scans] == [False, True]
    np.testing.assert_array_equal(data.labels(1), bands(1, 0))
    write(tmp_path, {"masks/b.png": bands(2, 0)})
    with pytest.raises(SceneParseError, match=r"b\.png: changed"):
        data.labels(1)


def test_harmless_findings_are_notes(tmp_path):
    files = {f"{name}.png": photo() for name in ("train/images/a", "train/images/b", "test/images/c")}
    files |= {"train/masks/a.png": bands(0, 1), "train/masks/b.png": bands(255), "test/masks/c.png": bands(0)}
    data = open_dataset(write(tmp_path, files), classes=["sky", "road", "cow"])
    assert len(data) == 2
    assert noted(data, "more than once") and noted(data, "c.png", "in train and test")
    assert noted(data, "b.png", "no labelled pixel") and noted(data, "'cow'", "no pixels")


def test_only_listed_files_are_read_when_the_classes_are_known(tmp_path):
    write(folder(tmp_path, bands(0, 1), bands(0, 1), classes="sky\nroad"), {"masks/b.png": b"damaged"})
    assert open_dataset(tmp_path, split=["a"]).names == ["a"]
    assert "b.png: not an image" in refusal(tmp_path)


def test_colours_are_natural_or_else_distinct():
    names = ["Sky", "water", "sea", *map(str, range(252))]
    colors = fill_colors(names, [None] * 254 + [RED])
    assert len(set(colors)) == 255 and colors[-1] == RED
    assert all(blue > max(red, green) for red, green, blue in colors[:2])


@pytest.mark.parametrize("classes", [{7: "road", 1: "sky"}, {"road": 7, "sky": 1}])
def test_classes_can_be_a_mapping_either_way(classes):
    data = open_dataset([(np.zeros((1, 2, 3), np.uint8), np.array([[1, 7]]))], classes=classes)
    assert [(data.classes[index].id, data.classes[index].name) for index in data.labels(0)[0]] == [
        (1, "sky"),
        (7, "road"),
    ]


def test_a_split_that_the_data_lacks_is_not_taken_for_a_missing_file(tmp_path):
    assert "has no 'test' split" in refusal(folder(tmp_path, bands(0, 1)), split="test")
