"""Running one notebook of the study with papermill, in this very Python."""

import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbconvert.filters import strip_ansi

from chesseval.errors import ChessevalError
from chesseval.report.pages.html import render
from chesseval.report.pages.kernel import own_kernel
from chesseval.report.pages.menu import Site, has_results, section_of
from chesseval.report.pages.omitting import drop_omitted_sections, leave_out
from chesseval.runs.files import partial_path
from chesseval.study.records import Records, records_folder
from chesseval.study.workspace import JOURNAL, Workspace

UNITS = "units.txt"
# Corpora and their labels are inputs, and listed only by the run that had to make them.
_RESULT_OF_A_RUN = re.compile(r"(?!corpus/|play_on/|label_games/)[\w-]+/\w{2}/\w{32}")


def run_notebook(study: Workspace, notebook: Path, name: str, parameters: dict[str, Any]) -> Path:
    """Leaves the executed notebook and its page in the study's reports. Returns the page."""
    executed = study.reports / f"{name}.ipynb"
    study.reports.mkdir(parents=True, exist_ok=True)
    is_empty = not has_results(study, name)
    if is_empty and section_of(study, name):
        Records().write(records_folder(study.reports, name))  # Later stages depend on them.
        result = nbformat.read(notebook, 4)
    else:
        with (
            _listing_units(study, study.reports / name / UNITS) as journal,
            own_kernel({JOURNAL: str(journal)}) as kernel,
        ):
            result = _execute(study, notebook, executed, parameters, kernel)
    drop_omitted_sections(result)
    if is_empty:
        leave_out(result, study.profile)
    _leave_out_this_machine(result)
    nbformat.write(result, executed)
    page = executed.with_suffix(".html")
    page.write_text(render(result, name, Site.planned(study)), encoding="utf-8")
    return page


@contextmanager
def _listing_units(study: Workspace, file: Path) -> Iterator[Path]:
    # The journal lies in the store, which a cluster's workers reach too.
    with partial_path(study.store.root / ".scratch") as journal:
        yield journal
        used = set(journal.read_text().split()) if journal.exists() else set()
    if units := sorted(filter(_RESULT_OF_A_RUN.fullmatch, used)):
        file.parent.mkdir(exist_ok=True)
        file.write_text("".join(f"{unit}\n" for unit in units))


def _execute(
    study: Workspace, notebook: Path, executed: Path, parameters: dict[str, Any], kernel: type
) -> Any:
    records = study.run.relative_to(study.root).as_posix()
    offered = {"profile": study.profile, "records": records}
    offered |= {"saved": records} if study.only_reads else {}
    taken = papermill.inspect_notebook(notebook)
    if unknown := set(parameters) - set(taken):
        raise ChessevalError(f"{notebook.name} has no parameter {', '.join(sorted(unknown))}")
    logging.getLogger("papermill").setLevel(logging.ERROR)
    try:
        return papermill.execute_notebook(
            notebook,
            executed,
            {key: value for key, value in offered.items() if key in taken} | parameters,
            cwd=study.root,
            progress_bar=False,
            request_save_on_cell_execute=False,
            start_timeout=300,
            kernel_manager_class=kernel,
            shutdown_kernel="immediate",  # Its work is saved, and a slow exit prints complaints.
        )
    except papermill.PapermillExecutionError as error:
        raise ChessevalError(_cause(error, executed)) from error


def _cause(error: Any, executed: Path) -> str:
    if error.ename in _names_of(ChessevalError) | _names_of(OSError):
        return str(error.evalue)
    traceback = strip_ansi("\n".join(error.traceback))
    return f"{traceback}\n\nThe notebook failed; {executed} shows where."


def _names_of(kind: type) -> set[str]:
    return {kind.__name__}.union(*map(_names_of, kind.__subclasses__()))


def _leave_out_this_machine(notebook: Any) -> None:
    """Warnings name files, so they go to the terminal and not into a report that may be shared."""
    notebook.metadata.pop("papermill", None)
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        for output in [each for each in cell.get("outputs", []) if each.get("name") == "stderr"]:
            print(output.text, end="", file=sys.stderr)
            cell.outputs.remove(output)
