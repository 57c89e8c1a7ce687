"""Runs the commands of docs/guide.md on made-up photos, with a method that needs no download."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from fakes import CLASSES
from PIL import Image
from scenes import NAMES, scenes

import sceneparse
from sceneparse.cli import main
from sceneparse.outputs.labelme import write_labelme
from sceneparse.outputs.polygons import find_polygons

GUIDE = Path(__file__).parents[2] / "docs" / "guide.md"


def test_the_guide(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for first, folder in ((0, Path("labelled")), (10, Path("test")), (20, Path("photos"))):
        folder.mkdir()
        for number, (image, labels) in enumerate(scenes(2, first), first):
            Image.fromarray(image).save(folder / f"{number}.png")
            if folder.name != "photos":
                polygons = find_polygons(labels)
                write_labelme(folder / f"{number}.json", polygons, CLASSES, f"{number}.png", labels.shape)

    for line in "".join(re.findall(r"```sh\n(.*?)```", GUIDE.read_text("utf-8"), re.DOTALL)).splitlines():
        words = shlex.split(re.sub(r"--time \d+", "--method cnn1 --steps 2", line))
        if words[:2] == ["cp", "-r"]:
            shutil.copytree(*words[2:])
            continue
        assert words[0] == "sceneparse"
        monkeypatch.setattr(sys, "argv", words)
        with pytest.raises(SystemExit) as stopped:
            main()
        assert stopped.value.code == 0, line

    second = sceneparse.load("second.safetensors")
    assert sorted(each.name for each in second.classes) == sorted(NAMES)
    assert second.model.training["images"] == 4
    assert "What to label next" in Path("second.html").read_text("utf-8")
