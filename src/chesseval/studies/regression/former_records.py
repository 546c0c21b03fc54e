"""Records of format version 1, as the tables that the notebook asks for."""

from pathlib import Path
from typing import Any

import pandas as pd

from chesseval.studies.regression.errors import SHARP_MINUS_QUIET
from chesseval.studies.regression.settings import ORIGINAL
from chesseval.studies.regression.tables import with_kind
from chesseval.study.former_records import error_from_games, ladder_labels, on_the_scale
from chesseval.study.records import read_table
from chesseval.study.workspace import Workspace


def upgrade(study: Workspace, folder: Path) -> dict[str, pd.DataFrame]:
    def read(name: str) -> pd.DataFrame:
        return read_table(folder, f"regression_{name}")

    tables = {name: read(name) for name in ("labels", "networks", "curves", "points", "examples")}
    labels = ladder_labels(study, nodes=read("setup")["nodes"].iloc[0])
    errors = _errors(
        read("seeds"), read("errors"), read("gaps"), tables["labels"]["games"].iloc[-1]
    )
    return tables | errors | {"ratings": on_the_scale(study, read("ratings")).assign(**labels)}


def _errors(
    seeds: pd.DataFrame, means: pd.DataFrame, gaps: pd.DataFrame, games: int
) -> dict[str, pd.DataFrame]:
    """Each seed's errors, with the games' part in the intervals of their means and differences."""
    by_seed = seeds.set_index(["variant", "kind", "metric", "seed"])["value"].sort_index()
    own, paired = [], []

    def rows(mean: Any, positions: str, values: pd.Series, *others: pd.Series) -> pd.DataFrame:
        margin = max(mean.high - mean.value, mean.value - mean.low)  # One end may be cut off.
        error = error_from_games(margin, games, values, *others)
        table = pd.DataFrame({mean.metric: values, f"{mean.metric}_error": error})
        return table.assign(variant=mean.variant, positions=positions).reset_index()

    for mean in means.itertuples():
        own.append(rows(mean, str(mean.kind), by_seed[mean.variant, mean.kind, mean.metric]))
        if (mean.variant, mean.kind) == (ORIGINAL, "all"):
            paired.append(own[-1].assign(**{f"{mean.metric}_error": 0}))
    for gap in gaps.itertuples():
        values = by_seed[gap.variant, gap.kind, gap.metric]
        if gap.kind == "all":
            paired.append(rows(gap, "all", values, by_seed[ORIGINAL, "all", gap.metric]))
        else:
            quiet = by_seed[gap.variant, "quiet", gap.metric]
            own.append(rows(gap, SHARP_MINUS_QUIET, values - quiet))
    keys = ["variant", "positions", "seed"]
    return {
        name: with_kind(pd.concat(parts).groupby(keys, sort=False).first().reset_index())
        for name, parts in (("errors", own), ("paired_errors", paired))
    }
