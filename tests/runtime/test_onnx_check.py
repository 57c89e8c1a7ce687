"""A model file's graphs are data only."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import sceneparse
from sceneparse.model.file import read_model, write_model

MODEL = read_model(Path(__file__).parents[1] / "model" / "format1" / "fast.safetensors")


def external():
    tensor = numpy_helper.from_array(np.zeros(4, np.uint8), "outside")
    onnx.external_data_helper.set_external_data(tensor, "notes.txt")
    tensor.ClearField("raw_data")
    return tensor


def branch(*nodes):
    return helper.make_graph(nodes, "branch", [], [])


def with_node(*arguments, **attributes):
    return lambda model: model.graph.node.append(helper.make_node(*arguments, **attributes))


def load_with(folder, graphs):
    write_model(replace(MODEL, graphs=graphs), folder / "model.safetensors")
    return sceneparse.load(folder / "model.safetensors")


CONSTANT = helper.make_node("Constant", [], ["a"], value=external())
SPARSE = helper.make_sparse_tensor(external(), external(), [9])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model: model.graph.initializer.append(external()), "refers to another file"),
        (lambda model: model.graph.node.append(CONSTANT), "refers to another file"),
        (with_node("If", ["a"], ["b"], then_branch=branch(CONSTANT)), "refers to another file"),
        (lambda model: model.graph.sparse_initializer.append(SPARSE), "never writes"),
        (with_node("Constant", [], ["a"], sparse_value=SPARSE), "never writes"),
        (lambda model: model.functions.add(name="Relu", node=[CONSTANT]), "never writes"),
        (with_node("Relu", ["a"], ["b"], domain="com.microsoft"), "never writes"),
        (with_node("Loop", [], ["a"], body=branch()), "operator 'Loop'"),
        (
            with_node("If", ["a"], ["b"], else_branch=branch(helper.make_node("Scan", [], []))),
            "operator 'Scan'",
        ),
        (with_node("RandomNormal", [], ["a"]), "operator 'RandomNormal'"),
        (lambda model: model.graph.node.pop(0), "does not open"),
    ],
)
def test_a_graph_that_is_more_than_arithmetic_is_refused_on_load(tmp_path, change, message):
    graph = onnx.load_from_string(MODEL.graphs["combiner"])
    change(graph)
    with pytest.raises(
        sceneparse.SceneParseError, match=rf"model\.safetensors: damaged.*'combiner'.*{message}"
    ):
        load_with(tmp_path, MODEL.graphs | {"combiner": graph.SerializeToString()})


@pytest.mark.parametrize(
    "graph", [b"", b"\x38\x01", b"not a graph", MODEL.graphs["mapper"][:-300]], ids=range(4)
)
def test_a_damaged_graph_gives_one_line_on_load(tmp_path, graph, capfd):
    with pytest.raises(sceneparse.SceneParseError, match=r"^[^\n]*damaged[^\n]*'mapper'[^\n]*$"):
        load_with(tmp_path, MODEL.graphs | {"mapper": graph})
    assert capfd.readouterr() == ("", "")


def test_a_missing_graph_is_refused_and_a_misplaced_one_gives_our_error(tmp_path):
    with pytest.raises(sceneparse.SceneParseError, match="no graph 'mapper'"):
        load_with(tmp_path, {part: graph for part, graph in MODEL.graphs.items() if part != "mapper"})
    parser = load_with(tmp_path, MODEL.graphs | {"mapper": MODEL.graphs["categorizer"]})
    with pytest.raises(sceneparse.SceneParseError, match="'mapper' failed"):
        parser.predict(np.zeros((9, 9, 3), np.uint8))
