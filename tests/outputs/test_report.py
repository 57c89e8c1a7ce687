import html
import json
import os
import re
import shutil
import subprocess

import numpy as np
import pytest
from fakes import CLASSES, COLORS, fake_parser, rings
from scenes import write_folder

from sceneparse import SceneClass, SceneParseError, evaluate
from sceneparse.api.report import report_on

BALL = "<b>ball</b>&" + "w" * 80
WORST = "&lt;worst"

# Loads the report at a phone's width and a desktop's, and notes what the browser made of it.
PROBE = """<body><script>
for (const width of [360, 1280]) {
  const frame = Object.assign(document.createElement("iframe"), {width, srcdoc: PAGE});
  frame.onload = () => {
    const page = frame.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
    document.body.appendChild(document.createElement("pre")).textContent = JSON.stringify({
      overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
      pictures: all("img").map((each) => each.naturalWidth),
      classes: all("#classes tbody th").map((each) => each.textContent),
      first: all("h3")[0].textContent,
      curves: all("polyline").length,
    });
  };
  document.body.appendChild(frame);
}
</script>"""


@pytest.fixture
def report(tmp_path):
    """Three images. In the second, the whole ball has the colour of grass."""
    classes = (*CLASSES[:2], SceneClass(2, BALL, CLASSES[2].color))
    examples = [(colors[rings()], rings()) for colors in (COLORS, COLORS[[0, 1, 1]], COLORS)]
    data = write_folder(tmp_path / "data", examples, [each.name for each in classes])
    for part in ("images", "masks"):
        (data / part / "scene1.png").rename(data / part / f"{WORST}.png")
    stages = [{"name": "Training", "steps": 2}]
    parser = fake_parser(classes, training={"class_pixels": [60, 38, 2], "stages": stages})
    scores = evaluate(parser, data)

    def write(name="report.html", curve=([0, 2.0], [1, 0.5])):
        stages[0]["curve"] = curve
        report_on(parser, scores, tmp_path / name)
        return (tmp_path / name).read_text("utf-8")

    return write


def test_the_advice_names_the_weakest_class_its_rival_and_the_worst_image(report):
    advice = [html.unescape(re.sub("<.*?>", "", item)) for item in re.findall("<li>(.*?)</li>", report())]
    assert advice[0] == (
        f"More of {BALL}: its IoU is 66.7%, and it has 2.0% of the training labels. "
        "33.3% of it is taken for grass, so choose photos that show both."
    )
    assert advice[-1].startswith(f"Photos like the worst ones: {WORST},")


def test_the_page_needs_no_other_file(report):
    assert set(re.findall(r'(?:src|href)="(.{11})', report())) == {"data:image/"}


def test_only_an_earlier_report_is_replaced(report, tmp_path):
    assert report() == report()
    (tmp_path / "mine.html").write_text("<!DOCTYPE html>")
    with pytest.raises(SceneParseError, match=r"mine\.html: exists"):
        report("mine.html")


def test_curves_with_little_to_draw(report):
    assert "<svg" not in report(curve=[]) + report(curve=[[1, float("nan")]])
    assert 'points="40.0,148.0 "' in report(curve=[[3, 0]])


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_in_a_browser_names_stay_text_and_nothing_overflows(report, tmp_path):
    probe = tmp_path / "probe.html"
    probe.write_text(PROBE.replace("PAGE", json.dumps(report()).replace("<", r"\u003c")))
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    flags += "--disable-component-update --disable-sync --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags.split(), f"--user-data-dir={tmp_path / 'profile'}", probe.as_uri()]
    page = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    seen = [json.loads(html.unescape(found)) for found in re.findall("<pre>(.*?)</pre>", page)]
    expected = {
        "overflow": 0,
        "pictures": [80] * 12,
        "classes": ["sky", "grass", BALL],
        "first": f"{WORST}: mean IoU {(1 + np.sum(rings() == 1) / np.sum(rings() > 0)) / 3:.1%}",
        "curves": 1,
    }
    assert seen == [expected, expected]
