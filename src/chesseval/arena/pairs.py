"""The unit of play: two games from one opening, with colours swapped."""

import threading
from dataclasses import dataclass

import chess

from chesseval.arena.contract import AnyPlayer, Opening, Seat
from chesseval.arena.referee import Adjudication, Game, play_game


class _Seats(threading.local):
    """Each worker keeps its two engines from one pair to the next."""

    def __init__(self) -> None:
        self.first, self.second = Seat(), Seat()


seats = _Seats()


@dataclass(frozen=True)
class Pair:
    """Under node limits its games follow from these fields, whichever worker plays them."""

    first: AnyPlayer
    second: AnyPlayer
    opening: Opening
    seed: int
    adjudication: Adjudication | None = None

    def game(self, first_plays: chess.Color) -> Game:
        return play_game(
            {first_plays: self.first, not first_plays: self.second},
            {first_plays: seats.first, not first_plays: seats.second},
            self.opening,
            " ".join([str(self.seed), self.opening.fen, *self.opening.moves, str(first_plays)]),
            self.adjudication,
        )
