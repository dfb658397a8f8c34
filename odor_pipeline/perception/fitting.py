"""Fit the perception model to observations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor, GradientBoostingRegressor
from sklearn.linear_model import LogisticRegression

from odor_pipeline.models import trees
from odor_pipeline.models.inputs import Inputs, prefixed, scoped
from odor_pipeline.models.settings import PerceptionSettings
from odor_pipeline.models.target import Arrays
from odor_pipeline.perception import blocks as molecule_blocks
from odor_pipeline.perception import process_fitting
from odor_pipeline.perception.blocks import Blocks
from odor_pipeline.perception.model import (
    DOSE_INPUTS,
    NAMESAKE_WEIGHT,
    TREES_SHARE,
    intensity_inputs,
    link,
    logistic_inputs,
    relative_strength,
    tree_inputs,
)
from odor_pipeline.perception.process import LOG_DILUTIONS, Process
from odor_pipeline.perception.process_fitting import Context, Fitted, Readings
from odor_pipeline.quantities import INTENSITY, ODOROUS, QUANTITIES, RATINGS, VAPOR_PRESSURE, Quantity


@dataclass(frozen=True)
class Unrated:
    """The part of a fit that no panel's rating has a hand in."""

    arrays: Arrays
    blocks: Blocks  # with the unrated quantities as if unseen
    observations: pd.DataFrame  # with `molecule` a row of the blocks, and `skeleton` a number


def fit(
    settings: PerceptionSettings,
    quantities: Sequence[Quantity],
    observations: pd.DataFrame,
    inputs: Inputs,
    probabilities: np.ndarray,
    words: Sequence[str],
) -> Arrays:
    """`observations` are as `learnable` gives them. Their `molecule` is a row of the inputs and the probabilities,
    and no other row is looked at. A quantity with none is left out.
    """
    unrated = fit_unrated(settings, observations, inputs, probabilities, words)
    return with_rated(settings, [each for each in quantities if each.rated], unrated)


def fit_unrated(
    settings: PerceptionSettings,
    observations: pd.DataFrame,
    inputs: Inputs,
    probabilities: np.ndarray,
    words: Sequence[str],
) -> Unrated:
    molecules, first, row = np.unique(observations.molecule, return_index=True, return_inverse=True)
    skeleton = pd.factorize(observations.skeleton, sort=True)[0]
    observations = observations.assign(molecule=row, skeleton=skeleton)
    embedding = molecule_blocks.fit(inputs[molecules], probabilities[molecules], words)
    blocks = molecule_blocks.blocks_of(embedding, inputs[molecules], probabilities[molecules])

    arrays = prefixed(embedding, "blocks")
    for quantity in [each for each in QUANTITIES if not each.rated]:
        part: Arrays = {}
        standardised = np.zeros(len(blocks))
        if columns := _columns_of(observations, quantity):
            readings = readings_of(observations, quantity, settings)
            if quantity is ODOROUS:
                part = _odorous_learners(blocks, readings, settings)
            else:
                part, left_out = _learners(quantity, blocks, readings, settings)
                values = _as_if_unseen(part, blocks, skeleton[first], readings, left_out)
                part |= {"centre": np.array([values.mean()]), "spread": np.array([values.std()]).clip(1e-6)}
                standardised = (values - part["centre"]) / part["spread"]
            part["columns"] = np.array(columns)
        if quantity is not ODOROUS:
            blocks = blocks.with_earlier(standardised)
        arrays |= prefixed(part, quantity.name)
    return Unrated(arrays, blocks, observations)


def with_rated(settings: PerceptionSettings, quantities: Sequence[Quantity], unrated: Unrated) -> Arrays:
    """Intensity comes first."""
    arrays = dict(unrated.arrays)
    for quantity in quantities:
        if not (columns := _columns_of(unrated.observations, quantity)):
            continue
        readings = readings_of(unrated.observations, quantity, settings)
        if intensity := scoped(arrays, INTENSITY.name):
            readings = replace(readings, strength=_strengths(intensity, unrated.blocks, readings))
        if quantity is RATINGS:
            namesakes = unrated.blocks.namesakes[readings.molecule][:, columns]
            readings = replace(readings, y=readings.y - NAMESAKE_WEIGHT * readings.strength[:, None] * namesakes)
        part = _learners(quantity, unrated.blocks, readings, settings).arrays
        arrays |= prefixed(part | {"columns": np.array(columns)}, quantity.name)
    return arrays


def _columns_of(observations: pd.DataFrame, quantity: Quantity) -> list[int]:
    """The positions of those that the reference source has."""
    present = set(observations.quantity[observations.is_reference].unique())
    return [position for position, column in enumerate(quantity.columns) if column in present]


