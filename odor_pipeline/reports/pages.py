"""HTML pages from templates, which escape all text."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader

from odor_pipeline.outputs import writing
from odor_pipeline.reports.pictures import Drawing

if TYPE_CHECKING:
    import pandas as pd

_TEMPLATES = Environment(loader=PackageLoader("odor_pipeline.reports"), autoescape=True, trim_blocks=True)


@dataclass
class Block:
    """A part of the report."""

    title: str = ""
    text: str = ""
    table: pd.DataFrame | None = None
    figures: list[Drawing] = field(default_factory=list)
    folded: bool = False


def write_page(template: str, target: Path, **values: Any) -> None:
    with writing(target, (".html", ".htm")) as partial:
        partial.write_text(_TEMPLATES.get_template(template).render(values), "utf-8")
