"""Train a blend experiment: its model, and an estimate of each tested blend or pair by a fit that never saw it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from odor_pipeline.blends import distance, profile
from odor_pipeline.blends.mixing import RATED, Mixer, Molecules, Recipes
from odor_pipeline.curation.blends import BLEND, Blends
from odor_pipeline.curation.dataset import INBOX
from odor_pipeline.evaluation.splits import by_hash
from odor_pipeline.experiments import perception
from odor_pipeline.experiments.definition import BlendExperiment
from odor_pipeline.models.inputs import Inputs, prefixed
from odor_pipeline.models.target import Arrays
from odor_pipeline.parallel import parallel_map
from odor_pipeline.perception import fitting
from odor_pipeline.perception.model import Perception
from odor_pipeline.progress import track
from odor_pipeline.quantities import DISTANCE, INTENSITY, RATINGS, USUAL_DILUTION

FOLDS = 5
MAX_WITHHELD = 20  # skeletons whose ratings one fit goes without: about a tenth of the rated ones


@dataclass(frozen=True)
class Problem:
    experiment: BlendExperiment
    blends: Blends  # its ingredients have `molecule`, a row of the inputs and the probabilities
    inputs: Inputs
    probabilities: np.ndarray
    perception: Arrays

    @cached_property
    def names(self) -> pd.MultiIndex:
        """Each blend's source and name, by its number."""
        return pd.MultiIndex.from_frame(self.blends.ingredients[BLEND].drop_duplicates())

    @cached_property
    def recipes(self) -> Recipes:
        rows = self.blends.ingredients
        blend = self.numbers(rows)
        concentration = rows.concentration.fillna(pd.Series(USUAL_DILUTION / np.bincount(blend)[blend], rows.index))
        is_equal = rows.concentration.isna().to_numpy()
        return Recipes(blend, rows.molecule.to_numpy(), concentration.to_numpy(), is_equal, np.ones(len(rows)))

    @cached_property
    def rated(self) -> pd.DataFrame:
        """By blend number: its `source`, `test`, `skeletons`, and a column for each quantity."""
        rows = self.blends.ratings.assign(number=self.numbers(self.blends.ratings))
        about = rows.groupby("number").agg(source=("source", "first"), blend=("blend", "first"), test=("test", "any"))
        about["skeletons"] = self.blends.ingredients.groupby(self.recipes.blend).skeleton.agg(frozenset)
        return about.join(rows.pivot(index="number", columns="quantity", values="value"))

    def numbers(self, table: pd.DataFrame, column: str = "blend") -> np.ndarray:
        return self.names.get_indexer(pd.MultiIndex.from_frame(table[["source", column]]))

    def molecules(self, model: Arrays) -> Molecules:
        return Molecules.of(Perception(model), self.inputs, self.probabilities)


def train(name: str, problem: Problem, of_ratings: Callable[[], perception.Problem]) -> tuple[Arrays, pd.DataFrame]:
    """The model, which only the split `folds` keeps, and the table `estimates`.

    `of_ratings` gives the perception model's problem, for the split that fits that model again.
    """
    split, rated, molecules = problem.experiment.split, problem.rated, problem.molecules(problem.perception)
    model: Arrays = {}
    if split == "dream2025":
        parts = [_tested(problem, molecules, rated[~rated.test], rated[rated.test])]
    elif split == "dream2025-unrated":
        parts = list(_unrated(name, problem, of_ratings()))
    else:
        pairs = distance.Pairs(Mixer(molecules, problem.recipes).mixed(np.zeros(2)))  # all are equally intense
        compared = problem.blends.pairs
        parts = list(parallel_map(partial(_tested_distances, problem, pairs), sorted(set(compared.fold))))
        if split == "folds":
            fold = by_hash(list(map(_cluster, rated.skeletons)), FOLDS)
            is_scored = (rated.source == RATINGS.reference).to_numpy() | (RATINGS.reference not in set(rated.source))
            for each in range(FOLDS):
                parts.append(_tested(problem, molecules, rated[fold != each], rated[(fold == each) & is_scored], each))
            model = prefixed(_fit(problem, molecules, rated), "profile")
            if len(compared):
                model |= prefixed(_fit_distances(problem, pairs, compared), "distance")
    return model, pd.concat(parts).assign(experiment=name, concentration=np.nan, low=np.nan, high=np.nan)


