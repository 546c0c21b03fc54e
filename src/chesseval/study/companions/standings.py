"""Ratings of players from their games on the ladder, by seed and as means."""

import pandas as pd

from chesseval.stats.bounds import open_ends
from chesseval.stats.variants import variant_means
from chesseval.study.results import rate_games, tally_games
from chesseval.study.study import Study


def standings(study: Study, games: pd.DataFrame) -> pd.DataFrame:
    """A row to a variant and seed, with its score and its rating."""
    tally = tally_games(games, ["variant", "seed", "player"])
    ratings = rate_games(study, games)
    return tally.merge(ratings, on="player").drop(columns="player")


def total_results(seeds: pd.DataFrame) -> pd.DataFrame:
    """`wins`, `draws` and `losses` of all seeds, by variant."""
    return seeds.groupby("variant", sort=False)[["wins", "draws", "losses"]].sum()


def mean_ratings(seeds: pd.DataFrame) -> pd.DataFrame:
    """`elo` and its interval, by variant. A lone seed has the interval of its own games."""
    columns = ["elo", "elo_low", "elo_high"]
    alone = open_ends(seeds).drop_duplicates("variant", keep=False).set_index("variant")[columns]
    return variant_means(seeds).set_index("variant")[columns].fillna(alone)
