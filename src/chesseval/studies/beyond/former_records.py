"""The records of `champion` and `beyond` in format version 1, as today's tables."""

import re
from pathlib import Path

import pandas as pd

from chesseval.engine.interface import ALPHA_BETA
from chesseval.study.former_records import ladder_labels, on_the_scale, ratings_of
from chesseval.study.matches import difference, player_name, tally
from chesseval.study.records import read_games, read_table, stored
from chesseval.study.workspace import Workspace

_PLAYER = ["variant", "seed"]
_CONTEST = [*_PLAYER, "nodes", "opponent", "games"]
_MEASURES = ["positions", "accuracy", "log_loss", "agreement"]
_OPPONENTS = {"protocol": "stockfish:1800", "stockfish": "stockfish"}


def upgrade(study: Workspace, folder: Path) -> dict[str, pd.DataFrame]:
    setup, corpora, networks, curves, ratings = (
        read_table(folder, f"recipe_{name}")
        for name in ("setup", "corpora", "networks", "curves", "ratings")
    )
    keys = {name: each.games for name, each in study.settings("beyond").resolved.items()}
    players, puzzles = networks[_PLAYER], setup["puzzles"].iloc[0]
    solved = (puzzles * networks["puzzles"]).round().astype(int)
    tables = {
        "networks": networks[[*_PLAYER, "parameters", "train_positions"]],
        "curves": curves,
        "corpora": players.assign(key=players["variant"].map(keys)).merge(corpora),
        "held_out_measures": networks[[*_PLAYER, *_MEASURES]],
        "puzzles_solved": players.assign(band=None, puzzles=puzzles, solved=solved),
        "ratings": _ratings(study, ratings).assign(stockfish=setup["stockfish"].iloc[0]),
    }
    if stored(folder / "games.csv").exists():
        tables = _with_trials(study, tables, read_games(folder))
        tables["links"] = read_table(folder, "links")
    else:
        tables["timings"] = ratings.loc[ratings["experiment"] == "time", [*_PLAYER, "nodes"]]
    return tables | {"puzzle_bands": pd.DataFrame({"band": [None], "puzzles": puzzles})}


def _ratings(study: Workspace, ratings: pd.DataFrame) -> pd.DataFrame:
    is_early = ratings["epoch"] < ratings.groupby("variant")["epoch"].transform("max")
    labels = ladder_labels(
        study,
        nodes=ratings["nodes"],
        search=ratings["search"].mask(ratings["search"] == ALPHA_BETA),
        checkpoint=ratings["epoch"].where(is_early).astype("Int64"),
    )
    ratings = ratings.assign(**labels).drop(columns=["experiment", "epoch"])
    return on_the_scale(study, ratings.drop_duplicates([*_PLAYER, *labels], ignore_index=True))


def _with_trials(
    study: Workspace, tables: dict[str, pd.DataFrame], games: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    trial, nodes = games.pop("trial"), games["nodes"].iloc[0]
    opponents = {
        name: player_name({"variant": opponent, "seed": 1, "nodes": nodes})
        for name, opponent in _OPPONENTS.items()
    }
    games["opponent"] = trial.map(opponents | {"ladder": ladder_labels(study)["opponent"]})
    games["games"] = games.groupby(trial)["score"].transform("size")
    matches = [
        some.iloc[0][_CONTEST].to_dict() | tally(some) | difference(some)
        for _, some in games[trial != "ladder"].groupby("opponent", sort=False)
    ]
    ratings = pd.concat([tables["ratings"], ratings_of(study, games[trial == "ladder"], _CONTEST)])
    # At the profile's own nodes and games, the trial was the last epoch's rating too.
    ratings = ratings.drop_duplicates([*_CONTEST, "checkpoint"], keep="last")
    tables = tables | {"games": games, "matches": pd.DataFrame(matches), "ratings": ratings}
    digest = re.findall(r'(?m)^\[\w+Network "(\w+)"', games["pgn"].iloc[0])[0]
    return {name: table.assign(digest=digest) for name, table in tables.items()}
