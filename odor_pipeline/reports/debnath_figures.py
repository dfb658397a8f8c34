"""The figures of Debnath et al., from stored results."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

from odor_pipeline.evaluation.significance import ALWAYS_YES
from odor_pipeline.experiments.feature_space import ward_tree
from odor_pipeline.features import qcm
from odor_pipeline.reports.drawing import panels
from odor_pipeline.semantics import groups
from odor_pipeline.sources.qcm import Run

CLUSTER_COLOURS = [*(f"C{number}" for number in range(10)), "black", "gold"]


def descriptor_counts(labels: pd.DataFrame) -> Figure:
    counts = labels.descriptor.value_counts().head(90)
    figure, (axis,) = panels(1, size=(11, 3))
    axis.bar(range(len(counts)), counts)
    axis.set_xticks(range(len(counts)), counts.index, rotation=90, fontsize=7)
    axis.set(ylabel="molecules", xlim=(-1, len(counts)))
    return figure


def trace(run: Run) -> Figure:
    figure, (axis,) = panels(1, size=(8, 3.2))
    shifts, peaks = run.readings - qcm.baseline(run.times, run.readings), qcm.response(run)
    for number, (shift, peak) in enumerate(zip(shifts.T, peaks), 1):
        (line,) = axis.plot(
            run.times, shift, linewidth=1, label=f"channel {number}: {peak:+g} Hz" if number <= 8 else None
        )
        axis.scatter(run.times[np.abs(shift).argmax()], peak, color=line.get_color(), marker="v", zorder=3)
    axis.axhline(0, color="black", linestyle=":", label="base")
    axis.set(title=f"{run.record}; triangles mark the peaks", xlabel="time", ylabel="shift from base (Hz)")
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def pca_scatters(scores: pd.DataFrame, sweet: set[str]) -> Figure:
    figure, axes = panels(scores.representation.nunique())
    for axis, (name, rows) in zip(axes, scores.groupby("representation", sort=False)):
        points, is_sweet = np.pad(np.stack(rows.scores), ((0, 0), (0, 1)))[:, :2], rows.smiles.isin(sweet).to_numpy()
        for chosen, label in ((~is_sweet, "not sweet"), (is_sweet, "sweet")):
            axis.scatter(*points[chosen].T, s=5 if len(rows) > 200 else 25, alpha=0.7, linewidths=0, label=label)
        axis.set(title=name, xlabel="PC 1", ylabel="PC 2")
    axes[0].legend(markerscale=2)
    return figure


def f1_distributions(scores: pd.DataFrame, tests: pd.DataFrame) -> Figure:
    """One point a descriptor. Above each representation is Holm's p against the best."""
    figure, axes = panels(scores.svm.nunique(), size=(5.4, 3.6))
    for axis, (kind, rows) in zip(axes, scores.groupby("svm")):
        table = rows.pivot(index="target", columns="representation", values="f1")
        best = table.mean().idxmax()
        table[ALWAYS_YES] = rows.groupby("target").always_yes_f1.first()
        axis.boxplot(table, showfliers=False, medianprops={"color": "black"})
        jitter = np.random.default_rng(0).uniform(-0.2, 0.2, len(table))
        for position, name in enumerate(table, 1):
            axis.scatter(position + jitter, table[name], s=6, alpha=0.6)
            found = tests[(tests.svm == kind) & tests["first"].isin([name, best]) & tests.second.isin([name, best])]
            note = f"p={found.p_holm.iloc[0]:.1g}" if len(found) else "best" if name == best and len(tests) else ""
            axis.text(position, 1.02, note, ha="center", fontsize=7)
        axis.set_xticks(range(1, table.shape[1] + 1), table.columns, rotation=25, ha="right")
        axis.set(title=f"{kind} SVM", ylabel="F1", ylim=(0, 1.09))
    return figure


def roc_space(scores: pd.DataFrame) -> Figure:
    figure, axes = panels(scores.representation.nunique())
    for axis, (name, rows) in zip(axes, scores.groupby("representation", sort=False)):
        axis.plot([0, 1], [0, 1], ":", color="grey")
        for task, each in rows.groupby("task"):
            axis.scatter(each.false_positive_rate, each.recall, s=18, label=task)
        axis.set(title=name, xlabel="false positive rate", ylabel="true positive rate")
    axes[0].legend(frameon=False)
    return figure


