"""Openings for matches: seeded, each ending in its own position, and never repeated.

The first n are the same however many are asked for, so more games only add to earlier ones.
"""

import lzma
import re
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import islice
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

import chess

from chesseval.arena.contract import EngineError, Opening
from chesseval.arena.stockfish import Stockfish
from chesseval.errors import ChessevalError
from chesseval.runs.progress import progress

if TYPE_CHECKING:
    from chesseval.data.store import GameStore

EMBEDDED_CORPUS = Path(__file__).parents[1] / "data" / "synthetic.pgn.xz"
_PLIES = 8
_BALANCE_NODES = 10_000
_BALANCE_CENTIPAWNS = 40


def book_openings(path: str | Path, count: int, *, seed: int) -> list[Opening]:
    """From a book, whose lines are taken as they are, balanced or not."""
    from chesseval.data.books import read_book

    lines = read_book(Path(path))
    _check_enough(len(lines), count, path)
    candidates = (Opening(*lines[index]) for index in _shuffled(len(lines), seed))
    return _take(_distinct(candidates), count, path)


def corpus_openings(
    games: "GameStore", stockfish: Stockfish, count: int, *, seed: int
) -> list[Opening]:
    """The first moves of games, where Stockfish finds them balanced."""
    from chesseval.rules.notation import move_to_uci

    table = games.games[(games.games["plies"] > _PLIES) & (games.games["start"] < 0)]
    # In the order of their hashes, since the order of the files means nothing.
    firsts = table["first_ply"][table["hash"].argsort(kind="stable")]
    _check_enough(len(firsts), count, games.path)
    lines = (games.moves[firsts[index] :][:_PLIES] for index in _shuffled(len(firsts), seed))
    candidates = (Opening(moves=tuple(move_to_uci(int(move)) for move in line)) for line in lines)
    return _take_balanced(candidates, stockfish, count, games.path)


def embedded_openings(stockfish: Stockfish, count: int, *, seed: int) -> list[Opening]:
    """The same from the embedded synthetic corpus, read without compiling anything."""
    source = "the embedded synthetic corpus"
    # The package wrote this file: tags and moves alternate, with a blank line after each.
    movetexts = lzma.decompress(EMBEDDED_CORPUS.read_bytes()).split(b"\n\n")[1::2]
    _check_enough(len(movetexts), count, source)
    candidates = (_first_moves(movetexts[index]) for index in _shuffled(len(movetexts), seed))
    return _take_balanced(candidates, stockfish, count, source)


def final_position(opening: Opening) -> chess.Board:
    board = chess.Board(opening.fen)
    for move in opening.moves:
        board.push_uci(move)
    return board


def _first_moves(movetext: bytes) -> Opening:
    board = chess.Board()
    sans = islice(re.finditer(rb"\d\.+ (\S+)", movetext), _PLIES)
    return Opening(moves=tuple(board.push_san(san[1].decode()).uci() for san in sans))


def _shuffled(count: int, seed: int) -> Iterator[int]:
    """Fisher and Yates's shuffle, done only as far as it is read."""
    random = Random(f"openings {seed}")
    moved: dict[int, int] = {}
    for place in range(count):
        drawn = place + int(random.random() * (count - place))
        yield moved.get(drawn, drawn)
        moved[drawn] = moved.pop(place, place)


def _distinct(candidates: Iterable[Opening]) -> Iterator[Opening]:
    """Those that reach a new position, in which there is still a game to play."""
    seen = set()
    for opening in candidates:
        with suppress(ValueError):
            board = final_position(opening)
            is_over = board.is_game_over() or board.is_fifty_moves() or board.is_repetition()
            if board.root().is_valid() and not is_over and board.epd() not in seen:
                seen.add(board.epd())
                yield Opening(board.root().fen(), opening.moves)


def _take_balanced(
    candidates: Iterable[Opening], stockfish: Stockfish, count: int, source: object
) -> list[Opening]:
    try:
        with closing(stockfish.start()) as pipe:

            def is_balanced(opening: Opening) -> bool:
                score = pipe.analyse(opening, _BALANCE_NODES).score
                return score is not None and abs(score) <= _BALANCE_CENTIPAWNS

            return _take(filter(is_balanced, _distinct(candidates)), count, source)
    except EngineError as error:
        raise ChessevalError(f"Stockfish failed while judging openings: {error}") from error


def _take(openings: Iterable[Opening], count: int, source: object) -> list[Opening]:
    taken = []
    with progress("Openings", count) as advance:
        for opening in islice(openings, count):
            taken.append(opening)
            advance(1)
    _check_enough(len(taken), count, source)
    return taken


def _check_enough(available: int, count: int, source: object) -> None:
    if available < count:
        raise ChessevalError(
            f"{count} openings are needed, one to a pair of games, and {source} has no more than "
            f"{available} that are distinct and playable. An opening used twice would make the "
            "interval too narrow: play fewer games, or name a larger book."
        )
