"""Figures about one model."""

import pandas as pd
from matplotlib.figure import Figure

from odor_pipeline.reports.drawing import panels


def curves(learning: pd.DataFrame, reliability: pd.DataFrame | None) -> Figure:
    """Each network's loss terms and validation score by epoch, and the held-out reliability curve."""
    validation = learning[learning.term == "validation"]
    count = learning.member.nunique() + (1 if len(validation) else 0)
    figure, all_axes = panels(count if reliability is None else count + 1)
    axes, last = all_axes[:count], all_axes[-1]
    for axis, (member, rows) in zip(axes, learning[learning.term != "validation"].groupby("member")):
        for term, values in rows.groupby("term"):
            axis.plot(values.epoch, values.value, label=term)
        axis.set(title=f"Training loss: {member}", xlabel="epoch")
        axis.legend(frameon=False)
    for _, values in validation.groupby("member"):
        axes[-1].plot(values.epoch, values.value)
        axes[-1].set(title="Validation micro AUROC", xlabel="epoch")
    if reliability is None:
        return figure
    last.plot([0, 1], [0, 1], ":", color="grey")
    error = 1.96 * (reliability.observed * (1 - reliability.observed) / reliability.cases) ** 0.5
    last.errorbar(reliability.predicted, reliability.observed, error, marker="o", markersize=3)
    last.set(title="Reliability, held out", xlabel="predicted probability", ylabel="share recorded", ylim=(0, 1.02))
    return figure


def by_support(descriptors: pd.DataFrame, domain: pd.DataFrame) -> Figure:
    figure, (first, *others) = panels(1 + bool(len(domain)), size=(5.4, 3))
    first.scatter(descriptors.support, descriptors.auroc, s=10)
    for row in descriptors.nsmallest(4, "auroc").itertuples():
        first.annotate(row.descriptor, (row.support, row.auroc), xytext=(3, 0), textcoords="offset points", fontsize=7)
    first.set(title="Each descriptor", xlabel="molecules that have it", ylabel="AUROC", xscale="log")
    first.xaxis.set_major_formatter("{x:g}")
    for axis in others:
        bars = axis.barh([f"{row.band} ({row.molecules:,})" for row in domain.itertuples()], domain.average_precision)
        axis.bar_label(bars, fmt="%.3f", padding=2)
        axis.set(title="By nearness to the training data", xlabel="a molecule's average precision", xlim=(0, 1))
    return figure
