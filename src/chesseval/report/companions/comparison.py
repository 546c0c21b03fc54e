"""The chapter that compares every kind of evaluator."""

from html import escape
from pathlib import Path

import chess
import chess.svg
import pandas as pd
from IPython.display import HTML, display

from chesseval.report.companions import comparison_figures as figures
from chesseval.report.companions import comparison_tables as tables
from chesseval.report.companions.estimates import as_columns, negated, written
from chesseval.report.pages.formats import number, percent, with_interval
from chesseval.report.pages.page import Page, counted, listed, say
from chesseval.report.sentences import left_out_of
from chesseval.stats.bounds import open_ends
from chesseval.stats.correlation import correlations
from chesseval.stats.elo import Estimate
from chesseval.stats.means import difference
from chesseval.study.companions.comparison import NAME, Records, run

_OVERTIME = 1.5


class ComparisonChapter:
    """Reads the records in `saved`, or else does whatever work is missing."""

    def __init__(self, profile: str | None = None, saved: str | Path | None = None) -> None:
        self.page = Page(NAME, profile, scale=False)
        study = self.page.study
        self.records = Records.read(study.root / saved) if saved else run(study)
        self.setup = self.records.setup.iloc[0]
        self.measures = tables.measures(self.records)
        self.nodes, self.time, self.speed, self.puzzles = self.measures.values()
        display(HTML(f'<aside class="scale">{self._scale()}</aside>'))

    def show_field(self) -> None:
        caption = "Who takes part. Nodes are by seed, and games for each seed."
        self.page.table(tables.conditions(self.records), "field", caption=caption)
        players = self.records.players
        took = players["times"].map(lambda text: tables.seconds_in(text).mean())
        late = players[(players["nodes"] == 1) & (took > _OVERTIME * self.setup.seconds)]
        if len(late):
            names = _named(late["variant"].unique())
            say(f"**Even one node takes longer than the time allowed** for {names}.")
        if faults := self.records.ratings["faults"].sum():
            say(f"An engine hung, died or moved illegally in {counted(faults, 'game')}.")

    def show_table(self) -> None:
        table = tables.one_table(self.records, self.measures)
        caption = "Every evaluator, as the mean of its seeds. The highest at equal time is first."
        self.page.table(table, "evaluators", caption=caption)
        figure = figures.strength_and_speed(self.nodes, self.time, self.speed)
        self.page.figure(figure, "evaluators", caption="Strength and speed.")
        seeds = open_ends(self.records.ratings).drop(columns="elo_se")
        seeds = seeds.rename(columns={"condition": "equal"})
        self.page.table(seeds, "ratings", caption="Each seed's games.", folded=True)

    def show_puzzles(self) -> None:
        bands = {}
        for band, rows in self.records.solved.groupby("band", sort=False):
            shares = tables.puzzles(rows)
            bands[band] = tables.Measure(shares.means.loc[self.time.means.index], shares.seeds)
        sizes = self.records.puzzles["band"].value_counts(sort=False)
        drawn = listed(f"{count:,} ({band})" for band, count in sizes.items())
        if self.setup.puzzles == "corpus":
            say(
                f"**These puzzles are not Lichess's, and have no ratings.** They are {drawn}, from "
                f"the last moves of games of the corpus *{self.setup.corpus}* that ended in mate. "
                "A mate in two is kept if only the move played forces it. Finding a mate tests "
                "the search far more than the evaluator."
            )
        else:
            say(f"The puzzles are the file's first in each band of rating: {drawn}.")
        self.page.figure(figures.puzzles_by_band(bands), "puzzles", caption="Puzzles solved.")
        columns = [as_columns(shares.means, f"{band} share") for band, shares in bands.items()]
        table = pd.concat(columns, axis=1).rename_axis("evaluator")
        self.page.table(table, "puzzles", caption="The same in figures.", folded=True)

    def show_hardest_puzzle(self) -> None:
        puzzle = self.records.puzzles.sort_values(["solvers", "rating"], kind="stable").iloc[0]
        board, line = (
            chess.Board(puzzle.fen),
            list(map(chess.Move.from_uci, puzzle.solution.split())),
        )
        arrow = line[0].from_square, line[0].to_square
        kind = puzzle.band if pd.isna(puzzle.rating) else f"rated {puzzle.rating:.0f}"
        caption = (
            f"A puzzle with the fewest solvers, {puzzle.solvers} of {len(self.records.players)} "
            f"({kind}): {board.variation_san(line)}"
        )
        drawn = chess.svg.board(board, arrows=[arrow], orientation=board.turn, size=300)
        self.page.drawing(drawn, caption=caption)

    def conclude(self) -> None:
        for condition, measure in (("nodes", self.nodes), ("time", self.time)):
            say(f"**At equal {condition}** {self._ranking(measure)}")
        shares = self.puzzles.means.sort_values("value", ascending=False, kind="stable")
        best, worst = (written(Estimate(*shares.iloc[at]), percent) for at in (0, -1))
        say(
            f"**Of the puzzles**, the shares solved run from {worst} for `{shares.index[-1]}` to "
            f"{best} for `{shares.index[0]}`. {self._puzzles_and_games()}"
        )

    def _ranking(self, measure: tables.Measure) -> str:
        means = measure.means.sort_values("value", ascending=False, kind="stable")
        elo = {name: Estimate(*row) for name, *row in means.itertuples()}
        top, *rest = elo
        text = f"`{top}` has the highest rating, {written(elo[top])}."
        if not rest:
            return text
        if self.records.players["seed"].max() == 1:
            return f"{text} One seed is too small a sample to tell the evaluators apart."
        if close := [name for name in rest if not difference(elo[top], elo[name]).low > 0]:
            text += f" The sample is too small to tell it from {_named(close)}."
        else:
            text += f" It leads `{rest[0]}` by {written(difference(elo[top], elo[rest[0]]))} Elo."
        gaps = {name: difference(each, elo["material"]) for name, each in elo.items()}
        del gaps["material"]
        for side, margins in (("Above", gaps), ("Below", {n: negated(g) for n, g in gaps.items()})):
            clear = [f"`{name}` by {written(gap)}" for name, gap in margins.items() if gap.low > 0]
            text += f" {side} `material`: {listed(clear) if clear else 'none is shown to be'}."
        return text

    def _puzzles_and_games(self) -> str:
        seeds = self.records.ratings.query("condition == 'time'")
        solved = self.records.solved.groupby(["variant", "seed"], as_index=False)["solved"].sum()
        row = correlations(seeds.merge(solved, on=["variant", "seed"]), ["solved"]).iloc[0]
        if pd.isna(row["r_low"]):
            return "Too few evaluators differ to tell whether puzzles predict games." + left_out_of(
                row
            )
        text = (
            "Their correlation with the ratings at equal time is "
            f"{with_interval(row, 'r', lambda r: number(r, 2))}"
        )
        text += ", too unsure to tell its sign." if row.r_low <= 0 <= row.r_high else "."
        return text + left_out_of(row)

    def _scale(self) -> str:
        setup, players = self.setup, self.records.players
        games = " or ".join(f"{count:,}" for count in sorted(set(self.records.ratings["games"])))
        text = (
            f"<b>Profile {escape(str(setup.profile))}.</b> "
            f"{counted(players['variant'].nunique(), 'evaluator')}, with up to "
            f"{counted(players['seed'].max(), 'seed')} each. A seed plays {games} games at "
            f"{setup.nodes:,} nodes a move, plays again at {1000 * setup.seconds:,g} ms a move, "
            f"and is set {counted(len(self.records.puzzles), 'puzzle')}. Intervals are at 95%."
        )
        if setup.synthetic:
            text += (
                " <b>The networks learnt from synthetic games</b>: this page shows how the study"
                " works, and its numbers say nothing about the sources' networks."
            )
        return text


def _named(names: list[str]) -> str:
    return listed(f"`{name}`" for name in names)
