import errno
import json
import os
import pickle
import random
import shutil
import time
from pathlib import Path

import pytest

from chesseval.errors import ChessevalError
from chesseval.runs.store import MANIFEST, RunStore
from chesseval.runs.units import Unit

UNIT = Unit("pair", {"opening": 7, "players": ["baseline", "stockfish:1800"]})


@pytest.fixture
def store(tmp_path):
    return RunStore(tmp_path / "store")


def put(store, text="1-0", unit=UNIT):
    with store.write(unit) as folder:
        (folder / "games").mkdir()
        (folder / "games" / "result").write_text(text)


def get(store, unit=UNIT):
    return (store.find(unit) / "games" / "result").read_text()


def files_in(store):
    return [path for path in store.root.rglob("*") if path.is_file()]


def test_a_key_depends_on_the_kind_and_the_spec_but_not_on_their_spelling():
    unit = Unit("pair", {"a": 1, "b": [2, 3]})
    assert {unit} == {Unit("pair", {"b": (2, 3), "a": 1})}
    others = [Unit("game", unit.spec), Unit("pair", {"a": "1", "b": [2, 3]}), Unit("pair", {})]
    assert len({unit.key, *(other.key for other in others)}) == 4


def test_a_kind_cannot_leave_the_store():
    with pytest.raises(ValueError, match="folder"):
        Unit("../pair", {})


def test_a_unit_exists_from_the_end_of_its_block_until_it_is_discarded(store):
    with store.write(UNIT) as folder:
        (folder / "result").write_text("1-0")
        assert store.find(UNIT) is None
    assert store.find(UNIT) == store.folder(UNIT)
    store.discard(UNIT)
    store.discard(UNIT)
    assert store.find(UNIT) is None
    assert files_in(store) == []


def test_a_pickled_store_is_the_same_from_any_working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store = RunStore("store")
    put(store)
    monkeypatch.chdir(store.root)
    assert get(pickle.loads(pickle.dumps(store))) == "1-0"


def test_the_first_of_two_racers_wins(store):
    with store.write(UNIT) as slower:
        (slower / "other").write_text("0-1")
        put(store)
    assert get(store) == "1-0"
    assert len(files_in(store)) == 2


DAMAGES = {
    "changed": lambda folder: (folder / "games" / "result").write_text("0-1"),
    "emptied": lambda folder: (folder / "games" / "result").write_text(""),
    "file gone": lambda folder: shutil.rmtree(folder / "games"),
    "manifest gone": lambda folder: (folder / MANIFEST).unlink(),
    "manifest cut": lambda folder: os.truncate(folder / MANIFEST, 40),
    "manifest of noise": lambda folder: (folder / MANIFEST).write_bytes(b"\xff\0\xfe"),
    "manifest of another shape": lambda folder: (folder / MANIFEST).write_text("[]"),
    "file for a folder": lambda folder: (shutil.rmtree(folder), folder.touch()),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_unit_is_noticed_and_made_again(store, damage):
    put(store)
    DAMAGES[damage](store.folder(UNIT))
    with pytest.warns(UserWarning, match=f"{UNIT.key} is damaged"):
        assert store.find(UNIT) is None
    put(store, "again")
    assert get(store) == "again"
    assert len(files_in(store)) == 2


def test_version_one_opens():
    assert get(RunStore(Path(__file__).parent / "store_v1")) == "1-0"


def test_a_newer_version_is_refused_and_kept(store):
    put(store)
    manifest = store.folder(UNIT) / MANIFEST
    manifest.write_text(json.dumps({"version": 2}))
    for use in (store.find, lambda _: put(store)):
        with pytest.raises(ChessevalError, match=r"version 2.*Upgrade"):
            use(UNIT)
    assert json.loads(manifest.read_text()) == {"version": 2}


@pytest.mark.parametrize("name", ["mkdir", "fsync", "rename"])
def test_a_disk_that_fills_at_any_step_leaves_all_or_nothing(tmp_path, monkeypatch, name):
    real, failures = getattr(os, name), 0
    for failing_call in range(12):
        store, calls = RunStore(tmp_path / str(failing_call)), iter(range(100))

        def fills(*arguments, calls=calls, failing_call=failing_call):
            if next(calls) >= failing_call:
                raise OSError(errno.ENOSPC, "No space left on device")
            return real(*arguments)

        with monkeypatch.context() as patch:
            patch.setattr(os, name, fills)
            try:
                put(store)
            except OSError:
                failures += 1
                assert files_in(store) == []
        put(store)
        assert get(store) == "1-0"
    assert 0 < failures < 12


def test_a_write_that_the_system_cuts_short_leaves_nothing(store, start_script):
    writer = start_script("""
        import resource
        from chesseval.runs.store import RunStore
        from chesseval.runs.units import Unit

        resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))  # Room for the file, not the manifest.
        with RunStore("store").write(Unit("pair", {})) as folder:
            (folder / "result").write_text("1-0")
    """)
    assert "File too large" in writer.communicate()[1]
    assert files_in(store) == []


def test_racing_writers_killed_at_any_moment_leave_only_whole_units(store, start_script):
    source = """
        import itertools
        from chesseval.runs.store import RunStore
        from chesseval.runs.units import Unit

        store = RunStore("store")
        for number in itertools.count():
            with store.write(Unit("count", {"number": number})) as folder:
                for name in "ab":
                    (folder / name).write_text(str(number) * 1000)
            print(flush=True)
    """
    delays = random.Random(0)
    for _ in range(3):
        writers = [start_script(source), start_script(source)]
        for writer in writers:
            writer.stdout.readline()
        time.sleep(delays.uniform(0.05, 0.15))
        for writer in writers:
            writer.kill()
            assert writer.communicate()[1] == ""
    for number in range(len(list(store.root.glob("count/*/*")))):
        folder = store.find(Unit("count", {"number": number}))
        assert (folder / "b").read_text() == str(number) * 1000
    put(store)
    assert list(store.root.rglob(".partial-*")) == []
