"""A chapter's report, experiment by experiment."""

import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from chesseval.report import plots, printed
from chesseval.report.pages.formats import number, percent, with_interval
from chesseval.report.pages.page import Page, counted, say
from chesseval.report.sentences import describe_bounds, read_tests
from chesseval.report.stalling import describe_stalled
from chesseval.report.summary import (
    ACCURACY,
    RESULTS,
    against_baseline,
    main_results,
    printed_pairs,
    run_tests,
    summarise,
    with_published,
)
from chesseval.stats.bounds import is_bound, measured
from chesseval.stats.comparison import compare_pairs
from chesseval.study.opponents import has_one_opponent
from chesseval.study.results import Results, collect_results
from chesseval.study.study import Study
from chesseval.study.variants import BASELINE

_ENDS = ("", "_low", "_high")
HEADLINE = [
    *(f"{ACCURACY}{end}" for end in _ENDS), f"printed_{ACCURACY}", "validation_log_loss",
    *RESULTS, *(f"elo{end}" for end in _ENDS), "printed_elo",
]  # fmt: skip
_RECALLS = ["normalized_accuracy", "win_accuracy", "draw_accuracy", "loss_accuracy"]
TEST_COLUMNS = [
    "first", "second", *(f"difference{end}" for end in _ENDS), "p", "p_bh", "p_holm",
    "printed_difference", "printed_p",
]  # fmt: skip
_MORE_TEST_COLUMNS = [
    "first", "second", *(f"effect_size{end}" for end in _ENDS), "t", "df", "p_dissertation",
    *(f"accuracy_points{end}" for end in _ENDS), "accuracy_p_bh",
]  # fmt: skip


class Chapter:
    """`records` is a folder of reports to read from. Without one, the chapter is run here."""

    def __init__(self, number: int, profile: str | None, records: str | Path | None) -> None:
        self.page = Page(f"chapter{number}", profile, chapter=number)
        self.study = study = self.page.study
        self.results = collect_results(study, [number], records)
        self.summary = summarise(study, self.results.table)
        self.networks = main_results(study, self.results.table)
        self.variants = list(study.variants(number))
        pairs = [pair for pair in printed_pairs() if set(pair) <= set(self.variants)]
        pairs += [pair for pair in against_baseline(self.variants) if pair[::-1] not in pairs]
        self.tests = run_tests(study, self.networks, list(dict.fromkeys(pairs)))
        self._discussed = {BASELINE}

    def experiment(self, name: str, *variants: str) -> "Experiment":
        """Those of the variants that this run has. A lone baseline belongs to its own chapter."""
        present = [variant for variant in variants if variant in self.variants]
        if present == [BASELINE] and self.page.name != "chapter2":
            present = []
        if not present:
            say("*This run does not include this experiment.*")
        self._discussed.update(present)
        return Experiment(self, name, present)

    def show_other_variants(self) -> None:
        """Whatever params.yaml adds to the chapter."""
        others = [name for name in self.variants if name not in self._discussed]
        if not others:
            say("*This run has none.*")
            return
        experiment = self.experiment("others", BASELINE, *others)
        experiment.show_setup()
        experiment.show_results()
        experiment.show_tests()

    def conclude(self) -> None:
        _write_metrics(self.page, self.summary)
        if self.networks.empty:
            say("*This run trains none of this chapter's networks.*")
            return
        main = self.summary.merge(self.networks[["variant", "nodes"]].drop_duplicates())
        seeds = with_published(self.networks, main)
        gains = compare_pairs(seeds, against_baseline(main["variant"]))
        if not gains.empty:
            figure = plots.forest(gains, seeds)
            self.page.figure(figure, "forest", caption="Each variant against the baseline.")
        say(describe_best(main))
        if len(tested := self.tests.dropna(subset="p")):
            found = int((tested["p_bh"] < self.study.params.analysis.alpha).sum())
            tests = counted(len(tested), "test")
            say(f"Of the chapter's {tests} of Elo, {found or 'none'} found a difference.")
        say(describe_scale_error(self.study, self.results))


