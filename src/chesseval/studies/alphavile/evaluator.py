"""A policy and value network as an evaluator."""

from pathlib import Path

import numpy as np

from chesseval.engine.mcts import WithPast
from chesseval.engine.searches import PolicyEvaluator
from chesseval.inference.evaluator import CERTAIN_WIN, classifier_centipawns
from chesseval.networks.backend import standard_settings, tf
from chesseval.rules.board import BOARD, Board, Boards
from chesseval.studies.alphavile.network import Floats, load_network
from chesseval.studies.alphavile.planes import REMEMBERED, encode

_BATCH = 256


class PolicyValueEvaluator(PolicyEvaluator):
    """MCTS tells it how a position came about. Elsewhere it sees a position without a past."""

    @standard_settings()
    def __init__(self, path: Path, batch_size: int) -> None:
        self._network = load_network(path)
        guide = WithPast(self._network.guide, REMEMBERED)
        super().__init__(path.stem, self._score, guide, batch_size)

    @standard_settings()
    def probabilities(self, boards: Boards) -> Floats | None:
        if self._network.design.head != "wdlp":
            return None
        batches = [np.empty((0, 3), np.float32)]
        for start in range(0, len(boards), _BATCH):
            outputs = self._network.model(self._encode(boards[start : start + _BATCH]))
            batches.append(tf.nn.softmax(outputs["outcome"]).numpy())
        return np.concatenate(batches)

    def centipawns(self, score: int) -> int:
        return classifier_centipawns(score)

    def _score(self, board: Board) -> float:
        _, values = self._network.predict(self._encode(np.asarray(board, BOARD).reshape(1)))
        return float(CERTAIN_WIN * np.nan_to_num(values[0]))

    def _encode(self, boards: Boards) -> Floats:
        last_moves = np.zeros((len(boards), REMEMBERED), np.uint16)
        repetitions = np.zeros(len(boards), np.int8)
        return encode(boards, last_moves, repetitions, self._network.design.inputs)
