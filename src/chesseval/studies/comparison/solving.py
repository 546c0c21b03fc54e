"""Setting a player puzzles, by Lichess's rule: every move must be the solution's, or mate."""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import chess

from chesseval.arena.contract import AnyPlayer, EngineError, Turn
from chesseval.arena.pairs import seats
from chesseval.errors import ChessevalError


def solve_puzzles(
    _folder: Path, *, player: AnyPlayer, puzzles: Sequence[tuple[str, Sequence[str]]]
) -> list[bool]:
    """Whether it solves each, given as a FEN and a solution."""
    try:
        return [solves(player, *puzzle) for puzzle in puzzles]
    except EngineError as error:
        seats.first.vacate()
        raise ChessevalError(f"{player.name} failed at a puzzle: {error}") from error


def solves(player: AnyPlayer, fen: str, solution: Sequence[str]) -> bool:
    board, mover = chess.Board(fen), player.new_game(seats.first, Random(fen))
    for ply, expected in enumerate(solution):
        if ply % 2 == 0:
            move = mover(Turn(board, fen, list(solution[:ply]), {})).move
            if move != expected:
                return _mates(board, move)
        board.push_uci(expected)
    return True


def _mates(board: chess.Board, move: str) -> bool:
    try:
        board.push_uci(move)
    except ValueError:
        return False
    return board.is_checkmate()
