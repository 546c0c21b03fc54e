import os
import socket
import time
import traceback

import pytest
from distributed import Client
from processes import WORKER

from chesseval.errors import ChessevalError
from chesseval.runs import cluster as module
from chesseval.runs.executors import open_executor, run_all
from chesseval.runs.store import RunStore
from chesseval.runs.units import Unit
from chesseval.stats.elo import expected_score


def test_a_cluster_that_loses_a_worker_mid_write_gives_the_local_results(start_cluster, tmp_path):
    address, _, workers = start_cluster(1, 1)
    victim, last_words = workers[0].pid, tmp_path / "last words"

    def compute(job):
        store, unit = job
        if not store.find(unit):
            with store.write(unit) as folder:
                (folder / "score").write_text("half")
                if os.getpid() == victim and any(store.root.glob("score/*/*")):
                    last_words.touch()
                    os.kill(victim, 9)
                time.sleep(0.02)
                (folder / "score").write_text(repr(expected_score(unit.spec["elo"])))
        return (store.find(unit) / "score").read_text()

    def run(name, **where):
        jobs = [(RunStore(tmp_path / name), Unit("score", {"elo": elo})) for elo in range(20)]
        with open_executor(**where) as executor:
            return run_all(executor, compute, jobs, label=name)

    assert run("cluster", scheduler=address) == run("local", workers=2)
    assert last_words.exists()
    assert list(tmp_path.rglob(".partial-*")) == []


def test_mistakes_on_a_cluster_are_explained(start_cluster, start_script, monkeypatch, tmp_path):
    address, scheduler, [threaded] = start_cluster(2)

    def fails(function, message):
        with pytest.raises(ChessevalError, match=message):  # noqa: SIM117
            with open_executor(scheduler=address) as executor:
                run_all(executor, function, range(200), label="")

    def bad_task(number):
        (tmp_path / f"began {number}").touch()
        time.sleep(0.05)
        raise ChessevalError("no such opening")

    fails(expected_score, "--nthreads 1")
    threaded.kill()
    start_script(WORKER, address, 1)
    fails(bad_task, "no such opening")
    with Client(address) as client:
        assert client.submit(abs, -1).result() == 1
    assert len(list(tmp_path.glob("began *"))) < 200
    monkeypatch.setattr("chesseval.runs.same_code.code_fingerprint", lambda _: "edited")
    fails(expected_score, "other code")
    monkeypatch.setattr(module, "_CONNECT_SECONDS", 2)
    pid = scheduler.pid
    fails(lambda _: (os.kill(pid, 9), time.sleep(600)), "lost its scheduler")


def test_a_scheduler_that_does_not_answer_is_named(monkeypatch):
    monkeypatch.setattr(module, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        port = silent.getsockname()[1]
        for address in [f"tcp://127.0.0.1:{port}", "tcp://127.0.0.1:port", f"x://127.0.0.1:{port}"]:
            refused = pytest.raises(ChessevalError, match=address)
            with refused as refusal, open_executor(scheduler=address):
                pass
            frames = traceback.walk_tb(refusal.value.__cause__.__traceback__)
            owners = [frame.f_locals.get("self") for frame, _ in frames]
            assert {owner.status for owner in owners if isinstance(owner, Client)} == {"closed"}
