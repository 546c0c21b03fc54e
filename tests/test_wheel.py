"""A wheel holds all that a checkout runs with."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from chesseval.study.scaffold import write_study

ROOT = Path(__file__).parents[1]


def files_in(folder, but):
    paths = (path for path in folder.rglob("*") if path.is_file())
    named = {path.relative_to(folder): path for path in paths}
    return {name: path.read_bytes() for name, path in named.items() if not but & set(name.parts)}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(folder / "site-packages")
    return folder / "site-packages"


def test_it_holds_every_file_of_the_package(installed):
    packed = files_in(installed / "chesseval", but={"template", "__pycache__"})
    assert packed == files_in(ROOT / "src/chesseval", but={"__pycache__"})


def test_it_writes_the_same_study_as_the_checkout(installed, tmp_path):
    def python(*arguments):
        environment = os.environ | {"PYTHONPATH": str(installed)}
        command = [sys.executable, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    assert str(installed) in python("-c", "import chesseval; print(chesseval.__file__)")
    python("-m", "chesseval", "init", "from_wheel")
    write_study(tmp_path / "from_checkout")
    study = files_in(tmp_path / "from_wheel", but={".git"})
    assert Path("notebooks/index.ipynb") in study
    assert study == files_in(tmp_path / "from_checkout", but={".git"})
