"""A function's identity, and what a worker that outlives an edit runs."""

import importlib
import pickle
import sys

import pytest

from chesseval.networks.plugins import load_plugin
from chesseval.runs.functions import Function, identity_of

MODULE = "K = {}\ndef value():\n    return K\nclass Box:\n    pass\n"


@pytest.fixture
def edit(tmp_path, monkeypatch):
    (tmp_path / "theirs").mkdir()
    (tmp_path / "theirs/__init__.py").touch()
    monkeypatch.syspath_prepend(tmp_path)

    def write(number):
        (tmp_path / "theirs/part.py").write_text(MODULE.format(number))

    write(1)
    importlib.import_module("theirs.part")
    yield write
    for name in ("theirs", "theirs.part"):
        sys.modules.pop(name, None)


def test_a_worker_runs_a_module_as_it_is_now(edit):
    def in_a_worker():
        return pickle.loads(pickle.dumps(Function.of(sys.modules["theirs.part"].value))).call()

    assert in_a_worker() == 1
    edit(22)
    assert in_a_worker() == 22


def test_a_module_counts_however_a_function_reaches_it(edit):
    package, box = sys.modules["theirs"], sys.modules["theirs.part"].Box()

    def imports():
        from theirs.part import K

        return K

    def dotted():
        return package.part.K

    def uses_an_instance():
        return box

    def identities():
        return {*(Function.of(f).identity for f in (imports, dotted, uses_an_instance))} | {
            identity_of(box)
        }

    before = identities()
    assert identities() == before
    edit(22)
    assert not identities() & before


def test_a_function_from_before_a_reload_is_not_taken_for_the_new_one(edit):
    old = sys.modules["theirs.part"].value
    edit(22)
    new = importlib.reload(sys.modules["theirs.part"]).value
    assert Function.of(old).identity != Function.of(new).identity


def test_a_plugin_is_loaded_as_it_is_now(edit):
    assert load_plugin("theirs.part:K") == 1
    edit(333)
    assert load_plugin("theirs.part:K") == 333
