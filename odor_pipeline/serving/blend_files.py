"""From a user's file or DataFrame of blends to their compositions."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from odor_pipeline.errors import OdorError
from odor_pipeline.features.spectra import checked_vector
from odor_pipeline.input_kinds import Sample, read_spectra
from odor_pipeline.names.compositions import Composition, Identity, by_name, composition
from odor_pipeline.names.molecule_column import expected, molecule_column
from odor_pipeline.serving.measurements import from_samples
from odor_pipeline.serving.predictor import Predictor
from odor_pipeline.serving.screening import open_molecules
from odor_pipeline.sources import formulas, shimadzu, spectrum_records
from odor_pipeline.sources.formulas import Ingredient
from odor_pipeline.tables.files import unpacked
from odor_pipeline.tables.read import as_written, read_table
from odor_pipeline.tables.table import Row, Table, text

STAND_INS = 10  # known molecules for each peak that has only a spectrum
_PEAK_COLUMNS = {"rowid", "featureid", "id", "peak", "scan", "scans"}

Identify = Callable[[Ingredient], Identity]


def read_blends(
    given: Any, predictor: Predictor, dilution: float, column: str | None = None, peaks: Identify | None = None
) -> list[Composition]:
    """With `peaks`, the table's rows are identified by their numbers, and not by names."""
    identify, found = peaks or by_name(predictor.directory), []
    with _tables(Path(given) if isinstance(given, str) else given, predictor) as tables:
        for name, table in tables.items():
            if peaks and not column and not (column := _peak_column(table)):
                raise OdorError(f"{table.name} needs a column `row ID` or `peak`, with the number of each spectrum")
            if not peaks and "row ID" in table.columns and "row m/z" in table.columns and not column:
                raise OdorError(f"{table.name} has peaks and no names; give their spectra with --spectra FILE")
            listed = formulas.from_table(table, molecule_column(table, predictor.directory, column).of, name)
            found += [composition(formula, identify, dilution) for formula in listed]
    return found


def _peak_column(table: Table) -> str | None:
    index = table.find(_PEAK_COLUMNS)
    return None if index is None else table.columns[index]


@contextmanager
def _tables(given: Any, predictor: Predictor) -> Iterator[dict[str, Table]]:
    """By the name of its blend, for a table that does not name its own."""
    if isinstance(given, Mapping):
        rows = (Row(line, [as_written(name), parts]) for line, (name, parts) in enumerate(given.items(), 1))
        yield {"blend": Table("the mapping", ["name", "parts"], rows, structure="name")}
        return
    if not isinstance(given, Path):
        if hasattr(given, "columns") and any(given.index.names):  # it may hold the blends' or ingredients' names
            given = given.reset_index()
        with open_molecules(given, predictor) as table:
            yield {"blend": table}
        return
    with unpacked(given) as plain:
        if shimadzu.is_export(plain):
            yield shimadzu.peak_tables(plain, expected(predictor.directory))
        elif spectrum_records.holds_records(plain):
            raise OdorError(f"{given.name} holds spectra; give the table of their areas, and --spectra {given.name}")
        else:
            with read_table(plain, expected(predictor.directory)) as table:
                yield {plain.stem: table}


def by_spectrum(path: Path, of_spectra: Predictor, of_structures: Predictor) -> Identify:
    """A peak is taken for the known molecules whose predicted words are nearest to its spectrum's."""
    samples = []
    for number, spectrum in enumerate(read_spectra(path), 1):
        name = spectrum.first("featureid", "id", "scans", "scan", "db") or spectrum.name or str(number)
        samples.append(Sample(name, *checked_vector(spectrum)))
    if len({sample.name for sample in samples}) < len(samples) or not samples:
        raise OdorError(f"each spectrum in {path.name} needs a number of its own, as FEATURE_ID, SCANS or its name")
    predicted = from_samples(of_spectra, samples)
    shared = [word for word in of_spectra.descriptors if word in of_structures.descriptors]
    roots = np.sqrt(np.column_stack([predicted[f"p_{word}"].to_numpy() for word in shared]))
    stored = of_structures.model.arrays["known/probabilities"]
    known = np.sqrt(stored[:, [of_structures.descriptors.index(word) for word in shared]].astype(np.float32))

    identities = {}
    for sample, own, reason in zip(samples, roots, predicted["reason"].to_pylist()):
        nearest = np.argsort(((known - own) ** 2).sum(1), kind="stable")[:STAND_INS]
        structures = tuple(of_structures.known["smiles"][row] for row in nearest)
        found = Identity("ok", structures, "its spectrum", from_spectrum=True)
        identities[sample.name] = Identity("unresolved", reason=reason) if reason else found
    missing = Identity("unresolved", reason=f"{path.name} has no spectrum of this number")
    return lambda ingredient: identities.get(text(ingredient.written), missing)
