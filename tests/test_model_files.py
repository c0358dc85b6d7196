import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pscpred import InputError
from pscpred.fasta import read_fasta
from pscpred.methods.network import CURRENT
from pscpred.model_files import BUNDLED, bundled_model, load_model, save_model
from pscpred.prediction import predict

FIXTURES = Path(__file__).parent / "fixtures"


def rewritten(folder, header=(), **arrays):
    with np.load(BUNDLED / "gu.npz") as archive:
        text = json.dumps(json.loads(archive["header"].item()) | dict(header))
        np.savez(folder / "m.npz", **{**archive, "header": text, **arrays})
    return folder / "m.npz"


@pytest.mark.parametrize("method", ["gu", "xia", "sequence"])
def test_round_trip(tmp_path, method):
    model = bundled_model(method)
    save_model(model, tmp_path / "model")
    again = load_model(tmp_path / "model")
    assert repr(again) == repr(model)
    assert all(np.array_equal(again.arrays[name], model.arrays[name]) for name in model.arrays)


@pytest.mark.parametrize(
    "path",
    [
        pytest.param(
            path,
            id=f"{path.parent.name}-{path.stem}",
            marks=[pytest.mark.needs("torch")] * (path.stem in ("xia", "esm")),
        )
        for folder in ("format-1", "format-2", CURRENT)
        for path in sorted((FIXTURES / folder).iterdir())
        if path.suffix == ".npz"
    ],
)
def test_stored_files_give_the_answers_that_they_gave(path, examples):
    """This fails if the features under a stored model change: then raise FORMAT, and migrate."""
    stored = pd.read_csv(path.with_name("answers.tsv"), sep="\t").query("method == @path.stem")
    records = [record for record in read_fasta(examples) if record.id in set(stored["id"])]
    fresh = predict(records, load_model(path))
    assert fresh["class"].tolist() == stored["class"].tolist()
    slack = 0.04 if path.stem == "esm" else 0.002  # ESM-2's number type depends on the processor
    np.testing.assert_allclose(fresh.iloc[:, 2:6], stored.iloc[:, 2:6].astype(float), atol=slack)


def test_a_migrated_model_keeps_its_network_when_saved_again(tmp_path, examples):
    old = load_model(FIXTURES / "format-1" / "sequence.npz")
    save_model(old, tmp_path / "again.npz")
    assert old.network != bundled_model("sequence").network
    assert predict(examples, load_model(tmp_path / "again.npz")).equals(predict(examples, old))


def test_an_unknown_network_is_named(tmp_path):
    with pytest.raises(InputError, match="needs the network '../gu'; upgrade"):
        load_model(rewritten(tmp_path, {"format": 2, "method": "sequence", "network": "../gu"}))


def test_newer_format_says_so(tmp_path):
    with pytest.raises(InputError, match="format 3 is newer.*upgrade"):
        load_model(rewritten(tmp_path, {"format": 3}))


@pytest.mark.parametrize(
    "change",
    [
        {"distances": np.array([{"a": 1}] * 3)},  # a pickle
        {"distances": np.array([2, 3])},
        {"conditionals": np.full((4, 3, 20, 20), np.nan)},
        {"header": {"classes": list("wxyy")}},
        {"header": {"classes": [1, 2, 3, 4]}},
        {"distances": np.array([2.0, 3.5, 4.0])},
        {"header": {"method": "other"}},
    ],
)
def test_unsound_contents_are_refused(tmp_path, change):
    with pytest.raises(InputError, match="damaged"):
        load_model(rewritten(tmp_path, **change))


@given(st.floats(0, 1), st.integers(1, 255), st.booleans())
def test_damage_is_refused_or_harmless(tmp_path, where, flip, cut):
    data = bytearray((BUNDLED / "gu.npz").read_bytes())
    place = int(where**4 * (len(data) - 1))
    data[place] ^= flip
    (tmp_path / "m.npz").write_bytes(data[:place] if cut else data)
    try:
        arrays = load_model(tmp_path / "m.npz").arrays
    except InputError as error:
        assert "m.npz" in str(error)
    else:
        assert np.array_equal(arrays["conditionals"], bundled_model("gu").arrays["conditionals"])


def test_bundled_sizes():
    sizes = {path.name: path.stat().st_size for path in BUNDLED.iterdir()}
    assert sum(sizes.values()) < 15e6
    assert sum(size for name, size in sizes.items() if name.startswith(("seq", "network"))) < 5e6
