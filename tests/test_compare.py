import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from tools.compare import first_difference, moved_results


@pytest.mark.parametrize(("old", "new"), [("55.6%", "55.7%"), ("−0.0", "0.1"), ("7,469", "7,470")])
def test_rounding_is_not_a_move(old, new):
    assert first_difference(f"scores {old} here", f"scores {new} here") is None


@pytest.mark.parametrize(
    ("old", "new"), [("55.6", "55.8"), ("277", "276"), ("Partly", "Reproduced"), ("1", "1 and 2")]
)
def test_a_changed_number_or_word_is_a_move(old, new):
    assert first_difference(old, new)


def test_a_changed_figure_is_a_move():
    def drawn(mean):
        output = new_output("display_data", {"text/plain": "alt"}, metadata={"plotted": [mean]})
        return new_notebook(cells=[new_code_cell(outputs=[output])])

    assert not list(moved_results(drawn(50.0), drawn(50.01)))
    assert list(moved_results(drawn(50.0), drawn(51.0))) == [
        "cell 1: the numbers in a figure changed"
    ]
