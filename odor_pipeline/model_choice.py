"""Which model answers a request: a served one, a file, an experiment or a version."""

from pathlib import Path
from typing import TYPE_CHECKING

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.serving.model_file import ModelFile, from_array
from odor_pipeline.serving.predictor import Predictor

if TYPE_CHECKING:
    from odor_pipeline.sources.qcm import Run

NAMES = "known/identifiers"


def open_model(model: str | Path | None, kind: str | None = "structure") -> Predictor:
    """`kind` is what the model must predict from, if it matters. Only an experiment or a version needs DuckDB."""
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
        if NAMES in file.arrays and not from_array(file.arrays[NAMES]) and home.served().exists():
            file.arrays[NAMES] = ModelFile.load(home.served()).arrays[NAMES]  # OpenPOM's table has no names
    takes = file.card["settings"]["input"]
    if kind and not kind.startswith(takes):
        raise OdorError(f"{model} predicts from a {takes} input, not from a {kind.partition('-')[0]} input")
    return Predictor(file)


def qcm_model(model: str | Path | None, runs: "list[Run]") -> Predictor:
    """By default, the model of the instrument that measured the runs."""
    run = next(each for each in runs if not each.problem)
    served = model or Home.current().served(f"qcm-{run.instrument}").exists()
    return open_model(model, f"qcm-{run.instrument if served else _instrument_of(run)}")


def _instrument_of(run: "Run") -> str:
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
