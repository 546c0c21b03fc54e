"""Writing to a path that the user names, without costing them a file."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import BinaryIO

from chesseval.errors import ChessevalError
from chesseval.runs.files import move_into_place, partial_path

_DESCRIPTORS = Path("/dev/fd")
_ANYONE_WRITES = 0o222


@dataclass(frozen=True)
class OutputFile:
    """A file that `writer` may replace only if it is empty, its own work, or `force` says so.

    `inputs` are files and folders, and nothing of theirs is ever replaced. Enter `whole` or
    `growing` before the work begins: that is when a path is refused.
    """

    path: Path
    writer: str  # as the user knows it, such as "`chesseval match`"
    is_own: Callable[[Path], bool]
    inputs: Sequence[Path] = ()
    force: bool = False

    @contextmanager
    def whole(self) -> Iterator[BinaryIO]:
        """What is written takes the path's place if the block ends well, and is dropped if not."""
        if stream := self._check_and_open_stream():
            with stream:
                yield stream
            return
        target = self.path.resolve()
        with partial_path(target.parent) as draft:
            with self._create(draft) as file:
                yield file
            self._replace(target, draft)

    @contextmanager
    def growing(self, announce: Callable[[Path], object]) -> Iterator[BinaryIO]:
        """For work whose beginning is worth keeping, however the process ends.

        A new file is written in place. An old one stands until the block ends well, and `announce`
        is told where the new one grows meanwhile.
        """
        if stream := self._check_and_open_stream():
            with stream:
                yield stream
            return
        target = self.path.resolve()
        draft = _unused_name(target, "unfinished") if target.exists() else target
        file = self._create(draft)
        try:
            with file:
                if draft != target:
                    announce(draft)
                yield file
        except BaseException:
            if _is_empty_file(draft):
                draft.unlink()
            raise
        if draft != target:
            self._replace(target, draft)

    def _check_and_open_stream(self) -> BinaryIO | None:
        """Pipes, devices and open descriptors are written to, and never replaced."""
        try:
            with suppress(FileNotFoundError):
                self.path.stat()
            if (descriptor := _descriptor(self.path)) is not None:
                self._refuse_inputs(self.inputs)
                # Opening /dev/stdout anew would empty a file that the shell appends it to.
                return os.fdopen(os.dup(descriptor), "wb")
            if self.path.is_char_device() or self.path.is_fifo():
                return self.path.open("wb")
            self._check()
            self.path.resolve().parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._cannot_write(error) from error
        return None

    def _check(self) -> None:
        if not self.path.exists():
            return
        if not self.path.is_file():
            kind = "a folder" if self.path.is_dir() else "not a file"
            raise ChessevalError(f"{self.path} is {kind}: name a file to write")
        is_own = self.is_own(self.path)
        # Earlier output may be kept in an input's folder, and is no part of that input.
        self._refuse_inputs(each for each in self.inputs if not (is_own and each.is_dir()))
        if self.force:
            return
        advice = "choose another name, or replace it with --force (force=True in Python)"
        if not is_own and not _is_empty_file(self.path):
            raise ChessevalError(
                f"{self.path} exists, and {self.writer} did not write all of it: {advice}"
            )
        if not self.path.stat().st_mode & _ANYONE_WRITES:
            raise ChessevalError(f"{self.path} is read-only: {advice}")

    def _refuse_inputs(self, inputs: Iterable[Path]) -> None:
        for each in inputs:
            files = each.rglob("*") if each.is_dir() else [each]
            if any(file.is_file() and file.samefile(self.path) for file in files):
                what = f"part of {each}" if each.is_dir() else each
                raise ChessevalError(
                    f"writing to {self.path} would overwrite {what}, which {self.writer} reads: "
                    "choose another name"
                )

    def _create(self, draft: Path) -> BinaryIO:
        try:
            return draft.open("xb")
        except OSError as error:
            raise self._cannot_write(error) from error

    def _replace(self, target: Path, draft: Path) -> None:
        try:
            self._check()  # Again, since the work may have taken hours.
        except ChessevalError as error:
            kept = draft.rename(_unused_name(target, "new"))
            raise ChessevalError(
                f"{self.path} was changed meanwhile, so it stays. The result is in {kept}."
            ) from error
        move_into_place(draft, target)

    def _cannot_write(self, error: OSError) -> ChessevalError:
        return ChessevalError(f"cannot write to {self.path}: {error.strerror}")


def _descriptor(path: Path) -> int | None:
    """The open file of this process that a path such as /dev/stdout stands for."""
    while path.parent.resolve() != _DESCRIPTORS.resolve():
        if not path.is_symlink():
            return None
        path = path.parent / path.readlink()
    return int(path.name) if path.name.isdecimal() else None


def _is_empty_file(path: Path) -> bool:
    return path.is_file() and not path.stat().st_size


def _unused_name(path: Path, word: str) -> Path:
    """games.WORD.pgn, or else games.WORD2.pgn, and so on."""
    labels = (f"{word}{number if number > 1 else ''}" for number in count(1))
    names = (path.with_name(f"{path.stem}.{label}{path.suffix}") for label in labels)
    return next(name for name in names if not os.path.lexists(name))
