"""The statement of scale with which every report opens."""

from html import escape

from chesseval.report.pages.menu import chapter_of
from chesseval.study.corpora import companions_corpora
from chesseval.study.experiments import Experiment
from chesseval.study.opponents import has_one_opponent, ladder_of
from chesseval.study.sections import part_of, section_of_page
from chesseval.study.study import Study
from chesseval.study.variants import BASELINE, CONTROLS


def describe_scale(study: Study, about: str | None = None) -> str:
    """As HTML."""
    section = section_of_page(study.name)
    corpora = [study.scale.corpus]
    if study.name in study.params.experiments:
        corpora += map(study.corpus_name, study.experiment(study.name).recipes.values())
    elif section and part_of(section, "recipes"):  # It trains models of its own.
        corpora = companions_corpora(study, [section])
    text = (
        f"<b>Profile {study.profile}.</b> {escape(about) if about else _describe_networks(study)} "
        f"The opponents are played by {escape(study.stockfish_version)}. Estimates have 95% "
        f"intervals, and verdicts are at the level {study.params.analysis.alpha:g}."
    )
    if any(study.params.corpora[name].embedded for name in corpora):
        text += (
            " <b>The games are synthetic</b>, played by Stockfish against itself: these pages show"
            " how the study works, and their numbers say nothing about those of its sources."
        )
    return text


def _describe_networks(study: Study) -> str:
    """A chapter's page does not name what other chapters lack, which may come later."""
    scale = study.scale
    positions = f"up to {scale.training_positions:,}" if scale.training_positions else "all"
    games = f"up to {scale.training_games:,}" if scale.training_games else "the"
    if has_one_opponent(study):
        (rung,) = ladder_of(study)
        opponent = f"Stockfish at level {rung.level} and {rung.nodes:,} nodes"
    else:
        opponent = "a ladder of Stockfish opponents"
    experiment = study.experiment(study.name) if study.name in study.params.experiments else None
    chapter = chapter_of(study.name or "")
    text = (
        f"{_describe_seeds(study, experiment, chapter)} A network learns from {positions} "
        f"positions of {games} training games of the corpus <i>{escape(scale.corpus)}</i>, and "
        f"plays {(experiment or scale).games:,} games at {scale.nodes:,} nodes a move against "
        f"{opponent}."
    )
    if scale.late_checkpoints:
        text += " Ten checkpoints from the end of its training share its games and its metrics."
    return text if experiment else text + _describe_selection(study, chapter)


def _describe_seeds(study: Study, experiment: Experiment | None, chapter: int | None) -> str:
    given = experiment and experiment.seeds
    seeds = given or study.scale.seeds
    names = experiment.recipes if experiment else study.variants(chapter)
    fewer = [] if given else [name for name in names if study.seeds_of(name) < seeds]
    if 2 * len(fewer) > len(names):
        more = [name for name in names if name not in fewer]
        but = f", but these have {seeds}: {', '.join(more)}" if more else ""
        return f"Each variant has one seed{but}."
    but = f", but these have one: {', '.join(fewer)}" if fewer else ""
    return f"Each variant has {seeds} seed{'s' * (seeds > 1)}{but}."


def _describe_selection(study: Study, chapter: int | None) -> str:
    """By the shorter of the two lists."""
    params = study.params
    expected = [
        name
        for name in params.variants()
        if name == BASELINE or chapter in (None, params.chapter_of(name))
    ]
    if chapter in (None, 2):
        expected += CONTROLS
    run = params.selected(study.profile)
    left_out = [name for name in expected if name not in run]
    if not left_out:
        return ""
    if len(left_out) < len(study.scale.only):
        return f" <b>These are not run:</b> {', '.join(left_out)}."
    return f" Only these are run: {', '.join(study.scale.only)}."
