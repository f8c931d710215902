import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import noparama as nop

X, TRUTH = nop.datasets.two_gaussians()


def quick(**options):
    return nop.sklearn.DirichletProcessMixture(
        draws=40, burn=40, chains=2, random_state=0, **options
    )


@pytest.mark.filterwarnings("ignore")
def test_check_estimator():
    statuses = [result["status"] for result in check_estimator(quick())]
    assert statuses.count("passed") > 35


def test_in_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), quick())
    labels = pipeline.fit_predict(X)
    assert nop.metrics.adjusted_rand_index(TRUTH, labels) > 0.95
    np.testing.assert_array_equal(pipeline.predict(X), labels)


def test_cross_validation_scores_the_density():
    folds = KFold(3, shuffle=True, random_state=0)
    best_possible = -np.log(2) - np.log(2 * np.pi * np.e)
    assert cross_val_score(quick(), X, cv=folds).mean() == pytest.approx(best_possible, abs=0.2)
    priors = [nop.priors.FiniteMixture([1]), nop.priors.DirichletProcess()]
    assert GridSearchCV(quick(), {"prior": priors}, cv=folds).fit(X).best_index_ == 1


def test_samples_come_with_their_clusters():
    mixture = quick().fit(X)
    rows, labels = mixture.sample(4000)
    for k in range(2):
        assert np.mean(labels == k) == pytest.approx(mixture.weights_[k], abs=0.04)
        np.testing.assert_allclose(np.median(rows[labels == k], 0), mixture.means_[k], atol=0.2)
    assert mixture.covariances_.shape == (mixture.n_clusters_, 2, 2)
