"""The report's section on Debnath et al."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from odor_pipeline.evaluation.significance import ALWAYS_YES
from odor_pipeline.features.measurements import as_runs
from odor_pipeline.reports import debnath_figures as figures
from odor_pipeline.reports.pages import Block
from odor_pipeline.warehouse.store import Warehouse

_SPECTRUM_MODELS = """
SELECT experiment, molecules, value AS macro_auroc, low, high FROM metrics JOIN experiments USING (experiment)
WHERE metric = 'macro_auroc' AND experiment LIKE 'predictor-spectra%' ORDER BY experiment
"""


def blocks(warehouse: Warehouse) -> Iterator[Block]:
    labels = warehouse.frame("FROM labels WHERE dataset = 'curated'")
    scores = warehouse.frame("FROM pca_scores")
    if len(measured := labels[labels.smiles.isin(scores.smiles)]):
        yield Block(
            "Descriptors of the measured molecules (Figure 2)", figures=[partial(figures.descriptor_counts, measured)]
        )
    for run in as_runs(
        warehouse.frame("FROM qcm_runs WHERE len(times) > 0 ORDER BY smiles != 'CCO', record DESC LIMIT 1")
    ):
        yield Block("A QCM trace (Figure 3)", figures=[partial(figures.trace, run)])
    if len(scores):
        text = "Components for 95% of the variance. The paper: bits 83, counts 70, Mordred 35, spectra 39, QCM 5."
        yield Block("PCA (Table 1)", text, warehouse.frame("FROM pca_dimensions"))
    elbows, shares = warehouse.frame("FROM cluster_elbow"), warehouse.frame("FROM cluster_shares")
    for cohort, rows in scores.groupby("cohort", sort=False):
        drawn = [partial(figures.pca_scatters, rows, set(measured.smiles[measured.descriptor == "sweet"]))]
        if len(curves := elbows[elbows.cohort == cohort]):
            drawn += [
                partial(figures.dendrograms, rows, curves),
                partial(figures.elbow_curves, curves),
                partial(figures.radars, shares[shares.cohort == cohort]),
            ]
        text = "Each line of a radar chart is a cluster's share of the molecules that have each top descriptor, "
        text += "in the colour that the cluster has in its dendrogram."
        yield Block(f"Feature space of {cohort} (Figures 4 and 7)", text, figures=drawn, folded=cohort != "spectra")
    vectors = warehouse.frame("FROM word_vectors WHERE dataset = 'curated' AND vector IS NOT NULL")
    if len(vectors):
        six = warehouse.frame("FROM descriptor_groups WHERE dataset = 'curated' AND n_groups = 6")
        yield Block(
            "The odor wheel, in six groups (Figure 6a)",
            figures=[partial(figures.odor_wheel, vectors, dict(zip(six.descriptor, six.group_id)))],
        )
    yield from _studies(warehouse)
    if len(models := warehouse.frame(_SPECTRUM_MODELS)):
        yield Block("Predicting from a spectrum", "Validated on pure compounds only.", models)


def _studies(warehouse: Warehouse) -> Iterator[Block]:
    scores, tests = warehouse.frame("FROM svm_scores"), warehouse.frame("FROM svm_tests")
    for name, cohorts in warehouse.frame("FROM svm_cohorts").groupby("experiment"):
        rows, tested = scores[scores.experiment == name], tests[tests.experiment == name]
        if cohorts.cohort.str.contains(r" sample \d+$").all():
            yield _samples(name, rows[rows.task == "descriptors"], tested[tested.task == "descriptors"])
            continue
        for cohort in cohorts.itertuples():
            own = tested[(tested.cohort == cohort.cohort) & (tested.task == "descriptors")]
            yield from _study(f"{name}, {cohort.cohort}", cohort, rows[rows.cohort == cohort.cohort], own)


def _study(title: str, cohort: pd.Series, rows: pd.DataFrame, tests: pd.DataFrame) -> Iterator[Block]:
    scored = rows[rows.status == "scored"]
    counts = rows[rows.task == "descriptors"].drop_duplicates("target").status.value_counts()
    text = f"{cohort.molecules:,} molecules. Descriptors: {', '.join(f'{n} {status}' for status, n in counts.items())}."
    too_few = isinstance(cohort.note, str)
    means = scored.groupby(["task", "svm", "representation"], sort=False)[["f1", "recall", "always_yes_f1"]].mean()
    drawn = []
    if len(single := scored[scored.task == "descriptors"]):
        drawn.append(partial(figures.f1_distributions, single, tests))
    if len(grouped := scored[(scored.task != "descriptors") & (scored.svm == "binary")]):
        drawn.append(partial(figures.roc_space, grouped))
    heading = f"{title}: {cohort.note}" if too_few else f"{title} (Figures 5 and 6b)"
    yield Block(heading, text, figures=drawn, folded=too_few)
    text = "Always answering yes has a recall of 1 and the F1 shown; always answering no scores 0 on both."
    yield Block(f"{title}: mean scores", text, means.sort_index().reset_index(), folded=True)
    if len(tests):
        yield Block(f"{title}: paired t-tests", table=tests.drop(columns=["experiment", "cohort", "task"]), folded=True)


def _samples(name: str, rows: pd.DataFrame, tests: pd.DataFrame) -> Block:
    means = rows[rows.svm == "binary"].pivot_table("f1", "cohort", "representation")
    between = tests[(tests.svm == "binary") & (tests.second != ALWAYS_YES)]
    significant = between.groupby("cohort").p_holm.agg(lambda p: f"{(p < 0.05).sum()} of {len(p)}")
    table = means.assign(best=means.idxmax(axis=1), **{"pairs with Holm's p < 0.05": significant})
    return Block(f"{name}: small random samples", "Mean F1 of the binary SVM in each sample.", table.reset_index())
