import io

import numpy as np
import pytest
from fakes import CLASSES, COLORS, fake_parser, rings
from PIL import Image

from sceneparse import Parse, Parser, SceneClass, SceneParseError
from sceneparse.methods.estimate import Estimate, ForestScores
from sceneparse.model.file import Model
from sceneparse.regions.forest import grow_forest
from sceneparse.regions.graph import region_graph


@pytest.fixture
def with_trees():
    """Twelve square superpixels at half resolution, and three trees with random scores."""
    random = np.random.default_rng(0)
    superpixels = np.arange(12, dtype=np.int32).reshape(3, 4).repeat(5, axis=0).repeat(5, axis=1)
    labels = (superpixels % 3).astype(np.uint8)
    forest = grow_forest([region_graph(COLORS[labels], superpixels)], 3, random)
    scores = ForestScores(forest, np.log(random.dirichlet(np.ones(3), 3 * 23)).astype(np.float32))
    estimate = Estimate(
        labels, lambda: np.eye(3, dtype=np.float32)[labels], superpixels, lambda: scores, True
    )
    return Parse(COLORS[labels].repeat(2, axis=0).repeat(2, axis=1), CLASSES, estimate), scores


def test_a_large_photo_is_parsed_small_and_comes_back_along_its_edges():
    parser, truth = fake_parser(working_pixels=60 * 80), rings((600, 800))
    parse = parser.predict(COLORS[truth])
    assert parser.predictor.seen == [(60, 80)]
    assert (parse.labels != truth).mean() < 0.004
    assert parse.probabilities.shape == (600, 800, 3)
    assert np.allclose(parse.probabilities.sum(axis=2), 1, atol=1e-5)
    assert np.abs(parse.confidence - 255 * parse.probabilities.max(axis=2))[:30].max() <= 1


def test_labels_are_the_users_ids_and_areas_go_by_name():
    classes = tuple(
        SceneClass(n, each.name, each.color) for n, each in zip((5, 300, 0), CLASSES, strict=True)
    )
    parse = fake_parser(classes).predict(COLORS[np.array([[0, 1, 1, 1]])])
    assert parse.labels.tolist() == [[5, 300, 300, 300]]
    assert parse.areas == {"sky": 1, "grass": 3, "ball": 0}
    assert repr(parse) == "<Parse 4×1: grass 75%, sky 25%>"
    assert (parse.superpixels, parse.tree, parse.trees) == (None, None, [])


def test_a_node_covers_its_children_and_has_its_own_distribution(with_trees):
    parse, scores = with_trees
    assert [len(tree.nodes) for tree in parse.trees] == [23] * 3
    roots = {tuple(np.exp(scores.log_probabilities[root])) for root in scores.forest.roots}
    assert {tuple(tree.root.probabilities) for tree in parse.trees} == roots
    for tree in parse.trees:
        assert tree.root.region.all()
        for node in tree.nodes:
            parts = [child.region for child in node.children] or [parse.superpixels == node.number]
            assert np.array_equal(sum(parts), node.region)
            assert node.label == CLASSES[node.probabilities.argmax()]


@pytest.mark.parametrize(("asked", "regions"), [(1, 1), (5, 5), (12, 12), (99, 12)])
def test_a_level_covers_the_image_once(with_trees, asked, regions):
    level = with_trees[0].tree.level(asked)
    assert len(level) == regions
    assert (sum(node.region for node in level) == 1).all()


def test_the_explanation_goes_from_the_photo_to_the_result(with_trees):
    picture = np.asarray(with_trees[0].explain())
    first, last = picture[100, 20], picture[600, 1100]
    assert (first.tolist(), picture.shape[1]) == (COLORS[0].tolist(), 1480)
    assert last.tolist() == COLORS[1].tolist()


def test_the_explanation_of_a_recurrent_model_shows_each_instance():
    class Counting:
        options = ("instances",)

        def estimate(self, image, instances=3):
            return Estimate(np.full(image.shape[:2], instances - 1, np.uint8), None)

    parser = Parser(Model("rcnn3", {"working_pixels": 100}, CLASSES, {}, {}), Counting())
    for instances, panels in ((None, 3), (2, 2)):
        picture = np.asarray(parser.predict(np.zeros((6, 8, 3), np.uint8), instances=instances).explain())
        assert picture[200, 250::490].tolist() == [[0, 0, 0], *(COLORS[:panels] // 2).tolist()]


def test_a_notebook_shows_the_overlay():
    parse = fake_parser().predict(COLORS[rings()])
    assert Image.open(io.BytesIO(parse._repr_jpeg_())).size == parse.overlay().size


def test_an_option_of_the_other_family_is_refused():
    with pytest.raises(SceneParseError, match="have no stride; they take decode"):
        fake_parser().predict(COLORS[rings()], stride=2)


def test_reusing_the_callers_array_changes_no_parse():
    frame = COLORS[rings()]
    parse = fake_parser(tile=32).predict(frame)
    frame[:] = 0
    assert np.array_equal(parse.image, COLORS[rings()])
    assert np.array_equal(parse.probabilities.argmax(axis=2), rings())
