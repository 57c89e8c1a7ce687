"""What training needs to know of a model that it goes on from."""

from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from sceneparse.core.classes import SceneClass


class EarlierModel(Protocol):
    @property
    def method(self) -> str: ...
    @property
    def settings(self) -> Mapping[str, Any]: ...
    @property
    def classes(self) -> tuple[SceneClass, ...]: ...
    @property
    def training(self) -> Mapping[str, Any]: ...
    @property
    def weights(self) -> Mapping[str, np.ndarray]: ...
