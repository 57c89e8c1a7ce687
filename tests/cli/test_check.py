import numpy as np
import pytest
import typer
from data.made_up import BLUE, RED, bands, folder, photo, write
from PIL import Image
from typer.testing import CliRunner

from sceneparse.cli.check import check
from sceneparse.core.errors import SceneParseError
from sceneparse.outputs.contact_sheet import choose_examples


def run(*arguments):
    """The exit code, and the output with its spacing evened out."""
    app = typer.Typer()
    app.command()(check)
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return result.exit_code, " ".join(result.output.split())


def test_a_good_set_is_described(tmp_path):
    code, text = run(folder(tmp_path, bands(0, 1, 1, 255), classes="[bold]sky[/x] :smile:\nroad"))
    assert code == 0
    assert "Layout image and mask folders Images 1 with labels Sizes 16×12" in text
    assert "Value 255 unlabelled" in text and "[bold]sky[/x] :smile:" in text
    assert "1 road #80648c 1 50.0% (unlabelled) 25.0%" in text


def test_every_problem_is_listed_at_once(tmp_path):
    folder(tmp_path, bands(0, 1), bands(0, 9), bands(0), bands(0), classes="sky\nroad\ncow")
    files = {"images/c.png": b"x", "masks/c.png": b"y", "images/d.png": photo(size=(5, 5))}
    code, text = run(write(tmp_path, {**files, "images/e.png": photo(), "masks/f.png": bands(0)}))
    assert code == 1 and "4 problems" in text
    assert text.count("c.png: not an image") == 2
    for words in (
        "b.png: no class has the value 9",
        "d.png: the labels",
        "e.png: no labels",
        "f.png",
        "'cow'",
    ):
        assert words in text


def test_a_set_with_no_readable_file_is_still_reported(tmp_path):
    code, text = run(
        write(tmp_path, {"images/a.png": b"", "masks/a.png": b""}), "--sheet", tmp_path / "s.png"
    )
    assert code == 1 and "2 problems" in text


def test_a_resized_copy_in_the_test_list_is_found(tmp_path):
    scenes = [
        Image.fromarray(photo(seed, (4, 4))).resize((96, 96), Image.Resampling.BICUBIC) for seed in (0, 1)
    ]
    for name, image in {"a.png": scenes[0], "b.jpg": scenes[0].resize((64, 64)), "c.png": scenes[1]}.items():
        write(tmp_path, {f"images/{name}": image, f"masks/{name[0]}.png": np.tri(image.width, dtype="u1")})
    write(tmp_path, {"fit.txt": "a", "score.txt": "b\nc"})
    code, text = run(tmp_path, "--split", tmp_path / "fit.txt", "--split", tmp_path / "score.txt")
    assert code == 0 and "c.png" not in text
    assert "a.png = images/b.jpg: the same photo in fit and score" in text


def test_the_decision_on_outside_pixels_is_printed(tmp_path):
    shapes = [{"label": n, "shape_type": "rectangle", "points": [[0, y], [2, y]]} for y, n in enumerate("ab")]
    write(tmp_path, {"a.png": photo(), "a.json": {"shapes": shapes}})
    assert run(tmp_path)[0] == 1
    code, text = run(tmp_path, "--outside", "unlabelled")
    assert code == 0 and "Outside the shapes unlabelled" in text


@pytest.mark.parametrize("name", ["sheet.png", "sheet.jpg"])
def test_the_contact_sheet_shows_the_classes_and_replaces_only_itself(tmp_path, name):
    data = folder(tmp_path / "data", bands(RED, BLUE))
    write(data, {"images/a.png": bands(100)})
    for _ in range(2):
        assert run(data, "--sheet", tmp_path / name)[0] == 0
    with Image.open(tmp_path / name) as sheet:
        shown = [sheet.getpixel((100, y)) for y in (100, 220)]
    np.testing.assert_allclose(shown, [(150, 50, 50), (50, 50, 150)], atol=3)
    with pytest.raises(SceneParseError, match="not a contact sheet"):
        run(data, "--sheet", data / "masks/a.png")


def test_the_sheet_includes_rare_classes():
    counts = np.zeros((100, 2), int)
    counts[:, 0], counts[37, 1] = 50, 1
    assert choose_examples(counts, 3) == [0, 37, 99]


@pytest.mark.parametrize("mask", [bands(0, 9), bands(0, 1)[:6], b"damaged"], ids=["value", "size", "damaged"])
def test_a_problem_names_three_files_and_a_count(tmp_path, mask):
    for seed in range(8):
        write(tmp_path, {f"images/{seed}.png": photo(seed), f"masks/{seed}.png": mask})
    write(tmp_path, {"classes.txt": "sky\nroad"})
    brief, whole = run(tmp_path)[1], run(tmp_path, "--all")[1]
    assert brief.count(str(tmp_path / "masks")) == 3 and "and 5 more" in brief
    assert whole.count(str(tmp_path / "masks")) == 8 and "more" not in whole


def test_many_copies_of_a_photo_do_not_fill_one_line(tmp_path):
    for name in range(30):
        write(tmp_path, {f"images/{name}.png": photo(), f"masks/{name}.png": bands(0, 1)})
    assert "and 19 more" in run(tmp_path)[1]
