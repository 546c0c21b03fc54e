"""The whole study at once: all chapters in one rating fit."""

from pathlib import Path

import pandas as pd

from chesseval.report import plots, printed
from chesseval.report.chapter import HEADLINE, describe_best, describe_scale_error
from chesseval.report.games import show_some_games
from chesseval.report.overfitting import late_changes, read_late_changes
from chesseval.report.pages.formats import number, percent, with_interval
from chesseval.report.pages.page import Page, listed, say
from chesseval.report.sentences import describe_bounds, left_out_of
from chesseval.report.stalling import describe_stalled, stalled_variants
from chesseval.report.summary import (
    ACCURACY,
    RESULTS,
    against_baseline,
    main_results,
    summarise,
    with_published,
)
from chesseval.report.verdicts import NOT_RUN, judge_claims, judge_tests
from chesseval.report.withdrawn import describe_withdrawn
from chesseval.stats.bounds import measured, open_ends
from chesseval.stats.comparison import compare_pairs
from chesseval.stats.correlation import correlations
from chesseval.stats.power import detectable_gain, seeds_needed
from chesseval.stats.variants import seed_spread
from chesseval.study.columns import ACCURACIES, METRICS
from chesseval.study.opponents import has_one_opponent
from chesseval.study.results import collect_results

_GAINS = (50, 100, 200)
_RATING = ["elo", "elo_low", "elo_high"]
_UNTESTED = "So the claim that use-case accuracy predicts Elo best is not tested."


