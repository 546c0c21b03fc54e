"""Queen or rook against a bare king, defended perfectly."""

from functools import cache
from random import Random

import chess
import numpy as np
import pytest

from chesseval.engine.alphabeta import AlphaBeta
from chesseval.engine.selective.deepening import Selective

NEVER = 100


def squares(bitboard):
    return chess.SquareSet(bitboard).tolist()


@cache
def plies_to_mate(piece_type):
    """By the winner's king, its piece and the bare king, with the winner to move."""

    def attacks(king, square):
        board = chess.BaseBoard.empty()
        board.set_piece_at(king, chess.Piece(chess.KING, chess.WHITE))
        board.set_piece_at(square, chess.Piece(piece_type, chess.WHITE))
        return squares(board.attacks_mask(square))

    near = np.array([squares(bitboard) for bitboard in chess.BB_KING_ATTACKS])
    attacked = np.array([[attacks(king, square) for square in range(64)] for king in range(64)])
    king, piece, bare = np.indices((64, 64, 64))
    possible = (king != piece) & (king != bare) & (piece != bare) & ~near[king, bare]
    safe = ~attacked & ~near[:, None, :]
    is_stuck = ~(safe @ near)

    winner = np.full((64, 64, 64), NEVER, np.int8)
    while True:
        escapes = np.where(safe, winner, 0)
        loser = 1 + np.stack([escapes[:, :, steps].max(2) for steps in near], 2)
        loser[is_stuck] = np.where(attacked, 0, NEVER)[is_stuck]
        loser[~possible] = NEVER
        by_king = np.stack([loser[steps].min(0) for steps in near])
        by_piece = np.array([[loser[k, to].min(0) for to in attacked[k]] for k in range(64)])
        sooner = np.minimum(1 + np.minimum(by_king, by_piece), NEVER)
        sooner[~possible | attacked] = NEVER
        if (sooner == winner).all():
            return winner
        winner = sooner


def moves_needed(engine, piece_type, nodes, random):
    """From a random start, or None if the win was let slip."""
    table, colour = plies_to_mate(piece_type), random.choice(chess.COLORS)
    king, piece, bare = random.choice(np.argwhere(table < NEVER)).tolist()
    board = chess.Board.empty()
    board.turn = colour
    board.set_piece_at(king, chess.Piece(chess.KING, colour))
    board.set_piece_at(piece, chess.Piece(piece_type, colour))
    board.set_piece_at(bare, chess.Piece(chess.KING, not colour))
    fen = board.fen()
    engine.new_game()

    def resistance(move):
        (square,) = board.pieces(piece_type, colour)
        return table[board.king(colour), square, move.to_square], random.random()

    while not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition()):
        if board.turn == colour:
            moves = [move.uci() for move in board.move_stack]
            board.push_uci(engine.search(fen, moves, nodes=nodes).move)
        else:
            board.push(max(board.legal_moves, key=resistance))
    return (len(board.move_stack) + 1) // 2 if board.is_checkmate() else None


@pytest.mark.parametrize(("piece_type", "longest"), [(chess.QUEEN, 10), (chess.ROOK, 16)])
def test_the_defender_knows_the_published_longest_mates(piece_type, longest):
    table = plies_to_mate(piece_type)
    assert table[table < NEVER].max() == 2 * longest - 1


@pytest.mark.parametrize("piece_type", [chess.QUEEN, chess.ROOK])
@pytest.mark.parametrize(("nodes", "games"), [(1_000, 20), (5_000, 10), (50_000, 2)])
@pytest.mark.parametrize("kind", [AlphaBeta, Selective])
def test_it_mates_though_the_evaluation_is_flat(flat, kind, piece_type, nodes, games):
    engine, random = kind(flat), Random(nodes)
    assert None not in [moves_needed(engine, piece_type, nodes, random) for _ in range(games)]
