from concurrent.futures import ThreadPoolExecutor

import pytest

from chesseval.runs import tasks
from chesseval.runs.store import RunStore
from chesseval.runs.tasks import Task, run_tasks


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr(tasks, "behaviour_of", lambda module: module)
    with ThreadPoolExecutor(1) as executor:
        yield lambda *some: run_tasks(executor, some, label="Testing")


def test_a_task_runs_once_and_after_those_it_needs(run, tmp_path):
    store, calls = RunStore(tmp_path), []

    def write(folder, text):
        calls.append(text)
        (folder / "text").write_text(text)

    def count(folder, source):
        return len((source / "text").read_text())

    written = [Task(store, write, {"text": text}) for text in ("pawn", "pawn", "queen")]
    counts = [Task(store, count, {"source": each}) for each in written]
    run(written[0], *counts)
    run(*counts)
    assert [task.result() for task in counts] == [4, 4, 5]
    assert calls == ["pawn", "queen"]


def test_a_failed_task_leaves_only_its_checkpoint(run, tmp_path):
    def stumble(folder, checkpoint):
        if not checkpoint.exists():
            checkpoint.parent.mkdir(parents=True)
            checkpoint.write_text("halfway")
            raise OSError("disk full")
        return checkpoint.read_text()

    task = Task(RunStore(tmp_path), stumble, {})
    with pytest.raises(OSError, match="disk full"):
        run(task)
    assert not task.store.find(task.unit)
    run(task)
    assert task.result() == "halfway"
    assert not list(tmp_path.glob("checkpoints/*"))


def test_what_was_measured_of_a_training_goes_when_that_comes_out_otherwise(run, tmp_path):
    store, weights = RunStore(tmp_path), ["on one CPU", "on one CPU", "on another"]

    def train(folder):
        (folder / "weights").write_text(weights.pop(0))

    def measure(folder, training):
        measured.append((training / "weights").read_text())
        return measured[-1]

    training, measured = Task(store, train, {}), []
    measuring = Task(store, measure, {"training": training})
    for _ in range(3):
        store.discard(training.unit)
        run(measuring)
    assert measured == ["on one CPU", "on another"]
    assert measuring.result() == "on another"
