import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from glasstree.pipeline.count import count_pairs
from glasstree.rules.pruning import BestCuts, without_idle_splits
from glasstree.rules.shape import Shape

trees = st.recursive(
    st.just([False]),
    lambda sides: st.tuples(sides, sides).map(lambda pair: [True, *pair[0], *pair[1]]),
    max_leaves=14,
).map(lambda splits: Shape(np.array(splits)))


def every_cut(shape, node=0):
    yield [node]
    if shape.splits[node]:
        left, right = shape.children(node)
        yield from (a + b for a in every_cut(shape, left) for b in every_cut(shape, right))


def scores(shape, seed):
    in_leaves = np.random.default_rng(seed).integers(9, size=(len(shape), 3))
    return shape.sum_up(in_leaves * ~shape.splits[:, None]).max(axis=1)


@given(trees, st.integers(0, 999))
def test_the_best_cut_of_each_size_equals_brute_force(shape, seed):
    score = scores(shape, seed)
    cuts = [(score[rules].sum(), -len(rules)) for rules in every_cut(shape)]
    best = BestCuts(shape, score)
    for most in range(1, len(shape)):
        expected = max(cut for cut in cuts if -cut[1] <= most)
        for found in (best.at_most(most), BestCuts(shape, score, most).at_most(most)):
            assert (score[found.rules].sum(), -len(found.rules)) == expected
    kept = without_idle_splits(shape, score).rules
    assert (score[kept].sum(), -len(kept)) == max(cuts)


@given(trees, st.integers(0, 999))
def test_totals_along_the_curve_are_those_of_its_cuts(shape, seed):
    best, values = BestCuts(shape, scores(shape, seed)), scores(shape, seed + 1)
    expected = [values[best.at_most(size).rules].sum() for size in best.sizes]
    assert best.totals(values, best.sizes).tolist() == expected


@given(trees, st.integers(0, 999))
def test_pairs_are_the_squared_group_sizes_in_each_node(shape, seed):
    rng = np.random.default_rng(seed)
    leaves, groups = rng.choice(np.flatnonzero(~shape.splits), 40), rng.integers(25, size=40)
    inside = [(node <= leaves) & (leaves < shape.end[node]) for node in range(len(shape))]
    expected = [(np.bincount(groups[rows]) ** 2).sum() for rows in inside]
    assert count_pairs(shape, leaves, groups, np.ones(40)).tolist() == expected
