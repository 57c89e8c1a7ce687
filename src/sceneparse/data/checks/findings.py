"""What the checks have to tell the user."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from sceneparse.core.errors import SceneParseError
from sceneparse.core.text import count, some


@dataclass(frozen=True)
class Finding:
    """What was found and what to do about it, and the files or classes that it concerns."""

    text: str
    subjects: Sequence[str] = ()

    def __str__(self) -> str:
        return f"{some(self.subjects, 3)}: {self.text}" if self.subjects else self.text

    @property
    def kind(self) -> object:
        """Equal for findings about one file each that end with the same advice."""
        return id(self) if self.subjects else re.split("[;:] ", self.text)[-1]


@dataclass
class Findings:
    problems: list[Finding] = field(default_factory=list)  # these would make a model wrong
    notes: list[Finding] = field(default_factory=list)

    def problem(self, text: str, subjects: Sequence[str] | None = None) -> None:
        """Add a problem, unless it comes with a list of subjects and that is empty."""
        if subjects is None or subjects:
            self.problems.append(Finding(text, subjects or ()))

    def note(self, text: str, subjects: Sequence[str] | None = None) -> None:
        if subjects is None or subjects:
            self.notes.append(Finding(text, subjects or ()))

    def extend(self, other: "Findings") -> None:
        self.problems += other.problems
        self.notes += other.notes

    def shorten_notes(self, folder: str) -> None:
        """Drop the data folder from the paths that notes list."""
        start = re.compile(f"(^| = ){re.escape(folder)}")
        self.notes = [Finding(n.text, [start.sub(r"\1", s) for s in n.subjects]) for n in self.notes]

    def raise_problems(self) -> None:
        if self.problems:
            first, *rest = self.problems
            more = f" ({count(len(rest), 'more problem')}: 'sceneparse check' lists all)" if rest else ""
            raise SceneParseError(f"{first}{more}")
