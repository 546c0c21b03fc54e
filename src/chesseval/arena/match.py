"""A match between any two players."""

from collections import Counter
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, Executor
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path
from typing import Any

import chess

from chesseval.arena.contract import Limit, Opening
from chesseval.arena.openings import EMBEDDED_CORPUS, book_openings, embedded_openings
from chesseval.arena.own_games import MATCH_EVENT
from chesseval.arena.pairs import Pair
from chesseval.arena.pgn import format_pair
from chesseval.arena.players import distinct_names, files_of, parse_players
from chesseval.arena.referee import Adjudication, Game
from chesseval.arena.stockfish import Stockfish
from chesseval.errors import ChessevalError
from chesseval.runs.progress import progress
from chesseval.stats.elo import elo_difference
from chesseval.stats.sprt import Sprt


class Match:
    """Two players, as a user names them. `stockfish` is called only if one is needed."""

    def __init__(
        self,
        players: Sequence[str],
        limits: Sequence[Limit],
        *,
        games: int,
        seed: int,
        book: Path | None,
        stockfish: Callable[[], Stockfish],
        searches: Sequence[str | None] = (None, None),
        adjudication: Adjudication | None = None,
        timeout: float | None = None,
        sprt: Sprt | None = None,
    ) -> None:
        self._games, self._seed, self._book, self._adjudication = games, seed, book, adjudication
        self._stockfish = cache(stockfish)
        self.first, self.second = parse_players(
            players, limits, searches, stockfish=self._stockfish, timeout=timeout
        )
        self.names = distinct_names(self.first, self.second, players)
        self._sprt, self._tally = sprt, Tally(self.names)

    def files_read(self) -> list[Path]:
        openings = [self._book] if self._book else [EMBEDDED_CORPUS, self._stockfish().path]
        return [*files_of(self.first), *files_of(self.second), *openings]

    def play(self, executor: Executor) -> Generator[tuple[list[Game], list[str]], None, None]:
        """Yields each pair's games, and the PGN of each, in order, until an SPRT decides."""
        openings = openings_for(self._games, self._book, self._stockfish, seed=self._seed)
        pairs = [
            Pair(self.first, self.second, opening, self._seed, self._adjudication)
            for opening in openings
        ]
        with closing(self._tally.play(executor, pairs, self._games, self._sprt)) as finished:
            for number, (pair, games) in enumerate(finished, 1):
                yield games, format_pair(pair, games, self.names, event=MATCH_EVENT, number=number)

    def result(self) -> dict[str, Any]:
        """Of the games played, for the first player, as JSON."""
        tally, counts = self._tally, self._tally.pair_counts
        elo = elo_difference(tally.scores, tally.pair_ids)
        result = {
            "players": tally.names,
            "games": len(tally.scores),
            **tally.outcomes,
            "elo_diff": elo.value,
            "elo_diff_low": elo.low,
            "elo_diff_high": elo.high,
            "pairs": counts,
            "terminations": dict(tally.terminations.most_common()),
            "faults": tally.faults,
            "seed": self._seed,
            "settings": [self.first.tags, self.second.tags],
        }
        if test := self._sprt:
            verdict = test.decide(counts)
            result["sprt"] = {"llr": test.llr(counts), "bounds": test.bounds, "accepted": verdict}
        return result


def openings_for(
    games: int, book: Path | None, stockfish: Callable[[], Stockfish], *, seed: int
) -> list[Opening]:
    """One for each pair of games: from the book, or else from the embedded corpus."""
    count = (games + 1) // 2
    if book:
        return book_openings(book, count, seed=seed)
    return embedded_openings(stockfish(), count, seed=seed)


def _play_pairs(
    executor: Executor, pairs: Sequence[Pair], games: int
) -> Generator[tuple[Pair, list[Game]], None, None]:
    """Yields the pairs in order as they finish. An odd number of games ends on half a pair."""
    sizes = [min(2, games - 2 * number) for number in range(len(pairs))]
    try:
        yield from zip(pairs, executor.map(_play, pairs, sizes), strict=True)
    except BrokenExecutor as error:
        raise ChessevalError(f"A worker was lost, and the match with it.\n{error}") from error


def _play(pair: Pair, games: int) -> list[Game]:
    return [pair.game(colour) for colour in chess.COLORS[:games]]


@dataclass
class Tally:
    """A match so far, for the first player."""

    names: tuple[str, str]
    scores: list[float] = field(default_factory=list)
    terminations: Counter[str] = field(default_factory=Counter)
    faults: list[dict[str, object]] = field(default_factory=list)

    def play(
        self, executor: Executor, pairs: Sequence[Pair], games: int, sprt: Sprt | None
    ) -> Generator[tuple[Pair, list[Game]], None, None]:
        """Counts and yields the pairs in order, and shows the score, until the SPRT decides."""
        note = partial(self._standing, sprt)
        with (
            closing(_play_pairs(executor, pairs, games)) as finished,
            progress("Games", games, note=note, logs_each=bool(sprt)) as advance,
        ):
            for pair, played in finished:
                self.add(played)
                advance(len(played))
                yield pair, played
                if sprt and sprt.decide(self.pair_counts):
                    break

    def add(self, games: Sequence[Game]) -> None:
        for game, first_plays in zip(games, chess.COLORS, strict=False):
            self.scores.append(game.score if first_plays == chess.WHITE else 1 - game.score)
            self.terminations[game.termination] += 1
            if game.fault:
                colour, what = game.fault.split(" ", 1)
                player = self.names[colour != chess.COLOR_NAMES[first_plays]]
                self.faults.append({"game": len(self.scores), "player": player, "fault": what})

    @property
    def outcomes(self) -> dict[str, int]:
        count = self.scores.count
        return {"wins": count(1), "draws": count(0.5), "losses": count(0)}

    @property
    def pair_ids(self) -> list[int]:
        return [game // 2 for game in range(len(self.scores))]

    @property
    def pair_counts(self) -> list[int]:
        """How many whole pairs gave 0, ½, 1, 1½ and 2 points."""
        points = Counter(map(sum, zip(self.scores[::2], self.scores[1::2], strict=False)))
        return [points[halves / 2] for halves in range(5)]

    def _standing(self, sprt: Sprt | None) -> str:
        score = "+{wins} ={draws} -{losses}".format_map(self.outcomes)
        if not sprt:
            return score
        llr, (lower, upper) = sprt.llr(self.pair_counts), sprt.bounds
        return f"{score}, LLR {llr:.2f} ({lower:.2f}, {upper:.2f})"
