"""Any other table of a page: read from the records, or computed."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from inspect import isgeneratorfunction
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_jsonable_python

from chesseval.errors import ChessevalError
from chesseval.runs.functions import Function, as_rows, as_table, identity_of, own_source, rows_of
from chesseval.runs.steps import Steps, run_steps
from chesseval.runs.tasks import Task
from chesseval.runs.units import Unit
from chesseval.study.columns import RECORD_COLUMNS
from chesseval.study.models import Member, Models
from chesseval.study.receipts import Receipt, find_receipt, measure_unit
from chesseval.study.recording import Recording
from chesseval.study.records import Row, stacked
from chesseval.study.trained import TrainedModel
from chesseval.study.training import as_it_plays, with_weights
from chesseval.study.workspace import Workspace

_LABELS = ("variant", "seed", "digest", "playing")
_Work = Callable[[TrainedModel], Steps[Any]]


def measure(
    study: Workspace,
    recording: Recording,
    function: Callable[..., Any],
    models: Models,
    name: str,
    arguments: Mapping[str, Any],
) -> pd.DataFrame:
    name, asked = _table_name(function, name), _asked(function, arguments)
    holders = [recording.holder(name, _labels(each), asked) for each in models]
    if missing := [each for each, holder in zip(models, holders, strict=True) if holder is None]:
        recording.require_work_allowed(f"{name} of {missing[0].variant} with these arguments")
        steps = function if isgeneratorfunction(function) else _cached(function, arguments)
        work = partial(steps, study, **_with_weights(study, recording, arguments))
        done = _run(study, recording, work, name, asked, missing)
        tables = [as_table(each, name) for each in done]
        # An empty row tells a model that gave none from one that was not measured.
        tables = [table if len(table) else table.reindex([0]) for table in tables]
        recording.add(name, list(zip(map(_labels, missing), tables, strict=True)), asked)
    parts = [
        (holder or recording.own).find(name, _labels(each))
        for each, holder in zip(models, holders, strict=True)
    ]
    table = stacked(name, parts)
    table = table.dropna(how="all", subset=table.columns.difference(_LABELS))
    unused = ["digest", *([] if any(each.playing for each in models) else ["playing"])]
    return table.drop(columns=unused, errors="ignore").reset_index(drop=True)


def compute(
    study: Workspace,
    recording: Recording,
    function: Callable[..., Any],
    name: str,
    arguments: Mapping[str, Any],
) -> pd.DataFrame:
    name, asked = _table_name(function, name), _asked(function, arguments)
    if not (holder := recording.holder(name, {}, asked)):
        recording.require_work_allowed(f"{name} with these arguments")
        result = function(study, **_with_weights(study, recording, arguments))
        if isgeneratorfunction(function):
            with study.executor() as executor:
                (result,) = run_steps(executor, [result])
        recording.add(name, [({}, as_table(result, name))], asked)
    return (holder or recording.own).tables[name].copy()


def _run(
    study: Workspace,
    recording: Recording,
    work: _Work,
    name: str,
    asked: Row,
    members: Sequence[Member],
) -> list[Any]:
    """A network that has a receipt leaves one of this too, so that it is not trained for it."""
    asked = asked | {"table": name}
    units = {each: unit for each in members if (unit := _receipt_unit(study, each, asked, work))}
    # Weights that are here speak for themselves: a timing, say, belongs to this machine.
    restored = (each for each in units if each.trained and each.trained.lacks_weights)
    receipts = {each: find_receipt(study.store, units[each]) for each in restored}
    done = {each: receipt.metrics["rows"] for each, receipt in receipts.items() if receipt}
    lacking = [each for each in members if each not in done]
    networks = with_weights(study, recording, lacking)
    with study.executor() as executor:
        done |= zip(lacking, run_steps(executor, list(map(work, networks))), strict=True)
    for each, unit in units.items():
        with suppress(AttributeError):  # of a value that JSON cannot hold
            kept = {"rows": as_rows(done[each], name)}
            recording.own.receipts[unit.key] = asdict(Receipt(str(each.digest), {}, kept))
    return [done[each] for each in members]


def _receipt_unit(study: Workspace, member: Member, asked: Row, work: _Work) -> Unit | None:
    """Work that reads the weights before it names any task has none."""
    if not (member.trained and member.trained.receipt and member.digest):
        return None
    network = as_it_plays(study, member, member.trained)
    with suppress(ChessevalError, OSError):
        if tasks := next(work(network), None):
            return measure_unit(network, asked, tasks)
    return None


def _cached(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Callable[..., Any]:
    known = Function.of(function, arguments)

    def steps(study: Workspace, network: TrainedModel, **given: Any) -> Steps[Any]:
        spec = {"function": known, "network": network, "arguments": _described(arguments)}
        call = {"function": known, "first": network, "arguments": given}
        yield [task := Task(study.store, rows_of, call, kind="measure", spec=spec)]
        return task.result()

    return steps


def _with_weights(study: Workspace, recording: Recording, arguments: Mapping[str, Any]) -> Row:
    return {
        name: with_weights(study, recording, value.members) if isinstance(value, Models) else value
        for name, value in arguments.items()
    }


def _table_name(function: Callable[..., Any], name: str) -> str:
    name = name or getattr(function, "__name__", "")
    if not re.fullmatch(r"\w[\w-]*", name) or name in RECORD_COLUMNS:
        raise ChessevalError(f"{name!r} cannot name this table: give another as `name`")
    return name


def _labels(member: Member) -> Row:
    return member.labels | {"playing": member.playing}


def _asked(function: Callable[..., Any], arguments: Mapping[str, Any]) -> Row:
    asked = {"function": getattr(function, "__name__", ""), "arguments": _described(arguments)}
    return asked | ({"source": source} if (source := own_source(function)) else {})


def _described(arguments: Mapping[str, Any]) -> Any:
    def digest(text: str) -> str:
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def describe(value: object) -> Any:
        if isinstance(value, Models):
            return digest(pd.DataFrame(map(_labels, value)).to_csv(index=False))
        if isinstance(value, pd.DataFrame | pd.Series):
            return digest(value.to_csv())
        if isinstance(value, np.generic):
            return value.item()
        return identity_of(value)

    plain = {k: describe(v) if isinstance(v, Models) else v for k, v in arguments.items()}
    return to_jsonable_python(plain, fallback=describe, inf_nan_mode="strings")
