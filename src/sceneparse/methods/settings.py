"""Every method, as settings of one of two pipelines. docs/methods.md explains each setting."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any, Literal, get_args, get_origin

from sceneparse.errors import SceneParseError


@dataclass(frozen=True)
class Settings:
    """Saved in model files. A new field's default must leave older models as they were."""

    # Classes are weighted by frequency^−balance: 0 favours pixel accuracy, 1 class accuracy.
    balance: float = 0.0
    # The image area that the model works at. 0 takes it from the data.
    working_pixels: int = 0
    # Above 0, images keep their own resolution and are cut into squares with this side.
    tile: int = 0
    # The 16-bit value that counts as white. 0 where the data was 8-bit.
    white_level: int = 0
    optimizer: Literal["muon", "adamw", "sgd"] = "muon"
    # For the network that sees pixels. 0 takes the optimiser's usual rate.
    learning_rate: float = 0.0


@dataclass(frozen=True)
class HierarchicalSettings(Settings):
    """The defaults are the paper's RCPN on Stanford Background."""

    # A timm name; empty for the paper's CNN.
    backbone: str = ""
    # Whether the feature network learns, under a per-pixel softmax, before it is frozen.
    train_features: bool = True
    # Whether a fine-tuned backbone's pyramid also sees the mean of its deepest layer.
    global_context: bool = False
    scales: Literal[1, 2, 3] = 1
    # The area that a backbone is fed, as a multiple of `working_pixels`. 0 chooses by the time allowed.
    feature_area: float = 1.0
    # The feature network's input has sides that are multiples of this. Training reads it off the network.
    size_multiple: int = 1
    superpixel_method: Literal["ers", "slic"] = "ers"
    # 0 takes the number from the working size.
    superpixels: int = 100
    # 2 finds superpixels at half resolution.
    superpixel_step: Literal[1, 2] = 1
    # Whether each superpixel's mean colour and place join its features.
    appearance: bool = False
    head: Literal["pixels", "plain", "trees"] = "trees"
    width: int = 60
    dropout: float = 0.2
    # The head's weight decay.
    decay: float = 0.1
    # Once the head is trained, its odds are multiplied by frequency^−prior_shift. Unlike `balance`, this
    # still helps a rare class when the head gets all of its training examples right.
    prior_shift: float = 0.0
    pure_nodes: bool = False
    # Drop as many leaves' labels as there are pure nodes: the control experiment of section 4.1.1.
    equal_labels: bool = False
    # The share of a pure node's target that is spread over all classes. The MRF reads the nodes' scores
    # as costs, and sure ones would erase every small region beneath them.
    node_smoothing: float = 0.0
    # Whether a leaf learns its mix of classes, weighted by area, in place of its commonest class.
    soft_targets: bool = False
    residual: bool = False
    similar_first: bool = False
    train_trees: int = 10
    test_trees: int = 40
    # A residual head also works without its trees. Training turns this off where they do not help.
    context: bool = True
    decode: Literal["vote", "mrf"] = "vote"
    refine: bool = False
    runtime: Literal["torch", "onnx"] = "torch"


@dataclass(frozen=True)
class RecurrentSettings(Settings):
    balance: float = 0.15
    layout: Literal["cnn1", "rcnn2", "rcnn3"] = "rcnn3"
    instances: Literal[1, 2, 3] = 3
    first_width: int = 25
    second_width: int = 50
    # Each instance's loss counts this much of the next one's. 1 is the paper's plain sum.
    earlier_weight: float = 1.0
    # What an instance hands to the next: its scores, as in the paper, or their softmax.
    feedback: Literal["scores", "softmax"] = "scores"
    # Descend on one instance's loss a step, drawn at random, in place of their sum.
    alternate: bool = False


_PRETRAINED = HierarchicalSettings(
    balance=0.25,
    superpixel_method="slic",
    superpixels=0,
    appearance=True,
    pure_nodes=True,
    soft_targets=True,
    residual=True,
    similar_first=True,
    train_trees=1,
)

METHODS: dict[str, Settings] = {
    "accurate": replace(
        _PRETRAINED,
        backbone="vit_small_patch14_dinov2.lvd142m",
        train_features=False,
        feature_area=0.0,
        width=128,
        dropout=0.5,
        decay=1.5,
        test_trees=4,
        refine=True,
    ),
    "fast": replace(
        _PRETRAINED,
        backbone="mobilenetv4_conv_small.e2400_r224_in1k",
        global_context=True,
        superpixel_step=2,
        width=48,
        dropout=0.1,
        test_trees=1,
        runtime="onnx",
    ),
    "multiscale-cnn": HierarchicalSettings(head="pixels"),
    "plain-nn": HierarchicalSettings(head="plain"),
    "rcpn": HierarchicalSettings(),
    "pn-rcpn": HierarchicalSettings(pure_nodes=True),
    "tm-rcpn": HierarchicalSettings(pure_nodes=True, node_smoothing=0.8, decode="mrf"),
    "cnn1": RecurrentSettings(layout="cnn1", instances=1),
    "rcnn2": RecurrentSettings(layout="rcnn2", instances=2),
    "rcnn3": RecurrentSettings(layout="rcnn3", instances=3),
}

_RANGES = {
    "balance": (0, 1),
    "earlier_weight": (0, 1),
    "prior_shift": (0, 2),
    "dropout": (0, 0.9),
    "node_smoothing": (0, 0.9),
    "feature_area": (0, 1e6),
    "superpixels": (0, 20_000),
    **dict.fromkeys(
        ("width", "first_width", "second_width", "train_trees", "test_trees", "size_multiple"), (1, 1024)
    ),
}


def settings_for(method: str, changes: Mapping[str, Any]) -> Settings:
    """A method's settings with `changes` applied, each checked for its name, type and range."""
    if method not in METHODS:
        raise SceneParseError(f"there is no method '{method}'; choose one of {', '.join(METHODS)}")
    kinds = {each.name: each.type for each in fields(METHODS[method])}
    for name, value in changes.items():
        if name not in kinds:
            raise SceneParseError(f"'{method}' has no setting '{name}'; it has {', '.join(kinds)}")
        if wanted := _wanted_instead(name, kinds[name], value):
            raise SceneParseError(f"'{name}' is {value!r}; it must be {wanted}")
    settings = replace(METHODS[method], **changes)
    if isinstance(settings, HierarchicalSettings):
        if settings.decode == "mrf" and settings.head != "trees":
            raise SceneParseError("decode 'mrf' needs the head 'trees'")
        if settings.head == "pixels" and (settings.refine or not settings.train_features):
            raise SceneParseError("the head 'pixels' needs train_features, and has nothing to refine")
    return settings


def stored_settings(method: str, stored: Mapping[str, Any]) -> Settings:
    """A model file's settings. One that is newer than the file takes its default, not the method's value."""
    return settings_for(method, asdict(type(settings_for(method, {}))()) | dict(stored))


def _wanted_instead(name: str, kind: Any, value: Any) -> str | None:
    if get_origin(kind) is Literal:
        choices = get_args(kind)
        return (
            None
            if value in choices and type(value) is type(choices[0])
            else f"one of {', '.join(map(str, choices))}"
        )
    if kind in (bool, str):
        return None if isinstance(value, kind) else "true or false" if kind is bool else "text"
    low, high = _RANGES.get(name, (0, 10**9))
    if type(value) in (int, kind) and low <= value <= high:
        return None
    return f"a {'whole ' * (kind is int)}number from {low} to {high:,}"
