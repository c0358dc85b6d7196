"""Stand-ins for the old benchmarks of 138 and 277 domains, whose lists we could not find."""

import numpy as np
import pandas as pd

from pscpred import CLASSES, InputError
from pscpred.identity import similar_pairs, similarity_groups

# The 277's class sizes are those usually quoted, which we could not verify; the 138 takes half.
CLASS_SIZES = {138: (35, 30, 41, 32), 277: (70, 61, 81, 65)}
FOLD_SIZES = (10, 60)  # smaller folds hold few groups, and larger ones are slow to align
GROUP_SIZES = (5, 20)  # Gu found about 20 sequences in the 277's largest all-alpha group


def grouped_pool(domains: pd.DataFrame) -> pd.DataFrame:
    """Keep the middle-sized folds of ``load_scop95()``, and number each ``group`` within them.

    A group is linked by pairs of at least 30% identity. Only domains of one fold are aligned.
    """
    pool = domains[domains.groupby("fold")["fold"].transform("size").between(*FOLD_SIZES)]
    if pool.empty:
        raise InputError(f"no fold has {FOLD_SIZES[0]} to {FOLD_SIZES[1]} domains")
    pool = pool.reset_index(drop=True)
    groups = np.empty(len(pool), dtype=int)
    for _, fold in pool.groupby("fold"):
        within = similarity_groups(similar_pairs(fold["sequence"], jobs=1), len(fold))
        groups[fold.index] = fold.index[within]  # row numbers, so no two folds share a number
    return pool.assign(group=groups)


def draw(
    pool: pd.DataFrame, size: int, seed: int = 0, per_group: int | None = None
) -> pd.DataFrame:
    """Draw a set of 138 or 277 domains from a grouped pool.

    Each class takes random groups until it is full, so its last group may be cut short.

    Parameters
    ----------
    per_group
        Take this many domains from each group that has them; 1 gives a set with no similar
        sequences. By default, whole groups of 5 to 20 are taken.
    """
    if size not in CLASS_SIZES:
        raise InputError(f"there are stand-ins of 138 and 277 domains, not of {size}")
    if per_group is not None and per_group < 1:
        raise InputError(f"per_group must be at least 1, not {per_group}")
    random = np.random.default_rng(seed)
    shuffled = pool.iloc[random.permutation(len(pool))]
    members = shuffled.groupby("group")["group"].transform("size")
    if per_group is None:
        offered = shuffled[members.between(*GROUP_SIZES)]
    else:
        offered = shuffled[members >= per_group].groupby("group").head(per_group)
    # Every group has the same chance of an early turn, whatever its size.
    groups, codes = np.unique(offered["group"], return_inverse=True)
    offered = offered.iloc[np.argsort(random.permutation(len(groups))[codes], kind="stable")]
    drawn = []
    for name, wanted in zip(CLASSES, CLASS_SIZES[size], strict=True):
        drawn.append(offered[offered["class"] == name].head(wanted))
        if len(drawn[-1]) < wanted:
            raise InputError(
                f"class {name} has {len(drawn[-1])} domains in such groups, and needs {wanted}"
            )
    return pd.concat(drawn, ignore_index=True)
