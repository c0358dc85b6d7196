import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from pscpred import InputError, protocols
from pscpred.evaluation import evaluate, kinship_groups, superfamilies
from pscpred.gu import GuClassifier
from pscpred.methods import MethodFeatures, classifier


def test_gu_jackknife_equals_refitting(made_up):
    distinct = made_up[::3]
    refitted = protocols.jackknife(GuClassifier(), distinct["sequence"], distinct["class"])
    assert (evaluate(distinct, "gu", "jackknife").predicted == refitted).all()


def test_k_fold_equals_a_scikit_learn_pipeline(made_up):
    pipeline = make_pipeline(MethodFeatures("sequence"), classifier("sequence"))
    X, y = made_up["sequence"], made_up["class"]
    theirs = cross_val_score(pipeline, X, y, cv=protocols.splits(y, k=3)).mean()
    assert evaluate(made_up, "sequence", k=3).accuracy.value == pytest.approx(100 * theirs)


@pytest.mark.parametrize("level", ["similar", "family", "superfamily", "fold"])
def test_holding_out_kin_removes_the_reward_for_memory(made_up, level):
    assert evaluate(made_up, "gu").accuracy.value > 90
    assert evaluate(made_up, "gu", hold_out=level).accuracy.value < 70


def test_half_split_and_test_set_score_only_unseen_rows(made_up):
    assert len(evaluate(made_up, "gu", "half-split").truth) == 72
    found = evaluate(made_up[:72], "gu", test=made_up[72:100])
    assert found.truth.tolist() == made_up["class"][72:100].tolist()
    assert found.accuracy.value < 70
    assert "3 sequences" in str(evaluate(made_up[:72], "gu", test=made_up[72:75]))  # of one class


def test_domains_with_no_code_are_groups_of_their_own(made_up):
    mixed = made_up[:6].assign(sccs=["a.1.1.1", "a.1.1.2", "", "", "a.1", "b.1.1.1"])
    assert len(set(superfamilies(mixed))) == 5
    with pytest.raises(InputError, match="3 records have no sccs"):
        kinship_groups(mixed, "superfamily")


def test_refusals(made_up):
    with pytest.raises(InputError, match="choose one of"):
        evaluate(made_up, "gu", "jackknife", hold_out="fold")
    with pytest.raises(InputError, match="two classes"):
        evaluate(made_up[:3], "gu")
    with pytest.raises(InputError, match="over the limit of 20,000"):
        evaluate(made_up.sample(20_001, replace=True, random_state=0), "esm")
