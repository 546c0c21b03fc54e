"""Results by variant, with the dissertation's figures beside them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from chesseval.report import printed
from chesseval.report.withdrawn import without_withdrawn
from chesseval.stats.bounds import open_ends
from chesseval.stats.elo import Z_95
from chesseval.stats.variants import compare_variants, variant_means
from chesseval.study.columns import METRICS
from chesseval.study.study import Study
from chesseval.study.variants import BASELINE, Variant

ACCURACY = "validation_accuracy"
RESULTS = ["wins", "draws", "losses"]
Pair = tuple[str, str]

_INTERVALS = [f"{ACCURACY}_low", f"{ACCURACY}_high", "elo_low", "elo_high"]
_SETTINGS = Path(__file__).parent / "printed" / "settings.csv"


def as_printed(study: Study) -> set[str]:
    """The variants that params.yaml still defines as the dissertation does."""
    theirs = pd.read_csv(_SETTINGS, keep_default_na=False, index_col="variant")["changes"]
    variants = study.params.variants()
    ours = {name: variant.changes_from(Variant()) for name, variant in variants.items()}
    same = {name for name, changes in ours.items() if theirs.get(name) == changes}
    return {name for name in same if variants[name].start_from in (None, *same)} | {"stockfish"}


def printed_pairs() -> list[Pair]:
    return list(printed.tests()[["first", "second"]].itertuples(index=False, name=None))


def main_results(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """The networks trained in this run, at the profile's node limit."""
    networks = table[(table["kind"] == "network") & (table["nodes"] == study.scale.nodes)]
    return without_withdrawn(open_ends(networks))


def summarise(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    """A row to a variant and node limit: means over seeds, intervals, and the printed values.

    The interval of an accuracy covers the spread of the seeds and the choice of validation games.
    That of a rating covers the spread of the seeds, or with one seed its games and the ladder.
    Wins, draws and losses are totals.
    """
    by_variant = open_ends(table).groupby(["variant", "nodes"], sort=False, dropna=False)
    means = [*METRICS, *study.params.scoring.metrics]
    summary = by_variant[["parameters", "train_positions", *means, "elo"]].mean().astype(float)
    summary["seeds"] = by_variant.size()
    of_every_seed = by_variant[list(METRICS)].count().eq(summary["seeds"], axis=0)
    summary[list(METRICS)] = summary[list(METRICS)].where(of_every_seed)
    summary[RESULTS] = by_variant[RESULTS].sum(min_count=1)
    intervals = [_intervals(seeds) for _, seeds in by_variant]
    summary[_INTERVALS] = np.reshape(intervals, (len(summary), len(_INTERVALS)))
    return _with_printed(study, summary.reset_index())


def with_published(seeds: pd.DataFrame, summary: pd.DataFrame) -> pd.DataFrame:
    """The seeds, with the printed values in the columns that plots look for."""
    theirs = summary.set_index("variant")[["printed_elo", f"printed_{ACCURACY}"]]
    return seeds.join(theirs.rename(columns=lambda c: c.replace("printed", "published")), "variant")


def against_baseline(variants: Iterable[str]) -> list[Pair]:
    variants = list(variants)
    return [(name, BASELINE) for name in variants if name != BASELINE and BASELINE in variants]


def run_tests(study: Study, results: pd.DataFrame, pairs: list[Pair]) -> pd.DataFrame:
    """Welch's tests of Elo as one family, with those of accuracy and the printed ones beside."""
    tests = compare_variants(results, pairs)
    accuracy = compare_variants(results, pairs, ACCURACY)
    for end in ("", "_low", "_high"):
        tests[f"accuracy_points{end}"] = 100 * accuracy[f"difference{end}"]
    tests["accuracy_p_bh"] = accuracy["p_bh"]
    for metric in study.params.scoring.metrics:
        own = compare_variants(results, pairs, metric)
        for end in ("", "_low", "_high"):
            tests[f"{metric}_gap{end}"] = own[f"difference{end}"]
        tests[f"{metric}_p_bh"] = own["p_bh"]

    unchanged = as_printed(study)
    theirs = printed.tests().rename(columns={"p": "printed_p"})
    theirs = theirs[theirs["first"].isin(unchanged) & theirs["second"].isin(unchanged)]
    elo = printed.seeds().groupby("variant")["elo"].mean()
    theirs["printed_difference"] = theirs["first"].map(elo) - theirs["second"].map(elo)
    return tests.merge(theirs.drop(columns="t"), on=["first", "second"], how="left")


def _intervals(seeds: pd.DataFrame) -> tuple[float, float, float, float]:
    accuracy, margin = seeds[ACCURACY].mean(), Z_95 * seeds[f"{ACCURACY}_error"].mean()
    rating = seeds.iloc[0]
    if len(seeds) > 1:
        rating = variant_means(seeds).iloc[0]
        margin = variant_means(seeds, ACCURACY).iloc[0][f"{ACCURACY}_high"] - accuracy
    low, high = np.clip([accuracy - margin, accuracy + margin], 0, 1)
    return low, high, rating["elo_low"], rating["elo_high"]


def _with_printed(study: Study, summary: pd.DataFrame) -> pd.DataFrame:
    """A printed rating goes with the node limit that is the same share of the profile's."""
    theirs = printed.summary()
    theirs = theirs[theirs["variant"].isin(as_printed(study))].set_index("variant")
    accuracies = theirs[list(printed.ACCURACIES)].groupby("variant").first().add_prefix("printed_")
    ours = (theirs["nodes"] * study.scale.nodes / printed.NODES).round().clip(lower=1)
    ratings = pd.DataFrame({"nodes": ours.astype("Int64"), "printed_elo": theirs["elo"]})
    ratings = ratings.astype({"printed_elo": float}).dropna().reset_index()
    return summary.join(accuracies, on="variant").merge(
        ratings.drop_duplicates(["variant", "nodes"]), on=["variant", "nodes"], how="left"
    )
