"""The chapter on what makes an evaluator strong."""

from html import escape
from pathlib import Path

import pandas as pd
from IPython.display import HTML, display

from chesseval.report.companions import beyond_figures as figures
from chesseval.report.companions import beyond_findings as findings
from chesseval.report.pages.page import Page, counted, say
from chesseval.report.plots import against_elo
from chesseval.report.summary import RESULTS
from chesseval.stats.bounds import open_ends
from chesseval.stats.correlation import correlations
from chesseval.studies.beyond.settings import CHAMPION, START
from chesseval.study.companions import champion
from chesseval.study.companions.beyond import NAME, run
from chesseval.study.companions.recipes import ALPHA_BETA, MCTS, Records
from chesseval.study.companions.standings import mean_ratings, total_results


class BeyondChapter:
    """Reads the records in `saved`, or else does whatever work is missing.

    That includes the champion's, unless `records` is a folder of reports that has it.
    """

    def __init__(
        self,
        profile: str | None = None,
        saved: str | Path | None = None,
        records: str | Path | None = None,
    ) -> None:
        self.page = Page(NAME, profile, scale=False)
        study = self.page.study
        if saved:
            self.records = Records.read(study.root / saved)
        elif records:
            self.records = run(study, Records.read(study.root / records / CHAMPION / "records"))
        else:
            self.records = run(study, champion.run(study).records)
        self._setup, self._alpha = self.records.setup.iloc[0], study.params.analysis.alpha
        self._steps, self._road = (
            findings.steps(self.records),
            findings.road_to_champion(self.records),
        )
        self._shown = set(self._road)
        self._lessons: dict[str, str] = {}
        display(HTML(f'<aside class="scale">{self._scale()}</aside>'))

    def show_games(self) -> None:
        caption = "The games that the variants learn from, and where their evaluations come from."
        self.page.table(self.records.corpora, "corpora", caption=caption)

    def show_road(self) -> None:
        seeds = findings.experiment(self.records, "variants").set_index("variant").loc[self._road]
        caption = "Where the Elo comes from. Each row keeps all the changes above it."
        self.page.figure(figures.road(seeds.reset_index()), "road", caption=caption)
        self.show_steps("road", *self._road[1:])

    def show_steps(self, name: str, *variants: str) -> None:
        """Those of the variants that this run has, each against the one that it is like."""
        some = self._steps.loc[[each for each in variants if each in self._steps.index]]
        self._shown.update(some.index)
        if some.empty:
            say("*This run has no such variant.*")
            return
        self.page.table(some, name, caption="The Elo that each change gains.")
        say(findings.read_steps(some, self._alpha))

    def show_other_steps(self) -> None:
        self.show_steps("others", *(name for name in self._steps.index if name not in self._shown))

    def show_nodes(self) -> None:
        ratings = findings.experiment(self.records, "nodes")
        if not ratings.empty:
            figure = figures.curves_of_elo(ratings, "nodes", "Nodes a move")
            self.page.figure(figure, "nodes", caption="A cheap network and a costly one.")

    def show_time(self) -> None:
        cheap, costly, tables = self._setup.cheap, self._setup.costly, {}
        conditions = {
            f"{self._setup.nodes:,} nodes": findings.experiment(self.records, "variants"),
            f"{1000 * self._setup.seconds:g} ms": findings.experiment(self.records, "time"),
        }
        sentences = []
        for limit, seeds in conditions.items():
            seeds = seeds[seeds["variant"].isin([cheap, costly])]
            nodes = seeds.groupby("variant")["nodes"].mean().round()
            tables[limit] = total_results(seeds).join(mean_ratings(seeds)).assign(nodes=nodes)
            gap = findings.gap_between(seeds, "variant", cheap, costly)
            sentences.append(f"At {limit}, {findings.read_gap(gap, f'`{cheap}`', f'`{costly}`')}")
        caption = "Equal nodes, and equal time a move on the machine that ran this."
        self.page.table(pd.concat(tables, names=["limit"]), "time", caption=caption)
        self._learn("A cheap network or a costly one", " ".join(sentences))

    def show_search(self) -> None:
        seeds = findings.experiment(self.records, "search")
        searches = seeds.assign(variant=seeds["search"])
        means = total_results(searches).join(mean_ratings(searches)).rename_axis("search")
        name = seeds["variant"].iloc[0]
        self.page.table(means, "search", caption=f"Each search with {name}, at equal nodes.")
        gap = findings.gap_between(seeds, "search", MCTS, ALPHA_BETA)
        self._learn("The search", findings.read_gap(gap, MCTS, ALPHA_BETA))

    def show_epochs(self) -> None:
        figure = figures.curves_of_elo(
            findings.experiment(self.records, "epochs"), "epoch", "Epoch"
        )
        self.page.figure(figure, "epochs", caption="The same runs, rated after each epoch.")
        caption = "Each run's losses. They compare only between variants with the same labels."
        self.page.table(self.records.curves, "curves", caption=caption, folded=True)
        say(findings.read_overfitting(self.records.curves))

    def show_measures(self) -> None:
        rated = open_ends(findings.experiment(self.records, "variants"))
        columns = ["variant", "seed", *RESULTS, "elo", "elo_low", "elo_high", "elo_se"]
        networks = self.records.networks.merge(rated[columns], on=["variant", "seed"])
        figure = against_elo(networks, findings.MEASURES)
        self.page.figure(figure, "measures", caption="A dot to a network, with its interval.")
        table = correlations(networks, findings.MEASURES)
        shown = table.drop(columns=["networks", "variants", "reliability", "note", "bounds"])
        self.page.table(shown, "correlations", caption="Each measure's correlation with Elo.")
        self._learn("Without games", findings.read_correlations(table))
        every = networks.drop(columns=["like", "changes", "elo_se"])
        every = every.rename(columns={"puzzles": "puzzle_share"})
        self.page.table(every, "networks", caption="Every network.", folded=True)

    def conclude(self) -> None:
        seeds = findings.experiment(self.records, "variants")
        whole = findings.gap_between(seeds, "variant", CHAMPION, START)
        road = self._steps.loc[self._road[1:]]
        lessons = {
            "The whole road": findings.read_gap(whole, f"`{CHAMPION}`", f"`{START}`"),
            "Its steps": findings.read_steps(road, self._alpha),
        }
        say("\n".join(f"- *{topic}.* {text}" for topic, text in (lessons | self._lessons).items()))

    def _learn(self, topic: str, text: str) -> None:
        """Says it now, and again in the conclusion."""
        self._lessons[topic] = text
        say(text)

    def _scale(self) -> str:
        setup, networks = self._setup, self.records.networks
        positions = networks.groupby("variant")["train_positions"].first()
        text = (
            f"<b>Profile {escape(str(setup.profile))}.</b> Each variant has "
            f"{counted(setup.seeds, 'seed')}, and the champion one. The first variant learns from "
            f"{positions[START]:,} positions, and the champion from {positions[CHAMPION]:,}. A "
            f"network plays {setup.ladder_games:,} games at {setup.nodes:,} nodes a move against "
            f"{escape(str(setup.stockfish))}, and is measured on {networks['positions'].min():,} "
            f"positions and {setup.puzzles:,} puzzles. Intervals are at 95%."
        )
        if setup.synthetic:
            text += (
                " <b>The games are synthetic</b>: this page shows how the study works, and its"
                " champion is not the shipped one."
            )
        return text
