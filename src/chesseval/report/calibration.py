"""Chapter 2's own tables: all ten accuracies, and the controls that the dissertation lacks."""

import math

import pandas as pd

from chesseval.report import figures, printed
from chesseval.report.chapter import HEADLINE, Chapter
from chesseval.report.pages.formats import number, percent, with_interval
from chesseval.report.pages.page import say
from chesseval.report.summary import ACCURACY, summarise
from chesseval.report.withdrawn import describe_withdrawn
from chesseval.stats.bounds import open_ends
from chesseval.stats.elo import Estimate
from chesseval.stats.means import difference
from chesseval.study.columns import ACCURACIES
from chesseval.study.variants import BASELINE

_CLASSIFIERS = ("majority", "material", "logistic", BASELINE, "stockfish")


def show_ten_accuracies(chapter: Chapter, name: str, variants: list[str]) -> None:
    """The layout of Tables 2.2 to 2.5, turned so that it fits a page."""
    ours = chapter.summary.drop_duplicates("variant").set_index("variant")
    kinds = [metric.removesuffix("_accuracy").replace("_", " ") for metric in ACCURACIES]
    table = pd.DataFrame({"accuracy": kinds})
    for variant in variants:
        for heading, prefix in ((variant, ""), (f"{variant} (printed)", "printed_")):
            values = ours.loc[variant, [prefix + metric for metric in ACCURACIES]]
            if values.notna().any():
                table[heading] = [percent(value) if pd.notna(value) else None for value in values]
    if variants:
        chapter.page.table(table, f"{name}_accuracies", caption="Means over seeds.")
    if text := describe_withdrawn(chapter.results.table.query("variant in @variants")):
        say(text)


def show_controls(chapter: Chapter) -> None:
    study, results = chapter.study, chapter.results
    played = results.table[results.table["nodes"] == study.scale.nodes]
    unrated = results.trainings.networks.query("variant in ('majority', 'stockfish')")
    seeds = pd.concat([played, unrated]).query("variant in @_CLASSIFIERS")
    if seeds.empty:
        say("*This run has no controls.*")
        return
    seeds = seeds.sort_values("variant", key=lambda names: names.map(_CLASSIFIERS.index))
    summary = summarise(study, seeds)
    figure = figures.side_by_side(seeds, summary)
    chapter.page.figure(
        figure, "controls", caption="Simple classifiers, and Stockfish's evaluation."
    )
    table = summary[["variant", "parameters", *HEADLINE]]
    chapter.page.table(table, "controls", caption="The counterpart of Table 2.6, with controls.")
    say(read_controls(summary.set_index("variant")))


def show_shipped(chapter: Chapter) -> None:
    table = open_ends(chapter.results.table)
    shipped = table[table["kind"] == "shipped"]
    if shipped.empty:
        say("*This run does not rate them.*")
        return
    peers = table[(table["variant"] == "material") & table["nodes"].isin(shipped["nodes"])]
    columns = ["variant", "train_positions", "nodes", "wins", "draws", "losses"]
    rated = pd.concat([shipped, peers])[[*columns, "elo", "elo_low", "elo_high"]]
    chapter.page.table(rated, "shipped", caption="Beside counting material at the same node limit.")
    for row in shipped.to_dict("records"):
        say(f"`{row['variant']}` is rated {with_interval(row, 'elo')} at {row['nodes']:,} nodes.")


def read_controls(summary: pd.DataFrame) -> str:
    """`summary` is indexed by variant."""
    if "material" not in summary.index:
        return ""
    material = summary.loc["material"]
    text = (
        f"Counting material is right in {with_interval(material, ACCURACY, percent)} of positions, "
        f"and is rated {with_interval(material, 'elo')}."
    )
    if BASELINE in summary.index:
        baseline = summary.loc[BASELINE]
        points = _against_material(baseline, material, ACCURACY, "points")
        elo = _against_material(baseline, material, "elo", "Elo")
        return f"{text} **As a classifier the baseline is {points}. As a player it is {elo}.**"
    theirs = printed.summary().set_index("variant").loc[BASELINE, ACCURACY]
    return f"{text} The dissertation's baseline, on its own games, is right in {percent(theirs)}."


def _against_material(baseline: pd.Series, material: pd.Series, metric: str, unit: str) -> str:
    ends = [
        [row[f"{metric}{end}"] for end in ("", "_low", "_high")] for row in (baseline, material)
    ]
    gap, low, high = difference(*map(Estimate._make, ends))
    if math.isinf(low) or math.isinf(high):
        if low > 0 or high < 0:
            side = "ahead" if low > 0 else "behind"
            return f"at least {number(max(low, -high))} {unit} {side} (a bound)"
        return "not shown to be ahead or behind, since a clean sweep gives only a bound"
    size = number(100 * abs(gap), 2) if metric == ACCURACY else number(abs(gap))
    lower, upper = (material, baseline) if gap > 0 else (baseline, material)
    doubt = (
        "" if lower[f"{metric}_high"] < upper[f"{metric}_low"] else ", but the intervals overlap"
    )
    return f"{size} {unit} {'ahead' if gap > 0 else 'behind'}{doubt}"
