"""A copy of a game store with other evaluations of its moves."""

import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from chesseval.data.store import EVALS, MANIFEST, NO_EVAL, GameStore, read_manifest


def some_games(store: GameStore, start: int, count: int) -> GameStore:
    """A view of `count` games, which are the same whatever order the store has them in."""
    return replace(store, games=store.in_fixed_order()[start : start + count])


def plies_of(store: GameStore) -> NDArray[np.int64]:
    """Where each move of the store's games lies in its `moves` and `evals`, game after game."""
    lengths = store.games["plies"].astype(np.int64)
    leaps = store.games["first_ply"] - (np.cumsum(lengths) - lengths)
    return np.asarray(np.arange(lengths.sum()) + np.repeat(leaps, lengths))


def with_evals(
    store: GameStore, evals: NDArray[np.int16], out: Path, labels: dict[str, Any]
) -> GameStore:
    """`evals` follows the order of `some_games`. `labels` says how they were made."""
    manifest = read_manifest(store.path)
    data = out / manifest["data"]
    shutil.copytree(store.path / manifest["data"], data, ignore=shutil.ignore_patterns(EVALS))
    placed = np.empty(len(store.evals), "<i2")
    placed[plies_of(some_games(store, 0, len(store)))] = evals
    placed.tofile(data / EVALS)
    digest = hashlib.sha256(store.digest.encode() + evals.astype("<i2").tobytes())
    manifest["digest"] = digest.hexdigest()[:32]
    count = (evals != NO_EVAL).sum() + store.games["has_start_eval"].sum()
    manifest["summary"] |= {"evals": int(count), "labels": labels}
    (out / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")
    return GameStore.open(out)
