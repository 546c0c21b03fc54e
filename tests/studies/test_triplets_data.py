from collections import Counter

import chess
import numpy as np
import pytest

from chesseval import load_games
from chesseval.data.positions import Sample
from chesseval.errors import ChessevalError
from chesseval.inference.evaluator import MaterialEvaluator
from chesseval.rules.board import BOARD
from chesseval.rules.notation import board_from_fen, move_from_uci, move_to_uci, to_fen
from chesseval.stats.clustering import clustered_error
from chesseval.studies.triplets.choices import choices_of, draw_triplets, find_choices
from chesseval.studies.triplets.ranking import chances, move_values

EVERYTHING = Sample(part="training", held_out=0)
# En passant, a promotion, castling, a forced move and a mate.
GAMES = [
    "e4 Nf6 e5 d5 exd6 Nc6 dxc7 e6 cxd8=Q+ Nxd8 Nf3 Be7 Be2 O-O O-O",
    "e4 f5 Qh5+ g6 Qf3 a6",
    "f3 e5 g4 Qh4#",
]


def store_of(folder, games):
    (folder / "games.pgn").write_text("".join(f'[Result "0-1"]\n\n{g} 0-1\n\n' for g in games))
    return load_games(folder / "games.pgn", store=folder / "store")


def squares(board):
    board = board if board.turn == chess.WHITE else board.mirror()
    pieces = map(board.piece_at, chess.SQUARES)
    return bytes("PNBRQKpnbrqk".index(piece.symbol()) if piece else 12 for piece in pieces)


def after(board, move):
    board = board.copy()
    board.push(move)
    return board


def choices_in(*positions):
    boards = np.array([board_from_fen(fen) for fen, _ in positions], BOARD)
    played = np.array([move_from_uci(move) for _, move in positions], np.uint16)
    return choices_of(boards, played, np.zeros(len(boards), np.uint64))


def test_a_triplet_is_a_position_its_played_move_and_another_legal_one(tmp_path):
    expected = {}
    for game in GAMES:
        board = chess.Board()
        for move in map(board.parse_san, game.split()):
            others = {squares(after(board, other)) for other in board.legal_moves if other != move}
            if others and board.move_stack:
                expected[squares(board), squares(after(board, move))] = others
            board.push(move)
    assert len(expected) == 14 + 4 + 3  # The reply to Qh5+ is forced.

    triplets = draw_triplets(store_of(tmp_path, GAMES), EVERYTHING, np.random.default_rng(1))
    assert sorted((bytes(p), bytes(q)) for p, q, _ in triplets) == sorted(expected)
    assert all(bytes(r) in expected[bytes(p), bytes(q)] for p, q, r in triplets)


def test_a_thin_sample_keeps_each_position_with_its_own_move(synthetic_games, monkeypatch):
    monkeypatch.setattr("chesseval.studies.triplets.choices._AT_ONCE", 37)
    games = {game["hash"]: game for game in synthetic_games.games}
    found = list(find_choices(synthetic_games, Sample(part="validation", positions=100)))
    assert len(found) == 3
    for choices in found:
        for position, game, played in zip(
            choices.boards, choices.games, choices.played, strict=True
        ):
            board = chess.Board(to_fen(position))
            assert (
                choices.moves[played]
                == synthetic_games.moves[games[game]["first_ply"] + board.ply()]
            )
            assert chess.Move.from_uci(move_to_uci(int(choices.moves[played]))) in board.legal_moves


@pytest.mark.parametrize("played", ["a1a2", "a1b1", "a1b2"])
def test_every_other_move_is_as_likely(played):
    choices = choices_in(*[("7k/8/8/8/8/8/8/K7 w - - 0 1", played)] * 1000)
    drawn = choices.moves[choices.other_moves(np.random.default_rng(0))]
    counts = Counter(map(move_to_uci, drawn.tolist()))
    assert set(counts) == {"a1a2", "a1b1", "a1b2"} - {played}
    assert min(counts.values()) > 450


def test_games_without_a_choice_are_refused(tmp_path):
    with pytest.raises(ChessevalError, match="followed by a choice"):
        list(find_choices(store_of(tmp_path, ["e4"]), EVERYTHING))


def test_ranks_share_ties_by_lot():
    # The best move; the worse of two; one of three alike; one of two below a capture.
    choices = choices_in(
        ("7k/8/8/8/8/8/p7/K7 w - - 0 1", "a1a2"),
        ("k7/P7/8/8/8/8/8/7K b - - 0 1", "a8b7"),
        ("7k/8/8/8/8/8/8/K7 w - - 0 1", "a1b1"),
        ("7k/8/8/8/8/8/1n6/K7 w - - 0 1", "a1b1"),
    )
    first, pair = chances(choices, move_values(MaterialEvaluator(), choices))
    assert first.tolist() == [1, 0, 1 / 3, 0]
    assert pair.tolist() == [1, 0, 0.5, 0.25]


def test_positions_of_one_game_count_as_one_piece_of_evidence():
    values, games = np.repeat([0.0, 1.0], 50), np.repeat(np.uint64([7, 3]), 50)
    assert clustered_error(values, games) == pytest.approx(0.5)  # as for the two values 0 and 1
