"""From what a user calls a model to the model, of whatever kind its file is.

A study brings a kind of its own in `studies/NAME/loading.py`, as a function `load(path)` that
returns a `Model`, or None for a file of another kind.
"""

import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from chesseval.data.own_encodings import NamedEncoding
from chesseval.errors import ChessevalError
from chesseval.inference.evaluator import Evaluator, MaterialEvaluator
from chesseval.inference.interpreter import CompiledEvaluator
from chesseval.inference.model import Model, holds_array
from chesseval.inference.network import Network
from chesseval.runs.own_modules import OwnModule

_SHIPPED = Path(__file__).with_name("shipped")
_MATERIAL = "material"
# These lie above this package, and are imported only for a file that needs them.
_STUDIES, _KERAS = "chesseval.studies", "chesseval.networks.fallback"
_RUNS = "chesseval.study.named_networks"


class Material(Model):
    def evaluator(self) -> Evaluator:
        return MaterialEvaluator()


@dataclass(frozen=True)
class CompiledNetwork(Model):
    modules: tuple[OwnModule, ...] = ()  # of the user's own code that it needs

    def evaluator(self) -> Evaluator:
        for module in self.modules:
            module.load()
        return CompiledEvaluator(Network.load(self.source), self.name)


def load_model(net: str | Path) -> Model:
    """`net` is "material", the name of a shipped network, or the path of any trained model.

    Those names win over files in the working folder: write ./NAME for the file. No code in the
    file is run, and TensorFlow is not imported.
    """
    if net == _MATERIAL:
        return Material(_MATERIAL, _MATERIAL)
    path = network_path(net).absolute()  # A worker may have another working folder.
    if not holds_array(path, "header"):
        for load in _loaders_of_studies():
            if model := load(path):
                return model
    network = Network.load(path)  # If it is no model at all, this says why.
    try:
        home = network.encoding.home() if isinstance(network.encoding, NamedEncoding) else None
    except ChessevalError as error:
        raise ChessevalError(f"cannot load {net}: {error}") from error
    modules = (home,) if home else ()
    if network.keras_archive is None:
        return CompiledNetwork(path, network.digest, modules)
    fallback = import_module(_KERAS)
    modules += fallback.modules_of_layers(network.keras_archive)
    slow: Model = fallback.KerasNetwork(path, network.digest, modules)
    return slow


def load_evaluator(
    net: str | Path, *, fallback: Callable[[Network], Evaluator] | None = None
) -> Evaluator:
    """`net` is as `load_model`'s. A `fallback` takes Keras's place for what does not compile."""
    model = load_model(net)
    if fallback and isinstance(model, import_module(_KERAS).KerasNetwork):
        model = replace(model, fallback=fallback)
    return model.evaluator()


def shipped_networks() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_SHIPPED.glob("*.npz"))}


def is_champion(net: str | Path) -> bool:
    """Whether this has the weights of the shipped champion, under whatever name."""
    return net == "champion" or load_model(net).digest == load_model("champion").digest


def network_path(net: str | Path) -> Path:
    """The file of a shipped network's name, a path that exists, or PROFILE/VARIANT[/SEED]."""
    shipped = shipped_networks()
    if isinstance(net, str) and net in shipped:
        return shipped[net]
    if not Path(net).is_file():
        if "/" in str(net) and (file := import_module(_RUNS).file_of_network(str(net))):
            return Path(file)
        names = ", ".join([_MATERIAL, *shipped])
        raise ChessevalError(f"{str(net)!r} is neither a network's file nor one of: {names}")
    return Path(net)


def _loaders_of_studies() -> Iterator[Callable[[Path], Model | None]]:
    for study in pkgutil.iter_modules(import_module(_STUDIES).__path__, f"{_STUDIES}."):
        if study.ispkg and find_spec(module := f"{study.name}.loading"):
            yield import_module(module).load