def odor_wheel(vectors: pd.DataFrame, group_of: dict[str, int]) -> Figure:
    """The dendrogram of the descriptors, bent into a circle."""
    tree = hierarchy.dendrogram(groups.tree(np.stack(vectors.vector)), no_plot=True)
    figure, (axis,) = panels(1, size=(10, 10), projection="polar")
    turn, top = 2 * np.pi / (10 * len(vectors)), np.max(tree["dcoord"])
    for x, heights in zip(tree["icoord"], tree["dcoord"]):
        arc = np.linspace(x[1], x[2], 30)
        radii = 1 - 0.95 * np.sqrt(np.r_[heights[0], np.full(30, heights[1]), heights[3]] / top)
        axis.plot(turn * np.r_[x[0], arc, x[3]], radii, color="#888888", linewidth=0.6)
    for position, leaf in enumerate(tree["leaves"]):
        word, angle = vectors.descriptor.iloc[leaf], turn * (10 * position + 5)
        left = np.cos(angle) < 0
        style = {"rotation": np.degrees(angle) + 180 * left, "ha": "right" if left else "left", "va": "center"}
        axis.text(angle, 1.02, word, color=f"C{group_of[word] - 1}", fontsize=8, rotation_mode="anchor", **style)
    axis.set_ylim(0, 1.2)
    axis.set_axis_off()
    return figure


def _cluster_colour(cluster: int) -> str:
    return CLUSTER_COLOURS[cluster - 1]


def _node_colours(tree: np.ndarray, count: int) -> list[str]:
    """Each leaf's, and then each merge's: that of its cluster, or grey if it joins two."""
    colours = [_cluster_colour(cluster) for cluster in hierarchy.fcluster(tree, count, "maxclust")]
    for left, right in tree[:, :2].astype(int):
        colours.append(colours[left] if colours[left] == colours[right] else "#bbbbbb")
    return colours


def dendrograms(scores: pd.DataFrame, elbows: pd.DataFrame) -> Figure:
    figure, axes = panels(scores.representation.nunique(), size=(3.6, 2.4))
    for axis, (name, rows) in zip(axes, scores.groupby("representation", sort=False)):
        tree, count = ward_tree(rows.scores), elbows.clusters[elbows.chosen & (elbows.representation == name)].item()
        colours = _node_colours(tree, count)
        hierarchy.dendrogram(tree, 40, "lastp", link_color_func=colours.__getitem__, no_labels=True, ax=axis)
        axis.set(title=f"{name}: {count} clusters", ylabel="Ward distance")
    return figure


def elbow_curves(elbows: pd.DataFrame) -> Figure:
    figure, (axis,) = panels(1, size=(6, 3.2))
    for name, rows in elbows.groupby("representation", sort=False):
        axis.plot(rows.clusters, rows.within, "o-", markevery=rows.chosen.tolist(), label=name)
    axis.set(title="Elbow curves; dots mark the choice", xlabel="clusters", ylabel="share of variance within clusters")
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def radars(shares: pd.DataFrame) -> Figure:
    figure, axes = panels(shares.representation.nunique(), size=(3.6, 3.5), projection="polar")
    for axis, (name, rows) in zip(axes, shares.groupby("representation", sort=False)):
        table = rows.pivot(index="descriptor", columns="cluster", values="share")
        angles = np.linspace(0, 2 * np.pi, len(table) + 1)
        for cluster in table:
            closed = np.r_[table[cluster], table[cluster].iloc[0]]
            axis.plot(angles, closed, linewidth=1.2, color=_cluster_colour(cluster), label=str(cluster))
        style = {"frameon": False, "fontsize": 8, "handlelength": 1, "columnspacing": 1}
        axis.legend(title="cluster", loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=6, **style)
        axis.set_xticks(angles[:-1], table.index)
        axis.tick_params(axis="y", labelsize=6)
        axis.set_title(name, weight="bold")
    return figure
