"""The tables that describe a cross-validated model."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from rdkit import Chem

from odor_pipeline.evaluation import metrics
from odor_pipeline.evaluation.crossval import Outcome
from odor_pipeline.experiments.training import Prepared
from odor_pipeline.models.similarity import Tanimoto
from odor_pipeline.serving import domain

BANDS = (0, domain.MIN_SIMILARITY, 0.5, 0.65, 0.8, 1.01)
MAX_DOMAIN_ROWS = 2000  # of each fold, which keeps the neighbour search linear in the size of the data


def tables(prepared: Prepared, outcome: Outcome, morgan: Any) -> dict[str, pd.DataFrame]:
    y, p, split = prepared.problem.y, outcome.probabilities, prepared.problem.split
    overall, each, pinned = [], [], []
    for fold, calibration in outcome.calibrations.items():
        rows = split.fold == fold
        weights = metrics.bootstrap_weights(prepared.skeletons[rows], seed=fold)
        scores = metrics.score_fold(y[rows], p[rows], calibration["thresholds"], calibration["threshold"], weights)
        overall.append(scores[0])
        each.append(scores[1])
        pinned.append(metrics.macro_auroc(prepared.pinned[rows], p[rows]))
    tested = np.isin(split.fold, split.tested)
    curve = metrics.reliability(y[tested], p[tested])
    sampled = {name: metrics.mean([fold[name] for fold in overall]) for name in overall[0]}
    single = {
        "pinned_macro_auroc": float(metrics.mean(np.array(pinned))),
        "calibration_error": metrics.calibration_error(curve),
        "calibration_error_above_0.1": metrics.calibration_error(curve, 0.1),
    }
    rows_of_metrics = [
        (name, s[0], *metrics.interval(metrics.centred(s)), metrics.centred(s)) for name, s in sampled.items()
    ]
    found = {
        "metrics": pd.DataFrame(
            rows_of_metrics + [(name, value, None, None, None) for name, value in single.items()],
            columns=["metric", "value", "low", "high", "samples"],
        ),
        "descriptor_metrics": pd.DataFrame(
            {name: metrics.mean([fold[name] for fold in each]) for name in each[0]}
        ).assign(
            number=range(y.shape[1]),
            descriptor=prepared.descriptors,
            support=(y[tested] == 1).sum(0),
            threshold=outcome.model["calibration/thresholds"],
        ),
        "held_out": prepared.molecules.loc[tested, ["smiles"]].assign(
            fold=split.fold[tested], probabilities=list(p[tested])
        ),
        "reliability": pd.DataFrame(curve),
        "learning_curves": pd.DataFrame(
            [
                (f"{member + 1}. {prepared.problem.members[member].family}", term, epoch, value)
                for (member, term), values in outcome.curves.items()
                for epoch, value in enumerate(values.tolist(), 1)
            ],
            columns=["member", "term", "epoch", "value"],
        ),
    }
    return found if morgan is None else found | {"domain_metrics": _by_domain(prepared, p, morgan)}


def _by_domain(prepared: Prepared, p: np.ndarray, morgan: Any) -> pd.DataFrame:
    """Accuracy by a held-out molecule's similarity to its nearest training molecule, and by `in_domain`.

    Molecules recorded as odorless are left out. Most are out of the domain, and they are so easy to call that they
    would hide how the model does on the smell of the others.
    """
    smells = ~(prepared.problem.y[:, np.array(prepared.descriptors) == "odorless"] == 1).any(1)
    split, rows, similarity = prepared.problem.split, [], []
    for fold in split.tested:
        rows.append(
            np.random.default_rng(0).permutation(np.flatnonzero((split.fold == fold) & smells))[:MAX_DOMAIN_ROWS]
        )
        similarity.append(
            domain.nearest(Tanimoto(morgan[np.flatnonzero(split.fold != fold)]), morgan[rows[-1]])[1][:, 0]
        )
    held, near = np.concatenate(rows), np.concatenate(similarity)
    y, p, smiles = prepared.problem.y[held], p[held], prepared.molecules.smiles.iloc[held]
    inside = np.array([not domain.doubts(Chem.MolFromSmiles(each), value) for each, value in zip(smiles, near)])
    hits = np.take_along_axis(y == 1, np.argsort(np.where(np.isnan(y), 1, -p), axis=1), 1)
    precision = (hits * hits.cumsum(1) / np.arange(1, y.shape[1] + 1)).sum(1) / np.maximum(hits.sum(1), 1)
    bands = {
        f"similarity {low:.2f} to {min(high, 1):.2f}": (near >= low) & (near < high) for low, high in pairwise(BANDS)
    }
    return pd.DataFrame(
        [
            (band, chosen.sum(), metrics.macro_auroc(y[chosen], p[chosen]), precision[chosen].mean())
            for band, chosen in (bands | {"in domain": inside, "out of domain": ~inside}).items()
            if chosen.any()
        ],
        columns=["band", "molecules", "macro_auroc", "average_precision"],
    )
