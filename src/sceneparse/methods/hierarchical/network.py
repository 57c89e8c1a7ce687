"""The PyTorch modules of a hierarchical method, each under the name by which a runtime knows it."""

from pathlib import Path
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
    timm = require("timm", extra="train", purpose="a pre-trained backbone")
    from sceneparse.nets.backbone import Backbone

    # Only timm's own names: a hub address in a model file would fetch a stranger's configuration.
    if not timm.is_model(settings.backbone):
        raise SceneParseError(f"timm has no model '{settings.backbone}'; see timm.list_models()")
    tags = timm.list_pretrained(f"{settings.backbone.partition('.')[0]}.*")
    if "." in settings.backbone and settings.backbone not in tags:
        raise SceneParseError(f"timm has no weights '{settings.backbone}'; it has {', '.join(tags)}")
    return Backbone(
        settings.backbone, pyramid=settings.train_features, global_context=settings.global_context, **weights
    )


def pretrained_features(settings: HierarchicalSettings, file: Path | None) -> nn.Module:
    """The backbone with its published weights, or with those in `file`."""
    source = {"pretrained_cfg_overlay": {"file": str(file)}} if file else {}
    try:
        return feature_network(settings, pretrained=True, **source)
    except SceneParseError:
        raise
    except Exception as error:  # The hub, HTTP and checkpoint libraries share no base class.
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        if file:
            raise SceneParseError(f"{file}: not weights for '{settings.backbone}' ({cause})") from error
        raise SceneParseError(
            f"could not get '{settings.backbone}' ({cause}). Check the connection, or download "
            f"model.safetensors from https://huggingface.co/timm/{settings.backbone} elsewhere and pass it "
            "with --backbone-file"
        ) from error
