import io
import sys
from types import SimpleNamespace

import pytest
from jupyter_client import KernelManager

from chesseval.runs import progress as module
from chesseval.runs.progress import progress, with_progress

IN_A_KERNEL = """
import chesseval.runs.progress as progress
from chesseval.runs.executors import open_executor, run_all

progress._FIRST_LINE_SECONDS = progress._BAR_DELAY_SECONDS = 0

def square(number):
    return number * number

with open_executor(workers=1) as executor:
    print(run_all(executor, square, range(4), label={label!r}))
"""


def test_quick_work_prints_nothing(capsys):
    with progress("games", 3) as advance:
        advance(3)
    assert capsys.readouterr() == ("", "")


def test_an_hour_in_a_log_is_a_dozen_lines_with_the_time_remaining(capsys, monkeypatch):
    seconds = iter(range(3601))
    monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: next(seconds)))
    with progress("games {0}", 3600) as advance:
        for _ in range(3600):
            advance(1)
    lines = capsys.readouterr().err.split("\n")[:-1]
    assert len(lines) == 12
    assert lines[0] == "games {0}: 10/3600, 00:10 gone, 59:50 left"
    assert lines[-1] == "games {0}: 3600/3600, 1:00:00 gone, 00:00 left"


def test_a_terminal_gets_one_line_that_is_redrawn(monkeypatch):
    terminal = io.StringIO()
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(module, "_BAR_DELAY_SECONDS", 0)
    with progress("games", 2) as advance:
        advance(2)
    assert terminal.getvalue().count("\n") == 1
    assert "\rgames: 100%" in terminal.getvalue()


@pytest.mark.parametrize("is_terminal", [True, False])
def test_bytes_of_unknown_number_are_counted(monkeypatch, is_terminal):
    stream = io.StringIO()
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(module, "_BAR_DELAY_SECONDS", 0)
    monkeypatch.setattr(module, "_FIRST_LINE_SECONDS", 0)
    assert list(with_progress("pipe", [bytes(1500)], None)) == [bytes(1500)]
    assert "1.50k/?, " in stream.getvalue()


@pytest.fixture
def kernel(tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_CURRENT_TEST")  # Or the kernel would leave descriptor 2 alone.
    manager = KernelManager(kernel_name="python3")
    manager.kernel_spec.argv[0] = sys.executable
    with (tmp_path / "terminal").open("w") as terminal:
        manager.start_kernel(stderr=terminal)
    client = manager.client()
    client.start_channels()
    client.wait_for_ready(timeout=60)
    yield client
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_a_kernel_runs_workers_and_keeps_progress_out_of_an_unattended_notebook(kernel, tmp_path):
    def outputs(label, *, attended):
        messages = []
        code = IN_A_KERNEL.format(label=label)
        kernel.execute_interactive(
            code, allow_stdin=attended, output_hook=messages.append, timeout=60
        )
        return "".join(message["content"].get("text", "") for message in messages)

    assert outputs("papermill", attended=False) == "[0, 1, 4, 9]\n"
    assert "papermill: 4/4" in (tmp_path / "terminal").read_text()
    assert "jupyterlab: 100%" in outputs("jupyterlab", attended=True)
