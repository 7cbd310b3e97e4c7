import os

import pytest

from pagehook.system.files import read_ahead, replace_file
from support import tree


@pytest.mark.parametrize("durable", [False, True])
def test_only_a_durable_write_syncs_the_file_and_each_new_folder(tmp_path, monkeypatch, durable):
    synced, file = [], tmp_path / "a/b/file"
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    replace_file(str(file), b"new", durable=durable)
    assert tree(tmp_path) == {"a/b/file": b"new"}
    expected = [tmp_path, tmp_path / "a", file, file.parent] if durable else []
    assert synced == [path.stat().st_ino for path in expected]


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(IsADirectoryError):
        replace_file(str(tmp_path / "folder"), b"new")
    assert tree(tmp_path) == {}


def test_reading_ahead_neither_waits_for_a_pipe_nor_minds_what_is_missing(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "file").write_bytes(b"text")
    before = os.listdir("/dev/fd")
    read_ahead(f"{tmp_path}/{name}" for name in ("pipe", "missing", "file", ""))
    assert os.listdir("/dev/fd") == before
