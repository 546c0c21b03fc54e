"""What a reader notes about each game that it finds, and the reasons to skip one."""

from typing import Any, TypeAlias

import numpy as np

MAX_PLIES = 20_000  # the 75-move rule ends every game before this
MAX_NESTING = 1_000
MAX_COMMENT_BYTES = 1 << 20
MAX_TEXT_BYTES = 16 << 20  # of one game, or one line
LONGEST_MATE = 999  # in moves
MATE_NOW = 32_767  # In EPD's centipawns, a mate in n plies is this minus n.

# The first five only help to tell where one game's tags end and the next one's begin.
TAGS = (
    *("Event", "Site", "Round", "White", "Black"),
    *("Result", "FEN", "Variant", "WhiteElo", "BlackElo", "TimeControl", "Termination"),
    *("WhiteTitle", "BlackTitle", "WhiteIsComp", "BlackIsComp", "WhiteType", "BlackType"),
)
EVENT_TAG, RESULT_TAG, FEN_TAG = map(TAGS.index, ("Event", "Result", "FEN"))

WHITE_WINS, DRAW, BLACK_WINS, UNFINISHED, UNSTATED = 1, 0, -1, 2, 3
# In place of a position's result. They are not faults, since a book has no use for labels.
UNREADABLE_LABEL = 4
ODD_LABEL = 5  # a number off the scale that the file began with

REASONS = (
    "",
    "illegal move",
    "ambiguous move",
    "null move",
    "unreadable text",
    "unclosed comment",
    "unclosed variation",
    "cut off",
    "game too long",
    "comment too long",
    "nested too deeply",
    "invalid FEN",
    "other variant",
    "results disagree",
    "no result",
    "piece letters that are not English",
)
(
    NO_FAULT,
    ILLEGAL_MOVE,
    AMBIGUOUS_MOVE,
    NULL_MOVE,
    UNREADABLE,
    UNCLOSED_COMMENT,
    UNCLOSED_VARIATION,
    CUT_OFF,
    GAME_TOO_LONG,
    COMMENT_TOO_LONG,
    NESTED_TOO_DEEPLY,
    INVALID_FEN,
    OTHER_VARIANT,
    RESULTS_DISAGREE,
    NO_RESULT,
    FOREIGN_LETTERS,
) = range(len(REASONS))

# Offsets count bytes from the start of the text that was scanned.
FOUND_GAME = np.dtype(
    [
        ("hash", np.int64),  # of the start position and the moves
        ("content", np.int64),  # the same, with the evaluations
        ("begin", np.int32),
        ("end", np.int32),
        ("tag_begin", np.int32, len(TAGS)),  # of the value; 0 for a tag that is absent
        ("tag_end", np.int32, len(TAGS)),
        ("first_ply", np.int32),
        ("plies", np.int32),
        ("evals", np.int32),
        ("fault_at", np.int32),
        ("start_eval", np.int16),  # of a game that has an evaluation and no moves
        ("fault", np.int8),  # of the start position or the moves
        ("result", np.int8),
        ("results_disagree", np.bool_),
        ("has_unsettled_scores", np.bool_),
    ],
    align=True,
)
FoundGame: TypeAlias = Any  # one element of an array of FOUND_GAME

# A move as it is written, before the position says what it means.
WRITTEN_MOVE = np.dtype(
    [
        ("at", np.int32),
        ("eval", np.int16),
        ("piece", np.int8),
        ("file", np.int8),  # of the origin
        ("rank", np.int8),
        ("target", np.int8),  # for castling, White's square
        ("promotion", np.int8),
        ("castles", np.bool_),
        ("score_kind", np.int8),
    ],
    align=True,
)
WrittenMove: TypeAlias = Any
UNSPECIFIED = 8  # for a piece, a file or a rank
