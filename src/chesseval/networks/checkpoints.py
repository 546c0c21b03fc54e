"""The state of a training between two blocks, as plain arrays."""

import json
import warnings
import zipfile
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from chesseval.runs.files import replace_atomically

History: TypeAlias = list[dict[str, float]]  # a row to an epoch
State: TypeAlias = list[NDArray[Any]]


@dataclass
class Tally:
    """Of an epoch so far."""

    blocks: int = 0
    examples: int = 0
    sums: dict[str, float] = field(default_factory=dict)  # over those examples
    seconds: float = 0

    @property
    def means(self) -> dict[str, float]:
        return {name: total / self.examples for name, total in self.sums.items()}


def save_checkpoint(path: Path, history: History, state: State, tally: Tally) -> None:
    with replace_atomically(path) as file:
        np.savez(file, *state, history=json.dumps(history), tally=json.dumps(asdict(tally)))


def load_checkpoint(path: Path | None) -> tuple[History, State, Tally]:
    """All are empty if there is no sound checkpoint."""
    if path is None:
        return [], [], Tally()
    try:
        with path.open("rb") as file, np.load(file) as saved:
            state = [saved[name] for name in saved if name.startswith("arr_")]
            tally = json.loads(saved["tally"].item()) if "tally" in saved else {}
            return json.loads(saved["history"].item()), state, Tally(**tally)
    except FileNotFoundError:
        return [], [], Tally()
    except (zipfile.BadZipFile, EOFError, KeyError, ValueError):
        warnings.warn(f"{path} is damaged, so this training starts again.", stacklevel=2)
        return [], [], Tally()
