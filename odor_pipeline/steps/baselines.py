"""Steps that train a served experiment on the pinned sources alone, for promotion to compare with."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import pandas as pd
from pydantic import BaseModel

from odor_pipeline.code_versions import Code
from odor_pipeline.curation import recipes
from odor_pipeline.experiments.definition import ModelExperiment
from odor_pipeline.experiments.materials import Materials
from odor_pipeline.experiments.training import Trained, train
from odor_pipeline.features.molecular import matrix_of
from odor_pipeline.sources.published import LABEL_ASSETS
from odor_pipeline.steps.experiments import training_plan
from odor_pipeline.steps.features import spectra_artifact
from odor_pipeline.steps.sources import dataset_artifact, pinned_records
from odor_pipeline.steps.state import Place, State
from odor_pipeline.steps.step import Given, Plan, Step
from odor_pipeline.targets import TARGETS
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.keys import TRAINING, Key
from odor_pipeline.warehouse.store import Warehouse
from odor_pipeline.warehouse.summary import Figures, Summary


class Baseline(BaseModel):
    """Empty if the inbox, or the published data, have no part in the served model."""

    experiment: str = ""
    settings: ModelExperiment | None = None
    training_code: str = ""


def _baseline(given: Given[Baseline]) -> Artifact:
    """The blob holds only the labels and the held-out predictions."""
    experiment = given.config.settings
    if not experiment:
        return Artifact(
            summary=Summary(note="there is none: the served model's data are all published, or all the inbox's")
        )
    dataset = recipes.curated(pinned_records(given))
    versions = {"curated": dataset_artifact("curated", dataset).version}
    spectra = given.table("spectra")
    if experiment.measurement:
        artifact = spectra_artifact(dataset, given.table("spectrum_records"))
        spectra, versions = artifact.tables["spectra"], {"curated_spectra": artifact.version}
        dataset = dataset.only(spectra.smiles)
    if experiment.taught:
        versions["spectrum_teacher"] = given.version(Key("spectrum_teacher"))

    trained = _trained_before(given, versions)
    if not trained:
        materials = Materials(dataset, matrix_of, partial(_table, given, spectra), lambda asset: given.blob(Key(asset)))
        trained, _ = train(f"{given.config.experiment}, with no inbox", experiment, materials)
    target, held = TARGETS[trained.data.target], replace(trained.held_out, morgan={}, blind={})
    figures: Figures = {target.promotion_metric: held.score(target, held.y), "molecules": len(held.y)}
    return Artifact(summary=Summary(figures), blob=Trained({}, trained.data, held).to_bytes())


def _table(given: Given[Baseline], spectra: pd.DataFrame, name: str) -> pd.DataFrame:
    return spectra if name == "spectra" else given.table(name)


def _trained_before(given: Given[Baseline], versions: dict[str, str]) -> Trained | None:
    """The same model, if the experiment has run on data of these versions, as it does while the inbox is empty."""
    warehouse, config = Warehouse(given.home), given.config.model_dump(mode="json")
    for entry in warehouse.entries("asset = ? AND code_version = ?", TRAINING, given.config.training_code):
        if entry.config == config["settings"] and versions.items() <= entry.inputs.items():
            return Trained.from_bytes(warehouse.blob(entry.version))
    return None


def inputs_of(state: State, place: Place) -> list[str]:
    config = _config(state, place)
    if not config.settings:
        return []
    inputs = [*LABEL_ASSETS, "starter"]
    if config.settings.measurement:
        inputs.append("raw_massbank")
    if config.settings.taught:
        inputs.append("spectrum_teacher")
    return inputs


def _config(state: State, place: Place) -> Baseline:
    for name in [] if state.options.scores_on_inbox(place) else state.held_in(place):
        experiment = state.definition(name)
        if isinstance(experiment, ModelExperiment) and experiment.dataset == "curated":
            return Baseline(experiment=name, settings=experiment, training_code=training_plan(state, name).code.version)
    return Baseline()


# The config names the code that trains it, so no learner or featurizer counts here.
_CODE = Code.of(_baseline, FAMILIES=[], FEATURIZERS=[], INPUT_KINDS=[], PRESETS=[])


def plans(place: Place) -> Callable[[State, str], list[Plan]]:
    def of_state(state: State, partition: str) -> list[Plan]:
        reads = [Key(name) for name in inputs_of(state, place)]
        return [Plan(Key(f"{place}_baseline"), _baseline, _config(state, place), _CODE, reads)]

    return of_state


structure_baseline = Step("structure_baseline", plans("structure"), [_CODE])
spectrum_baseline = Step("spectrum_baseline", plans("spectrum"), [_CODE], published=True)
