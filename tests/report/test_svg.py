import io
from base64 import b64decode

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import imread
from report.browser import DESKTOP

from chesseval.report.pages.svg import as_svg

AWKWARD = 'M 1.23456 style="z" x="0.98765" <g id="a_1">'


def busy_figure():
    figure, random = Figure(figsize=(8, 3)), np.random.default_rng(0)
    lines, cells, image = figure.subplots(1, 3)
    lines.errorbar(range(9), random.normal(size=9), 0.5, fmt="o--", label="seeds")
    lines.scatter(*random.normal(3, 3, (2, 99)), s=random.uniform(5, 90, 99), alpha=0.5)
    lines.bar([1, 2], [2, 1], hatch="//")
    lines.set(xlim=(0, 5), ylim=(-2, 4), ylabel="Elo")  # Whatever lies beyond is clipped.
    lines.legend()
    cells.pcolormesh(random.random((8, 8)))
    image.imshow(random.random((8, 8)), interpolation="none")
    figure.suptitle(AWKWARD)
    return figure


def pixels(tab, file, svg):
    file.write_text(svg)
    tab.resize(DESKTOP)
    tab.open(file)
    return imread(io.BytesIO(b64decode(tab.send("Page.captureScreenshot")["data"])))


def test_a_browser_draws_it_as_it_draws_matplotlibs_own(tab, tmp_path):
    plain, ours = io.StringIO(), as_svg(busy_figure())
    with mpl.rc_context({"svg.fonttype": "none"}):
        busy_figure().savefig(plain, format="svg")
    expected = pixels(tab, tmp_path / "plain.svg", plain.getvalue())
    assert expected.std() > 0.1
    assert np.abs(pixels(tab, tmp_path / "ours.svg", ours) - expected).max() < 0.3
    assert len(ours) < 0.65 * len(plain.getvalue())


def test_text_that_looks_like_markup_is_left_alone():
    assert AWKWARD.replace("<", "&lt;").replace(">", "&gt;") in as_svg(busy_figure())
