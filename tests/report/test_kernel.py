import os
import tempfile

import nbformat
from nbclient import execute

from chesseval.report.pages.kernel import own_kernel


def test_a_kernel_needs_no_home_and_no_short_temporary_folder(tmp_path, monkeypatch, capfd):
    long = tmp_path / ("x" * 120)
    long.mkdir()
    monkeypatch.setenv("TMPDIR", str(long))
    monkeypatch.setattr(tempfile, "tempdir", None)
    monkeypatch.setenv("HOME", f"{os.devnull}/home")
    cell = nbformat.v4.new_code_cell(
        "import os, matplotlib; matplotlib.get_cachedir(); print(os.environ['ADDED'])"
    )
    with own_kernel({"ADDED": "$HOME"}) as kernel:
        notebook = nbformat.v4.new_notebook(cells=[cell])
        execute(notebook, kernel_manager_class=kernel, shutdown_kernel="immediate")
    assert [output.text for output in notebook.cells[0].outputs] == ["$HOME\n"]
    assert "writable" not in capfd.readouterr().err
    assert "ADDED" not in os.environ
