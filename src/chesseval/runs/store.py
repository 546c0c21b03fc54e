"""Finished units of work, each in a folder named by a hash of all that determines it."""

import errno
import hashlib
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from chesseval.errors import ChessevalError
from chesseval.runs.files import partial_path, sync

FORMAT_VERSION = 1
MANIFEST = ".unit.json"


@dataclass(frozen=True)
class Unit:
    """One training, say, or one pair of games. `spec` is JSON and holds all that determines it."""

    kind: str
    spec: dict[str, Any] = field(compare=False)
    key: str = field(init=False)

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w-]*", self.kind):
            raise ValueError(f"A unit's kind names a folder, which {self.kind!r} cannot.")
        text = json.dumps([self.kind, self.spec], sort_keys=True, separators=(",", ":"))
        object.__setattr__(self, "key", hashlib.sha256(text.encode()).hexdigest()[:32])

    @classmethod
    def named(cls, kind: str, key: str) -> Self:
        """A unit of which a record has kept only the key."""
        if not re.fullmatch(r"[0-9a-f]{32}", key):
            raise ChessevalError(f"{key!r} is not the key of a unit")
        unit = cls(kind, {})
        object.__setattr__(unit, "key", key)
        return unit


class RunStore:
    """A folder of units that any number of processes may share, on any number of machines.

    Each unit that is found or written gets a line in the file `journal`, with its place in `root`.
    """

    def __init__(self, root: str | Path, journal: str | Path | None = None) -> None:
        self._journal = journal
        self.root = Path(root).expanduser().resolve()  # Workers have other working directories.

    def __repr__(self) -> str:
        return f"RunStore({str(self.root)!r})"

    def folder(self, unit: Unit) -> Path:
        """Where the unit lies, if it is finished."""
        return self.root / unit.kind / unit.key[:2] / unit.key

    def find(self, unit: Unit) -> Path | None:
        """The unit's folder, if it is finished and every file is as it was written."""
        folder = self.folder(unit)
        if not folder.exists():
            return None
        if damage := _damage(folder):
            warnings.warn(f"{folder} is damaged ({damage}) and will be made again.", stacklevel=2)
            return None
        self._note(unit)
        return folder

    @contextmanager
    def write(self, unit: Unit) -> Iterator[Path]:
        """Yields an empty folder, which becomes the unit if the block ends well.

        If the unit is there by then, it stays: somebody may be reading it.
        """
        with partial_path(self._scratch) as draft:
            draft.mkdir()
            yield draft
            _seal(draft, unit)
            self._publish(draft, unit)
        self._note(unit)

    def discard(self, unit: Unit) -> None:
        """Removes the unit at one stroke, if it is there."""
        with partial_path(self._scratch) as wastebasket, suppress(FileNotFoundError):
            self.folder(unit).rename(wastebasket)

    @property
    def _scratch(self) -> Path:
        return self.root / ".scratch"

    def _note(self, unit: Unit) -> None:
        if self._journal:
            with Path(self._journal).open("a") as journal:
                journal.write(f"{self.folder(unit).relative_to(self.root).as_posix()}\n")

    def _publish(self, draft: Path, unit: Unit) -> None:
        folder = self.folder(unit)
        folder.parent.mkdir(parents=True, exist_ok=True)
        while not _renamed(draft, folder) and _damage(folder):
            self.discard(unit)
        sync(folder.parent)


def _seal(draft: Path, unit: Unit) -> None:
    files = sorted(path for path in draft.rglob("*") if path.is_file())
    checksums = {path.relative_to(draft).as_posix(): _checksum(path) for path in files}
    manifest = {"version": FORMAT_VERSION, "kind": unit.kind, "spec": unit.spec, "files": checksums}
    (draft / MANIFEST).write_text(json.dumps(manifest, indent=1, sort_keys=True))
    for path in [*draft.rglob("*"), draft]:
        sync(path)


def _renamed(draft: Path, folder: Path) -> bool:
    """Renaming refuses to replace a folder that has files, so the first of two racers wins."""
    try:
        draft.rename(folder)
    except OSError as error:
        if error.errno not in (errno.ENOTEMPTY, errno.EEXIST, errno.ENOTDIR):
            raise
        return False
    return True


def _damage(folder: Path) -> str | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["version"] > FORMAT_VERSION:
            raise ChessevalError(
                f"{folder} has format version {manifest['version']}, and this chesseval reads "
                f"up to version {FORMAT_VERSION}. Upgrade chesseval, or use another run store."
            )
        for name, checksum in manifest["files"].items():
            if _checksum(folder / name) != checksum:
                return f"{name} has changed"
    except PermissionError:
        raise  # Somebody else's good work, which must not be thrown away.
    except OSError as error:
        return f"{Path(error.filename or folder).name}: {error.strerror}"
    except (ValueError, KeyError, TypeError, AttributeError):
        return "its list of files cannot be read"
    return None


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
