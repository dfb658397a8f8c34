"""Score a trained model's held-out predictions, and write its card."""

from itertools import pairwise

import numpy as np
import pandas as pd

from odor_pipeline.curation.dataset import INBOX
from odor_pipeline.curation.structures import parsed
from odor_pipeline.evaluation import metrics
from odor_pipeline.experiments.definition import is_file
from odor_pipeline.experiments.training import Trained
from odor_pipeline.models.inputs import unpacked
from odor_pipeline.models.settings import ModelSettings
from odor_pipeline.models.similarity import Tanimoto
from odor_pipeline.serving import domain
from odor_pipeline.serving.card import Card, Estimate
from odor_pipeline.sources.download import SOURCES
from odor_pipeline.targets import TARGETS

BANDS = (0, domain.MIN_SIMILARITY, 0.5, 0.65, 0.8, 1.01)
MAX_DOMAIN_ROWS = 2000  # of each fold, which keeps the neighbour search linear in the size of the data


def score(name: str, experiment: ModelSettings, trained: Trained) -> dict[str, pd.DataFrame]:
    """The warehouse's tables about one model."""
    target, held, data = TARGETS[trained.data.target], trained.held_out, trained.data
    y, p, skeletons = held.y, held.predicted, np.array(data.skeletons)
    folds = []
    for fold, calibration in held.calibrations.items():
        rows = held.fold == fold
        weights = metrics.bootstrap_weights(skeletons[rows], seed=fold)
        folds.append(target.scores(y[rows], p[rows], calibration, weights))
    tested = np.isin(held.fold, list(held.calibrations))
    curve = metrics.reliability(y[tested], p[tested])
    resampled = {metric: metrics.mean([fold.overall[metric] for fold in folds]) for metric in folds[0].overall}
    single = {
        f"pinned_{target.promotion_metric}": held.score(target, held.pinned),
        "calibration_error": metrics.calibration_error(curve),
        "calibration_error_above_0.1": metrics.calibration_error(curve, 0.1),
    }
    by_descriptor = {metric: metrics.mean([fold.by_column[metric] for fold in folds]) for metric in folds[0].by_column}
    split = f"{experiment.split} holdout" if experiment.holdout else experiment.split
    about = {"kind": "model", "dataset": experiment.dataset, "split": split, "molecules": len(y)}
    tables = {
        "experiments": pd.DataFrame([about]),
        "metrics": metrics_table(resampled, single),
        "descriptor_metrics": pd.DataFrame(by_descriptor).assign(
            number=range(y.shape[1]),
            descriptor=data.descriptors,
            support=(y[tested] == 1).sum(0),
            threshold=trained.model["calibration/thresholds"],
        ),
        "held_out": pd.DataFrame({"smiles": data.smiles, "fold": held.fold, "probabilities": list(p)})[tested],
        "reliability": pd.DataFrame(curve),
    }
    if held.morgan:
        tables["domain_metrics"] = _by_domain(trained)
    return {table: rows.assign(experiment=name) for table, rows in tables.items()}


def card(name: str, experiment: ModelSettings, trained: Trained, scores: pd.DataFrame) -> Card:
    """`scores` is the table `metrics`."""
    data = trained.data
    return Card(
        experiment=name,
        settings=experiment,
        target=data.target,
        descriptors=data.descriptors,
        channels=data.channels,
        molecules=len(data.smiles),
        starter="starter" in data.sources,
        credits=credits_for(data.sources),
        metrics=estimates_in(scores),
        featurizers=data.featurizers,
    )


def estimates_in(scores: pd.DataFrame) -> dict[str, Estimate]:
    scores = scores.dropna(subset="value")
    scores = scores.astype(object).where(scores.notna(), None)
    return {row.metric: Estimate(row.value, row.low, row.high) for row in scores.itertuples()}


def metrics_table(resampled: dict[str, np.ndarray], single: dict[str, float]) -> pd.DataFrame:
    rows: list[tuple[object, ...]] = []
    for metric, values in resampled.items():
        samples = metrics.centred(values)
        rows.append((metric, values[0], *metrics.interval(samples), samples))
    rows += [(metric, value, None, None, None) for metric, value in single.items()]
    return pd.DataFrame(rows, columns=["metric", "value", "low", "high", "samples"])


def credits_for(sources: list[str]) -> dict[str, str]:
    used = {source.removesuffix("_table") for source in sources}
    credits = {name: f"{each.credit}. Licence: {each.licence}." for name, each in SOURCES.items() if name in used}
    if "starter" in used:
        credits["starter"] = "Model-labelled from general knowledge. Licence: MIT."
    return credits | {name: "The user's own file." for name in sources if name.startswith(INBOX) or is_file(name)}


def _by_domain(trained: Trained) -> pd.DataFrame:
    """Accuracy by a held-out molecule's similarity to its nearest training molecule, and by whether its
    structure is in the domain.

    Molecules recorded as odorless are left out. Most are out of the domain, and they are so easy to call that they
    would hide how the model does on the smell of the others.
    """
    held_out, morgan = trained.held_out, unpacked(trained.held_out.morgan)
    smells = ~(held_out.y[:, np.array(trained.data.descriptors) == "odorless"] == 1).any(1)
    rows, similarity = [], []
    for fold in held_out.calibrations:
        tested = np.random.default_rng(0).permutation(np.flatnonzero((held_out.fold == fold) & smells))
        rows.append(tested[:MAX_DOMAIN_ROWS])
        _, similarities = Tanimoto(morgan[np.flatnonzero(held_out.fold != fold)]).nearest(morgan[rows[-1]])
        similarity.append(similarities[:, 0])
    held, near = np.concatenate(rows), np.concatenate(similarity)
    y, p, smiles = held_out.y[held], held_out.predicted[held], [trained.data.smiles[row] for row in held]
    inside = np.array([domain.is_inside(domain.flags(each, parsed(each), value)) for each, value in zip(smiles, near)])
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
