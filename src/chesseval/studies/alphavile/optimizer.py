"""Nesterov's momentum or Adam, with a learning rate that rises and falls once."""

from typing import Any

import numpy as np

from chesseval.networks.backend import tf
from chesseval.studies.alphavile.settings import Schedule

_LOWEST_RATE = 1e-5
_WARM_UP, _COOLED = 1 / 30, 0.9  # shares of all the steps; the second counts from the first
_MOMENTUM_AT_REST, _MOMENTUM_AT_PEAK = 0.95, 0.8
_ADAM = {"beta1": 0.9, "beta2": 0.999, "epsilon": 1e-8}


class OneCycle:
    """All that `fit` needs of an optimiser. It spends one operation on a variable, where Keras's
    spend a dozen and cannot change their momentum."""

    def __init__(self, schedule: Schedule, steps: int) -> None:
        self._schedule, self._steps = schedule, steps
        self.step = tf.Variable(0, dtype=tf.int64)

    def build(self, weights: list[Any]) -> None:
        moments = 2 if self._schedule.optimizer == "adam" else 1
        self._moments = [
            [tf.Variable(np.zeros(weight.shape, np.float32)) for _ in range(moments)]
            for weight in weights
        ]
        self.variables = [self.step, *(each for some in self._moments for each in some)]

    def rate(self) -> Any:
        peak, cycle = self._schedule.learning_rate, self._schedule.cycle
        times = np.array([0, _WARM_UP, _WARM_UP + cycle / 2, _WARM_UP + cycle, _WARM_UP + _COOLED])
        rates = np.array([_LOWEST_RATE, peak / 8, peak, peak / 8, _LOWEST_RATE])
        now = tf.cast(self.step + 1, tf.float32) / self._steps
        of_each_ramp = tf.clip_by_value((now - times[:-1]) / np.diff(times), 0, 1)
        return _LOWEST_RATE + tf.reduce_sum(of_each_ramp * np.diff(rates))

    def apply(self, gradients: list[Any], weights: list[Any]) -> None:
        rate, schedule = self.rate(), self._schedule
        count = tf.cast(self.step.assign_add(1), tf.float32)
        if schedule.optimizer == "adam":
            update = tf.raw_ops.ResourceApplyAdam
            options = {name: tf.constant(value) for name, value in _ADAM.items()}
            options |= {f"{beta}_power": options[beta] ** count for beta in ("beta1", "beta2")}
            names = ["m", "v"]
        else:
            update = tf.raw_ops.ResourceApplyMomentum
            height = (rate - _LOWEST_RATE) / (schedule.learning_rate - _LOWEST_RATE)
            momentum = _MOMENTUM_AT_REST + height * (_MOMENTUM_AT_PEAK - _MOMENTUM_AT_REST)
            options, names = {"momentum": momentum, "use_nesterov": True}, ["accum"]
        for gradient, weight, moments in zip(gradients, weights, self._moments, strict=True):
            if schedule.weight_decay:
                gradient += schedule.weight_decay * weight
            handles = {name: each.handle for name, each in zip(names, moments, strict=True)}
            update(var=weight.handle, grad=gradient, lr=rate, **handles, **options)
