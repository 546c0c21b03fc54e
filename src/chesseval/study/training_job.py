"""One training as a unit of the run store."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from chesseval.data.positions import Positions, Sample
from chesseval.data.store import GameStore
from chesseval.networks.architecture import Architecture, Fitting
from chesseval.networks.plugins import find_plugins_in, is_import_path, plugin_code
from chesseval.runs.behaviours import behaviour_of
from chesseval.runs.store import RunStore
from chesseval.runs.units import Unit

NETWORK, RECORD, KERAS_OUTPUTS = "network.npz", "record.json", "keras_outputs.npz"
_WEIGHTS = "keras_weights.npz"
_OUTPUTS_KEPT = 10_000


@dataclass(frozen=True, kw_only=True)
class TrainingJob:
    label: str
    architecture: Architecture
    fitting: Fitting
    seed: int
    training: tuple[GameStore, Sample]
    validation: tuple[GameStore, Sample]
    parent: "TrainingJob | None"  # whose weights it starts from
    store: RunStore
    root: Path  # where the user's own modules are

    @cached_property
    def unit(self) -> Unit:
        named = (self.architecture.encoding, self.architecture.model, self.fitting.loss)
        spec = {
            "architecture": self.architecture.model_dump(mode="json"),
            "fitting": self.fitting.model_dump(mode="json"),
            "seed": self.seed,
            "training": {"digest": self.training[0].digest, **asdict(self.training[1])},
            "validation": {"digest": self.validation[0].digest, **asdict(self.validation[1])},
            "parent": self.parent and self.parent.unit,
            "plugins": [plugin_code(str(path)) for path in named if is_import_path(path)],
            "code": behaviour_of(__name__),
        }
        return Unit("training", spec)

    @property
    def folder(self) -> Path:
        return self.store.folder(self.unit)

    def record(self) -> dict[str, Any]:
        record: dict[str, Any] = json.loads((self.folder / RECORD).read_bytes())
        return record

    def run(self) -> None:
        from chesseval.networks.backend import DEVICE
        from chesseval.networks.export import export_network
        from chesseval.networks.learner import compute_repeatably
        from chesseval.networks.models import describe_layers
        from chesseval.networks.training import train_model

        find_plugins_in(self.root)
        compute_repeatably()
        training, validation = Positions(*self.training), Positions(*self.validation)
        trained = train_model(
            self.architecture,
            self.fitting,
            training,
            validation,
            seed=self.seed,
            initial_weights=self.parent._weights() if self.parent else None,
            checkpoint=self.store.checkpoint(self.unit),
            label=self.label,
        )
        record = self.unit.plain_spec | {
            "sources": self.training[0].summary["sources"],
            "parameters": trained.model.count_params(),
            "train_games": training.games,
            "train_positions": len(training),
            "layers": describe_layers(trained.model),
            "history": trained.history,
            "device": DEVICE,
            "versions": {name: version(name) for name in ("chesseval", "keras", "tensorflow")},
        }
        network = export_network(trained.model, self.architecture.load_encoding(), record)
        rows = np.unique(np.linspace(0, len(validation) - 1, _OUTPUTS_KEPT).astype(int))
        with self.store.write(self.unit) as folder:
            network.save(folder / NETWORK)
            (folder / RECORD).write_text(json.dumps(record, indent=1))
            np.savez(folder / _WEIGHTS, *trained.model.get_weights())
            np.savez(folder / KERAS_OUTPUTS, rows=rows, probabilities=trained.probabilities[rows])

    def _weights(self) -> Any:
        with np.load(self.folder / _WEIGHTS) as saved:
            return list(saved.values())
