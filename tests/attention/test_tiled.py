import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from attncourse import attend
from attncourse.attention.tiled import tiled_attend
from attncourse.experiments import cost
from attncourse.experiments.results import Results


@given(st.integers(1, 12), st.sampled_from([1, 1000]))
def test_tiles_of_any_size_give_what_attend_does(tile, size):
    query, key, value = (torch.randn(2, *shape, dtype=torch.float64) for shape in ((7, 3), (11, 3), (11, 5)))
    torch.testing.assert_close(tiled_attend(size * query, key, value, tile=tile), attend(size * query, key, value)[0])


def test_it_never_holds_the_table_and_the_shipped_figure_is_what_it_measures():
    table = 4 * 2048**2 / 1e6
    tiled, plain = (cost.peak_megabytes(cost.reading(method, 2048, 64)) for method in ("tiled", "plain"))
    assert tiled < table / 5 and plain > table
    assert tiled == pytest.approx(Results("cost").get("megabytes", method="tiled")[0, 3], rel=0.2)
