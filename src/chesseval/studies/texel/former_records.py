"""Records of format version 1, as the tables that the notebook asks for."""

from functools import partial
from pathlib import Path

import pandas as pd

from chesseval.studies.texel.settings import TAPERED
from chesseval.study.former_records import error_from_games, ladder_labels, on_the_scale
from chesseval.study.matches import player_name
from chesseval.study.records import read_table
from chesseval.study.workspace import Workspace


def upgrade(study: Workspace, folder: Path) -> dict[str, pd.DataFrame]:
    read = partial(read_table, folder)
    scale, matches, tunings = read("scale").iloc[0], read("matches"), read("tunings")
    networks = tunings[tunings["kept"]].drop(columns="kept")
    errors, paired = _errors(networks, read("errors"), read("parts")["games"].iloc[-1])
    tapered = {"variant": TAPERED, "nodes": scale["nodes"]}
    opponents = [player_name(tapered | {"seed": seed}) for seed in matches["seed"]]
    labels = ladder_labels(study, nodes=scale["nodes"])
    return {name: read(name) for name in ("parts", "pieces", "worst")} | {
        "networks": networks,
        "curves": read("epochs"),
        "tunings": tunings.drop(columns="units"),
        "errors": errors,
        "paired_errors": paired,
        "weights": read("weights").assign(variant=TAPERED),
        "matches": matches.assign(
            nodes=scale["nodes"], opponent=opponents, games=scale["match_games"]
        ),
        "ratings": on_the_scale(study, read("ratings")).assign(**labels),
    }


def _errors(networks: pd.DataFrame, means: pd.DataFrame, games: int) -> list[pd.DataFrame]:
    """The games' part in the intervals of the errors, and in those of the gains."""
    error, means = networks.set_index(["variant", "seed"])["error"], means.set_index("variant")
    tables = []
    for column, seeds in (("error", error), ("gain", error.sub(error[TAPERED], level="seed"))):
        margins = (means[f"{column}_high"] - means[column]).where(means[column].notna(), 0)
        own = [error_from_games(margins[name], games, seeds[name]) for name in networks["variant"]]
        tables.append(error.reset_index().assign(error_error=own))
    return tables
