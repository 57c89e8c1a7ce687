"""ONNX graphs of a network's parts, generated from their one PyTorch definition."""

import io
import warnings
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from sceneparse.core.errors import SceneParseError, require
from sceneparse.methods.hierarchical.settings import HierarchicalSettings
from sceneparse.methods.settings import ModelSettings
from sceneparse.runtime.onnx_check import check_graph

# For each input by name: an example, and the names of the axes whose length may vary.
_Inputs = dict[str, tuple[Tensor, dict[int, str]]]
_OPSET = 18
_HALF = 0.5001  # so that a tie rounds up despite float32's errors


def export_graphs(
    network: nn.ModuleDict, settings: ModelSettings, classes: int, *, resizing: bool = False
) -> dict[str, bytes]:
    """One graph for each part that prediction runs. With `resizing`, "features" takes any image size."""
    require("onnx", extra="train", purpose="making ONNX graphs")
    torch.onnx.register_custom_op_symbolic("aten::_upsample_bilinear2d_aa", _antialiased("linear"), _OPSET)
    torch.onnx.register_custom_op_symbolic("aten::_upsample_bicubic2d_aa", _antialiased("cubic"), _OPSET)
    network = deepcopy(network).cpu().eval()
    inputs = _example_inputs(network, settings, classes)
    if resizing and isinstance(settings, HierarchicalSettings):
        network["features"] = _Resizing(network["features"], settings).eval()
    return {part: _export(part, network[part], inputs[part]) for part in network if part in inputs}


class _Resizing(nn.Module):
    """Puts `hierarchical.feature_size` and the resize inside the graph, where sizes are tensors."""

    def __init__(self, features: nn.Module, settings: HierarchicalSettings) -> None:
        super().__init__()
        self.features = features
        self.settings = settings

    def forward(self, images: Tensor) -> list[Tensor]:
        settings, multiple = self.settings, self.settings.size_multiple
        size = torch._shape_as_tensor(images)[1:3].double()
        own = size[0] * size[1]
        area = own.new_tensor(settings.working_pixels * settings.feature_area) if settings.backbone else own
        cells = torch.minimum(size * (area / own).sqrt(), area / multiple) / multiple
        wanted: Any = (cells.round().long().clamp(min=2) * multiple).unbind()
        planes = images.permute(0, 3, 1, 2).float()
        # As Pillow does it: across and then down, rounding after each. A backbone may feel one grey level.
        across: Any = (size[0].long(), wanted[1])
        for shape in (across, wanted):
            planes = (F.interpolate(planes, shape, mode="bilinear", antialias=True) + _HALF).floor()
        return self.features(planes.permute(0, 2, 3, 1))


def _antialiased(mode: str) -> Callable[..., Any]:
    """The exporter has no rule for antialiased resizing, though ONNX has had it since opset 18."""

    def rule(graph: Any, planes: Any, size: Any, *_: Any) -> Any:
        if size.node().kind() == "prim::ListConstruct":
            one = graph.op("Constant", value_t=torch.tensor([1]))
            size = graph.op(
                "Concat", *(graph.op("Reshape", side, one) for side in size.node().inputs()), axis_i=0
            )
        first_two = graph.op("Constant", value_t=torch.tensor([0, 1]))
        sizes = graph.op("Concat", graph.op("Gather", graph.op("Shape", planes), first_two), size, axis_i=0)
        unused = graph.op("Constant", value_t=torch.tensor([]))
        options = {"mode_s": mode, "antialias_i": 1, "cubic_coeff_a_f": -0.5, "exclude_outside_i": 1}
        return graph.op("Resize", planes, unused, unused, sizes, **options).setType(
            planes.type().with_sizes([None] * 4)
        )

    return rule


def _example_inputs(network: Any, settings: ModelSettings, classes: int) -> dict[str, _Inputs]:
    def planes(tensor: Tensor, prefix: str = "") -> tuple[Tensor, dict[int, str]]:
        return tensor, {1: f"{prefix}height", 2: f"{prefix}width"}

    def rows(*shape: int) -> tuple[Tensor, dict[int, str]]:
        return torch.zeros(3, *shape), {0: "count"}

    side = 4 * max(8, getattr(settings, "size_multiple", 1))
    image = torch.zeros(1, side, 2 * side, 3, dtype=torch.uint8)
    if not isinstance(settings, HierarchicalSettings):
        return {"labeller": {"image": planes(image)}}
    inputs = {"features": {"image": planes(image)}}
    if settings.head == "pixels":
        grids = enumerate(network["features"](image))
        return inputs | {
            "pixel_classifier": {f"grid{i}": planes(grid.detach(), f"grid{i}_") for i, grid in grids}
        }
    width = settings.width
    return inputs | {
        "mapper": {"visual": rows(network["mapper"].layer.in_features)},
        "combiner": {"children": rows(2, width), "shares": rows()},
        "decombiner": {"children": rows(2, width), "parents": rows(width)},
        "categorizer": {"enhanced": rows(width)},
        "refiner": {"image": planes(image), "probabilities": planes(torch.zeros(*image.shape[:3], classes))},
    }


def _export(part: str, module: nn.Module, inputs: _Inputs) -> bytes:
    graph: Any = io.BytesIO()
    # The exporter would turn a part's default options into inputs; Sequential hides them.
    module = nn.Sequential(module).eval() if part == "labeller" else module
    try:
        # This exporter is deprecated. pyproject.toml caps torch for it, and says why it is kept.
        with warnings.catch_warnings(action="ignore"):
            torch.onnx.export(
                module,
                tuple(example for example, _ in inputs.values()),
                graph,
                input_names=list(inputs),
                dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
                opset_version=_OPSET,
                dynamo=False,
            )
    except RuntimeError as error:
        cause = str(error).splitlines()[0]
        raise SceneParseError(
            f"the model's {part} cannot be written as ONNX ({cause}); choose another backbone"
        ) from error
    check_graph(part, graph.getvalue())  # a model is never written with a graph that `load` would refuse
    return graph.getvalue()
