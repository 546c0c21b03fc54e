"""The chapter on regressing Stockfish's evaluation."""

from html import escape
from pathlib import Path

import pandas as pd
from IPython.display import HTML, display

from chesseval.report.companions import regression_figures as figures
from chesseval.report.companions import regression_published as published
from chesseval.report.companions import regression_sentences as sentences
from chesseval.report.companions.estimates import ENDS, as_columns, seed_ratings
from chesseval.report.pages.formats import number
from chesseval.report.pages.page import Page, counted, say
from chesseval.stats.bounds import open_ends
from chesseval.studies.regression.labels import CHECKMATE, FORCED_MATE
from chesseval.studies.regression.settings import CONTROLS, ORIGINAL
from chesseval.study.companions.regression import NAME, Records, run
from chesseval.study.companions.standings import mean_ratings

_EXAMPLES = {
    "checkmate": "A typical checkmate",
    "quiet": "A typical quiet position",
    "before": "White can win material",
    "after": "One move each later",
}
_HEADINGS = {"mse": "MSE", "mae": "MAE", "leader_accuracy": "leader_accuracy"}


class RegressionChapter:
    """Reads the records in `saved`, or else does whatever work is missing."""

    def __init__(self, profile: str | None = None, saved: str | Path | None = None) -> None:
        self.page = Page(NAME, profile, scale=False)
        study = self.page.study
        self.records = Records.read(study.root / saved) if saved else run(study)
        display(HTML(f'<aside class="scale">{self._scale()}</aside>'))

    def show_labels(self) -> None:
        self.page.table(self.records.labels, "labels", caption="The positions, and their kinds.")
        say(sentences.weight_of_mates(self.records))

    def show_networks(self) -> None:
        networks = self.records.networks
        table = networks.drop_duplicates("variant").set_index("variant")
        table = table[["layers", "clip", "parameters", "train_positions"]]
        for column in ("epochs", "best_epoch"):
            table[column] = networks[column].astype(str).groupby(networks["variant"]).agg(", ".join)
        caption = "Filters and kernel of each convolution, then dense units. Epochs are by seed."
        self.page.table(table.rename_axis("network"), "networks", caption=caption)

    def show_curves(self) -> None:
        caption = "The original network as it learns, a line to a seed."
        self.page.figure(figures.learning_curves(self.records.curves), "curves", caption=caption)
        say(sentences.stopping(self.records))

    def show_errors(self) -> None:
        table = self._errors("all").loc[[ORIGINAL, *CONTROLS]]
        table.loc[f"{ORIGINAL}, as published", ["MSE", "MAE"]] = list(published.TEST.values())
        self.page.table(table, "errors", caption="Errors on the test games, in pawns.")
        say(sentences.beside_published(self.records))
        say(sentences.beside_controls(self.records))

    def show_predictions(self) -> None:
        points = self.records.points
        caption = f"The original network's first seed, on {len(points):,} test positions."
        self.page.figure(figures.predicted_against_actual(points), "predictions", caption=caption)

    def show_examples(self) -> None:
        boards = [
            (
                row.fen,
                [
                    _EXAMPLES[row.example],
                    f"Label: {_label(row.label)}",
                    f"Predicted: {number(row.predicted, 2, signed=True)}",
                ],
            )
            for row in self.records.examples.itertuples()
        ]
        if boards:
            caption = "The original network's first seed. Unless it is mate, White is to move."
            self.page.drawing(figures.boards_in_a_row(boards), caption=caption)

    def show_larger_networks(self) -> None:
        records = self.records
        networks = records.networks
        alike = records.curves["variant"].isin(networks.loc[networks["clip"].isna(), "variant"])
        if records.curves.loc[alike, "variant"].nunique() > 1:
            caption = "The networks that learn the full labels, a line to a seed."
            figure = figures.curves_by_network(records.curves[alike])
            self.page.figure(figure, "larger_curves", caption=caption)
        errors, seeds = (
            table[table["kind"] == "all"].set_index("variant")
            for table in (records.errors, records.seeds)
        )
        figure = figures.errors_by_predictor(errors, seeds)
        self.page.figure(figure, "larger", caption="Every predictor, on the test games.")
        self.page.table(self._errors("all"), "larger", caption="The same in figures.", folded=True)
        say(sentences.other_networks(records))

    def show_tactics(self) -> None:
        kinds = [kind for kind in self.records.errors["kind"].unique() if kind != "all"]
        table = pd.concat({kind: self._errors(kind) for kind in kinds}, names=["positions"])
        table = table.drop(columns=["MSE", "MSE_low", "MSE_high"])
        shown = table[table.index.isin([ORIGINAL, "material"], level="predictor")]
        self.page.table(shown, "kinds", caption="Errors by the kind of position.")
        self.page.table(table, "all_kinds", caption="The same for every predictor.", folded=True)
        say(sentences.blindness(self.records))

    def show_games(self) -> None:
        seeds = open_ends(self.records.ratings)
        means = mean_ratings(seeds).set_axis(ENDS, axis="columns")
        figure = figures.ratings(means, seed_ratings(seeds))
        self.page.figure(figure, "ratings", caption="Each network under the same search.")
        table = seeds.drop(columns="elo_se").rename(columns={"variant": "player"})
        self.page.table(table, "ratings", caption="Each seed's games.", folded=True)
        say(sentences.play(self.records))

    def conclude(self) -> None:
        say(sentences.conclusion(self.records))

    def _errors(self, kind: str) -> pd.DataFrame:
        errors = self.records.errors
        some = errors[errors["kind"] == kind].set_index("variant").rename_axis("predictor")
        by_metric = some.groupby("metric", sort=False)
        return pd.concat([as_columns(rows, _HEADINGS[name]) for name, rows in by_metric], axis=1)

    def _scale(self) -> str:
        setup, labels = self.records.setup.iloc[0], self.records.labels
        text = (
            f"<b>Profile {escape(str(setup.profile))}.</b> {labels['positions'].sum():,} positions "
            f"(the source has {published.SAMPLES:,}) from {labels['games'].sum():,} games of the "
            f"corpus <i>{escape(str(setup.corpus))}</i>, in batches of {setup.batch_size}. Each "
            f"network has {counted(setup.seeds, 'seed')}, and each seed plays {setup.games:,} "
            f"games at {setup.nodes:,} nodes a move. Intervals are at 95%."
        )
        if setup.synthetic:
            text += (
                " <b>The games are synthetic</b>, played and labelled by a shallow Stockfish: this"
                " page shows how the study works, and its numbers say nothing about the source's."
            )
        return text


def _label(pawns: float) -> str:
    mate = {CHECKMATE: "checkmate", FORCED_MATE: "forced mate"}.get(round(abs(pawns)))
    return f"{number(pawns, signed=True)} ({mate})" if mate else number(pawns, 2, signed=True)
