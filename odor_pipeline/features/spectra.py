"""Mass spectra as vectors of unit m/z bins."""

from collections.abc import Sequence

import numpy as np

from odor_pipeline.sources.spectra import Spectrum

MAX_MZ = 500  # a vector's entry i is m/z i + 1
PAPER_RANGE = slice(50, 262)  # m/z 51 to 262: the 212 columns of Debnath et al.


def binned(peaks: Sequence[tuple[float, float]]) -> np.ndarray:
    """Intensities summed by nominal mass and scaled to the base peak."""
    mz, intensity = np.array(peaks, float).reshape(-1, 2).T
    nominal = np.floor(mz + 0.35)  # hydrogen makes organic ions heavier than nominal, so the boundary is at .65
    inside = (nominal >= 1) & (nominal <= MAX_MZ)
    heights = intensity[inside] / (intensity.max(initial=0) or 1)
    return to_base_peak(np.bincount(nominal[inside].astype(int) - 1, heights, MAX_MZ))


def checked_vector(spectrum: Spectrum, must_state_conditions: bool = False) -> tuple[np.ndarray, str]:
    """A spectrum's vector, and why it cannot be used, if it cannot."""
    fault = spectrum.fault(must_state_conditions)
    vector = binned([] if fault else spectrum.peaks)
    return vector, fault or ("" if vector.any() else f"no peak from m/z 1 to {MAX_MZ}")


def to_base_peak(spectra: np.ndarray) -> np.ndarray:
    base = spectra.max(-1, keepdims=True)
    return spectra / np.where(base > 0, base, 1)


def combined(replicates: Sequence[np.ndarray]) -> np.ndarray:
    return to_base_peak(np.mean(replicates, axis=0))


def model_features(spectra: np.ndarray) -> np.ndarray:
    """What an analyst reads in spectra (n, MAX_MZ): fragments, losses, peak spacings and homologous series."""
    root = np.sqrt(np.where(spectra < 0.005, 0, spectra))  # instruments differ in how much of the noise they report
    mz = np.arange(1, MAX_MZ + 1)
    heaviest = ((root > 0) * mz).argmax(1)
    cluster = (mz - 1 >= heaviest[:, None] - 2) * root  # the heaviest peak is often an isotope of the molecular ion
    parent = cluster.argmax(1)
    below = parent[:, None] - np.arange(-2, 110)
    losses = np.take_along_axis(root, below.clip(0, MAX_MZ - 1), 1) * ((below >= 0) & (below < MAX_MZ))
    total = np.maximum(root.sum(1, keepdims=True), 1e-9)
    spacings = np.stack([(root[:, gap:] * root[:, :-gap]).sum(1) for gap in range(1, 61)], axis=1) / total
    series = np.stack([root[:, 38 + start :: 14].sum(1) for start in range(14)], axis=1) / total
    centre = (root * mz).sum(1, keepdims=True) / total
    summary = np.c_[parent, parent % 2, root.argmax(1), centre, total, centre[:, 0] / (parent + 1)]
    return np.hstack([root[:, 11:262], losses, spacings, series, summary]).astype(np.float32)
