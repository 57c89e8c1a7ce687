import csv
from fractions import Fraction

import av
import numpy as np
import pytest
from fakes import COLORS, fake_parser
from PIL import Image

from sceneparse.batch import Extras, predict_files

UNEVEN = [0, 40, 80, 200, 210, 500, 540, 580]  # milliseconds


def labels_at(number, size):
    """Grass rises by four rows a frame."""
    labels = np.zeros(size, np.uint8)
    labels[-4 * (number + 1) :] = 1
    return labels


def write_video(path, codec="libx264", times=UNEVEN, size=(48, 64), rotation=0):
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 25)
        stream.height, stream.width = size
        stream.codec_context.time_base = Fraction(1, 1000 if times is UNEVEN else 25)
        if rotation:
            stream.set_display_rotation(rotation)
        for number, time in enumerate(times):
            frame = av.VideoFrame.from_ndarray(COLORS[labels_at(number, size)], "rgb24")
            frame.pts, frame.time_base = time, stream.codec_context.time_base
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def read_video(path):
    with av.open(path) as container:
        return [(frame.time, frame.to_ndarray(format="rgb24")) for frame in container.decode(video=0)]


@pytest.mark.parametrize(
    ("name", "codec", "times", "size"),
    [
        ("clip.mp4", "libx264", UNEVEN, (48, 64)),
        ("odd: size.mkv", "ffv1", UNEVEN, (47, 63)),
        ("clip.avi", "mpeg4", range(8), (48, 64)),
    ],
)
def test_every_frame_keeps_its_time_and_gets_its_own_mask(tmp_path, name, codec, times, size):
    source, out = write_video(tmp_path / name, codec, times, size), tmp_path / "out"
    assert not predict_files(fake_parser(), [source], out, Extras(frames=True, areas=True)).failures

    frames = read_video(out / "overlays" / f"{source.stem}.mp4")
    assert [time for time, _ in frames] == pytest.approx([time for time, _ in read_video(source)])
    assert len(frames) == 8
    assert np.abs(frames[-1][1][[4, 26], 30].astype(int) - COLORS[:2]).max() < 12
    with (out / "areas.csv").open() as file:
        rows = list(csv.DictReader(file))
    for number, row in enumerate(rows):
        mask = np.asarray(Image.open(out / "frames" / source.stem / f"{number:06}.png"))
        assert (mask == labels_at(number, size)).mean() > 0.97
        assert (row["image"], int(row["frame"]), int(row["grass"])) == (name, number, (mask == 1).sum())
    assert len(rows) == 8


def test_a_phone_held_upright_gives_upright_masks(tmp_path):
    if not hasattr(av.VideoStream, "set_display_rotation"):
        pytest.skip("this PyAV cannot write a rotation")
    source = write_video(tmp_path / "clip.mov", rotation=-90)
    predict_files(fake_parser(), [source], tmp_path / "out", Extras(frames=True))
    mask = np.asarray(Image.open(tmp_path / "out" / "frames" / "clip" / "000003.png"))
    assert np.array_equal(mask, np.rot90(labels_at(3, (48, 64)), -1))


def test_a_folder_with_a_good_video_a_bad_one_and_a_photo_of_the_same_name(tmp_path):
    (folder := tmp_path / "in").mkdir()
    whole = write_video(folder / "a.mp4").read_bytes()
    (folder / "cut.mp4").write_bytes(whole[: len(whole) // 3])
    (folder / "empty.mov").touch()
    Image.new("RGB", (8, 8)).save(folder / "a.jpg")
    for resumed in (0, 2):
        summary = predict_files(fake_parser(), [folder], tmp_path / "out")
        assert (summary.labelled, summary.resumed) == (2, resumed)
        assert [line.partition(": ")[0] for line in summary.failures] == [
            str(folder / name) for name in ("cut.mp4", "empty.mov")
        ]
        assert sorted(path.name for path in (tmp_path / "out" / "overlays").iterdir()) == ["a.jpg", "a.mp4"]
