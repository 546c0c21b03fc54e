"""Which positions a network learns from and is scored on.

A game offers the position after each of its moves, labelled with its result for the side to move.
A game that is only a set-up position, as in an EPD file, offers that one. If it has an
evaluation and no result, it is offered only to those who say that they need no results.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from chesseval.data.store import NO_EVAL, UNKNOWN_RESULT, GameStore
from chesseval.errors import ChessevalError
from chesseval.rules.board import BOARD, WHITE, Boards, copy_board, new_boards
from chesseval.rules.moves import play
from chesseval.rules.notation import START_FEN, board_from_fen
from chesseval.runs.jit import compiled

WIN, DRAW, LOSS, NO_OUTCOME = range(4)
Outcomes: TypeAlias = NDArray[np.int8]

_GAMES_AT_ONCE = 2048


@dataclass(frozen=True, kw_only=True)
class Sample:
    """A recipe for positions. It gives the same ones whatever order the games were stored in."""

    part: Literal["training", "tuning", "validation"]
    held_out: float = 0.12
    tuning: float = 0.0  # a further share of all games, taken from training to decide when to stop
    games: int | None = None  # at most this many
    positions: int | None = None  # at most this many, spread evenly over those games
    game_share: float = 1.0  # then only this share of the games, with their positions
    draws: bool = True


def is_held_out(hashes: NDArray[np.uint64], share: float) -> NDArray[np.bool_]:
    """Splits by a hash of the moves, so that all copies of a game fall on one side."""
    return np.asarray(hashes % np.uint64(1_000_000) < round(share * 1_000_000))


def _is_in_part(hashes: NDArray[np.uint64], sample: Sample) -> NDArray[np.bool_]:
    reported = is_held_out(hashes, sample.held_out)
    set_aside = is_held_out(hashes, sample.held_out + sample.tuning)
    parts = {"validation": reported, "tuning": set_aside & ~reported, "training": ~set_aside}
    return parts[sample.part]


class Positions:
    """The positions that a sample draws from a store, replayed on demand."""

    def __init__(self, store: GameStore, sample: Sample, *, needs_results: bool = True) -> None:
        store = store.with_results() if needs_results else store
        games = store.in_fixed_order()
        games = games[(games["plies"] > 0) | (games["start"] >= 0) | games["has_start_eval"]]
        games = games[_is_in_part(games["hash"], sample)][: sample.games]
        offered = np.maximum(games["plies"], 1).astype(np.int64)
        self._total = int(offered.sum())
        self._wanted = min(sample.positions or self._total, self._total)

        kept = np.arange(len(games)) < round(sample.game_share * len(games))
        if not sample.draws:
            kept &= games["result"] != 0
        first = (np.cumsum(offered) - offered)[kept]
        self._store, self._games, self._first = store, games[kept], first
        self._first_draw = self._draws_before(first)
        self._counts = self._draws_before(first + offered[kept]) - self._first_draw
        if not len(self):
            raise ChessevalError(
                f"no {sample.part} positions among {len(store):,} games with "
                f"{sample.held_out:.0%} held out: more games are needed"
            )

    def __len__(self) -> int:
        return int(self._counts.sum())

    @property
    def games(self) -> int:
        """How many games give at least one position."""
        return int(np.count_nonzero(self._counts))

    def game_of_each(self) -> NDArray[np.int64]:
        """A number for each position's game: positions of one game are not independent."""
        return np.repeat(np.arange(len(self._counts)), self._counts)

    def origins(self) -> tuple[NDArray[np.void], NDArray[np.int64]]:
        """For each position, its game's record and how many of that game's moves led to it."""
        games, game, plies = self._locate(np.arange(len(self._counts)))
        return games[game], plies

    def evals(self) -> NDArray[np.int16]:
        """Each position's evaluation, for White, or NO_EVAL."""
        games, plies = self.origins()
        evals = np.where(games["has_start_eval"], games["start_eval"], NO_EVAL).astype(np.int16)
        evals[plies > 0] = self._store.evals[(games["first_ply"] + plies - 1)[plies > 0]]
        return evals

    def chunks(self) -> Iterator[tuple[Boards, Outcomes]]:
        starts = np.append(self._store.starts, np.array([board_from_fen(START_FEN)], BOARD))
        moves = np.asarray(self._store.moves)
        drawn_from = np.flatnonzero(self._counts)
        for at in range(0, len(drawn_from), _GAMES_AT_ONCE):
            games, game, plies = self._locate(drawn_from[at : at + _GAMES_AT_ONCE])
            boards = new_boards(len(game))
            _replay(starts[games["start"]], games["first_ply"].copy(), moves, game, plies, boards)
            results = games["result"][game]
            outcomes = DRAW - results * np.where(boards["side"] == WHITE, 1, -1)
            yield boards, np.where(results == UNKNOWN_RESULT, NO_OUTCOME, outcomes).astype(np.int8)

    def load(self) -> tuple[Boards, Outcomes]:
        boards, outcomes = zip(*self.chunks(), strict=True)
        return np.concatenate(boards, dtype=BOARD), np.concatenate(outcomes)

    def _locate(
        self, chosen: NDArray[np.int64]
    ) -> tuple[NDArray[np.void], NDArray[np.int64], NDArray[np.int64]]:
        """The chosen games, and for each of their positions which one it is in and how far."""
        counts, games = self._counts[chosen], self._games[chosen]
        game = np.repeat(np.arange(len(chosen)), counts)
        within = np.arange(len(game)) - (np.cumsum(counts) - counts)[game]
        offset = self._position_of(self._first_draw[chosen][game] + within)
        return games, game, np.minimum(offset - self._first[chosen][game] + 1, games["plies"][game])

    # With all games laid end to end, draw k takes position floor(k * total / wanted).
    def _position_of(self, draw: NDArray[np.int64]) -> NDArray[np.int64]:
        return draw * self._total // self._wanted

    def _draws_before(self, position: NDArray[np.int64]) -> NDArray[np.int64]:
        return -(-position * self._wanted // max(self._total, 1))


@compiled
def _replay(
    starts: Boards,
    first_plies: NDArray[np.int64],
    moves: NDArray[np.uint16],
    games: NDArray[np.int64],
    plies: NDArray[np.int64],
    boards: Boards,
) -> None:
    """Fills boards[i] with game games[i] after plies[i] moves; both rise along a game."""
    turns = np.empty(2, BOARD)  # the position alternates between the two
    played = 0
    for row, game in enumerate(games):
        if row == 0 or game != games[row - 1]:
            copy_board(starts[game], turns[0])
            played = 0
        while played < plies[row]:
            play(turns[played & 1], moves[first_plies[game] + played], turns[~played & 1])
            played += 1
        copy_board(turns[played & 1], boards[row])
