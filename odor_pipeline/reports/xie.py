"""Xie et al.'s tables beside ours, with paired intervals."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from odor_pipeline.evaluation.metrics import interval
from odor_pipeline.reports import xie_figures as figures
from odor_pipeline.reports.pages import Block
from odor_pipeline.reports.xie_paper import METRICS, NETWORKS, PAPER, Methods
from odor_pipeline.warehouse.store import Warehouse

# Each question, the method that it is about, and the metrics that answer it.
CLAIMS = [
    ("Does HMFM help?", "hmfm-bce", ["micro_auroc", "macro_auroc", "micro_f1"]),
    ("Does CIL help at a threshold of 0.5?", "none-cil", ["micro_f1_at_half"]),
    ("Does CIL help once thresholds are tuned?", "none-cil", ["micro_f1", "macro_f1", "micro_auroc"]),
]


def blocks(warehouse: Warehouse) -> Iterator[Block]:
    labels = warehouse.frame("SELECT smiles, descriptor FROM labels WHERE dataset = 'gslf'")
    if len(labels):
        drawn = [partial(figures.frequencies, labels), partial(figures.co_occurrence, labels)]
        yield Block("The data set (Figures 1 to 3)", figures=drawn)
    scores = warehouse.frame("FROM metrics WHERE experiment SIMILAR TO '(xie|seeds|sensitivity)-.*'")
    if scores.empty:
        yield Block(text="`odor backfill 'xie-*'` runs the paper's experiments.")
        return
    scores = scores.set_index(["experiment", "metric"])
    text = "The mean difference from the plain network, over the networks that have run, with a paired 95% interval."
    yield Block("Verdicts", text, pd.DataFrame([row for claim in CLAIMS for row in _verdict(scores, *claim)]))
    text = "In brackets: the difference from the plain network, and its paired 95% bootstrap interval."
    for title, methods in PAPER.items():
        yield Block(title, text, _table(scores, methods), [partial(figures.bars, scores, methods)])
    seeds = scores.value.unstack().filter(regex="^(seeds|xie)-sage-none-bce", axis=0)
    if len(seeds) > 1:
        spread = seeds[list(METRICS)].rename(columns=METRICS).agg(["mean", "std"]).reset_index(names="")
        yield Block("Between seeds", f"xie-sage-none-bce with {len(seeds)} seeds, on the same split.", spread)
    others = [name for name in scores.index.unique(0).sort_values() if re.match("sensitivity-|seeds-.*averaged", name)]
    if others:
        yield Block("Other settings", text, pd.DataFrame([{"experiment": n} | _cells(scores, n) for n in others]))


def _baseline(name: str) -> str:
    return f"xie-{name.split('-')[1]}-none-bce"


def _difference(scores: pd.DataFrame, names: list[str], metric: str) -> tuple[float, float, float]:
    """The mean gain over the plain network. The experiments share their split and their resamples, which so pair up."""
    pairs = [(scores.loc[name, metric], scores.loc[_baseline(name), metric]) for name in names]
    samples = np.mean([ours.samples - base.samples for ours, base in pairs], axis=0)
    return float(np.mean([ours.value - base.value for ours, base in pairs])), *interval(samples)


def _comparable(scores: pd.DataFrame, name: str) -> bool:
    return name != _baseline(name) and name in scores.index and _baseline(name) in scores.index


def _verdict(scores: pd.DataFrame, question: str, method: str, metrics: list[str]) -> Iterator[dict[str, str]]:
    names = [name for network in NETWORKS if _comparable(scores, name := f"xie-{network}-{method}")]
    for metric in metrics if names else []:
        gap, low, high = _difference(scores, names, metric)
        yield {
            "claim": question,
            "metric": METRICS[metric],
            "difference": f"{gap:+.4f} ({low:+.4f} to {high:+.4f})",
            "verdict": "yes" if low > 0 else "no, it harms" if high < 0 else "no measurable effect",
        }


def _cells(scores: pd.DataFrame, name: str) -> dict[str, str]:
    cells = {}
    for metric, heading in METRICS.items() if name in scores.index else []:
        cells[heading] = f"{scores.value[name, metric]:.3f}"
        if _comparable(scores, name):
            gap = "{:+.3f}: {:+.3f}, {:+.3f}".format(*_difference(scores, [name], metric))
            cells[heading] += f" ({gap.replace('0.', '.')})"
    return cells


def _table(scores: pd.DataFrame, methods: Methods) -> pd.DataFrame:
    rows = []
    for index, network in enumerate(NETWORKS):
        for method, paper in methods.items():
            name, (f1, auroc) = f"xie-{network}-{method}", paper[index]
            rows.append({"experiment": name, "paper AUROC": auroc, "paper F1": f1} | _cells(scores, name))
    return pd.DataFrame(rows)
