import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from chesseval.report.pages import omitting
from chesseval.report.pages.menu import Site
from chesseval.study.workspace import TEMPLATE, Workspace


def test_a_section_with_nothing_goes_with_its_heading_and_its_prose(monkeypatch):
    shown = []
    monkeypatch.setattr(omitting, "display", lambda _, metadata: shown.append(metadata))
    assert (omitting.included(["dense_64"]), omitting.included([])) == (True, False)
    (metadata,) = shown
    outputs = [new_output("display_data", metadata=metadata)]
    kept = [new_markdown_cell("# Title"), new_code_cell("empty", outputs=outputs)]
    section = [new_markdown_cell("## Depth\n\nProse"), new_code_cell(outputs=outputs)]
    section += [new_markdown_cell("### More")]
    notebook = new_notebook(cells=[*kept, *section, new_markdown_cell("## Width")])
    omitting.drop_omitted_sections(notebook)
    assert [cell.source for cell in notebook.cells] == ["# Title", "empty", "## Width"]


@pytest.mark.parametrize(
    ("profile", "has", "lacks"),
    [
        ("quick", {"index", "chapter3", "texel"}, {"tutorial", "late_checkpoints"}),
        ("showcase", {"index", "chapter2", "play4"}, {"chapter3", "train5", "texel"}),
        ("full", {"champion", "scaling"}, {"beyond", "comparison", "texel"}),
        ("tutorial", {"ladder", "tutorial"}, {"index", "chapter2", "chapter6", "champion"}),
    ],
)
def test_a_run_has_only_the_pages_that_it_has_results_for(profile, has, lacks):
    pages = set(Site.planned(Workspace(profile, root=TEMPLATE)).pages)
    assert has <= pages
    assert not lacks & pages
