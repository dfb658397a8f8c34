"""Steps that train and evaluate experiments."""

from collections.abc import Callable

from odor_pipeline.code_versions import Code
from odor_pipeline.errors import OdorError
from odor_pipeline.experiments import scoring, training
from odor_pipeline.experiments.definition import (
    FEATURE_ASSETS,
    KINDS,
    BlendExperiment,
    Experiment,
    ModelExperiment,
    PerceptionExperiment,
    Study,
    is_file,
)
from odor_pipeline.models.settings import Graph, ModelSettings
from odor_pipeline.perception.blocks import FEATURES
from odor_pipeline.serving.card import Origin
from odor_pipeline.serving.model_file import ModelFile
from odor_pipeline.steps import blends, perception
from odor_pipeline.steps.materials import (
    dataset_key,
    experiment_materials,
    measured_asset,
    own_materials,
)
from odor_pipeline.steps.state import ASSETS, POOLS, Place, State, pool_of
from odor_pipeline.steps.step import Given, Plan, Step
from odor_pipeline.targets import TARGETS
from odor_pipeline.warehouse.artifact import Artifact
from odor_pipeline.warehouse.decisions import JUDGED, PARTS
from odor_pipeline.warehouse.keys import EVALUATION, OWN_FEATURES, TRAINING, Key
from odor_pipeline.warehouse.summary import Figures, Summary

# The structure model's version stands for the code of its own learners and features.
_TRAINS_PERCEPTION = Code.of(perception.train, FAMILIES=[], FEATURIZERS=FEATURES, INPUT_KINDS=["structure"], PRESETS=[])
_TRAINS_BLENDS = Code.of(blends.train, FAMILIES=[], FEATURIZERS=FEATURES, INPUT_KINDS=[], PRESETS=[])


def _train_model(given: Given[ModelExperiment]) -> Artifact:
    materials = own_materials(given) if given.config.files else experiment_materials(given)
    trained, curves = training.train(given.key.partition, given.config, materials)
    target = TARGETS[trained.data.target]
    figures: Figures = {
        target.promotion_metric: trained.held_out.score(target, trained.held_out.y),
        "molecules": len(trained.data.smiles),
        "descriptors": len(trained.data.descriptors),
    }
    note = ""
    if given.config.feature_files and (lacking := len(materials.dataset.smiles) - len(trained.data.smiles)):
        note = f"{lacking:,} molecules are left out, since {' or '.join(given.config.feature_files)} lacks them"
    return Artifact({"learning_curves": curves}, Summary(figures, note), trained.to_bytes())


def _train_study(given: Given[Study]) -> Artifact:
    from odor_pipeline.experiments import study

    answers = study.answer(given.key.partition, given.config, experiment_materials(given))
    molecules = max((cohort.molecules for cohort in answers.cohorts), default=0)
    return Artifact(summary=Summary({"molecules": molecules}), blob=answers.to_bytes())


def _evaluate_model(given: Given[ModelSettings]) -> Artifact:
    """The blob is the model's card. Its arrays stay with the training."""
    name = given.key.partition
    trained = training.Trained.from_bytes(given.blob(Key(TRAINING, name)))
    tables = scoring.score(name, given.config, trained)
    card = scoring.card(name, given.config, trained, tables["metrics"])
    card.lineage = {TRAINING: Origin(version=given.version(Key(TRAINING, name)), files={})}
    figures: Figures = {metric: estimate.value for metric, estimate in card.metrics.items()}
    return Artifact(tables, Summary(figures | {"molecules": card.molecules}), ModelFile(card, {}).to_bytes())


def _evaluate_study(given: Given[Study]) -> Artifact:
    from odor_pipeline.experiments import study

    name = given.key.partition
    tables = study.score(name, given.config, study.Answers.from_bytes(given.blob(Key(TRAINING, name))))
    figures: Figures = dict(zip(tables["metrics"].metric, tables["metrics"].value.tolist()))
    figures["molecules"] = int(tables["experiments"].molecules.iloc[0])
    notes = [f"{row.cohort} has {row.molecules}: {row.note}" for row in tables["svm_cohorts"].dropna().itertuples()]
    return Artifact(tables, Summary(figures, "; ".join(notes)))


