"""Names on a page that show their meaning when they are tapped, with no script."""

import re
from collections.abc import Mapping
from html import escape, unescape

_TABLE_CELL = re.compile(r'(<td[^>]*\bcol(\d+)"[^>]*>(?:<span[^>]*>)?)([^<]*[A-Za-z][^<]*)')
_TABLE_HEADING = re.compile(r'<th[^>]*\bcol(\d+)"[^>]*>([^<]*)')
_NAMING = {"variant", "first", "second", "like", "player", "network", "comparison", "match"}
_FIGURE_TEXT = re.compile(r"<text[^>]*>([^<]+)")
_QUOTED = re.compile(r"`([^`]*)`")
_BETWEEN_NAMES = re.compile(r"(, | − | v |: )")


def with_their_punctuation(html: str) -> str:
    """A browser would break the line between a name's button and the comma after it."""
    punctuated = r'<button class="name"(?:(?!</button>).)*</button>[,.;:)]'
    return re.sub(punctuated, r'<span class="word">\g<0></span>', html)


class Glossary:
    """`meanings` are plain text, with other names between backticks."""

    def __init__(self, meanings: Mapping[str, str]) -> None:
        self._meanings = meanings
        self._ids: dict[str, str] = {}

    def button(self, name: str, html: str) -> str:
        """`html`, which opens the meaning of `name` if it has one."""
        if name not in self._meanings:
            return html
        target = self._ids.setdefault(name, f"meaning-{len(self._ids) + 1}")
        return f'<button class="name" popovertarget="{target}">{html}</button>'

    def in_tables(self, html: str) -> str:
        """A name that is a plain word, such as `quiet`, counts only in a column of names."""
        naming = {place for place, text in _TABLE_HEADING.findall(html) if text in _NAMING}

        def marked(cell: re.Match[str]) -> str:
            start, place, text = cell.groups()
            return start + "".join(
                part
                if part.isalpha() and place not in naming
                else self.button(unescape(part), part)
                for part in _BETWEEN_NAMES.split(text)
            )

        return with_their_punctuation(_TABLE_CELL.sub(marked, html))

    def of_figure(self, svg: str) -> dict[str, str]:
        """As HTML, the meaning of each name that is drawn."""
        texts = map(unescape, _FIGURE_TEXT.findall(svg))
        return self._explained([part for text in texts for part in _BETWEEN_NAMES.split(text)])

    def used(self) -> list[tuple[str, dict[str, str]]]:
        """Each button's target: the meaning of its name, and of any name that this rests on."""
        return [(target, self._explained([name])) for name, target in self._ids.items()]

    def _explained(self, names: list[str]) -> dict[str, str]:
        known = [name for name in names if name in self._meanings]
        further = [each for name in known for each in _QUOTED.findall(self._meanings[name])]
        return {
            name: _QUOTED.sub(r"<code>\1</code>", escape(self._meanings[name]))
            for name in (*known, *further)
            if name in self._meanings
        }
