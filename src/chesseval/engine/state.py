"""All that an alpha-beta search reads and writes, as one record passed by pointer."""

from typing import Any, TypeAlias, cast

import numpy as np

from chesseval.engine.draws import ROOT
from chesseval.engine.features import FEATURE_NAMES, STEP_NAMES
from chesseval.engine.scores import MAX_PLY
from chesseval.rules.board import BOARD
from chesseval.rules.movegen import MAX_MOVES

CORRECTION_SLOTS = 4096

# One ply of the line being searched.
FRAME = np.dtype(
    [
        ("board", BOARD),
        ("came_by", np.int64),  # the move that led here; none at the root or after a pass
        ("pv_length", np.int64),
        ("in_check", np.bool_),
        ("is_improving", np.bool_),  # this field and the next belong to the selective search
        ("standing", np.int64),
        ("stage", np.int64),  # this field and those below belong to `ordering`
        ("first_move", np.int64),
        ("cursor", np.int64),
        ("end", np.int64),
        ("losing_count", np.int64),
        ("pv", np.uint16, MAX_PLY),
        ("moves", np.uint16, MAX_MOVES),
        ("ranked", np.int32, MAX_MOVES),
    ],
    align=True,
)

SEARCH = np.dtype(
    [
        ("evaluator_function", np.intp),
        ("evaluator_state", np.intp),
        ("table_address", np.intp),
        ("table_mask", np.int64),
        ("table_age", np.int64),
        ("nodes", np.int64),
        ("node_limit", np.int64),
        ("best_move", np.int64),
        ("best_score", np.int64),
        ("stopped", np.bool_),
        ("uses", [(name, np.bool_) for name in FEATURE_NAMES]),
        ("keys", np.int64, ROOT + MAX_PLY + 1),
        ("killers", np.uint16, (MAX_PLY + 1, 2)),
        ("history", np.int16, (12, 64)),  # by piece and target
        ("frames", FRAME, MAX_PLY + 1),
        ("root_move_count", np.int64),  # 0 if every legal move may be played
        ("root_moves", np.uint16, MAX_MOVES),
        ("adds", [(name, np.bool_) for name in STEP_NAMES]),  # from here on, the selective search's
        ("corrections", np.int16, (2, 3, CORRECTION_SLOTS)),  # by the mover and a part of the board
    ],
    align=True,
)

Search: TypeAlias = Any  # a SEARCH record
Frame: TypeAlias = Any  # a FRAME record

# Numba compiles a function once more for each literal that it is passed, and two versions of a
# recursive function crash when they are loaded from the cache. These are not literals.
ZERO, YES, NO = cast(int, np.int64(0)), cast(bool, np.True_), cast(bool, np.False_)
