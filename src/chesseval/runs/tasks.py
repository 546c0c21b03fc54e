"""A call of a function as a unit of the run store, named by its arguments and its code."""

import json
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import asdict, dataclass, is_dataclass
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from chesseval.errors import ChessevalError
from chesseval.runs.behaviours import behaviour_of
from chesseval.runs.executors import run_all
from chesseval.runs.same_code import OTHER_CODE
from chesseval.runs.store import RunStore
from chesseval.runs.units import Unit

_RESULT, _NEEDS = "result.json", "needs.json"


@dataclass(frozen=True)
class Task:
    """Runs `function(folder, **arguments)`, which may fill the folder and returns JSON.

    Among the arguments, another task stands for its folder, and a player, a store of games or a
    Stockfish for its `identity`. A function that takes `checkpoint` gets a path that outlives a
    killed run.
    """

    store: RunStore
    function: Callable[..., Any]
    arguments: dict[str, Any]

    @cached_property
    def unit(self) -> Unit:
        module = self.function.__module__
        spec = {"arguments": _described(self.arguments), "code": behaviour_of(module)}
        return Unit(self.function.__name__, spec)

    @property
    def folder(self) -> Path:
        return self.store.folder(self.unit)

    def result(self) -> Any:
        return json.loads((self.folder / _RESULT).read_bytes())

    @property
    def needs(self) -> list["Task"]:
        return [value for value in self.arguments.values() if isinstance(value, Task)]


def run_tasks(executor: Executor, tasks: Iterable[Task], *, label: str) -> None:
    """Runs those that the store lacks, after the tasks that they need."""
    distinct = {task.unit.key: task for task in tasks}.values()
    if needs := [need for task in distinct for need in task.needs]:
        run_tasks(executor, needs, label=label)
    missing = [task for task in distinct if not _is_done(task)]
    run_all(executor, _run, [(task, task.unit.key) for task in missing], label=label)


def _run(named: tuple[Task, str]) -> None:
    task, key = named
    if Task(task.store, task.function, task.arguments).unit.key != key:
        raise ChessevalError(OTHER_CODE)
    arguments = task.arguments | {
        name: value.folder for name, value in task.arguments.items() if isinstance(value, Task)
    }
    if "checkpoint" in signature(task.function).parameters:
        arguments["checkpoint"] = task.store.checkpoint(task.unit)
    with task.store.write(task.unit) as folder:
        (folder / _RESULT).write_text(json.dumps(task.function(folder, **arguments)))
        if task.needs:
            (folder / _NEEDS).write_text(_made_from(task))


def _is_done(task: Task) -> bool:
    """A training that was made again, on another CPU say, outdates what was measured of it."""
    if not (folder := task.store.find(task.unit)):
        return False
    if (folder / _NEEDS).exists() and (folder / _NEEDS).read_text() != _made_from(task):
        task.store.discard(task.unit)
        return False
    return True


def _made_from(task: Task) -> str:
    return json.dumps([need.store.contents(need.unit) for need in task.needs], sort_keys=True)


def _described(value: Any) -> Any:
    match value:
        case Task():
            return value.unit
        case BaseModel():
            return value.model_dump(mode="json")
        case dict():
            return {name: _described(each) for name, each in value.items()}
        case list() | tuple():
            return [_described(each) for each in value]
    if hasattr(value, "identity"):
        return value.identity
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
