"""The champion's page: how it is made, and how strong it is."""

from html import escape
from pathlib import Path

import pandas as pd
from IPython.display import HTML, display

from chesseval.report import printed
from chesseval.report.companions.beyond_figures import curves_of_elo
from chesseval.report.companions.beyond_findings import experiment
from chesseval.report.games import scores, show_endings, show_some_games
from chesseval.report.pages.formats import percent, with_interval
from chesseval.report.pages.page import Page, counted, say
from chesseval.report.plots import intervals
from chesseval.stats.bounds import open_ends
from chesseval.stats.elo import expected_score
from chesseval.studies.beyond.settings import CHAMPION
from chesseval.study.companions.champion import FULL_STRENGTH, LADDER, PROTOCOL, Champion, run
from chesseval.study.companions.recipes import settings_of

_OPPONENTS = {PROTOCOL: "level 1800", FULL_STRENGTH: "full strength", LADDER: "the ladder"}
_RECIPE = (
    "encoding", "body", "depth", "width", "head", "activation", "outputs", "evaluation_share",
    "ten_to_one", "quiet", "mirror", "loss", "optimizer", "learning_rate", "schedule",
    "weight_decay", "batch_size", "epochs",
)  # fmt: skip


class ChampionPage:
    """Reads the records in `saved`, or else does whatever work is missing."""

    def __init__(self, profile: str | None = None, saved: str | Path | None = None) -> None:
        self.page = Page(CHAMPION, profile, scale=False)
        study = self.page.study
        self.champion = Champion.read(study.root / saved) if saved else run(study)
        self._records = self.champion.records
        self._setup, self._network = self._records.setup.iloc[0], self._records.networks.iloc[0]
        display(HTML(f'<aside class="scale">{self._scale()}</aside>'))

    def show_trials(self) -> None:
        table = trial_scores(self.champion.trials)
        say(_read_trials(table))
        table = (
            table.rename(index=_OPPONENTS).rename_axis("opponent").drop(columns=["games", "nodes"])
        )
        self.page.table(table, "trials", caption="The champion against Stockfish.")
        say(
            f"The dissertation's best variant is rated {printed.variants()['elo'].max():.0f}, at "
            "50,000 nodes, in another search and by its formula of wins over losses."
        )

    def show_ladder(self) -> None:
        games = self.champion.games
        met = scores(games[games["trial"] == LADDER]).drop(columns="player")
        self.page.table(met, "rungs", caption="The champion against each rung that it met.")
        figure = intervals(self.champion.ladder)
        self.page.figure(figure, "ladder", caption="The champion and the opponents.")
        show_endings(self.page, games)

    def show_recipe(self) -> None:
        recipe = settings_of(self.page.study).resolved[CHAMPION].recipe.model_dump(mode="json")
        table = pd.DataFrame({"key": _RECIPE, "value": [str(recipe[key]) for key in _RECIPE]})
        self.page.table(table, "recipe", caption="Its recipe, in the keys of params.yaml.")
        corpora = self._records.corpora.drop(columns="key")
        self.page.table(corpora, "corpora", caption="Its games, and their evaluations.")

    def show_training(self) -> None:
        figure = curves_of_elo(experiment(self._records, "epochs"), "epoch", "Epoch")
        caption = f"The champion after each epoch, at {self._setup.nodes:,} nodes a move."
        self.page.figure(figure, "epochs", caption=caption)
        self.page.table(self._records.curves, "curves", caption="Its losses", folded=True)

    def show_games(self) -> None:
        games = self.champion.games
        show_some_games(self.page, games[games["trial"] == FULL_STRENGTH])

    def _scale(self) -> str:
        setup, network = self._setup, self._network
        text = (
            f"<b>Profile {escape(str(setup.profile))}.</b> One network of {network.parameters:,} "
            f"weights learns from {network.train_positions:,} positions. Its trials are "
            f"{counted(len(self.champion.games), 'game')} against {escape(str(setup.stockfish))}, "
            f"and after each epoch it plays {setup.ladder_games:,}. Intervals are at 95%."
        )
        if setup.synthetic:
            text += (
                " <b>The games are synthetic</b>: this page shows how the study works, and its"
                " champion is not the shipped one."
            )
        return text


def trial_scores(trials: pd.DataFrame) -> pd.DataFrame:
    """With the share of the points, whose interval is that of the gap in Elo."""
    trials = open_ends(open_ends(trials), "difference")
    shares = {
        f"share{end}": trials[f"difference{end}"].map(expected_score, na_action="ignore")
        for end in ("", "_low", "_high")
    }
    played = trials[["wins", "draws", "losses"]].sum(axis=1)
    exact = ((trials["wins"] + trials["draws"] / 2) / played).where(shares["share"].notna())
    table = trials.assign(games=played, **shares | {"share": exact}).set_index("trial")
    return table.assign(share_high=table["share_high"].clip(lower=table["share"])).assign(
        share_low=table["share_low"].clip(upper=table["share"])
    )


def _read_trials(table: pd.DataFrame) -> str:
    def scored(trial: str) -> str:
        row = table.loc[trial]
        return f"{with_interval(row, 'share', percent)} of the points in {row['games']:,.0f} games"

    return (
        f"At {table['nodes'].iloc[0]:,} nodes a move, the champion is rated "
        f"**{with_interval(table.loc[LADDER], 'elo')}**. It takes {scored(PROTOCOL)} against "
        f"Stockfish at level 1800, and {scored(FULL_STRENGTH)} against Stockfish at full strength."
    )
