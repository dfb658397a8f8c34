"""Which model answers a request: a served one, a file, an experiment or a version."""

from pathlib import Path

import pyarrow as pa

from odor_pipeline.errors import OdorError
from odor_pipeline.home import Home
from odor_pipeline.input_kinds import INPUT_KINDS, Measured, Sample
from odor_pipeline.serving.measurements import from_samples
from odor_pipeline.serving.model_file import ModelFile
from odor_pipeline.serving.predictor import Predictor

_NEEDS: dict[str | None, str] = {
    "spectrum": ", with the published sources in reach",
    "qcm": ", which says if this instrument's model does not beat chance",
}


def open_model(model: str | Path | None, kind: str | None = "structure", instrument: str | None = None) -> Predictor:
    """`kind` is what the model must predict from, if it matters. Only an experiment or a version needs DuckDB."""
    home = Home.current()
    path = Path(model) if model else home.served(INPUT_KINDS[kind or "structure"].served_as(instrument))
    if path.is_file():
        file = ModelFile.load(path)
    elif not model:
        raise OdorError(
            f"no model is served in {home.root}; run `odor run` first{_NEEDS.get(kind, '')}, or pass --model"
        )
    elif path.suffix == ".odor" or not home.warehouse.exists():
        raise OdorError(f"there is no model file {model}")
    else:
        from odor_pipeline.warehouse.models import stored_model
        from odor_pipeline.warehouse.store import Warehouse

        file = stored_model(Warehouse(home), Warehouse(home).resolve(str(model)))
    takes = file.card.settings.input
    if kind and kind != takes:
        raise OdorError(f"{model} predicts from a {takes} input, not from a {kind} input")
    return Predictor(file)


def predict_measured(kind: str, path: Path, model: str | Path | None) -> tuple[Predictor, pa.Table]:
    """Predict from a file of measurements; by default, with the model of the instrument that made them."""
    reader = INPUT_KINDS[kind]
    assert isinstance(reader, Measured)
    samples = reader.read(path)
    usable = next((sample for sample in samples if not sample.problem), samples[0])
    instrument = usable.instrument
    if instrument and not model and not Home.current().served(reader.served_as(instrument)).exists():
        instrument = _instrument_of(usable)
    predictor = open_model(model, kind, instrument)
    return predictor, from_samples(predictor, samples)


def _instrument_of(sample: Sample) -> str:
    """The instrument that a sample names or, if it names none, has the channels of. It must have a model."""
    from odor_pipeline.experiments.definition import MIN_MOLECULES
    from odor_pipeline.warehouse.instruments import instruments
    from odor_pipeline.warehouse.store import Warehouse

    home = Home.current()
    known = {each.name: each for each in instruments(Warehouse(home))} if home.warehouse.exists() else {}
    found = known.get(sample.instrument or "")
    if not found and not sample.names_instrument:
        alike = [name for name, each in known.items() if each.channels == sample.channels]
        if len(alike) > 1:
            raise OdorError(f"{' and '.join(alike)} have these channels; say which it was in a column `instrument`")
        found = known[alike[0]] if alike else None
    count = found.labelled if found else 0
    if not found or count < MIN_MOLECULES:
        raise OdorError(
            f"a QCM model needs {MIN_MOLECULES} labelled compounds measured on this instrument, and there are "
            f"{count}: put {MIN_MOLECULES - count} more in the inbox"
        )
    return found.name