def representations_of(experiment: ModelExperiment | Study) -> list[str]:
    if isinstance(experiment, ModelExperiment) and experiment.input == "structure":
        named = [*experiment.features, *(experiment.teacher.features if experiment.teacher else [])]
        return [*(name for name in named if not is_file(name)), "morgan"]  # for neighbours
    return list(experiment.features)


def inputs_of(experiment: Experiment) -> list[str]:
    """The assets that its training reads."""
    if isinstance(experiment, PerceptionExperiment):
        return ["observations", "observed_features", *(["structure_model"] if experiment.catalogues else [])]
    if isinstance(experiment, BlendExperiment):
        to_refit = ["observations", "observed_features"] if experiment.split == "dream2025-unrated" else []
        return ["blends", "structure_model", "perception_model", *to_refit]
    if isinstance(experiment, ModelExperiment) and experiment.files:
        return list(dict.fromkeys(key.asset for key in _own_reads(experiment)))
    pool = pool_of(experiment)
    if asset := measured_asset(experiment):
        inputs = [asset, "curated_mordred"] if "mordred" in experiment.features else [asset]
    else:
        inputs = [experiment.dataset]
        inputs += sorted({f"{pool}_{FEATURE_ASSETS[each]}" for each in representations_of(experiment)})
        if experiment.measurement:
            inputs.append("benchmark_spectra")
    if experiment.measurement == "receptors":
        inputs.append("raw_receptors")
    if isinstance(experiment, Study):
        if experiment.groups:
            inputs.append(f"{pool}_groups")
        return inputs
    if experiment.input == "spectrum" and pool == "curated":
        inputs.append("raw_massbank")  # tells the pinned spectra from the inbox's
    if experiment.taught:
        inputs.append("spectrum_teacher")
    if any(isinstance(member, Graph) and member.loss == "hil" for member in experiment.members):
        inputs += ["raw_goodscents", "raw_leffingwell"]  # the descriptions that its groups are learned from
    return inputs


def _own_reads(experiment: ModelExperiment) -> list[Key]:
    """Its other representations are computed as it trains."""
    return [dataset_key(experiment.dataset), *(Key(OWN_FEATURES, name) for name in experiment.feature_files)]


def training_plan(state: State, name: str) -> Plan:
    experiment = state.definition(name)
    place = state.place_of(name)
    if place in PARTS and (isinstance(experiment, Study) or (experiment.kind, experiment.split) != (place, "folds")):
        raise OdorError(f"{name} must have `kind: {place}` and `split: folds`, since no other keeps a model to serve")
    if isinstance(experiment, PerceptionExperiment | BlendExperiment):
        return _part_plan(state, name, experiment)
    key, reads = Key(TRAINING, name), [Key(asset) for asset in inputs_of(experiment)]
    representations = representations_of(experiment)
    if isinstance(experiment, Study):
        code = Code.of(_train_study, FEATURIZERS=representations, INPUT_KINDS=[], PRESETS=[])
        return Plan(key, _train_study, experiment, code, reads)
    if experiment.files:
        if place not in ("own", "routine"):
            raise OdorError(f"{name} is served, and so cannot read {experiment.files[0]}; its data go in the inbox")
        reads = _own_reads(experiment)
    members = [*experiment.members, *(experiment.teacher.members if experiment.teacher else [])]
    code = Code.of(
        _train_model,
        FAMILIES=[member.family for member in members],
        FEATURIZERS=representations,
        INPUT_KINDS=[experiment.input],
        PRESETS=[],  # the config has what the preset filled in
        TARGETS=[experiment.target],
    )
    return Plan(key, _train_model, experiment, code, reads)


