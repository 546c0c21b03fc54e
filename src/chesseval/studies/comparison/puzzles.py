"""Drawing puzzles: from the Lichess database by rating, or mates from games."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise
from pathlib import Path
from typing import TypedDict

import chess

from chesseval.data.puzzles import read_puzzles
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.studies.comparison.games import whole_games


class Drawn(TypedDict):
    band: str
    rating: int | None
    fen: str
    solution: Sequence[str]  # UCI: the solver's moves, with the replies between them


@dataclass(frozen=True)
class PuzzleFile:
    source: Path | str
    identity: str  # a file's checksum, or the address


def lichess_puzzles(
    _folder: Path, *, file: PuzzleFile, edges: Sequence[int], count: int
) -> list[Drawn]:
    """The first `count` of each band of rating. Reading stops once every band is full."""
    between = (f"{lower}–{upper - 1}" for lower, upper in pairwise(edges))
    names = [f"under {edges[0]}", *between, f"{edges[-1]} up"]
    bands: list[list[Drawn]] = [[] for _ in names]
    with closing(read_puzzles(file.source)) as puzzles:
        for each in puzzles:
            band = bisect_right(edges, each.rating)
            if len(bands[band]) < count:
                bands[band].append(
                    Drawn(
                        band=names[band], rating=each.rating, fen=each.fen, solution=each.solution
                    )
                )
            if min(map(len, bands)) == count:
                break
    return [puzzle for band in bands for puzzle in band]


def corpus_puzzles(_folder: Path, *, games: GameStore, count: int) -> list[Drawn]:
    """Up to `count` mates in one and as many in two, with which games ended. None has a rating."""
    drawn = [puzzle for moves in (1, 2) for puzzle in islice(_mates(games, moves), count)]
    if not drawn:
        raise ChessevalError("comparison.corpus: no game ends in a mate, to make a puzzle of")
    return drawn


def _mates(games: GameStore, moves: int) -> Iterator[Drawn]:
    for played, _ in whole_games(games):
        board = chess.Board()
        for move in played:
            board.push_uci(move)
        if not board.is_checkmate():
            continue
        solution = [board.pop().uci() for _ in range(2 * moves - 1)][::-1]
        if moves == 1 or (not _can_mate(board) and _keys_to_mate_in_two(board) == solution[:1]):
            yield Drawn(band=f"mate in {moves}", rating=None, fen=board.fen(), solution=solution)


def _keys_to_mate_in_two(board: chess.Board) -> list[str]:
    return [
        after.peek().uci()
        for after in _successors(board)
        if any(after.legal_moves) and all(map(_can_mate, _successors(after)))
    ]


def _can_mate(board: chess.Board) -> bool:
    return any(after.is_checkmate() for after in _successors(board))


def _successors(board: chess.Board) -> Iterator[chess.Board]:
    for move in board.legal_moves:
        after = board.copy(stack=False)
        after.push(move)
        yield after
