"""The file of a policy and value network as a model that plays. Only its evaluator needs Keras."""

from pathlib import Path

from chesseval.inference.evaluator import Evaluator
from chesseval.inference.model import Model, holds_array
from chesseval.studies.alphavile.weights import digest_of, load_weights


class PolicyValueModel(Model):
    batch_size = 8

    def evaluator(self) -> Evaluator:
        from chesseval.studies.alphavile.evaluator import PolicyValueEvaluator

        return PolicyValueEvaluator(Path(self.source), self.batch_size)


def load(path: Path) -> PolicyValueModel | None:
    if not holds_array(path, "design"):
        return None
    load_weights(path)  # A damaged file is refused here, and not by a worker in mid-match.
    return PolicyValueModel(path, digest_of(path))
