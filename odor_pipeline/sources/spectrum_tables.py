"""Mass spectra from a table: one row a peak, or one row a spectrum under m/z headings."""

import re
from unicodedata import normalize

from odor_pipeline.errors import OdorError
from odor_pipeline.sources import columns
from odor_pipeline.sources.spectra import Spectrum
from odor_pipeline.tables.table import Table, decimal_mark, is_number, key, number, text

_ABOUT = columns.IDENTITY | columns.SAMPLE | columns.REPLICATE | columns.SCAN | {"inchikey"}
_MASSHUNTER = re.compile(r"x ?\(thomsons\)", re.IGNORECASE)  # the next column is Y(Counts)


def peak_columns(table: Table) -> tuple[int, int] | None:
    """Those of m/z and of intensity."""
    for index, name in enumerate(table.columns[:-1]):
        if _MASSHUNTER.fullmatch(name):
            return index, index + 1
    if not table.has_header and len(table.columns) == 2:
        return 0, 1
    mz, intensity = table.find(columns.MZ), table.find(columns.INTENSITY)
    return None if mz is None or intensity is None else (mz, intensity)


def has_mass_columns(table: Table) -> bool:
    return sum(map(is_number, table.columns)) >= 50


def from_table(table: Table) -> list[Spectrum]:
    rows, peaks = table.sample(None), peak_columns(table)
    masses = [] if peaks else [index for index, name in enumerate(table.columns) if is_number(name)]
    if not peaks and not masses:
        raise OdorError(f"{table.name} needs columns mz and intensity; it has {', '.join(table.columns)[:200]}")
    labels = {key(name): index for index, name in enumerate(table.columns) if key(name) in _ABOUT}
    if peaks and "id" in labels and len({text(row.cells[labels["id"]]) for row in rows}) == len(rows):
        del labels["id"]  # it numbers the peaks
    mark = decimal_mark([row.cells[index] for row in rows for index in peaks or masses])
    spectra: dict[object, Spectrum] = {}
    first_rows: dict[object, int] = {}
    fields: dict[str, str] = {}
    for row in rows:
        given = {name: normalize("NFC", text(row.cells[index])) for name, index in labels.items()}
        which: object = row.line
        if peaks:
            fields = given if any(given.values()) else fields  # people name only the first peak of each spectrum
            which = tuple(value if name in columns.STRUCTURE else value.casefold() for name, value in fields.items())
            pairs = [(row.cells[peaks[0]], row.cells[peaks[1]])]
        else:
            fields, pairs = given, [(table.columns[index], text(row.cells[index]) or 0) for index in masses]
        spectrum = spectra.setdefault(which, Spectrum(fields, remarks=table.titles))
        first_rows.setdefault(which, row.line)
        try:
            if row.problem:
                raise OdorError(row.problem)
            spectrum.peaks += [(number(mass, mark), number(height, mark)) for mass, height in pairs]
        except OdorError as error:
            spectrum.problem = spectrum.problem or f"row {row.line}: {error}"
    for which, spectrum in spectra.items():
        if len(spectrum.peaks) == 1 < len(spectra) and not spectrum.problem:  # its own spectrum would lack that peak
            raise OdorError(f"{table.name}, row {first_rows[which]}: a spectrum of one peak; is its name mistyped?")
        if len({mz for mz, _ in spectrum.peaks}) < len(spectrum.peaks):
            spectrum.problem = "an m/z comes twice; if these are several spectra, number them in a column `scan`"
    return list(spectra.values())
