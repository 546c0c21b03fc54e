"""A network that does not compile, and so is run by Keras. Importing this imports no TensorFlow."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from chesseval.inference.evaluator import Evaluator
from chesseval.inference.loading import SlowNetworkWarning
from chesseval.inference.model import Model
from chesseval.inference.network import Network
from chesseval.networks.plugins import find_plugins_in, load_plugin, plugin_code
from chesseval.runs.own_code import source_file


def keras_fallback(network: Network) -> Evaluator:
    from chesseval.networks.keras_evaluator import KerasEvaluator

    return KerasEvaluator(network)


@dataclass(frozen=True)
class _Plugin:
    """A user's module, as this process finds it: a cluster's worker has another `sys.path`."""

    module: str
    folder: Path
    key: str  # of its source, so that a worker keeps no engine from before an edit

    @classmethod
    def find(cls, plugin: str) -> Self:
        module, key = plugin.partition(":")[0], plugin_code(plugin).key
        file = source_file(module).absolute()
        return cls(module, file.parents[module.count(".") + (file.stem == "__init__")], key)

    def load(self) -> None:
        find_plugins_in(self.folder)
        load_plugin(f"{self.module}:__name__")


@dataclass(frozen=True)
class KerasNetwork(Model):
    plugin: _Plugin | None = None
    fallback: Callable[[Network], Evaluator] = keras_fallback

    def with_plugin(self, plugin: str | None) -> Self:
        return replace(self, plugin=_Plugin.find(plugin)) if plugin else self

    def evaluator(self) -> Evaluator:
        warnings.warn(
            f"{self.source} does not compile, so Keras runs it, many times more slowly",
            SlowNetworkWarning,
            stacklevel=3,
        )
        if self.plugin:
            self.plugin.load()
        evaluator = self.fallback(Network.load(self.source))
        evaluator.name = self.name
        return evaluator