@dataclass(frozen=True)
class Experiment:
    """Some of a chapter's variants. With none, each method shows nothing."""

    chapter: Chapter
    name: str
    variants: list[str]

    def show_setup(self) -> None:
        if not self.variants:
            return
        page, params = self.chapter.page, self.chapter.study.params
        trainings = self.chapter.results.trainings
        setup = self._rows(trainings.networks).drop_duplicates("variant")
        changes = [params.variants()[name].changes_from(params.baseline) for name in self.variants]
        setup = setup[["variant", "parameters", "train_games", "train_positions", "epochs"]]
        setup.insert(1, "change_from_baseline", changes)
        page.table(setup, f"{self.name}_setup", caption="What is trained.")
        layers = self._rows(trainings.layers)
        page.table(layers, f"{self.name}_layers", caption="Their layers", folded=True)
        figure = plots.learning_curves(self._rows(trainings.curves))
        page.figure(figure, f"{self.name}_curves", caption="Learning curves, a line to a seed.")

    def show_results(self, *, along: str | None = None, label: str = "") -> None:
        """`along` names a setting, or a column of the results, to plot against."""
        page, study = self.chapter.page, self.chapter.study
        every_limit = self._rows(self.chapter.summary)
        for nodes, summary in every_limit.groupby("nodes", sort=False):
            seeds = self._rows(self.chapter.results.table).query(f"nodes == {nodes}")
            is_main = nodes == study.scale.nodes
            if not is_main and len(summary) < len(self.variants):
                continue  # The table has it.
            seeds, places = with_published(seeds, summary), self._places(summary, along)
            if places is None:
                figure = plots.side_by_side(seeds, [ACCURACY, "elo"])
            else:
                seeds["place"] = seeds["variant"].map(places)
                figure = plots.along(seeds, "place", [ACCURACY, "elo"], label=label)
            caption = f"As classifiers, and as players at {nodes:,} nodes."
            if study.scale.nodes != printed.NODES and summary["printed_elo"].notna().any():
                theirs = round(printed.NODES * nodes / study.scale.nodes)
                caption += f" The dissertation's players search {theirs:,}."
            page.figure(figure, f"{self.name}_results{'' if is_main else nodes}", caption=caption)
        columns = ["variant", *["nodes"] * (len(self.variants) < len(every_limit)), *HEADLINE]
        caption = "Means over seeds, and the games of all seeds, beside the dissertation's."
        if study.scale.nodes != printed.NODES:
            caption += " The node limits differ, so compare only the gaps between ratings."
        page.table(every_limit[columns], f"{self.name}_results", caption=caption)
        recalls = [column for name in _RECALLS for column in (name, f"printed_{name}")]
        more = every_limit.drop_duplicates("variant")
        more = more[["variant", *recalls, *study.params.scoring.metrics]]
        page.table(more, f"{self.name}_classes", caption="Accuracy by class", folded=True)
        if text := describe_stalled(self._rows(self.chapter.networks)):
            say(text)
        if text := describe_bounds(self._rows(self.chapter.results.table)):
            say(text)

    def show_tests(self) -> None:
        if not self.variants:
            return
        page, tests = self.chapter.page, self.chapter.tests
        tests = tests[tests[["first", "second"]].isin([BASELINE, *self.variants]).all(axis=1)]
        caption = "First less second, in Elo. The corrections cover all of this chapter's tests."
        page.table(tests[TEST_COLUMNS], f"{self.name}_tests", caption=caption)
        caption = "Effect sizes, p as the dissertation computes it, and accuracy"
        own = tests.filter(regex="_gap(_low|_high)?$|_p_bh$").columns
        more = list(dict.fromkeys([*_MORE_TEST_COLUMNS, *own]))
        page.table(tests[more], f"{self.name}_effects", caption=caption, folded=True)
        say(read_tests(tests, self.chapter.study.params.analysis.alpha))

    def show_node_limits(self) -> None:
        """What each variant gains from its smallest node limit to its largest."""
        table = self._rows(self.chapter.summary).sort_values("nodes", kind="stable")
        table = table[~table["variant"].isin(table.loc[is_bound(table), "variant"])]
        by_variant = table[table.duplicated("variant", keep=False)].groupby("variant", sort=False)
        if not len(by_variant):
            return
        gains = by_variant["elo"].last() - by_variant["elo"].first()
        text = (
            f"From its smallest node limit to its largest, a variant's mean rating changes by "
            f"{number(gains.mean(), signed=True)} Elo on average. The table has the intervals."
        )
        ours = (
            "So are ours." if has_one_opponent(self.chapter.study) else "Ours share the ladder's."
        )
        say(
            f"{text} The dissertation cuts its opponent's nodes too, so its two ratings are on "
            f"different scales. {ours}"
        )

    def _rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of these variants, in their order."""
        rows = table[table["variant"].isin(self.variants)]
        return rows.sort_values("variant", key=lambda v: v.map(self.variants.index), kind="stable")

    def _places(self, summary: pd.DataFrame, along: str | None) -> pd.Series | None:
        if along is None or len(summary) < 2:
            return None
        settings = self.chapter.study.params.variants()
        named = summary.set_index("variant")
        values = (
            named[along] if along in named else [getattr(settings[v], along) for v in named.index]
        )
        places = pd.Series(values, index=named.index, dtype=float)
        return places if places.is_unique else None


def describe_best(summary: pd.DataFrame) -> str:
    player, classifier = (summary.loc[summary[metric].idxmax()] for metric in ("elo", ACCURACY))
    elo, accuracy = with_interval(player, "elo"), with_interval(classifier, ACCURACY, percent)
    if len(summary) == 1:
        text = f"`{player['variant']}` has an accuracy of {accuracy} and is rated {elo}."
        if pd.notna(player["printed_elo"]):
            theirs = f"{percent(player[f'printed_{ACCURACY}'])} and {number(player['printed_elo'])}"
            text += f" The dissertation prints {theirs}, from its own data and search."
        return text
    return (
        f"Among the networks, the highest mean rating is that of `{player['variant']}`, {elo}, "
        f"and the highest mean accuracy that of `{classifier['variant']}`, {accuracy}. The best of "
        "several noisy means flatters itself, so expect less from a rerun."
    )


def describe_scale_error(study: Study, results: Results) -> str:
    if has_one_opponent(study) and not results.rungs["games"].any():
        return "Ratings count the opponent as exactly its level."
    rungs = measured(results.rungs)
    margin = ((rungs["elo_high"] - rungs["elo_low"]) / 2).median()
    text = f"The rungs of the ladder are themselves placed to within about ±{number(margin)} Elo."
    if bounds := len(results.rungs) - len(rungs):
        text += f" That leaves out {bounds} whose games give only a bound."
    if study.scale.seeds == 1:
        return f"{text} The intervals include that error, but not how much seeds differ."
    return (
        f"{text} That error moves networks of like strength together, so the intervals of means "
        "over seeds leave it out."
    )


def _write_metrics(page: Page, summary: pd.DataFrame) -> None:
    """For `dvc metrics diff` and `dvc exp show`."""
    main = summary[summary["nodes"] == page.study.scale.nodes]
    metrics = {
        row["variant"]: {"accuracy": round(row[ACCURACY], 5), "elo": round(row["elo"])}
        | ({"elo_bound": with_interval(row, "elo")} if bound else {})
        for row, bound in zip(main.to_dict("records"), is_bound(main), strict=True)
    }
    (page.study.reports / f"{page.name}.json").write_text(json.dumps(metrics, indent=1))
