"""The PyTorch modules of a hierarchical method, each under the name by which a runtime knows it."""

from typing import Any

from torch import nn

from sceneparse.core.errors import SceneParseError, require
from sceneparse.methods.hierarchical.settings import HierarchicalSettings
from sceneparse.nets.multiscale import MultiScaleCNN
from sceneparse.nets.pixel_classifier import PixelClassifier
from sceneparse.nets.rcpn import Categorizer, Combiner, Decombiner, SemanticMapper
from sceneparse.nets.refiner import Refiner

_APPEARANCE_FEATURES = 5


def hierarchical_network(
    settings: HierarchicalSettings, classes: int, features: nn.Module | None = None
) -> nn.ModuleDict:
    """With random weights, apart from any `features` given."""
    extractor: Any = features or feature_network(settings)
    network = nn.ModuleDict({"features": extractor})
    if settings.train_features:
        network["pixel_classifier"] = PixelClassifier(extractor.channels, classes)
    if settings.head != "pixels":
        visual = sum(extractor.channels) + _APPEARANCE_FEATURES * settings.appearance
        network["mapper"] = SemanticMapper(visual, settings.width)
        network["categorizer"] = Categorizer(settings.width, classes)
    if settings.head == "trees":
        network["combiner"] = Combiner(settings.width, residual=settings.residual)
        network["decombiner"] = Decombiner(settings.width, residual=settings.residual)
    if settings.refine:
        network["refiner"] = Refiner(classes)
    return network


def feature_network(settings: HierarchicalSettings, **weights: Any) -> nn.Module:
    if not settings.backbone:
        return MultiScaleCNN(settings.scales)
    backbone_config(settings.backbone)
    from sceneparse.nets.backbone import Backbone

    return Backbone(
        settings.backbone, pyramid=settings.train_features, global_context=settings.global_context, **weights
    )


def backbone_config(name: str) -> Any:
    """timm's account of a backbone. Only its own names: a hub address would fetch a stranger's."""
    timm = require("timm", extra="train", purpose="a pre-trained backbone")
    if not timm.is_model(name):
        raise SceneParseError(f"timm has no model '{name}'; see timm.list_models()")
    tags = timm.list_pretrained(f"{name.partition('.')[0]}.*")
    if "." in name and name not in tags:
        raise SceneParseError(f"timm has no weights '{name}'; it has {', '.join(tags)}")
    return timm.models.get_pretrained_cfg(name)
