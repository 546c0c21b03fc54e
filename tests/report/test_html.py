import re
import shutil

import nbformat
import pandas as pd
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from report.browser import PHONE
from ruamel.yaml import YAML

from chesseval.report.pages.formats import as_html
from chesseval.report.pages.html import render
from chesseval.report.pages.menu import Site
from chesseval.report.pages.rendering import render_front, render_run
from chesseval.study.workspace import TEMPLATE, Workspace


def shown(kind, data, **notes):
    return new_output("display_data", {kind: data}, metadata=notes)


def notebook(*cells):
    """A text is a cell of Markdown, and a list holds the outputs of a cell of code."""
    return new_notebook(
        cells=[
            new_markdown_cell(cell) if isinstance(cell, str) else new_code_cell("x", outputs=cell)
            for cell in cells
        ]
    )


def page(*cells, name="index"):
    return BeautifulSoup(render(notebook(*cells), name, Site(TEMPLATE, "p")), "html.parser")


def write_run(folder, **notebooks):
    folder.mkdir(parents=True)
    outs = [{"path": f"reports/{folder.name}/{name}.ipynb"} for name in notebooks]
    YAML().dump({"stages": {"all": {"outs": outs}}}, folder / "dvc.lock")
    for name, each in notebooks.items():
        nbformat.write(each, folder / f"{name}.ipynb")


def links(file, within):
    return [a["href"] for a in BeautifulSoup(file.read_text(), "html.parser").select(f"{within} a")]


def test_a_saved_figure_is_linked_and_any_other_drawing_stays(tmp_path):
    saved, narrow, other = "<svg><text>−1 × é</text></svg>\n", "<svg><g/></svg>", "<svg><a/></svg>"
    outputs = [shown("image/svg+xml", saved, narrow="mine/b.svg"), shown("image/svg+xml", other)]
    write_run(run := tmp_path / "p", mine=notebook(outputs))
    (run / "mine").mkdir()
    (run / "mine/a#1.svg").write_text(f'<?xml version="1.0"?>\n{saved}')
    (run / "mine/b.svg").write_text(narrow)
    render_run(run, "p")
    linked = (run / "mine.html").read_text()
    assert 'src="mine/a%231.svg"' in linked and 'srcset="mine/b.svg"' in linked
    assert linked.count("base64") == 1


def test_a_published_run_links_to_the_pages_that_it_has_and_to_the_front_page(tmp_path):
    left_out = new_notebook(cells=[new_markdown_cell("# Texel", id="left-out")])
    text = "[a](ladder.html) [b](chapter2.html#Depth) [c](results.csv) [d](texel.html) [e](no.html)"
    run = tmp_path / "part"
    write_run(run, my_idea=notebook(text), ladder=notebook("# L"), texel=left_out)
    (run / "own.html").write_text("mine")
    nbformat.write(notebook(), run / "own.ipynb")
    render_run(run, "part")
    render_front(tmp_path)
    assert links(run / "my_idea.html", "#menu") == ["ladder.html", "my_idea.html"]
    assert links(run / "my_idea.html", "main") == ["ladder.html", "no.html"]  # A slip still shows.
    assert (run / "own.html").read_text() == "mine" and not (tmp_path / "index.html").exists()

    nbformat.write(notebook("# Front"), tmp_path / "index.ipynb")
    render_run(run, "part")
    render_front(tmp_path)
    assert links(run / "ladder.html", "header") == ["../index.html"]
    assert links(tmp_path / "index.html", "#menu") == ["part/ladder.html", "part/my_idea.html"]


def test_a_run_in_progress_lists_what_its_profile_will_make(tmp_path):
    shutil.copyfile(TEMPLATE / "params.yaml", tmp_path / "params.yaml")
    quick, full = (set(Site.planned(Workspace(p, root=tmp_path)).pages) for p in ("quick", "full"))
    assert {"chapter4", "train2", "texel", "champion"} <= quick
    assert full - quick == {"late_checkpoints", "scaling"} and not full & {"texel", "beyond"}


