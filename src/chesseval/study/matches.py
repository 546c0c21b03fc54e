"""The games of a study's players, on the ladder or head to head, and what they come to."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, NamedTuple, NoReturn

import pandas as pd

from chesseval.arena.contract import AnyPlayer
from chesseval.arena.ladder import play_ladder
from chesseval.arena.rungs import Opponent
from chesseval.arena.scale import points_of
from chesseval.stats.elo import Z_95, elo_difference
from chesseval.study.arenas import open_arena
from chesseval.study.placement import offer, rough_ratings
from chesseval.study.records import Row
from chesseval.study.training_task import LATE
from chesseval.study.workspace import Workspace

LADDER = "ladder"
_POINTS = {"wins": 1, "draws": 0.5, "losses": 0}


class Entry(NamedTuple):
    name: str
    players: tuple[AnyPlayer, ...]  # who take the openings in turn
    opponents: tuple[Opponent, ...]


def play(
    study: Workspace, executor: Executor, entries: Sequence[Entry], games: int
) -> list[pd.DataFrame]:
    """Each entry's table of games. Every player meets the same openings in the same order."""
    arena = open_arena(study, executor, games)
    has_choice = any(len(entry.opponents) > 1 for entry in entries)
    rough = rough_ratings(study, arena) if has_choice else {}
    fields: dict[tuple[Opponent, ...], dict[str, tuple[AnyPlayer, ...]]] = {}
    for entry in entries:
        fields.setdefault(entry.opponents, {})[entry.name] = entry.players
    played = {
        opponents: play_ladder(arena, players, offer(rough, opponents), games).groupby("player")
        for opponents, players in fields.items()
    }
    return [_with_turns(each, played[each.opponents].get_group(each.name)) for each in entries]


def are_played(study: Workspace, entries: Sequence[Entry], games: int) -> bool:
    """The ladder chooses each opponent by the results so far, so only a dry run can tell."""
    try:
        play(study, _NoWorkers(), entries, games)
    except _NotPlayedError:
        return False
    return True


def player_name(labels: Mapping[str, Any]) -> str:
    parts = {"variant": "{}", "seed": "seed {}", "nodes": "at {} nodes", "search": "{}"}
    parts |= {"without": "without {}", "checkpoint": "after epoch {}", "weights": "weights {}"}
    return ", ".join(
        text.format(labels[key]) for key, text in parts.items() if labels.get(key) is not None
    )


def tally(games: pd.DataFrame) -> Row:
    """Of one player's games: `wins`, `draws`, `losses`, and the `faults` of either side."""
    points = points_of(games)
    counts = {name: int((points == value).sum()) for name, value in _POINTS.items()}
    return counts | {"faults": int((games["fault"].fillna("") != "").sum())}


def difference(games: pd.DataFrame) -> Row:
    """The player's Elo minus that of its only opponent."""
    value, low, high = elo_difference(points_of(games), games["pair"])
    return {"elo": value, "elo_low": low, "elo_high": high, "elo_se": (high - low) / (2 * Z_95)}


def _with_turns(entry: Entry, games: pd.DataFrame) -> pd.DataFrame:
    """`turn` names the late checkpoint that played, where several did."""
    if len(entry.players) == 1:
        return games
    return games.assign(turn=[LATE[opening % len(LATE)] for opening in games["opening"]])


class _NotPlayedError(Exception):
    pass


class _NoWorkers(Executor):
    def submit(self, *_args: Any, **_keywords: Any) -> NoReturn:
        raise _NotPlayedError
