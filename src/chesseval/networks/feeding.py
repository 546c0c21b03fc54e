"""Running a model on positions that are given as the cells that their pieces mark."""

import math
from functools import partial
from typing import Any

from chesseval.networks.backend import DEVICE, keras, tf
from chesseval.networks.rows import spread_over_rows, sum_rows


def run_expanded(model: Any, cells: Any, marks: Any, *, training: bool) -> Any:
    """Made a batch at a time, inputs stay in the processor's cache, or never leave a GPU."""
    count, shape = tf.shape(cells)[0], model.input_shape[1:]
    places = cells + math.prod(shape) * tf.range(count)[:, None]
    flat = tf.math.unsorted_segment_sum(marks, places, count * math.prod(shape))
    return model(tf.reshape(flat, (-1, *shape)), training=training)


def run_sparse(model: Any, cells: Any, marks: Any, *, training: bool) -> Any:
    """For a chain of layers. On a CPU, a first dense layer adds up one row per piece."""
    flatten, first, *rest = model.layers
    is_dense = isinstance(flatten, keras.layers.Flatten) and isinstance(first, keras.layers.Dense)
    if not is_dense or DEVICE == "GPU":
        return run_expanded(model, cells, marks, training=training)
    values = first.activation(_sum_rows(first.kernel.value, cells, marks) + first.bias)
    for layer in rest:
        values = layer(values, training=training)
    return values


def _sum_rows(kernel: Any, cells: Any, marks: Any) -> Any:
    def backward(slopes: Any) -> Any:
        spread = partial(spread_over_rows, rows=kernel.shape[0])
        return _in_numba(spread, [slopes, cells, marks], kernel.shape)

    def product(weights: Any) -> tuple[Any, Any]:
        return _in_numba(sum_rows, [weights, cells, marks], (None, kernel.shape[1])), backward

    return tf.custom_gradient(product)(tf.convert_to_tensor(kernel))


def _in_numba(function: Any, arrays: list[Any], shape: Any) -> Any:
    return tf.ensure_shape(tf.numpy_function(function, arrays, tf.float32, stateful=False), shape)
