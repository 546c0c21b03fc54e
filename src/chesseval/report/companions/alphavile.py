"""The AlphaVile chapter: what each of its notebook's cells shows."""

from functools import partial
from html import escape
from pathlib import Path

import pandas as pd
from IPython.display import HTML, display

from chesseval.report.companions import alphavile_figures as figures
from chesseval.report.companions import alphavile_findings as findings
from chesseval.report.companions.alphavile_findings import METRICS, PUBLISHED
from chesseval.report.pages.formats import number, percent, with_interval
from chesseval.report.pages.page import Page, counted, listed, say
from chesseval.stats.variants import variant_means
from chesseval.studies.alphavile.endgames import ENDGAMES
from chesseval.study.companions.alphavile import NAME, Records, run

_three = partial(number, digits=3)
_signed = partial(number, digits=3, signed=True)


class AlphaVileChapter:
    """Reads the records in `saved`, or else does whatever work is missing."""

    def __init__(self, profile: str | None = None, saved: str | Path | None = None) -> None:
        self.page = Page(NAME, profile, scale=False)
        folder = self.page.study.root / saved if saved else self.page.folder / "records"
        if not saved:
            run(self.page.study).write(folder)
        self.records = Records.read(folder)  # So both ways give the very same page.
        self.scale = self.records.scale.iloc[0]
        self.models = _in_percent(self.records.models)
        self.by_seed = findings.seed_differences(self.models, self.records.matches)
        self.found = findings.differences(self.models, self.by_seed)
        self.extended, self.plain = self.found.loc[("features", "elo"), ["first", "second"]]
        display(HTML(f'<aside class="scale">{self._describe_scale()}</aside>'))

    def show_setup(self) -> None:
        shape = ["variant", "kind", "blocks", "channels", "inputs", "head", "parameters"]
        table = self.models[shape].drop_duplicates().rename(columns={"kind": "tower"})
        table[METRICS["latency"].label] = self._means(self.models, "latency")
        caption = "The variants. Latency is for one position, in a batch of 64 on one thread."
        self.page.table(table, "variants", caption=caption)

    def show_sizes(self) -> None:
        sizes = self.records.sizes
        if sizes.empty:
            say("*This profile builds none of the published sizes.*")
            return
        table = sizes.rename(columns={"latency": METRICS["latency"].label})
        self.page.table(table, "sizes", caption="Each size, with inputs V2 and the WDLP head.")
        largest = sizes.loc[sizes["parameters"].idxmax()]
        say(
            f"One training step changed {sizes['kernels_moved'].sum():,} of their "
            f"{sizes['kernels'].sum():,} kernels. `{largest['size']}` has "
            f"{largest['parameters'] / self.models['parameters'].max():,.1f} times the parameters "
            "of the largest network that is trained here."
        )

    def show_curves(self) -> None:
        figure = figures.learning_curves(_in_percent(self.records.checks))
        caption = (
            "A line to a seed, on games that are used neither to train nor to report. All lines "
            "share one small sample, whose luck may set them above or below the table."
        )
        self.page.figure(figure, "learning_curves", caption=caption)

    def show_results(self) -> None:
        table = self.models[["variant"]].drop_duplicates()
        for metric in ("accuracy", "value_loss", "combined_loss"):
            table[METRICS[metric].label] = self._means(self.models, metric)
        table["Elo on the ladder"] = self._means(self.models, "elo")
        caption = (
            "Means on the validation games. Intervals cover the seeds, not the choice of games."
        )
        self.page.table(table, "results", caption=caption)
        best = variant_means(self.models, "accuracy").nlargest(1, "accuracy").iloc[0]
        guess = self.scale["decisive_share"]
        values = variant_means(self.models, "value_loss")
        say(
            f"The highest move accuracy is that of `{best['variant']}`, "
            f"{with_interval(best, 'accuracy', lambda x: percent(x / 100))}; the source's "
            f"networks reach {PUBLISHED['heads', 'accuracy'][0]}%. Calling every game a draw has a "
            f"value loss of {guess:.4f} here, and {(values['value_loss_high'] < guess).sum()} of "
            f"the {len(values)} variants are shown to do better than that."
        )
        strongest = variant_means(self.models).nlargest(1, "elo").iloc[0]
        scores = self.records.matches["score"]
        say(
            f"At {counted(self.scale['nodes'], 'visit')} a move, the highest rating is "
            f"{with_interval(strongest, 'elo')}, and {(scores == 0.5).sum():,} of the "
            f"{len(scores):,} games between networks are drawn. What holds at this strength need "
            "not hold at the source's."
        )
        if pointless := int((self.models["points"] == 0).sum()):
            say(
                f"On the ladder, {pointless} of the {len(self.models)} networks scored no point. "
                "Such a network may be any amount weaker than its rating."
            )

    def show_comparison(self, name: str) -> None:
        found = self.found.loc[name]
        first, second = found.iloc[0][["first", "second"]]
        means = self.models.groupby("variant")[list(METRICS)].mean().assign(elo=None)
        rows = []
        for metric, row in found.iterrows():
            write, signed = METRICS[metric].writer(), METRICS[metric].writer(signed=True)
            ours = [None if pd.isna(x) else write(x) for x in means.loc[[first, second], metric]]
            pair = " against ".join(map(write, PUBLISHED.get((name, metric), ()))) or None
            gain = None if pd.isna(row["published"]) else signed(row["published"])
            rows.append([METRICS[metric].label, *ours, findings.written(row, metric), gain, pair])
        columns = ["measure", first, second, "difference", "published difference", "published"]
        scores = self.records.matches.query("comparison == @name")["score"]
        wins, draws, losses = ((scores == points).sum() for points in (1, 0.5, 0))
        caption = f"{first} against {second}. In their games it scored +{wins} ={draws} −{losses}."
        self.page.table(pd.DataFrame(rows, columns=columns), name, caption=caption)
        say(findings.read_comparison(found))

    def show_gains(self) -> None:
        caption = "All five comparisons. A lower value loss is better."
        self.page.figure(figures.gains(self.by_seed, self.found), "gains", caption=caption)

    def show_attributions(self) -> None:
        planes = self.records.planes
        caption = (
            f"Integrated gradients over about {self.scale['attribution_positions']:,} validation "
            "positions. A bar is the mean and a dot a seed; orange planes are new in V2."
        )
        self.page.figure(figures.attributions(planes), "attributions", caption=caption)
        ours = planes[planes["variant"] == self.extended]
        share = ours["magnitude"] / ours.groupby("seed")["magnitude"].transform("sum")
        new = ours.assign(share=share * ours["plane"].map(figures.is_new))
        new = variant_means(
            new.groupby(["variant", "seed"], as_index=False)["share"].sum(), "share"
        )
        masks = variant_means(ours.assign(variant=ours["plane"]), "attribution").set_index(
            "variant"
        )
        text = (
            f"In `{self.extended}`, planes that are new in V2 carry "
            f"{with_interval(new.iloc[0], 'share', percent)} of all the attribution, by size."
        )
        if "own pieces" in masks.index:
            own, enemy = (
                with_interval(masks.loc[f"{side} pieces"], "attribution", _signed)
                for side in ("own", "enemy")
            )
            text += f" The mask of the mover's pieces adds {own}, and the enemy's {enemy}."
        say(
            f"{text} As a check, a position's parts add up to its change in value to within "
            f"{planes['gap'].mean():.4f} on average, where that change averages "
            f"{planes['change'].mean():.4f} in size."
        )

    def show_endgame_boards(self) -> None:
        self.page.drawing(figures.endgame_boards(), caption="The source's endgames and results.")

    def show_endgames(self) -> None:
        values = self.records.endgames
        figure = figures.endgame_values(values, self.plain, self.extended)
        self.page.figure(figure, "endgame_values", caption="Each network's value, with no search.")
        source = pd.DataFrame(ENDGAMES).assign(truth=[each.result_for_mover for each in ENDGAMES])
        rows, sentences = [], []
        for measure, is_draw in (
            ("size of the value in draws", True),
            ("value for the winner", False),
        ):
            chosen = source[(source["truth"] == 0) == is_draw]
            ours = values.join(chosen["truth"].rename(lambda at: at + 1), on="endgame", how="inner")
            ours["mean"] = _toward(ours["value"], ours["truth"])
            seeds = ours.groupby(["variant", "seed"], as_index=False)["mean"].mean()
            means = variant_means(seeds, "mean").set_index("variant")
            for column, variant in (("plain", self.plain), ("extended", self.extended)):
                published = _three(_toward(chosen[column], chosen["truth"]).mean())
                rows.append(
                    (measure, variant, with_interval(means.loc[variant], "mean", _three), published)
                )
            gap = findings.welch(seeds, self.extended, self.plain, "mean")
            verdict = {1: "better", -1: "worse"}.get(
                findings.direction(gap) * (-1 if is_draw else 1)
            )
            sentences.append(
                f"In the {len(chosen)} {'draws' if is_draw else 'wins'}, "
                + (
                    f"`{self.extended}` does {verdict}"
                    if verdict
                    else "the sample is too small to tell the two apart"
                )
                + f": the difference is {with_interval(gap, 'difference', _signed)}."
            )
        table = pd.DataFrame(rows, columns=["measure", "variant", "here", "published"])
        self.page.table(table, "endgames", caption="The ideal is 0 in a draw, and 1 for a winner.")
        say(" ".join(sentences))

    def conclude(self) -> None:
        table = findings.verdicts(self.found)
        self.page.table(table, "verdicts", caption="The source's claims, at this scale.")
        counts = table["verdict"].value_counts().astype(str).replace(str(len(table)), "every one")
        readings = {
            "same direction": "finds the same direction in",
            "opposite direction": "finds the opposite in",
            "too small to tell": "is too small to decide",
        }
        parts = [
            f"{words} {counts[verdict]}" for verdict, words in readings.items() if verdict in counts
        ]
        text = f"Of these {len(table)} claims, this run {listed(parts)}."
        if self.scale["synthetic"]:
            text += " Its games are synthetic, so that says nothing about the source."
        say(text)

    @staticmethod
    def _means(seeds: pd.DataFrame, metric: str) -> list[str]:
        rows = variant_means(seeds, metric).to_dict("records")
        return [with_interval(row, metric, METRICS[metric].writer()) for row in rows]

    def _describe_scale(self) -> str:
        scale, corpus = self.scale, escape(str(self.scale["corpus"]))
        text = (
            f"<b>Profile {escape(str(scale['profile']))}.</b> Each variant has "
            f"{counted(scale['seeds'], 'seed')}. A network learns for "
            f"{counted(scale['epochs'], 'epoch')} from {scale['training_positions']:,} positions "
            f"of {scale['training_games']:,} games of the corpus <i>{corpus}</i>, "
            f"with the optimiser <i>{escape(scale['optimizer'])}</i>, and is scored on "
            f"{scale['validation_positions']:,} positions of other games. It plays "
            f"{scale['match_games']:,} games against each rival and {scale['ladder_games']:,} on "
            f"the ladder, at {counted(scale['nodes'], 'visit')} a move. Intervals are at 95%."
        )
        if scale["synthetic"]:
            text += (
                " <b>The games are synthetic</b>, played by Stockfish against itself: this page"
                " shows how the study works, and its numbers say nothing about the source's."
            )
        return text


def _in_percent(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(accuracy=100 * table["move_accuracy"])


def _toward(values: pd.Series, truth: pd.Series) -> pd.Series:
    """The size of a value in a draw, and otherwise the value for the winner."""
    return values.abs().where(truth == 0, values * truth)
