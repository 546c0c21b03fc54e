"""Where games come from: files, folders, globs, standard input and addresses."""

import glob
import hashlib
import io
import os
import re
import sys
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, cast
from urllib.parse import unquote

from chesseval.data.compression import as_stream, chunks_of, is_game_file
from chesseval.data.copies import needless_copies
from chesseval.errors import ChessevalError
from chesseval.runs.files import move_into_place, partial_path
from chesseval.runs.progress import with_progress

STANDARD_INPUT = "-"

Source = Path | str  # a string is an address, or STANDARD_INPUT


def find_sources(given: Sequence[str | Path]) -> list[Source]:
    """Each file once, however often it is named, and whether or not it is also there packed."""
    return _each_once(list_sources(given))


def list_sources(given: Sequence[str | Path]) -> list[Source]:
    """Expands folders and globs, so that a wrong name is refused before anything is read."""
    if not given:
        raise ChessevalError("no source of games was given")
    found: list[Source] = []
    for source in [given] if isinstance(given, str) else given:  # A string is a sequence too.
        if isinstance(source, str) and re.match(r"-$|https?://", source, re.IGNORECASE):
            found.append(source)
            continue
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for an unknown user)
        if source != "" and path.exists():
            found += _files_in(path) if path.is_dir() else [path]
        else:
            matches = map(Path, sorted(glob.glob(str(source and path), recursive=True)))  # noqa: PTH207
            files = [file for match in matches for file in _matched(match)]
            if not files:
                raise ChessevalError(f"no such file or folder: {source}")
            found += files
    return found


def _each_once(sources: list[Source]) -> list[Source]:
    by_place: dict[Source, Source] = {}
    for source in sources:
        by_place.setdefault(
            os.path.realpath(source) if isinstance(source, Path) else source, source
        )
    files = [
        source for source in by_place.values() if isinstance(source, Path) and source.is_file()
    ]
    needless = needless_copies(files)
    return [source for source in by_place.values() if source not in needless]


def _files_in(folder: Path) -> list[Path]:
    if files := _matched(folder):
        return files
    raise ChessevalError(f"the folder {folder} holds no .pgn or .epd file, compressed or not")


def _matched(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    named = (file for file in path.rglob("*") if is_game_file(str(file.relative_to(path))))
    return sorted(file for file in named if not file.is_dir())


def name_of(source: Source) -> str:
    """The file's name, without its folder or the rest of its address."""
    if isinstance(source, Path):
        return source.name
    if source == STANDARD_INPUT:
        return "standard input"
    return unquote(re.split(r"[?#]", source)[0].rstrip("/").rpartition("/")[2].rpartition("@")[2])


@dataclass
class OpenSource:
    stream: IO[bytes]
    sha256: str | None = None  # set on closing, unless a stream was left before its end


@contextmanager
def open_source(source: Source, downloads: Path | None = None) -> Iterator[OpenSource]:
    """Opens a source, and shows the progress of reading it.

    With a `downloads` folder, a download that was read to its end without error is kept there
    and used the next time.
    """
    name, keep_as = name_of(source), None
    if downloads and isinstance(source, str) and source != STANDARD_INPUT:
        address = hashlib.sha256(os.fsencode(source)).hexdigest()[:12]
        keep_as = downloads / f"{address}-{re.sub(r'[^A-Za-z0-9._-]', '_', name)[-100:]}"
        if keep_as.is_file():
            source, keep_as = keep_as, None

    with ExitStack() as stack:
        chunks = stack.enter_context(closing(_chunks(source)))
        if keep_as:
            partial = stack.enter_context(partial_path(keep_as.parent))
            copy = stack.enter_context(partial.open("wb"))
        digest, is_whole = hashlib.sha256(), False

        def watched() -> Iterator[bytes]:
            nonlocal is_whole
            for chunk in chunks:
                digest.update(chunk)
                if keep_as:
                    copy.write(chunk)
                yield chunk
            is_whole = True

        opened = OpenSource(as_stream(watched()))
        yield opened
        if isinstance(source, Path) and source.is_file():
            for _ in chunks_of(opened.stream):  # Only to finish the checksum.
                pass
        if is_whole:
            opened.sha256 = digest.hexdigest()
            if keep_as:
                copy.close()
                move_into_place(partial, keep_as)


def _chunks(source: Source) -> Generator[bytes]:
    if isinstance(source, Path):
        try:
            with source.open("rb") as file:
                yield from with_progress(source.name, chunks_of(file), source.stat().st_size)
        except OSError as error:
            raise ChessevalError(f"cannot read {source}: {error.strerror}") from error
    elif source == STANDARD_INPUT:
        # `read` waits for a whole chunk in C, where it can miss a Ctrl-C.
        chunks = iter(cast(io.BufferedReader, sys.stdin.buffer).read1, b"")
        yield from with_progress(name_of(source), chunks, None)
    else:
        from chesseval.data.downloads import download  # requests is slow to import

        yield from download(source, name_of(source))
