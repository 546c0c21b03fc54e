"""AlphaVile's comparisons as numbers and as words, beside those that the source prints."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
from statsmodels.stats.weightstats import CompareMeans

from chesseval.report.pages.formats import number, with_interval
from chesseval.stats.bounds import open_ends
from chesseval.stats.elo import Z_95, elo_difference
from chesseval.stats.variants import variant_means


class Metric(NamedTuple):
    label: str
    digits: int
    better: int  # +1 if higher is better, and -1 if lower is

    def writer(self, *, signed: bool = False) -> Callable[[float], str]:
        return partial(number, digits=self.digits, signed=signed)


METRICS = {
    "accuracy": Metric("move accuracy (%)", 2, 1),
    "value_loss": Metric("value loss", 4, -1),
    "combined_loss": Metric("combined loss", 4, -1),
    "latency": Metric("latency (µs)", 1, -1),
    "elo": Metric("Elo, head to head", 0, 1),
}
# The newer idea's figure, and then the older one's.
PUBLISHED = {
    ("inputs", "accuracy"): (58.67, 58.63),
    ("inputs", "value_loss"): (0.4371, 0.4448),
    ("inputs", "combined_loss"): (1.1901, 1.1918),
    ("inputs", "latency"): (53.54, 52.08),
    ("heads", "accuracy"): (58.73, 58.50),
    ("heads", "value_loss"): (0.4356, 0.4406),
    ("heads", "combined_loss"): (1.1901, 1.1933),
    ("heads", "latency"): (53.38, 53.35),
}
_PUBLISHED_GAINS = {key: new - old for key, (new, old) in PUBLISHED.items()} | {
    ("features", "elo"): 180,
    ("hybrid", "elo"): 30,
}
# Comparison, metric, the sign of the difference that is claimed, and the claim.
CLAIMS = [
    ("inputs", "value_loss", -1, "Inputs V2 lower the value loss"),
    ("heads", "value_loss", -1, "The WDLP head lowers the value loss"),
    ("features", "elo", 1, "Both together gain up to 180 Elo"),
    ("hybrid", "accuracy", 1, "AlphaVile predicts moves a little better than the ResNet"),
    ("hybrid", "elo", 1, "AlphaVile beats the ResNet by about 30 Elo"),
    ("transformer", "accuracy", -1, "A plain ViT predicts moves far worse"),
    ("transformer", "elo", -1, "A plain ViT plays far worse"),
]


def seed_differences(models: pd.DataFrame, matches: pd.DataFrame) -> pd.DataFrame:
    """A row to a comparison and seed, with each metric of the first variant less the second's."""
    measured = models.set_index(["variant", "seed"])[[name for name in METRICS if name != "elo"]]
    rows, keys = [], ["comparison", "first", "second", "seed"]
    for key, games in matches.groupby(keys, sort=False):
        _, first, second, seed = key
        elo = elo_difference(games["score"], games["opening"])
        rows.append(
            dict(zip(keys, key, strict=True))
            | dict(measured.loc[(first, seed)] - measured.loc[(second, seed)])
            | {"elo": elo.value, "elo_low": elo.low, "elo_high": elo.high}
            | {"elo_se": (elo.high - elo.low) / (2 * Z_95)}
        )
    return open_ends(pd.DataFrame(rows))


def differences(models: pd.DataFrame, by_seed: pd.DataFrame) -> pd.DataFrame:
    """`difference`, with its interval and the `published` one, by comparison and metric."""
    ends, rows = ("", "_low", "_high"), {}
    for (name, first, second), seeds in by_seed.groupby(
        ["comparison", "first", "second"], sort=False
    ):
        for metric in METRICS:
            if metric == "elo":
                found = variant_means(seeds.assign(variant=name)).iloc[0]
                values = [found[f"elo{end}"] for end in ends]
            else:
                values = list(welch(models, first, second, metric).values())
            rows[name, metric] = [first, second, *values, _PUBLISHED_GAINS.get((name, metric))]
    columns = ["first", "second", *(f"difference{end}" for end in ends), "published"]
    index = pd.MultiIndex.from_tuples(rows, names=["comparison", "metric"])
    return pd.DataFrame(rows.values(), index, columns).astype({"published": float})


def welch(seeds: pd.DataFrame, first: str, second: str, metric: str) -> dict[str, float]:
    """The difference of two variants' means. It has an interval if their seeds show a spread."""
    new, old = (seeds.loc[seeds["variant"] == name, metric] for name in (first, second))
    low = high = float("nan")
    if new.var() + old.var() > 0:
        low, high = CompareMeans.from_data(new, old).tconfint_diff(usevar="unequal")
    return {"difference": new.mean() - old.mean(), "difference_low": low, "difference_high": high}


def direction(row: Any) -> int:
    """The sign of a difference, or 0 unless its interval leaves out zero."""
    return int(row["difference_low"] > 0) - int(row["difference_high"] < 0)


def written(row: Any, metric: str) -> str:
    return with_interval(row, "difference", METRICS[metric].writer(signed=True))


def read_comparison(found: pd.DataFrame) -> str:
    """From one comparison's rows of `differences`."""
    first, second = found.iloc[0][["first", "second"]]
    if found["difference_low"].isna().all():
        return (
            f"**The sample is too small to tell** `{first}` from `{second}`: it needs more seeds."
        )
    sentences, undecided = [], []
    for metric, doing, unit in (
        ("accuracy", "predicts moves", " points"),
        ("value_loss", "predicts results", " in value loss"),
        ("elo", "plays", " Elo"),
    ):
        row = found.loc[metric]
        gap = written(row, metric) + unit
        if sign := direction(row) * METRICS[metric].better:
            how = "better" if sign > 0 else "worse"
            sentences.append(f"**`{first}` {doing} {how}** than `{second}`: {gap}.")
        else:
            undecided.append(f"which {doing} better, with a gap of {gap}")
    if undecided:
        sentences.append(f"The sample is too small to tell {'; or '.join(undecided)}.")
    return " ".join(sentences)


def verdicts(found: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for comparison, metric, claimed, claim in CLAIMS:
        row = found.loc[(comparison, metric)]
        verdict = {1: "same direction", 0: "too small to tell", -1: "opposite direction"}
        write = METRICS[metric].writer(signed=True)
        rows.append(
            {
                "claim": claim,
                "measure": METRICS[metric].label,
                "published": None if pd.isna(row["published"]) else write(row["published"]),
                "here": written(row, metric),
                "verdict": verdict[claimed * direction(row)],
            }
        )
    return pd.DataFrame(rows)
