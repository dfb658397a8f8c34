"""A data set: molecules, their descriptors, and where each came from."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pandas as pd

from odor_pipeline.curation.structures import skeleton

INBOX = "inbox/"  # how the name of a source that is a user's file begins


@dataclass
class Dataset:
    """The warehouse tables of the same names, for one data set."""

    molecules: pd.DataFrame
    labels: pd.DataFrame
    provenance: pd.DataFrame
    vocabularies: pd.DataFrame
    identifiers: pd.DataFrame
    rejects: pd.DataFrame
    negatives: pd.DataFrame

    @classmethod
    def table_names(cls) -> list[str]:
        return [field.name for field in fields(cls)]

    @cached_property
    def smiles(self) -> list[str]:
        return self.molecules.smiles.tolist()

    @cached_property
    def skeletons(self) -> np.ndarray:
        return np.array([skeleton(key) for key in self.molecules.inchikey])

    @cached_property
    def descriptors(self) -> list[str]:
        return sorted(self.labels.descriptor.unique())

    def only(self, smiles: pd.Series) -> Dataset:
        """These molecules and their labels. It stays the same whatever is learned of any other molecule."""
        molecules, labels, provenance, negatives = (
            table[table.smiles.isin(smiles)] for table in (self.molecules, self.labels, self.provenance, self.negatives)
        )
        words, answered = set(labels.descriptor), self.vocabularies
        answered = answered[answered.source.isin(provenance.source) & answered.descriptor.isin(words)]
        negatives = negatives.assign(descriptors=[sorted(words.intersection(each)) for each in negatives.descriptors])
        negatives = negatives[[bool(each) for each in negatives.descriptors]] if len(negatives) else negatives
        answered = answered.sort_values(["source", "descriptor"])
        return Dataset(molecules, labels, provenance, answered, self.identifiers[:0], self.rejects[:0], negatives)

    def tables(self, name: str) -> dict[str, pd.DataFrame]:
        return {table: getattr(self, table).assign(dataset=name) for table in self.table_names()}

    def targets(self, pinned_only: bool = False) -> np.ndarray:
        """(molecules, descriptors): 1 if recorded, 0 if not, NaN if none of the molecule's sources answers for it."""
        labels, provenance = self.labels, self.provenance
        if pinned_only:
            labels, provenance = labels[labels.pinned], provenance[~provenance.source.str.startswith(INBOX)]
        rows, columns = pd.Index(self.smiles), pd.Index(self.descriptors)
        y = np.full((len(rows), len(columns)), np.nan, np.float32)
        for source, records in provenance.groupby("source"):
            words = self.vocabularies.descriptor[self.vocabularies.source == source]
            y[np.ix_(rows.get_indexer(records.smiles), columns.get_indexer(words))] = 0
        if not pinned_only:  # only the inbox has negatives
            denied = self.negatives.explode("descriptors")
            y[rows.get_indexer(denied.smiles), columns.get_indexer(denied.descriptors)] = 0
        y[rows.get_indexer(labels.smiles), columns.get_indexer(labels.descriptor)] = 1
        return y
