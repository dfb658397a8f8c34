"""Predictions as tables, from one model file."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
from rdkit import Chem, rdBase

from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.features.molecular import FEATURIZERS
from odor_pipeline.features.signatures import Signature, agree
from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.models.ensemble import Ensemble, Prediction
from odor_pipeline.models.inputs import Inputs, Matrix, scoped, unpacked
from odor_pipeline.models.packing import from_array
from odor_pipeline.names.directory import Directory, Resolved
from odor_pipeline.perception import blocks
from odor_pipeline.perception.model import Perception
from odor_pipeline.serving.card import STARTER_NOTICE
from odor_pipeline.serving.model_file import ModelFile
from odor_pipeline.serving.neighbours import Neighbours
from odor_pipeline.serving.perceived import NO_FIGURES, Perceived, Request, odors
from odor_pipeline.targets import TARGETS

DECIMALS = 5


class Predictor:
    def __init__(self, model: ModelFile) -> None:
        self.model, self.card, self.descriptors = model, model.card, model.card.descriptors
        self.kind = INPUT_KINDS[self.card.settings.input]

    def __reduce__(self) -> tuple[type, tuple[ModelFile]]:
        return Predictor, (self.model,)  # a worker is sent the file's content, and builds the rest itself

    @cached_property
    def ensemble(self) -> Ensemble:
        self._check_features(self.card.featurizers)
        return Ensemble(self.card.settings.members, self.model.arrays, TARGETS[self.card.target])

    @cached_property
    def perception(self) -> Perception | None:
        if not self.card.perception:
            return None
        self._check_features(self.card.perception.featurizers)
        return Perception(scoped(self.model.arrays, "perception"))

    @cached_property
    def perception_columns(self) -> list[int]:
        """Of the descriptors that the perception model reads."""
        return [self.descriptors.index(word) for word in self.card.parts["perception"].words]

    @cached_property
    def features(self) -> list[str]:
        """The representations that a structure model, its neighbours and its perception part read."""
        if own := [name for name in self.card.settings.features if name not in FEATURIZERS]:
            raise OdorError(f"this model needs the features in {own[0]}, and so cannot predict from a structure alone")
        return sorted({*self.card.settings.features, "morgan", *(blocks.FEATURES if self.card.perception else [])})

    @cached_property
    def _signatures(self) -> dict[str, Signature]:
        return self.kind.signatures(self.features)

    def _check_features(self, trained_on: dict[str, Signature]) -> None:
        changed = [name for name, stored in trained_on.items() if not agree(stored, self._signatures[name])]
        if changed:
            raise OdorError(
                f"model {self.card.model_version} was trained on another definition of {', '.join(changed)} than this "
                "installation computes; retrain it with `odor run`, or use the release that made it"
            )

    @property
    def notice(self) -> str:
        """What the user must know of this model, to follow the words `this model`."""
        if self.card.starter:
            return f"was {STARTER_NOTICE}, and {NO_FIGURES}"
        if self.kind.notice:
            return f"was {self.kind.notice}"
        return "" if self.card.perception else NO_FIGURES

    @cached_property
    def known(self) -> dict[str, list[Any]]:
        """Columns of the training molecules: smiles, skeleton, name, odors, strength and hours."""
        known, shown = from_array(self.model.arrays["known/molecules"]), self.directory.shown
        known["name"] = [shown.get(smiles, name) or None for smiles, name in zip(known["smiles"], known["name"])]
        return known

    def trained_on(self, with_ratings: bool = False) -> set[str]:
        """The skeletons whose labels it has learned from and, `with_ratings`, those whose ratings it has."""
        arrays = self.model.arrays
        if self.kind.measurement:
            if "skeletons" not in arrays:
                raise OdorError("this model does not say which molecules it was trained on; retrain it with `odor run`")
            return set(from_array(arrays["skeletons"]))
        rated = from_array(arrays["perception/skeletons"]) if with_ratings and self.card.perception else []
        return {*self.known["skeleton"], *rated}

    def descriptor_for(self, term: str) -> str | None:
        """The model's own word for a term or any synonym of it."""
        return self._meanings.get(term.casefold()) or self._meanings.get(trade_term(term))

    @cached_property
    def _meanings(self) -> dict[str, str]:
        synonyms = {trade_term(name): name for name in self.descriptors if trade_term(name)}
        return synonyms | {name: name for name in self.descriptors}

    @cached_property
    def directory(self) -> Directory:
        return Directory(scoped(self.model.arrays, "names"))

    @cached_property
    def neighbours(self) -> Neighbours:
        return Neighbours(self.known, unpacked(scoped(self.model.arrays, "known/morgan")))

    def molecules(self, written: Sequence[str], problems: Sequence[str], request: Request) -> pa.Table:
        """One row for each SMILES, InChI, name or CAS number. One with a problem is rejected unread."""
        resolved, reasons = [], list(problems)
        for row, each in enumerate(written):
            try:
                if not reasons[row]:
                    resolved.append(self.directory.identify(each))
            except OdorError as error:
                reasons[row] = str(error)
        resolved = resolved or [Resolved("C")]  # with every row rejected, a stand-in gives the columns their types
        smiles = [each.smiles for each in resolved]
        with rdBase.BlockLogs():
            molecules = [Chem.MolFromSmiles(each) for each in smiles]
        matrices = self.matrices(molecules)
        prediction = self.ensemble(Inputs.of([matrices[name] for name in self.card.settings.features]))
        perceived = self._perceived(matrices, prediction, request)
        details = perceived.columns() | self.neighbours.columns(
            smiles, molecules, matrices["morgan"], perceived.flags()
        )
        details["taken_for"] = pa.array([each.name for each in resolved], pa.string())
        details["taken_from"] = pa.array([each.sources for each in resolved], pa.string())
        table = self.table(prediction, reasons, {"canonical_smiles": pa.array(smiles)}, details, perceived.odorous)
        extra = perceived.rating_columns() if request.ratings else {}
        if request.embeddings:
            place = (prediction.embeddings - self.model.arrays["map/centre"]) @ self.model.arrays["map/axes"]
            names = ["map_x", "map_y", *(f"embedding_{i}" for i in range(prediction.embeddings.shape[1]))]
            extra |= dict(zip(names, rounded_columns(np.hstack([place, prediction.embeddings]))))
        if not extra:
            return table
        return pa.table(table.columns + scattered(pa.table(extra), reasons).columns, [*table.column_names, *extra])

    def matrices(self, molecules: list[Any]) -> dict[str, Matrix]:
        with rdBase.BlockLogs():
            return {name: FEATURIZERS[name].matrix(FEATURIZERS[name].compute(molecules)) for name in self.features}

    def called(self, p: np.ndarray, fewest: np.ndarray | int = 0) -> list[list[str]]:
        """Each row's descriptors that pass their thresholds or are among its `fewest` likeliest; likeliest first."""
        order, words = np.argsort(-p, axis=1), np.array(self.descriptors, object)
        passed = np.take_along_axis(p >= self.model.arrays["calibration/thresholds"], order, 1)
        passed |= np.arange(p.shape[1]) < np.reshape(fewest, (-1, 1))
        return [words[ranked[kept]].tolist() for ranked, kept in zip(order, passed)]

    def _perceived(self, matrices: dict[str, Matrix], prediction: Prediction, request: Request) -> Perceived:
        rows = len(prediction.values)
        if not self.perception:
            return Perceived({}, rows)
        inputs = Inputs.of([matrices[name] for name in blocks.FEATURES])
        probabilities = prediction.values[:, self.perception_columns]
        return Perceived(self.perception(inputs, probabilities, np.full(rows, request.dilution), request.rated), rows)

    def table(
        self,
        prediction: Prediction,
        reasons: list[str],
        first: dict[str, Any],
        details: dict[str, Any],
        odorous: np.ndarray,
    ) -> pa.Table:
        """The output's columns. The prediction has a row for each empty reason; the others get blanks."""
        p = prediction.values
        order = np.argsort(-p, axis=1)
        found = first | {"odors": pa.array(list(map(odors, self.called(p), odorous)))}
        found |= details | {"spread": np.take_along_axis(prediction.spread, order[:, :5], 1).mean(1, float).round(3)}
        probabilities = dict(zip((f"p_{name}" for name in self.descriptors), rounded_columns(p)))
        table = scattered(pa.table(found | probabilities), reasons)
        about = {"notice": self.notice.removeprefix("was "), "model_version": self.card.model_version}
        about["perception_version"] = self.card.perception.version if self.card.perception else ""
        for name, text in reversed(about.items()):
            if text:
                table = table.add_column(len(found), name, pa.array([text] * len(reasons)))
        table = table.add_column(len(first), "reason", pa.array([reason or None for reason in reasons], pa.string()))
        return table.add_column(len(first), "status", pa.array(["rejected" if each else "ok" for each in reasons]))


def rounded_columns(values: np.ndarray) -> list[np.ndarray]:
    return list(np.array(values.T, float, order="C").round(DECIMALS))


def scattered(table: pa.Table, reasons: list[str]) -> pa.Table:
    if not any(reasons):
        return table
    rejected = np.array([bool(reason) for reason in reasons])
    return table.take(pa.array(np.cumsum(~rejected) - 1, mask=rejected))
