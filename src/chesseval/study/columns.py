"""The columns of the records and of results.csv."""

ACCURACIES = (
    "validation_accuracy", "training_accuracy", "normalized_accuracy", "use_case_accuracy",
    "normalized_use_case_accuracy", "win_accuracy", "draw_accuracy", "loss_accuracy",
    "leading_accuracy", "losing_accuracy",
)  # fmt: skip
METRICS = (*ACCURACIES, "validation_log_loss")
# Where late checkpoints share the work, the last one's own figures stand beside theirs.
OF_THE_LAST = ("validation_accuracy", "validation_log_loss")
LAST_COLUMNS = tuple(f"last_{name}" for name in (*OF_THE_LAST, "elo", "elo_low", "elo_high"))

_TEXT, _COUNT, _NUMBER = "str", "Int64", "float64"
LABEL_TYPES = dict.fromkeys(("variant", "recipe", "settings", "digest", "playing"), _TEXT)
_CONTEST = {
    **{"variant": _TEXT, "seed": "int64", "digest": _TEXT, "nodes": "int64", "search": _TEXT},
    **{"without": _TEXT, "checkpoint": _COUNT, "weights": _TEXT},
    **{"opponent": _TEXT, "games": "int64"},
    **dict.fromkeys(("wins", "draws", "losses", "faults"), _COUNT),
    **dict.fromkeys(("elo", "elo_low", "elo_high", "elo_se"), _NUMBER),
}
RECORD_COLUMNS: dict[str, dict[str, str]] = {
    "networks": {
        **{"variant": _TEXT, "seed": "int64", "chapter": _COUNT, "kind": _TEXT},
        **dict.fromkeys(("parameters", "train_games", "train_positions", "epochs"), _COUNT),
        **dict.fromkeys((*METRICS, "validation_accuracy_error"), _NUMBER),
        **{"validation_positions": _COUNT, "parity_positions": _COUNT, "parity_error": _NUMBER},
        "unit": _TEXT,
    },
    "curves": {
        **{"variant": _TEXT, "seed": "int64", "epoch": "int64"},
        **dict.fromkeys(("training_loss", "training_accuracy"), _NUMBER),
        **dict.fromkeys(("validation_log_loss", "validation_accuracy", "seconds"), _NUMBER),
    },
    "layers": {"variant": _TEXT, "layer": _TEXT, "output": _TEXT, "parameters": "int64"},
    "games": {
        **{"variant": _TEXT, "seed": _COUNT, "nodes": _COUNT},  # empty between two rungs
        **{"white": _TEXT, "black": _TEXT, "score": _NUMBER, "pair": _TEXT},
        **{"player": _TEXT, "rung": _TEXT, "opening": "int64", "plies": "int64"},
        **dict.fromkeys(("termination", "fault", "stockfish", "unit"), _TEXT),
        **{"search": _TEXT, "without": _TEXT, "checkpoint": _COUNT, "weights": _TEXT},
        **{"opponent": _TEXT, "games": _COUNT, "turn": _TEXT},
    },
    "ratings": _CONTEST | {"stockfish": _TEXT},
    "matches": _CONTEST,
}

RESULT_COLUMNS = (
    "variant", "seed", "chapter", "parameters", "train_positions", "epochs", "validation_accuracy",
    "validation_log_loss", "nodes", "games", "wins", "draws", "losses",
    "elo", "elo_low", "elo_high", "elo_se", "elo_wins_over_losses", "stockfish", "faults",
)  # fmt: skip
TAKEN_NAMES = {*RESULT_COLUMNS, *RECORD_COLUMNS["networks"], *_CONTEST, *LABEL_TYPES}
TAKEN_NAMES |= {"player", "seeds", "learned", *LAST_COLUMNS}
