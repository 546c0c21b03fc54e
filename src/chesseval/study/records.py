"""The tables that stages hand to each other. The reports need nothing else."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import pandas as pd

from chesseval.errors import ChessevalError
from chesseval.study.columns import RECORD_COLUMNS

FORMAT_VERSION = 1
RECEIPTS = "receipts.json"
_MANIFEST = "records.json"
_TABLES = ("networks", "curves", "layers")


@dataclass(frozen=True)
class Trainings:
    networks: pd.DataFrame  # a row to a variant and seed, controls included
    curves: pd.DataFrame  # a row to an epoch
    layers: pd.DataFrame  # a row to a layer of each variant
    receipts: dict[str, Any] = field(default_factory=dict)  # by key

    @classmethod
    def from_rows(cls, **rows: list[dict[str, Any]]) -> Self:
        return cls(**{name: typed(name, pd.DataFrame(some)) for name, some in rows.items()})

    @classmethod
    def read(cls, folder: Path) -> Self:
        tables = {name: read_table(folder, name) for name in _TABLES}
        return cls(**tables, receipts=read_receipts(folder))

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        """Chapters share the baseline, which is kept once."""
        tables: list[list[pd.DataFrame]] = [[], [], []]
        seen: set[str] = set()
        for part in parts:
            for kept, table in zip(tables, part._tables().values(), strict=True):
                kept.append(table[~table["variant"].isin(seen)])
            seen |= set(part.networks["variant"])
        return cls(*(pd.concat(kept, ignore_index=True) for kept in tables))

    def write(self, folder: Path) -> None:
        write_tables(folder, **self._tables())
        (folder / RECEIPTS).unlink(missing_ok=True)
        if self.receipts:
            (folder / RECEIPTS).write_text(json.dumps(self.receipts) + "\n")

    def _tables(self) -> dict[str, pd.DataFrame]:
        return {name: getattr(self, name) for name in _TABLES}


def read_receipts(folder: Path) -> dict[str, Any]:
    file = folder / RECEIPTS
    try:
        return dict(json.loads(file.read_bytes()).items()) if file.exists() else {}
    except (OSError, AttributeError, ValueError) as error:
        raise ChessevalError(f"cannot read {file}: {error}") from error


def typed(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """The table with every column that its kind has, in order, and then any of the user's."""
    columns = RECORD_COLUMNS.get(name, {})
    extra = [column for column in table if column not in columns]
    return table.reindex(columns=[*columns, *extra]).astype(columns)


def write_tables(folder: Path, **tables: pd.DataFrame) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    (folder / _MANIFEST).write_text(json.dumps({"version": FORMAT_VERSION}))


def read_table(folder: Path, name: str) -> pd.DataFrame:
    try:
        if (version := json.loads((folder / _MANIFEST).read_bytes())["version"]) > FORMAT_VERSION:
            raise ChessevalError(
                f"the records in {folder} have format version {version}, and this chesseval "
                f"reads up to version {FORMAT_VERSION}: upgrade chesseval"
            )
        table = pd.read_csv(
            folder / f"{name}.csv",
            dtype=RECORD_COLUMNS.get(name, {"variant": "str"}),
            keep_default_na=False,  # A variant may be called "null".
            na_values=[""],
        )
        return typed(name, table)
    except (OSError, KeyError, TypeError, ValueError) as error:
        raise ChessevalError(f"cannot read the records in {folder}: {error}") from error
