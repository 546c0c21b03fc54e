"""A file of tuned weights as a model that plays."""

from pathlib import Path

from chesseval.inference.model import Model, holds_array
from chesseval.studies.texel.evaluator import TexelEvaluator
from chesseval.studies.texel.weights import Weights


class TexelModel(Model):
    def evaluator(self) -> TexelEvaluator:
        return TexelEvaluator(Weights.load(Path(self.source)), self.name)


def load(path: Path) -> TexelModel | None:
    return TexelModel(path, Weights.load(path).digest) if holds_array(path, "features") else None
