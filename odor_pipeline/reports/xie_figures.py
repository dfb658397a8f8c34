"""Xie et al.'s figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from odor_pipeline.reports.drawing import panels
from odor_pipeline.reports.xie_paper import METRICS, NETWORKS, Methods


def frequencies(labels: pd.DataFrame) -> Figure:
    figure, (first, second) = panels(2, size=(5.4, 3))
    counts, sizes = labels.descriptor.value_counts(), labels.smiles.value_counts().value_counts(normalize=True)
    first.bar(range(len(counts)), counts, width=1)
    for rank in (0, 1, 3, 4):
        first.annotate(
            counts.index[rank], (rank, counts.iloc[rank]), xytext=(5, 0), textcoords="offset points", fontsize=7
        )
    first.set(title="Descriptor frequencies", xlabel="descriptors, by rank", ylabel="molecules")
    second.bar(sizes.index, sizes)
    second.set(title="Labels per molecule", xlabel="descriptors", ylabel="share of molecules")
    second.locator_params("x", integer=True)
    return figure


def co_occurrence(labels: pd.DataFrame) -> Figure:
    top = labels.descriptor.value_counts().index[:50]
    present = pd.crosstab(labels.smiles, labels.descriptor)[top].to_numpy(float)
    figure, (axis,) = panels(1, size=(8.5, 7.5))
    image = axis.imshow(np.where(np.eye(len(top)), np.nan, present.T @ present + 1), norm="log")
    axis.set_xticks(range(len(top)), top, rotation=90, fontsize=7)
    axis.set_yticks(range(len(top)), top, fontsize=7)
    axis.set_title("Co-occurrence of the 50 most frequent descriptors")
    figure.colorbar(image, shrink=0.6, format="{x:g}", label="molecules with both, plus 1")
    return figure


def bars(scores: pd.DataFrame, methods: Methods) -> Figure:
    """Figures 4 and 5. The paper's values are the black marks."""
    figure, axes = panels(3)
    for axis, (metric, column) in zip(axes, [("micro_f1_at_half", 0), ("micro_f1", 0), ("micro_auroc", 1)]):
        width = 0.85 / len(methods)
        for position, (method, paper) in enumerate(methods.items()):
            x = np.arange(len(NETWORKS)) + (position - (len(methods) - 1) / 2) * width
            ours = [scores.value.get((f"xie-{network}-{method}", metric), np.nan) for network in NETWORKS]
            axis.bar(x, ours, width, label=method if axis is axes[0] else None)
            label = "the paper" if axis is axes[0] and not position else None
            axis.scatter(x, [pair[column] for pair in paper], marker="_", color="black", zorder=3, label=label)
        axis.set(title=METRICS[metric], xticks=range(len(NETWORKS)), xticklabels=NETWORKS)
        axis.set_ylim(0.88 if column else 0, 0.95 if column else 0.55)
    figure.legend(loc="outside lower center", ncols=7, frameon=False)
    return figure
