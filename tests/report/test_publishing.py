"""What must hold when stages join a published run. tests/study/test_pipeline.py publishes one."""

import shutil
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from chesseval.errors import ChessevalError
from chesseval.report.folders import rewriting
from chesseval.report.same_settings import require_same_settings
from chesseval.report.stages import read_stages
from chesseval.study.study import Study
from chesseval.study.workspace import TEMPLATE

LAPTOP = TEMPLATE / "reports/published/laptop"


@pytest.fixture(scope="module")
def stages():
    return read_stages(LAPTOP, "laptop")


@pytest.fixture
def publish_ladder(tmp_path, stages):
    def publish(edit):
        published = tmp_path / "reports/published/laptop"
        published.mkdir(parents=True)
        params = YAML(typ="rt").load(Path(shutil.copy(LAPTOP / "params.yaml", published)))
        edit(params)
        YAML().dump(params, tmp_path / "params.yaml")
        kept = {name: stage for name, stage in stages.items() if name != "ladder"}
        require_same_settings(Study(root=tmp_path), kept, published)

    return publish


@pytest.mark.parametrize(
    ("edit", "key"),
    [
        (lambda p: p["baseline"].update(epochs=4), "baseline.epochs"),
        (lambda p: p["chapter4"]["dense_64"].update(epochs=4), "chapter4.dense_64.epochs"),
        (lambda p: p["chapter5"].pop("sigmoid"), "chapter5.sigmoid"),
        (lambda p: p["profiles"]["laptop"].update(games=2), "profiles.laptop.games"),
        (lambda p: p["profiles"]["laptop"].update(one_seed=["tcec"]), "profiles.laptop.one_seed"),
        (lambda p: p["texel"]["paper"].update(units=3), "texel.units"),
    ],
)
def test_a_setting_of_a_stage_that_stays_may_not_change(publish_ladder, edit, key):
    with pytest.raises(ChessevalError, match=f"had another {key}"):
        publish_ladder(edit)


def test_a_run_may_grow_and_other_profiles_may_change(publish_ladder):
    def edit(params):
        params["chapter4"]["mine"] = {"width": 5}
        params["profiles"]["laptop"].update(only=["mine"], one_seed=["mine"])
        params["profiles"]["quick"]["games"] = params["texel"]["quick"]["epochs"] = 2
        params["machine"]["workers"] = 1

    assert publish_ladder(edit) is None


def test_a_variants_seeds_matter_only_to_the_stages_that_have_it(publish_ladder):
    with pytest.raises(ChessevalError) as refusal:
        publish_ladder(lambda params: params["profiles"]["laptop"].update(one_seed=["sigmoid"]))
    named = set(str(refusal.value).replace(",", "").split())
    assert {"train@5", "play@5", "chapter@5", "conclusion"} <= named
    assert not {"train@4", "champion", "companion@texel"} & named


def test_rewriting_deletes_only_what_it_wrote_and_nothing_if_it_fails(tmp_path):
    def write(*names, stays=""):
        with rewriting(folder, lambda file: file.name == stays) as draft:
            for name in names:
                (draft / name).write_text("ours")
        return {file.name for file in folder.glob("[!.]*")}

    folder = tmp_path / "run"
    write("a", "b")
    (folder / "mine").write_text("mine")
    with pytest.raises(FileNotFoundError):
        write("c", "absent/d")
    assert {file.name for file in folder.glob("[!.]*")} == {"a", "b", "mine"}
    assert write("c", stays="b") == {"b", "c", "mine"}
    assert write() == {"mine"}
