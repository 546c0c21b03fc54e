"""Where a profile's opponents stand on the scale.

Those that the shipped calibration lacks are placed by games against the reference players.
"""

from collections.abc import Iterable, Mapping

import pandas as pd

from chesseval.arena.calibration import fit_scale
from chesseval.arena.ladder import Arena, play_ladder
from chesseval.arena.rungs import Opponent
from chesseval.arena.scale import STANDARD_LADDER, rate_against, reference_ladder, shipped_scale
from chesseval.errors import ChessevalError
from chesseval.study.arenas import open_arena
from chesseval.study.opponents import (
    anchor_rating,
    has_one_opponent,
    opponents_of,
    placement_games,
    stockfish_version,
    uncalibrated,
)
from chesseval.study.records import read_games, stacked
from chesseval.study.workspace import Workspace

_COLUMNS = ["player", "games", "elo", "elo_low", "elo_high"]


def place_opponents(study: Workspace) -> pd.DataFrame:
    """The games of the `ladder` stage, one per row. The shipped opponents need none."""
    if study.only_reads:
        return read_games(study.run / "ladder")
    with study.executor() as executor:
        return _place(study, open_arena(study, executor, 0))


def rate_opponents(study: Workspace, version: str) -> pd.DataFrame:
    """`player, games, elo, elo_low, elo_high` of the profile's opponents under that Stockfish.

    Games that place them are read from the records, or else played.
    """
    if not uncalibrated(study, version):
        return _ratings(study, version, stacked("games", []))
    return _ratings(study, version, place_opponents(study))


def rate_games(study: Workspace, games: pd.DataFrame) -> pd.DataFrame:
    """`player, games, elo, elo_low, elo_high, elo_se`, each from that player's games alone."""
    opponents = rate_opponents(study, stockfish_version(games))
    if has_one_opponent(study):  # It counts the same at any share of its nodes.
        games = games.assign(rung=opponents_of(study)[0].name)
    return rate_against(opponents, games)


def rough_ratings(study: Workspace, arena: Arena) -> dict[Opponent, int]:
    """What the profile's opponents are chosen by."""
    offered, version = opponents_of(study), arena.stockfish.version
    if len(offered) == 1:
        return {offered[0]: 0}
    if not uncalibrated(study, version):
        return {rung: STANDARD_LADDER[rung] for rung in offered}
    elo = _ratings(study, version, _place(study, arena)).set_index("player")["elo"]
    return {rung: round(elo[rung.name]) for rung in offered}


def offer(rough: Mapping[Opponent, int], rungs: Iterable[Opponent]) -> dict[Opponent, int]:
    """Those opponents, as `play_ladder` takes them. A lone one needs no rating to be chosen."""
    return {rung: rough.get(rung, 0) for rung in rungs}


def _place(study: Workspace, arena: Arena) -> pd.DataFrame:
    rungs = uncalibrated(study, arena.stockfish.version)
    entrants = {rung.name: rung.player(arena.stockfish) for rung in rungs}
    played = play_ladder(arena, entrants, reference_ladder(), placement_games(study))
    return stacked("games", [played])


def _ratings(study: Workspace, version: str, placement: pd.DataFrame) -> pd.DataFrame:
    names, scale = [rung.name for rung in opponents_of(study)], shipped_scale()
    if placement.empty and has_one_opponent(study):
        level = anchor_rating(study)
        return pd.DataFrame([(names[0], 0, level, level, level)], columns=_COLUMNS)
    if not placement.empty and (other := stockfish_version(placement)) != version:
        raise ChessevalError(
            f"the games were played against {version}, but the ladder was placed with {other}. "
            "Run `dvc repro` to replay them against one."
        )
    if placement["rung"].isin([each.name for each in reference_ladder()]).all():
        lacking = scale["player"].isin([rung.name for rung in uncalibrated(study, version)])
        ratings = pd.concat([scale[~lacking], rate_against(scale, placement)])
    else:  # In older records the opponents played their neighbours.
        ratings = fit_scale(placement)
    ratings = ratings.loc[ratings["player"].isin(names), _COLUMNS]
    return ratings.sort_values("elo", ascending=False, ignore_index=True)
