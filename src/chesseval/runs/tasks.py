"""A call of a function as a unit of the run store, named by its arguments and its code."""

import json
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import KW_ONLY, asdict, dataclass, is_dataclass, replace
from functools import cached_property
from inspect import signature
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from chesseval.errors import ChessevalError
from chesseval.runs.behaviours import behaviour_of
from chesseval.runs.executors import run_all
from chesseval.runs.own_code import OwnCode
from chesseval.runs.same_code import OTHER_CODE
from chesseval.runs.store import RunStore
from chesseval.runs.units import Unit

_NEEDS = "needs.json"


@dataclass(frozen=True)
class Task:
    """Runs `function(folder, **arguments)`, which may fill the folder and returns JSON.

    Among the arguments, another task stands for its folder, and a player, a store of games or a
    Stockfish for its `identity`. A function that takes `checkpoint` gets a path that outlives a
    killed run, and one that takes `spec` gets the JSON that names its result.

    The result is filed under the function's name and its arguments, unless `kind` and `spec` say
    otherwise: an argument may be only a label, or a path whose content is what counts.
    """

    store: RunStore
    function: Callable[..., Any]
    arguments: dict[str, Any]
    _: KW_ONLY
    kind: str | None = None
    spec: dict[str, Any] | None = None
    result_file: str = "result.json"

    @cached_property
    def unit(self) -> Unit:
        spec = _described(self.spec or {"arguments": self.arguments})
        code = behaviour_of(self.function.__module__)
        return Unit(self.kind or self.function.__name__, spec | {"code": code})

    @property
    def folder(self) -> Path:
        return self.store.folder(self.unit)

    def result(self) -> Any:
        return json.loads((self.folder / self.result_file).read_bytes())

    @property
    def needs(self) -> list["Task"]:
        return [value for value in self.arguments.values() if isinstance(value, Task)]

    def run(self) -> None:
        """In this process. The tasks that it needs must be done."""
        arguments = self.arguments | {
            name: value.folder for name, value in self.arguments.items() if isinstance(value, Task)
        }
        offered = {"checkpoint": self.store.checkpoint(self.unit), "spec": self.unit.plain_spec}
        taken = signature(self.function).parameters
        arguments |= {name: value for name, value in offered.items() if name in taken}
        with self.store.write(self.unit) as folder:
            (folder / self.result_file).write_text(json.dumps(self.function(folder, **arguments)))
            if self.needs:
                (folder / _NEEDS).write_text(_made_from(self))


def run_tasks(executor: Executor, tasks: Iterable[Task], *, label: str) -> None:
    """Runs those that the store lacks, after the tasks that they need."""
    distinct = list({task.unit.key: task for task in tasks}.values())
    if needs := [need for task in distinct for need in task.needs]:
        run_tasks(executor, [*needs, *(task for task in distinct if not task.needs)], label=label)
        distinct = [task for task in distinct if task.needs]
    missing = [task for task in distinct if not _is_done(task)]
    run_all(executor, _run, [(task, task.unit.key) for task in missing], label=label)


def _run(named: tuple[Task, str]) -> None:
    task, key = named
    if replace(task).unit.key != key:  # The copy names its unit by this process's code.
        raise ChessevalError(OTHER_CODE)
    if not task.store.find(task.unit):  # Another run on this store may have done it by now.
        task.run()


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
        case OwnCode():
            return value
        case BaseModel():
            return value.model_dump(mode="json")
        case dict():
            return {name: _described(each) for name, each in value.items()}
        case list() | tuple():
            return [_described(each) for each in value]
    if hasattr(value, "identity"):
        return value.identity
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
