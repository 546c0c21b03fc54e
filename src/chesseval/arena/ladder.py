"""Games on a ladder of Stockfish opponents, each pair of them kept in the run store.

Results come as a table with a row to a game:

    white, black, score, pair   what `stats.ratings.fit_ratings` reads
    player, rung                who was tested, and against which opponent
    opening                     its place in `Arena.openings`
    plies, termination, fault   `fault` is empty unless an engine hung, died or moved illegally
    stockfish                   its version
    unit                        the pair's key in the store
    pgn                         the game itself, and most of the table's size
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

import pandas as pd

from chesseval.arena.contract import AnyPlayer, Opening
from chesseval.arena.pairs import Pair
from chesseval.arena.pgn import format_pair
from chesseval.arena.referee import Adjudication, Game
from chesseval.arena.rungs import Opponent, next_rung
from chesseval.arena.stockfish import Stockfish
from chesseval.arena.stored_pairs import find_games, pair_unit, play_and_store
from chesseval.errors import ChessevalError
from chesseval.runs.progress import progress
from chesseval.runs.store import RunStore

_LABEL = "Games"
_COLUMNS = (
    "white", "black", "score", "pair", "player", "rung", "opening", "plies", "termination",
    "fault", "stockfish", "unit", "pgn",
)  # fmt: skip


@dataclass(frozen=True)
class Arena:
    """Where games are played. A player's nth pair of games uses the nth opening."""

    stockfish: Stockfish
    openings: Sequence[Opening]
    store: RunStore
    executor: Executor
    seed: int
    adjudication: Adjudication | None = None


def play_ladder(
    arena: Arena,
    entrants: Mapping[str, AnyPlayer | tuple[AnyPlayer, ...]],
    opponents: Mapping[Opponent, int],
    games: int,
) -> pd.DataFrame:
    """Plays `games` for each entrant, against those of the `opponents` that are near its strength.

    The choice rests on their rough ratings and the entrant's own earlier games alone. An entrant
    may be several players, which take the openings in turn.
    """
    if not opponents:
        raise ChessevalError("A ladder needs at least one opponent.")
    _check_names([*entrants, *(opponent.name for opponent in opponents)])
    teams = {name: each if isinstance(each, tuple) else (each,) for name, each in entrants.items()}
    series = [_Series(name, players, opponents) for name, players in teams.items()]
    return _play(arena, series, games)


@dataclass
class _Series:
    """One player's pairs of games, numbered as its openings are."""

    name: str
    players: tuple[AnyPlayer, ...]
    ratings: Mapping[Opponent, int]
    begun: list[tuple[Opponent, Pair]] = field(default_factory=list)
    finished: dict[int, list[Game]] = field(default_factory=dict)

    def next_rung(self) -> Opponent | None:
        """The next opponent, or None while a result that decides it is still awaited."""
        turn = len(self.begun)
        # The latest pairs are left out, so that several can be played at once. Using whichever
        # happened to be finished would make the games depend on the workers.
        heeded = range(turn - 1 - turn // 4) if len(self.ratings) > 1 else range(0)
        if any(number not in self.finished for number in heeded):
            return None
        results = [(self.begun[number][0], _points(self.finished[number])) for number in heeded]
        return next_rung(self.ratings, results, turn, self.players[0].limit.nodes)


def _points(games: list[Game]) -> float:
    return games[0].score + 1 - games[1].score


def _play(arena: Arena, series: list[_Series], games: int) -> pd.DataFrame:
    pairs = _count_pairs(arena, games) if series else 0
    running: dict[Future[list[Game]], tuple[_Series, int]] = {}
    ended: SimpleQueue[Future[list[Game]]] = SimpleQueue()

    def begin_what_can(one: _Series) -> None:
        while (number := len(one.begun)) < pairs and (rung := one.next_rung()):
            opponent, opening = rung.player(arena.stockfish), arena.openings[number]
            player = one.players[number % len(one.players)]
            pair = Pair(player, opponent, opening, arena.seed, arena.adjudication)
            one.begun.append((rung, pair))
            if stored := find_games(arena.store, pair):
                one.finished[number] = stored
            else:
                future = arena.executor.submit(play_and_store, arena.store, pair)
                running[future] = one, number
                future.add_done_callback(ended.put)

    try:
        for one in series:
            begin_what_can(one)
        with progress(_LABEL, 2 * sum(pairs - len(one.finished) for one in series)) as advance:
            while running:
                future = _wait(ended, advance)
                one, number = running.pop(future)
                before = len(one.finished)
                one.finished[number] = future.result()
                begin_what_can(one)
                advance(2 * (len(one.finished) - before))
    except BrokenExecutor as error:
        raise ChessevalError(
            f"{_LABEL}: a worker was lost. Finished games are kept for the next run.\n{error}"
        ) from error
    finally:
        for future in running:
            future.cancel()
    rows = [row for one in series for number in range(pairs) for row in _rows(arena, one, number)]
    return pd.DataFrame(rows, columns=_COLUMNS).astype(
        {"score": float, "opening": int, "plies": int}
    )


def _wait(
    ended: SimpleQueue[Future[list[Game]]], advance: Callable[[int], object]
) -> Future[list[Game]]:
    while True:
        with suppress(Empty):
            return ended.get(timeout=1)
        advance(0)


def _rows(arena: Arena, one: _Series, number: int) -> Iterable[tuple[object, ...]]:
    (rung, pair), games = one.begun[number], one.finished[number]
    names = one.name, rung.name
    texts = format_pair(pair, games, names, event="Ladder", number=number + 1)
    shared = f"{one.name} v {rung.name}, opening {number}", *names, number
    version, key = arena.stockfish.version, arena.store.folder(pair_unit(pair)).name
    for game, sides, text in zip(games, (names, names[::-1]), texts, strict=True):
        ending = len(game.san), game.termination, game.fault
        yield *sides, game.score, *shared, *ending, version, key, text


def _count_pairs(arena: Arena, games: int) -> int:
    if games < 2 or games % 2:
        raise ChessevalError(f"Games are played in pairs, so there cannot be {games} of them.")
    distinct = len(set(arena.openings[: games // 2]))
    if distinct < games // 2:
        raise ChessevalError(f"{games} games need {games // 2} distinct openings, not {distinct}.")
    return games // 2


def _check_names(names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name in seen:
            raise ChessevalError(f"Two players on the ladder are both named {name!r}.")
        seen.add(name)