def _part_plan(state: State, name: str, experiment: PerceptionExperiment | BlendExperiment) -> Plan:
    models = {"structure_model": state.held_in("structure")[0], "perception_model": JUDGED["perception"]}
    reads = [Key(TRAINING, models[asset]) if asset in models else Key(asset) for asset in inputs_of(experiment)]
    if isinstance(experiment, BlendExperiment):
        return Plan(Key(TRAINING, name), blends.train, experiment, _TRAINS_BLENDS, reads)
    return Plan(Key(TRAINING, name), perception.train, experiment, _TRAINS_PERCEPTION, reads)


def evaluation_plan(state: State, name: str) -> Plan:
    """It takes the settings that the model was trained with, even if the file has been edited since."""
    key, reads = Key(EVALUATION, name), [Key(TRAINING, name)]
    trained = state.current.get(Key(TRAINING, name))
    settings = trained.config if trained else state.catalogue[name].model_dump(mode="json")
    if settings["kind"] in PARTS:
        experiment = KINDS[settings["kind"]].model_validate(settings)
        return Plan(key, perception.evaluate, experiment, Code.of(perception.evaluate), reads)
    if settings["kind"] == "study":
        return Plan(key, _evaluate_study, Study.model_validate(settings), Code.of(_evaluate_study), reads)
    return Plan(key, _evaluate_model, ModelSettings.model_validate(settings), Code.of(_evaluate_model), reads)


def _plans(place: Place, plan: Callable[[State, str], Plan]) -> Callable[[State, str], list[Plan]]:
    def plans(state: State, partition: str) -> list[Plan]:
        if place not in POOLS:
            return [plan(state, name) for name in state.running_in(place)]
        if state.place_of(partition) != place:
            raise OdorError(f"{partition} is now held by {ASSETS[state.place_of(partition)][0]}")
        if why := state.lacks_data(partition):
            raise OdorError(why)
        return [plan(state, partition)]

    return plans


def _steps(place: Place, published: bool, inputs: list[str], any_kind: bool) -> tuple[Step, Step]:
    trains = [Code.of(_train_model, INPUT_KINDS=inputs, PRESETS=[])]
    evaluates = [Code.of(_evaluate_model)]
    if any_kind:
        trains += [Code.of(_train_study), _TRAINS_PERCEPTION, _TRAINS_BLENDS]
        evaluates += [Code.of(_evaluate_study), Code.of(perception.evaluate)]
    training_asset, evaluation_asset = ASSETS[place]
    return (
        Step(training_asset, _plans(place, training_plan), trains, published=published),
        Step(evaluation_asset, _plans(place, evaluation_plan), evaluates, published=published),
    )


_ANY_INPUT = ["structure", "spectrum", "qcm"]

structure_model, structure_scores = _steps("structure", published=False, inputs=["structure"], any_kind=False)
spectrum_model, spectrum_scores = _steps("spectrum", published=True, inputs=["spectrum"], any_kind=False)
qcm_models, qcm_scores = _steps("qcm", published=True, inputs=["qcm"], any_kind=False)
routine_models, routine_scores = _steps("routine", published=False, inputs=_ANY_INPUT, any_kind=True)
benchmark_models, benchmark_scores = _steps("benchmark", published=True, inputs=_ANY_INPUT, any_kind=True)
curated_models, curated_scores = _steps("curated", published=False, inputs=_ANY_INPUT, any_kind=True)
own_models, own_scores = _steps("own", published=False, inputs=["structure"], any_kind=False)

perception_model = Step("perception_model", _plans("perception", training_plan), [_TRAINS_PERCEPTION], published=True)
perception_scores = Step(
    "perception_scores", _plans("perception", evaluation_plan), [Code.of(perception.evaluate)], published=True
)
blend_model = Step("blend_model", _plans("blend", training_plan), [_TRAINS_BLENDS], published=True)
blend_scores = Step("blend_scores", _plans("blend", evaluation_plan), [Code.of(perception.evaluate)], published=True)
