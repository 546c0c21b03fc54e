"""Which records a page may read in place of doing the work, and where its own are written."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from chesseval.errors import ChessevalError
from chesseval.study.former_records import upgrade
from chesseval.study.records import (
    FORMAT_VERSION,
    MANIFEST,
    Records,
    Row,
    read_manifest,
    records_folder,
)
from chesseval.study.workspace import Workspace


class Recording:
    def __init__(self, study: Workspace, page: str | None, builds_on: Sequence[str]) -> None:
        self._study, self._page, self._builds_on = study, page, builds_on

    @cached_property
    def own(self) -> Records:
        """While work is done, the page's earlier records are never read: they may be stale."""
        study, page = self._study, self._page
        if not (study.only_reads and page):
            return Records()
        records = self._read(page, study.saved or records_folder(study.run, page), needed=False)
        self._write(records)
        return records

    @cached_property
    def given(self) -> list[Records]:
        """The first that has an answer gives it."""
        study = self._study
        if study.source is None:
            return []
        others = [self._read(page, records_folder(study.run, page)) for page in self._builds_on]
        return [self.own, *others] if study.only_reads else others

    def holder(self, table: str, labels: Row, asked: Any = None) -> Records | None:
        """The given records that have such rows, from the function and arguments `asked`."""
        for records in self.given:
            if table not in records.tables or (labels and not len(records.find(table, labels))):
                continue
            # Version 1 did not note what was asked, so its tables answer the first to ask.
            if asked and table not in records.asked:
                records.asked[table] = asked
                if records is self.own:
                    self._write(records)
            if records.asked.get(table) == asked:
                return records
        return None

    def add(self, table: str, parts: Sequence[tuple[Row, pd.DataFrame]], asked: Any = None) -> None:
        if self.own.asked.get(table) != asked:
            self.own.tables.pop(table, None)
            self.own.asked[table] = asked
        self.own.add(table, parts)
        self._write(self.own, [table])

    def require_work_allowed(self, lacking: str) -> None:
        if self._study.only_reads:
            raise ChessevalError(
                f"the records in {self._study.source} lack {lacking}. To compute it, run without "
                "records."
            )

    def _read(self, page: str, folder: Path, *, needed: bool = True) -> Records:
        if not needed and not (folder / MANIFEST).exists():  # It asked for nothing of its own.
            return Records()
        if read_manifest(folder)["version"] < FORMAT_VERSION:
            return upgrade(self._study, page, folder)
        return Records.read(folder)

    def _write(self, records: Records, tables: Sequence[str] | None = None) -> None:
        study = self._study
        is_the_source = study.only_reads and study.run.resolve() == study.reports.resolve()
        if self._page and records.tables and not is_the_source:
            records.write(records_folder(study.reports, self._page), tables)
