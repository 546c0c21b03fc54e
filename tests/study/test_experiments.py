import shutil
from concurrent.futures import ThreadPoolExecutor

import matplotlib as mpl
import nbformat
import pandas as pd
import pytest

from chesseval import Page, Study
from chesseval.errors import ChessevalError
from chesseval.stats.power import chance_to_detect
from chesseval.studies.dissertation.planning import detectable
from chesseval.study import inputs
from chesseval.study.estimate import estimate
from chesseval.study.inputs import write_inputs
from chesseval.study.new_experiment import new_experiment
from chesseval.study.params import load_params
from chesseval.study.workspace import TEMPLATE

PARAMS = (TEMPLATE / "params.yaml").read_text()
WITHOUT = PARAMS[: PARAMS.index("\n# Further questions")].replace(
    ", late_checkpoints, scaling]", "]"
)


@pytest.fixture
def root(tmp_path, tiny):
    tiny(tmp_path)
    shutil.copy(TEMPLATE / "dvc.yaml", tmp_path)
    return tmp_path


@pytest.fixture
def design(root, change):
    def design(variants, **keys):
        change(
            root,
            {"experiments": {"mine": {"variants": variants, **keys}}, "profiles.full.only": []},
        )
        return Study(root=root).experiment("mine")

    return design


def test_each_variant_is_compared_with_the_one_that_it_is_like(design):
    experiment = design(
        {
            "logistic": None,
            "thin": {"like": "dense_64", "width": 8},
            "deep": {"like": "thin", "grid": {"depth": [4, 5]}},
            "slow": {"learning_rate": 0.1},
        }
    )
    assert experiment.pairs == [
        *[("thin", "dense_64"), ("deep_depth_4", "thin"), ("deep_depth_5", "thin")],
        ("slow", "baseline"),
    ]
    assert list(experiment.recipes)[:3] == ["logistic", "dense_64", "thin"]
    deep = experiment.recipes["deep_depth_5"]
    assert (deep.body, deep.width, deep.depth) == ("dense", 8, 5)


@pytest.mark.parametrize(
    ("variants", "cause"),
    [
        ({"a": {"like": "dense64"}}, r"variants\.a\.like.*Did you mean dense_64"),
        ({"a": {"like": "b"}, "b": {}}, r"variants\.a\.like"),
        ({"a": {"widht": 3}}, r"variants\.a\.widht: no such key"),
        ({"sigmoid": {"width": 3}}, "the name sigmoid is taken"),
        ({"a": {"corpus": "lichss"}}, r"a\.corpus.*Did you mean lichess"),
        ({"a": {"loss": "custom.absent:loss"}}, r"variants\.a\.loss"),
        ({"a": {"start_from": "dense_64"}}, "must be as in dense_64"),
        ({"a": {"node_shares": [1, 2]}}, r"a\.node_shares: has no effect"),
        ({}, r"experiments\.mine\.variants"),
    ],
)
def test_a_mistake_is_named(design, variants, cause):
    with pytest.raises(ChessevalError, match=cause):
        design(variants)


def test_the_gain_that_it_can_detect_is_found_four_times_in_five(root, design):
    experiment = design({"a": {}}, seeds=4, games=300)
    gain = detectable(Study(root=root), experiment)
    assert chance_to_detect(gain, seeds=4, seed_sd=47, games=300) == pytest.approx(0.8, abs=0.01)
    assert detectable(Study(root=root), design({"a": {}}, seeds=1)) is None


@pytest.mark.parametrize(
    "text",
    [
        PARAMS,
        "\N{BYTE ORDER MARK}" + PARAMS.replace("\n", "\r\n"),
        WITHOUT.rstrip(),
        "experiments: {}  # none yet\n" + WITHOUT,
        "experiments:\n" + WITHOUT,
        WITHOUT + "experiments:\n\n  # one\n    old: {variants: {a: }}\n",
    ],
    ids=range(6),
)
def test_a_new_one_changes_no_other_line_of_the_parameters(root, text):
    (file := root / "params.yaml").write_bytes(text.encode())
    new_experiment(root, "mine")
    assert Study(root=root).experiment("mine").pairs == [("mine_wider", "dense_64")]
    lines = set(file.read_bytes().decode().splitlines())
    assert {line for line in text.splitlines() if not line.startswith("experiments")} <= lines


@pytest.mark.parametrize(
    "name", ["", "a b", "../a", "4", "Index", "train4", "texel", "mine", "kept"]
)
def test_a_name_that_will_not_do_changes_nothing(root, name):
    new_experiment(root, "mine")
    (root / "notebooks/kept.ipynb").write_text("a user's")
    before = {file: file.read_bytes() for file in root.rglob("*.*")}
    with pytest.raises(ChessevalError, match=r"cannot name|taken|already|exists"):
        new_experiment(root, name)
    assert {file: file.read_bytes() for file in root.rglob("*.*")} == before


def test_a_new_notebook_answers_its_question(root, change, monkeypatch):
    notebook = new_experiment(root, "mine")
    variants = {"fast": {"like": "logistic", "learning_rate": 2, "curve_positions": 50}}
    keys = {"experiments.mine.variants": variants, "experiments.mine.games": 2}
    change(root, keys | {"baseline.epochs": 1})
    monkeypatch.setattr(Study, "executor", lambda _: ThreadPoolExecutor(1))
    monkeypatch.setattr(Page, "figure", lambda *_, **__: None)
    monkeypatch.chdir(root)
    names = {"__name__": "__main__"}
    with mpl.rc_context():
        for cell in nbformat.read(notebook, 4).cells:
            exec(cell.source if cell.cell_type == "code" else "", names)
    results, tests = (pd.read_csv(f"reports/tiny/mine/{n}.csv") for n in ("results", "tests"))
    elo = results.groupby("variant").elo.mean()
    assert (len(results), set(results.games), set(results.validation_positions)) == (4, {2}, {500})
    assert tests.difference.item() == pytest.approx(elo["fast"] - elo["logistic"])
    assert estimate(names["study"], names["experiment"]).seconds == 0


def test_dvc_sees_the_corpus_of_a_variant_that_one_starts_from(root, design):
    design({"a": {"start_from": "tcec"}})
    study = Study("quick", root=root)
    assert "synthetic_long" in inputs.experiment_inputs(study, study.experiment("mine"))["corpora"]


def test_other_puzzles_outdate_an_experiment_in_a_run_without_companions(root, change):
    def noted(puzzles):
        (root / "corpora/puzzles.csv").write_text(puzzles)
        write_inputs(Study(root=root), root)
        return (root / "inputs/experiment-mine.json").read_text()

    (root / "corpora").mkdir(exist_ok=True)
    change(root, {"experiments": {"mine": {"variants": {"dense_64": None}}}})
    change(root, {"profiles.tiny.companions": None, "profiles.tiny.only": ["mine"]})
    assert noted("some") != noted("some more")


def test_a_profile_takes_what_it_lacks_from_the_one_that_it_is_like(root, change):
    def noted(games, only="logistic"):
        mine = {"like": "tiny", "nodes": 7, "only": [only]}
        change(root, {"profiles.mine": mine, "profiles.tiny.games": games})
        write_inputs(Study("mine", root=root), root)
        return (root / "checked.txt").read_text()

    assert noted(4) != noted(6)  # so DVC reruns the stages
    assert noted(6) == noted(6, "sigmoid")  # DVC sees that itself.
    mine = load_params(root / "params.yaml").profiles["mine"]
    assert (mine.nodes, mine.games, mine.corpus) == (7, 6, "few")
