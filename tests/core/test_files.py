import errno
import os
import pickle
import re
import time

import numpy as np
import pytest
from disks import another_process, files_limited_to, hidden_files, kill_while_writing
from fakes import CLASSES, fake_parser
from filelock import FileLock

from sceneparse import SceneParseError
from sceneparse.core.files import WriteError, replacing
from sceneparse.outputs.contact_sheet import write_contact_sheet


def write(path, text="ours"):
    with replacing(path) as partial:
        partial.write_text(text)


def write_sheet(path):
    image = np.random.default_rng(0).integers(256, size=(20, 30, 3), dtype=np.uint8)
    write_contact_sheet(path, [("a", image, image[..., 0] % 3)], CLASSES)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("model.safetensors", lambda path: fake_parser().save(path, overwrite=True)),
        ("sheet.jpg", write_sheet),
        ("sheet.png", write_sheet),
    ],
)
def test_a_disk_that_fills_at_the_last_byte_is_named_and_the_old_file_stays(tmp_path, name, save):
    save(path := tmp_path / name)
    before = path.read_bytes()
    with (
        pytest.raises(SceneParseError, match=f"^{re.escape(str(path))}: cannot write .* free some space"),
        files_limited_to(len(before) - 1),
    ):
        save(path)
    assert (path.read_bytes(), hidden_files(tmp_path)) == (before, [])


def test_a_folder_that_cannot_be_made_is_named_and_is_still_an_os_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match=r"a\.txt: cannot write this file") as raised:
        write(tmp_path / "file" / "a.txt")
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_only_the_files_own_errors_are_put_down_to_it(tmp_path):
    with pytest.raises(FileNotFoundError), replacing(tmp_path / "a.txt"):
        (tmp_path / "input").read_bytes()
    with pytest.raises(WriteError, match=r"inner\.txt"), replacing(tmp_path / "a.txt"), files_limited_to(1):
        write(tmp_path / "inner.txt")


def test_the_next_write_clears_what_a_kill_left_and_spares_a_live_write(tmp_path):
    with another_process(tmp_path / "live.html") as live:
        of_the_live = hidden_files(tmp_path)
        for name in of_the_live:
            os.utime(tmp_path / name, (0, 0))
        kill_while_writing(tmp_path / "model.safetensors", tmp_path / "no suffix")
        assert len(hidden_files(tmp_path)) == 6
        fake_parser().save(tmp_path / "model.safetensors")
        assert hidden_files(tmp_path) == of_the_live
    assert (live.returncode, (tmp_path / "live.html").read_text()) == (0, "theirs")
    assert hidden_files(tmp_path) == []


def test_files_without_a_lock_go_by_age_and_the_users_stay(tmp_path):
    theirs = [".notes.partial.png", ".0123456789ab.partial.png.bak", "0123456789ab.partial.png"]
    for name in [*theirs, ".0123456789ab.partial.png"]:
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (time.time() - 100,) * 2)
    for name in (".ba9876543210.partial.png", ".aaaaaaaaaaaa.partial-lock"):
        (tmp_path / name).touch()
    write(tmp_path / "a")
    assert {path.name for path in tmp_path.iterdir()} == {*theirs, ".ba9876543210.partial.png", "a"}


def test_a_file_system_without_locks_is_written_to_and_its_live_writes_are_spared(tmp_path, monkeypatch):
    def refuse(lock, **_):
        os.close(os.open(lock.lock_file, os.O_CREAT))
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(FileLock, "acquire", refuse)
    with replacing(tmp_path / "a") as partial:
        partial.write_text("first")
        write(tmp_path / "b", "second")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "first", "b": "second"}
