import numpy as np
import pytest
from scipy.stats import entropy

from foldlens.features.portraits import logo_column
from foldlens.proteins.sequences import ALPHABET


def test_a_logos_height_is_the_information_of_its_letters():
    letters = np.repeat([ALPHABET.index("C"), ALPHABET.index("W")], 5000)
    column = dict(logo_column(letters, np.repeat([3.0, 1.0], 5000)))
    information = np.log2(20) - entropy([3, 1], base=2)
    assert column == pytest.approx({"C": 0.75 * information, "W": 0.25 * information}, abs=0.01)


def test_a_few_random_letters_make_almost_no_logo():
    random = np.random.default_rng(0)
    heights = [sum(dict(logo_column(random.integers(20, size=30), np.ones(30))).values()) for _ in range(100)]
    assert np.mean(heights) < 0.05
