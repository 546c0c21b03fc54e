"""What release 0.1 cached or published is found, so nothing trains or plays again."""

import io
import tarfile
from concurrent.futures import Executor, ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import chess.pgn
import pandas as pd
import pytest

from chesseval.arena.contract import Opening
from chesseval.arena.ladder import Arena, play_ladder
from chesseval.arena.restoring import restore_pairs
from chesseval.report.shrinking import without_move_numbers
from chesseval.runs.former_keys import former_keys
from chesseval.runs.store import RunStore
from chesseval.runs.units import Unit
from chesseval.studies.comparison.measures import puzzles_solved
from chesseval.study.chapters import chapter_results
from chesseval.study.opponents import ladder_of
from chesseval.study.records import read_games, read_receipts
from chesseval.study.study import Study
from chesseval.study.workspace import TEMPLATE

ARCHIVES = sorted(Path(__file__).with_name("stores_version_1").iterdir())


@pytest.fixture(autouse=True)
def _same_stockfish(stockfish):
    if stockfish.version != "Stockfish 15.1":
        pytest.skip("the stored games were played against Stockfish 15.1")


def units(folder):
    found = {path.parent for path in folder.glob(".store/*/*/*/.unit.json")}
    return {path for path in found if path.parts[-3] not in ("corpus", "control")}


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_an_archived_run_store_is_taken_over_whole(archive, tmp_path, monkeypatch):
    monkeypatch.setattr(Study, "executor", lambda _: ThreadPoolExecutor(1))
    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path, filter="data")
    before, study = units(tmp_path), Study(root=tmp_path)
    table = chapter_results(study, [2])
    study.measure(puzzles_solved, study.load("material").playing(nodes=50))
    assert units(tmp_path) == before
    assert len({path.parts[-3] for path in before}) == 6
    stored = pd.read_csv(tmp_path / "results.csv", dtype=table.dtypes.to_dict())
    pd.testing.assert_frame_equal(table[stored.columns], stored, rtol=1e-3)


def test_the_published_games_are_found_under_their_keys(tmp_path, stockfish):
    study, store = Study.published("laptop", TEMPLATE), RunStore(tmp_path)
    games = read_games(study.run / "ladder").query("opening == 0")
    restore_pairs(store, games)
    moves = chess.pgn.read_game(io.StringIO(games.pgn.iloc[0])).mainline_moves()
    opening = Opening(moves=tuple(move.uci() for move in moves)[:8])
    arena = Arena(stockfish, [opening], store, Executor(), seed=1)  # It can play nothing.
    found = pd.concat(
        play_ladder(arena, {lower.name: lower.player(stockfish)}, {upper: 0}, 2)
        for lower, upper in pairwise(ladder_of(study))
    )
    assert found.pgn.map(without_move_numbers).tolist() == games.pgn.tolist()


def test_an_unfinished_training_goes_on_from_its_old_checkpoint(tmp_path):
    folder = TEMPLATE / "reports/published/laptop/train2"
    record = next(iter(read_receipts(folder).values()))["record"]
    keys = ("architecture", "fitting", "seed", "training", "validation", "parent", "plugins")
    unit = Unit("training", {key: record[key] for key in keys} | {"code": "training 1"})
    published = pd.read_csv(folder / "networks.csv").unit[0]
    (tmp_path / "checkpoints" / published).mkdir(parents=True)
    assert RunStore(tmp_path).checkpoint(unit).parent.name == published


@pytest.mark.parametrize("code", ["training 2", "training 0c3d5f4ec276f007"])
def test_changed_behaviour_takes_nothing_over(code):
    parent = Unit("training", {"code": code})
    assert not list(former_keys(Unit("training", {"code": "training 1", "parent": parent})))