class Conclusion:
    """`records` is a folder of reports to read from. Without one, the study is run here."""

    def __init__(self, name: str, profile: str | None, records: str | Path | None) -> None:
        self.page = Page(name, profile)
        self.study = study = self.page.study
        self.results = collect_results(study, records=records)
        self.summary = summarise(study, self.results.table)
        self.networks = main_results(study, self.results.table)
        self.main = self.summary.merge(self.networks[["variant", "nodes"]].drop_duplicates())
        # As in the dissertation, the networks that learnt from engine games are left out.
        human = [name for name, variant in study.variants().items() if variant.corpus == "main"]
        self._correlated = self.networks[self.networks["variant"].isin(human)]
        theirs = printed.correlations().rename(columns={"r": "printed_r"})
        ours = correlations(self._correlated, [*METRICS, *study.params.scoring.metrics])
        self.correlations = ours.merge(theirs, on="metric", how="left")
        self.tests = judge_tests(study, self.networks)
        self.claims = judge_claims(study, self.networks)

    def write_results(self) -> None:
        self.results.table.to_csv(self.study.reports / "results.csv", index=False)

    def show_best_of_each_chapter(self) -> None:
        by_chapter = self.networks.groupby("chapter")
        best = pd.concat(
            self.networks.loc[by_chapter[metric].idxmax()].assign(best_as=role)
            for metric, role in ((ACCURACY, "classifier"), ("elo", "player"))
        ).sort_values("chapter", kind="stable")
        table = best[["chapter", "best_as", "variant", "seed", ACCURACY, *RESULTS, *_RATING]]
        self.page.table(table, "best", caption="The best single networks of each chapter.")
        caption = "The dissertation's (Table 6.1)"
        self.page.table(printed.best_networks(), "printed_best", caption=caption, folded=True)
        say(self.describe_best())

    def show_forest(self) -> None:
        seeds = with_published(self.networks, self.main)
        gains = compare_pairs(seeds, against_baseline(self.main["variant"]))
        if not gains.empty:
            figure = plots.forest(gains, seeds)
            self.page.figure(figure, "forest", caption="Every variant against the baseline.")
        else:
            seeds = self.results.table[self.results.table["nodes"] == self.study.scale.nodes]
            players = self.summary[self.summary["nodes"] == self.study.scale.nodes]
            caption = "This run has no comparison with the baseline, so its players stand alone."
            figure = plots.side_by_side(with_published(seeds, players), [ACCURACY, "elo"])
            self.page.figure(figure, "players", caption=caption)

    def show_games(self) -> None:
        best = self.results.table.sort_values("elo", kind="stable").iloc[-1]
        key = ["variant", "seed", "nodes"]
        games = self.results.games[(self.results.games[key] == best[key]).all(axis=1)]
        say(
            f"The highest rating of this run went to `{best['variant']}`, seed {best['seed']}, at "
            f"{best['nodes']:,} nodes. Here is its first game with each result. Click on a move, "
            "and go on with the arrow keys."
        )
        show_some_games(self.page, games)

    def show_variants(self) -> None:
        table = self.summary[["variant", "nodes", "seeds", *HEADLINE]]
        self.page.table(table, "variants", caption="Every variant", folded=len(table) > 10)
        say(describe_scale_error(self.study, self.results))

    def show_correlations(self) -> None:
        if self.correlations["r"].notna().any():
            metrics = [ACCURACY, "validation_log_loss", *self.study.params.scoring.metrics]
            figure = plots.against_elo(with_published(self._correlated, self.main), metrics)
            self.page.figure(figure, "metrics", caption="Each network as classifier and player.")
            table = self.correlations.filter(regex="^(metric|r|r_.*|printed_r)$")
            self.page.table(table, "correlations", caption="The counterpart of Table 6.2.")
        say(self.describe_correlation())
        if text := describe_withdrawn(self.results.table, "So no correlation is given for them."):
            say(text)
        if text := describe_without_stalled(self._correlated):
            say(text)
        drawless = [name for name, variant in self.study.variants().items() if not variant.draws]
        if text := describe_log_loss(self._correlated, drawless):
            say(text)

    def show_tests(self) -> None:
        columns = ["table", "first", "second", "printed_difference", "printed_p", "difference"]
        table = self.tests[[*columns, "difference_low", "difference_high", "p_bh", "verdict"]]
        ran = table[table["verdict"] != NOT_RUN]
        self.page.table(ran, "tests", caption="First less second, in Elo.")
        say(_tally(self.tests, "tests"))

    def show_claims(self) -> None:
        ran = self.claims[self.claims["verdict"] != NOT_RUN]
        self.page.table(ran, "claims", caption="The main claims, in our words.")
        say(_tally(self.claims, "main claims"))
        if text := describe_withdrawn(self.results.table, _UNTESTED):
            say(text)
        if text := describe_stalled(self.networks):
            say(text)
        if text := describe_bounds(self.networks):
            say(text)

    def show_power(self) -> None:
        scale, alpha = self.study.scale, self.study.params.analysis.alpha
        spread = seed_spread(self.networks.assign(elo_se=0))
        if pd.isna(spread):
            say("This run cannot tell: it takes two rated seeds of a variant to see a spread.")
            return
        game_noise = (measured(self.networks)["elo_se"] ** 2).mean() ** 0.5
        spread = max(spread, game_noise)  # Seeds may agree by luck.
        gain = detectable_gain(seeds=scale.seeds, seed_sd=spread, alpha=alpha)
        needed = [seeds_needed(each, seed_sd=spread, alpha=alpha) for each in _GAINS]
        table = pd.DataFrame({"elo_gain": _GAINS, "seeds_needed": needed})
        caption = f"For a power of 80% at {scale.games} games a network, before any correction."
        self.page.table(table, "power", caption=caption)
        say(
            f"From its seed and the luck of its games, a rating has a standard deviation of "
            f"{number(spread)} Elo. With {scale.seeds} seeds, a gain must reach "
            f"**{number(gain)} Elo** to be found four times in five."
        )

    def show_overfitting(self) -> None:
        table = late_changes(self.results.trainings)
        caption = "Validation loss after the last epoch, less that after the middle one"
        self.page.table(table, "overfitting", caption=caption, folded=len(table) > 10)
        say(read_late_changes(table))

    def show_every_seed(self, chapter: int) -> None:
        rows = open_ends(self.results.table[self.results.table["chapter"] == chapter])
        if rows.empty:
            say("*This run has none.*")
        columns = ["variant", "seed", "nodes", ACCURACY, "validation_log_loss", "wins", "draws"]
        formula = ["elo_wins_over_losses"] * has_one_opponent(self.study)
        table = rows[[*columns, "losses", *_RATING, *formula]]
        self.page.table(table, f"chapter{chapter}", caption="A row to a network and node limit.")
        more = ["variant", "seed", *ACCURACIES[1:], *self.study.params.scoring.metrics]
        table = rows.drop_duplicates(["variant", "seed"])[more]
        self.page.table(table, f"accuracies{chapter}", caption="Their other metrics", folded=True)
        if text := describe_withdrawn(rows):
            say(text)
        theirs = printed.seeds()[lambda seeds: seeds["variant"].isin(rows["variant"])]
        self.page.table(
            theirs, f"printed{chapter}", caption="The dissertation's seeds", folded=True
        )

    def findings(self) -> str:
        """The results in a few lines of Markdown."""
        lines = [self.describe_best(), self._describe_material(), self.describe_correlation()]
        lines += [_tally(self.tests, "tests"), _tally(self.claims, "main claims")]
        lines += [describe_withdrawn(self.results.table, _UNTESTED)]
        lines += [describe_stalled(self.networks), describe_bounds(self.networks)]
        return "\n".join(f"- {line}" for line in lines if line)

    def describe_best(self) -> str:
        return "" if self.main.empty else describe_best(self.main)

    def describe_correlation(self) -> str:
        row = self.correlations.set_index("metric").loc[ACCURACY]
        if pd.isna(row["r_low"]):
            text = "This run has too few variants to tell whether accuracy goes with Elo."
            return text + left_out_of(row)
        if row["r_low"] > 0:
            answer = "Better classifiers do tend to play better"
        elif row["r_high"] < 0:
            answer = "Better classifiers tend to play worse"
        else:
            answer = "The sample is too small to tell whether better classifiers play better"
        return (
            f"**{answer}**: over {row['networks']} networks of {row['variants']} variants, "
            "accuracy and Elo correlate with "
            f"r = {with_interval(row, 'r', lambda r: number(r, 2))}.{left_out_of(row)} "
            f"The dissertation prints {row['printed_r']}."
        )

    def _describe_material(self) -> str:
        rows = self.summary.query("variant == 'material' and nodes == @self.study.scale.nodes")
        return " ".join(
            f"Counting material, with the same search, has an accuracy of "
            f"{with_interval(row, ACCURACY, percent)} and is rated {with_interval(row, 'elo')}."
            for row in rows.to_dict("records")
        )


