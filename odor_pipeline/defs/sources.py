"""Stage 1: the pinned sources, and the user's own files."""

import dagster as dg

from odor_pipeline.defs.options import OTHER_SERVED, PERCEPTION, SERVED_MODEL, options
from odor_pipeline.defs.resources import Results, WarehouseResource
from odor_pipeline.sources.download import SOURCES
from odor_pipeline.steps import blends, observations, sources


def _credited(text: str, source: str) -> str:
    return f"{text} Credit: {SOURCES[source].credit}. Licence: {SOURCES[source].licence}."


@dg.asset(
    group_name="sources",
    description=_credited("One row is an entry of the GoodScents catalogue.", "goodscents"),
    **options(sources.raw_goodscents, SERVED_MODEL),
)
def raw_goodscents(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, sources.raw_goodscents)


@dg.asset(
    group_name="sources",
    description=_credited("One row is an entry of one of Leffingwell's two tables.", "leffingwell"),
    **options(sources.raw_leffingwell, SERVED_MODEL),
)
def raw_leffingwell(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, sources.raw_leffingwell)


@dg.asset(
    group_name="sources",
    description=_credited("One row is an entry of Arctander's handbook.", "arctander"),
    **options(sources.raw_arctander, SERVED_MODEL),
)
def raw_arctander(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, sources.raw_arctander)


@dg.asset(
    group_name="sources",
    description=_credited("One row is a row of OpenPOM's benchmark table.", "openpom"),
    **options(sources.raw_openpom, SERVED_MODEL),
)
def raw_openpom(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, sources.raw_openpom)


@dg.asset(
    group_name="sources",
    description=_credited("One row is a 70 eV electron-ionisation spectrum.", "massbank"),
    **options(sources.raw_massbank, OTHER_SERVED),
)
def raw_massbank(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, sources.raw_massbank)


@dg.asset(
    group_name="sources",
    description=_credited("One row is a run of a sensor array.", "qcm"),
    **options(sources.raw_qcm, OTHER_SERVED),
)
def raw_qcm(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, sources.raw_qcm)


@dg.asset(
    group_name="sources",
    description=_credited(
        "One row is an odorant's responses on 24 fly or 50 mosquito receptors. Only studies read them.", "receptors"
    ),
    **options(sources.raw_receptors),
)
def raw_receptors(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, sources.raw_receptors)


@dg.asset(
    group_name="sources",
    description=_credited("One row is 49 subjects' mean rating of a molecule at a dilution.", "dream2015"),
    **options(observations.raw_dream2015, PERCEPTION),
)
def raw_dream2015(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, observations.raw_dream2015)


@dg.asset(
    group_name="sources",
    description=_credited("One row is a trained panel's mean rating of a molecule at a dilution.", "dream2025"),
    **options(observations.raw_dream2025, PERCEPTION),
)
def raw_dream2025(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, observations.raw_dream2025)


@dg.asset(
    group_name="sources",
    description=_credited("One row is a vapor pressure.", "physprop"),
    **options(observations.raw_physprop, PERCEPTION),
)
def raw_physprop(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, observations.raw_physprop)


@dg.asset(
    group_name="sources",
    description=_credited("One row is an odor threshold in water.", "li"),
    **options(observations.raw_li, PERCEPTION),
)
def raw_li(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, observations.raw_li)


@dg.asset(
    group_name="sources",
    description=_credited("One row is an odor threshold in air.", "abraham"),
    **options(observations.raw_abraham, PERCEPTION),
)
def raw_abraham(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, observations.raw_abraham)


@dg.asset(
    group_name="sources",
    description=_credited("One row is whether a molecule has an odor.", "mayhew"),
    **options(observations.raw_mayhew, PERCEPTION),
)
def raw_mayhew(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, observations.raw_mayhew)


@dg.asset(
    group_name="sources",
    description=_credited(
        "One row is the ceiling or the midpoint of a curve of intensity against concentration.", "wakayama"
    ),
    **options(observations.raw_wakayama, PERCEPTION),
)
def raw_wakayama(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, observations.raw_wakayama)


@dg.asset(
    group_name="sources",
    description=_credited("One row is how long a material lasts on a smelling strip.", "goodscents"),
    **options(observations.raw_substantivity, PERCEPTION),
)
def raw_substantivity(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, observations.raw_substantivity)


@dg.asset(
    group_name="sources",
    description=_credited("One row is an ingredient of a blend that a trained panel rated.", "dream2025"),
    **options(blends.raw_dream_blends, PERCEPTION),
)
def raw_dream_blends(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, blends.raw_dream_blends)


@dg.asset(
    group_name="sources",
    description=_credited("One row is an ingredient of a blend that people compared with another.", "pommix"),
    **options(blends.raw_pommix, PERCEPTION),
)
def raw_pommix(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    yield from warehouse.materialize(context, blends.raw_pommix)


OBSERVED = [
    raw_dream2015,
    raw_dream2025,
    raw_physprop,
    raw_li,
    raw_abraham,
    raw_mayhew,
    raw_wakayama,
    raw_substantivity,
]


@dg.asset(
    group_name="sources",
    deps=[raw_goodscents, raw_leffingwell, raw_arctander, raw_openpom],
    **options(sources.starter, SERVED_MODEL),
)
def starter(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a well-known odorant, model-labelled. It stands in while the four catalogues are empty."""
    yield from warehouse.materialize(context, sources.starter)


CATALOGUES = [raw_goodscents, raw_leffingwell, raw_arctander, raw_openpom, starter]


@dg.asset(group_name="sources", deps=CATALOGUES, **options(sources.names, SERVED_MODEL))
def names(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a name or CAS number and its structure; one that stays in doubt has a row for each candidate.

    It weighs the catalogues, a model-labelled table of trade names, and PubChem's synonyms from the `chemicals`
    package (MIT). The synonyms that only that package has are indexed, and not listed.
    """
    yield from warehouse.materialize(context, sources.names)


@dg.asset(group_name="sources", deps=[*CATALOGUES, names], **options(sources.inbox, SERVED_MODEL))
def inbox(context: dg.AssetExecutionContext, warehouse: WarehouseResource) -> Results:
    """One row is a file of the user's labels, ratings, blends, spectra, QCM measurements or names.

    The catalogues say which words are descriptors. Files that a refusal has set aside are listed, and not read.
    """
    yield from warehouse.materialize(context, sources.inbox)
