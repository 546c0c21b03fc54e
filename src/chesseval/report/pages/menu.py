"""Which pages a run has, and so what its menu lists and where a link may lead."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from chesseval.study.choosing import selected
from chesseval.study.params import CHAPTERS
from chesseval.study.sections import section_of_page
from chesseval.study.variants import BASELINE, SHIPPED
from chesseval.study.workspace import Workspace

_FURTHER = "Further questions"
_BEHIND = "Training and matches"
_GROUPS: dict[str, dict[str, str]] = {
    "The dissertation": {
        "index": "Findings",
        "data": "The games",
        "ladder": "The rating scale",
        "chapter2": "2 · The baseline",
        "chapter3": "3 · Inputs and data",
        "chapter4": "4 · Anatomy",
        "chapter5": "5 · Fitting",
        "chapter6": "6 · Conclusion",
        "appendix": "Appendix",
        "audit": "Audit",
    },
    "Companions": {
        "regression": "Regression",
        "texel": "Texel tuning",
        "alphavile": "AlphaVile",
        "triplets": "Move triplets",
        "comparison": "All compared",
    },
    _FURTHER: {"beyond": "Beyond", "champion": "The champion"},
    _BEHIND: {
        f"{stage}{chapter}": f"{label}, chapter {chapter}"
        for chapter in CHAPTERS
        for stage, label in (("train", "Training"), ("play", "Matches"))
    },
}
_USUAL = {page: label for group in _GROUPS.values() for page, label in group.items()}


@dataclass(frozen=True)
class Site:
    """The pages that lie together in a folder.

    Attributes:
        profile: None for the front page, which belongs to no run.
        pages: the names of those that the folder has, or will have once the run is finished.
        has_front: whether the folder above has the front page.
        runs: for the front page, the pages of each run below it.
    """

    folder: Path
    profile: str | None
    pages: Sequence[str] = ()
    has_front: bool = False
    runs: dict[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def planned(cls, study: Workspace) -> "Site":
        """All that `dvc repro` makes at this profile, less what the profile leaves out."""
        pages = [*_USUAL, *study.params.studies, *study.params.experiments]
        return cls(study.reports, study.profile, [p for p in pages if has_results(study, p)])

    @property
    def menu(self) -> dict[str, dict[str, str]]:
        """Under each heading, labels by address."""
        if self.profile is None:
            return {
                f"Profile {run}": {f"{run}/{to}": label for to, label in _reading(pages).items()}
                for run, pages in self.runs.items()
            }
        return _menu(self.pages)

    def neighbours(self, page: str) -> dict[str, tuple[str, str]]:
        """The address and label of the `prev` and `next` pages in reading order, if any."""
        found = {}
        for first, second in pairwise(_reading(self.pages).items()):
            if second[0] == f"{page}.html":
                found["prev"] = first
            if first[0] == f"{page}.html":
                found["next"] = second
        return found

    def lacks(self, address: str) -> bool:
        """Whether a link leads to a usual part of a run that this run is without."""
        file = address.partition("#")[0]
        page = "chapter6" if file == "results.csv" else file.removesuffix(".html")
        return page != file and page in _USUAL and page not in self.pages


def has_results(study: Workspace, page: str) -> bool:
    """Whether the profile runs anything that the page is about."""
    if section := section_of(study, page):
        return study.runs(section) and study.scale.chooses(page, section)
    run = set(study.params.selected(study.profile))
    if page in ("index", "chapter6", "appendix"):
        return bool(run)
    if not (chapter := chapter_of(page)):
        return True
    own = set(study.variants(chapter)) - {BASELINE}
    return bool(own or (chapter == 2 and selected(study, [BASELINE, "material", *SHIPPED], None)))


def section_of(study: Workspace, page: str) -> str | None:
    """The experiment or companion study that the page belongs to."""
    return page if page in study.params.experiments else section_of_page(page)


def chapter_of(page: str) -> int | None:
    """The chapter of variants whose networks the page trains, plays or discusses."""
    return next((n for n in CHAPTERS if page in (f"train{n}", f"play{n}", f"chapter{n}")), None)


def notebook_of(page: str) -> tuple[str, dict[str, int]]:
    """Its notebook's name and parameters: `train` and `play` serve several chapters."""
    chapter = chapter_of(page)
    if chapter and page != f"chapter{chapter}":
        return page.removesuffix(str(chapter)), {"chapter": chapter}
    return page, {}


def heading_of(page: str, written: str) -> str:
    _, parameters = notebook_of(page)
    return f"{written}, chapter {parameters['chapter']}" if parameters else written


def _menu(pages: Sequence[str]) -> dict[str, dict[str, str]]:
    own = {page: page[0].upper() + page[1:].replace("_", " ") for page in pages}
    groups = _GROUPS | {_FURTHER: _GROUPS[_FURTHER] | {p: own[p] for p in own if p not in _USUAL}}
    menu = {
        heading: {f"{page}.html": label for page, label in group.items() if page in pages}
        for heading, group in groups.items()
    }
    return {heading: links for heading, links in menu.items() if links}


def _reading(pages: Sequence[str]) -> dict[str, str]:
    groups = (links for heading, links in _menu(pages).items() if heading != _BEHIND)
    return {address: label for links in groups for address, label in links.items()}
