"""The same networks in two searches, to see whether the search decides their order."""

from collections.abc import Sequence
from itertools import permutations

import pandas as pd
from statsmodels.stats.meta_analysis import combine_effects

from chesseval.engine.interface import SELECTIVE
from chesseval.stats.comparison import BETTER, WORSE
from chesseval.study.models import Models
from chesseval.study.study import Study
from chesseval.study.training_task import LAST

_RATING = ["elo", "elo_low", "elo_high", "elo_se"]


def in_both_searches(study: Study, variants: Sequence[str], games: int) -> pd.DataFrame:
    """For `Study.compute`: `material`, and the first seed of each variant as it finished training.

    Those are the published weights, so a restored run trains nothing for this.
    """
    loaded = (study.load(f"{study.profile}/{name}", name=name) for name in variants)
    players = sum(loaded, Models()).playing(weights=LAST) + study.load("material")
    rated = study.rate(players + players.playing(search=SELECTIVE), games=games)
    rated["host"] = rated["search"].fillna("study")
    return rated[["variant", "seed", "host", "wins", "draws", "losses", *_RATING]]


def gains(study: Study, rated: pd.DataFrame) -> pd.DataFrame:
    """By variant, strongest first: its `elo`, its `selective_elo`, and their `difference`."""
    usual, selective = (each.set_index("variant")[_RATING] for each in _by_host(rated))
    table = usual.join(selective.add_prefix("selective_"))
    for name, rows in rated.groupby("variant"):
        gain = study.compare(rows.assign(variant=rows["host"]), SELECTIVE, "study", seed_sd=0)
        ends = ["difference", "difference_low", "difference_high"]
        table.loc[name, ends] = [gain.value, *gain.interval]
    return table.sort_values("elo", ascending=False).reset_index()


def p_of_equal_gains(table: pd.DataFrame) -> float:
    """Cochran's test that all rows of `gains` differ from one common gain by their games alone."""
    variances = table["elo_se"] ** 2 + table["selective_elo_se"] ** 2
    effects = combine_effects(table["difference"].to_numpy(), variances.to_numpy())
    return float(effects.test_homogeneity().pvalue)


def gaps(study: Study, rated: pd.DataFrame) -> pd.DataFrame:
    """Each pair of variants, in both orders: its `difference` and its `selective_difference`.

    A pair `swaps` if their signs differ, and is `reversed` if neither interval holds zero as well.
    """
    pairs = list(permutations(rated["variant"].unique(), 2))
    usual, selective = (
        study.compare_pairs(each, pairs, seed_sd=0)
        .set_index(["first", "second"])
        .filter(regex="^(difference|verdict)")
        for each in _by_host(rated)
    )
    table = usual.join(selective.add_prefix("selective_")).reset_index()
    is_clear = table[["verdict", "selective_verdict"]].isin([BETTER, WORSE]).all(axis=1)
    swaps = table["difference"] * table["selective_difference"] < 0
    return table.assign(swaps=swaps, reversed=swaps & is_clear)


def _by_host(rated: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    is_selective = rated["host"] == SELECTIVE
    return rated[~is_selective], rated[is_selective]
