import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pscpred import InputError
from pscpred.alphabet import AMINO_ACIDS, checked, problem, problems, tidy

TEXTS = st.one_of(
    st.text(AMINO_ACIDS, max_size=30),
    st.text("ACGTNACGTACGTL", min_size=8, max_size=30),
    st.text(AMINO_ACIDS + "XXXUmk *-é", max_size=30),
)


@settings(max_examples=300)
@given(st.lists(TEXTS, min_size=1, max_size=4))
def test_checking_all_at_once_equals_checking_one_by_one(texts):
    assert problems([tidy(text) for text in texts]) == [problem(tidy(text)) for text in texts]
    causes = [problem(tidy(text), min_length=1) for text in texts]
    if not any(causes):
        assert checked(texts) == [tidy(text) for text in texts]
        return
    number, cause = next((n, cause) for n, cause in enumerate(causes, start=1) if cause)
    with pytest.raises(InputError) as refusal:
        checked(texts)
    assert str(refusal.value) == f"sequence {number}: {cause}"
