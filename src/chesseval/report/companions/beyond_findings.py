"""What the last chapter's records show, as tables and as sentences that stay true."""

from functools import partial
from typing import Any

import pandas as pd

from chesseval.report.companions.estimates import written
from chesseval.report.pages.formats import number, with_interval
from chesseval.report.pages.page import listed
from chesseval.report.sentences import left_out_of, read_untested
from chesseval.stats.elo import Estimate
from chesseval.stats.means import difference
from chesseval.stats.variants import compare_variants
from chesseval.studies.beyond.settings import CHAMPION
from chesseval.study.companions.recipes import Records
from chesseval.study.companions.standings import mean_ratings

MEASURES = {
    "accuracy": "Accuracy",
    "log_loss": "Log loss (nats)",
    "agreement": "Agreement with Stockfish",
    "puzzles": "Puzzles solved",
}

_signed = partial(number, signed=True)


def experiment(records: Records, name: str) -> pd.DataFrame:
    return records.ratings[records.ratings["experiment"] == name]


def road_to_champion(records: Records) -> list[str]:
    likes = records.networks.drop_duplicates("variant").set_index("variant")["like"].dropna()
    road = [CHAMPION]
    while road[0] in likes:
        road.insert(0, likes[road[0]])
    return road


def steps(records: Records) -> pd.DataFrame:
    """Each variant against the one that it is like, all as one family of tests.

    Where a side has one seed there is no test, and the interval covers the games alone.
    """
    seeds = experiment(records, "variants")
    table = records.networks.drop_duplicates("variant").dropna(subset="like")
    table = table[["variant", "like", "changes"]].reset_index(drop=True)
    tests = compare_variants(seeds, zip(table["variant"], table["like"], strict=True))
    means = mean_ratings(seeds)
    ends = ["difference", "difference_low", "difference_high"]
    for row in tests.index[tests["p"].isna()]:
        pair = (Estimate(*means.loc[name]) for name in tests.loc[row, ["first", "second"]])
        tests.loc[row, ends] = list(difference(*pair))
    return pd.concat([table, tests[[*ends, "p", "p_bh"]]], axis=1).set_index("variant")


def read_steps(some: pd.DataFrame, alpha: float) -> str:
    tested = some.dropna(subset="p")
    untested = read_untested(some)
    if tested.empty:
        one_seed = "one seed cannot show how much seeds differ."
        return untested or f"**The sample is too small to tell:** {one_seed}"
    found = tested[tested["p_bh"] < alpha].sort_values("difference", ascending=False)
    text = "".join(
        f"`{name}` is **{'stronger' if row['difference'] > 0 else 'weaker'}** than "
        f"`{row['like']}`: {_gain(row)} Elo. "
        for name, row in found.iterrows()
    )
    if rest := [f"`{name}`" for name in tested.index.difference(found.index, sort=False)]:
        text += (
            f"**The sample is too small to tell** whether {listed(rest, 'or')} changes anything."
        )
    return f"{text} {untested}" if untested else text


def read_overfitting(curves: pd.DataFrame) -> str:
    losses = curves.sort_values("epoch", kind="stable").groupby(["variant", "seed"], sort=False)
    rose = (losses["tuning_loss"].last() > losses["tuning_loss"].first()).groupby("variant").all()
    names = [f"`{name}`" for name in curves["variant"].unique() if rose[name]]
    if not names:
        return "No variant ends with a higher tuning loss than after one epoch in all its seeds."
    return (
        f"**There is overfitting** in {listed(names)}: every seed ends with a higher tuning loss "
        "than it had after one epoch."
    )


def gap_between(seeds: pd.DataFrame, column: str, first: str, second: str) -> Estimate:
    """Of the mean ratings of two groups of rows. With one seed, it covers the games alone."""
    grouped = seeds.assign(variant=seeds[column])
    test = compare_variants(grouped, [(first, second)]).iloc[0]
    if pd.notna(test["p"]):
        return Estimate(test["difference"], test["difference_low"], test["difference_high"])
    means = mean_ratings(grouped)
    return difference(Estimate(*means.loc[first]), Estimate(*means.loc[second]))


def read_gap(gap: Estimate, first: str, second: str) -> str:
    verdict = "which leaves open which is stronger"
    if gap.low > 0 or gap.high < 0:
        verdict = f"so **{first if gap.value > 0 else second} is the stronger**"
    return f"{first} less {second} is {written(gap, _signed)} Elo, {verdict}."


def read_correlations(table: pd.DataFrame) -> str:
    known, left_out = table.dropna(subset="r_low"), left_out_of(table.iloc[0])
    if known.empty:
        return f"**The sample is too small to tell:** {table['note'].iloc[0]}.{left_out}"
    # A loss goes with strength when it falls.
    falls = known["metric"] == "log_loss"
    closeness = known["r"].mask(falls, -known["r"])
    least = known["r_low"].mask(falls, -known["r_high"])
    most = known["r_high"].mask(falls, -known["r_low"])
    best = closeness.idxmax()
    text = (
        f"Here *{MEASURES[known.loc[best, 'metric']].lower()}* follows Elo most closely, with r = "
        f"{with_interval(known.loc[best], 'r', partial(number, digits=2))}."
    ).replace("stockfish", "Stockfish") + left_out
    if (most.drop(best) >= least[best]).any():
        text += " Its interval overlaps another measure's, so the order is not settled."
    return text


def _gain(row: Any) -> str:
    return with_interval(row, "difference", _signed)
