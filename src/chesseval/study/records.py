"""A page's records: the tables that it computed, from which it can be shown again."""

import io
import json
import lzma
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self, TypeAlias

import pandas as pd

from chesseval.errors import ChessevalError
from chesseval.study.columns import LABEL_TYPES, RECORD_COLUMNS

FORMAT_VERSION = 2
RECEIPTS, MANIFEST = "receipts.json", "records.json"
BULK = ("games.csv", "games.pgn", RECEIPTS)  # A published run keeps these packed.

Row: TypeAlias = dict[str, Any]


@dataclass
class Records:
    """Rows are found by their labels. A column that a table lacks counts as empty."""

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    asked: dict[str, Any] = field(default_factory=dict)  # by table: its function and arguments
    receipts: dict[str, Any] = field(default_factory=dict)  # by key

    @classmethod
    def read(cls, folder: Path) -> Self:
        manifest = read_manifest(folder)
        try:
            asked = dict(manifest["tables"].items())
        except (KeyError, AttributeError) as error:
            raise ChessevalError(f"{folder / MANIFEST} does not list its tables") from error
        tables = {name: read_table(folder, name) for name in asked.keys() - {"games"}}
        tables |= {"games": read_games(folder)} if "games" in asked else {}
        return cls(tables, {n: each for n, each in asked.items() if each}, read_receipts(folder))

    def find(self, name: str, labels: Row) -> pd.DataFrame:
        table = self.tables.get(name, pd.DataFrame())
        return table[_labelled(table, labels)]

    def add(self, name: str, parts: Sequence[tuple[Row, pd.DataFrame]]) -> None:
        """Each part's rows replace those with its labels. They come out as they would be read."""
        kept = self.tables.get(name, pd.DataFrame())
        for labels, _ in parts:
            kept = kept[~_labelled(kept, labels)]
        new = [rows.assign(**labels)[[*{**labels, **rows}]] for labels, rows in parts]
        self.tables[name] = stacked(name, [kept, as_read(name, stacked(name, new))])

    def write(self, folder: Path, names: Iterable[str] | None = None) -> None:
        """`names` are the tables that have changed."""
        folder.mkdir(parents=True, exist_ok=True)
        for name in self.tables if names is None else names:
            if name == "games":
                _write_games(folder, self.tables[name])
            else:
                self.tables[name].to_csv(folder / f"{name}.csv", index=False)
        for file in (folder / RECEIPTS, packed(folder / RECEIPTS)):
            file.unlink(missing_ok=True)
        if self.receipts:
            (folder / RECEIPTS).write_text(json.dumps(self.receipts) + "\n")
        listed = {name: self.asked.get(name) for name in sorted(self.tables)}
        manifest = {"version": FORMAT_VERSION, "tables": listed}
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n")


def records_folder(reports: Path, page: str) -> Path:
    """The stages that only feed the chapters have nothing else in their folders."""
    return reports / page / ("" if re.fullmatch(r"(train|play)\d|ladder", page) else "records")


def stacked(name: str, parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """One below the other. Without any rows, it still has the columns of its kind."""
    types = RECORD_COLUMNS.get(name, {})
    parts = list(parts)
    if filled := [part for part in parts if len(part)]:
        table = pd.concat(filled, ignore_index=True)
    else:
        columns = [*types, *(column for part in parts for column in part)] or ["variant", "seed"]
        table = pd.DataFrame(columns=list(dict.fromkeys(columns)))
    return table.astype({column: types[column] for column in table if column in types})


def as_read(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """So that a page is the same whether it was computed or read."""
    return _parsed(name, io.StringIO(table.to_csv(index=False)))


def stored(file: Path) -> Path:
    """The file, or else its packed copy."""
    return packed(file) if packed(file).exists() and not file.exists() else file


def packed(file: Path) -> Path:
    return file.with_name(f"{file.name}.xz")


def unpacked(file: Path) -> Path:
    return file.with_name(file.name.removesuffix(".xz"))


def read_bytes(file: Path) -> bytes:
    found = stored(file)
    return found.read_bytes() if found == file else lzma.decompress(found.read_bytes())


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest = dict(json.loads((folder / MANIFEST).read_bytes()))
        is_newer = manifest["version"] > FORMAT_VERSION
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise ChessevalError(f"cannot read the records in {folder}: {error}") from error
    if is_newer:
        raise ChessevalError(
            f"the records in {folder} have format version {manifest['version']}, and this "
            f"chesseval reads up to version {FORMAT_VERSION}: upgrade chesseval"
        )
    return manifest


def read_table(folder: Path, name: str) -> pd.DataFrame:
    read_manifest(folder)
    try:
        return _parsed(name, stored(folder / f"{name}.csv"))
    except (OSError, EOFError, TypeError, ValueError, lzma.LZMAError) as error:
        raise ChessevalError(f"cannot read the records in {folder}: {error}") from error


def read_receipts(folder: Path) -> dict[str, Any]:
    file = folder / RECEIPTS
    try:
        return dict(json.loads(read_bytes(file)).items()) if stored(file).exists() else {}
    except (OSError, EOFError, AttributeError, ValueError, lzma.LZMAError) as error:
        raise ChessevalError(f"cannot read {file}: {error}") from error


def read_games(folder: Path) -> pd.DataFrame:
    """With the column `pgn`."""
    games = read_table(folder, "games")
    try:
        pgn = io.TextIOWrapper(io.BytesIO(read_bytes(folder / "games.pgn")), "utf-8").read()
    except (OSError, EOFError, UnicodeError, lzma.LZMAError) as error:
        raise ChessevalError(f"cannot read the games in {folder}: {error}") from error
    texts = re.split(r"(?m)^(?=\[Event )", pgn)[1:]
    if len(texts) != len(games):
        raise ChessevalError(f"{folder}: games.pgn has {len(texts)} games, not {len(games)}")
    return games.assign(pgn=pd.Series(texts, dtype="str"))


def _write_games(folder: Path, games: pd.DataFrame) -> None:
    games.drop(columns="pgn", errors="ignore").to_csv(folder / "games.csv", index=False)
    (folder / "games.pgn").write_text("".join(games.get("pgn", [])), encoding="utf-8")
    for name in ("games.csv", "games.pgn"):
        packed(folder / name).unlink(missing_ok=True)


def _parsed(name: str, source: Path | io.StringIO) -> pd.DataFrame:
    try:
        return pd.read_csv(
            source,
            dtype=LABEL_TYPES | RECORD_COLUMNS.get(name, {}),
            keep_default_na=False,  # A variant may be called "null".
            na_values=[""],
        )
    except pd.errors.EmptyDataError:
        return pd.DataFrame()


def _labelled(table: pd.DataFrame, labels: Row) -> "pd.Series[bool]":
    chosen = pd.Series(True, index=table.index)
    for column, value in labels.items():
        if column not in table:
            chosen &= value is None
        else:
            chosen &= table[column].isna() if value is None else table[column].isin([value])
    return chosen
