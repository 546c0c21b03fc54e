"""What a notebook shows: its scale, sentences, tables and figures, each also saved as a file."""

from collections.abc import Iterable
from html import escape
from typing import Any

import pandas as pd
import seaborn as sns
from IPython.display import HTML, Markdown, display
from matplotlib.figure import Figure

from chesseval.errors import ChessevalError
from chesseval.report.pages.formats import as_csv, as_html, as_latex
from chesseval.report.pages.layout import lay_out, make_narrow, working_copy
from chesseval.report.pages.marks import key_to_bounds, mark_cut_intervals
from chesseval.report.pages.meanings import meanings
from chesseval.report.pages.scale import describe_scale
from chesseval.report.pages.svg import as_svg
from chesseval.study.study import Study

_THEME = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "figure.constrained_layout.use": True,
    "grid.color": "0.92",
    "legend.frameon": False,
    "svg.hashsalt": "chesseval",  # The same figure gives the same bytes.
    "text.hinting": "none",  # Texts are measured as wide as they are in an SVG.
    "text.parse_math": False,
}


def say(markdown: str) -> None:
    """Shows a sentence that was computed from the results."""
    display(Markdown(markdown))


def listed(words: Iterable[str], last: str = "and") -> str:
    *most, final = words
    return f"{', '.join(most)} {last} {final}" if most else final


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


class Page:
    """The report of a study that has a `name`. Its tables and figures go to a folder of that name.

    It opens with the run's scale. `about` says what was trained and played, in place of the
    sentence on the dissertation's networks. Without `scale` there is no such opening.
    """

    def __init__(self, study: Study, about: str | None = None, *, scale: bool = True) -> None:
        if study.name is None:
            raise ChessevalError("a page needs a study with a name: Study(name=...)")
        self.name, self.study = study.name, study
        self.folder = study.reports / self.name
        self.folder.mkdir(parents=True, exist_ok=True)
        sns.set_theme("notebook", "whitegrid", "colorblind", font_scale=0.85, rc=_THEME)
        self._explained: dict[str, str] = {}
        if scale:
            self._show(f'<aside class="scale">{describe_scale(study, about)}</aside>')

    def table(self, table: pd.DataFrame, name: str, *, caption: str, folded: bool = False) -> None:
        """Shows a table and saves it as CSV and LaTeX. One without rows is left out."""
        if table.empty:
            return
        table = table.reset_index(drop=not any(table.index.names))
        files = [
            self._save(f"{name}.csv", as_csv(table)),
            self._save(f"{name}.tex", as_latex(table)),
        ]
        grid = f'<div class="table">{as_html(table)}</div>'
        if folded:
            html = f"<details><summary>{escape(caption)}</summary>{grid}</details>"
        else:
            html = f'<p class="caption">{escape(caption)}</p>{grid}'
        self._show(html, files=files)

    def figure(self, figure: Figure, name: str, *, caption: str) -> None:
        """Shows a figure and saves it as SVG and PDF, and as a narrow SVG for phones."""
        figure = working_copy(figure)
        mark_cut_intervals(figure)
        lay_out(figure)
        svg = as_svg(figure)
        figure.savefig(self.folder / f"{name}.pdf", metadata={"CreationDate": None})
        files = [self._save(f"{name}.svg", svg), f"{self.name}/{name}.pdf"]
        make_narrow(figure)
        narrow = self._save(f"{name}.narrow.svg", as_svg(figure))
        self._draw(svg, caption + key_to_bounds(figure), files, narrow=narrow)

    def drawing(self, svg: str, *, caption: str, files: Iterable[str] = ()) -> None:
        self._draw(svg, caption, files)

    def html(self, markup: str, *, caption: str) -> None:
        self._show(f'<p class="caption">{escape(caption)}</p>{markup}')

    def _draw(self, svg: str, caption: str, files: Iterable[str], **notes: str) -> None:
        image = {"image/svg+xml": svg[svg.index("<svg") :], "text/plain": caption}
        display(image, raw=True, metadata=notes)
        self._show(f'<p class="caption">{escape(caption)}</p>', files=list(files))

    def _show(self, html: str, **notes: Any) -> None:
        """The notebook keeps the meanings of names, so its page can be made without the study."""
        new = {
            n: text for n, text in meanings(self.study).items() if self._explained.get(n) != text
        }
        self._explained |= new
        display(HTML(html), metadata=notes | ({"meanings": new} if new else {}))

    def _save(self, name: str, text: str) -> str:
        (self.folder / name).write_text(text, encoding="utf-8")
        return f"{self.name}/{name}"
