"""The recurrent pipeline's settings."""

from dataclasses import dataclass
from typing import Literal

from sceneparse.methods.settings import ModelSettings, TrainingSettings


@dataclass(frozen=True)
class RecurrentSettings(ModelSettings):
    layout: Literal["cnn1", "rcnn2", "rcnn3"] = "rcnn3"
    instances: Literal[1, 2, 3] = 3
    first_width: int = 25
    second_width: int = 50
    # What an instance hands to the next: its scores, as in the paper, or their softmax.
    feedback: Literal["scores", "softmax"] = "scores"
    padding: Literal["grey", "magenta"] = "grey"


@dataclass(frozen=True)
class RecurrentTraining(TrainingSettings):
    balance: float = 0.15
    optimizer: Literal["soap", "muon", "adamw", "sgd"] = "soap"
    # Each instance's loss counts this much of the next one's. 1 is the paper's plain sum.
    earlier_weight: float = 1.0
    # Descend on one instance's loss a step, drawn at random, in place of their sum.
    alternate: bool = False
