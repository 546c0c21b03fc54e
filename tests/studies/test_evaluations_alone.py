"""Learning from positions that have an evaluation and no result."""

import chess
import numpy as np
import pytest

from chesseval import load_games
from chesseval.data.positions import LOSS, Sample
from chesseval.errors import ChessevalError
from chesseval.inference.loading import load_evaluator
from chesseval.networks.examples import gather
from chesseval.networks.recipe import Recipe
from chesseval.rules.notation import board_from_fen
from chesseval.studies.beyond.measures import measure_evaluator
from chesseval.studies.beyond.training import network_after, train_evaluator
from chesseval.studies.regression.labels import labelled

EVERYTHING = Sample(part="training", held_out=0)
SMALL = {
    "body": "dense",
    "depth": 1,
    "width": 8,
    "head": [],
    "body_dropout": 0,
    "head_dropout": 0,
    "outputs": 1,
}


def store_of(folder, *texts):
    folder.mkdir(exist_ok=True)
    for number, text in enumerate(texts):
        (folder / f"{number}.pgn").write_text(text)
    return load_games(folder, store=folder / "store")


@pytest.fixture(scope="module")
def table():
    """After any two plies, with the queen of one side or the other taken away."""
    board, rows = chess.Board(), ["FEN,Evaluation"]
    for first in list(board.legal_moves):
        board.push(first)
        for reply in board.legal_moves:
            after = board.copy()
            after.push(reply)
            after.remove_piece_at(chess.D1 if len(rows) % 2 else chess.D8)
            rows.append(f"{after.fen()},{-900 if len(rows) % 2 else 900}")
        board.pop()
    return "\n".join(rows)


def train(folder, corpora, **changes):
    recipe = Recipe(**SMALL, optimizer="adamw", learning_rate=0.03, batch_size=32, **changes)
    checkpoint = folder / "work" / "checkpoint.npz"
    return train_evaluator(
        folder, corpora=corpora, held_out=0.1, recipe=recipe, seed=1, checkpoint=checkpoint
    )


def test_an_evaluator_learns_from_evaluations_alone(tmp_path, table):
    games = store_of(tmp_path, table)
    assert train(tmp_path, [games], evaluation_share=1, epochs=3)["train_positions"] > 300
    evaluator = load_evaluator(network_after(tmp_path, 3))
    fens = chess.STARTING_FEN.replace("q", "1", 1), chess.STARTING_FEN.replace("Q", "1", 1)
    boards = np.array([board_from_fen(fen) for fen in fens], games.starts.dtype)
    ahead, behind = map(evaluator.centipawns, evaluator.scores(boards).tolist())
    assert ahead > 300 and behind < -300
    with pytest.raises(ChessevalError, match="have evaluations and no results"):
        measure_evaluator(tmp_path, training=tmp_path, network="", games=games, sample=EVERYTHING)


def test_results_are_learnt_only_where_there_are_some(tmp_path, table):
    alone, mixed = store_of(tmp_path / "a", table), store_of(tmp_path / "b", table, "1. e4 1-0")
    assert gather([alone, mixed], EVERYTHING, Recipe()).outcomes.tolist() == [LOSS]
    for share in (0, 0.5):
        with pytest.raises(ChessevalError, match="have evaluations and no results"):
            train(tmp_path, [alone], evaluation_share=share)
    with pytest.raises(ChessevalError, match="needs games with evaluations"):
        train(tmp_path, [mixed], evaluation_share=0.5)


def test_the_regression_has_its_labels_in_pawns(tmp_path, table):
    found = labelled(store_of(tmp_path, table), EVERYTHING, 1000)
    whites_queens = np.count_nonzero(found.boards["squares"] == 4, axis=1)
    assert (len(found), found.labels.tolist()) == (400, (18 * whites_queens - 9).tolist())
