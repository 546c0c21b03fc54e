"""Records of format version 1, as today's tables. Nothing on disk is changed."""

import math
import re
from pathlib import Path
from typing import Any

import pandas as pd
from scipy import stats

from chesseval.errors import ChessevalError
from chesseval.stats.means import seed_margin
from chesseval.study.former_ratings import carry_over
from chesseval.study.matches import LADDER, difference, player_name, tally
from chesseval.study.opponents import (
    has_one_opponent,
    opponents_of,
    stockfish_version,
    uncalibrated,
)
from chesseval.study.placement import rate_games
from chesseval.study.records import (
    Records,
    as_read,
    read_games,
    read_receipts,
    read_table,
    stacked,
    stored,
)
from chesseval.study.sections import part_of, section_of_page
from chesseval.study.workspace import Workspace

_TRAINING_TABLES = ("networks", "curves", "layers")


def upgrade(study: Workspace, page: str, folder: Path) -> Records:
    if section := section_of_page(page):
        module = part_of(section, "former_records")
        if module is None:
            raise ChessevalError(f"{section} has no records of format version 1")
        tables = module.upgrade(study, folder)
        if "networks" in tables and "recipe" not in (networks := tables["networks"]):
            tables["networks"] = networks.assign(recipe=f"{section}." + networks["variant"])
    elif page == "ladder":
        tables = {"games": read_games(folder)}
    else:
        tables = _of_play(study, folder) if page.startswith("play") else _of_training(folder)
    tables = {name: as_read(name, table) for name, table in tables.items()}
    return Records(tables, receipts=read_receipts(folder))


def ladder_labels(study: Workspace, **labels: Any) -> dict[str, Any]:
    """The columns by which `Study.rate` finds a row, beside `variant`, `seed` and `games`."""
    opponent = opponents_of(study)[0].name if has_one_opponent(study) else LADDER
    return {"nodes": study.scale.nodes, "opponent": opponent} | labels


def on_the_scale(study: Workspace, ratings: pd.DataFrame) -> pd.DataFrame:
    """For ratings that were kept without their games, from a joint fit with the run's ladder."""
    if not stored(study.run / "ladder" / "games.csv").exists():
        return ratings
    links = read_table(study.run / "ladder", "games")
    if links.empty:
        return ratings
    version = stockfish_version(links)
    ratings = ratings.assign(stockfish=version)
    return ratings if uncalibrated(study, version) else carry_over(ratings, links)


def error_from_games(margin: float, games: int, *by_seed: pd.Series) -> float:
    """The standard error that held-out games gave to an interval which also allowed for seeds."""
    from_seeds = seed_margin(*(each.to_numpy(float) for each in by_seed))
    return math.sqrt(max(margin**2 - from_seeds**2, 0)) / float(stats.t.ppf(0.975, games - 1))


def ratings_of(study: Workspace, games: pd.DataFrame, labels: list[str]) -> pd.DataFrame:
    """One row per player of a table of games on the ladder."""
    if games.empty:
        return stacked("ratings", [])
    rated = rate_games(study, games).set_index("player").drop(columns="games")
    rows = [
        some.iloc[0][labels].to_dict()
        | tally(some)
        | rated.loc[str(player)].to_dict()
        | {"stockfish": stockfish_version(some)}
        for player, some in games.groupby("player", sort=False)
    ]
    return pd.DataFrame(rows)


def matches_of(games: pd.DataFrame) -> pd.DataFrame:
    """One row per match of a table of games, as `Study.match` finds them.

    A game has its player's `variant`, `seed`, `nodes`, `search` and `points`, an `opening`, a
    `fault`, and its opponent's `rival`, `rival_seed` and `rival_nodes`.
    """
    rival = games[["rival", "rival_seed", "rival_nodes"]]
    rival.columns = ["variant", "seed", "nodes"]
    games = games.assign(opponent=rival.apply(player_name, axis="columns"), pair=games["opening"])
    games = games.assign(player="", white="", score=games["points"]).astype({"fault": "str"})
    labels = ["variant", "seed", "nodes", "search", "opponent"]
    rows = [
        dict(zip(labels, key, strict=True)) | {"games": len(some)} | tally(some) | difference(some)
        for key, some in games.groupby(labels, sort=False, dropna=False)
    ]
    return pd.DataFrame(rows)


def _of_training(folder: Path) -> dict[str, pd.DataFrame]:
    networks, curves, layers = (read_table(folder, name) for name in _TRAINING_TABLES)
    networks = networks.assign(recipe=networks["variant"])
    return {"networks": networks, "curves": curves, "layers": layers.assign(seed=1)}


def _of_play(study: Workspace, folder: Path) -> dict[str, pd.DataFrame]:
    """A `play` stage may lack the tables of its networks, and leave them to the `train` stage."""
    trained = folder.with_name(folder.name.replace("play", "train"))
    trained = folder if (folder / "networks.csv").exists() else trained
    tables, games = _of_training(trained), read_games(folder)
    games["opponent"] = games["rung"] if has_one_opponent(study) else LADDER
    games["games"] = games.groupby("player")["score"].transform("size")

    played = games.drop_duplicates(["variant", "seed"]).query("variant != 'material'")
    digests = played[["variant", "seed"]].assign(
        digest=[re.findall(r'(?m)^\[\w+Network "(\w+)"', pgn)[0] for pgn in played["pgn"]]
    )
    _require_same_networks(folder, trained, tables["networks"].merge(digests))
    tables = {n: t.merge(digests, how="left") for n, t in (tables | {"games": games}).items()}
    labels = ["variant", "seed", "digest", "nodes", "opponent", "games"]
    return tables | {"ratings": ratings_of(study, tables["games"], labels)}


def _require_same_networks(folder: Path, trained: Path, networks: pd.DataFrame) -> None:
    scored = {receipt["digest"][:16] for receipt in read_receipts(trained).values()}
    for each in networks[networks["kind"] == "network"].itertuples():
        if scored and each.digest not in scored:
            raise ChessevalError(
                f"the games of {each.variant}, seed {each.seed}, were played by another network "
                f"than the one that was scored: run `dvc repro --force play@{folder.name[-1]}`"
            )
