import re
import shutil

import matplotlib as mpl
import nbformat
import pandas as pd
import pytest
from ruamel.yaml import YAML

from chesseval import Page
from chesseval.study.workspace import TEMPLATE

PUBLISHED = TEMPLATE / "reports/published"
COMPANIONS = ["regression", "texel", "alphavile", "triplets", "comparison", "champion", "beyond"]


def code_of(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


@pytest.mark.parametrize("path", sorted(TEMPLATE.glob("notebooks/*.ipynb")), ids=lambda p: p.stem)
def test_a_notebook_is_kept_with_parameters_and_without_outputs(path):
    code = code_of(path)
    assert code[0].metadata.tags == ["parameters"]
    assert not any(cell.outputs for cell in code)


@pytest.mark.parametrize(
    ("run", "page"),
    [
        *(("laptop", page) for page in ("chapter4", *COMPANIONS)),
        ("tutorial", "tutorial"),
        ("paper", "chapter2"),
        ("full", "chapter6"),
        ("full", "late_checkpoints"),
        ("full", "scaling"),
        ("laptop", "front"),
    ],
)
def test_a_notebook_gives_the_published_tables_from_the_records(run, page, tmp_path, monkeypatch):
    monkeypatch.setattr(Page, "figure", lambda *_, **__: None)  # Saving is most of the cost.
    monkeypatch.chdir(tmp_path)
    shutil.copyfile(TEMPLATE / "params.yaml", "params.yaml")
    shutil.copytree(TEMPLATE / "custom", "custom")
    parameters, *cells = code_of(TEMPLATE / f"notebooks/{page}.ipynb")
    records = PUBLISHED / run
    names = {"__name__": "__main__"}
    exec(parameters.source, names)
    names |= {"saved": records / page / "records"} if "saved" in names else {"records": records}
    with mpl.rc_context():
        for cell in cells:
            exec(cell.source, names)
    folder = PUBLISHED / "index" if page == "front" else records / page
    tables = sorted(folder.glob("*.csv"))
    assert tables
    for table in tables:
        again = pd.read_csv(tmp_path / "reports/rebuilt" / run / folder.name / table.name)
        pd.testing.assert_frame_equal(again, pd.read_csv(table), rtol=1e-4, obj=table.name)
    assert not (tmp_path / ".store").exists()


def test_a_stage_depends_on_the_modules_that_its_notebook_imports():
    checked = 0
    for stage in YAML(typ="safe").load(TEMPLATE / "dvc.yaml")["stages"].values():
        items = stage.get("foreach", [""])
        for item in items if isinstance(items, list) else []:
            listed = stage.get("do", stage).get("deps", [])
            deps = [TEMPLATE / dep.replace("${item}", str(item)) for dep in listed]
            assert all(dep.exists() for dep in deps if "${profile}" not in str(dep))
            for notebook in (dep for dep in deps if dep.suffix == ".ipynb"):
                source = "\n".join(cell.source for cell in code_of(notebook))
                for module in re.findall(r"(?m)^from (chesseval\.[\w.]+)", source):
                    path = TEMPLATE / "src" / module.replace(".", "/")
                    assert any(path.is_relative_to(dep.with_suffix("")) for dep in deps), notebook
                    checked += 1
    assert checked > 100
