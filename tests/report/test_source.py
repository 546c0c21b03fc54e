import pytest

from chesseval.errors import ChessevalError
from chesseval.report.pages import source
from chesseval.stats.samples import Spread


def test_a_definition_is_read_without_importing_its_module(tmp_path, monkeypatch):
    method = "@staticmethod\n    def f():\n        return '<b>'"
    (tmp_path / "heavy.py").write_text(f"import absent\nA, B = 1, 2\nclass C:\n    {method}\n")
    monkeypatch.syspath_prepend(tmp_path)
    shown = {}
    monkeypatch.setattr(source, "display", lambda data, raw: shown.update(data))
    source.show_source("heavy:B", "heavy:C.f")
    assert shown["text/plain"] == "A, B = 1, 2\n\n\n@staticmethod\ndef f():\n    return '<b>'"
    assert "&lt;b&gt;" in shown["text/html"] and str(tmp_path) not in shown["text/html"]


def test_an_object_and_its_name_give_the_same_source():
    assert source.source_of(Spread) == source.source_of("chesseval.stats.samples:Spread")


@pytest.mark.parametrize("name", ["absent.module:f", "chesseval.errors", "chesseval.errors:f"])
def test_what_is_not_found_is_named(name):
    with pytest.raises(ChessevalError, match=name.partition(":")[0]):
        source.show_source(name)
