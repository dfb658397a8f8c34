"""What an experiment is given to work on."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from odor_pipeline.curation.dataset import Dataset
from odor_pipeline.features.spectra import PAPER_RANGE, to_base_peak
from odor_pipeline.models.inputs import Matrix

UNSCALED = {"ecfp6_bits", "ecfp6_counts", "path_bits"}  # the fingerprints, which Debnath et al. leave unscaled
MAX_COHORT = 4000  # molecules; SVM kernels and Ward linkage are quadratic, so a larger cohort is sampled


@dataclass
class Materials:
    dataset: Dataset
    features: Callable[[str, list[str]], Matrix]  # a representation's matrix for these SMILES
    table: Callable[[str], pd.DataFrame]  # the rows of the step's other inputs
    blob: Callable[[str], bytes] = lambda asset: b""  # of one of them
    own: dict[str, pd.DataFrame] = field(default_factory=dict)  # the user's representations, by file and SMILES

    def matrix(self, representation: str, smiles: list[str]) -> Matrix:
        if representation in self.own:
            return self.own[representation].loc[smiles].to_numpy(np.float32)
        return self.features(representation, smiles)


@dataclass
class Cohort:
    """Molecules with one kind of measurement, one for each skeleton, and every representation of them."""

    name: str
    smiles: list[str]
    y: np.ndarray  # (molecules, descriptors); stereoisomers' labels are joined
    representations: dict[str, np.ndarray]

    def sample(self, name: str, rows: np.ndarray) -> Cohort:
        chosen = {representation: x[rows] for representation, x in self.representations.items()}
        return Cohort(name, [self.smiles[row] for row in rows], self.y[rows], chosen)


def measured(materials: Materials, measurement: str) -> dict[str, pd.DataFrame]:
    """Labelled measurements by cohort: `spectra`, `qcm:<instrument>` or `receptors:<insect>`. None is pooled."""
    if measurement == "receptors":
        return {f"receptors:{insect}": rows for insect, rows in _receptors(materials).groupby("insect")}
    if measurement == "spectra":
        spectra = pd.concat([materials.table("spectra"), materials.table("benchmark_spectra")])
        return {"spectra": spectra} if len(spectra) else {}
    vectors = materials.table("qcm_vectors").dropna(subset="labelled_as")
    return {f"qcm:{name}": rows.assign(smiles=rows.labelled_as) for name, rows in vectors.groupby("instrument")}


def _receptors(materials: Materials) -> pd.DataFrame:
    """Only the molecules that have a `spectrum` too, so that an array is compared with it on the same ones."""
    dataset, spectra = materials.dataset, materials.table("spectra").rename(columns={"vector": "spectrum"})
    spectra["skeleton"] = pd.Series(dataset.skeletons, dataset.smiles)[spectra.smiles].to_numpy()
    by_skeleton = materials.table("receptor_responses").groupby(["insect", "skeleton"]).vector
    means = [(*names, np.mean(list(vectors), axis=0)) for names, vectors in by_skeleton]
    return pd.DataFrame(means, columns=["insect", "skeleton", "vector"]).merge(spectra, on="skeleton")


def cohorts(materials: Materials, measurement: str, features: list[str]) -> list[Cohort]:
    dataset, found = materials.dataset, []
    skeletons = pd.Series(dataset.skeletons, dataset.smiles)
    joined = pd.DataFrame(dataset.targets()).groupby(dataset.skeletons).max()
    for name, rows in measured(materials, measurement).items():
        rows = rows[~skeletons[rows.smiles].duplicated().to_numpy()]
        rows = rows.iloc[np.sort(np.random.default_rng(0).permutation(len(rows))[:MAX_COHORT])]
        smiles, vectors = rows.smiles.tolist(), np.stack(rows.vector)
        representations = {feature: as_numbers(materials.features(feature, smiles)) for feature in features}
        if measurement != "qcm":
            spectra = vectors if measurement == "spectra" else np.stack(rows.spectrum)
            representations |= {"spectrum": to_base_peak(spectra[:, PAPER_RANGE]), "spectrum_full": spectra}
        if measurement != "spectra":
            representations[measurement] = vectors
        found.append(Cohort(name, smiles, joined.loc[skeletons[smiles]].to_numpy(), representations))
    return found


def as_numbers(matrix: Matrix) -> np.ndarray:
    values = np.array(matrix.toarray() if hasattr(matrix, "toarray") else matrix, float)
    return np.where(np.isfinite(values), values, np.nan)
