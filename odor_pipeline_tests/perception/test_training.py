"""The perception model on made-up observations of the starter set's molecules, and of some outside it."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from odor_pipeline.curation import recipes
from odor_pipeline.curation.records import with_structures
from odor_pipeline.curation.structures import canonical, inchikey, skeleton
from odor_pipeline.evaluation.splits import by_hash
from odor_pipeline.experiments import perception, perception_scoring, training
from odor_pipeline.experiments.catalogue_inputs import catalogue_inputs
from odor_pipeline.experiments.definition import ModelExperiment, PerceptionExperiment
from odor_pipeline.experiments.materials import Materials
from odor_pipeline.features.molecular import matrix_of
from odor_pipeline.models.inputs import Inputs
from odor_pipeline.perception.learnable import learnable
from odor_pipeline.perception.model import Perception
from odor_pipeline.promotion.comparison import harms_to_quantities
from odor_pipeline.quantities import INTENSITY, ODOROUS, QUANTITIES, RATINGS
from odor_pipeline.sources import published

MEMBERS = [{"family": "mlp", "hidden": [16], "epochs": 3}, {"family": "forest", "trees": 4}]
STRUCTURE = ModelExperiment(dataset="curated", folds=3, members=MEMBERS)
EXPERIMENT = PerceptionExperiment(kind="perception", trees=5)
OUTSIDERS = [canonical("C" * length + end) for length in range(3, 13) for end in ("Cl", "OC(=O)C1CC1")]


@pytest.fixture(scope="module")
def records():
    return with_structures(published.starter())


@pytest.fixture(scope="module")
def molecules(records):
    smiles = sorted({*records.smiles[::3], *OUTSIDERS})
    return pd.DataFrame({"smiles": smiles, "skeleton": [skeleton(inchikey(each)) for each in smiles]})


@pytest.fixture(scope="module")
def observations(molecules):
    """Each quantity follows the molecule's size, and a rating its dilution too."""
    rng, parts = np.random.default_rng(0), []
    size = molecules.smiles.str.count("[A-Zc]").rank(pct=True)
    for quantity in QUANTITIES:
        for column in quantity.columns:
            for concentration, more in [(1e-4, 0), (0.1, 0.2)] if quantity.rated else [(np.nan, 0)]:
                value = (0.1 + 0.6 * size + more + rng.normal(0, 0.04, len(size))).clip(0, 1)
                value = value.round() if quantity is ODOROUS else value * (quantity.bounds[1] if quantity.rated else 1)
                about = {"source": quantity.reference, "quantity": column, "concentration": concentration}
                parts.append(molecules.assign(value=value, molecule=molecules.index, **about))
    table = pd.concat(parts, ignore_index=True)
    return learnable(table.assign(test=(table.molecule % 8 == 0) & (table.source == "dream2015")), "inbox/")


def problem_of(records, molecules, observations):
    trained, _ = training.train("structure", STRUCTURE, Materials(recipes.curated(records), matrix_of, None))
    inputs = Inputs.of([matrix_of(name, molecules.smiles.tolist()) for name in ("hume", "morgan")])
    return perception.Problem(EXPERIMENT, observations, inputs, catalogue_inputs(STRUCTURE, trained, molecules))


@pytest.fixture(scope="module")
def problem(records, molecules, observations):
    return problem_of(records, molecules, observations)


@pytest.fixture(scope="module")
def result(problem):
    return perception.train("made up", problem)


