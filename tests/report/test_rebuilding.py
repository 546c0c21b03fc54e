"""The published records open, and give the published results without data or training."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from chesseval.errors import ChessevalError
from chesseval.inference.loading import network_path
from chesseval.inference.network import Network
from chesseval.report.rebuilding import rebuild
from chesseval.study.records import read_games
from chesseval.study.study import Study
from chesseval.study.workspace import TEMPLATE


@pytest.fixture
def clone(tmp_path, monkeypatch):
    monkeypatch.setattr(Study, "executor", lambda _: ThreadPoolExecutor(1))
    shutil.copyfile(TEMPLATE / "params.yaml", tmp_path / "params.yaml")
    for name in ("notebooks", "reports/published"):
        shutil.copytree(TEMPLATE / name, tmp_path / name)
    return tmp_path


def test_the_results_are_rebuilt_and_an_altered_table_is_noticed(clone):
    table = clone / "reports/published/paper/chapter6/variants.csv"
    table.write_text(table.read_text().replace("50000", "5000"))
    done = rebuild(Study.published("paper", clone), ["chapter6"])
    assert "results.csv" in done.same
    assert done.different == ["chapter6/variants.csv"]
    assert (done.folder / "index.html").is_file()
    assert not list(clone.glob(".store/*"))


def test_the_champions_page_is_rebuilt_from_the_games_of_the_shipped_network(clone):
    done = rebuild(Study.published("laptop", clone), ["champion"])
    assert "champion/trials.csv" in done.same
    assert done.different == []
    page = (done.folder / "champion.html").read_text()
    assert "best variant is rated 2237," in page
    assert page.index("is rated <strong>2838") < page.index("It learns to give a position")
    digest = Network.load(network_path("laptop_champion")).digest[:16]
    games = read_games(done.folder / "champion/records")
    assert games["pgn"].str.contains(f'Network "{digest}"').all()


@pytest.mark.parametrize(
    ("name", "stage", "count"),
    [("dense_64", "paper/play4", 500), ("baseline", "full/play2", 60)],
)
def test_a_shipped_network_played_the_published_games_of_its_seed(name, stage, count):
    digest = Network.load(network_path(name)).digest[:16]
    games = read_games(TEMPLATE / "reports/published" / stage).query("seed == 1")
    assert games["pgn"].str.contains(f'Network "{digest}"').sum() == count


def test_the_shipped_champion_played_its_published_match():
    digest = Network.load(network_path("champion")).digest[:16]
    games = read_games(TEMPLATE / "reports/published/full/champion/records").query("games == 400")
    assert games["pgn"].str.contains(f'Network "{digest}"').sum() == 400


def test_an_unknown_run_or_page_is_refused(clone):
    with pytest.raises(ChessevalError, match="Did you mean paper"):
        Study.published("papr", clone)
    with pytest.raises(ChessevalError, match="Did you mean appendix"):
        rebuild(Study.published("paper", clone), ["apendix"])
