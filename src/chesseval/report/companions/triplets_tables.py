"""The records of the triplet study, summed up over seeds, with intervals."""

import numpy as np
import pandas as pd
from scipy import stats

from chesseval.stats.bounds import open_ends
from chesseval.stats.elo import Z_95, elo_difference
from chesseval.stats.variants import variant_means
from chesseval.study.results import count_results

SHARES = ("first_share", "pair_share")


def mean_shares(shares: pd.DataFrame) -> pd.DataFrame:
    """An interval allows for the seeds and for the sample of games, which all seeds share."""
    rows = []
    for (corpus, variant), seeds in shares.groupby(["corpus", "variant"], sort=False):
        row = {"corpus": corpus, "variant": variant, "positions": seeds["positions"].iloc[0]}
        for share in SHARES:
            mean = seeds[share].mean()
            margin = np.hypot(_seed_margin(seeds[share]), Z_95 * seeds[f"{share}_error"].mean())
            low, high = np.clip([mean - margin, mean + margin], 0, 1)
            row |= {share: mean, f"{share}_low": low, f"{share}_high": high}
        rows.append(row)
    return pd.DataFrame(rows)


def mean_ratings(ratings: pd.DataFrame) -> pd.DataFrame:
    """A player of one seed keeps the interval of its own games."""
    means = variant_means(ratings).drop(columns="note").set_index("variant")
    own = open_ends(ratings).drop_duplicates("variant", keep=False).set_index("variant")
    games = ratings.groupby("variant")["games"].sum()
    return means.fillna(own[["elo_low", "elo_high"]]).assign(games=games).reset_index()


def match_results(matches: pd.DataFrame, *by: str) -> pd.DataFrame:
    """A row to a variant, and to any further columns. Intervals are for the networks at hand."""
    rows = []
    for labels, games in matches.groupby(["variant", "nodes", *by], sort=False):
        points = games["points"]
        counts = count_results(points).values()
        rows.append((*labels, *counts, *elo_difference(points, games["opening"])))
    columns = ["wins", "draws", "losses", "difference", "difference_low", "difference_high"]
    return open_ends(pd.DataFrame(rows, columns=["variant", "nodes", *by, *columns]), "difference")


def search_costs(searches: pd.DataFrame) -> pd.DataFrame:
    """`node_ratio` is the geometric mean of MTD(f)'s nodes over alpha-beta's, by position."""
    rows = []
    for features, some in searches.groupby("features", sort=False):
        ratios = np.log(some["mtdf_nodes"] / some["alpha_beta_nodes"])
        logs = ratios.groupby(some["position"]).mean()
        mean, margin = logs.mean(), _margin(logs)
        rows.append(
            {
                "features": features,
                "positions": len(logs),
                "median_alpha-beta_nodes": round(some["alpha_beta_nodes"].median()),
                "median_MTD(f)_nodes": round(some["mtdf_nodes"].median()),
                "node_ratio": np.exp(mean),
                "node_ratio_low": np.exp(mean - margin),
                "node_ratio_high": np.exp(mean + margin),
                "same_score_share": some["same_score"].mean(),
                "same_move_share": some["same_move"].mean(),
            }
        )
    return pd.DataFrame(rows)


def mean_of(values: pd.Series) -> dict[str, float]:
    """As `with_interval` takes it, under the name ""."""
    mean, margin = values.mean(), _margin(values)
    return {"": mean, "_low": mean - margin, "_high": mean + margin}


def _seed_margin(values: pd.Series) -> float:
    return _margin(values) if len(values) > 1 else 0.0


def _margin(values: pd.Series) -> float:
    return float(stats.t.ppf(0.975, len(values) - 1) * values.sem())
