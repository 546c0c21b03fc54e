import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from chesseval.study.results import collect_results, join_games

from chesseval.errors import ChessevalError
from chesseval.study.records import Trainings
from chesseval.study.study import Study
from chesseval.study.workspace import TEMPLATE

VERSION_1 = Path(__file__).with_name("records_version_1")


def test_records_of_version_1_give_the_results_that_were_stored_with_them():
    rebuilt = collect_results(Study("showcase", root=VERSION_1), records=".").table
    stored = pd.read_csv(VERSION_1 / "results.csv", dtype=rebuilt.dtypes.to_dict())
    # The stored errors come from a joint fit, in which each player borrowed the other's variance.
    errors = ["elo_low", "elo_high", "elo_se"]
    pd.testing.assert_frame_equal(rebuilt.drop(columns=errors), stored.drop(columns=errors))
    pd.testing.assert_frame_equal(rebuilt[errors], stored[errors], atol=15)


def test_records_of_a_newer_version_are_refused(tmp_path):
    folder = shutil.copytree(VERSION_1 / "train4", tmp_path / "train4")
    (folder / "records.json").write_text(json.dumps({"version": 2}))
    with pytest.raises(ChessevalError, match="upgrade chesseval"):
        Trainings.read(folder)


def test_games_against_two_versions_of_stockfish_are_not_pooled(tmp_path):
    folder = shutil.copytree(VERSION_1, tmp_path / "copy")
    games = folder / "play2/games.csv"
    games.write_text(games.read_text().replace("Stockfish 15.1", "Stockfish 17"))
    with pytest.raises(ChessevalError, match="cannot share a scale"):
        collect_results(Study("showcase", root=folder), records=".")


def test_two_baselines_of_one_name_are_not_rated_as_one():
    first = pd.DataFrame({"player": ["baseline", "a"], "pair": ["rung 1", "rung 1"]})
    second = pd.DataFrame({"player": ["baseline", "b"], "pair": ["rung 2", "rung 2"]})
    games = join_games([first, second]).to_numpy().tolist()
    assert games == [["baseline", "rung 1"], ["a", "rung 1"], ["b", "rung 2"]]


def test_the_companions_corpora_are_published_with_their_checksums():
    laptop = TEMPLATE / "reports/published/laptop"
    listed = json.loads((laptop / "provenance.json").read_text())["corpora"]
    for corpus in pd.read_csv(laptop / "beyond/records/recipe_corpora.csv").itertuples():
        assert listed[corpus.corpus]["games"] == corpus.games
        assert all(len(source["sha256"]) == 64 for source in listed[corpus.corpus]["sources"])
