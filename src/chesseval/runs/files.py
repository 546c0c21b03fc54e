"""Writing so that a kill, a power cut or a full disk leaves the old state or the new one."""

import os
import re
import secrets
import shutil
import socket
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

_PARTIAL = re.compile(r"\.partial-(?P<host>[0-9a-f]{8})-(?P<pid>\d{1,9})-[0-9a-f]{8}")
# Whether a writer on another machine still lives cannot be asked, so its work is left this long.
_ABANDONED_AFTER_SECONDS = 7 * 24 * 3600
# Libraries choose a format by the end of a name, and the whole of a long one would not fit.
_KEPT_CHARACTERS = 40


@contextmanager
def replace_atomically(path: str | Path) -> Iterator[Path]:
    """Yields a path to write to, with the same suffix, which becomes `path` if the block ends well.

    Missing folders are made. A link is written through, and a device or a pipe directly.
    """
    path = Path(path)
    if path.is_char_device() or path.is_fifo():
        yield path
        return
    path = path.resolve()
    with partial_path(path.parent, suffix=path.name[-_KEPT_CHARACTERS:]) as temporary:
        yield temporary
        move_into_place(temporary, path)


def move_into_place(finished: Path, path: Path) -> None:
    """Within one folder. A file that is replaced passes its permissions on."""
    sync(finished)
    if path.is_file():
        shutil.copymode(path, finished)
    finished.replace(path)
    sync(path.parent)


@contextmanager
def partial_path(folder: Path, suffix: str = "") -> Iterator[Path]:
    """An unused name in `folder` for unfinished work, which is removed after the block.

    The name tells who writes it, so that the next writer can remove what a killed one left.
    """
    folder.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(folder)
    path = folder / f".partial-{_host()}-{os.getpid()}-{secrets.token_hex(4)}-{suffix}"
    try:
        yield path
    finally:
        _remove(path)


def sync(path: Path) -> None:
    """Waits until a file, or a folder's list of names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError:
        # Some network file systems cannot sync a folder. For a file it means that data was lost.
        if not path.is_dir():
            raise
    finally:
        os.close(descriptor)


def _host() -> str:
    return f"{zlib.crc32(os.fsencode(socket.gethostname())):08x}"


def _remove_abandoned(folder: Path) -> None:
    for path in folder.glob(".partial-*"):
        writer = _PARTIAL.match(path.name)
        with suppress(OSError):  # Another process may be tidying too.
            if writer and _is_abandoned(path, writer["host"], int(writer["pid"])):
                _remove(path)


def _is_abandoned(path: Path, host: str, pid: int) -> bool:
    if time.time() - path.lstat().st_mtime > _ABANDONED_AFTER_SECONDS:
        return True
    try:
        return host == _host() and psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.NoSuchProcess)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)
