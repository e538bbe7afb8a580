import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from glasstree.fit.binning import _find_bins, _padded
from glasstree.fit.thresholds import choose_edges, shortest_between


@pytest.mark.parametrize(
    ("below", "above", "expected"),
    [(30, 31, 30), (39.1, 39.5, 39.3), (5013, 5178, 5100), (-3, 2, 0), (0.00123, 0.0021, 0.002)],
)
def test_a_threshold_is_the_shortest_number_in_its_gap(below, above, expected):
    assert shortest_between(np.array([below]), np.array([above]), "number").values == [expected]


@given(st.lists(st.floats(), min_size=1, max_size=50))
def test_edges_part_all_of_a_few_values(values):
    values = np.array(values)
    distinct = np.unique(values[~np.isnan(values)])
    edges = choose_edges(values, "number", 254).values
    assert np.isfinite(edges).all()
    parted = (distinct[:-1] <= edges) & (edges < distinct[1:])
    # No finite number lies below the lowest float.
    assert (parted | (distinct[1:] == np.finfo(float).min)).all()


@pytest.mark.parametrize("count", [200, 2000])
def test_float32_values_fall_on_the_side_that_their_digits_suggest(count):
    values = np.arange(count, dtype=np.float32) / np.float32(10)
    for edge in choose_edges(values, "number", 254).values:
        as_written = np.array([float(str(value)) for value in values])
        assert ((values.astype(float) <= edge) == (as_written <= edge)).all()


def test_many_values_get_short_even_edges():
    values = np.random.default_rng(0).normal(size=50_000)
    edges = choose_edges(values, "number", 254).values
    assert 240 <= len(edges) <= 254
    assert (edges == edges.round(3)).all()
    assert np.bincount(np.searchsorted(edges, values)).max() < 0.012 * len(values)


def test_one_common_value_leaves_the_bins_to_the_rest():
    values = np.concatenate([np.zeros(90_000), np.arange(1, 10_000)])
    assert len(choose_edges(values, "number", 254).values) > 200


@given(st.lists(st.floats(), max_size=600), st.sets(st.floats(-9, 9), max_size=40))
def test_bins_equal_searchsorted(values, edges):
    values, edges = np.array(values, float), np.array(sorted(edges), float)
    codes = np.zeros((len(values), 2), np.uint16)
    _find_bins(values, _padded(edges), len(edges) + 1, np.empty(256, np.uint32), codes, 1)
    expected = np.where(np.isnan(values), len(edges) + 1, np.searchsorted(edges, values))
    assert codes[:, 1].tolist() == expected.tolist()
