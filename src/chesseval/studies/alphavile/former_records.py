"""The page's records of format version 1, as today's tables."""

from pathlib import Path

import pandas as pd

from chesseval.study.former_records import ladder_labels, matches_of, on_the_scale
from chesseval.study.records import read_table
from chesseval.study.workspace import Workspace

_RATING = ["points", "games", "elo", "elo_low", "elo_high", "elo_se"]
_RENAMED = {"curves": "checks", "attributions": "planes", "first_steps": "sizes"}


def upgrade(study: Workspace, folder: Path) -> dict[str, pd.DataFrame]:
    (scale,) = read_table(folder, "scale").to_dict("records")
    models, games = read_table(folder, "models"), read_table(folder, "matches")
    nodes = scale["nodes"]
    networks = models.drop(columns=_RATING).assign(
        kind="network",
        train_games=scale["training_games"],
        train_positions=scale["training_positions"],
        validation_positions=scale["validation_positions"],
        decisive_share=scale["decisive_share"],
    )
    ratings = models[["variant", "seed", *_RATING]].assign(**ladder_labels(study, nodes=nodes))
    # Two questions that were asked of the same two networks had the same games.
    question = games.groupby(["first", "second"])["comparison"].transform("first")
    played = games[games["comparison"] == question].rename(
        columns={"first": "variant", "second": "rival", "score": "points"}
    )
    played = played.assign(nodes=nodes, rival_nodes=nodes, rival_seed=played["seed"])
    return {
        "networks": networks,
        "ratings": on_the_scale(study, ratings),
        "matches": matches_of(played.assign(search=None, fault=None)).drop(columns="faults"),
        "match_scores": games,
        "endgames": read_table(folder, "endgames"),
        **{name: read_table(folder, former) for name, former in _RENAMED.items()},
    }
