"""The layers that Keras lacks, or has only in a form that is slow on a CPU."""

from typing import Any

from chesseval.networks.backend import keras, tf


class FusedBatchNorm(keras.layers.BatchNormalization):  # type: ignore[misc]
    """Batch normalisation of a grid as one operation, where Keras spends a dozen."""

    def __init__(self) -> None:
        super().__init__(momentum=0.9, epsilon=1e-4)

    def call(self, inputs: Any, training: bool = False) -> Any:
        outputs, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            inputs,
            self.gamma,
            self.beta,
            self.moving_mean,
            self.moving_variance,
            self.epsilon,
            is_training=bool(training),
            exponential_avg_factor=1 - self.momentum,
        )
        if training:
            self.moving_mean.assign(mean)
            self.moving_variance.assign(variance)
        return outputs


class Attention(keras.layers.Layer):  # type: ignore[misc]
    """Each square attends to all 64, given its queries, keys and values side by side."""

    def __init__(self, head_width: int) -> None:
        super().__init__()
        self.head_width = head_width

    def call(self, inputs: Any) -> Any:
        channels = inputs.shape[-1] // 3
        heads = tf.reshape(inputs, [-1, 64, 3, channels // self.head_width, self.head_width])
        queries, keys, values = tf.unstack(tf.transpose(heads, [2, 0, 3, 1, 4]))
        weights = tf.nn.softmax(tf.matmul(queries * self.head_width**-0.5, keys, transpose_b=True))
        return tf.reshape(tf.transpose(weights @ values, [0, 2, 1, 3]), [-1, 8, 8, channels])

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*input_shape[:-1], input_shape[-1] // 3)


class SquareEmbedding(keras.layers.Layer):  # type: ignore[misc]
    """Adds a learned vector to each square, since attention does not know where a square is."""

    def build(self, input_shape: tuple[int, ...]) -> None:
        self.vectors = self.add_weight(shape=input_shape[1:], initializer="random_normal")

    def call(self, inputs: Any) -> Any:
        return inputs + self.vectors

    def compute_output_shape(self, input_shape: tuple[int, ...]) -> tuple[int, ...]:
        return input_shape
