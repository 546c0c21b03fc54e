import json

import pytest
from click.testing import CliRunner

from chesseval.cli import main
from chesseval.errors import ChessevalError
from chesseval.study.api import study_params
from chesseval.study.workspace import TEMPLATE

STUDY = (TEMPLATE / "params.yaml").read_text().replace("dense_64: {", "dense_64: {epochs: 77, ")


@pytest.fixture
def file(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    return tmp_path / "params.yaml"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_study_is_known_without_its_notebooks(file, encoding):
    file.write_text(STUDY, encoding)
    assert study_params().variants()["dense_64"].epochs == 77


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STUDY.replace("ladders:", "laders:"), "Did you mean ladders"),
        (STUDY.replace("profiles:", "profiles"), "not valid YAML"),
        (STUDY[: STUDY.index("profiles:")], "profiles: this key is missing"),
        ("chapter4:\n  mine: {width: 8}\n", "profile: this key is missing"),
    ],
    ids=["a misspelt key", "bad YAML", "cut short", "one section"],
)
def test_a_studys_mistake_is_an_error(file, text, message):
    file.write_text(text)
    with pytest.raises(ChessevalError, match=message):
        study_params()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "train: {epochs: 3}\n",
        "train: [1\n",
        "profile: dev\nprofiles: {dev: {}}\ncorpora: [wiki]\nbaseline: {lr: 1}\n",
        "prepare: {corpus_folder: texts}\ntrain: {}  # ladders: no\n",
    ],
)
def test_another_projects_file_is_passed_over(file, text):
    (file.parent / "notebooks/params.yaml").write_text(text)
    assert study_params().variants()["dense_64"].epochs == 5
    file.write_text(STUDY)
    assert study_params().variants()["dense_64"].epochs == 77


def test_variants_lists_the_studys_own_even_one_too_large_to_build(file, change):
    huge = {"body": "dense", "width": 16384, "depth": 100, "head": []}
    change(file.parent, {"chapter4.huge": huge, "profiles.quick.only": ["baseline"]})
    rows = json.loads(CliRunner().invoke(main, ["variants", "--json"]).stdout)
    counts = {row["name"]: row["parameters"] for row in rows}
    assert counts["huge"] == 769 * 16384 + 99 * 16385 * 16384 + 16385 * 3
