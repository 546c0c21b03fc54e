"""A corpus's games as a cached result."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from chesseval.data.store import GameStore
from chesseval.runs.store import RunStore
from chesseval.runs.units import Unit


def stored_corpus(
    store: RunStore, spec: dict[str, Any], write: Callable[[Path], object]
) -> GameStore:
    """`write` makes the game store at a path, and is called only if the run store lacks it."""
    unit = Unit("corpus", spec)
    if not store.find(unit):
        with store.write(unit) as folder:
            write(folder / "games")
    return GameStore.open(store.folder(unit) / "games")
