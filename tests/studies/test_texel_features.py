from collections import Counter
from random import Random

import chess
import numpy as np
import pytest

from chesseval.rules.board import BOARD
from chesseval.rules.notation import board_from_fen
from chesseval.studies.texel.features import inputs_of
from chesseval.studies.texel.layout import FEATURE_NAMES, FEATURES, PHASE, TOTALS

IMPOSSIBLE = {"backward pawn on rank 6", "backward pawn on rank 7", "doubled pawn on rank 2"}


def scattered(random):
    """Pieces thrown on the board, which reach squares that games seldom do."""
    while True:
        board = chess.Board.empty()
        symbols = ["K", "k", *random.sample("PPPPPPPPNNBBRRQQ", random.randrange(15))]
        symbols += random.sample("ppppppppnnbbrrqq", random.randrange(15))
        for symbol, square in zip(symbols, random.sample(range(64), len(symbols)), strict=True):
            if symbol not in "Pp" or 8 <= square < 56:
                board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        if not board.was_into_check():
            return board


@pytest.fixture(scope="module")
def boards(games):
    random = Random(0)
    return [*games, *(scattered(random) for _ in range(300))]


def rows_of(boards):
    return inputs_of(np.array([board_from_fen(board.fen()) for board in boards], BOARD))


def named(row):
    return {name: count for name, count in zip(FEATURE_NAMES, row, strict=False) if count}


def count_side(board, us):
    """The features of one side, square by square and without a bitboard."""

    def place(square):
        rank = chess.square_rank(square) + 1
        return chess.square_file(square), rank if us else 9 - rank

    def squares(piece_type, colour):
        return list(board.pieces(piece_type, colour))

    found = Counter()
    ours, theirs = ({place(s) for s in squares(chess.PAWN, colour)} for colour in (us, not us))
    occupied = {place(square) for square in board.piece_map()}
    guarded = {target for pawn in squares(chess.PAWN, not us) for target in board.attacks(pawn)}
    for square in squares(chess.PAWN, us):
        file, rank = place(square)
        neighbours = [r for f, r in ours if abs(f - file) == 1]
        kinds = {
            "backward": all(r > rank for r in neighbours) and square + (8 if us else -8) in guarded,
            "connected": rank in neighbours or rank - 1 in neighbours,
            "doubled": any(f == file and r < rank for f, r in ours),
            "isolated": not neighbours,
            "passed": not any(f == file and r > rank for f, r in ours)
            and not any(abs(f - file) <= 1 and r > rank for f, r in theirs),
        }
        found.update(["pawns", f"pawn on {chess.FILE_NAMES[file]}{rank}"])
        found.update(f"{kind} pawn on rank {rank}" for kind in kinds if kinds[kind])
        found["pawn mobility"] += (file, rank + 1) not in occupied
        for whose, colour in (("own", us), ("enemy", not us)):
            distance = chess.square_distance(square, board.king(colour))
            found[f"{whose} king at {distance} from passer"] += kinds["passed"]

    area, attackers = {board.king(not us), *board.attacks(board.king(not us))}, 0
    for square, piece in board.piece_map().items():
        name, (file, rank) = chess.piece_name(piece.piece_type), place(square)
        if name == "pawn":
            continue
        if piece.color != us:
            sides = (file - 1, file + 1)
            if name != "king":
                found[f"pawn attacks {name}"] += any((f, rank - 1) in ours for f in sides)
                found[f"pawn can attack {name}"] += any(
                    (f, rank - 2) in ours and (f, rank - 1) not in occupied for f in sides
                )
            continue
        found.update([f"{name} on file {chess.FILE_NAMES[file]}", f"{name} on rank {rank}"])
        attacks = set(board.attacks(square))
        found[f"{name} mobility"] += sum(board.color_at(s) != us for s in attacks - guarded)
        if name == "king":
            ahead = [r - rank for f, r in ours if abs(f - file) <= 1]
            found["near shelter"], found["far shelter"] = ahead.count(1), ahead.count(2)
            found["pawn before king"] = any(f == file and r > rank for f, r in ours)
        else:
            found[f"{name}s"] += 1
            attackers += bool(attacks & area)
        if name == "rook" and all(f != file for f, _ in ours):
            found[f"rook on {'half-' * any(f == file for f, _ in theirs)}open file"] += 1
    found[f"king attackers: {min(attackers, 4)}"] += attackers > 0
    found["bishop pair"] = found["bishops"] > 1
    return found


def test_the_features_are_those_that_python_chess_counts(boards):
    seen = set()
    for board, row in zip(boards, rows_of(boards), strict=True):
        expected = count_side(board, chess.WHITE)
        expected.subtract(count_side(board, chess.BLACK))
        assert named(row) == {name: n for name, n in expected.items() if n}, board.fen()
        totals = [board.board_fen().lower().count(letter) for letter in "pnbrq"]
        assert row[TOTALS:PHASE].tolist() == totals
        seen |= set(named(row))
    assert set(FEATURE_NAMES) - seen == IMPOSSIBLE


def test_swapping_the_colours_negates_the_features_and_keeps_the_rest(boards):
    rows, mirrored = rows_of(boards), rows_of(board.mirror() for board in boards)
    np.testing.assert_array_equal(mirrored[:, :FEATURES], -rows[:, :FEATURES])
    np.testing.assert_array_equal(mirrored[:, FEATURES:], rows[:, FEATURES:])


@pytest.mark.parametrize(
    ("fen", "phase"),
    [
        (chess.STARTING_FEN, 0),
        ("4k3/pppp4/8/8/8/8/4P3/4K3 w - - 0 1", 1),
        ("1n2k2r/8/8/8/8/8/8/2BQK3 w - - 0 1", 21 / 32),
        ("qqq1k3/8/8/8/8/8/8/QQQ1K3 w - - 0 1", 0),
    ],
)
def test_the_phase_by_hand(fen, phase):
    assert rows_of([chess.Board(fen)])[0, PHASE] == phase