def _learners(quantity: Quantity, blocks: Blocks, readings: Readings, settings: PerceptionSettings) -> Fitted:
    fitted = process_fitting.fit(blocks, readings, _blocks_for(quantity, blocks), quantity.rated, settings.seed)
    if quantity in TREES_SHARE:
        fitted.arrays.update(_regression_trees(quantity, blocks, readings, settings))
    return fitted


def readings_of(observations: pd.DataFrame, quantity: Quantity, settings: PerceptionSettings) -> Readings:
    """One for each source, molecule and dilution. Over the limit, the reference source's are kept first."""
    columns = [quantity.columns[position] for position in _columns_of(observations, quantity)]
    own = observations[observations.quantity.isin(columns)]
    own = own.assign(log_dilution=np.log10(own.concentration) if quantity.rated else 0.0)
    table = own.pivot_table("value", ["source", "molecule", "skeleton", "log_dilution"], "quantity")
    keys = table.index.to_frame()
    sources = pd.Index(dict.fromkeys([own.source[own.is_reference].iloc[0], *keys.source]))
    context = Context(sources.get_indexer(keys.source), keys.log_dilution.to_numpy())
    y = link(quantity, table[columns].to_numpy(float))
    readings = Readings(keys.molecule.to_numpy(), keys.skeleton.to_numpy(), context, y, np.ones(len(y)))
    order = np.lexsort([np.random.default_rng(settings.seed).random(len(y)), context.panel > 0])
    return readings[np.sort(order[: settings.max_readings])]


def _blocks_for(quantity: Quantity, blocks: Blocks) -> list[str]:
    if quantity is VAPOR_PRESSURE:  # it is physics, and most of its molecules are no odorants
        return ["shape"]
    return ["shape", "fragments", "earlier", *(["words"] if blocks.words.shape[1] else [])]


def _strengths(intensity: Arrays, blocks: Blocks, readings: Readings) -> np.ndarray:
    curves = relative_strength(Process(intensity).curves(blocks[readings.molecule]).values[:, :, 0])
    return np.array([np.interp(at, LOG_DILUTIONS, each) for at, each in zip(readings.context.log_dilution, curves)])


def _as_if_unseen(
    arrays: Arrays, blocks: Blocks, skeletons: np.ndarray, readings: Readings, left_out: np.ndarray
) -> np.ndarray:
    """Every molecule's prediction, made without its own skeleton's readings, as a new molecule's will be."""
    predicted = Process(arrays).curves(blocks).values[:, 0, 0]
    measured = pd.Series(left_out[:, 0]).groupby(readings.skeleton).mean().reindex(skeletons).to_numpy()
    return np.where(np.isnan(measured), predicted, measured)


def _odorous_learners(blocks: Blocks, readings: Readings, settings: PerceptionSettings) -> Arrays:
    forest = ExtraTreesClassifier(
        settings.trees, criterion="entropy", max_features=0.1, min_samples_leaf=2, random_state=settings.seed
    )
    own, smells = blocks[readings.molecule], readings.y[:, 0] >= 0.5
    logistic = LogisticRegression(alpha=100, max_iter=500).fit(logistic_inputs(own), smells)
    linear = {"coefficients": logistic.coef_[0], "intercept": logistic.intercept_}
    return trees.with_values(forest.fit(tree_inputs(own, ODOROUS), smells)) | linear


def _regression_trees(quantity: Quantity, blocks: Blocks, readings: Readings, settings: PerceptionSettings) -> Arrays:
    own, context = blocks[readings.molecule], readings.context
    x, rising = tree_inputs(own, quantity), None
    if quantity is VAPOR_PRESSURE:  # it is a sum of many small effects, which boosting learns and a forest does not
        boosting = GradientBoostingRegressor(
            n_estimators=3 * settings.trees,
            learning_rate=0.06,
            max_depth=5,
            min_samples_leaf=5,
            max_features=0.05,
            subsample=0.5,
            random_state=settings.seed,
        )
        return trees.boosted(boosting.fit(x, readings.y[:, 0]))
    if quantity is INTENSITY:
        x = intensity_inputs(own, context.log_dilution, context.panel == 0)
        rising = (np.arange(x.shape[1]) < DOSE_INPUTS).astype(int)
    forest = ExtraTreesRegressor(
        settings.trees, max_features=0.15, min_samples_leaf=2, monotonic_cst=rising, random_state=settings.seed
    )
    return trees.with_values(forest.fit(x, readings.y[:, 0]))
