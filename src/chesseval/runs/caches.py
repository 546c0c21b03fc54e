"""Where to keep what only saves time, such as machine code, also when the home is read-only."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

_OTHERS_WRITE = stat.S_IWGRP | stat.S_IWOTH


def cache_folder(name: str, preferred: Path | None = None) -> Path | None:
    """A folder that can be written: `preferred` or the user's cache, else a temporary one.

    Code is loaded from it, so there is none rather than one that another user could fill.
    """
    with suppress(OSError):
        return _writable(preferred or user_cache_path("chesseval") / name)
    with suppress(OSError):
        return _writable(_private_temporary_folder() / name)
    return None


def _writable(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder).close()
    return folder


def _private_temporary_folder() -> Path:
    """Its name is the same for every process of a user, so anybody could have made it first."""
    folder = Path(tempfile.gettempdir(), f"chesseval-{os.geteuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found, around = folder.lstat(), folder.parent.stat()
    is_private = found.st_uid == os.geteuid() and not found.st_mode & _OTHERS_WRITE
    can_be_swapped = around.st_mode & _OTHERS_WRITE and not around.st_mode & stat.S_ISVTX
    if not is_private or not stat.S_ISDIR(found.st_mode) or can_be_swapped:
        raise PermissionError(f"other users can change {folder}")
    return folder
