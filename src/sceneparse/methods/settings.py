"""The settings that every method has. docs/methods.md explains each."""

from dataclasses import asdict, dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class ModelSettings:
    """What a model is: all that predicting reads. A new field's default must leave older models unchanged."""

    # The image area that the model works at. 0 takes it from the data.
    working_pixels: int = 0
    # Above 0, images keep their own resolution and are cut into squares with this side.
    tile: int = 0
    # The 16-bit value that counts as white. 0 where the data was 8-bit.
    white_level: int = 0


@dataclass(frozen=True)
class TrainingSettings:
    """How a model is trained. Predicting reads none of these."""

    # Classes are weighted by frequency^−balance: 0 favours pixel accuracy, 1 class accuracy.
    balance: float = 0.0
    optimizer: Literal["soap", "muon", "adamw", "sgd"] = "muon"
    # For the network that sees pixels. 0 takes the optimiser's usual rate.
    learning_rate: float = 0.0


@dataclass(frozen=True)
class MethodSettings:
    model: ModelSettings
    training: TrainingSettings

    def by_name(self) -> dict[str, Any]:
        """As `--set` and the model file have them."""
        return asdict(self.model) | asdict(self.training)
