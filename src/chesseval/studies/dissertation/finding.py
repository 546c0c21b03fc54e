"""What a finished run found, in a few sentences for a terminal."""

from collections.abc import Iterator

import pandas as pd

from chesseval.stats.correlation import correlations
from chesseval.studies.dissertation.claims import answer, without_failures
from chesseval.studies.dissertation.learning import describe_learning
from chesseval.studies.dissertation.tables import ACCURACY, taught_by_people
from chesseval.study.chapters import at_their_node_limits, chapter_variants
from chesseval.study.params import CHAPTERS
from chesseval.study.study import Study


def finding(study: Study) -> list[str]:
    """From the run's records. It leaves out what the run is too small for."""
    names = [name for chapter in CHAPTERS for name in chapter_variants(study, chapter)]
    if not names:
        return []
    models = study.train(names)
    rated = study.rate(at_their_node_limits(study, models))
    networks = taught_by_people(study, rated[rated["nodes"] == study.scale.nodes])
    sentences = [*_correlation(networks, study.params.analysis.alpha)] if len(networks) else []
    return list(filter(None, [*sentences, describe_learning(models.table)]))


def _correlation(networks: pd.DataFrame, alpha: float) -> Iterator[str]:
    r = correlations(networks, [ACCURACY], alpha=alpha).iloc[0]
    if pd.isna(r["r_low"]):
        return
    yield answer(r).replace("**", "")
    yield without_failures(networks, alpha)
