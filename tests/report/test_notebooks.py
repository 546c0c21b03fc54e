import nbformat
import pytest

from chesseval.study.workspace import TEMPLATE


@pytest.mark.parametrize("path", sorted(TEMPLATE.glob("notebooks/*.ipynb")), ids=lambda p: p.stem)
def test_a_notebook_is_kept_with_parameters_and_without_outputs(path):
    code = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert code[0].metadata.tags == ["parameters"]
    assert not any(cell.outputs for cell in code)
