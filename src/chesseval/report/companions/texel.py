"""The chapter on Texel tuning, written from its records alone."""

from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import HTML, display

from chesseval.report.companions import texel_figures as figures
from chesseval.report.pages.formats import number, percent, with_interval
from chesseval.report.pages.page import Page, counted, listed, say
from chesseval.stats.bounds import is_bound, open_ends
from chesseval.stats.variants import compare_variants, variant_means
from chesseval.studies.texel.layout import FEATURES
from chesseval.studies.texel.settings import TAPERED, crelu_name
from chesseval.study.companions.texel import Records, run

PUBLISHED = pd.DataFrame(
    {
        "variant": [TAPERED, crelu_name(4)],
        "training_error": [0.05731946, 0.05587117],
        "error": [0.05754193, 0.05608533],
    }
).assign(gain=lambda table: (table["error"][0] - table["error"])[1:])
_PUBLISHED_GAIN = PUBLISHED["gain"][1]
_BOARDS_DRAWN = 4

_error = partial(number, digits=5)
_signed = partial(number, signed=True)


def sign_of(row: Any, column: str) -> int:
    """+1 or -1 if the interval lies on one side of zero. Otherwise, or if there is none, 0."""
    return int(row[f"{column}_low"] > 0) - int(row[f"{column}_high"] < 0)


def verdict(network: str, row: Any) -> str:
    """Whether the lower error wins games, from a row with the network's `gain` and `elo`."""
    predicts, plays = sign_of(row, "gain"), sign_of(row, "elo")
    ranked = {1: f"`{network}`", -1: f"`{TAPERED}`"}
    if predicts and plays == predicts:
        return f"**Here the lower error wins games**: {ranked[plays]} predicts and plays better."
    if predicts and plays:
        return (
            f"**Here the lower error loses games**: {ranked[predicts]} predicts better, and "
            f"{ranked[plays]} plays better."
        )
    text = "**The sample is too small to tell whether the lower error wins games**: "
    if predicts:
        return f"{text}{ranked[predicts]} predicts better, but neither is shown to play better."
    if plays:
        return f"{text}{ranked[plays]} plays better, but neither is shown to predict better."
    return f"{text}neither model is shown to predict better, or to play better."


