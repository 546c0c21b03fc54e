"""The dissertation's numbers checked against each other. Nothing here is trained or played."""

import math

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from statsmodels.stats.multitest import multipletests

from chesseval.stats import power
from chesseval.stats.correlation import correlations
from chesseval.stats.elo import (
    Floats,
    elo_from_counts,
    elo_from_score,
    expected_score,
    wins_over_losses_elo,
)
from chesseval.stats.variants import compare_variants, seed_spread
from chesseval.studies.dissertation import printed

SEEDS = 3
# The strictest standard that a test meets, from the most lenient to the strictest.
STANDARDS = ("none", "Welch", "Benjamini-Hochberg", "Holm")
_RECALLS = ["win_accuracy", "draw_accuracy", "loss_accuracy"]
_ACCURACIES = ["validation_accuracy", "normalized_accuracy", *_RECALLS]
# Two figures that are each cut to a hundredth of a percent can differ by this much.
_ROUNDING = 0.0002
_T_TOLERANCE = 0.1


def elo_formulas() -> pd.DataFrame:
    """Each printed match, rated by wins over losses and by its score, the latter with an interval.

    No openings are printed, so the games count singly.
    """
    matches = printed.matches().rename(columns={"elo": "printed_elo"})
    rows = [
        (wins_over_losses_elo(m.wins, m.losses), *elo_from_counts((m.losses, m.draws, m.wins)))
        for m in matches.itertuples()
    ]
    columns = ["wins_over_losses_elo", "usual_elo", "usual_elo_low", "usual_elo_high"]
    return matches.join(printed.OPPONENT_ELO + pd.DataFrame(rows, columns=columns))


def pooling() -> pd.DataFrame:
    """Each variant's printed rating beside the mean of its seeds' and that of their games pooled.

    Pooling takes the seeds to have had equally many decisive games, since few are printed.
    """
    seeds = printed.seeds()
    seeds["share"] = (seeds["elo"] - printed.OPPONENT_ELO).map(expected_score)
    means = seeds.groupby(["variant", "nodes"], sort=False)[["elo", "share"]].mean()
    means["pooled"] = printed.OPPONENT_ELO + means.pop("share").map(elo_from_score)
    table = printed.summary()[["variant", "nodes", "elo"]].rename(columns={"elo": "printed"})
    return table.merge(means.rename(columns={"elo": "mean"}).reset_index())


def degrees_of_freedom() -> pd.DataFrame:
    """For each candidate `df`, how far the printed p-values lie from those of the printed t."""
    tests, candidates = printed.tests(), range(1, 2 * SEEDS)
    errors = [(two_sided_p(tests["t"], df) - tests["p"]).abs().max() for df in candidates]
    return pd.DataFrame({"df": candidates, "largest_error": errors})


def two_sided_p(t: ArrayLike, df: int) -> Floats:
    return np.asarray(2 * stats.t.sf(np.abs(t), df))


def true_level() -> float:
    """How often its test rejects two equal variants, whose t has all its degrees of freedom."""
    critical = stats.t.isf(printed.ALPHA / 2, SEEDS - 1)
    return float(two_sided_p(critical, 2 * SEEDS - 2))


def retests() -> pd.DataFrame:
    """The printed tests beside `compare_variants` on the printed seeds, and the `standard` met."""
    tests = printed.tests().rename(columns={"t": "printed_t", "p": "printed_p"})
    ours = compare_variants(printed.seeds(), zip(tests["first"], tests["second"], strict=True))
    met = (ours[["p", "p_bh", "p_holm"]] < printed.ALPHA).sum(axis=1)
    ours["standard"] = pd.Categorical.from_codes(met, STANDARDS, ordered=True)
    return tests.join(ours.drop(columns=["first", "second", "note"]))


def survivors() -> pd.DataFrame:
    """How many of the tests each method rejects at the dissertation's level.

    The last method takes every variant's seeds to spread alike, and measures that on them all.
    """
    tests, seeds = retests(), printed.seeds()
    t = tests["difference"] / (seed_spread(seeds) * math.sqrt(2 / SEEDS))
    pooled = two_sided_p(t, len(seeds) - seeds["variant"].nunique())
    p_values = {
        "as printed": tests["printed_p"],
        "Welch": tests["p"],
        "Welch, Benjamini-Hochberg": tests["p_bh"],
        "Welch, Holm": tests["p_holm"],
        "pooled spread, Holm": multipletests(pooled, method="holm")[1],
    }
    rows = [(method, np.sum(p < printed.ALPHA)) for method, p in p_values.items()]
    return pd.DataFrame(rows, columns=["method", "rejected"])


def networks() -> pd.DataFrame:
    """The printed seeds with `elo_se`, the noise of so many games at such a score, draws aside."""
    seeds = printed.seeds()
    share = (seeds["elo"] - printed.OPPONENT_ELO).map(expected_score)
    return seeds.assign(elo_se=power.game_noise(printed.GAMES) / np.sqrt(4 * share * (1 - share)))


def spread() -> pd.Series:
    """The standard deviation of a variant's ratings: `seen`, and from `seeds` and `games`."""
    seen, seeds = seed_spread(printed.seeds()), seed_spread(networks())
    return pd.Series({"seen": seen, "seeds": seeds, "games": math.sqrt(seen**2 - seeds**2)})


def chances(gains: ArrayLike = (25, 50, 100, 150, 200)) -> pd.DataFrame:
    """The chance that its test finds each `gain`."""
    design = {"seed_sd": spread()["seen"], "alpha": true_level()}
    table = pd.DataFrame({"gain": gains})
    table["chance"] = [power.chance_to_detect(g, seeds=SEEDS, **design) for g in table["gain"]]
    return table


