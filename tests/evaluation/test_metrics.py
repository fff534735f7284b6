"""Each metric against an independent implementation, and against cases worked out on paper."""

from itertools import combinations

import numpy as np
import pytest
from mir_eval.util import _bipartite_match
from scipy import stats
from sklearn import metrics as sklearn

from skimreel.evaluation.metrics import gaze, objects, ranking, skims
from tests.analyses import span


@pytest.fixture(params=range(8))
def rng(request):
    return np.random.default_rng(request.param)


def test_auc_and_its_curves_are_scikit_learns_with_ties(rng):
    is_chosen = rng.random(300) < 0.3
    scores = (is_chosen + rng.normal(size=300)).round(1)
    assert ranking.auc(is_chosen, scores) == pytest.approx(sklearn.roc_auc_score(is_chosen, scores))
    false_rate, recall, precision = ranking.threshold_curves(is_chosen, scores)
    expected = sklearn.roc_curve(is_chosen, scores, drop_intermediate=False)
    assert np.c_[false_rate, recall] == pytest.approx(np.c_[expected[:2]][1:])
    assert precision == pytest.approx(sklearn.precision_recall_curve(is_chosen, scores)[0][-2::-1])


def test_rank_correlations_count_ties(rng):
    ratings, scores = rng.integers(1, 6, (3, 40)), rng.integers(0, 9, 40)
    assert ranking.rho(ratings, scores) == pytest.approx(
        np.mean([stats.spearmanr(r, scores)[0] for r in ratings])
    )
    first, second = (np.sign([a - b for a, b in combinations(v, 2)]) for v in (ratings[0], scores))
    by_pairs = first @ second / np.sqrt((first @ first) * (second @ second))
    assert ranking.tau(ratings[:1], scores) == pytest.approx(by_pairs)


def test_what_is_undefined_is_decided():
    assert np.isnan(ranking.auc(np.ones(3, bool), np.arange(3.0)))
    assert (
        ranking.rho(np.arange(4.0)[None], np.ones(4))
        == ranking.tau(np.arange(4.0)[None], np.ones(4))
        == 0
    )
    assert skims.event_scores([span(1, 2)], []) == (0, 0, 0)
    assert skims.event_scores([], [])[::2] == (1, 1)


def test_events_are_matched_as_well_as_they_can_be(rng):
    wanted, found = (
        [span(*pair) for pair in np.cumsum(rng.exponential((0.3, 2), (40, 2))).reshape(-1, 2)]
        for _ in "ab"
    )
    graph = {
        n: [
            m
            for m, b in enumerate(found)
            if a.overlap(b) >= 0.3 * (max(a.end, b.end) - min(a.start, b.start))
        ]
        for n, a in enumerate(wanted)
    }
    assert skims.event_scores(wanted, found) == pytest.approx(
        [len(_bipartite_match(graph)) / 40] * 3
    )


def test_skims_on_paper():
    scores = np.zeros(1000)
    scores[100:200], scores[600:700], scores[400:405] = 1, 0.9, 5
    assert np.flatnonzero(skims.skim(scores, 0.2)).tolist() == [*range(100, 200), *range(600, 700)]
    chosen = skims.key_shots(scores, 50, 0.15)
    assert np.flatnonzero(chosen).tolist() == [*range(100, 200), *range(600, 650)]
    assert skims.frame_scores(scores == 1, chosen) == pytest.approx((2 / 3, 1, 0.8))


def test_gaze_metrics_are_pysaliencys(rng):
    theirs = pytest.importorskip("pysaliency.metrics", reason="needs the dev extra")
    from pysaliency.roc import general_roc

    saliency, density = rng.random((2, 15, 20)) ** 3
    rows, columns = rng.integers(0, 15, (2, 30))
    looked = saliency[rows, columns]
    assert gaze.nss(looked, saliency) == pytest.approx(theirs.NSS(saliency, columns, rows).mean())
    assert gaze.similarity(density, saliency) == pytest.approx(theirs.SIM(saliency, density))
    assert gaze.kl_divergence(density, saliency) == pytest.approx(
        theirs.MIT_KLDiv(saliency, density)
    )
    assert gaze.auc_judd(looked, saliency) == pytest.approx(
        general_roc(looked, saliency.ravel(), judd=1)[0]
    )
    assert ranking.auc_between(looked, saliency.ravel()) == pytest.approx(
        general_roc(looked, saliency.ravel())[0]
    )
    assert gaze.cc(density, saliency) == pytest.approx(theirs.CC(saliency, density))


def test_the_earth_movers_distance_is_scipys_and_information_is_in_bits():
    first, second = np.random.default_rng(0).random((2, 3, 20)) ** 4
    places = np.indices((3, 20)).reshape(2, -1).T / 20
    expected = stats.wasserstein_distance_nd(places, places, first.ravel(), second.ravel())
    assert gaze.earth_movers_distance(first, second) == pytest.approx(expected, rel=1e-4)
    assert gaze.information_gain(np.array([0.4, 0.2]), np.array([0.1, 0.1])) == pytest.approx(1.5)


def test_object_metrics_are_pysodmetrics(rng):
    theirs = pytest.importorskip("py_sod_metrics", reason="needs the dev extra")
    mask = np.zeros((30, 40), bool)
    mask[rng.integers(12) : rng.integers(14, 30), rng.integers(18) : rng.integers(20, 40)] = (
        rng.random() < 0.8
    )
    saliency = (mask * 0.4 + 0.6 * rng.random(mask.shape)).round(2)
    structure, error = theirs.Smeasure(), theirs.MAE()
    curves = theirs.FmeasureV2(
        {"f": theirs.FmeasureHandler(with_dynamic=True, with_adaptive=False, beta=0.3)}
    )
    for metric in (structure, error, curves):
        metric.step(saliency, mask, normalize=False)
    assert objects.s_measure(mask, saliency) == pytest.approx(structure.get_results()["sm"])
    assert objects.mean_absolute_error(mask, saliency) == pytest.approx(error.get_results()["mae"])
    assert objects.threshold_curves(mask, saliency)[2] == pytest.approx(
        curves.get_results()["f"]["dynamic"]
    )
