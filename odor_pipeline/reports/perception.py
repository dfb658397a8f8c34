"""The perception model's held-out scores, as a figure."""

import pandas as pd
from matplotlib.figure import Figure

from odor_pipeline.quantities import ODOROUS, QUANTITIES
from odor_pipeline.reports.drawing import panels


def agreement(estimates: pd.DataFrame) -> Figure:
    """Predicted against measured, for each quantity of one column."""
    shown = [each for each in QUANTITIES if each is not ODOROUS and (estimates.quantity == each.name).any()]
    figure, axes = panels(len(shown))
    for axis, quantity in zip(axes, shown):
        rows = estimates[estimates.quantity == quantity.name]
        axis.scatter(rows.value, rows.predicted, s=5, alpha=0.5, linewidths=0)
        axis.axline((rows.value.mean(), rows.value.mean()), slope=1, color="grey", linestyle=":")
        axis.set(title=quantity.name, xlabel=f"measured ({quantity.unit})", ylabel="predicted, held out")
    return figure
