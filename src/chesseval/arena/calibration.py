"""The games that fix the rating scale, and the ratings that follow from them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import pandas as pd

from chesseval.arena.ladder import Arena, play_ladder
from chesseval.arena.rungs import ANCHOR, ANCHOR_ELO, Opponent, Reference, Rung
from chesseval.stats.ratings import fit_ratings

# In the order of strength that a short trial suggested.
PLAYERS: tuple[Opponent, ...] = (
    Rung(level=1350, nodes=200, random_share=0.8),
    Rung(level=1350, nodes=200, random_share=0.55),
    Reference("material", 1),
    Rung(level=1350, nodes=200, random_share=0.32),
    Reference("material", 20),
    Rung(level=1350, nodes=200, random_share=0.14),
    Reference("material", 80),
    Rung(level=1350, nodes=1000),
    Reference("material", 400),
    Rung(level=1600, nodes=2000),
    Rung(level=1700, nodes=3000),
    Reference("dense_64", 700),
    Reference("laptop_champion", 600),
    ANCHOR,
    Rung(level=None, nodes=1000),
    Reference("laptop_champion", 1500),
    Rung(level=None, nodes=2300),
    Reference("laptop_champion", 6000),
    Rung(level=None, nodes=5000),
    Reference("laptop_champion", 25_000),
    Rung(level=None, nodes=11_000),
)
_REACH = 4  # Each meets so many of those above it.
_CHEAP_NODES = 5000


class Meeting(NamedTuple):
    player: Opponent
    opponent: Opponent

    def games(self, most: int) -> int:
        """For a given cost, the error is least if games go with one over the root of the nodes."""
        share = min(1, math.sqrt(_CHEAP_NODES / (self.player.nodes + self.opponent.nodes)))
        return 2 * math.ceil(share * most / 2)


MEETINGS = [
    Meeting(player, opponent)
    for place, player in enumerate(PLAYERS)
    for opponent in PLAYERS[place + 1 :][:_REACH]
]


def play_calibration(arena: Arena, most: int) -> Iterator[pd.DataFrame]:
    """Each meeting's games. No opening is used in two, so their errors are independent."""
    for number, meeting in enumerate(MEETINGS):
        own = replace(arena, openings=arena.openings[number :: len(MEETINGS)])
        entrant = {meeting.player.name: meeting.player.player(arena.stockfish)}
        games = play_ladder(own, entrant, {meeting.opponent: 0}, meeting.games(most))
        yield games.assign(opening=number + len(MEETINGS) * games["opening"])


def without_openings(games: pd.DataFrame) -> pd.DataFrame:
    """The games with only the `moves` that the players chose, so that none of a book is copied."""

    def own_moves(pgn: str) -> str:
        *words, _result = pgn.split("\n\n")[1].rpartition("{book}")[2].split()
        return " ".join(word for word in words if not word.endswith("."))

    kept = ["player", "rung", "opening", "white", "black", "score", "termination", "fault"]
    return games[kept].assign(moves=games["pgn"].map(own_moves))


def games_of(pairs: pd.DataFrame) -> pd.DataFrame:
    """Games for a fit, from the `points` that `player` took from `rung` in each pair."""
    first = pairs["points"].clip(upper=1)  # Only a pair's sum counts, however it was shared.
    sides = pd.DataFrame({"white": pairs["player"], "black": pairs["rung"]})
    sides["pair"] = range(len(pairs))
    return pd.concat([sides.assign(score=score) for score in (first, pairs["points"] - first)])


def fit_scale(games: pd.DataFrame) -> pd.DataFrame:
    """`player, games, elo, elo_low, elo_high`, from one fit in which the anchor is 1800."""
    fit = fit_ratings(games, anchor=(ANCHOR.name, ANCHOR_ELO))
    return fit[["player", "games", "elo", "elo_low", "elo_high"]].round(1)
