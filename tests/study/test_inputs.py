"""What a corpus is read from, and what DVC is told of the inputs that it cannot see."""

import os

import pytest

from chesseval.data.sources import name_of
from chesseval.errors import ChessevalError
from chesseval.study import inputs
from chesseval.study.corpora import open_corpus
from chesseval.study.corpus_sources import sources_of
from chesseval.study.study import Study

MONTH = "lichess_db_standard_rated_2013-0{}.pgn"


@pytest.fixture
def folder(tmp_path, tiny):
    (tmp_path / "study/corpora").mkdir(parents=True)
    return tiny(tmp_path / "study").parent


def noted(folder):
    inputs.write_inputs(Study(root=folder), folder / "reports")
    files = (path for path in (folder / "reports").rglob("*") if path.is_file())
    return {file.stem: file.read_text() for file in files}


def changed(before, after):
    return {name for name in before if before[name] != after[name]}


def replace_unnoticeably(file, text):
    """As `cp -p` of a file of the same size would."""
    status = file.stat()
    file.write_text(text)
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_other_games_at_an_absolute_path_are_noticed_and_read(folder, change):
    file = folder.parent / "games.pgn"
    file.write_text("1. e4 e5 1-0")
    change(folder, {"corpora.few": {"paths": [str(file)]}})
    before = noted(folder)
    assert open_corpus(Study(root=folder), "few").summary["white_wins"] == 1
    file.touch()
    assert noted(folder) == before
    replace_unnoticeably(file, "1. e4 e5 0-1")
    assert changed(before, noted(folder)) == {"corpora"}
    assert open_corpus(Study(root=folder), "few").summary["white_wins"] == 0
    assert str(folder.parent) not in "".join(before.values())


def test_another_book_plugin_or_package_is_noticed(folder, change, monkeypatch):
    book, plugin = folder.parent / "book.pgn", folder / "my_metric.py"
    package = folder.parent / "installed"
    package.mkdir()
    monkeypatch.setattr(inputs, "_PACKAGE", package)
    files = {"book": book, "plugins": plugin, "checked": package / "search.py"}
    for file in files.values():
        file.write_text("one = 1")
    change(folder, {"profiles.tiny.book": str(book), "scoring.metrics": {"m": "my_metric:one"}})
    for name, file in files.items():
        before = noted(folder)
        replace_unnoticeably(file, "one = 2")
        assert changed(before, noted(folder)) == {name}


def test_a_missing_corpus_stops_only_the_stages_that_need_it(folder, change):
    change(folder, {"corpora.few": {"paths": ["absent.pgn"]}, "profiles.tiny.book": "absent.epd"})
    assert "missing" in noted(folder)["book"]
    with pytest.raises(ChessevalError, match="the corpus few is missing"):
        open_corpus(Study(root=folder), "few")


def test_a_local_month_stands_in_for_that_month_alone(folder):
    (folder / "corpora" / MONTH.format(2)).write_text("1. e4 e5 1-0")
    sources = sources_of(Study(root=folder), "lichess")
    assert [name_of(each).removesuffix(".zst") for each in sources] == [*map(MONTH.format, "1234")]
    assert [isinstance(each, str) for each in sources] == [True, False, True, True]


def test_a_copy_in_numbered_parts_must_be_whole(folder):
    for number in "124":
        (folder / f"corpora/lichess_{number}.pgn").write_text(f"1. e4 e5 {{{number}}} 1-0")
    with pytest.raises(ChessevalError, match=r"lacks lichess_3\.pgn"):
        sources_of(Study(root=folder), "lichess")
    (folder / "corpora/lichess_3.pgn").write_text("1. d4 d5 1-0")
    assert len(sources_of(Study(root=folder), "lichess")) == 4
