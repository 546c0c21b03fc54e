"""Quiet positions, labelled with their game's result, in three parts that share no game."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from chesseval.data.positions import LOSS, Positions, Sample
from chesseval.data.store import GameStore
from chesseval.errors import ChessevalError
from chesseval.rules.board import BLACK, BOARD, EMPTY, NO_SQUARE, WHITE, Boards
from chesseval.rules.quiet import are_quiet

Part = Literal["training", "tuning", "validation"]

# Positions looked at for each one that is wanted. Most positions of a game are quiet.
_CANDIDATES = 3


@dataclass(frozen=True, eq=False)
class Examples:
    boards: Boards
    results: NDArray[np.float32]  # for White: 1, 0.5 or 0
    games: NDArray[np.int64]  # equal for the positions of one game

    @classmethod
    def draw(cls, corpus: GameStore, sample: Sample, count: int, *, quiet_only: bool) -> Self:
        """At most `count` of the sample's positions, spread evenly over them."""
        positions = Positions(corpus, sample)
        boards, outcomes = positions.load()
        rows = np.flatnonzero(are_quiet(boards)) if quiet_only else np.arange(len(boards))
        if not len(rows):
            raise ChessevalError(f"no {sample.part} position is quiet: more games are needed")
        count = min(count, len(rows))
        rows = rows[np.arange(count) * len(rows) // count]
        for_mover = (LOSS - outcomes[rows]) / 2
        results = np.where(boards["side"][rows] == WHITE, for_mover, 1 - for_mover)
        return cls(boards[rows], results.astype(np.float32), positions.game_of_each()[rows])

    def with_colours_swapped(self) -> Self:
        """The same, with White and Black changing places in every second game."""
        boards, odd = self.boards.copy(), self.games % 2 == 1
        boards[odd] = mirrored(boards[odd])
        return type(self)(boards, np.where(odd, 1 - self.results, self.results), self.games)

    def save(self, folder: Path, part: Part) -> None:
        boards = self.boards.view(np.uint8)
        np.savez(folder / f"{part}.npz", boards=boards, results=self.results, games=self.games)

    @classmethod
    def load(cls, folder: Path, part: Part) -> Self:
        with np.load(folder / f"{part}.npz") as saved:
            return cls(saved["boards"].view(BOARD), saved["results"], saved["games"])


def mirrored(boards: Boards) -> Boards:
    """Upside down and with the colours swapped, to score or draw: a search would need a `key`."""
    turned, squares = boards.copy(), boards["squares"][:, np.arange(64) ^ 56]
    castling, en_passant = boards["castling"], boards["en_passant"]
    turned["by_type"] = boards["by_type"].byteswap()
    turned["by_colour"] = boards["by_colour"][:, ::-1].byteswap()
    turned["squares"] = np.where(squares == EMPTY, EMPTY, (squares + 6) % 12)
    turned["side"], turned["key"] = BLACK - boards["side"], 0
    turned["castling"] = castling >> 2 | (castling & 3) << 2
    turned["en_passant"] = np.where(en_passant == NO_SQUARE, NO_SQUARE, en_passant ^ 56)
    return turned


def texel_examples(
    folder: Path,
    corpus: GameStore,
    positions: int,
    held_out: float,
    tuning: float,
    quiet_only: bool = True,
    swap_colours: bool = False,
) -> list[dict[str, Any]]:
    """Fills the folder with up to `positions` in all, and describes each part as it was played."""
    if held_out + tuning >= 1:
        raise ChessevalError("texel: tuning and scoring.held_out leave no games to train on")
    shares: dict[Part, float] = {"training": 1 - held_out - tuning}
    shares |= {"tuning": tuning, "validation": held_out}
    rows = []
    for part, share in shares.items():
        count = max(round(share * positions), 1)
        sample = Sample(part=part, held_out=held_out, tuning=tuning, positions=_CANDIDATES * count)
        examples = Examples.draw(corpus, sample, count, quiet_only=quiet_only)
        (examples.with_colours_swapped() if swap_colours else examples).save(folder, part)
        results = {"white_wins": 1, "draws": 0.5, "black_wins": 0}
        rows.append(
            {"part": part, "games": len(set(examples.games)), "positions": len(examples.games)}
            | {f"{k}_share": float(np.mean(examples.results == v)) for k, v in results.items()}
        )
    return rows
