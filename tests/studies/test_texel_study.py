import math

import chess
import numpy as np
import pandas as pd
import pytest
from chesseval.report.companions.texel import verdict
from chesseval.report.companions.texel_figures import square_table

from chesseval import load_games
from chesseval.data.positions import Sample
from chesseval.errors import ChessevalError
from chesseval.rules.board import BOARD
from chesseval.rules.notation import board_from_fen, to_fen
from chesseval.studies.texel import measures
from chesseval.studies.texel.examples import Examples, texel_examples
from chesseval.studies.texel.layout import FEATURE_NAMES

EVERYTHING = Sample(part="training", held_out=0)
LABELLED = {
    "4k3/8/8/8/8/8/4P3/4K3 w - -": "1-0",
    "4k3/8/8/8/8/8/3P4/4K3 b - -": "1-0",
    "4k3/3p4/8/8/8/8/8/4K3 b - -": "0-1",
    "4k3/p7/8/8/8/8/8/4K3 w - -": "1/2-1/2",
    "4k3/8/8/3q4/4P3/8/8/4K3 w - -": "1-0",  # The queen hangs.
}
POINTS = {"1-0": 1, "1/2-1/2": 0.5, "0-1": 0}


def labels(examples):
    positions = (to_fen(board).rsplit(" ", 2)[0] for board in examples.boards)
    return dict(zip(positions, examples.results, strict=True))


def epd_corpus(folder, labelled):
    (folder / "a.epd").write_text("".join(f'{fen} c9 "{result}";\n' for fen, result in labelled))
    return load_games(folder / "a.epd", store=folder / "store")


@pytest.mark.parametrize(("quiet_only", "kept"), [(True, 4), (False, 5)])
def test_positions_of_an_epd_file_are_labelled_for_white(tmp_path, quiet_only, kept):
    corpus = epd_corpus(tmp_path, LABELLED.items())
    examples = Examples.draw(corpus, EVERYTHING, 9, quiet_only=quiet_only)
    assert labels(examples) == {fen: POINTS[LABELLED[fen]] for fen in list(LABELLED)[:kept]}


def test_every_second_game_is_mirrored_as_python_chess_does_it(games):
    boards = [*games, chess.Board("r3k3/8/8/3pP3/8/8/8/4K2R w Kq d6 0 9")]
    twice = np.array([board_from_fen(board.fen()) for board in boards for _ in range(2)], BOARD)
    swapped = Examples(twice, np.ones(len(twice)), np.arange(len(twice))).with_colours_swapped()
    assert swapped.results.tolist() == [1, 0] * len(boards)
    fens = [each.fen() for board in boards for each in (board, board.mirror())]
    expected = np.array([board_from_fen(fen) for fen in fens], BOARD)
    for field in set(BOARD.names) - {"key"}:
        np.testing.assert_array_equal(swapped.boards[field], expected[field], field)


def test_too_few_positions_are_refused(tmp_path):
    corpus = epd_corpus(tmp_path, list(LABELLED.items())[-1:])
    with pytest.raises(ChessevalError, match="no training position is quiet"):
        Examples.draw(corpus, EVERYTHING, 9, quiet_only=True)
    with pytest.raises(ChessevalError, match="leave no games"):
        texel_examples(tmp_path, corpus, 100, held_out=0.5, tuning=0.5, quiet_only=True)


def test_the_sources_own_positions_fall_into_one_part_each(shared, tmp_path):
    file = shared / "suites" / "quiet-labeled-1000.epd"
    lines = (chess.Board.from_epd(line) for line in file.read_text().splitlines())
    expected = {board.epd(): POINTS[operations["c9"]] for board, operations in lines}
    corpus = load_games(file, store=tmp_path / "store")
    texel_examples(tmp_path, corpus, 10_000, held_out=0.2, tuning=0.1, quiet_only=False)
    parts = [labels(Examples.load(tmp_path, part)) for part in ("training", "tuning", "validation")]
    assert parts[0] | parts[1] | parts[2] == expected
    assert sum(map(len, parts)) == len(expected)


def test_an_interval_counts_games_and_seeds_but_not_positions():
    # Means of 1, 2 and 6 have a standard error of sqrt(7 / 3); t is 4.303 for 2 df, 12.706 for 1.
    values, games = np.repeat([[1.0, 2, 6]], 50, axis=1), np.repeat([4, 7, 9], 50)
    from_games = 4.303 * math.sqrt(7 / 3)
    expected = (3, 3 - from_games, 3 + from_games)
    assert measures.mean_over_games(values, games) == pytest.approx(expected, abs=0.01)
    both = measures.mean_over_games(np.concatenate([values - 1, values + 1]), games)
    assert both.high == pytest.approx(3 + math.hypot(from_games, 12.706), abs=0.01)
    assert math.isnan(measures.mean_over_games(values, np.zeros(150, int)).high)


def test_the_worst_positions_come_from_different_games():
    boards = np.array([board_from_fen(fen) for fen in LABELLED], BOARD)
    examples = Examples(boards, np.ones(5), np.array([0, 0, 1, 2, 3]))
    worst = measures.worst_positions(np.array([-300, -650, -50, 90, 0]), np.zeros(5), examples, 9)
    assert [fen[:-4] for fen in worst["fen"]] == list(LABELLED)[1:3]
    assert worst["excess"].iloc[0] == pytest.approx((10 / 11) ** 2 - 0.25)


def test_a_table_is_by_rank_and_file():
    weights = pd.Series(0.0, FEATURE_NAMES)
    weights[["rook on file b", "rook on rank 7", "pawn on c2"]] = 8, 16, 48
    assert square_table(weights, "rook")[[6, 6, 0, 0], [1, 0, 1, 0]].tolist() == [21, 13, 5, -3]
    assert square_table(weights, "pawn")[1, 2] == 47


@pytest.mark.parametrize(
    ("gain", "elo", "words"),
    [
        ((1, 2), (5, 9), "wins games**: `net`"),
        ((-2, -1), (-9, -5), "wins games**: `tapered` predicts and plays"),
        ((1, 2), (-9, -5), "loses games**: `net` predicts better, and `tapered` plays"),
        ((1, 2), (-5, 9), "neither is shown to play better"),
        ((1, 2), (math.nan, math.nan), "neither is shown to play better"),
        ((-1, 2), (5, 9), "`net` plays better, but neither is shown to predict"),
        ((-1, 2), (-5, 9), "neither model is shown"),
    ],
)
def test_the_verdict_follows_the_intervals(gain, elo, words):
    row = dict(zip(["gain_low", "gain_high", "elo_low", "elo_high"], gain + elo, strict=True))
    assert words in verdict("net", row)
