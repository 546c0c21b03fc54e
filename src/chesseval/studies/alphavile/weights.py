"""The file of a policy and value network: its design and its weights, as plain arrays."""

import hashlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chesseval.errors import ChessevalError
from chesseval.studies.alphavile.settings import Design

Weights = list[NDArray[np.float32]]


def save_weights(path: Path, design: Design, weights: Weights) -> None:
    np.savez(path, *weights, design=design.model_dump_json())


def load_weights(path: Path) -> tuple[Design, Weights]:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
            design = Design.model_validate_json(saved["design"].item())
            weights = [saved[f"arr_{number}"] for number in range(len(saved) - 1)]
        if not all(np.isfinite(each).all() for each in weights):
            raise ValueError("some weights are not finite")
    except Exception as error:  # A damaged archive raises any of a dozen kinds.
        raise ChessevalError(f"{path} is no policy and value network: {error}") from error
    return design, weights


def digest_of(path: Path) -> str:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError as error:
        raise ChessevalError(f"cannot read {path}: {error.strerror}") from error