def detectable_gain(*, endless_games: bool = False) -> float:
    """The gain that its test finds four times in five."""
    seed_sd = spread()["seeds" if endless_games else "seen"]
    return power.detectable_gain(seeds=SEEDS, seed_sd=seed_sd, alpha=true_level())


def seeds_needed() -> pd.DataFrame:
    """`chances`, with the `seeds_needed` for Student's test to find the gain four times in five."""
    table, design = chances(), {"seed_sd": spread()["seen"], "alpha": printed.ALPHA}
    return table.assign(seeds_needed=[power.seeds_needed(g, **design) for g in table["gain"]])


def recomputed_correlations() -> pd.DataFrame:
    """Table 6.2, where the seeds allow: on the networks rated at the usual limit, and on all."""
    everything = networks()
    usual = correlations(everything[everything["nodes"] == printed.NODES], _ACCURACIES)
    table = usual[["metric", "r", "r_low", "r_high", "r_corrected"]]
    table["r_all"] = correlations(everything, _ACCURACIES)["r"]
    return printed.correlations().rename(columns={"r": "printed"}).merge(table)


def t_slips() -> pd.DataFrame:
    """The printed t-values whose size does not follow from the printed ratings.

    The rest come out as the difference of the two variants' printed ratings over the standard
    error from their seeds. Signs are left aside: the tables subtract in either order.
    """
    tests, elo = retests(), printed.variants().set_index("variant")["elo"]
    difference = tests["first"].map(elo) - tests["second"].map(elo)
    tests["t_from_tables"] = difference * tests["t"] / tests["difference"]
    wrong = (tests["printed_t"].abs() - tests["t_from_tables"].abs()).abs() > _T_TOLERANCE
    columns = ["table", "first", "second", "printed_t", "t_from_tables", "t", "printed_p", "p"]
    return tests.loc[wrong, columns].rename(columns={"t": "t_from_seeds"})


def mean_slips() -> pd.DataFrame:
    """The accuracies in the chapters' tables that are not the mean of their printed seeds."""
    shown = printed.chapter_tables().melt(["table", "variant"], _ACCURACIES, "metric", "printed")
    means = printed.summary().drop_duplicates("variant")
    table = shown.merge(means.melt("variant", _ACCURACIES, "metric", "from_seeds"))
    wrong = table[(table["printed"] - table["from_seeds"]).abs() > _ROUNDING]
    wrong = wrong.rename(columns={"printed": "printed_accuracy", "from_seeds": "seeds_accuracy"})
    return wrong.sort_values("table", key=lambda names: names.map(_table_order), kind="stable")


def normalized_slips() -> pd.DataFrame:
    """The networks whose normalised accuracy is not the mean of their three class accuracies."""
    table = pd.concat([printed.calibration(), printed.seeds()]).drop_duplicates(["variant", "seed"])
    table["mean_class_accuracy"] = table[_RECALLS].mean(axis=1)
    wrong = table[(table["normalized_accuracy"] - table["mean_class_accuracy"]).abs() > _ROUNDING]
    return wrong[["table", "variant", "seed", "normalized_accuracy", "mean_class_accuracy"]]


def seed_slips() -> pd.DataFrame:
    """The rows of Table 6.1 whose rating belongs to another seed than the one named."""
    seeds = printed.seeds()[["variant", "elo", "seed"]].rename(columns={"seed": "true_seed"})
    return printed.best_networks().merge(seeds).query("seed != true_seed")


def parameter_counts() -> pd.DataFrame:
    """Counts of parameters as `printed`, beside what the layers add up to."""
    rows = [
        ("2.1", "first layer, with 12 channels", 2_336, _convolution(12)),
        ("2.1", "first layer, with 8 channels", 2_336, _convolution(8)),
        ("3.5", "manual_2x8x8, with pooling", 53_859, _network(cells=4)),
        ("3.5", "manual_2x8x8, without", 53_859, _network(cells=16)),
        ("3.6", "manual_1x8x8, without", 37_475, _network(cells=8)),
        ("3.7, 3.8", "embedding_1x8x8", 660_835, _dense(768, 64) + _network(cells=8)),
        ("3.7, 3.8", "embedding_2x8x8", 660_835, _dense(768, 128) + _network(cells=16)),
        ("3.1", "dense_input", 660_835, _dense(768, 768) + _network()),
        ("4.1", "conv_depth_4", 79_941, _network(depth=4)),
        ("4.1", "conv_depth_5", 88_793, _network(depth=5)),
        ("5.7", "batch_norm, its last such layer", 128, _batch_norm(64)),
        ("5.7", "batch_norm", 70_883, _network() + 3 * _batch_norm(32) + _batch_norm(64)),
    ]
    table = pd.DataFrame(rows, columns=["table", "what", "printed", "from_layers"])
    return table.assign(agrees=table["printed"] == table["from_layers"])


def _table_order(name: str) -> tuple[int, ...]:
    return tuple(map(int, name.split(".")))


def _dense(inputs: int, outputs: int) -> int:
    return (inputs + 1) * outputs


def _convolution(channels: int) -> int:
    return _dense(3 * 3 * channels, 32)


def _batch_norm(channels: int) -> int:
    return 4 * channels  # A scale, a shift, a running mean and a running variance.


def _network(*, depth: int = 3, cells: int = 6 * 4) -> int:
    """The baseline, or one like it in which so many cells reach the dense layer."""
    convolutions = _convolution(8) + (depth - 1) * _convolution(32)
    return convolutions + _dense(cells * 32, 64) + _dense(64, 3)