def test_pages_of_one_notebook_have_their_own_titles():
    titles = [page("# Training", name=name).title.text for name in ("train2", "train3")]
    assert titles == [f"Training, chapter {n} · p · chesseval" for n in (2, 3)]


def test_the_contents_lead_to_each_section_and_a_figure_to_its_code():
    caption = shown("text/html", "<p>Caption</p>", files=["index/a.svg"])
    soup = page("# T", "## Depth & `width`", [caption], [shown("text/markdown", "## Depth, width")])
    targets = [soup.find(id=a["href"][1:]) for a in soup.select("#on-this-page a")]
    assert [each.text for each in targets] == ["Depth & width", "Depth, width"]
    code = soup.find(id=soup.select_one(".tools a")["href"][1:])
    assert code.pre.text.strip() == "x" and code.find_next_sibling().p.text == "Caption"


def test_a_name_opens_its_meaning_wherever_it_stands_as_a_name():
    table = pd.DataFrame({"player": ["wide, seed 1", "a wide net"], "size": "wide"})
    outputs = [
        shown(
            "text/html", as_html(table), meanings={"wide": "As `x`, <b>", "x": "X", "unused": "U"}
        ),
        shown("image/svg+xml", "<svg><text x='1'>wide − other</text></svg>"),
        shown("text/html", "Caption", files=[]),
    ]
    soup = page("`wide`, `other`, wide and [`wide`](a.html)", outputs)
    (meaning,) = soup.select(".meaning")
    assert [each.text for each in meaning.dl] == ["wide", "As x, <b>", "x", "X"]
    buttons = soup.select(f"[popovertarget={meaning['id']}]")
    assert [each.find_parent(["p", "td"]).name for each in buttons] == ["p", "td"]
    assert [each.text for each in soup.select(".tools dt")] == ["wide", "x"]


def test_the_column_that_names_the_variant_is_the_one_kept_in_view():
    tables = {"table": ["2.1"], "variant": ["a"]}, {"claim": ["long " * 20], "elo": [1]}
    html = [f'<div class="table">{as_html(pd.DataFrame(each))}</div>' for each in tables]
    soup = page([shown("text/html", each) for each in html], "| x | y |\n|-|-|\n| 1 | 2 |")
    assert [cell.text for cell in soup.select("[data-kept]")] == ["variant", "a", "x", "1"]


def test_a_formula_can_break_only_between_its_terms():
    soup = page(r"$$E = (1 - p) x + \frac{a + b}{c}, \qquad h$$")
    terms = [re.sub(r"\s", "", each.text) for each in soup.select(".term")]
    assert terms == ["E", "=(1−p)x", "+a+bc,", "h"]


def test_on_a_phone_a_wide_table_keeps_its_names_and_a_tap_explains_one(tab, tmp_path):
    table = pd.DataFrame({"variant": ["wide"]} | {f"column_{n}": [1234.5] for n in range(12)})
    grids = [f'<div class="table">{as_html(each)}</div>' for each in (table, table[["variant"]])]
    outputs = [shown("text/html", each, meanings={"wide": "Wide."}, files=[]) for each in grids]
    formula = "$$" + " + ".join(["f(x, y, z)"] * 20) + "$$"
    site = Site(tmp_path, "p", ["index", "audit"])
    (tmp_path / "a.html").write_text(render(notebook(outputs, formula), "index", site), "utf-8")
    tab.resize(PHONE)
    tab.open(tmp_path / "a.html")

    def find(selector, place=0):
        return f"document.querySelectorAll('{selector}')[{place}]"

    tab.run("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert [tab.sees(find(".hint", n)) for n in (0, 1)] == [True, False]
    assert tab.sees(find(".term", 19)) and not tab.sees(find("td", 12))
    tab.run(f"{find('.table')}.scrollLeft = 10000")
    assert tab.sees(find("td", 12))
    for button, opened in (".name", ".meaning"), ("header button", "#menu"), (".tools a", ".code"):
        assert not tab.sees(find(opened))
        tab.tap(find(button))
        assert tab.sees(find(opened))
        tab.tap(find("footer"))
