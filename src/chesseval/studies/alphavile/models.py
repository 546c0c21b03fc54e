"""A design as a Keras model: one of three towers, a policy head and a value head."""

from typing import Any

import numpy as np

from chesseval.networks.backend import keras
from chesseval.studies.alphavile.layers import Attention, FusedBatchNorm, SquareEmbedding
from chesseval.studies.alphavile.planes import VERSIONS
from chesseval.studies.alphavile.policy_map import LOGITS, POLICY_PLANES
from chesseval.studies.alphavile.settings import Design, Tower

_STOCHASTIC_DEPTH = 0.05  # the chance of skipping AlphaVile's last block in training
_VALUE_PLANES = 8
_layers = keras.layers


def build_model(design: Design) -> Any:
    """It gives `policy` (logits) and `value`; with the WDLP head, `outcome` and `remaining` too."""
    inputs = keras.Input((8, 8, len(VERSIONS[design.inputs])))
    tower, channels = design.tower, design.tower.channels
    x = {"resnet": _resnet, "vit": _vit, "alphavile": _alphavile}[tower.kind](inputs, tower)
    policy = _convolve(_relu(_normalised(x, channels, 3)), POLICY_PLANES, 3)
    features = _layers.Reshape([64 * _VALUE_PLANES])(_relu(_normalised(x, _VALUE_PLANES, 1)))
    value = _wdlp_head(features) if design.head == "wdlp" else _mse_head(features, channels)
    return keras.Model(inputs, {"policy": _layers.Reshape([LOGITS])(policy), **value})


def _mse_head(features: Any, width: int) -> dict[str, Any]:
    return {"value": _layers.Dense(1, "tanh")(_layers.Dense(width, "relu")(features))[:, 0]}


def _wdlp_head(features: Any) -> dict[str, Any]:
    outcome = _layers.Dense(3)(features)  # the logits of a win, a draw and a loss
    chances = keras.ops.softmax(outcome)
    remaining = _layers.Dense(1, "sigmoid")(features)[:, 0]
    return {"value": chances[:, 0] - chances[:, 2], "outcome": outcome, "remaining": remaining}


def _resnet(x: Any, tower: Tower) -> Any:
    x = _relu(_normalised(x, tower.channels, 3))
    for _ in range(tower.blocks):
        x = _relu(x + _normalised(_relu(_normalised(x, tower.channels, 3)), tower.channels, 3))
    return x


def _vit(x: Any, tower: Tower) -> Any:
    """The usual encoder, with a token to a square."""
    x = SquareEmbedding()(_convolve(x, tower.channels, 1))
    for _ in range(tower.blocks):
        x += _attend(_layers.LayerNormalization()(x), tower)
        x += _perceptron(_layers.LayerNormalization()(x), 4 * tower.channels, "gelu")
    return _layers.LayerNormalization()(x)


def _alphavile(x: Any, tower: Tower) -> Any:
    x = _relu(_normalised(x, tower.channels, 3))
    for block, skip_rate in enumerate(np.linspace(0, _STOCHASTIC_DEPTH, tower.blocks).tolist()):
        if block in tower.transformers:
            x = _transformer_block(x, tower, skip_rate)
        else:
            x += _sometimes(_mobile_branch(x, tower, block in tower.large_kernels), skip_rate)
    return x


def _mobile_branch(x: Any, tower: Tower, is_large: bool) -> Any:
    assert tower.inner is not None
    x = _relu(_normalised(x, tower.inner[is_large], 1))
    x = _layers.DepthwiseConv2D(5 if is_large else 3, padding="same", use_bias=False)(x)
    return _normalised(_relu(FusedBatchNorm()(x)), tower.channels, 1)


def _transformer_block(x: Any, tower: Tower, skip_rate: float) -> Any:
    """Next-ViT's: attention on most of the channels, and convolution on the rest."""
    far = _normalised(x, tower.attended_channels, 1)
    far += _sometimes(_attend(FusedBatchNorm()(far), tower), skip_rate)
    width = tower.channels - tower.attended_channels
    near = _normalised(far, width, 1)
    # Group by group, since Keras hands a grouped convolution to XLA, which is slow on a CPU.
    groups = [near[..., at : at + tower.head_width] for at in range(0, width, tower.head_width)]
    mixed = keras.ops.concatenate([_convolve(each, tower.head_width, 3) for each in groups], -1)
    near += _sometimes(_convolve(_relu(FusedBatchNorm()(mixed)), width, 1), skip_rate)
    x = keras.ops.concatenate([far, near], -1)
    return x + _sometimes(_perceptron(FusedBatchNorm()(x), 2 * tower.channels, "relu"), skip_rate)


def _attend(x: Any, tower: Tower) -> Any:
    channels = x.shape[-1]
    attended = Attention(tower.head_width)(_layers.Conv2D(3 * channels, 1)(x))
    return _layers.Conv2D(channels, 1)(attended)


def _perceptron(x: Any, width: int, activation: str) -> Any:
    return _layers.Conv2D(x.shape[-1], 1)(_layers.Conv2D(width, 1, activation=activation)(x))


def _sometimes(branch: Any, skip_rate: float) -> Any:
    return _layers.Dropout(skip_rate, noise_shape=(None, 1, 1, 1))(branch) if skip_rate else branch


def _normalised(x: Any, channels: int, kernel: int) -> Any:
    return FusedBatchNorm()(_convolve(x, channels, kernel))


def _convolve(x: Any, channels: int, kernel: int) -> Any:
    return _layers.Conv2D(channels, kernel, padding="same", use_bias=False)(x)


def _relu(x: Any) -> Any:
    return keras.ops.relu(x)
