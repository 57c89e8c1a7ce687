import csv
from fractions import Fraction

import av
import numpy as np
import pytest
from disks import files_limited_to
from fakes import COLORS, fake_parser
from PIL import Image

from sceneparse.batch import Extras, predict_files
from sceneparse.batch.video_frames import Orientation, read_frames

UNEVEN = [0, 40, 80, 200, 210, 500, 540, 580]  # milliseconds
CORNER = np.pad(np.ones((20, 24), np.uint8), ((0, 28), (0, 40)))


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


def write_corner(path, matrix):
    """One frame of sky with grass in a corner. `matrix` is a display matrix's a, b, c and d."""
    a, b, c, d = (65536 * value for value in matrix)
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 25, {"qp": "0"})
        stream.codec_context.height, stream.codec_context.width = CORNER.shape
        stream.set_display_matrix([a, b, 0, c, d, 0, 0, 0, 2**30])
        frame = av.VideoFrame.from_ndarray(COLORS[CORNER], "rgb24")
        container.mux([*stream.encode(frame), *stream.encode()])
    return path


# With the filters that FFmpeg's own player applies for each.
@pytest.mark.parametrize(
    ("matrix", "filters"),
    [
        ((1, 0, 0, 1), []),
        ((-1, 0, 0, 1), [["hflip"]]),
        ((1, 0, 0, -1), [["vflip"]]),
        ((-1, 0, 0, -1), [["hflip"], ["vflip"]]),
        ((0, 1, -1, 0), [["transpose", "clock"]]),
        ((0, 1, 1, 0), [["transpose", "cclock_flip"]]),
        ((0, -1, 1, 0), [["transpose", "cclock"]]),
        ((0, -1, -1, 0), [["transpose", "clock_flip"]]),
    ],
)
def test_a_turned_or_mirrored_video_comes_out_as_a_player_shows_it(tmp_path, matrix, filters):
    graph = av.filter.Graph()
    start = graph.add_buffer(width=64, height=48, format="gray", time_base=Fraction(1, 25))
    graph.link_nodes(start, *(graph.add(*each) for each in filters), graph.add("buffersink")).configure()
    graph.vpush(av.VideoFrame.from_ndarray(CORNER, "gray"))
    expected = graph.vpull().to_ndarray()

    source, out = write_corner(tmp_path / "clip.mp4", matrix), tmp_path / "out"
    predict_files(fake_parser(), [source], out, Extras(frames=True))
    assert np.array_equal(Image.open(out / "frames" / "clip" / "000000.png"), expected)
    ((_, overlay),) = read_video(out / "overlays" / "clip.mp4")
    above_legend = len(expected) * 3 // 4
    assert np.abs(overlay.astype(int) - COLORS[expected])[:above_legend].mean() < 8
    with av.open(source) as container:
        frame = next(read_frames(container, container.streams.video[0]))
    assert frame.orientation.is_mirrored == (np.linalg.det(np.reshape(matrix, (2, 2))) < 0)


def test_a_mirrored_video_that_version_0_2_only_turned_is_done_again(tmp_path, monkeypatch):
    source, out = write_corner(tmp_path / "clip.mp4", (-1, 0, 0, 1)), tmp_path / "out"
    with monkeypatch.context() as patch:
        patch.setattr("sceneparse.batch.video_frames._orientation", lambda _: Orientation(False, -1, -1))
        predict_files(fake_parser(), [source], out, Extras(frames=True))
    for resumed in (0, 1):
        assert predict_files(fake_parser(), [source], out, Extras(frames=True)).resumed == resumed
    assert np.array_equal(Image.open(out / "frames" / "clip" / "000000.png"), CORNER[:, ::-1])


def test_an_overlay_that_is_cut_short_is_named_and_not_kept(tmp_path):
    source = write_video(tmp_path / "clip.mp4")
    predict_files(fake_parser(), [source], tmp_path / "whole")
    size = (tmp_path / "whole" / "overlays" / "clip.mp4").stat().st_size
    for limit in (size // 2, size - 1):
        with files_limited_to(limit):
            (failure,) = predict_files(fake_parser(), [source], out := tmp_path / str(limit)).failures
        assert failure.startswith(f"{out / 'overlays' / 'clip.mp4'}: cannot write this file")
        assert not list((out / "overlays").iterdir())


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
    monkeypatch.setattr(
        parser, "predict", lambda image, **_: seen.append(image[0, 0].tolist()) or predict(image)
    )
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
