"""What every method's fitting is given, and what it gives back."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from torch import Tensor, as_tensor, nn

from sceneparse.methods.earlier_model import EarlierModel
from sceneparse.methods.settings import ModelSettings, TrainingSettings
from sceneparse.training.examples import Examples
from sceneparse.training.optimizers import OptimizerSettings
from sceneparse.training.scores import Scores
from sceneparse.training.trainer import StageBudget, Trainer

_VALIDATION_SECONDS = 15


@dataclass(frozen=True)
class TrainingContext:
    trainer: Trainer
    method: str
    examples: Examples
    validation: Examples | None
    steps: int | None
    earlier: EarlierModel | None
    backbone_file: Path | None

    @property
    def classes(self) -> int:
        return len(self.examples.dataset.classes)

    def tensor(self, array: np.ndarray) -> Tensor:
        return as_tensor(array, device=self.trainer.device)

    def budget(
        self, share: float, *, per_image: float, fewest: int, most: int, patience: float
    ) -> StageBudget:
        """Steps in proportion to the data; with time to spare, up to `patience` times as many."""
        usual = int(np.clip(per_image * len(self.examples), fewest, most))
        unclipped = max(fewest, per_image * len(self.examples))
        return StageBudget(share, self.steps or usual, int(patience * unclipped))

    def share_leaving(self, seconds: float, *, least: float) -> float:
        """The share of the time left that leaves `seconds` for what follows, but at least `least`."""
        return max(least, 1 - seconds / max(self.trainer.seconds_left, 1))

    def last_share(self, least: float) -> float:
        """The share for a last stage, which leaves some time for validation."""
        return 1.0 if self.validation is None else self.share_leaving(_VALIDATION_SECONDS, least=least)


@dataclass(frozen=True)
class Fitted:
    settings: ModelSettings
    network: nn.ModuleDict
    # Scores on the held-back images, and how many of them there was time for.
    validation: tuple[Scores, int] | None


def pixel_optimizer(
    settings: TrainingSettings, *, soap: float, muon: float, adamw: float, sgd: float
) -> OptimizerSettings:
    """The settings' optimiser, at their rate or else at the usual one for this kind of network."""
    usual = {"soap": soap, "muon": muon, "adamw": adamw, "sgd": sgd}[settings.optimizer]
    return OptimizerSettings(settings.optimizer, settings.learning_rate or usual)
