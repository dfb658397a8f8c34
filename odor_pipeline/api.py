"""The Python interface. Each function returns a DataFrame, and raises `OdorError` for a mistake in its input."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from odor_pipeline.home import Home
from odor_pipeline.quantities import USUAL_DILUTION

if TYPE_CHECKING:
    import pandas as pd
    from rdkit.Chem import Mol


def predict(
    molecules: str | Mol | Path | Iterable[str | Mol] | pd.DataFrame,
    *,
    column: str | None = None,
    model: str | Path | None = None,
    embeddings: bool = False,
    dilution: float = USUAL_DILUTION,
    ratings: bool = False,
    fast: bool = False,
) -> pd.DataFrame:
    """Predict from a SMILES, InChI, name, CAS number or RDKit molecule, a list of them, a DataFrame, or a file.

    `model` is a file from `odor export`, an experiment or a version; the served model by default. `dilution` is the
    fraction at which it is smelled, and `ratings` adds a trained panel's rating of each of 51 words. `fast`
    answers from the model's student, if it has one; the column `answered_by` says which did.
    """
    import pyarrow as pa

    from odor_pipeline.model_choice import open_model
    from odor_pipeline.serving.perceived import Request
    from odor_pipeline.serving.screening import open_molecules, screen

    request, predictor = Request(dilution, ratings, embeddings, fast), open_model(model)
    with open_molecules(molecules, predictor) as table:
        frame = pa.concat_tables(screen(predictor, table, column, request)).to_pandas()
    if hasattr(molecules, "columns"):  # a DataFrame's own columns and index come back as they were
        import pandas as pd

        own: Any = molecules
        return pd.concat([own, frame.iloc[:, own.shape[1] :].set_axis(own.index)], axis=1)
    return frame


def blend(
    formula: str | Path | Mapping[str, float] | Iterable[str | Mol] | pd.DataFrame,
    *,
    dilution: float = USUAL_DILUTION,
    ingredients: bool = False,
    against: str | Path | Mapping[str, float] | Iterable[str | Mol] | pd.DataFrame | None = None,
    spectra: str | Path | None = None,
    column: str | None = None,
    model: str | Path | None = None,
) -> pd.DataFrame:
    """Predict how blends smell, from a file, a DataFrame, a mapping to parts, or a list of equally intense molecules.

    There is a row for each blend; with `ingredients`, for each ingredient; or with `against`, for each pair.
    """
    import pyarrow as pa

    from odor_pipeline.blend_request import open_blends

    opened = open_blends(formula, against, Path(spectra) if spectra else None, dilution, column, model)
    return pa.concat_tables(opened.tables(ingredients)).to_pandas()


def find(
    descriptors: str | Sequence[str] = (),
    *,
    without: str | Sequence[str] = (),
    like: str | None = None,
    around: str | None = None,
    exclude: str | Sequence[str] = (),
    novel: bool = False,
    library: str | Path | Iterable[str | Mol] | pd.DataFrame | None = None,
    column: str | None = None,
    top: int = 20,
    model: str | Path | None = None,
    note: str | Sequence[str] = (),
    strength: str | Sequence[str] = (),
    pleasantness: str | Sequence[str] = (),
    dilution: float = USUAL_DILUTION,
    ratings: bool = False,
    exhaustive: bool = False,
) -> pd.DataFrame:
    """Rank the known molecules, or a library, by the chance of having all the descriptors and none of `without`.

    `like` is a molecule to smell like. `around` is one whose generated analogues to rank; nothing is known of their
    safety or synthesis. `exclude` drops substructures, given as SMARTS, and `novel` the training molecules.
    `note`, `strength` and `pleasantness` keep only those whose `character`, at the dilution, has one of these words.
    The student draws up a shortlist of a large library, unless it is to be `exhaustive`.
    """
    from odor_pipeline.model_choice import open_model
    from odor_pipeline.serving.finding import Query, Search
    from odor_pipeline.serving.perceived import Request
    from odor_pipeline.serving.wishes import Character

    character = Character(_listed(note), _listed(strength), _listed(pleasantness))
    asked = Query(_listed(descriptors), _listed(without), like, around, _listed(exclude), novel, character)
    search = Search(open_model(model), asked, Request(dilution, ratings))
    return search.ranked(library, column, top, exhaustive).table.to_pandas()


def evaluate(
    data: str | Path | pd.DataFrame,
    *,
    model: str | Path | None = None,
    by_descriptor: bool = False,
    holds: str | None = None,
    dilution: float = USUAL_DILUTION,
    column: str | None = None,
) -> pd.DataFrame:
    """Score a model on a table of labels or ratings, apart for the skeletons that it has and has not been trained on.

    `holds` is `labels` or `ratings`, for a table that has both. `dilution` is for ratings with no column of it.
    """
    from odor_pipeline.validation.report import evaluated

    return evaluated(data, model, holds, column, dilution).table(by_descriptor).to_pandas()


def _listed(words: str | Sequence[str]) -> Sequence[str]:
    return [words] if isinstance(words, str) else words


def predict_spectrum(path: str | Path, *, model: str | Path | None = None) -> pd.DataFrame:
    """Predict from the 70 eV electron-ionisation spectra in a file. Validated on pure compounds only."""
    from odor_pipeline.model_choice import predict_measured

    _, predicted = predict_measured("spectrum", Path(path), model)
    return predicted.to_pandas()


def predict_qcm(path: str | Path, *, model: str | Path | None = None) -> pd.DataFrame:
    """Predict from the QCM traces or vectors in a file, with the model of the instrument that measured them."""
    from odor_pipeline.model_choice import predict_measured

    _, predicted = predict_measured("qcm", Path(path), model)
    return predicted.to_pandas()


def query(sql: str) -> pd.DataFrame:
    """Query a snapshot of the warehouse, so that however long it takes, no refresh waits for it."""
    from odor_pipeline.warehouse.sql import query as answer

    return answer(Home.current(), sql).to_pandas()


def snapshot() -> Path:
    """A copy of the warehouse for any DuckDB client to open read-only. A newer one, or `odor prune`, removes it."""
    from odor_pipeline.warehouse import connection

    return connection.snapshot(Home.current())
