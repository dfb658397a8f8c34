"""Paired tests between representations."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.stats import ttest_rel

ALWAYS_YES = "always yes"  # stands in for a representation


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return adjusted


def paired_tests(scores: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> pd.DataFrame:
    """A t-test for each pair of columns, paired by row, with Cohen's d for paired data and Holm's correction."""
    rows = []
    for first, second in pairs:
        gap = scores[first] - scores[second]
        varies = gap.std() > 1e-12
        p = ttest_rel(scores[first], scores[second]).pvalue if varies else float(abs(gap.mean()) < 1e-12)
        rows.append((first, second, len(gap), gap.mean(), gap.mean() / gap.std() if varies else np.nan, p))
    tests = pd.DataFrame(rows, columns=["first", "second", "targets", "difference", "effect_size", "p"])
    return tests.assign(p_holm=holm(tests.p.to_numpy(float)))
