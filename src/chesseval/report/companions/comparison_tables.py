"""The comparison's measures, by seed and as means with their intervals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from chesseval.report.companions.estimates import ENDS, as_columns, seed_ratings, written
from chesseval.stats.elo import Estimate, Floats
from chesseval.stats.means import Mean, share_over_seeds
from chesseval.study.companions.comparison import Records
from chesseval.study.companions.standings import mean_ratings

_SPEED = "thousand_nodes_a_second"


@dataclass(frozen=True)
class Measure:
    """Both are indexed by variant."""

    means: pd.DataFrame  # value, low, high
    seeds: pd.Series | pd.DataFrame  # values, or the same three columns


def elo(records: Records, condition: str) -> Measure:
    seeds = records.ratings[records.ratings["condition"] == condition]
    means = mean_ratings(seeds).set_axis(ENDS, axis="columns")
    return Measure(means, seed_ratings(seeds))


def seconds_in(times: str) -> Floats:
    """From a cell of the records, which lists a time for each position."""
    return np.array(str(times).split(), float)


def speed(records: Records) -> Measure:
    """Thousands of nodes a second: the geometric mean of the seeds', with its interval."""
    means, seeds = {}, []
    for name, players in records.players.groupby("variant", sort=False):
        times = list(map(seconds_in, players["times"]))
        rates = players["timed_nodes"].to_numpy() / [1000 * some.mean() for some in times]
        count = min(map(len, times))  # A seed that saw a mate has fewer.
        # To first order, a slow position lowers the log of a rate by its surplus of time.
        surplus = np.array([some[:count] / some[:count].mean() - 1 for some in times])
        logs = Mean.of(np.log(rates)[:, None] - surplus, np.arange(count), np.ones(count, bool))
        means[name] = np.exp(logs.estimate())
        seeds.append(pd.Series(rates, index=players["variant"]))
    return Measure(pd.DataFrame.from_dict(means, "index", columns=ENDS), pd.concat(seeds))


def puzzles(solved: pd.DataFrame) -> Measure:
    """The share solved, of the bands that these rows cover."""
    totals = solved.groupby(["variant", "seed"], sort=False)[["solved", "puzzles"]].sum()
    seeds = (totals["solved"] / totals["puzzles"]).droplevel("seed")
    means = {
        name: share_over_seeds(shares.to_numpy(), totals["puzzles"].iloc[0])
        for name, shares in seeds.groupby("variant", sort=False)
    }
    return Measure(pd.DataFrame.from_dict(means, "index", columns=ENDS), seeds)


def measures(records: Records) -> dict[str, Measure]:
    """By the name of their column, each with the strongest at equal time first."""
    found = {
        "elo_at_equal_nodes": elo(records, "nodes"),
        "elo_at_equal_time": elo(records, "time"),
        _SPEED: speed(records),
        "puzzle_share": puzzles(records.solved),
    }
    order = found["elo_at_equal_time"].means.sort_values("value", ascending=False).index
    return {name: Measure(each.means.loc[order], each.seeds) for name, each in found.items()}


def one_table(records: Records, found: dict[str, Measure]) -> pd.DataFrame:
    table = pd.concat([as_columns(each.means, name) for name, each in found.items()], axis=1)
    # Speeds lie too far apart to share a number of decimals.
    table[_SPEED] = [
        written(Estimate(*row), lambda rate: f"{float(f'{rate:.3g}'):,g}")
        for row in found[_SPEED].means.to_numpy()
    ]
    table = table.drop(columns=[f"{_SPEED}_low", f"{_SPEED}_high"])
    searches = records.players.groupby("variant")["search"].first()
    table.insert(0, "search", searches)
    return table.rename_axis("evaluator")


def conditions(records: Records) -> pd.DataFrame:
    """Who takes part, and what each is given."""
    players = records.players.groupby("variant", sort=False)
    table = players[["study", "search"]].first().assign(seeds=players.size())
    table["nodes_at_equal_time"] = players["nodes"].agg(
        lambda nodes: "; ".join(f"{each:,}" for each in nodes)
    )
    games = records.ratings.groupby(["condition", "variant"])["games"].first()
    for condition in ("nodes", "time"):
        table[f"games_at_equal_{condition}"] = games[condition]
    return table.rename_axis("evaluator")
