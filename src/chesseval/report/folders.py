"""Rewriting a folder of reports in which a user may also keep files of their own."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from chesseval.runs.files import partial_path

WRITTEN = ".written.txt"


@contextmanager
def rewriting(folder: Path, stays: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """Yields a copy, which replaces the folder if the block ends well.

    The copy lacks the files that the last rewriting wrote, unless they stay. Only those are ever
    deleted, so the folder lists them.
    """
    listing = folder / WRITTEN
    ours = set(map(Path, listing.read_text("utf-8").splitlines())) if listing.exists() else set()
    with partial_path(folder.parent) as draft, partial_path(folder.parent) as former:
        if folder.exists():
            shutil.copytree(folder, draft, symlinks=True)
        draft.mkdir(exist_ok=True)
        (draft / WRITTEN).unlink(missing_ok=True)
        for file in ours & _files(draft).keys():
            if not stays(file):
                (draft / file).unlink()
        before = _files(draft)
        yield draft
        written = [f for f, time in _files(draft).items() if f in ours or before.get(f) != time]
        lines = sorted(f"{file.as_posix()}\n" for file in written)
        (draft / WRITTEN).write_text("".join(lines), "utf-8")
        if folder.exists():
            folder.rename(former)
        draft.rename(folder)


def _files(folder: Path) -> dict[Path, int]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return {file.relative_to(folder): file.stat().st_mtime_ns for file in files}
