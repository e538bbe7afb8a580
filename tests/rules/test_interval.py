import pytest
from scipy.stats import t

from glasstree.rules.interval import student_95


@pytest.mark.parametrize("freedom", [0.5, 1, 1.7, 4, 31, 1e3, 1e8])
def test_students_t_is_scipys(freedom):
    assert student_95(freedom) == pytest.approx(t.ppf(0.975, freedom), rel=2e-5)
