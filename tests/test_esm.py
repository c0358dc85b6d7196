import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pscpred.fasta import read_fasta
from pscpred.methods.esm.contacts import contact_patterns
from pscpred.profiles import esm


@pytest.mark.needs("torch")
@pytest.mark.parametrize(
    ("numbers", "error"), [("float32", 1e-3), ("bfloat16", 0.1), ("int8", 0.1)]
)
def test_our_loop_agrees_with_transformers(examples, numbers, error):
    import torch
    from transformers import AutoTokenizer, EsmForMaskedLM

    name, revision = esm.MODELS["8M"]
    model = EsmForMaskedLM.from_pretrained(name, revision=revision, attn_implementation="eager")
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    sequences = [record.sequence for record in read_fasta(examples)][:3]
    options = {"layers": [4], "contacts": True, "residues": True, "numbers": numbers}
    readings = esm.read(sequences, "8M", lambda reading: reading, **options)
    for sequence, (ours,) in zip(sequences, readings, strict=True):
        given = tokenizer(sequence, return_tensors="pt")
        with torch.no_grad():
            output, contacts = model(**given, output_hidden_states=True), model.predict_contacts
            letters = tokenizer.convert_tokens_to_ids(list(esm.AMINO_ACIDS))
            pairs = [
                (ours.states[4], output.hidden_states[4][0, 1:-1]),
                (ours.log_probabilities, output.logits[0, 1:-1, letters].log_softmax(-1)),
                (ours.contacts, contacts(given["input_ids"], given["attention_mask"])[0]),
            ]
        for mine, theirs in pairs:
            assert np.linalg.norm(mine - theirs.numpy()) < error * theirs.norm()


@pytest.mark.needs("torch")
def test_a_user_can_choose_the_number_type(monkeypatch):
    def scores(**options):
        return esm.read(
            ["MKWVTFISLL"], "8M", lambda r: r.log_probabilities, residues=True, **options
        )

    monkeypatch.setenv("PSCPRED_NUMBERS", "float32")
    assert np.array_equal(scores(), scores(numbers="float32"))
    assert not np.array_equal(scores(), scores(numbers="bfloat16"))
    monkeypatch.setenv("PSCPRED_NUMBERS", "double")
    with pytest.raises(ValueError, match="PSCPRED_NUMBERS must be"):
        scores()


@given(st.integers(1, 6000))
def test_windows_cover_every_residue_once(length):
    sequence = ("MKWVTFI" * 900)[:length]
    pieces = esm.windows(sequence).values()
    assert "".join(pieces) == sequence and max(map(len, pieces)) <= esm.WINDOW


def test_contact_patterns_tell_the_direction_of_a_sheet():
    def ladder(way):
        contacts = np.zeros((60, 60))
        contacts[10 + np.arange(8), 40 + way * np.arange(8)] = 1
        return contact_patterns(contacts + contacts.T)[-4:] ** 2 * 60

    # Six inner rungs on each of two strands.
    assert ladder(1) == pytest.approx([12, 12, 0, 0])
    assert ladder(-1) == pytest.approx([0, 0, 12, 12])
