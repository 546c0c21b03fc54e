"""Making a published run's tables and figures again, from its records alone."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from chesseval.report.folders import WRITTEN, rewriting
from chesseval.report.pages.execution import run_notebook
from chesseval.report.pages.menu import notebook_of
from chesseval.report.pages.rendering import pages_with_results, render_front, render_run
from chesseval.runs.executors import run_all
from chesseval.study.mistakes import require_one_of
from chesseval.study.workspace import Workspace

_NEEDS_DATA = "data"
_DRAWN = ("*.csv", "*.tex", "*.svg", "*.pdf")


@dataclass(frozen=True)
class Rebuilt:
    folder: Path
    same: list[str]  # tables, by their paths in the folder
    different: list[str]


def rebuild(study: Workspace, pages: Sequence[str] = ()) -> Rebuilt:
    """Into reports/rebuilt/. `study` is a published one; its other pages are copied."""
    there = [page for page in pages_with_results(study.run, study.profile) if page != _NEEDS_DATA]
    for page in pages:
        require_one_of("published page", page, there)
    pages, out = list(dict.fromkeys(pages)) or there, study.reports
    with _scratch_study(study) as root:
        reports = shutil.copytree(study.run, root / out.relative_to(study.root))
        for file in _made_by(reports, pages, _DRAWN):
            file.unlink()
        with study.executor() as executor:
            work = partial(_run, root, study.profile, study.root / "notebooks")
            run_all(executor, work, pages, label="Rebuilding")
        tables = [file.relative_to(study.run) for file in _made_by(study.run, pages, ["*.csv"])]
        agree = {t.as_posix(): _agree(study.run / t, reports / t) for t in tables}
        (reports / WRITTEN).unlink(missing_ok=True)
        with rewriting(out) as draft:
            shutil.copytree(reports, draft, copy_function=shutil.copyfile, dirs_exist_ok=True)
            render_run(draft, study.profile)
    same = [table for table, agrees in agree.items() if agrees]
    return Rebuilt(out, same, [table for table in agree if table not in same])


def write_front_page(study: Workspace) -> Path:
    """The page above all published runs. `study` is the one that answers its question."""
    published = study.run.parent
    with _scratch_study(study) as root:
        scratch = Workspace.published(study.profile, root)
        page = run_notebook(scratch, study.root / "notebooks" / "front.ipynb", "index", {})
        shutil.copyfile(page.with_suffix(".ipynb"), published / "index.ipynb")
        with rewriting(published / "index") as draft:
            shutil.copytree(page.with_suffix(""), draft, dirs_exist_ok=True)
    for lock in published.glob("[!.]*/dvc.lock"):  # Each run now leads back to it.
        render_run(lock.parent, lock.parent.name)
    render_front(published)
    return published / page.name


@contextmanager
def _scratch_study(study: Workspace) -> Iterator[Path]:
    """A folder with the published settings: the notebooks take the working one for their study."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        shutil.copyfile(study.run / "params.yaml", root / "params.yaml")
        if (study.root / "custom").is_dir():
            shutil.copytree(study.root / "custom", root / "custom")
        (root / "reports").mkdir()
        (root / "reports" / "published").symlink_to(study.run.parent)
        yield root


def _run(root: Path, profile: str, notebooks: Path, page: str) -> None:
    notebook, parameters = notebook_of(page)
    study = Workspace.published(profile, root)
    run_notebook(study, notebooks / f"{notebook}.ipynb", page, parameters)


def _made_by(reports: Path, pages: Sequence[str], patterns: Sequence[str]) -> list[Path]:
    files = [file for page in pages for each in patterns for file in (reports / page).glob(each)]
    return sorted(files + [reports / "results.csv"] * ("chapter6" in pages))


def _agree(published: Path, rebuilt: Path) -> bool:
    try:
        pd.testing.assert_frame_equal(pd.read_csv(published), pd.read_csv(rebuilt), rtol=1e-4)
    except (AssertionError, FileNotFoundError):
        return False
    return True
