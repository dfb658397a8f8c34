"""The models in one file, and what they say of molecules."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from rdkit import Chem, rdBase

from odor_pipeline.curation.structures import parsed
from odor_pipeline.curation.vocabulary import trade_term
from odor_pipeline.errors import OdorError
from odor_pipeline.features.molecular import FEATURIZERS
from odor_pipeline.features.signatures import Signature, agree
from odor_pipeline.input_kinds import INPUT_KINDS
from odor_pipeline.models.ensemble import Ensemble, Prediction
from odor_pipeline.models.inputs import Inputs, Matrix, scoped, unpacked
from odor_pipeline.models.packing import from_array
from odor_pipeline.names.directory import Directory, Resolved
from odor_pipeline.perception.model import Perception
from odor_pipeline.serving.card import STARTER_NOTICE
from odor_pipeline.serving.model_file import ModelFile
from odor_pipeline.serving.neighbours import Neighbours
from odor_pipeline.serving.perceived import NO_FIGURES, Answers, Perceived, Request
from odor_pipeline.serving.student import Student
from odor_pipeline.student import model as student
from odor_pipeline.targets import TARGETS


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
        return sorted({*self.card.settings.features, "morgan", *self._perception_features})

    @property
    def _perception_features(self) -> list[str]:
        return list(self.card.perception.featurizers) if self.card.perception else []

    def _check_features(self, trained_on: dict[str, Signature]) -> None:
        computed = self.kind.signatures(list(trained_on))
        changed = [name for name, stored in trained_on.items() if not agree(stored, computed[name])]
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
        """Columns of the training molecules: smiles, skeleton, formula, name, odors, strength and hours."""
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

    @cached_property
    def student(self) -> Student | None:
        if not self.card.student:
            return None
        self._check_features(self.card.student.featurizers)
        return Student(scoped(self.model.arrays, "student"))

    def answers(self, resolved: Sequence[Resolved], request: Request) -> tuple[Answers, list[Any], Matrix]:
        """And the molecules, and their Morgan counts."""
        if request.fast and self.student:
            molecules = molecules_of(resolved, student.FEATURES)
            matrices = matrices_of(molecules, student.FEATURES)
            return self.student(Inputs.of(list(matrices.values())), request), molecules, matrices["morgan"]
        molecules = molecules_of(resolved, self.features)
        matrices = matrices_of(molecules, self.features)
        prediction, rows = self.predicted(matrices), len(molecules)
        found = {}
        if self.perception:
            inputs, words = self.perception_inputs(matrices, prediction)
            found = self.perception(inputs, words, np.full(rows, request.dilution), request.rated)
        return Answers(prediction, Perceived(found, rows), self.place(prediction)), molecules, matrices["morgan"]

    def predicted(self, matrices: dict[str, Matrix]) -> Prediction:
        return self.ensemble(Inputs.of([matrices[name] for name in self.card.settings.features]))

    def probabilities(self, smiles: list[str]) -> np.ndarray:
        """For canonical SMILES, with none of the other answers."""
        features = [name for name in self.features if name in self.card.settings.features]
        return self.predicted(matrices_of(list(map(parsed, smiles)), features)).values

    def perception_inputs(self, matrices: dict[str, Matrix], prediction: Prediction) -> tuple[Inputs, np.ndarray]:
        inputs = Inputs.of([matrices[name] for name in self._perception_features])
        return inputs, prediction.values[:, self.perception_columns]

    def place(self, prediction: Prediction) -> np.ndarray:
        """On the odor map."""
        return (prediction.embeddings - self.model.arrays["map/centre"]) @ self.model.arrays["map/axes"]

    def called(self, p: np.ndarray, fewest: np.ndarray | int = 0) -> list[list[str]]:
        """Each row's descriptors that pass their thresholds or are among its `fewest` likeliest; likeliest first."""
        order, words = np.argsort(-p, axis=1), np.array(self.descriptors, object)
        passed = np.take_along_axis(p >= self.model.arrays["calibration/thresholds"], order, 1)
        passed |= np.arange(p.shape[1]) < np.reshape(fewest, (-1, 1))
        flat, ends = words[order[passed]].tolist(), passed.sum(1).cumsum().tolist()
        return [flat[start:end] for start, end in pairwise([0, *ends])]


def molecules_of(resolved: Sequence[Resolved], features: Sequence[str]) -> list[Any]:
    """Each is parsed again, from its canonical SMILES, only if a feature varies with the order of the atoms."""
    as_written = all(FEATURIZERS[name].in_any_order for name in features)
    with rdBase.BlockLogs():
        return [each.molecule if as_written and each.molecule else Chem.MolFromSmiles(each.smiles) for each in resolved]


def matrices_of(molecules: list[Any], features: Sequence[str]) -> dict[str, Matrix]:
    with rdBase.BlockLogs():
        return {name: FEATURIZERS[name].matrix(FEATURIZERS[name].compute(molecules)) for name in features}
