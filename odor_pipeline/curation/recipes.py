"""How each data set is made from records."""

from collections import Counter
from collections.abc import Callable

import pandas as pd

from odor_pipeline.curation.dataset import INBOX, Dataset
from odor_pipeline.curation.records import REJECT, identifiers_of
from odor_pipeline.curation.structures import skeleton
from odor_pipeline.curation.vocabulary import recipe_term, trade_term

GSLF_MINIMUM, CURATED_MINIMUM, SMALL_MINIMUM = 30, 20, 5  # molecules that a descriptor needs
DERIVED = ["openpom", "leffingwell_table"]  # tables that others made from GoodScents and Leffingwell


def gslf(records: pd.DataFrame) -> Dataset:
    """Xie et al.'s 5,788 molecules, by the recipe of SimonEnsemble/Leffingwell_Goodscents_combine."""
    records = records[records.source.isin(["goodscents", "leffingwell"])]
    vocabulary = {term for terms in records.terms[records.reason == ""] for term in terms}
    return assemble(records, lambda term: recipe_term(term, vocabulary), GSLF_MINIMUM)


def openpom(records: pd.DataFrame) -> Dataset:
    return as_published(records[records.source == "openpom"])


def leffingwell(records: pd.DataFrame) -> Dataset:
    return as_published(records[records.source == "leffingwell_table"])


def as_published(records: pd.DataFrame) -> Dataset:
    """Every row in file order. Where two rows are one structure, the later keeps the SMILES that it was written as."""
    return assemble(records.assign(smiles=records.smiles.mask(records.smiles.duplicated(), records.input)), str, 1)


def starter(records: pd.DataFrame) -> Dataset:
    return assemble(records, trade_term, SMALL_MINIMUM)


def own(records: pd.DataFrame) -> Dataset:
    """One table of the user's, with synonyms merged."""
    return assemble(records, trade_term, SMALL_MINIMUM, mask=True)


def curated(records: pd.DataFrame) -> Dataset:
    """Every source and the inbox. A derived table adds only the skeletons that the originals lack."""
    skeletons = records.inchikey.map(skeleton)
    original = ~records.source.isin(DERIVED)
    covered = set(skeletons[original & ~records.source.str.startswith(INBOX)])
    minimum = curated_minimum(records.source)
    return assemble(records[original | ~skeletons.isin(covered)], trade_term, minimum, mask=True, named_by=records)


def curated_minimum(sources: pd.Series) -> int:
    """Without a catalogue there may be only a few hundred molecules."""
    has_catalogue = not ((sources == "starter") | sources.str.startswith(INBOX)).all()
    return CURATED_MINIMUM if has_catalogue else SMALL_MINIMUM


def new_descriptors(records: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """The inbox's descriptors that no pinned source uses, and whether they have enough molecules to be learned."""
    pairs = records[records.reason == ""].explode("terms").dropna(subset="terms")
    pairs["descriptor"] = pairs.terms.map(trade_term)
    pinned = {"", *pairs.descriptor[~pairs.source.str.startswith(INBOX)]}
    counts = pairs[~pairs.descriptor.isin(pinned)].groupby("descriptor").smiles.nunique().reset_index(name="molecules")
    return counts.assign(learned=counts.descriptor.isin(dataset.descriptors))


def contradictions(records: pd.DataFrame, dataset: Dataset) -> pd.DataFrame:
    """Each negative that another record of the molecule contradicts, and that record's source."""
    denied = dataset.negatives.explode("descriptors").rename(columns={"descriptors": "descriptor"})
    used = records[records.smiles.isin(denied.smiles)].merge(dataset.provenance[["source", "record"]].drop_duplicates())
    given = used[["smiles", "source", "terms"]].explode("terms").dropna()
    given = given.assign(descriptor=given.terms.map(trade_term), recorded_by=given.source)
    pairs = given[["smiles", "descriptor", "recorded_by"]].drop_duplicates()
    return denied.astype(str).merge(pairs.astype(str), on=["smiles", "descriptor"])


def assemble(
    records: pd.DataFrame,
    rewrite: Callable[[str], str],
    minimum: int,
    mask: bool = False,
    named_by: pd.DataFrame | None = None,
) -> Dataset:
    """Join records by structure, keep descriptors with `minimum` molecules, and then molecules with a descriptor.

    With `mask`, each source answers only for the descriptors that it uses somewhere; otherwise for all. A record with
    a list in the optional column `absent` answers only for the words that it has or lacks.
    """
    absent = records.absent if "absent" in records else pd.Series(None, records.index, object)
    explicit = absent.notna()
    lacks = absent[explicit].map(lambda terms: {rewrite(term) for term in terms})
    records = records.assign(descriptor=[sorted({rewrite(t) for t in terms} - {""}) for terms in records.terms])
    records.loc[(records.reason == "") & (records.descriptor.map(len) == 0) & ~explicit, "reason"] = "no descriptors"
    pairs = records.loc[records.reason == "", ["smiles", "source", "descriptor"]].explode("descriptor")
    pairs = pairs.dropna(subset="descriptor")
    counts = Counter(pairs.drop_duplicates(["smiles", "descriptor"]).descriptor)
    pairs = pairs[pairs.descriptor.map(counts) >= minimum]
    learned = set(pairs.descriptor)
    negatives = records.loc[explicit, ["smiles", "source", "record"]]
    negatives["descriptors"] = pd.Series([sorted(words & learned) for words in lacks], negatives.index, object)
    negatives = negatives[negatives.descriptors.map(len) > 0]
    rare = (records.reason == "") & ~records.smiles.isin(pairs.smiles) & ~records.smiles.isin(negatives.smiles)
    records.loc[rare, "reason"] = f"none of its descriptors has {minimum} molecules"
    kept = records[records.reason == ""]

    given = kept.assign(**{column: kept[column].mask(kept[column] == "") for column in ("name", "strength")})
    molecules = given.groupby("smiles", sort=False)[["inchikey", "name", "strength", "substantivity", "test"]].first()
    molecules["sources"] = (kept.drop_duplicates(["smiles", "source"]).source + ";").groupby(kept.smiles).sum().str[:-1]
    pinned = ~pairs.source.str.startswith(INBOX)
    sources, words = pairs[["source"]].drop_duplicates(), pairs[["descriptor"]].drop_duplicates()
    used = pairs.loc[~pairs.source.isin(records.source[explicit]), ["source", "descriptor"]].drop_duplicates()
    return Dataset(
        molecules=molecules.reset_index(),
        labels=pinned.groupby([pairs.smiles, pairs.descriptor]).any().reset_index(name="pinned"),
        provenance=kept[["smiles", "source", "record"]],
        vocabularies=used if mask else sources.merge(words, how="cross"),
        identifiers=identifiers_of(records if named_by is None else named_by),
        rejects=records.loc[records.reason != "", REJECT],
        negatives=negatives,
    )
