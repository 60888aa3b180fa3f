import pytest

from foldlens import Refusal
from foldlens.proteins.number_columns import NumberColumn


@pytest.mark.parametrize(
    ("cells", "delimiter", "values"),
    [
        (["1,200", "3.5", "900"], ",", [1200, 3.5, 900]),
        (["1,200", "3,5", "900"], ",", [1.2, 3.5, 900]),
        (["1,200", "0,250"], ";", [1.2, 0.25]),
        (["1,200", "1,200,000"], ",", [1200, 1_200_000]),
        (["1.200", "2.500,75", "900"], ";", [1200, 2500.75, 900]),
        (["1.200", "900"], ",", [1.2, 900]),
        (["1.200", "−2.345"], "\t", [1.2, -2.345]),
        (["1 200,5", "2'500", "1,5E-3"], ";", [1200.5, 2500, 0.0015]),
    ],
)
def test_a_number_is_read_by_its_columns_convention(cells, delimiter, values):
    assert list(map(NumberColumn(cells, delimiter).read, cells)) == values


@pytest.mark.parametrize(
    ("cells", "delimiter"), [(["1,200", "2,500"], "\t"), (["1.200", "900"], ";"), (["1,200", "3,5", "2.5"], ",")]
)
def test_a_number_is_refused_if_its_column_shows_no_one_convention(cells, delimiter):
    with pytest.raises(Refusal, match=r"could be 1\.2 or 1200"):
        NumberColumn(cells, delimiter).read(cells[0])
