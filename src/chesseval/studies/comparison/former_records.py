"""The comparison's records in format version 1, as today's tables."""

from pathlib import Path

import pandas as pd

from chesseval.study.former_records import ladder_labels, on_the_scale
from chesseval.study.records import read_table
from chesseval.study.workspace import Workspace

_PLAYER = ["variant", "seed"]


def upgrade(study: Workspace, folder: Path) -> dict[str, pd.DataFrame]:
    setup, players, ratings, solved, puzzles = (
        read_table(folder, name) for name in ("setup", "players", "ratings", "solved", "puzzles")
    )
    timings = players.assign(seconds=players["times"].astype(str).str.split()).explode("seconds")
    limits = players[[*_PLAYER, "nodes"]]
    solved, ratings = solved.merge(limits), ratings.merge(limits)
    nodes = ratings["nodes"].where(ratings.pop("condition") == "time", setup["nodes"].iloc[0])
    ratings = ratings.assign(**ladder_labels(study, nodes=nodes))
    solved["playing"] = "nodes: " + solved.pop("nodes").astype(str)
    trained = players[players["variant"] != "material"]
    recipes = list(map(_recipe, trained["study"], trained["variant"]))
    return {
        "networks": trained[_PLAYER].assign(recipe=recipes),
        "timings": timings[[*_PLAYER, "nodes", "timed_nodes", "seconds", "search"]],
        "ratings": on_the_scale(study, ratings.drop_duplicates([*_PLAYER, "nodes", "games"])),
        "puzzle_bands": solved[["band", "puzzles"]].drop_duplicates(),
        "puzzles_solved": solved,
        "puzzle_solvers": puzzles,
    }


def _recipe(section: str, name: str) -> str:
    if section in ("regression", "texel"):
        name = name.removeprefix(f"{section}_")
    return name if section == "dissertation" else f"{section}.{name}"
