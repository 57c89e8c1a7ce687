"""Every method, as settings of one of the pipelines, and the checks on a change to them."""

from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any, Literal, get_args, get_origin

from sceneparse.core.errors import SceneParseError
from sceneparse.methods.hierarchical.settings import HierarchicalSettings, HierarchicalTraining
from sceneparse.methods.recurrent.settings import RecurrentSettings, RecurrentTraining
from sceneparse.methods.settings import MethodSettings

_PRETRAINED = HierarchicalSettings(
    superpixel_method="slic", superpixels=0, appearance=True, residual=True, similar_first=True
)
_PRETRAINED_TRAINING = HierarchicalTraining(balance=0.25, pure_nodes=True, soft_targets=True, train_trees=1)
_RECURRENT = RecurrentSettings(first_width=32, second_width=64, padding="magenta")

METHODS = {
    "accurate": MethodSettings(
        replace(
            _PRETRAINED,
            backbone="vit_small_patch14_dinov2.lvd142m",
            train_features=False,
            feature_area=0.0,
            width=128,
            test_trees=4,
            refine=True,
        ),
        replace(_PRETRAINED_TRAINING, dropout=0.5, decay=1.5),
    ),
    "fast": MethodSettings(
        replace(
            _PRETRAINED,
            backbone="mobilenetv4_conv_small.e2400_r224_in1k",
            global_context=True,
            superpixel_step=2,
            width=48,
            test_trees=1,
            runtime="onnx",
        ),
        # Trees take a sixth of this model's time.
        replace(_PRETRAINED_TRAINING, dropout=0.1, least_tree_gain=0.005),
    ),
    "multiscale-cnn": MethodSettings(HierarchicalSettings(head="pixels"), HierarchicalTraining()),
    "plain-nn": MethodSettings(HierarchicalSettings(head="plain"), HierarchicalTraining()),
    "rcpn": MethodSettings(HierarchicalSettings(), HierarchicalTraining()),
    "pn-rcpn": MethodSettings(HierarchicalSettings(), HierarchicalTraining(pure_nodes=True)),
    "tm-rcpn": MethodSettings(
        HierarchicalSettings(decode="mrf"), HierarchicalTraining(pure_nodes=True, node_smoothing=0.8)
    ),
    "cnn1": MethodSettings(
        replace(_RECURRENT, layout="cnn1", instances=1, first_width=48, second_width=128), RecurrentTraining()
    ),
    "rcnn2": MethodSettings(replace(_RECURRENT, layout="rcnn2", instances=2), RecurrentTraining()),
    "rcnn3": MethodSettings(replace(_RECURRENT, layout="rcnn3", instances=3), RecurrentTraining()),
}

_RANGES = {
    "balance": (0, 1),
    "earlier_weight": (0, 1),
    "prior_shift": (0, 2),
    "merge_chance": (0.01, 1),
    "dropout": (0, 0.9),
    "node_smoothing": (0, 0.9),
    "feature_area": (0, 1e6),
    "superpixels": (0, 20_000),
    **dict.fromkeys(
        ("width", "first_width", "second_width", "train_trees", "test_trees", "size_multiple"), (1, 1024)
    ),
}


def settings_for(method: str, changes: Mapping[str, Any]) -> MethodSettings:
    """A method's settings with `changes` applied, each checked for its name, type and range."""
    if method not in METHODS:
        raise SceneParseError(f"there is no method '{method}'; choose one of {', '.join(METHODS)}")
    parts: tuple[Any, ...] = (METHODS[method].model, METHODS[method].training)
    kinds = {each.name: each.type for part in parts for each in fields(part)}
    for name, value in changes.items():
        if name not in kinds:
            raise SceneParseError(f"'{method}' has no setting '{name}'; it has {', '.join(kinds)}")
        if wanted := _wanted_instead(name, kinds[name], value):
            raise SceneParseError(f"'{name}' is {value!r}; it must be {wanted}")
    model, training = (
        replace(part, **{name: changes[name] for name in changes.keys() & vars(part)}) for part in parts
    )
    if isinstance(model, HierarchicalSettings):
        if model.decode == "mrf" and model.head != "trees":
            raise SceneParseError("decode 'mrf' needs the head 'trees'")
        if model.head == "pixels" and (model.refine or not model.train_features):
            raise SceneParseError("the head 'pixels' needs train_features, and has nothing to refine")
    return MethodSettings(model, training)


def stored_settings(method: str, stored: Mapping[str, Any]) -> MethodSettings:
    """A model file's. A model setting that is newer than the file takes its default, not the method's."""
    return settings_for(method, asdict(type(settings_for(method, {}).model)()) | dict(stored))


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
