"""Ratings and matches of models: read from the records, or played."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from chesseval.arena.rungs import Opponent, Rival
from chesseval.errors import ChessevalError
from chesseval.stats.bounds import open_ends
from chesseval.study.matches import (
    LADDER,
    Entry,
    are_played,
    difference,
    play,
    player_name,
    tally,
)
from chesseval.study.models import Member, Models
from chesseval.study.opponents import opponents_at_share, stockfish_version
from chesseval.study.placement import rate_games
from chesseval.study.recording import Recording
from chesseval.study.records import Row, stacked
from chesseval.study.training import as_it_plays, with_weights
from chesseval.study.training_task import LAST
from chesseval.study.workspace import Workspace

_LABELS = (
    "variant", "seed", "digest", "nodes", "search", "without", "checkpoint", "weights",
    "opponent", "games",
)  # fmt: skip


class _Contest(NamedTuple):
    member: Member
    labels: Row
    rival: Member | None = None  # None: the ladder


def rate(study: Workspace, recording: Recording, models: Models, games: int) -> pd.DataFrame:
    contests = []
    for each in models:
        first, *others = _ladder_of(study, each)
        labels = {"opponent": LADDER if others else first.name, "games": games}
        contests.append(_Contest(each, _player_labels(study, each) | labels))

    def rated(played: Sequence[pd.DataFrame]) -> list[Row]:
        games = pd.concat(played)
        ratings = rate_games(study, games).set_index("player").drop(columns="games")
        if "turn" in games and len(last := games[games["turn"] == LAST]):
            own = rate_games(study, last).set_index("player")[["elo", "elo_low", "elo_high"]]
            ratings = ratings.join(own.add_prefix("last_"))
        return [
            ratings.loc[some["player"].iloc[0]].to_dict() | {"stockfish": stockfish_version(some)}
            for some in played
        ]

    results, table = _decide(study, recording, "ratings", contests, rated), models.table
    if "stockfish" in results:
        stockfish_version(results)  # It refuses a mixture, which records of two days may hold.
    more = ["variant", "seed", *(column for column in table if column not in results)]
    return results.merge(table[more], on=["variant", "seed"], how="left")


def match(
    study: Workspace, recording: Recording, models: Models, opponent: Models, games: int
) -> pd.DataFrame:
    contests = []
    for each in models:
        rivals = [other for other in opponent if len(opponent) == 1 or other.seed == each.seed]
        if len(rivals) != 1:
            raise ChessevalError(
                f"{each.variant}, seed {each.seed}, has {len(rivals)} opponents of its seed, not 1"
            )
        against = {"opponent": player_name(_player_labels(study, rivals[0])), "games": games}
        contests.append(_Contest(each, _player_labels(study, each) | against, rivals[0]))
    return _decide(study, recording, "matches", contests, lambda all: list(map(difference, all)))


def games_behind(recording: Recording, results: pd.DataFrame) -> pd.DataFrame:
    """Records of format version 1 have games only for the chapters and the champion."""
    if lacking := [column for column in _LABELS if column not in results]:
        raise ChessevalError(f"these are no rows of `rate` or `match`: they lack {lacking[0]}")
    parts = []
    for row in results[list(_LABELS)].to_dict("records"):
        labels = {str(key): None if pd.isna(value) else value for key, value in row.items()}
        found = (each.find("games", labels) for each in (recording.own, *recording.given))
        parts.append(next(filter(len, found), pd.DataFrame()))
    return stacked("games", [pd.DataFrame(columns=["pgn"]), *parts])


def _decide(
    study: Workspace,
    recording: Recording,
    table: str,
    contests: Sequence[_Contest],
    judge: Callable[[Sequence[pd.DataFrame]], list[Row]],
) -> pd.DataFrame:
    holders = [recording.holder(table, each.labels) for each in contests]
    missing = [each for each, holder in zip(contests, holders, strict=True) if holder is None]
    missing = list({tuple(each.labels.items()): each for each in missing}.values())
    if missing:
        first = missing[0].labels
        recording.require_work_allowed(
            f"{first['games']} games of {player_name(first)}, against {first['opponent']}"
        )
        played, labels = _play(study, recording, missing), [each.labels for each in missing]
        rows = [tally(some) | row for some, row in zip(played, judge(played), strict=True)]
        recording.add("games", list(zip(labels, played, strict=True)))
        recording.add(table, [(k, pd.DataFrame([r])) for k, r in zip(labels, rows, strict=True)])
    parts = [
        (holder or recording.own).find(table, each.labels).assign(**each.labels)
        for each, holder in zip(contests, holders, strict=True)
    ]
    results = stacked(table, parts)
    return open_ends(results[[*_LABELS, *(name for name in results if name not in _LABELS)]])


def _play(
    study: Workspace, recording: Recording, contests: Sequence[_Contest]
) -> list[pd.DataFrame]:
    members = list(dict.fromkeys(m for c in contests for m in (c.member, c.rival) if m))
    ready = {m: as_it_plays(study, m, m.trained) for m in members if m.trained}

    def entry(contest: _Contest) -> Entry:
        name, opponents = player_name(contest.labels), _ladder_of(study, contest.member)
        if contest.rival:
            rival = contest.labels["opponent"]
            opponents = (Rival(rival + " (2)" * (rival == name), ready[contest.rival].player()),)
            return Entry(name, (ready[contest.member].player(),), opponents)
        return Entry(name, ready[contest.member].players(), opponents)

    def can_play(contest: _Contest) -> bool:
        """A restored network needs no weights for games that the run store has."""
        sides = [each.trained for each in (contest.member, contest.rival) if each]
        if not all(sides):
            return False
        lacks_weights = any(side and side.lacks_weights for side in sides)
        return not lacks_weights or are_played(study, [entry(contest)], contest.labels["games"])

    needed = [m for c in contests if not can_play(c) for m in (c.member, c.rival) if m]
    ready |= zip(needed, with_weights(study, recording, needed), strict=True)
    with study.executor() as executor:
        return play(study, executor, list(map(entry, contests)), contests[0].labels["games"])


def _player_labels(study: Workspace, member: Member) -> Row:
    nodes = member.node_limit(study.scale.nodes)
    return member.labels | {
        "nodes": nodes,
        "search": member.search,
        "without": " ".join(member.without) or None,
        "checkpoint": member.checkpoint,
        "weights": member.weights,
    }


def _ladder_of(study: Workspace, member: Member) -> tuple[Opponent, ...]:
    return opponents_at_share(study, max(round(member.share * study.scale.nodes), 1))
