"""Score a model's probabilities against the user's labels."""

import numpy as np
import pandas as pd

from odor_pipeline.curation import recipes
from odor_pipeline.curation.dataset import Dataset
from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.evaluation import metrics
from odor_pipeline.features import measurements
from odor_pipeline.input_kinds import Sample
from odor_pipeline.parallel import batched, parallel_map
from odor_pipeline.serving.measurements import from_samples
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.serving.screening import BATCH
from odor_pipeline.serving.tables import DECIMALS
from odor_pipeline.steps.inbox_files import Found, Reader
from odor_pipeline.tables.table import Table
from odor_pipeline.validation.tested import Scores, Subset, Tested, with_interval

MIN_POSITIVES = 5  # for a descriptor's own interval


class Labelled(Tested):
    def overall(self, subset: Subset) -> list[Scores]:
        """A descriptor counts if the subset has molecules with it and without it."""
        y, p = subset.recorded.to_numpy(), subset.predicted.to_numpy()
        auroc, auprc = metrics.by_descriptor(y, p, subset.weights)
        row: Scores = {"molecules": len(y), "descriptors": int(np.isfinite(auroc[:, 0]).sum())}
        row |= with_interval("macro_auroc", metrics.mean(auroc)) | with_interval("macro_auprc", metrics.mean(auprc))
        return [row | with_interval("micro_auroc", metrics.ranking(y, p, subset.weights)[0])]

    def by_descriptor(self, subset: Subset) -> list[Scores]:
        y = subset.recorded
        aurocs, auprcs = metrics.by_descriptor(y.to_numpy(), subset.predicted.to_numpy(), subset.weights)
        rows = []
        for column in np.argsort(-y.sum().to_numpy(), kind="stable"):
            name = y.columns[column]
            row: Scores = {"descriptor": name, "molecules": int(y[name].count()), "positives": int(y[name].sum())}
            kept = slice(None if y[name].sum() >= MIN_POSITIVES else 1)
            rows.append(
                row | with_interval("auroc", aurocs[column, kept]) | with_interval("auprc", auprcs[column, kept])
            )
        return rows


def read(table: Table, predictor: Predictor, reader: Reader) -> Labelled:
    """As in the inbox, the file answers only for the descriptors that it uses somewhere."""
    found = reader.of_table(table, table.name, predictor.kind.holds)
    if "records" not in found:
        raise OdorError(f"{table.name} has no column of descriptors; call it `odor`")
    rejects = pd.concat([rejected for _, rejected in found.values()])
    records, _ = found["records"]
    if records.empty:
        raise OdorError(f"{table.name} has no usable row; {rejects.record.iloc[0]}: {rejects.reason.iloc[0]}")
    dataset = recipes.assemble(records, lambda term: predictor.descriptor_for(term) or trade_term(term), 1, mask=True)
    words = [word for word in dataset.descriptors if word in predictor.descriptors]
    unmatched = [word for word in dataset.descriptors if word not in predictor.descriptors]
    if not dataset.descriptors:
        raise OdorError(f"no molecule in {table.name} has any descriptor")
    if not words:
        raise OdorError(f"the model predicts none of the words in {table.name}: {', '.join(unmatched)[:200]}")
    if predictor.kind.measurement:
        predicted = _from_measurements(predictor, dataset, found)
    else:
        predicted = _from_structures(predictor, dataset.smiles)
    recorded = pd.DataFrame(dataset.targets(), dataset.smiles, dataset.descriptors).loc[predicted.index, words]
    probabilities = predicted[[f"p_{word}" for word in words]].set_axis(words, axis=1)
    skeletons = pd.Series(dataset.skeletons, dataset.smiles)[predicted.index].to_numpy(str)
    rejects = pd.concat([rejects, dataset.rejects])
    return Labelled(recorded, probabilities, skeletons, predictor.trained_on(), unmatched, rejects)


def _from_structures(predictor: Predictor, smiles: list[str]) -> pd.DataFrame:
    """The `p_` columns of `odor predict`, which take half of its time."""
    batches = parallel_map(predictor.probabilities, batched(smiles, BATCH), local=len(smiles) <= BATCH)
    p = np.vstack(list(batches)).astype(float).round(DECIMALS)
    return pd.DataFrame(p, smiles, predictor.descriptors).add_prefix("p_")


def _from_measurements(predictor: Predictor, dataset: Dataset, found: Found) -> pd.DataFrame:
    """From the mean of each labelled molecule's replicates."""
    if predictor.kind.name == "spectrum":
        spectra = measurements.spectra_of(dataset.molecules, found["spectrum_records"][0])
        samples = [Sample(row.smiles, row.vector) for row in spectra.itertuples()]
    else:
        vectors, _ = measurements.qcm_vectors(dataset.molecules, found["qcm_runs"][0])
        vectors = vectors.dropna(subset="labelled_as")
        samples = [Sample(row.labelled_as, row.vector, channels=row.channels) for row in vectors.itertuples()]
    if not samples:
        raise OdorError("no labelled molecule has a usable measurement")
    predicted = from_samples(predictor, samples).to_pandas().set_index("sample")
    if predicted.reason.notna().any():
        raise OdorError(predicted.reason.dropna().iloc[0])
    return predicted
