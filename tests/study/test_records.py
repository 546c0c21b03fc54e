import json
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest

from chesseval.errors import ChessevalError
from chesseval.report.shrinking import without_move_numbers
from chesseval.study.chapters import chapter_results
from chesseval.study.former_records import upgrade
from chesseval.study.placement import rate_games
from chesseval.study.records import Records
from chesseval.study.study import Study
from chesseval.study.workspace import TEMPLATE

VERSION_1 = Path(__file__).with_name("records_version_1")


@pytest.fixture(scope="module")
def version_1(tmp_path_factory):
    """The companions' records of the laptop run, as they were stored."""
    folder = tmp_path_factory.mktemp("version_1")
    with tarfile.open(VERSION_1.with_name("companions_version_1.tar.xz")) as packed:
        packed.extractall(folder, filter="data")
    return folder / "laptop"


def results_of(folder):
    return chapter_results(Study("showcase", root=folder, records="."), [2, 3, 4, 5])


def test_records_of_version_1_give_the_results_that_were_stored_with_them():
    rebuilt = results_of(VERSION_1)
    stored = pd.read_csv(VERSION_1 / "results.csv", dtype=rebuilt.dtypes.to_dict())
    # The stored errors come from a joint fit, in which each player borrowed the other's variance.
    errors = ["elo_low", "elo_high", "elo_se"]
    pd.testing.assert_frame_equal(rebuilt.drop(columns=errors), stored.drop(columns=errors))
    pd.testing.assert_frame_equal(rebuilt[errors], stored[errors], atol=15)


def test_records_of_a_newer_version_are_refused(tmp_path):
    folder = shutil.copytree(VERSION_1 / "train4", tmp_path / "train4")
    (folder / "records.json").write_text(json.dumps({"version": 3}))
    with pytest.raises(ChessevalError, match="upgrade chesseval"):
        Records.read(folder)


def test_games_against_two_versions_of_stockfish_are_not_pooled(tmp_path):
    folder = shutil.copytree(VERSION_1, tmp_path / "copy")
    games = folder / "play2/games.csv"
    games.write_text(games.read_text().replace("Stockfish 15.1", "Stockfish 17"))
    with pytest.raises(ChessevalError, match="cannot share a scale"):
        results_of(folder)


def test_games_of_version_1_by_another_network_than_was_scored_are_refused(tmp_path):
    folder = shutil.copytree(VERSION_1, tmp_path / "copy")
    (folder / "train4/receipts.json").write_text(json.dumps({"a" * 32: {"digest": "0" * 64}}))
    with pytest.raises(ChessevalError, match="dense_64, seed 1, were played by another network"):
        results_of(folder)


def test_of_two_baselines_the_first_gives_both_the_metrics_and_the_rating(tmp_path):
    shutil.copyfile(TEMPLATE / "params.yaml", tmp_path / "params.yaml")
    labels = {"variant": ["baseline"], "seed": 1}
    played = {"nodes": 120, "opponent": "ladder", "games": 24}
    for page, digest, figure in (("play2", "0001", 1.0), ("play4", "1e10", 2.0)):
        networks = labels | {"digest": digest, "recipe": "baseline", "validation_accuracy": figure}
        ratings = labels | played | {"digest": digest, "elo": figure}
        tables = {"networks": pd.DataFrame(networks), "ratings": pd.DataFrame(ratings)}
        Records(tables).write(tmp_path / "kept" / page)
    for pages, figure in ((["play2", "play4"], 1), (["play4", "play2"], 2)):
        study = Study(root=tmp_path, records="kept", builds_on=pages)
        (row,) = study.rate(study.train("baseline", seeds=1)).itertuples()
        assert row.validation_accuracy == row.elo == figure


@pytest.mark.parametrize(
    "page", ["regression", "texel", "alphavile", "triplets", "comparison", "champion", "beyond"]
)
def test_a_companions_records_of_version_1_give_the_published_tables(page, version_1):
    study = Study(root=TEMPLATE, records=version_1)
    converted = upgrade(study, page, version_1 / page / "records").tables
    published = Records.read(TEMPLATE / "reports/published/laptop" / page / "records").tables
    assert converted.keys() <= published.keys()
    assert {"networks", "ratings"} <= converted.keys()
    for name, table in converted.items():
        ours = published[name]
        if page == "comparison" and "variant" in ours:  # The champion was not in it then.
            ours = ours[ours["variant"] != "champion"].reset_index(drop=True)
        table = table.drop(columns="solvers", errors="ignore")
        if "pgn" in table:
            table["pgn"] = table.pgn.map(without_move_numbers)
        pd.testing.assert_frame_equal(ours[table.columns], table, check_dtype=False, obj=name)


def test_the_published_ratings_follow_from_the_published_games():
    study = Study.published("laptop", TEMPLATE)
    records = Records.read(study.run / "play4")
    rated = rate_games(study, records.tables["games"])
    assert rated.elo.tolist() == pytest.approx(records.tables["ratings"].elo.tolist())


def test_the_companions_corpora_are_published_with_their_checksums():
    laptop = TEMPLATE / "reports/published/laptop"
    listed = json.loads((laptop / "provenance.json").read_text())["corpora"]
    for corpus in pd.read_csv(laptop / "beyond/records/corpora.csv").itertuples():
        assert listed[corpus.corpus]["games"] == corpus.games
        assert all(len(source["sha256"]) == 64 for source in listed[corpus.corpus]["sources"])


def test_an_experiments_corpora_and_puzzles_are_published_with_their_checksums():
    provenance = json.loads((TEMPLATE / "reports/published/full/provenance.json").read_text())
    inputs = provenance["experiments"]["scaling"]
    assert set(inputs["corpora"]) == {"lichess", "lichess_sixteenth"}
    assert len(inputs["puzzles"]["puzzles"]["sha256"]) == 64
