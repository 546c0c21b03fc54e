"""The position to search, and the earlier ones that it could repeat."""

from collections.abc import Sequence

from chesseval.engine.draws import ROOT, Keys
from chesseval.errors import ChessevalError
from chesseval.rules.board import Board
from chesseval.rules.notation import board_after, board_from_fen, move_from_uci


class History:
    """Replays a game. It remembers the last one, since the next is mostly two moves longer."""

    def __init__(self) -> None:
        self._fen: str | None = None
        self._moves: list[str] = []
        self._keys: list[int] = []
        self._board: Board = None

    def replay(self, fen: str, moves: Sequence[str]) -> Board:
        """The position after the moves, which are in UCI notation."""
        moves = _as_list(moves)
        if fen != self._fen or moves[: len(self._moves)] != self._moves:
            self._board = board_from_fen(fen)
            self._fen, self._moves, self._keys = fen, [], [int(self._board["key"])]
        for move in moves[len(self._moves) :]:
            self._board = board_after(self._board, move_from_uci(move))
            self._moves.append(move)
            self._keys.append(int(self._board["key"]))
        return self._board

    def next_moves(self, moves: Sequence[str]) -> list[int]:
        """The distinct moves among these, which must be legal after the game last replayed."""
        distinct = sorted(set(map(move_from_uci, _as_list(moves))))
        for move in distinct:
            board_after(self._board, move)
        return distinct

    def write_keys(self, keys: Keys) -> None:
        """Fills `keys` up to ROOT with the end of the game last replayed."""
        recent = self._keys[-ROOT - 1 :]
        keys[:ROOT] = 0
        keys[ROOT + 1 - len(recent) : ROOT + 1] = recent


def _as_list(moves: Sequence[str]) -> list[str]:
    if isinstance(moves, str):
        raise ChessevalError(f"moves must be a list such as ['e2e4'], not {moves[:20]!r}")
    return list(moves)
