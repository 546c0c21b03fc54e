import os
import re
from pathlib import Path

import pytest

from chesseval.errors import ChessevalError
from chesseval.runs.outputs import OutputFile


def output(path, *inputs, force=False):
    return OutputFile(path, "`it`", lambda file: file.read_bytes() == b"ours", inputs, force)


@pytest.fixture(params=["whole", "growing"])
def opened(request):
    def opened(*arguments, **options):
        file = output(*arguments, **options)
        return file.whole() if request.param == "whole" else file.growing(lambda _: None)

    return opened


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("old", "force"), [(None, False), (b"", False), (b"ours", False), (b"mine", True)]
)
def test_what_may_be_replaced(opened, tmp_path, old, force):
    if old is not None:
        (tmp_path / "out").write_bytes(old)
    with opened(tmp_path / "out", force=force) as file:
        file.write(b"new")
    assert contents(tmp_path) == {"out": b"new"}


@pytest.mark.parametrize(
    ("old", "mode", "cause"), [(b"mine", 0o644, "did not write"), (b"ours", 0o444, "read-only")]
)
def test_any_other_file_is_refused_before_the_work(opened, tmp_path, old, mode, cause):
    (tmp_path / "out").write_bytes(old)
    (tmp_path / "out").chmod(mode)
    with pytest.raises(ChessevalError, match=f"{cause}.*--force"), opened(tmp_path / "out"):
        pytest.fail("the work began")
    assert contents(tmp_path) == {"out": old}


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize(("read", "old"), [("in/a/b", b"ours"), ("in", b"data"), ("in", b"")])
def test_an_input_is_refused_even_by_force(opened, tmp_path, link, read, old):
    path = source = tmp_path / "in/a/b"
    source.parent.mkdir(parents=True)
    source.write_bytes(old)
    if link:
        link(source, path := tmp_path / "link")
    with (
        pytest.raises(ChessevalError, match="would overwrite"),
        opened(path, tmp_path / read, force=True),
    ):
        pytest.fail("the work began")
    assert source.read_bytes() == old


def test_output_may_be_kept_in_an_inputs_folder(opened, tmp_path):
    for text in (b"ours", b"again"):
        with opened(tmp_path / "out", tmp_path) as file:
            file.write(text)
    assert contents(tmp_path) == {"out": b"again"}


@pytest.mark.parametrize("name", [".", "file/out", "loop"])
def test_a_path_that_cannot_be_written_is_named(opened, tmp_path, name):
    (tmp_path / "file").touch()
    (tmp_path / "loop").symlink_to("loop")
    path = tmp_path / name
    with pytest.raises(ChessevalError, match=re.escape(str(path))), opened(path, force=True):
        pytest.fail("the work began")


@pytest.mark.parametrize("old", [{}, {"out": b"ours"}])
def test_a_failure_before_any_output_changes_nothing(opened, tmp_path, old):
    for name, text in old.items():
        (tmp_path / name).write_bytes(text)
    with pytest.raises(KeyboardInterrupt), opened(tmp_path / "out"):
        raise KeyboardInterrupt
    assert contents(tmp_path) == old


def test_interrupted_work_is_kept_and_never_over_anything(tmp_path):
    announced = []
    for text in (b"ours", b"second", b"third"):
        with (
            pytest.raises(KeyboardInterrupt),
            output(tmp_path / "a.pgn").growing(announced.append) as file,
        ):
            file.write(text)
            raise KeyboardInterrupt
    kept = {"a.unfinished.pgn": b"second", "a.unfinished2.pgn": b"third"}
    assert contents(tmp_path) == {"a.pgn": b"ours"} | kept
    assert [path.name for path in announced] == list(kept)


def test_a_file_that_the_user_edits_meanwhile_stays(opened, tmp_path):
    (tmp_path / "a.pgn").write_bytes(b"ours")
    with pytest.raises(ChessevalError, match=r"a\.new\.pgn"), opened(tmp_path / "a.pgn") as file:
        file.write(b"new")
        (tmp_path / "a.pgn").write_bytes(b"ours, with notes")
    assert contents(tmp_path) == {"a.pgn": b"ours, with notes", "a.new.pgn": b"new"}


def test_a_link_is_written_through(opened, tmp_path):
    (tmp_path / "link").symlink_to("target")
    for text in (b"ours", b"again"):
        with opened(tmp_path / "link") as file:
            file.write(text)
    assert (tmp_path / "link").is_symlink()
    assert contents(tmp_path) == {"link": b"again", "target": b"again"}


def test_a_pipe_is_written_to(opened, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    with opened(tmp_path / "pipe") as file:
        file.write(b"through")
    assert os.read(reader, 100) == b"through"
    os.close(reader)


def test_standard_output_is_added_to_even_where_it_is_a_file(opened, capfd):
    os.write(1, b"before ")
    with opened(Path("/dev/stdout")) as file:
        file.write(b"games")
    os.write(1, b" after")
    assert capfd.readouterr().out == "before games after"