@pytest.mark.parametrize("split", ["folds", "dream2015"])
def test_no_test_molecules_labels_or_observations_reach_its_estimates(records, molecules, problem, split):
    in_fold = by_hash(records.inchikey.map(skeleton), 3) == 0
    relabelled = records.copy()
    relabelled.loc[in_fold, "terms"] = np.roll(records.terms[in_fold], 1)
    rows = problem.observations
    is_tested = problem.catalogue.fold[rows.molecule] == 0 if split == "folds" else rows.molecule % 8 == 0
    changed = problem_of(relabelled, molecules, rows.assign(value=rows.value.mask(is_tested, 0.5)))

    experiment = EXPERIMENT.model_copy(update={"split": split})
    before, after = (perception.train("", replace(each, experiment=experiment))[1] for each in (problem, changed))
    shown, watched = ["predicted", "low", "high"], before.fold == 0
    assert watched.any()
    pd.testing.assert_frame_equal(before.loc[watched, shown], after.loc[watched, shown], check_exact=True)
    assert not before.predicted[~watched].equals(after.predicted[~watched])  # the labels do reach other molecules


def test_it_learns_and_its_intervals_hold(result):
    scores = {name: values[0] for name, values in perception_scoring.scores(result[1]).items()}
    assert min(scores["log_vapor_pressure_r2"], scores["pleasantness_pearson"], scores["odorous_auroc"]) > 0.8
    assert 0.85 < np.mean([value for name, value in scores.items() if name.endswith("coverage")]) < 0.96


def test_intensity_never_falls_as_the_concentration_rises_whatever_the_data_say(problem):
    rows = problem.observations
    falling = rows.assign(value=rows.value.mask((rows.quantity == "intensity") & (rows.concentration == 0.1), 5))
    model = Perception(perception.train("", replace(problem, observations=falling))[0])
    arguments = problem.inputs, problem.catalogue.held_out
    found = [model(*arguments, np.full(len(problem.inputs), each), [INTENSITY]) for each in np.logspace(-9, 0, 14)]
    assert (np.diff([each["intensity"].value for each in found], axis=0) >= -1e-9).all()


def test_a_molecule_gets_the_same_alone_as_in_a_batch(problem, result):
    model, rows = Perception(result[0]), np.arange(150) % len(problem.inputs)

    def ratings(chosen):
        found = model(problem.inputs[chosen], problem.catalogue.held_out[chosen], np.full(len(chosen), 0.01), [RATINGS])
        return np.array(found["ratings"])

    np.testing.assert_allclose(ratings(rows)[:, [140]], ratings(rows[[140]]), atol=1e-4)  # to single precision


def test_the_inbox_may_rate_a_few_words_and_is_compared_with_a_model_without_it(problem, result):
    rows = problem.observations
    own = rows[rows.quantity.isin(["r_green", "r_mint"])].assign(source="inbox/ratings/panel.csv", is_reference=False)
    _, estimates = perception.train("", replace(problem, observations=pd.concat([rows, own], ignore_index=True)))
    np.testing.assert_array_equal(estimates.without_inbox, result[1].predicted)
    green = estimates[estimates.quantity == "r_green"]
    assert (green.predicted != green.without_inbox).any()
    assert not any(harm.counts for harm in harms_to_quantities(estimates, "without_inbox"))


def test_a_harm_to_one_quantity_is_named(result):
    estimates = result[1].copy()
    estimates.loc[estimates.quantity == "log_threshold_air", "predicted"] += 0.2
    found = [harm.what for harm in harms_to_quantities(estimates, "without_inbox") if harm.counts]
    assert found == ["the error of `log_threshold_air`"]


def test_it_learns_only_what_there_is_enough_of_and_leaves_the_rest_blank(problem):
    rows = problem.observations
    own = rows[rows.quantity.isin(["pleasantness", "r_green"]) | ((rows.quantity == "r_mint") & (rows.molecule < 30))]
    observations = learnable(own.assign(source="inbox/ratings/panel.csv"), "inbox/")
    arrays, estimates = perception.train("", replace(problem, observations=observations))
    model = Perception(arrays)
    found = model(problem.inputs, problem.catalogue.held_out, np.full(len(problem.inputs), 0.01), QUANTITIES)
    assert model.columns == ["pleasantness", "r_green"]
    assert sum(np.isfinite(each.value).any(0).sum() for each in found.values()) == 2
    assert perception_scoring.mean_score(estimates) > 0.8
