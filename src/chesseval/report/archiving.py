"""A finished run with its weights and games, as one file for a data archive."""

import tarfile
import zlib
from itertools import groupby
from pathlib import Path

from chesseval.errors import ChessevalError
from chesseval.report.pages.execution import UNITS
from chesseval.report.publishing import require_finished
from chesseval.runs.outputs import OutputFile
from chesseval.study.workspace import Workspace

_SETTINGS = ("params.yaml", "dvc.lock")
_STORE = ".store"
_NOBODY = (0, 0, "", "")


def archive(study: Workspace, out: Path, *, force: bool = False) -> int:
    """Unpacked in a study's folder, it gives the reports and a run store. Returns its units."""
    paths = [study.reports, *(study.root / name for name in _SETTINGS)]
    inputs = [*paths, study.store.root, study.root / "dvc.yaml"]

    def without_owner(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
        # The archive itself, new and old, if it is written among the reports.
        if "/.partial-" in member.name or (study.root / member.name).resolve() == out.resolve():
            return None
        member.uid, member.gid, member.uname, member.gname = _NOBODY
        return member

    with OutputFile(out, "`chesseval archive`", _is_an_archive, inputs, force).whole() as file:
        units = _finished_units(study)
        # Without a name, gzip would record that of the unfinished file.
        with tarfile.open(out, "w:gz", file) as packed:
            for path in paths:
                packed.add(path, path.relative_to(study.root), filter=without_owner)
            for unit in units:
                packed.add(study.store.root / unit, f"{_STORE}/{unit}", filter=without_owner)
    return len(units)


def _finished_units(study: Workspace) -> list[str]:
    require_finished(study)
    lists = study.reports.glob(f"*/{UNITS}")
    units = sorted({unit for file in lists for unit in file.read_text().split()})
    if missing := [unit for unit in units if not (study.store.root / unit).is_dir()]:
        raise ChessevalError(
            f"the run store lacks {len(missing):,} of this run's units, such as {missing[0]}: "
            "`dvc repro --force` makes them again"
        )
    return units


def _is_an_archive(path: Path) -> bool:
    """Ours have these parts in this order, and no owner, which `tar` gives whatever it adds."""
    parts, found = ["reports", *_SETTINGS, _STORE], []
    try:
        with tarfile.open(path, "r:gz") as packed:
            for member in packed:
                found.append(member.name.partition("/")[0])
                owner = member.uid, member.gid, member.uname, member.gname
                if owner != _NOBODY or found[-1] not in parts:
                    return False
    except (tarfile.TarError, zlib.error, EOFError, OSError):
        return False
    return [part for part, _ in groupby(found)] in (parts, parts[:-1])