def describe_log_loss(networks: pd.DataFrame, drawless: list[str]) -> str:
    """Its correlation without the variants that never saw a draw, if the run has any."""
    reason = (
        "A network that never saw a draw gives it almost no chance, which costs it much log loss "
        "however well it plays."
    )
    return _correlate_without(networks, drawless, "validation_log_loss", "log loss", reason)


def describe_without_stalled(networks: pd.DataFrame) -> str:
    reason = "A network that learnt next to nothing lies far from the rest, and so sways r."
    return _correlate_without(networks, stalled_variants(networks), ACCURACY, "accuracy", reason)


def _correlate_without(
    networks: pd.DataFrame, variants: list[str], metric: str, label: str, reason: str
) -> str:
    apart = networks["variant"].isin(variants)
    row = correlations(networks[~apart], [metric]).iloc[0]
    if not apart.any() or pd.isna(row["r_low"]):
        return ""
    names = listed(f"`{name}`" for name in networks.loc[apart, "variant"].unique())
    return (
        f"{reason} Without {names}, {label} and Elo correlate with "
        f"r = {with_interval(row, 'r', lambda r: number(r, 2))}. No verdict rests on this figure."
    )


def _tally(judged: pd.DataFrame, noun: str) -> str:
    counts = judged["verdict"].value_counts()
    if set(counts.index) == {NOT_RUN}:
        return f"This run repeats none of the dissertation's {len(judged)} {noun}."
    if len(counts) == 1:
        return (
            f"All of the dissertation's {len(judged)} {noun} are {counts.index[0]} at this scale."
        )
    parts = (
        f"{count} {'is' if count == 1 else 'are'} {verdict}" for verdict, count in counts.items()
    )
    return f"Of the dissertation's {len(judged)} {noun}, {listed(parts)} at this scale."
