"""A tuned model's weights, and their file."""

import hashlib
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from chesseval.errors import ChessevalError
from chesseval.inference.evaluator import CENTIPAWNS_FOR_TENFOLD_ODDS
from chesseval.studies.texel.layout import FEATURE_NAMES, FEATURES, PHASE

CENTIPAWNS_PER_LOGIT = CENTIPAWNS_FOR_TENFOLD_ODDS / math.log(10)


@dataclass(frozen=True, eq=False)
class Weights:
    """Of a model that gives the logit of White's expected result.

    Tapered: `kernel` is [features, 2], for the midgame and the endgame, and `output` is empty.
    CReLU: `kernel` is [features and totals, k], and `output` is [2k], the positive halves first.
    """

    kernel: NDArray[np.float32]
    output: NDArray[np.float32]

    def __post_init__(self) -> None:
        shape = (FEATURES, 2) if self.is_tapered else (PHASE, self.output.size // 2)
        if self.kernel.shape != shape or self.output.ndim != 1 or self.output.size % 2:
            raise ChessevalError(
                f"weights of shapes {self.kernel.shape} and {self.output.shape} fit neither model"
            )
        if not (np.isfinite(self.kernel).all() and np.isfinite(self.output).all()):
            raise ChessevalError("some weights are not finite")

    @property
    def is_tapered(self) -> bool:
        return not self.output.size

    @property
    def flat(self) -> NDArray[np.float32]:
        return np.concatenate([self.kernel.ravel(), self.output], dtype="<f4")

    @property
    def digest(self) -> str:
        return hashlib.sha256(self.flat.tobytes()).hexdigest()

    def save(self, path: Path) -> None:
        np.savez(path, features=FEATURE_NAMES, kernel=self.kernel, output=self.output)

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as saved:
                if tuple(saved["features"]) != FEATURE_NAMES:
                    raise ChessevalError("they were tuned for other features")
                return cls(saved["kernel"].astype(np.float32), saved["output"].astype(np.float32))
        except (ChessevalError, OSError) as error:
            raise ChessevalError(f"cannot load the weights in {path}: {error}") from error
        except Exception as error:  # A damaged archive raises any of a dozen kinds.
            raise ChessevalError(f"{path} does not hold the weights of a Texel model") from error