class TexelChapter:
    def __init__(self, profile: str | None = None, saved: str | Path | None = None) -> None:
        self.page = Page("texel", profile, scale=False)
        folder = self.page.study.root / saved if saved else self.page.folder / "records"
        if not saved:
            run(self.page.study).write(folder)
        self.records = records = Records.read(folder)
        self.scale = records.scale.iloc[0]
        self.network = crelu_name(self.scale["units"])

        kept = records.tunings[records.tunings["kept"]]
        tapered = kept[kept["variant"] == TAPERED].set_index("seed")["error"]
        gains = (kept["seed"].map(tapered) - kept["error"]).where(kept["variant"] != TAPERED)
        self.seeds = kept.assign(gain=gains).merge(open_ends(records.matches), how="left")
        self.means = records.errors.merge(variant_means(records.matches), how="left")
        self.main = self.means.set_index("variant").loc[self.network]
        display(HTML(f'<aside class="scale">{self._describe_scale()}</aside>'))

    def show_positions(self) -> None:
        parts = self.records.parts
        self.page.table(parts, "positions", caption="The positions, by their games' results.")
        draws = parts.set_index("part").loc["validation", "draws_share"]
        say(
            f"Each position has {FEATURES} features. Of the validation positions, {percent(draws)} "
            f"come from drawn games, so always answering ½ has an error of "
            f"{_error((1 - draws) / 4)} on them."
        )

    def show_colours(self) -> None:
        say(
            "In this run, **every second game has its colours swapped**, unlike in the table "
            "above. Neither colour then leads, and the tapered model learns just the same."
            if self.scale["swap_colours"]
            else "In this run **the colours are as played**, so the network may gain by this."
        )

    def show_learning(self) -> None:
        figure = figures.learning_curves(self._main_only(self.records.epochs))
        caption = "A line to a seed, with the L1 weight that it kept. The errors leave out L1."
        self.page.figure(figure, "learning", caption=caption)

    def show_penalties(self) -> None:
        figure = figures.penalties(self._main_only(self.records.tunings))
        caption = "A line to a seed. A weight is near zero if it is within 0.001 of it."
        self.page.figure(figure, "penalties", caption=caption)
        table = self.records.tunings.drop(columns="units")
        table = table.assign(l1=table["l1"].map("{:g}".format))
        errors = ["training_error", "tuning_error", "error"]
        table[errors] = table[errors].map(_error)
        table = table.rename(columns={"l1": "L1", "error": "validation_error"})
        self.page.table(table, "tunings", caption="Every model, seed and L1 weight", folded=True)

    def show_errors(self) -> None:
        figure = figures.errors_and_gains(self.seeds, self.means, PUBLISHED)
        caption = "Errors and gains. The published errors are for other positions."
        self.page.figure(figure, "errors", caption=caption)
        sizes = self.seeds.groupby("variant")[["parameters", "training_error"]].mean()
        rows = self.means.join(sizes, on="variant")
        published = PUBLISHED.assign(variant=PUBLISHED["variant"] + ", published")
        rows = pd.concat([rows, published], ignore_index=True)
        table = rows[["variant", "parameters"]].assign(
            training_error=rows["training_error"].map(_error),
            validation_error=_intervals(rows, "error"),
            gain=_intervals(rows, "gain"),
        )
        self.page.table(table, "errors", caption="Means over the seeds.")
        reading = {
            1: f"**`{self.network}` predicts results better** than the tapered model.",
            0: f"**The sample is too small to tell** `{self.network}` from the tapered model.",
            -1: f"**`{self.network}` predicts results worse** than the tapered model.",
        }[sign_of(self.main, "gain")]
        say(
            f"{reading} Its gain is {with_interval(self.main, 'gain', _error)}, where the "
            f"published gain for k = 4 is {_error(_PUBLISHED_GAIN)}. "
            + self._name_others("gain", "predict")
        )

    def show_piece_values(self) -> None:
        caption = "A line to a seed, in four bands of phase from the opening (0) to the ending (1)."
        self.page.figure(figures.piece_values(self.records.pieces), "pieces", caption=caption)

    def show_tables(self) -> None:
        weights = self.records.weights
        caption = "The tapered model's tables for White, less their means, averaged over the seeds."
        self.page.figure(figures.square_tables(weights), "tables", caption=caption)
        means = weights.groupby("feature", sort=False)[["midgame", "endgame"]].mean()
        caption = "All weights of the tapered model, in centipawns, averaged over the seeds"
        self.page.table(means, "weights", caption=caption, folded=True)

    def show_worst(self, *, tapered: bool) -> None:
        own, rival = (TAPERED, self.network) if tapered else (self.network, TAPERED)
        worst = self.records.worst[self.records.worst["variant"] == own]
        if worst.empty:
            say(f"There is no validation position in which `{own}` does worse than `{rival}`.")
            return
        self.page.drawing(
            figures.boards(worst.head(_BOARDS_DRAWN), own, rival),
            caption=f"Where {own} does most worse than {rival}, in centipawns for White.",
        )
        table = worst[["fen", "result", "score", "rival_score", "excess"]]
        table = table.assign(result=table["result"].map(figures.RESULTS))
        names = {"fen": "FEN", "score": own, "rival_score": rival, "excess": "excess_error"}
        caption = f"The {counted(len(worst), 'worst position')} for {own}"
        self.page.table(table.rename(columns=names), f"worst_{own}", caption=caption, folded=True)
        queens = worst["fen"].str.split().str[0].str.count("[Qq]")
        count = (queens >= 3).sum()
        say(f"There are three or more queens in {count or 'none'} of these {len(worst)}.")

    def show_matches(self) -> None:
        matches, networks = self.records.matches, self.means[self.means["variant"] != TAPERED]
        caption = "Each network against the tapered model: prediction across, play upwards."
        self.page.figure(figures.elo_against_gain(self.seeds, networks), "play", caption=caption)
        totals = matches.groupby("variant")[["wins", "draws", "losses"]].sum()
        table = networks[["variant", "elo", "elo_low", "elo_high"]].join(totals, on="variant")
        caption = "Elo over the tapered model, and the games of all seeds."
        self.page.table(table, "matches", caption=caption)
        table = open_ends(matches).drop(columns="elo_se")
        self.page.table(table, "matches_by_seed", caption="Each seed's match", folded=True)
        text = (
            f"Against the tapered model, `{self.network}` scores "
            f"{with_interval(self.main, 'elo', _signed)} Elo. {self._name_others('elo', 'play')}"
        )
        if self.scale["seeds"] < 2:
            text += " One seed cannot show how much seeds differ, so the means have no interval."
        if faults := matches["faults"].sum():
            text += f" **An engine hung, died or moved illegally in {counted(faults, 'game')}.**"
        say(text)

    def show_ratings(self) -> None:
        ratings = open_ends(self.records.ratings)
        bounds = ratings.apply(with_interval, axis=1, column="elo")
        written = ratings["elo"].map(number).mask(is_bound(ratings), bounds)
        each = written.groupby(ratings["variant"]).agg(", ".join)
        table = variant_means(ratings).drop(columns=["seeds", "note"])
        caption = "Elo on the ladder. The intervals leave out the error of the scale itself."
        self.page.table(table.join(each.rename("seeds"), on="variant"), "ratings", caption=caption)
        gap = compare_variants(ratings, [(self.network, TAPERED)]).iloc[0]
        say(
            f"Here `{self.network}` less the tapered model is "
            f"{with_interval(gap, 'difference', _signed)} Elo"
            + ("." if sign_of(gap, "difference") else ": the sample is too small to rank them.")
        )

    def conclude(self) -> None:
        gain, elo = (
            with_interval(self.main, "gain", _error),
            with_interval(self.main, "elo", _signed),
        )
        text = (
            f"{verdict(self.network, self.main)} Over the tapered model, the network gains {gain} "
            f"in error and {elo} Elo at {self.scale['nodes']:,} nodes a move."
        )
        if self.scale["synthetic"]:
            text += " The games are synthetic, so this says nothing about the published result."
        say(text)

    def _describe_scale(self) -> str:
        scale, parts = self.scale, self.records.parts
        epochs = counted(scale["epochs"], "epoch")
        text = (
            f"<b>Profile {escape(str(scale['profile']))}.</b> Each model has "
            f"{counted(scale['seeds'], 'seed')}, and learns for {epochs} "
            f"from {parts['positions'][0]:,} {'quiet ' if scale['quiet_only'] else ''}positions of "
            f"the corpus <i>{escape(str(scale['corpus']))}</i>. At {scale['nodes']:,} nodes a "
            f"move, each network plays {scale['match_games']:,} games against the tapered model, "
            f"and the two main models play {scale['ladder_games']:,} against Stockfish, for each "
            "seed. Intervals are at 95%."
        )
        if scale["synthetic"]:
            text += (
                " <b>The games are synthetic</b>, played by Stockfish against itself: this page"
                " shows how the study works, and its numbers say nothing about the published ones."
            )
        return text

    def _main_only(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table["variant"].isin([TAPERED, self.network])]

    def _name_others(self, column: str, verb: str) -> str:
        others = self.means[~self.means["variant"].isin([TAPERED, self.network])]
        signs = {f"`{row['variant']}`": sign_of(row, column) for row in others.to_dict("records")}
        readings = {1: f"shown to {verb} better", -1: f"shown to {verb} worse", 0: "left open"}
        clauses = [
            f"{listed(names)} {'are' if len(names) > 1 else 'is'} {reading}"
            for sign, reading in readings.items()
            if (names := [name for name in signs if signs[name] == sign])
        ]
        opening = "Of the other sizes, each taken alone against the tapered model"
        return f"{opening}, {'; '.join(clauses)}." if clauses else ""


def _intervals(table: pd.DataFrame, column: str) -> list[str]:
    return [with_interval(row, column, _error) for row in table.to_dict("records")]