def _cluster(skeletons: frozenset[str]) -> str:
    """Blends of the same molecules share a fold, whatever their amounts."""
    return "+".join(sorted(skeletons))


def _fit(problem: Problem, molecules: Molecules, rows: pd.DataFrame) -> Arrays:
    mixer = Mixer(molecules, problem.recipes.of(rows.index.to_numpy()))
    panel = pd.factorize(rows.source)[0]
    return profile.fit(mixer, rows[profile.COLUMNS].to_numpy(float), panel, problem.experiment.seed)


def _tested(
    problem: Problem, molecules: Molecules, training: pd.DataFrame, tested: pd.DataFrame, fold: int = 0
) -> pd.DataFrame:
    def predicted(rows: pd.DataFrame) -> np.ndarray:
        model = profile.Profile(_fit(problem, molecules, rows))
        mixed = Mixer(molecules, problem.recipes.of(tested.index.to_numpy())).mixed(model.exponents)
        return np.c_[model(mixed), mixed.intensity].ravel(order="F")

    about = tested.assign(item=tested.blend, cluster=tested.skeletons.map(_cluster))
    table = about.melt(["item", "cluster"], [*profile.COLUMNS, INTENSITY.name], "quantity")
    table["predicted"], from_inbox = predicted(training), training.source.str.startswith(INBOX)
    has_control = from_inbox.any() and not from_inbox.all()
    table["without_inbox"] = predicted(training[~from_inbox]) if has_control else table.predicted
    return table.dropna(subset="value").assign(fold=fold)


def _unrated(name: str, problem: Problem, of_ratings: perception.Problem) -> Iterator[pd.DataFrame]:
    """Each test blend is predicted with no rating of any of its ingredients, alone or in a blend, from any panel."""
    groups: list[frozenset[str]] = []
    tested = problem.rated[problem.rated.test].assign(group=0)
    for number, skeletons in sorted(tested.skeletons.items(), key=lambda pair: -len(pair[1])):
        fitting_in = [i for i, group in enumerate(groups) if len(group | skeletons) <= MAX_WITHHELD]
        if not fitting_in:
            groups.append(skeletons)
        chosen = min(fitting_in, key=lambda i: len(skeletons - groups[i]), default=len(groups) - 1)
        groups[chosen] |= skeletons
        tested.loc[number, "group"] = chosen
    settings, observations, catalogue = of_ratings.experiment, of_ratings.observations, of_ratings.catalogue
    unrated = fitting.fit_unrated(settings, observations, of_ratings.inputs, catalogue.held_out, catalogue.words)
    tasks = [(group, tested[tested.group == number]) for number, group in enumerate(groups)]
    return iter(track(parallel_map(partial(_without_ratings, problem, of_ratings, unrated), tasks), name, len(tasks)))


def _without_ratings(
    problem: Problem,
    of_ratings: perception.Problem,
    unrated: fitting.Unrated,
    task: tuple[frozenset[str], pd.DataFrame],
) -> pd.DataFrame:
    withheld, tested = task
    others = replace(unrated, observations=unrated.observations[~of_ratings.observations.skeleton.isin(withheld)])
    molecules = problem.molecules(fitting.with_rated(of_ratings.experiment, RATED, others))
    training = problem.rated[~problem.rated.test & problem.rated.skeletons.map(withheld.isdisjoint)]
    return _tested(problem, molecules, training, tested, tested.group.iloc[0])


def _fit_distances(problem: Problem, pairs: distance.Pairs, rows: pd.DataFrame) -> Arrays:
    a, b, experiment = problem.numbers(rows), problem.numbers(rows, "against"), problem.experiment
    return distance.fit(pairs, a, b, rows.distance.to_numpy(), experiment.trees, experiment.seed)


def _tested_distances(problem: Problem, pairs: distance.Pairs, fold: int) -> pd.DataFrame:
    compared = problem.blends.pairs
    model, rows = _fit_distances(problem, pairs, compared[compared.fold != fold]), compared[compared.fold == fold]
    predicted = distance.distances(model, pairs, problem.numbers(rows), problem.numbers(rows, "against"))
    item = rows.index.astype(str) + ": " + rows.blend + " against " + rows.against
    about = {"item": item, "cluster": item, "quantity": DISTANCE.name, "fold": fold, "value": rows.distance}
    return pd.DataFrame(about).assign(predicted=predicted, without_inbox=predicted)
