import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import (
    LeaveOneGroupOut,
    LeaveOneOut,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from pscpred import InputError, InputWarning, evaluation, metrics, predict, protocols
from pscpred.evaluation import evaluate, kinship_groups, superfamilies
from pscpred.labelled import read_predictions
from pscpred.methods import MethodFeatures, classifier
from pscpred.model_files import bundled_model


def memory():
    """A pipeline of a user's own, which is right exactly where it has seen a relative."""
    return make_pipeline(
        CountVectorizer(analyzer="char", ngram_range=(4, 4)),
        KNeighborsClassifier(1, metric="cosine"),
    )


@pytest.mark.parametrize("method", ["gu", "sequence", "esm", "xia"])
def test_the_jackknife_equals_refitting(made_up, method, monkeypatch):
    distinct = made_up[::3]
    X = distinct["sequence"].to_numpy()
    if method != "gu":
        X = np.random.default_rng(0).normal(size=(len(distinct), 12))
        monkeypatch.setattr(evaluation, "frame_features", lambda *_: (X, ""))
    refitted = cross_val_predict(classifier(method, len(X)), X, distinct["class"], cv=LeaveOneOut())
    found = evaluate(distinct, method, "jackknife")
    assert (found.predicted == refitted).all()
    assert found.accuracy.value < evaluate(distinct, method, "resubstitution").accuracy.value


def test_a_pipeline_of_ones_own_faces_the_same_tests(made_up):
    mine, ours = (evaluate(made_up, each, hold_out="superfamily") for each in (memory(), "gu"))
    assert evaluate(made_up, memory(), "resubstitution").accuracy.value == 100
    assert mine.accuracy.value < 45
    gain = metrics.paired_gain(made_up["class"], mine.predicted, ours.predicted, made_up["sccs"])
    assert mine.gain_over(ours) == gain
    with pytest.raises(InputError, match="same domains under the same protocol"):
        mine.gain_over(evaluate(made_up, "gu", "resubstitution"))
    with pytest.raises(InputError, match="same domains under the same protocol"):
        mine.gain_over(evaluate(made_up, "gu", hold_out="superfamily", seed=1))
    with pytest.raises(InputError, match="can be fitted"):
        evaluate(made_up, bundled_model("gu"))


@pytest.mark.parametrize("hold_out", ["family", "superfamily", "fold", "similar"])
def test_the_interval_resamples_relatives_together(made_up, hold_out):
    found = evaluate(made_up, "gu", hold_out=hold_out)
    assert found.accuracy == metrics.accuracy_interval(
        found.truth, found.predicted, made_up["sccs"]
    )
    alone = metrics.accuracy_interval(found.truth, found.predicted)
    assert found.accuracy.high - found.accuracy.low > 1.2 * (alone.high - alone.low)


@pytest.mark.parametrize("protocol", ["k-fold", "half-split"])
@pytest.mark.parametrize("hold_out", ["none", "family"])
def test_the_seed_decides_the_split(made_up, protocol, hold_out):
    one, same, other = (
        evaluate(made_up, "gu", protocol, hold_out=hold_out, seed=seed).records
        for seed in (1, 1, 2)
    )
    assert one.equals(same) and not one.equals(other)


@pytest.mark.parametrize(("hold_out", "units"), [("similar", 24), ("family", 24), ("fold", 12)])
def test_the_interval_resamples_the_widest_kin_that_matter(made_up, hold_out, units):
    family = made_up.index // 3
    codes = [f"{'abcd'[n % 4]}.{n % 12 + 1}.{n % 24 + 1}.{n + 1}" for n in family]
    found = evaluate(made_up.assign(sccs=codes), "gu", hold_out=hold_out, k=3)
    assert len(set(found.groups)) == units


def test_a_test_set_is_never_trained_on(made_up):
    assert evaluate(made_up[:72], memory(), test=made_up[72:]).accuracy.value < 45


def test_k_fold_equals_a_scikit_learn_pipeline(made_up):
    pipeline = make_pipeline(MethodFeatures("sequence"), classifier("sequence"))
    X, y = made_up["sequence"], made_up["class"]
    theirs = cross_val_score(pipeline, X, y, cv=protocols.splits(y, k=3)).mean()
    assert evaluate(made_up, "sequence", k=3, hold_out="none").accuracy.value == pytest.approx(
        100 * theirs
    )


@pytest.mark.parametrize("level", ["similar", "family", "superfamily", "fold"])
def test_holding_out_kin_removes_the_reward_for_memory(made_up, level):
    assert evaluate(made_up, "gu", hold_out="none").accuracy.value > 90
    assert evaluate(made_up, "gu", hold_out=level).accuracy.value < 70


def test_half_split_and_test_set_score_only_unseen_rows(made_up):
    assert len(evaluate(made_up, "gu", "half-split").truth) == 72
    found = evaluate(made_up[:72], "gu", test=made_up[72:100])
    assert found.truth.tolist() == made_up["class"][72:100].tolist()
    assert found.accuracy.value < 70
    assert "3 sequences" in str(evaluate(made_up[:72], "gu", test=made_up[72:75]))  # of one class


@pytest.mark.parametrize("protocol", ["k-fold", "half-split", "jackknife"])
def test_by_default_no_protocol_rewards_memory(made_up, protocol):
    assert evaluate(made_up, memory(), protocol).accuracy.value < 45
    assert evaluate(made_up, memory(), protocol, hold_out="none").accuracy.value > 70


def test_the_jackknife_leaves_out_a_group_at_a_time(made_up):
    X, y, families = (made_up[name] for name in ("sequence", "class", "sccs"))
    refitted = cross_val_predict(classifier("gu"), X, y, groups=families, cv=LeaveOneGroupOut())
    assert evaluate(made_up, "gu", "jackknife").predicted.tolist() == refitted.tolist()
    with pytest.raises(InputError, match="only one group"):
        evaluate(made_up[:3].assign(**{"class": list("xyx")}), "gu", "jackknife")


def test_the_threshold_decides_what_is_similar(made_up):
    strict = evaluate(made_up.drop(columns="sccs"), "gu", threshold=1)
    assert len(set(strict.groups)) == made_up["sequence"].nunique()
    with pytest.raises(InputError, match="same protocol"):
        strict.gain_over(evaluate(made_up, "gu"))


def test_a_test_set_reports_its_overlap_and_the_accuracy_without_it(made_up):
    with pytest.warns(InputWarning, match="2 of 71 test sequences are similar"):
        found = evaluate(made_up[:73], "gu", test=made_up[73:])
    assert found.leaked.tolist() == [True] * 2 + [False] * 69
    assert (found.records["identity to training (%)"] > 70).tolist() == found.leaked.tolist()
    rest = evaluate(made_up[:73], "gu", test=made_up[75:]).accuracy
    assert f"accuracy on the other 69 (%): {rest}" in str(found)
    assert evaluate(made_up[:73], "gu", test=made_up[73:], hold_out="none").leaked is None


def test_predictions_are_matched_by_id_and_a_blank_is_wrong(made_up):
    calls = made_up[["id"]].assign(**{"class": made_up["sccs"].str[0]})  # a, b, c or d
    calls.loc[:5, "class"] = ["b", "b", "b", "", None, "membrane"]
    mine, ours = evaluate(made_up, calls[::-1]), evaluate(made_up, "gu")
    assert mine.accuracy.value == pytest.approx(100 * 138 / 144)
    assert mine.gain_over(ours).value == pytest.approx(mine.accuracy.value - ours.accuracy.value)
    for wrong, cause in [
        (calls[1:], "no prediction for 'f0m0'"),
        (calls.iloc[[0, *range(144)]], "'f0m0' is repeated"),
        (calls.assign(**{"class": 1}), "no prediction is one of the set's classes"),
    ]:
        with pytest.raises(InputError, match=cause):
            evaluate(made_up, wrong)


@pytest.mark.parametrize("column", ["predicted", "Prediction", "y_pred", "pred class"])
def test_a_prediction_is_preferred_to_the_truth_beside_it(made_up, column, tmp_path):
    calls = made_up[["id", "class"]].assign(**{column: "all-beta"})
    calls.to_csv(tmp_path / "calls.csv", index=False)
    for given in (calls, read_predictions(tmp_path / "calls.csv")):
        assert evaluate(made_up, given).accuracy.value == 25


def test_results_line_up_with_a_shuffled_frame(made_up):
    frame = made_up.sample(frac=1, random_state=0)
    frame["id"] = frame.index
    found, calls = evaluate(frame, "gu", "half-split"), predict(frame["sequence"], "gu")
    assert found.records["id"].equals(frame["id"][found.records.index])
    right = 100 * (calls["class"] == frame["class"]).mean()
    assert evaluate(frame, calls).accuracy.value == pytest.approx(right)


@pytest.mark.parametrize("kind", [bool, int])
def test_an_estimator_of_ones_own_is_taught_the_labels_as_given(made_up, kind):
    frame = made_up.assign(**{"class": (made_up["class"] == "all-beta").astype(kind)})
    always = DummyClassifier(strategy="constant", constant=kind(1))
    assert evaluate(frame, always).accuracy.value == 25


def test_other_domains_are_not_paired_because_their_classes_line_up(made_up):
    one, other = (made_up[["sequence", "class"]][start::3] for start in (0, 1))
    with pytest.raises(InputError, match="same domains"):
        evaluate(one, "gu", hold_out="none").gain_over(evaluate(other, "gu", hold_out="none"))


def test_domains_with_no_code_are_groups_of_their_own(made_up):
    mixed = made_up[:6].assign(sccs=["a.1.1.1", "a.1.1.2", "", "", "a.1", "b.1.1.1"])
    assert len(set(superfamilies(mixed))) == 5
    with pytest.raises(InputError, match="3 records have no sccs"):
        kinship_groups(mixed, "superfamily")


def test_refusals(made_up):
    with pytest.raises(InputError, match="choose one of"):
        evaluate(made_up, "gu", "resubstitution", hold_out="fold")
    with pytest.raises(InputError, match="two classes"):
        evaluate(made_up[:3], "gu")
    with pytest.raises(InputError, match="20,000 to align; hold out other groups, or none"):
        evaluate(made_up.sample(20_001, replace=True, random_state=0), "gu")
    with pytest.raises(InputError, match="over the limit of 20,000"):
        evaluate(made_up.sample(20_001, replace=True, random_state=0), "esm")
