"""From QCM runs to one response vector per compound and instrument."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from odor_pipeline.sources.qcm import Run


def baseline(times: np.ndarray, readings: np.ndarray) -> np.ndarray:
    """Each channel before exposure: the mean of the readings at negative times or, with none, the first reading."""
    return readings[times < 0].mean(0) if (times < 0).any() else readings[0]


def response(run: Run) -> np.ndarray:
    """Each channel's base-to-peak change in Hz, with its sign. A ready-made vector is already that."""
    if not len(run.times):
        return run.readings[0]
    shifts = run.readings - baseline(run.times, run.readings)
    return np.take_along_axis(shifts, np.abs(shifts).argmax(0)[None], 0)[0]


def model_features(vectors: np.ndarray) -> np.ndarray:
    """The responses, and their pattern across channels, which does not depend on how much evaporated."""
    return np.hstack([vectors, vectors / np.maximum(np.abs(vectors).sum(1, keepdims=True), 1e-12)]).astype(np.float32)


def copies(runs: Sequence[Run]) -> dict[int, int]:
    """The runs whose readings repeat those of another compound, each with the position of that other run.

    Of such a set, the run that lies nearest to its own compound's other replicates is taken as the original. If the
    compounds have no other replicates to judge by, none is.
    """
    identical, replicates = defaultdict(list), defaultdict(list)
    for index, run in enumerate(runs):
        replicates[run.instrument, run.sample].append(index)
        if np.ptp(run.readings, axis=0 if len(run.times) else 1).any():  # many compounds move no sensor at all
            identical[run.instrument, run.readings.tobytes()].append(index)
    found = {}
    for group in identical.values():
        if len({runs[index].sample for index in group}) == 1:
            continue
        distances = []
        for index in group:
            others = [
                response(runs[i]) for i in replicates[runs[index].instrument, runs[index].sample] if i not in group
            ]
            distances.append(np.abs(np.median(others, axis=0) - response(runs[index])).sum() if others else np.nan)
        original = None if np.isnan(distances).any() else group[int(np.argmin(distances))]
        for index in set(group) - {original}:
            found[index] = next(other for other in group if runs[other].sample != runs[index].sample)
    return found
