"""What each mask value means."""

from dataclasses import dataclass, field

import numpy as np

from sceneparse.core.classes import UNLABELLED, SceneClass
from sceneparse.data.checks.findings import Findings
from sceneparse.data.labels.mask_encoding import MaskEncoding
from sceneparse.data.labels.masks import Value
from sceneparse.data.scan import Scan


@dataclass
class Legend:
    encoding: MaskEncoding
    named: bool  # False where the classes were found from the masks
    classes: tuple[SceneClass, ...] = ()
    class_indices: dict[Value, int] = field(default_factory=dict)  # UNLABELLED too; unknown values are absent
    decisions: dict[str, str] = field(default_factory=dict)
    findings: Findings = field(default_factory=Findings)
    provisional: bool = False  # whether masks that were not scanned could change it
    instances: bool = False  # whether the values number objects, which are all of one class

    def table(self, scan: Scan) -> np.ndarray:
        """The class index of each of a mask's values, as uint8."""
        return np.array([self.class_indices.get(v, UNLABELLED) for v in self.encoding.values(scan)], np.uint8)

    def decide(self, subject: str, meaning: str, *, tell: str = "") -> None:
        """Record a decision. With `tell`, which says how to change it, training mentions it too."""
        self.decisions[subject] = meaning
        if tell:
            self.findings.note(f"{subject}: taken as {meaning}; {tell}")
