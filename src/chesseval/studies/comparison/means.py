"""Speeds and shares of puzzles. Each function gives a table by seed, and one of means."""

from typing import Any

import numpy as np
import pandas as pd

from chesseval.stats.means import Mean, share_over_seeds


def speeds(timings: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`nodes_per_second`. The mean is geometric, and its interval covers seeds and positions."""
    metric = "nodes_per_second"
    players = timings.groupby(["variant", "seed"], sort=False)
    rates = players["timed_nodes"].first() / players["seconds"].mean()
    # To first order, a slow position lowers the log of a rate by its surplus of time.
    surplus = timings["seconds"] / players["seconds"].transform("mean") - 1
    table = timings.join(rates.rename(metric), on=["variant", "seed"])
    table = table.assign(log=np.log(table[metric]) - surplus, position=players.cumcount())
    means = []
    for name, rows in table.groupby("variant", sort=False):
        # A seed that saw a mate has fewer positions.
        logs = rows.pivot_table("log", "seed", "position").dropna(axis="columns").to_numpy()
        positions = np.arange(logs.shape[1])
        estimate = Mean.of(logs, positions, positions >= 0).estimate()
        means.append((name, *np.exp(estimate).round()))
    return rates.reset_index(name=metric), _table(means, metric)


def shares(solved: pd.DataFrame, metric: str = "puzzle_share") -> tuple[pd.DataFrame, pd.DataFrame]:
    """Of the bands that these rows cover. The interval is Wilson's, widened for seeds."""
    seeds = solved.groupby(["variant", "seed"], sort=False)[["solved", "puzzles"]].sum()
    seeds = seeds.assign(**{metric: seeds["solved"] / seeds["puzzles"]}).reset_index()
    means = [
        (name, *share_over_seeds(rows[metric].to_numpy(), rows["puzzles"].iloc[0]))
        for name, rows in seeds.groupby("variant", sort=False)
    ]
    return seeds[["variant", "seed", metric]], _table(means, metric)


def _table(means: list[tuple[Any, ...]], metric: str) -> pd.DataFrame:
    return pd.DataFrame(means, columns=["variant", metric, f"{metric}_low", f"{metric}_high"])
