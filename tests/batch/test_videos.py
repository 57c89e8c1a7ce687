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


def write_video(path, codec="libx264", times=UNEVEN, size=(48, 64), rotation=0, title=""):
    with av.open(path, "w") as container:
        if title:
            container.metadata["title"] = title
        stream = container.add_stream(codec, 25)
        stream.codec_context.height, stream.codec_context.width = size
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
    source = write_video(tmp_path / "clip.mov", rotation=-90)
    predict_files(fake_parser(), [source], tmp_path / "out", Extras(frames=True))
    mask = np.asarray(Image.open(tmp_path / "out" / "frames" / "clip" / "000003.png"))
    assert np.array_equal(mask, np.rot90(labels_at(3, (48, 64)), -1))


def test_an_unknown_codec_is_reported(tmp_path):
    source = write_video(tmp_path / "clip.avi", "mpeg4", range(8))
    source.write_bytes(source.read_bytes().replace(b"FMP4", b"QQQQ"))
    (failure,) = predict_files(fake_parser(), [source], tmp_path / "out").failures
    assert failure.startswith(f"{source}: cannot convert this video")


def test_a_title_that_is_not_utf_8_does_no_harm(tmp_path):
    source = write_video(tmp_path / "clip.mov", title="cafe noir")
    source.write_bytes(source.read_bytes().replace(b"cafe noir", "café noir".encode("latin-1")))
    assert predict_files(fake_parser(), [source], tmp_path / "out").labelled == 1


def test_hd_colours_are_decoded_with_their_own_matrix(tmp_path, monkeypatch):
    red, bt709 = (63, 102, 240), 1  # as Y, Cb and Cr; the older matrix makes (233, 0, 2) of it
    with av.open(tmp_path / "clip.mkv", "w") as container:
        stream = container.add_stream("ffv1", 25)
        codec = stream.codec_context
        codec.height, codec.width, codec.pix_fmt, codec.colorspace = 48, 64, "yuv444p", bt709
        frame = av.VideoFrame.from_ndarray(np.stack([np.full((48, 64), v, np.uint8) for v in red]), "yuv444p")
        frame.colorspace = bt709
        container.mux([*stream.encode(frame), *stream.encode()])
    parser, seen = fake_parser(), []
    predict = parser.predict
    monkeypatch.setattr(parser, "predict", lambda image: seen.append(image[0, 0].tolist()) or predict(image))
    predict_files(parser, [tmp_path / "clip.mkv"], tmp_path / "out")
    assert seen == [pytest.approx([255, 0, 0], abs=2)]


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
