"""What a tuned model makes of held-out positions, as told by the compiled function that plays."""

from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

from chesseval.inference.evaluator import Evaluator
from chesseval.rules.board import BLACK, KING, WHITE, Boards
from chesseval.rules.notation import to_fen
from chesseval.studies.texel.examples import Examples
from chesseval.studies.texel.features import inputs_of
from chesseval.studies.texel.layout import PHASE, PIECE_NAMES
from chesseval.studies.texel.weights import CENTIPAWNS_PER_LOGIT

Floats: TypeAlias = NDArray[np.float64]

_PHASE_BANDS = 4


def white_scores(evaluator: Evaluator, boards: Boards) -> Floats:
    return evaluator.scores(boards).astype(np.float64) * np.where(boards["side"] == WHITE, 1, -1)


def squared_errors(scores: Floats, examples: Examples) -> Floats:
    return np.asarray((examples.results - special.expit(scores / CENTIPAWNS_PER_LOGIT)) ** 2)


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
