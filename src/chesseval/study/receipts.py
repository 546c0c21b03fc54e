"""What a published run keeps of a network in place of its weights.

A receipt and the network's games answer all that the reports ask, so it need not train again.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from chesseval.errors import ChessevalError
from chesseval.inference.loading import CompiledNetwork
from chesseval.inference.model import Model
from chesseval.runs.behaviours import behaviour_of
from chesseval.runs.store import RunStore
from chesseval.runs.tasks import Task
from chesseval.runs.units import Unit
from chesseval.study.records import RECEIPTS, read_receipts
from chesseval.study.scoring import Examination, score_network
from chesseval.study.trained import TrainedModel
from chesseval.study.training_task import LAST, LATE_FILES

_KIND, _FILE = "receipt", "receipt.json"


@dataclass(frozen=True)
class Receipt:
    digest: str  # of the weights, by which its games are found
    record: dict[str, Any]  # of its training
    metrics: dict[str, Any]
    late: dict[str, str] = field(default_factory=dict)  # the digests of its other weights, by name

    def models(self, folder: Path) -> dict[str, Model]:
        """Without their files, they find their games in the run store and can play no others."""
        digests = self.late | {LAST: self.digest}
        return {name: CompiledNetwork(folder / LATE_FILES[name], d) for name, d in digests.items()}


def receipt_unit(training: Task, examination: Examination, *, late: bool) -> Unit:
    spec = {"training": training.unit} | ({"late": True} if late else {})
    return Unit(_KIND, spec | {"code": behaviour_of(score_network.__module__)} | examination.spec)


def measure_unit(network: TrainedModel, asked: dict[str, Any], tasks: Sequence[Task]) -> Unit:
    """Of a receipt that holds the rows of a measurement, which begins with these tasks."""
    spec = {"network": network.identity, "asked": asked, "tasks": [task.unit for task in tasks]}
    return Unit(_KIND, spec)


def control_unit(scoring: Task) -> Unit:
    """Of a receipt that holds a control's metrics. Stockfish's take half an hour at full scale."""
    return Unit(_KIND, {"control": scoring.unit})


def find_receipt(store: RunStore, unit: Unit) -> Receipt | None:
    folder = store.find(unit)
    return Receipt(**json.loads((folder / _FILE).read_bytes())) if folder else None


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
