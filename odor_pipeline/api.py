"""The Python interface. Each function returns a DataFrame, and raises `OdorError` for a mistake in its input."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

    from odor_pipeline.serving.predictor import Predictor
    from odor_pipeline.tables.table import Table


def predict(
    molecules: "str | Path | Iterable[str] | pd.DataFrame",
    *,
    column: str | None = None,
    model: str | Path | None = None,
    embeddings: bool = False,
) -> "pd.DataFrame":
    """Predict from a SMILES, InChI, name or CAS number, a list of them, a DataFrame, or the `Path` of a file.

    `model` is a file from `odor export`, an experiment or a version; the served model by default.
    """
    import pyarrow as pa

    from odor_pipeline.serving.screening import screen

    predictor = open_model(model)
    with open_molecules(molecules, predictor) as table:
        frame = pa.concat_tables(screen(predictor, table, column, embeddings)).to_pandas()
    if hasattr(molecules, "columns"):  # a DataFrame's own columns and index come back as they were
        import pandas as pd

        own: Any = molecules
        return pd.concat([own, frame.iloc[:, own.shape[1] :].set_axis(own.index)], axis=1)
    return frame


def find(
    descriptors: str | Sequence[str],
    *,
    without: str | Sequence[str] = (),
    library: "str | Path | Iterable[str] | pd.DataFrame | None" = None,
    column: str | None = None,
    top: int = 20,
    model: str | Path | None = None,
) -> "pd.DataFrame":
    """Rank the known molecules, or a library, by the chance of having all the descriptors and none of `without`."""
    wanted, unwanted = ([terms] if isinstance(terms, str) else terms for terms in (descriptors, without))
    return ranked(open_model(model), wanted, unwanted, library, column, top)[0].to_pandas()


def predict_spectrum(path: str | Path, *, model: str | Path | None = None) -> "pd.DataFrame":
    """Predict from the 70 eV electron-ionisation spectra in a file. Validated on pure compounds only."""
    return from_spectra(Path(path), model)[1].to_pandas()


def predict_qcm(path: str | Path, *, model: str | Path | None = None) -> "pd.DataFrame":
    """Predict from the QCM traces or vectors in a file, with the model of the instrument that measured them."""
    return from_qcm(Path(path), model)[1].to_pandas()


def query(sql: str) -> "pd.DataFrame":
    """Query a snapshot of the warehouse, so that however long it takes, no refresh waits for it."""
    from odor_pipeline.warehouse.sql import on_snapshot

    return on_snapshot(Home.current(), sql).to_pandas()


def snapshot() -> Path:
    """A copy of the warehouse for any DuckDB client to open read-only. It lasts until a newer one is asked for."""
    from odor_pipeline.warehouse import connection

    return connection.snapshot(Home.current())


def open_model(model: str | Path | None, kind: str = "structure") -> "Predictor":
    """Only an experiment or a version needs the warehouse. `kind` is what the model must predict from."""
    from odor_pipeline.serving.model_file import ModelFile
    from odor_pipeline.serving.predictor import Predictor

    home = Home.current()
    path = Path(model) if model else home.served(kind or "structure")
    if path.is_file():
        file = ModelFile.load(path)
    elif not model:
        needs = ", with the published sources in reach" if kind == "spectrum" else ""
        raise OdorError(f"no model is served in {home.root}; run `odor run` first{needs}, or pass --model")
    elif path.suffix == ".odor" or not home.warehouse.exists():
        raise OdorError(f"there is no model file {model}")
    else:
        from odor_pipeline.warehouse.models import stored_model
        from odor_pipeline.warehouse.store import Warehouse

        file = stored_model(Warehouse(home), Warehouse(home).resolve(str(model)))
    if not kind.startswith(takes := file.card["settings"]["input"]) and kind:
        raise OdorError(f"{model} predicts from a {takes} input, not from a {kind.partition('-')[0]} input")
    return Predictor(file)


@contextmanager
def open_molecules(molecules: Any, predictor: "Predictor") -> "Iterator[Table]":
    from odor_pipeline.serving.screening import listed
    from odor_pipeline.tables.read import from_frame, read_table

    if isinstance(molecules, str) and Path(molecules[-50:]).suffix.lower() in _FILE_SUFFIXES:
        molecules = Path(molecules)
    if isinstance(molecules, Path):
        with read_table(molecules, predictor.directory.expected) as table:
            yield table
    elif hasattr(molecules, "columns"):
        yield from_frame(molecules)
    else:
        yield listed([molecules] if isinstance(molecules, str) else molecules)


_FILE_SUFFIXES = {".csv", ".tsv", ".txt", ".gz", ".xlsx", ".xls", ".parquet", ".jsonl", ".smi", ".sdf", ".mol"}


def ranked(
    predictor: "Predictor", wanted: Sequence[str], unwanted: Sequence[str], library: Any, column: str | None, top: int
) -> "tuple[pa.Table, list[str]]":
    """The best rows, and which of their columns are the library's own."""
    from contextlib import nullcontext

    from odor_pipeline.serving.screening import Wish, screen

    wish = Wish(predictor, wanted, unwanted)
    with nullcontext(wish.among_known(top)) if library is None else open_molecules(library, predictor) as table:
        return wish.best(screen(predictor, table, column), table.columns, top), table.columns


def from_spectra(path: Path, model: str | Path | None) -> "tuple[Predictor, pa.Table]":
    from odor_pipeline.serving import measurements

    predictor = open_model(model, "spectrum")
    return predictor, measurements.from_spectra(predictor, path)


def from_qcm(path: Path, model: str | Path | None) -> "tuple[Predictor, pa.Table]":
    from odor_pipeline.serving import measurements

    runs = measurements.read_runs(path)
    usable = [run for run in runs if not run.problem]
    if not usable:
        raise OdorError(f"{path.name}: {runs[0].problem}")
    if len({run.instrument for run in usable}) > 1:
        raise OdorError(f"{path.name} has runs of several instruments; give one file for each")
    kind = f"qcm-{usable[0].instrument}"
    if not model and not Home.current().served(kind).exists():
        kind = f"qcm-{_instrument_of(usable[0])}"
    predictor = open_model(model, kind)
    return predictor, measurements.from_runs(predictor, runs)


def _instrument_of(run: Any) -> str:
    """The instrument that a run names or, if it names none, has the channels of. It must have a model."""
    from odor_pipeline.experiments.definition import MIN_QCM_MOLECULES
    from odor_pipeline.warehouse.store import Warehouse

    home = Home.current()
    vectors = Warehouse(home).current().get(("qcm_vectors", "")) if home.warehouse.exists() else None
    summary = vectors.summary if vectors else {}
    channels, labelled = summary.get("channels", {}), summary.get("labelled", {})
    alike = [name for name in channels if channels[name] == run.channels and not run.names_instrument]
    if run.instrument not in channels and len(alike) > 1:
        raise OdorError(f"{' and '.join(alike)} have these channels; say which it was in a column `instrument`")
    name = alike[0] if alike and run.instrument not in channels else run.instrument
    if (count := labelled.get(name, 0)) < MIN_QCM_MOLECULES:
        raise OdorError(
            f"a QCM model needs {MIN_QCM_MOLECULES} labelled compounds measured on this instrument, and there are "
            f"{count}: put {MIN_QCM_MOLECULES - count} more in the inbox"
        )
    return name
