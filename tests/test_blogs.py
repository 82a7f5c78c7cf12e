import math
from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score

from netharvest import InputError, cluster, coreference, generate_blogosphere, read_graph
from netharvest.blogs import relatedness
from netharvest.blogs.evaluation import containment_scores, label_scores
from netharvest.blogs.methods import METHODS


def table(rows):
    return pd.DataFrame(rows, columns=["blog", "feed"])


def weights(graph):
    return {(a, b): weight for a, b, weight in graph.edge_table().itertuples(index=False)}


def plain_coreference(rows, threshold):
    rows = set(rows)
    readers, feeds = Counter(feed for _, feed in rows), {}
    for blog, feed in rows:
        feeds.setdefault(blog, set()).add(feed)
    pairs = {
        (a, b): sum(math.log2(len(rows) / readers[feed]) for feed in feeds[a] & feeds[b])
        for a, b in combinations(sorted(feeds), 2)
    }
    return {pair: w for pair, w in pairs.items() if w > 0 and round(w, 9) >= threshold}


@given(
    st.lists(st.tuples(st.sampled_from("abcdefg"), st.sampled_from("abcwxyz")), min_size=1),
    st.sampled_from([0, 1, 2, 3.5]),
)
def test_coreference_equals_the_definition(rows, threshold):
    found = weights(coreference(table(rows), threshold))
    assert found == pytest.approx(plain_coreference(rows, threshold))


def test_coreference_across_blocks_and_threads():
    rows = generate_blogosphere(700).subscriptions()
    expected = plain_coreference(list(rows.itertuples(index=False)), 40)
    assert len(expected) > 1000
    assert weights(coreference(rows, 40, threads=2)) == pytest.approx(expected)


def test_an_undirected_link_counts_both_ways():
    assert list(weights(coreference(nx.Graph(["ab", "bc"])))) == [("a", "c")]
    assert not weights(coreference(nx.DiGraph(["ab", "bc"])))


def test_too_many_pairs_are_refused(monkeypatch):
    monkeypatch.setattr(relatedness, "MAX_PAIRS", 1000)
    with pytest.raises(InputError, match="Raise the threshold"):
        coreference(generate_blogosphere(1100).graph, threads=1)


@pytest.mark.parametrize("method", [*METHODS, "cdlib:greedy_modularity"])
def test_every_method_recovers_planted_groups_without_seeing_labels(method):
    planted = generate_blogosphere(150, communities=3, mixing=0.02)
    rows = pd.concat([planted.subscriptions(), table([("loner", "own feed")])])
    found = cluster(rows, method, threshold=10, labels=planted.labels, seed=3)
    assert found.scores["ari"] > 0.8
    assert found.scores["containment"] > found.scores["containment_shuffled"] + 0.3
    by_blog = found.clusters.set_index("blog")["cluster"]
    assert len(by_blog) == 151 and by_blog["loner"] is pd.NA
    assert by_blog.value_counts().sort_index().is_monotonic_decreasing
    again = cluster(rows.sample(frac=1, random_state=0), method, threshold=10, seed=3)
    pd.testing.assert_frame_equal(found.clusters, again.clusters)


@pytest.mark.parametrize("method", METHODS)
def test_a_threshold_that_leaves_no_edge_places_nobody(method):
    found = cluster(table([("a", "x"), ("b", "x"), ("b", "y")]), method, threshold=99)
    assert found.clusters["cluster"].isna().all() and found.scores["placed"] == 0


@given(st.lists(st.tuples(st.none() | st.integers(0, 3), st.integers(0, 2)), min_size=2))
def test_label_scores_agree_with_scikit_learn(rows):
    found, known = zip(*rows, strict=True)
    names = [str(number) for number in range(len(rows))]
    clusters = pd.DataFrame({"blog": names, "cluster": pd.array(found, "Int64")})
    scores = label_scores(clusters, pd.DataFrame({"node": names, "label": known}))
    singled = [100 + at if each is None else each for at, each in enumerate(found)]
    assert scores["ari"] == pytest.approx(adjusted_rand_score(known, singled), abs=1e-9)
    assert scores["nmi"] == pytest.approx(normalized_mutual_info_score(known, singled), abs=1e-9)


def test_shuffled_containment_is_the_mean_over_real_shuffles():
    links = read_graph(nx.DiGraph(["ab", "bc", "cd", "de", "ef", "az"]))
    clusters = pd.DataFrame({"blog": list("abcdef"), "cluster": pd.array([0, 0, 0, 1, 1, None])})
    scores, rng = containment_scores(clusters, links), np.random.default_rng(0)
    assert (scores["direct_links"], scores["containment"]) == (5, 3 / 5)
    shuffles = [rng.permutation([0, 0, 0, 1, 1, 2]) for _ in range(4000)]
    shuffled = np.mean([each[1:] == each[:-1] for each in shuffles])
    assert scores["containment_shuffled"] == pytest.approx(shuffled, abs=0.015)


def test_labels_for_other_names_are_refused():
    with pytest.raises(InputError, match="only 0 of 2 labels"):
        cluster(table([("a", "x"), ("b", "x")]), labels={"A": 1, "B": 2})
