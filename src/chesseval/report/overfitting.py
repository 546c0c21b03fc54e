"""Whether a run's networks were still learning when they stopped, or had begun to overfit."""

import numpy as np
import pandas as pd

from chesseval.report.pages.formats import number
from chesseval.report.pages.page import counted, listed
from chesseval.stats.variants import variant_means
from chesseval.study.records import Trainings

CHANGE = "late_change_in_log_loss"
OVERFITTING, LEARNING, UNDECIDED = "overfitting", "still learning", "undecided"


def late_changes(trainings: Trainings) -> pd.DataFrame:
    """A row to a variant: its data, and its change in validation loss since the middle epoch.

    Measuring from the best epoch instead would show a rise even in a curve of pure noise.
    """
    runs = trainings.curves.sort_values("epoch", kind="stable").groupby(["variant", "seed"])
    changes = runs["validation_log_loss"].agg(_late_change).rename(CHANGE).reset_index()
    networks = trainings.networks.query("kind == 'network'").drop_duplicates("variant")
    table = networks[["variant", "parameters", "train_positions"]].assign(
        positions_to_a_game=(networks["train_positions"] / networks["train_games"]).astype(float)
    )
    # Not pooled: the log loss of some variants is far steadier than that of others.
    means = variant_means(changes.dropna(), CHANGE, pooled=False).set_index("variant")
    table = table.join(means.filter(like=CHANGE).astype(float), on="variant")
    shown = [table[f"{CHANGE}_low"] > 0, table[f"{CHANGE}_high"] < 0]
    return table.assign(verdict=np.select(shown, [OVERFITTING, LEARNING], UNDECIDED))


def read_late_changes(table: pd.DataFrame) -> str:
    if table.empty:
        return "*This run trains no network.*"
    text = (
        f"In this run the median variant takes "
        f"{number(table['positions_to_a_game'].median(), 1)} positions from each game that it uses."
    )
    if table[f"{CHANGE}_low"].isna().all():
        return f"{text} It takes two seeds and two epochs to tell whether a variant overfits."
    overfit = [f"`{name}`" for name in table.loc[table["verdict"] == OVERFITTING, "variant"]]
    finding = f"**Overfitting** shows in {listed(overfit)}" if overfit else "No overfitting shows"
    learning = (table["verdict"] == LEARNING).sum()
    return (
        f"{text} {finding}. Of {counted(len(table), 'variant')}, {learning or 'none'} can be shown "
        "to be still learning."
    )


def _late_change(losses: pd.Series) -> float:
    if len(losses) < 2:
        return np.nan
    return float(losses.iloc[-1] - losses.iloc[(len(losses) - 1) // 2])
