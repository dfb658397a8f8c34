"""What all figures share."""

import base64
from io import BytesIO
from math import ceil
from typing import Any

import matplotlib
from matplotlib.figure import Figure

matplotlib.rcParams.update(
    {
        "axes.spines.top": False,
        "axes.spines.right": False,
        "font.size": 9,
        "axes.titlesize": 10,
        "text.parse_math": False,
    }
)


def panels(
    count: int, columns: int = 3, size: tuple[float, float] = (3.6, 2.9), **options: Any
) -> tuple[Figure, list[Any]]:
    columns = min(columns, count)
    rows = ceil(count / columns)
    figure = Figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, number + 1, **options) for number in range(count)]


def data_uri(figure: Figure, dpi: int = 100) -> str:
    buffer = BytesIO()
    figure.savefig(buffer, format="png", dpi=dpi)
    return f"data:image/png;base64,{base64.b64encode(buffer.getvalue()).decode()}"
