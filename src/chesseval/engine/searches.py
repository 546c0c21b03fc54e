"""The searches by name, and the one that an evaluator plays with unless another is named."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from chesseval.engine.interface import ALPHA_BETA, MCTS, MTDF, SELECTIVE, Engine
from chesseval.inference.evaluator import CallbackEvaluator, Evaluator
from chesseval.rules.board import Board

# Imported by name, so that an edit of one search discards none of another's games.
SEARCHES = {
    ALPHA_BETA: ("chesseval.engine.alphabeta", "AlphaBeta"),
    SELECTIVE: ("chesseval.engine.selective.deepening", "Selective"),
    MCTS: ("chesseval.engine.mcts", "Mcts"),
    MTDF: ("chesseval.engine.mtdf", "Mtdf"),
}


class PolicyEvaluator(CallbackEvaluator):
    """A model that also has a policy. `guide` and `batch_size` are as `Mcts` takes them."""

    def __init__(
        self, name: str, score_fn: Callable[[Board], float], guide: Any, batch_size: int
    ) -> None:
        super().__init__(name, score_fn)
        self.guide, self.batch_size = guide, batch_size


def own_search(evaluator: Evaluator) -> str:
    return MCTS if isinstance(evaluator, PolicyEvaluator) else ALPHA_BETA


def new_engine(evaluator: Evaluator, search: str | None = None, **options: Any) -> Engine:
    """`options` are those of the search's class."""
    search = search or own_search(evaluator)
    module, name = SEARCHES[search]
    kind: Callable[..., Engine] = getattr(import_module(module), name)
    if search == MCTS and isinstance(evaluator, PolicyEvaluator):
        return kind(evaluator.guide, **{"batch_size": evaluator.batch_size} | options)
    return kind(evaluator, **options)
