"""Debnath et al.'s look at the representations themselves: PCA on all of a cohort, and clusters of its components."""

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy

from odor_pipeline.experiments.materials import UNSCALED, Cohort
from odor_pipeline.models.pca import reducer

MAX_CLUSTERS = 12
TOP_DESCRIPTORS = 7


def principal_components(cohorts: list[Cohort]) -> dict[str, pd.DataFrame]:
    """Only for tables and pictures: models fit their own PCA inside each fold."""
    sizes, scores = [], []
    for cohort in cohorts:
        for name, x in cohort.representations.items():
            if len(x) < 3 or not np.nan_to_num(x).std(0).any():
                continue
            reduced = reducer(name not in UNSCALED, x.shape).fit_transform(x).round(6)
            which = {"cohort": cohort.name, "representation": name}
            sizes.append(which | {"molecules": len(x), "dimensions": x.shape[1], "components": reduced.shape[1]})
            scores += [which | {"smiles": smiles, "scores": row} for smiles, row in zip(cohort.smiles, reduced)]
    return {"pca_dimensions": pd.DataFrame(sizes), "pca_scores": pd.DataFrame(scores)}


def ward_tree(scores: pd.Series) -> np.ndarray:
    return hierarchy.linkage(np.stack(scores), "ward")


def clusters(scores: pd.DataFrame, labels: pd.DataFrame) -> dict[str, pd.DataFrame]:
    tables: dict[str, list[pd.DataFrame]] = {"feature_clusters": [], "cluster_elbow": [], "cluster_shares": []}
    for (cohort, name), rows in scores.groupby(["cohort", "representation"], sort=False):
        tree = ward_tree(rows.scores)
        within = np.cumsum(tree[:, 2] ** 2)[::-1][:MAX_CLUSTERS]  # each Ward merge adds half its height squared
        counts = np.arange(1, len(within) + 1)
        chosen = max(elbow(within), 2)
        members = rows[["smiles"]].assign(cluster=hierarchy.fcluster(tree, chosen, "maxclust"))
        pairs = members.merge(labels, on="smiles")
        top = pairs[pairs.descriptor.isin(pairs.descriptor.value_counts().index[:TOP_DESCRIPTORS])]
        found = [
            members,
            pd.DataFrame({"clusters": counts, "within": within / within[0], "chosen": counts == chosen}),
            pd.crosstab(top.cluster, top.descriptor, normalize="columns").stack().reset_index(name="share"),
        ]
        for parts, table in zip(tables.values(), found):
            parts.append(table.assign(cohort=cohort, representation=name))
    return {table: pd.concat(parts) for table, parts in tables.items() if parts}


def elbow(within: np.ndarray) -> int:
    """The number of clusters at which the curve lies furthest below the chord between its ends."""
    return int(np.argmax(np.linspace(within[0], within[-1], len(within)) - within)) + 1
