import os
import tempfile
from pathlib import Path

import pytest

from chesseval.runs import jit
from chesseval.runs.caches import cache_folder


@pytest.fixture
def private(tmp_path, monkeypatch):
    """The temporary cache of a user whose home even root cannot write."""
    monkeypatch.setenv("HOME", f"{os.devnull}/home")
    for name in "XDG_CACHE_HOME", "NUMBA_CACHE_DIR":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path / f"chesseval-{os.geteuid()}"


def compile_increment(monkeypatch):
    def increment(number):
        return number + 1

    increment.__module__ = jit.__name__
    monkeypatch.setitem(globals(), "__name__", jit.__name__)  # Numba imports it to load the cache.
    function = jit.compiled(increment)
    assert function(1) == 2
    return function.stats


def test_the_home_comes_first(private, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    assert cache_folder("code").is_relative_to(tmp_path / "home")
    assert not private.exists()


def test_without_a_home_code_is_still_compiled_only_once(private, monkeypatch):
    assert Path(compile_increment(monkeypatch).cache_path).is_relative_to(private)
    assert compile_increment(monkeypatch).cache_hits
    assert private.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("fault", ["open", "link", "in an open folder", "another's"])
def test_a_folder_that_others_can_change_is_not_used(private, tmp_path, monkeypatch, fault):
    if fault == "open":
        private.mkdir()
        private.chmod(0o777)
    elif fault == "link":
        private.symlink_to(tempfile.mkdtemp())
    elif fault == "in an open folder":
        tmp_path.chmod(0o777)
    else:
        another = os.geteuid() + 1
        monkeypatch.setattr(os, "geteuid", lambda: another)
    assert cache_folder("code") is None
    assert compile_increment(monkeypatch).cache_path is None
