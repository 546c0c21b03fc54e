"""The stage here is a command that waits for an engine, which says who it is and then hangs."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

CHECKOUT = Path(__file__).parents[2]
COMMAND = ".venv/bin/chesseval stockfish ./engine"
ENGINE = """#!/bin/sh
echo $$ > started
while test ! -e answer; do sleep 0.05; done
echo 'id name Stockfish 99'; echo 'option name UCI_Elo type spin min 1 max 2'; echo uciok
"""


@pytest.fixture
def start(tmp_path, wait_until):
    """Starts a command in a pipeline's folder. Returns once the engine runs."""
    for folder in ".venv/bin", ".dvc":
        (tmp_path / folder).mkdir(parents=True)
    for program in "dvc", "chesseval":
        (tmp_path / ".venv/bin" / program).symlink_to(Path(sys.executable).with_name(program))
    shutil.copy(CHECKOUT / "Makefile", tmp_path)
    config = (CHECKOUT / ".dvc/config").read_text()
    (tmp_path / ".dvc/config").write_text(f"{config}    no_scm = true\n")
    # With a second command to run, the shell stays between DVC and the stage.
    (tmp_path / "dvc.yaml").write_text(f"stages:\n  wait:\n    cmd: {COMMAND} && touch done\n")
    (tmp_path / "engine").write_text(ENGINE)
    (tmp_path / "engine").chmod(0o755)
    family = []

    def start(*command, **variables):
        process = psutil.Popen(
            command,
            cwd=tmp_path,
            env=os.environ | {"DVC_SITE_CACHE_DIR": str(tmp_path / "cache")} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        wait_until(lambda: (tmp_path / "started").exists() or process.poll() is not None)
        with suppress(psutil.NoSuchProcess):
            family.extend([process, *process.children(recursive=True)])
        return process

    yield start
    for process in family:
        with suppress(psutil.NoSuchProcess):
            process.kill()


@pytest.mark.parametrize(
    ("command", "ending", "shell"),
    [
        (".venv/bin/dvc repro", signal.SIGTERM, "/bin/sh"),
        ("make --assume-old=setup study", signal.SIGKILL, "/bin/false"),
    ],
)
def test_a_stage_and_its_engine_end_with_the_pipeline(start, tmp_path, command, ending, shell):
    pipeline = start(*command.split(), SHELL=shell)
    assert (tmp_path / "started").exists(), pipeline.stdout.read()
    pipeline.send_signal(ending)
    # The engine shares this pipe, so it closes only when all have ended.
    assert "does not answer" not in pipeline.stdout.read()
    assert not (tmp_path / "done").exists()


@pytest.mark.parametrize("command", [COMMAND, ".venv/bin/dvc repro"])
def test_what_runs_under_nohup_outlives_the_shell(start, tmp_path, command):
    (tmp_path / "engine").write_text(ENGINE.replace("done\n", "done; sleep 0.5\n"))
    shell = start("sh", "-c", f"nohup {command} & wait", SHELL="/bin/sh")
    shell.kill()
    shell.wait()
    (tmp_path / "answer").touch()
    assert "Stockfish 99 is" in shell.stdout.read()


def test_a_stage_does_not_begin_if_make_was_killed_before_it(start, tmp_path):
    with subprocess.Popen(["true"]) as make:
        pass
    stage = start(*COMMAND.split(), DVC_STAGE="wait", CHESSEVAL_MAKE_PID=str(make.pid))
    assert (stage.stdout.read(), stage.wait()) == ("", 1)
    assert not (tmp_path / "started").exists()


def test_a_stage_does_not_begin_if_dvc_was_killed_as_it_started(start, tmp_path):
    orphan = f"(while kill -0 $$ 2>&-; do sleep 0.02; done; DVC_STAGE=wait exec {COMMAND}) &"
    assert start("sh", "-c", orphan).stdout.read() == ""
    assert not (tmp_path / "started").exists()
