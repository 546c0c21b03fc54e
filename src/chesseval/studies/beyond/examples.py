"""Positions with both of their labels: the game's result, and an engine's evaluation."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from chesseval.data.batches import Squares, mirrored, pack
from chesseval.data.positions import DRAW, LOSS, WIN, Outcomes, Positions, Sample
from chesseval.data.relabel import some_games
from chesseval.data.store import NO_EVAL, GameStore
from chesseval.errors import ChessevalError
from chesseval.rules.board import WHITE, Boards
from chesseval.rules.quiet import are_quiet
from chesseval.studies.beyond.recipe import TEN_TO_ONE

_GAMES_AT_ONCE = 50_000
_OFFERED = 4  # times as many positions as are wanted, since some lack a label or are not quiet


@dataclass(frozen=True)
class Examples:
    """In the order of the games and their moves. Both labels are for the side to move."""

    squares: Squares
    outcomes: Outcomes  # NO_OUTCOME only among those gathered for their evaluations alone
    centipawns: NDArray[np.int16]  # NO_EVAL throughout, if the games have no evaluations

    def __len__(self) -> int:
        return len(self.outcomes)

    def targets(
        self, rows: NDArray[np.integer], evaluation_share: float, ten_to_one: float = TEN_TO_ONE
    ) -> NDArray[np.float32]:
        """Win, draw and loss. An evaluation says nothing of draws, so it gives them no weight."""
        targets = (1 - evaluation_share) * np.eye(4, 3, dtype=np.float32)[self.outcomes[rows]]
        if evaluation_share:
            expected = expected_result(self.centipawns[rows], ten_to_one)
            targets[:, WIN] += evaluation_share * expected
            targets[:, LOSS] += evaluation_share * (1 - expected)
        return np.asarray(targets, np.float32)

    def some_mirrored(self, rows: NDArray[np.integer], random: np.random.Generator) -> Squares:
        squares = self.squares.take(rows, axis=0)
        return np.where(random.random((len(rows), 1)) < 0.5, mirrored(squares), squares)


def expected_result(
    centipawns: NDArray[np.number], ten_to_one: float = TEN_TO_ONE
) -> NDArray[np.float32]:
    logits = np.asarray(centipawns, np.float32) * np.float32(math.log(10) / ten_to_one)
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def points_of(outcomes: Outcomes) -> NDArray[np.float64]:
    return np.asarray(0.5 + (DRAW - outcomes) / 2)


def with_results(corpora: Sequence[GameStore]) -> list[GameStore]:
    """Less their positions that have only an evaluation. It is an error if nothing else is left."""
    some = [games for games in corpora if games.without_result < len(games)]
    return [games.with_results() for games in some or corpora]


def gather(
    corpora: Sequence[GameStore], sample: Sample, *, quiet: bool, needs_results: bool = True
) -> Examples:
    """At most `sample.positions`, spread evenly over all the games."""
    offered = replace(sample, positions=sample.positions and _OFFERED * sample.positions)
    parts = [
        (pack(boards), outcomes, centipawns)
        for games in (with_results(corpora) if needs_results else corpora)
        for boards, outcomes, centipawns in labelled_boards(
            games, offered, quiet=quiet, needs_results=needs_results
        )
    ]
    squares, outcomes, centipawns = map(np.concatenate, zip(*parts, strict=True))
    if not len(outcomes):
        raise ChessevalError(f"these games have no {sample.part} position to use: more are needed")
    if not sample.positions or sample.positions >= len(outcomes):
        return Examples(squares, outcomes, centipawns)
    rows = np.arange(sample.positions) * len(outcomes) // sample.positions
    return Examples(squares[rows], outcomes[rows], centipawns[rows])


def labelled_boards(
    games: GameStore, sample: Sample, *, quiet: bool, needs_results: bool = True
) -> Iterator[tuple[Boards, Outcomes, NDArray[np.int16]]]:
    """Of games that have evaluations, only the positions with one, whichever label is wanted."""
    games = games.with_results() if needs_results else games
    pieces = 1 if sample.positions else math.ceil(len(games) / _GAMES_AT_ONCE)
    size = math.ceil(len(games) / pieces)
    for start in range(0, len(games), size):
        positions = Positions(some_games(games, start, size), sample, needs_results=needs_results)
        evals = positions.evals()
        for boards, outcomes in positions.chunks():
            here, evals = evals[: len(boards)], evals[len(boards) :]
            kept = (here != NO_EVAL) | (not games.summary["evals"])
            if quiet:
                kept[kept] = are_quiet(boards[kept])
            for_mover = np.where((boards["side"] == WHITE) | (here == NO_EVAL), here, -here)
            yield boards[kept], outcomes[kept], for_mover[kept]
