"""What a published run keeps of a network in place of its weights.

A receipt and the network's games answer all that the reports ask, so it need not train again.
"""

import json
from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NoReturn

from chesseval.arena.contract import Limit
from chesseval.arena.ladder import play_ladder
from chesseval.arena.player import Player
from chesseval.errors import ChessevalError
from chesseval.inference.loading import CompiledNetwork
from chesseval.inference.model import Model
from chesseval.runs.behaviours import behaviour_of
from chesseval.runs.store import RunStore
from chesseval.runs.tasks import Task
from chesseval.runs.units import Unit
from chesseval.study.arenas import open_arena
from chesseval.study.opponents import opponents_at_share
from chesseval.study.placement import offer, rough_ratings
from chesseval.study.records import RECEIPTS, read_receipts
from chesseval.study.scoring import Examination, score_network
from chesseval.study.study import Study
from chesseval.study.training_task import NETWORK
from chesseval.study.variants import Variant

_KIND, _FILE = "receipt", "receipt.json"


@dataclass(frozen=True)
class Receipt:
    digest: str  # of the weights, by which its games are found
    record: dict[str, Any]  # of its training
    metrics: dict[str, Any]

    def model(self, path: Path) -> Model:
        """With no file at `path`, it finds its games in the run store and can play no others."""
        return CompiledNetwork(path, self.digest)


def receipt_unit(training: Task, examination: Examination) -> Unit:
    code = behaviour_of(score_network.__module__)
    return Unit(_KIND, {"training": training.unit, "code": code} | examination.spec)


def sufficient_receipts(
    study: Study,
    variants: Mapping[str, Variant],
    tasks: Mapping[tuple[str, int], Task],
    examination: Examination,
) -> dict[tuple[str, int], Receipt]:
    """Of the networks that the store lacks, those whose metrics and games it has."""
    receipts = {
        entry: Receipt(**json.loads((folder / _FILE).read_bytes()))
        for entry, task in tasks.items()
        if not task.folder.exists()
        and (folder := study.store.find(receipt_unit(task, examination)))
    }
    if not receipts:
        return {}
    arena = open_arena(study, _NoWorkers(), study.scale.games)
    try:
        rough = rough_ratings(study, arena)
    except _NotPlayedError:
        return {}

    def has_played(entry: tuple[str, int], receipt: Receipt) -> bool:
        model = receipt.model(tasks[entry].folder / NETWORK)
        try:
            for nodes in variants[entry[0]].node_limits(study.scale.nodes):
                entrant = {"entrant": Player(model, limit=Limit(nodes=nodes))}
                rungs = offer(rough, opponents_at_share(study, nodes))
                play_ladder(arena, entrant, rungs, study.scale.games)
        except _NotPlayedError:
            return False
        return True

    return {entry: each for entry, each in receipts.items() if has_played(entry, each)}


def restore_receipts(store: RunStore, folder: Path) -> int:
    """From the records of a stage. Returns how many the store lacked."""
    listed = read_receipts(folder)
    try:
        receipts = {Unit.named(_KIND, key): Receipt(**each) for key, each in listed.items()}
    except TypeError as error:
        raise ChessevalError(f"cannot read {folder / RECEIPTS}: {error}") from error
    missing = [unit for unit in receipts if not store.find(unit)]
    for unit in missing:
        with store.write(unit) as draft:
            (draft / _FILE).write_text(json.dumps(asdict(receipts[unit])))
    return len(missing)


class _NotPlayedError(Exception):
    pass


class _NoWorkers(Executor):
    """The ladder chooses each opponent by the results so far, so only a dry run lists its games."""

    def submit(self, *_args: Any, **_keywords: Any) -> NoReturn:
        raise _NotPlayedError
