"""A perception or blend model's held-out scores, as a figure."""

import pandas as pd
from matplotlib.figure import Figure

from odor_pipeline.quantities import DISTANCE, ODOROUS, QUANTITIES, RATINGS
from odor_pipeline.reports.drawing import panels


def agreement(estimates: pd.DataFrame) -> Figure:
    """Predicted against measured, for each quantity of one column or, if there is none, for the ratings."""
    shown = [
        each for each in [*QUANTITIES, DISTANCE] if each is not ODOROUS and (estimates.quantity == each.name).any()
    ]
    shown = shown or [RATINGS]
    figure, axes = panels(len(shown))
    for axis, quantity in zip(axes, shown):
        rows = estimates[estimates.quantity.isin(quantity.columns)]
        axis.scatter(rows.value, rows.predicted, s=5, alpha=0.5, linewidths=0)
        axis.axline((rows.value.mean(), rows.value.mean()), slope=1, color="grey", linestyle=":")
        axis.set(title=quantity.name, xlabel=f"measured ({quantity.unit})", ylabel="predicted, held out")
    return figure
