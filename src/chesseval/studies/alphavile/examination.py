"""What is asked of a trained network, as tasks. TensorFlow is imported only when one runs."""

from pathlib import Path
from typing import Any

import numpy as np

from chesseval.data.positions import Sample
from chesseval.data.store import GameStore
from chesseval.rules.board import BOARD
from chesseval.rules.notation import board_from_fen
from chesseval.studies.alphavile.endgames import ENDGAMES
from chesseval.studies.alphavile.examples import Examples
from chesseval.studies.alphavile.planes import NAMES, REMEMBERED, VERSIONS, encode
from chesseval.studies.alphavile.training import NETWORK_FILE


def score_policy_value(
    _folder: Path, *, trained: Path, games: GameStore, validation: Sample
) -> dict[str, Any]:
    from chesseval.studies.alphavile.losses import measure
    from chesseval.studies.alphavile.network import load_network

    network, examples = load_network(trained / NETWORK_FILE), Examples(games, validation)
    version = network.design.inputs
    boards = np.array([board_from_fen(endgame.fen) for endgame in ENDGAMES], BOARD)
    no_past = np.zeros((len(boards), REMEMBERED), np.uint16), np.zeros(len(boards), np.int8)
    costs = {"parameters": network.parameters, "latency": network.latency()}
    return {
        "metrics": costs | measure(network.predict, examples, version),
        "endgames": network.predict(encode(boards, *no_past, version))[1].tolist(),
        "positions": len(examples),
        "decisive": float(np.mean(examples.result**2)),
    }


def attribute_value(
    _folder: Path, *, trained: Path, games: GameStore, sample: Sample, steps: int
) -> dict[str, Any]:
    """Each plane's mean part in the value, and how far the parts miss the whole."""
    from chesseval.studies.alphavile.attribution import integrated_gradients
    from chesseval.studies.alphavile.network import load_network

    network = load_network(trained / NETWORK_FILE)
    inputs = Examples(games, sample).batch(slice(None), network.design.inputs).inputs
    parts = integrated_gradients(lambda x: network.model(x, training=False)["value"], inputs, steps)
    change = network.predict(inputs)[1] - network.predict(np.zeros_like(inputs[:1]))[1]
    return {
        "plane": [NAMES[plane] for plane in VERSIONS[network.design.inputs]],
        "attribution": parts.mean(axis=0).tolist(),
        "magnitude": np.abs(parts).mean(axis=0).tolist(),
        "change": float(np.abs(change).mean()),
        "gap": float(np.abs(parts.sum(axis=1) - change).mean()),
    }
