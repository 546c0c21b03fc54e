"""Work in several steps, of which each needs the results of the last."""

from collections.abc import Generator, Sequence
from concurrent.futures import Executor
from typing import TypeAlias, TypeVar

from chesseval.runs.tasks import Task, run_tasks

Result = TypeVar("Result")

# A generator that yields tasks, goes on when they are done, and returns what it makes of them.
Steps: TypeAlias = Generator[Sequence[Task], None, Result]


def run_steps(executor: Executor, works: Sequence[Steps[Result]]) -> list[Result]:
    """All go forward together, so that their tasks share the workers."""
    going, results = dict(enumerate(works)), {}
    while going:
        tasks: list[Task] = []
        for number, work in list(going.items()):
            try:
                tasks += next(work)
            except StopIteration as end:
                results[number] = end.value
                del going[number]
        if tasks:
            run_tasks(executor, tasks, label=tasks[0].unit.kind.replace("_", " ").capitalize())
    return [results[number] for number in range(len(works))]


def at_once(result: Result) -> Steps[Result]:
    yield from ()
    return result
