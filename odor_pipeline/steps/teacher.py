"""The step that trains the spectrum model's teacher. It reads no inbox, and so runs once."""

from odor_pipeline.curation import recipes
from odor_pipeline.curation.records import with_structures
from odor_pipeline.experiments import teaching
from odor_pipeline.models.settings import Mlp
from odor_pipeline.sources.published import LABEL_ASSETS
from odor_pipeline.steps.step import Given, step
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.summary import Summary


@step("taught_spectra", lambda state: Mlp(), published=True, FEATURIZERS=teaching.FEATURES)
def spectrum_teacher(given: Given[Mlp]) -> Artifact:
    records, spectra = given.table("records", *LABEL_ASSETS), given.table("spectrum_records")
    if records.empty or spectra.empty:
        return Artifact(summary=Summary({"molecules": 0}, "it needs a catalogue and massbank among the `sources`"))
    written = spectra[["smiles", "skeleton"]].dropna().drop_duplicates("skeleton").rename(columns={"smiles": "input"})
    molecules = with_structures(written).query("reason == ''")
    teacher = teaching.train(recipes.curated(records), molecules, given.config)
    return Artifact({"taught_spectra": molecules}, Summary({"molecules": len(molecules)}), teacher.to_bytes())
