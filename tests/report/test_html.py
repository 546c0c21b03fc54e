import nbformat
from nbformat.v4 import new_code_cell, new_notebook, new_output

from chesseval.report.pages.html import link_figures, render, write_missing_pages


def test_a_saved_figure_is_linked_and_any_other_drawing_stays(tmp_path):
    saved, board = "<svg><text>−1 × é</text></svg>\n", "<svg><rect/></svg>"
    outputs = [new_output("display_data", {"image/svg+xml": svg}) for svg in (saved, board)]
    page = tmp_path / "my page.html"
    page.write_text(render(new_notebook(cells=[new_code_cell(outputs=outputs)]), "my page", "p"))
    (tmp_path / "my page").mkdir()
    (tmp_path / "my page/a#1.svg").write_text(f'<?xml version="1.0"?>\n{saved}')
    linked = link_figures(page)
    assert 'src="my%20page/a%231.svg"' in linked
    assert linked.count("base64") == 1


def test_a_missing_page_leads_to_the_run_that_has_it(tmp_path):
    published, mine = tmp_path / "published", tmp_path / "rebuilt/paper"
    for folder in (mine, published / "laptop/texel", published / "laptop/audit"):
        folder.mkdir(parents=True)
    (published / "laptop/texel/errors.csv").touch()
    write_missing_pages(mine, "paper", published)
    assert 'href="../../published/laptop/texel.html"' in (mine / "texel.html").read_text()
    assert "laptop" not in (mine / "audit.html").read_text()

    (published / "laptop/audit/tests.csv").touch()
    (mine / "texel.html").write_text("written since")
    nbformat.write(new_notebook(cells=[new_code_cell()]), mine / "texel.ipynb")
    write_missing_pages(mine, "paper", published)
    assert 'href="../../published/laptop/audit.html"' in (mine / "audit.html").read_text()
    assert (mine / "texel.html").read_text() == "written since"
