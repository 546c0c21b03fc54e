"""A recipe's optimiser and the schedule of its learning rate."""

import math
from typing import Any

from chesseval.networks.backend import keras, tf
from chesseval.networks.recipe import Recipe

_WARM_UP_SHARE = 0.02
_LAST_RATE_SHARE = 0.01


class FusedAdadelta(keras.optimizers.Adadelta):  # type: ignore[misc]
    """Keras's Adadelta as one operation a variable, where Keras spends a dozen."""

    def update_step(self, grad: Any, variable: Any, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        tf.raw_ops.ResourceApplyAdadelta(
            var=variable.handle,
            accum=self._accumulated_grads[index].handle,
            accum_update=self._accumulated_delta_vars[index].handle,
            lr=learning_rate,
            rho=self.rho,
            epsilon=self.epsilon,
            grad=tf.convert_to_tensor(grad),
        )


class FusedAdamW(keras.optimizers.AdamW):  # type: ignore[misc]
    """Keras's AdamW with one pass over the weights for its step, where Keras makes a dozen."""

    def update_step(self, grad: Any, variable: Any, learning_rate: Any) -> None:
        index, step = self._get_variable_index(variable), tf.cast(self.iterations + 1, tf.float32)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[index].handle,
            v=self._velocities[index].handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=learning_rate,
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=tf.convert_to_tensor(grad),
        )


_OPTIMIZERS = {
    "adadelta": FusedAdadelta,
    "adam": keras.optimizers.Adam,
    "adamw": FusedAdamW,
    "rmsprop": keras.optimizers.RMSprop,
    "sgd": keras.optimizers.SGD,
}


def build_optimizer(recipe: Recipe, steps: int) -> Any:
    rate: Any = recipe.learning_rate
    if recipe.schedule == "cosine":
        warm_up = math.floor(_WARM_UP_SHARE * steps)
        rate = keras.optimizers.schedules.CosineDecay(
            0.0 if warm_up else rate,
            steps - warm_up,
            _LAST_RATE_SHARE,
            warmup_target=rate if warm_up else None,
            warmup_steps=warm_up,
        )
    decay = recipe.model_dump(include={"weight_decay"}, exclude_none=True)
    return _OPTIMIZERS[recipe.optimizer](rate, **decay)
