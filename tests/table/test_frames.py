import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from support import mixed, mixed_model, numbers

import glasstree
from glasstree.table.conversions import as_pandas


def as_arrow(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


@pytest.mark.parametrize(
    "convert", [pl.from_pandas, as_arrow, lambda X: X.convert_dtypes(dtype_backend="pyarrow")]
)
def test_every_frame_library_gives_the_same_tree_and_gets_its_own_type(convert):
    X = mixed()
    other = convert(X)

    def model(rows):
        assert type(rows) is type(other)
        assert str(getattr(rows, "schema", None)) == str(getattr(other, "schema", None))
        return mixed_model(as_pandas(rows).astype(X.dtypes))

    expected = glasstree.explain(mixed_model, X, queries=6000).whole()
    ex = glasstree.explain(model, other, queries=6000).whole()
    assert "refused" not in str(ex)
    pd.testing.assert_frame_equal(ex.rules(), expected.rules())
    assert (ex.apply(X) == expected.apply(other)).all()


@pytest.mark.parametrize("convert", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_a_sparse_matrix_gives_the_arrays_tree(convert):
    X = numbers().clip(lower=0).to_numpy()

    def model(rows):
        assert type(rows) is convert
        return rows @ np.ones(4) > 1.5

    expected = glasstree.explain(lambda rows: rows @ np.ones(4) > 1.5, X, queries=6000)
    ex = glasstree.explain(model, convert(X), queries=6000)
    assert "refused" not in str(ex)
    pd.testing.assert_frame_equal(ex.rules(), expected.rules())
    assert (ex.apply(convert(X)) == ex.apply(X)).all()


def many_categories():
    return pd.DataFrame({"code": pd.Categorical(np.arange(70_000))})


@pytest.mark.parametrize(
    ("make", "options", "cause"),
    [
        (lambda: sparse.csr_array((10**6, 10**4)), {}, "80.0 GB when dense"),
        (lambda: np.zeros((9, 20_001)), {}, "20,001 columns; the limit is 20,000"),
        (lambda: np.zeros((1500, 1)), {}, "limit is 1,000 classes"),
        (many_categories, {"min_category_rows": 1, "holdout": 0}, "limit is 65,000"),
        (lambda: pa.table([[1], [2]], names=["a", "a"]), {}, "duplicate"),
    ],
)
def test_input_past_a_limit_is_refused(make, options, cause):
    X = make()
    with pytest.raises(glasstree.GlasstreeError, match=cause):
        glasstree.explain(np.arange(X.shape[0]) % (2 if options else 1500), X, **options)
