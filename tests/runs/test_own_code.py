import importlib
import sys

import pytest

from chesseval.errors import ChessevalError
from chesseval.runs.own_code import own_code

FILES = {
    "own/__init__.py": "",
    "own/model.py": (
        "import json, numpy, chesseval.errors, beside\n"
        "from .parts import sizes\n"
        "def build():\n"
        "    from own.late import LATE\n"
        "    __import__('own.named'), open('weights.txt')\n"
        "raise SystemExit('never run')\n"
    ),
    "own/parts/sizes.py": "from .. import deep\n",
    "own/deep.py": "",
    "own/late.py": "LATE = 1\n",
    "own/named.py": "",
    "own/tables/sizes.json": "4",
    "beside.py": "",
    "weights.txt": "1",
}
UNUSED = {"own/other.py": "", "own/README.md": "", "own/.sizes.swp": "", "notes.txt": ""}


@pytest.fixture
def key_with(tmp_path, monkeypatch):
    def key(changes):
        for name, text in (FILES | UNUSED | changes).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        importlib.invalidate_caches()
        return own_code("own.model").key

    monkeypatch.syspath_prepend(tmp_path)
    return key


@pytest.mark.parametrize("name", [*FILES, *UNUSED])
def test_every_file_that_a_module_uses_counts_and_no_other(key_with, name):
    edit = {name: (FILES | UNUSED)[name] + "\nNEW = 2\n"}
    assert (key_with(edit) != key_with({})) == (name in FILES)
    assert "own" not in sys.modules


def test_prose_and_line_ends_do_not_count(key_with):
    reworded = '\ufeff"""Late."""\r\nLATE = (1)  # One.\r\n'
    assert key_with({"own/late.py": reworded}) == key_with({})


def test_a_missing_module_is_named(key_with):
    key_with({})
    with pytest.raises(ChessevalError, match=r"no file own/absent\.py"):
        own_code("own.absent")
