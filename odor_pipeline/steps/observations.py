"""Steps that bring in ratings and measurements, and clean them."""

from collections.abc import Callable

import pandas as pd

from odor_pipeline.blends.mixing import NEEDED
from odor_pipeline.curation.dataset import INBOX
from odor_pipeline.curation.observations import cleaned
from odor_pipeline.curation.records import with_structures
from odor_pipeline.perception.learnable import learnable
from odor_pipeline.quantities import UNSHOWN
from odor_pipeline.sources import observed
from odor_pipeline.sources.download import SOURCES, fetch
from odor_pipeline.sources.published import Files
from odor_pipeline.steps.sources import Pinned, left_out, pinned
from odor_pipeline.steps.step import Given, NoConfig, step
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.summary import Figures, Summary


def _records(given: Given[Pinned], read: Callable[[Files], pd.DataFrame]) -> Artifact:
    if not given.config.reached:
        return left_out(given)
    found = read(fetch(SOURCES[given.config.source], given.home))
    records = with_structures(found.reset_index(drop=True))
    return Artifact({"observed_records": records}, Summary({"records": len(records)}))


@step("observed_records", pinned("dream2015"), published=True, downloads=True)
def raw_dream2015(given: Given[Pinned]) -> Artifact:
    return _records(given, observed.dream2015)


@step("observed_records", pinned("dream2025"), published=True, downloads=True)
def raw_dream2025(given: Given[Pinned]) -> Artifact:
    return _records(given, observed.dream2025)


@step("observed_records", pinned("physprop"), published=True, downloads=True)
def raw_physprop(given: Given[Pinned]) -> Artifact:
    return _records(given, observed.physprop)


@step("observed_records", pinned("li"), published=True, downloads=True)
def raw_li(given: Given[Pinned]) -> Artifact:
    return _records(given, observed.li)


@step("observed_records", pinned("abraham"), published=True, downloads=True)
def raw_abraham(given: Given[Pinned]) -> Artifact:
    return _records(given, observed.abraham)


@step("observed_records", pinned("mayhew"), published=True, downloads=True)
def raw_mayhew(given: Given[Pinned]) -> Artifact:
    return _records(given, observed.mayhew)


@step("observed_records", pinned("wakayama"), published=True, downloads=True)
def raw_wakayama(given: Given[Pinned]) -> Artifact:
    return _records(given, observed.wakayama)


@step("observed_records", pinned("goodscents"), published=True, downloads=True)
def raw_substantivity(given: Given[Pinned]) -> Artifact:
    return _records(given, observed.substantivity)


@step("observations", published=True)
def observations(given: Given[NoConfig]) -> Artifact:
    table, rejects = cleaned(given.table("observed_records"))
    figures: Figures = {"observations": len(table), "molecules": table.smiles.nunique(), "rejects": len(rejects)}
    columns = set(learnable(table, INBOX).quantity)
    figures |= {"learnable": len(columns - UNSHOWN), "enough for blends": int(columns >= NEEDED)}
    return Artifact({"observations": table, "rejects": rejects.assign(dataset="observations")}, Summary(figures))
