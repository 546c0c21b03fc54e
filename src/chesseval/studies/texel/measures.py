"""What a tuned model makes of held-out positions, as told by the compiled function that plays."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from chesseval.inference.evaluator import Evaluator
from chesseval.rules.board import BLACK, KING, WHITE, Boards
from chesseval.rules.notation import to_fen
from chesseval.runs.tasks import Task
from chesseval.stats.elo import Estimate
from chesseval.stats.means import Mean
from chesseval.studies.texel.examples import Examples, texel_examples
from chesseval.studies.texel.features import inputs_of
from chesseval.studies.texel.layout import PHASE, PIECE_NAMES
from chesseval.studies.texel.settings import Recipe, TexelSettings
from chesseval.studies.texel.weights import CENTIPAWNS_PER_LOGIT
from chesseval.study.corpora import open_corpus
from chesseval.study.workspace import Workspace

Floats: TypeAlias = NDArray[np.float64]

_PHASE_BANDS = 4


def examples_task(study: Workspace, settings: Recipe | TexelSettings) -> Task:
    arguments = settings.model_dump(include={"positions", "tuning", "quiet_only", "swap_colours"})
    arguments["corpus"] = open_corpus(study, settings.corpus)
    arguments["held_out"] = study.params.scoring.held_out
    return Task(study.store, texel_examples, arguments)


def white_scores(evaluator: Evaluator, boards: Boards) -> Floats:
    return evaluator.scores(boards).astype(np.float64) * np.where(boards["side"] == WHITE, 1, -1)


def squared_errors(scores: Floats, examples: Examples) -> Floats:
    return np.asarray((examples.results - special.expit(scores / CENTIPAWNS_PER_LOGIT)) ** 2)


def mean_over_games(values: Floats, games: NDArray[np.int64]) -> Estimate:
    """The mean of [seeds, positions], with an interval for the choice of games and of seeds.

    A game is the unit of evidence, as its positions share a label. All seeds meet the same games,
    so more seeds do not narrow that part of the interval.
    """
    game = np.unique(games, return_inverse=True)[1]
    return Mean.of(values, game, np.ones(len(game), bool)).estimate()


def piece_values(evaluator: Evaluator, boards: Boards) -> pd.DataFrame:
    """`piece, phase, value`: the centipawns that its owner loses when a piece is lifted off.

    No single weight tells this, as a piece also adds to a file, a rank and a mobility. `phase` is
    the middle of a band of phases.
    """
    band = np.minimum(inputs_of(boards)[:, PHASE] * _PHASE_BANDS // 1, _PHASE_BANDS - 1)
    phases, before = (band + 0.5) / _PHASE_BANDS, white_scores(evaluator, boards)
    losses = []
    for piece_type in range(KING):
        for colour, sign in ((WHITE, 1), (BLACK, -1)):
            owned = boards["by_type"][:, piece_type] & boards["by_colour"][:, colour]
            rows, squares = np.nonzero(owned[:, None] >> np.arange(64) & 1)
            lifted = boards[rows]  # The features read nothing but the bitboards.
            lifted["by_type"][:, piece_type] ^= 1 << squares
            lifted["by_colour"][:, colour] ^= 1 << squares
            lost = sign * (before[rows] - white_scores(evaluator, lifted))
            losses.append(pd.DataFrame({"piece": piece_type, "phase": phases[rows], "value": lost}))
    values = pd.concat(losses).groupby(["piece", "phase"], as_index=False).mean()
    return values.assign(piece=[PIECE_NAMES[piece] for piece in values["piece"]])


def worst_positions(scores: Floats, rivals: Floats, examples: Examples, count: int) -> pd.DataFrame:
    """Where the error of `scores` exceeds that of `rivals` most, with one position to a game."""
    excess = squared_errors(scores, examples) - squared_errors(rivals, examples)
    table = pd.DataFrame(
        {"result": examples.results, "score": scores, "rival_score": rivals, "excess": excess}
    )
    ranked = table[excess > 0].sort_values("excess", ascending=False, kind="stable")
    worst = ranked.groupby(examples.games[ranked.index]).head(1).head(count)
    return worst.assign(fen=[to_fen(board) for board in examples.boards[worst.index]])
