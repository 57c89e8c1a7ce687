"""Where each result goes in the output folder."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from sceneparse.outputs.photo_copies import copy_suffix

VIDEO_SUFFIXES = frozenset(
    {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts", ".wmv"}
)
CLASSES, AREAS, COCO = "classes.json", "areas.csv", "coco/annotations.json"
RESULT_FOLDERS = ("masks", "overlays", "confidence", "explanations", "labelme", "coco", "frames")


@dataclass(frozen=True)
class Extras:
    """What is written besides masks, overlays and classes.json."""

    confidence: bool = False
    explain: bool = False
    areas: bool = False
    labelme: bool = False
    coco: bool = False
    frames: bool = False  # a mask for each frame of a video


@dataclass(frozen=True)
class Input:
    path: Path
    name: str  # of its results: with forward slashes, and without a suffix

    @property
    def is_video(self) -> bool:
        return self.path.suffix.lower() in VIDEO_SUFFIXES

    @property
    def file_name(self) -> str:
        return self.name + self.path.suffix

    @cached_property
    def copy_name(self) -> str:
        """Of the copy that goes with its polygons."""
        return self.name + copy_suffix(self.path)

    def frame(self, number: int) -> str:
        return f"frames/{self.name}/{number:06}.png"

    def results(self, extras: Extras) -> dict[str, str]:
        """The files to write, by kind, relative to the output folder."""
        if self.is_video:
            return {"overlay": f"overlays/{self.name}.mp4"} | (
                {"frames": self.frame(0)} if extras.frames else {}
            )
        files = {"mask": f"masks/{self.name}.png", "overlay": f"overlays/{self.name}.jpg"}
        if extras.confidence:
            files["confidence"] = f"confidence/{self.name}.png"
        if extras.explain:
            files["explanation"] = f"explanations/{self.name}.jpg"
        # Polygons come with a copy of their photo, so that the folder is a data set as it stands.
        if extras.labelme:
            files |= {"labelme": f"labelme/{self.name}.json", "labelme photo": f"labelme/{self.copy_name}"}
        if extras.coco:
            files["coco photo"] = f"coco/images/{self.copy_name}"
        return files
