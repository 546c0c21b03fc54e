"""A figure as SVG, at half the size that matplotlib writes: a published run holds hundreds."""

import io
import re
import zlib

import matplotlib as mpl
from matplotlib.figure import Figure

# Text cannot hold "<", so whatever begins with it is a tag.
_TAG = re.compile(r"<\w[^>]*>")
_IDLE = re.compile(r'(?<=<g) id="\w[\w.]*_\d+"| transform="rotate\(-0 [^"]*"')
_PLACE = re.compile(r' (?:d|x|y)="[^"]*"')
_LOOK = re.compile(r'(?: clip-path="([^"]*)")? style="([^"]*)"')
_FIRST_RULE = '<style type="text/css">'


def as_svg(figure: Figure) -> str:
    svg = io.StringIO()
    unsigned = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    with mpl.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg, format="svg", metadata=unsigned)
    return compact(svg.getvalue())


def compact(svg: str) -> str:
    """Rounds places to a hundredth of a point, and states each style once."""
    names: dict[str, str] = {}

    def as_class(look: re.Match[str]) -> str:
        clip, style = look.groups()
        rule = f"{style}; clip-path: {clip}" if clip else style
        # Named by its content, so that figures which are pasted into one page do not clash.
        names[rule] = f"s{zlib.crc32(rule.encode()):x}"
        return f' class="{names[rule]}"'

    def shortened(tag: re.Match[str]) -> str:
        return _LOOK.sub(as_class, _PLACE.sub(_rounded, _IDLE.sub("", tag[0])))

    svg = _TAG.sub(shortened, re.sub(r">\n *<", "><", svg[svg.index("<svg") :]))
    rules = "".join(f".{name}{{{rule}}}" for rule, name in names.items())
    return svg.replace(_FIRST_RULE, _FIRST_RULE + rules, 1)


def _rounded(place: re.Match[str]) -> str:
    text = re.sub(r"\d+\.\d{3,}", lambda number: f"{float(number[0]):.2f}", place[0])
    return re.sub(r"\s*([MLQCz])\s*", r"\1", text)
