"""The page's records of format version 1, as today's tables."""

from pathlib import Path

import numpy as np
import pandas as pd

from chesseval.studies.triplets.measures import CONTROLS
from chesseval.study.former_records import ladder_labels, matches_of, on_the_scale
from chesseval.study.records import read_table
from chesseval.study.workspace import Workspace

_TABLES = (
    "scale", "models", "losses", "shares", "examples", "speeds", "searches", "sunfish_nodes",
    "ratings", "matches",
)  # fmt: skip


def upgrade(study: Workspace, folder: Path) -> dict[str, pd.DataFrame]:
    old = {name: read_table(folder, name) for name in _TABLES}
    scale, shares, games = old["scale"].iloc[0], old["shares"], old["matches"]
    main, sunfish = {"variant": "triplets"}, {"variant": "Sunfish", "seed": 1}

    def nodes_of(players: pd.Series) -> list[int]:
        return [scale["sunfish_nodes" if name == "Sunfish" else "nodes"] for name in players]

    opponent = pd.DataFrame([sunfish | {"kind": "control", "release": scale["sunfish"]}])
    labels = ladder_labels(study, nodes=nodes_of(old["ratings"]["variant"]))
    played = games.assign(
        variant=games["variant"].str.split(",").str[0],
        search=games["variant"].str.extract(r"(MTD\(f\))")[0],
        rival=games["opponent"],
        rival_seed=games["seed"].mask(games["opponent"] == "Sunfish", 1),
        rival_nodes=nodes_of(games["opponent"]),
    )
    # Where equal time gave equal nodes, two ideas had the same games.
    idea = games["variant"].groupby([played["variant"], played["nodes"]]).transform("first")
    played = played[~games["variant"].str.endswith("equal time") | (games["variant"] == idea)]
    kinds = np.where(shares["variant"].isin(CONTROLS), "control", "network")
    limit = f"nodes: {scale['sunfish_nodes']}"
    return {
        "networks": pd.concat([old["models"].assign(kind="network"), opponent]),
        "curves": old["losses"],
        "rankings": shares.assign(kind=kinds),
        "examples": old["examples"].assign(**main, seed=1),
        "searches": old["searches"].assign(**main),
        "speeds": old["speeds"],
        "sunfish_nodes": old["sunfish_nodes"].assign(**sunfish, playing=limit),
        "ratings": on_the_scale(study, old["ratings"].assign(**labels)),
        "matches": matches_of(played),
        "match_scores": games,
    }
