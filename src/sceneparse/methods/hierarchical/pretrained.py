"""A backbone with its published weights: from a file, Hugging Face's cache, or a download."""

from contextlib import suppress
from pathlib import Path

from torch import nn

from sceneparse.core.errors import SceneParseError
from sceneparse.core.progress import Progress
from sceneparse.methods.hierarchical.network import backbone_config, feature_network
from sceneparse.methods.hierarchical.settings import HierarchicalSettings

_WEIGHTS = "model.safetensors"


def pretrained_features(settings: HierarchicalSettings, file: Path | None, progress: Progress) -> nn.Module:
    config = backbone_config(settings.backbone)
    if not (file or config.has_weights):
        raise SceneParseError(
            f"timm has no weights for '{settings.backbone}'; pass some with --backbone-file"
        )
    repository = config.hf_hub_id
    try:
        weights = file or (repository and _cached(repository))
        if not weights:
            progress.say(f"Downloading {repository or config.url}, once.")
            if repository:
                _check_hub(repository)
        # timm would take any file for JAX's if the published one was.
        source = {"file": str(weights), "custom_load": Path(weights).suffix == ".npz"} if weights else None
        return feature_network(settings, pretrained=True, pretrained_cfg_overlay=source)
    except SceneParseError:
        raise
    except Exception as error:  # The hub, HTTP and checkpoint libraries share no base class.
        cause = next(iter(str(error).splitlines()), type(error).__name__)
        if file:
            raise SceneParseError(f"{file}: not weights for '{settings.backbone}' ({cause})") from error
        published = f"{_WEIGHTS} from https://huggingface.co/{repository}" if repository else config.url
        raise SceneParseError(
            f"could not get '{settings.backbone}' ({cause}). Check the connection, or download "
            f"{published} elsewhere and pass it with --backbone-file"
        ) from error


def _cached(repository: str) -> str | None:
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(repository, _WEIGHTS)
    return path if isinstance(path, str) else None


def _check_hub(repository: str) -> None:
    """Ask once. A download would try again for most of a minute, in silence."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError

    with suppress(EntryNotFoundError):  # timm knows what other file to take
        get_hf_file_metadata(hf_hub_url(repository, _WEIGHTS), timeout=constants.HF_HUB_ETAG_TIMEOUT)
