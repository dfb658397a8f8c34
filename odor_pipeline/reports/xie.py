"""Xie et al.'s tables beside ours, with paired intervals, and their figures."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from odor_pipeline.evaluation.metrics import interval
from odor_pipeline.reports.drawing import panels
from odor_pipeline.reports.pages import Block
from odor_pipeline.warehouse.store import Warehouse

NETWORKS = ("gcn", "sage", "mpnn")
METRICS = {
    "micro_auroc": "micro AUROC",
    "macro_auroc": "macro AUROC",
    "micro_f1_at_half": "micro F1 at 0.5",
    "micro_f1": "micro F1, tuned",
    "macro_f1": "macro F1, tuned",
}

# The paper's F1 and AUROC for GCN, GraphSAGE and MPNN. Each table's first row is its baseline.
_PLAIN = [(0.3701, 0.9271), (0.3858, 0.9284), (0.4235, 0.9304)]
_HMFM = [(0.3910, 0.9296), (0.4187, 0.9295), (0.4338, 0.9314)]
_CIL = [(0.4539, 0.9244), (0.4560, 0.9254), (0.4688, 0.9294)]
PAPER = {
    "Table I: atom encodings": {
        "none-bce": _PLAIN,
        "grff-bce": [(0.3905, 0.9265), (0.3896, 0.9293), (0.4030, 0.9308)],
        "rff-bce": [(0.3833, 0.9275), (0.3970, 0.9268), (0.4114, 0.9313)],
        "pe-bce": [(0.3807, 0.9271), (0.3990, 0.9290), (0.4181, 0.9309)],
        "lee-bce": [(0.3908, 0.9295), (0.4083, 0.9279), (0.4238, 0.9299)],
        "hmfm-bce": _HMFM,
    },
    "Table II: losses": {
        "none-bce": [(0.2707, 0.9045), (0.3009, 0.9206), (0.3230, 0.9220)],
        "none-hil": [(0.3550, 0.9287), (0.3757, 0.9297), (0.3925, 0.9302)],
        "none-mtl": [(0.4176, 0.9269), (0.4198, 0.9281), (0.4369, 0.9308)],
        "none-cil": _CIL,
        "none-cil-printed": _CIL,
    },
    "Table III: ablation": {
        "none-bce": _PLAIN,
        "hmfm-bce": _HMFM,
        "none-cil": _CIL,
        "hmfm-cil": [(0.4560, 0.9248), (0.4791, 0.9310), (0.4780, 0.9309)],
    },
}


def blocks(warehouse: Warehouse) -> Iterator[Block]:
    labels = warehouse.frame("SELECT smiles, descriptor FROM labels WHERE dataset = 'gslf'")
    if len(labels):
        yield Block("The data set (Figures 1 to 3)", figures=[_frequencies(labels), _co_occurrence(labels)])
    scores = warehouse.frame("FROM metrics WHERE experiment SIMILAR TO '(xie|seeds)-.*'").set_index(
        ["experiment", "metric"]
    )
    if scores.empty:
        yield Block(text="`odor backfill 'xie-*'` runs the paper's experiments.")
        return
    verdicts = [
        _verdict(scores, "Does HMFM help?", "hmfm-bce", ["micro_auroc", "macro_auroc", "micro_f1"]),
        _verdict(scores, "Does CIL help at a threshold of 0.5?", "none-cil", ["micro_f1_at_half"]),
        _verdict(
            scores, "Does CIL help once thresholds are tuned?", "none-cil", ["micro_f1", "macro_f1", "micro_auroc"]
        ),
    ]
    text = "The mean difference from the plain network, over the networks that have run, with a paired 95% interval."
    yield Block("Verdicts", text, pd.DataFrame([row for rows in verdicts for row in rows]))
    for title, methods in PAPER.items():
        text = "In brackets: the difference from the network's first row, and its paired 95% bootstrap interval."
        yield Block(title, text, _table(scores, methods), [_bars(scores, methods)])
    seeds = scores.value.unstack().filter(regex="^(seeds|xie)-sage-none-bce", axis=0)
    if len(seeds) > 1:
        spread = seeds[list(METRICS)].rename(columns=METRICS).agg(["mean", "std"]).reset_index(names="")
        yield Block("Between seeds", f"xie-sage-none-bce with {len(seeds)} seeds, on the same split.", spread)


def _difference(scores: pd.DataFrame, networks: list[str], method: str, metric: str) -> tuple[float, float, float]:
    """The experiments share their split and their resamples, so resamples pair up."""
    pairs = [[scores.loc[f"xie-{network}-{each}", metric] for each in (method, "none-bce")] for network in networks]
    samples = np.mean([ours.samples - base.samples for ours, base in pairs], axis=0)
    return float(np.mean([ours.value - base.value for ours, base in pairs])), *interval(samples)


def _compared(scores: pd.DataFrame, method: str) -> list[str]:
    return [n for n in NETWORKS if all(f"xie-{n}-{each}" in scores.index for each in (method, "none-bce"))]


def _verdict(scores: pd.DataFrame, question: str, method: str, metrics: list[str]) -> Iterator[dict[str, str]]:
    for metric in metrics if (networks := _compared(scores, method)) else []:
        gap, low, high = _difference(scores, networks, method, metric)
        yield {
            "claim": question,
            "metric": METRICS[metric],
            "difference": f"{gap:+.4f} ({low:+.4f} to {high:+.4f})",
            "verdict": "yes" if low > 0 else "no, it harms" if high < 0 else "no measurable effect",
        }


def _table(scores: pd.DataFrame, methods: dict[str, list[tuple[float, float]]]) -> pd.DataFrame:
    rows = []
    for index, network in enumerate(NETWORKS):
        for method, paper in methods.items():
            name = f"xie-{network}-{method}"
            row = {"experiment": name, "paper AUROC": paper[index][1], "paper F1": paper[index][0]}
            for metric, heading in METRICS.items() if name in scores.index else []:
                row[heading] = f"{scores.value[name, metric]:.3f}"
                if method != "none-bce" and network in _compared(scores, method):
                    gap = "{:+.3f}: {:+.3f}, {:+.3f}".format(*_difference(scores, [network], method, metric))
                    row[heading] = f"{row[heading]} ({gap.replace('0.', '.')})"
            rows.append(row)
    return pd.DataFrame(rows)


def _bars(scores: pd.DataFrame, methods: dict[str, list[tuple[float, float]]]) -> Figure:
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


def _frequencies(labels: pd.DataFrame) -> Figure:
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
    return figure


def _co_occurrence(labels: pd.DataFrame) -> Figure:
    top = labels.descriptor.value_counts().index[:50]
    present = pd.crosstab(labels.smiles, labels.descriptor)[top].to_numpy(float)
    figure, (axis,) = panels(1, size=(8.5, 7.5))
    image = axis.imshow(np.where(np.eye(len(top)), np.nan, present.T @ present + 1), norm="log")
    axis.set_xticks(range(len(top)), top, rotation=90, fontsize=7)
    axis.set_yticks(range(len(top)), top, fontsize=7)
    axis.set_title("Co-occurrence of the 50 most frequent descriptors")
    figure.colorbar(image, shrink=0.6, format="{x:g}", label="molecules with both, plus 1")
    return figure
