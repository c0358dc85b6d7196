import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pscpred import CLASSES, InputError
from pscpred.alphabet import AMINO_ACIDS
from pscpred.stand_ins import CLASS_SIZES, draw, grouped_pool

# An invented pool: in each class, four groups of each size from 1 to 24.
POOL = pd.DataFrame(
    [
        (f"{name} {size} {copy}", name)
        for name in CLASSES
        for size in range(1, 25)
        for copy in range(4)
        for _ in range(size)
    ],
    columns=["group", "class"],
).reset_index(names="id")
SEEDS = st.integers(0, 10_000)


def taken_and_available(drawn):
    """Count each group's members in the draw and in the pool, but for each class's last group."""
    last = drawn.groupby("class")["group"].last()
    taken = drawn["group"].value_counts().drop(last)
    return taken, POOL["group"].value_counts()[taken.index]


def test_the_pool_recovers_planted_families_and_keeps_folds_apart():
    random = np.random.default_rng(0)
    ancestors = random.choice(list(AMINO_ACIDS), (3, 80))
    rows = []
    for fold, size in enumerate([9, 10, 12, 61]):
        for family in random.permutation(size) % 3:
            noise = random.choice(list(AMINO_ACIDS), 80)
            sequence = "".join(np.where(random.random(80) < 0.2, noise, ancestors[family]))
            rows.append((sequence, fold, f"{fold}.{family}"))
    domains = pd.DataFrame(rows, columns=["sequence", "fold", "family"])

    pool = grouped_pool(domains.sample(frac=1, random_state=0))

    assert pool["fold"].value_counts().to_dict() == {1: 10, 2: 12}
    assert (pd.factorize(pool["group"])[0] == pd.factorize(pool["family"])[0]).all()


@settings(max_examples=10)
@given(st.sampled_from([138, 277]), SEEDS)
def test_a_stand_in_is_made_of_whole_groups(size, seed):
    drawn = draw(POOL, size, seed)
    taken, available = taken_and_available(drawn)

    assert drawn["id"].nunique() == len(drawn) == size
    assert tuple(drawn["class"].value_counts()[list(CLASSES)]) == CLASS_SIZES[size]
    assert taken.equals(available)
    assert taken.between(5, 20).all()


@settings(max_examples=10)
@given(st.integers(1, 8), SEEDS)
def test_the_dial_sets_how_many_come_from_each_group(per_group, seed):
    drawn = draw(POOL, 277, seed, per_group)

    assert drawn["id"].nunique() == 277
    assert set(taken_and_available(drawn)[0]) == {per_group}
    assert drawn["group"].value_counts().max() == per_group


def test_large_groups_are_not_favoured():
    sizes = pd.concat(taken_and_available(draw(POOL, 138, seed, 1))[1] for seed in range(10))
    # Sizes 1 to 24 average 12.5; picking groups through random members would give over 15.
    assert sizes.mean() == pytest.approx(12.5, abs=0.7)


def test_the_seed_decides_the_draw():
    assert draw(POOL, 138, 1).equals(draw(POOL, 138, 1))
    assert set(draw(POOL, 138, 1)["id"]) != set(draw(POOL, 138, 2)["id"])


@pytest.mark.parametrize(
    ("size", "per_group", "message"),
    [
        (200, None, "138 and 277 domains, not of 200"),
        (138, 0, "at least 1, not 0"),
        (277, 25, "class all-alpha has 0 domains in such groups, and needs 70"),
    ],
)
def test_an_impossible_draw_names_its_cause(size, per_group, message):
    with pytest.raises(InputError, match=message):
        draw(POOL, size, per_group=per_group)


def test_a_set_with_no_fold_to_align_is_refused():
    with pytest.raises(InputError, match="no fold has 10 to 60 domains"):
        grouped_pool(pd.DataFrame({"sequence": ["MKVLAAGIEW"], "fold": [1]}))
