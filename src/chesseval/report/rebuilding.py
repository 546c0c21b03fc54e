"""Making a published run's tables and figures again, from its records alone."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from chesseval.report.folders import WRITTEN, rewriting
from chesseval.report.pages.execution import run_notebook
from chesseval.report.pages.html import write_missing_pages
from chesseval.report.stages import read_stages
from chesseval.runs.executors import run_all
from chesseval.study.companions.schemas import SECTION_OF_PAGE
from chesseval.study.mistakes import require_one_of
from chesseval.study.study import Study

_CHAPTERS = ("chapter2", "chapter3", "chapter4", "chapter5", "chapter6")
PAGES = (*_CHAPTERS, "appendix", "index", "audit", *SECTION_OF_PAGE)
_DRAWN = ("*.csv", "*.tex", "*.svg", "*.pdf")


@dataclass(frozen=True)
class Rebuilt:
    folder: Path
    same: list[str]  # tables, by their paths in the folder
    different: list[str]


def rebuild(study: Study, pages: Sequence[str] = ()) -> Rebuilt:
    """Into reports/rebuilt/. `study` is a published one; its other pages are copied."""
    stages = read_stages(study.reports, study.profile).values()
    there = [page for page in PAGES if any(each.makes(Path(f"{page}.html")) for each in stages)]
    for page in pages:
        require_one_of("published page", page, there)
    pages, out = list(dict.fromkeys(pages)) or there, study.root / "reports/rebuilt" / study.profile
    with tempfile.TemporaryDirectory() as scratch:
        # The notebooks take the working folder for their study.
        root = Path(scratch)
        shutil.copyfile(study.reports / "params.yaml", root / "params.yaml")
        if (study.root / "custom").is_dir():
            shutil.copytree(study.root / "custom", root / "custom")
        reports = shutil.copytree(study.reports, root / "reports" / study.profile)
        for file in _made_by(reports, pages, _DRAWN):
            file.unlink()
        with study.executor() as executor:
            work = partial(_run, root, study.profile, study.root / "notebooks")
            run_all(executor, work, pages, label="Rebuilding")
        tables = [f.relative_to(study.reports) for f in _made_by(study.reports, pages, ["*.csv"])]
        agree = {t.as_posix(): _agree(study.reports / t, reports / t) for t in tables}
        (reports / WRITTEN).unlink(missing_ok=True)
        with rewriting(out) as draft:
            shutil.copytree(reports, draft, copy_function=shutil.copyfile, dirs_exist_ok=True)
            write_missing_pages(draft, study.profile, study.reports.parent)
    same = [table for table, agrees in agree.items() if agrees]
    return Rebuilt(out, same, [table for table in agree if table not in same])


def _run(root: Path, profile: str, notebooks: Path, page: str) -> None:
    saved = {"saved": f"reports/{profile}/{page}/records"} if page in SECTION_OF_PAGE else {}
    run_notebook(Study(profile, root=root), notebooks / f"{page}.ipynb", page, saved)


def _made_by(reports: Path, pages: Sequence[str], patterns: Sequence[str]) -> list[Path]:
    files = [file for page in pages for each in patterns for file in (reports / page).glob(each)]
    return sorted(files + [reports / "results.csv"] * ("chapter6" in pages))


def _agree(published: Path, rebuilt: Path) -> bool:
    try:
        pd.testing.assert_frame_equal(pd.read_csv(published), pd.read_csv(rebuilt), rtol=1e-4)
    except (AssertionError, FileNotFoundError):
        return False
    return True
