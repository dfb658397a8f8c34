"""The spectrum model's teacher, on the starter set and made-up spectra."""

import numpy as np
import pandas as pd

from odor_pipeline.curation import recipes
from odor_pipeline.curation.records import with_structures
from odor_pipeline.curation.structures import skeleton
from odor_pipeline.evaluation.splits import by_hash
from odor_pipeline.experiments import teaching, training
from odor_pipeline.experiments.definition import ModelExperiment
from odor_pipeline.experiments.materials import Materials
from odor_pipeline.features import measurements
from odor_pipeline.models.settings import Mlp
from odor_pipeline.sources import published

SMALL = Mlp(hidden=[8], epochs=2)
EXPERIMENT = ModelExperiment(dataset="curated", input="spectrum", taught=True, members=[SMALL])


def held_out(records, spectra, experiment=EXPERIMENT):
    dataset = recipes.curated(records)
    teacher = teaching.train(dataset, spectra.drop_duplicates("skeleton"), SMALL)
    tables = {"spectrum_records": spectra, "taught_spectra": spectra, "benchmark_spectra": pd.DataFrame()}
    tables["spectra"] = measurements.spectra_of(dataset.molecules, spectra)
    materials = Materials(dataset, None, tables.get, lambda asset: teacher.to_bytes())
    return training.train("taught", experiment, materials)[0].held_out


def test_no_label_of_a_test_fold_reaches_it_through_the_teacher():
    records = with_structures(published.starter())
    unlabelled = with_structures(pd.DataFrame({"input": ["C" * length + "Cl" for length in range(1, 20)]}))
    spectra = pd.concat([records, unlabelled])[["smiles", "inchikey"]]
    spectra = spectra.assign(skeleton=spectra.inchikey.map(skeleton))
    spectra["vector"] = list(np.random.default_rng(0).random((len(spectra), 500)))
    in_fold = by_hash(records.inchikey.map(skeleton), 5) == 0
    relabelled = records.copy()
    relabelled.loc[in_fold, "terms"] = np.roll(records.terms[in_fold], 1)

    before, after = held_out(records, spectra), held_out(relabelled, spectra)
    watched = before.fold == 0
    np.testing.assert_array_equal(before.predicted[watched], after.predicted[watched])
    assert not np.array_equal(before.predicted[~watched], after.predicted[~watched])
    untaught = held_out(records, spectra, EXPERIMENT.model_copy(update={"taught": False}))
    assert not np.array_equal(before.predicted[watched], untaught.predicted[watched])
