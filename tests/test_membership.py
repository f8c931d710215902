import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import noparama as nop

ITEMS = 6
STEPS = st.tuples(
    st.sampled_from(["add", "assign", "assign", "retract", "remove"]),
    st.integers(-1, 3),
    st.integers(-1, ITEMS),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(STEPS, max_size=50))
def test_it_behaves_like_a_dictionary_of_sets(steps):
    matrix, sets = nop.Membership(ITEMS), {}
    for action, cluster, item in steps:
        home = next((k for k, members in sets.items() if item in members), None)
        if action == "add":
            new = matrix.add_cluster()
            assert new not in sets
            sets[new] = set()
        elif action == "assign" and cluster in sets and 0 <= item < ITEMS and home is None:
            matrix.assign(cluster, item)
            sets[cluster].add(item)
        elif action == "retract" and home is not None:
            matrix.retract(item)
            sets[home].remove(item)
        elif action == "remove" and sets.get(cluster) == set():
            matrix.remove_cluster(cluster)
            del sets[cluster]
        else:
            calls = {
                "assign": (matrix.assign, cluster, item),
                "retract": (matrix.retract, item),
                "remove": (matrix.remove_cluster, cluster),
            }
            with pytest.raises((ValueError, IndexError)):
                calls[action][0](*calls[action][1:])

        assert {k: sorted(matrix.members(k)) for k in matrix.clusters} == {
            k: sorted(members) for k, members in sets.items()
        }
        labels = [next((k for k in sets if i in sets[k]), -1) for i in range(ITEMS)]
        assert matrix.labels.tolist() == [matrix.cluster_of(i) for i in range(ITEMS)] == labels
        expected = [[i in sets[k] for i in range(ITEMS)] for k in sorted(sets)]
        assert np.array_equal(matrix.to_matrix(), np.reshape(expected, (len(sets), ITEMS)))


def test_errors_name_the_cause():
    matrix = nop.Membership(2)
    cluster = matrix.add_cluster()
    matrix.assign(cluster, 0)
    with pytest.raises(ValueError, match="item 0 is already assigned"):
        matrix.assign(cluster, 0)
    with pytest.raises(ValueError, match="item 1 is not assigned"):
        matrix.retract(1)
    with pytest.raises(ValueError, match="still has members"):
        matrix.remove_cluster(cluster)
    with pytest.raises(IndexError, match="unknown cluster 7"):
        matrix.members(7)
    with pytest.raises(IndexError, match="unknown item 2"):
        matrix.cluster_of(2)
    with pytest.raises(ValueError, match="n must be from 0"):
        nop.Membership(-1)
