"""Mass spectra from MassBank records, MSP, JCAMP-DX and tables.

The three text formats are all named fields followed by a peak list, so one parser reads them. matchms merges an MSP
record into the next when its peak count is wrong, and jcamp passes over lines that it cannot read, so neither is used.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from odor_pipeline.errors import OdorError
from odor_pipeline.sources import columns
from odor_pipeline.tables.files import lines, magic
from odor_pipeline.tables.read import PARQUET, WORKBOOK
from odor_pipeline.tables.table import Table, decimal_mark, is_number, key, number, text

_FIELD = re.compile(r"(?:##([^=]*)=|([A-Za-z][^:]{0,60}):)(.*)")
_PEAK_COUNT = {"numpeaks", "pknumpeak", "npoints"}
_PEAKS_FOLLOW = {"numpeaks", "pkpeak", "peaktable", "xypoints", "xydata"}
_TITLE = ("name", "title", "accession", "compoundname")
_METHOD = (
    "acinstrumenttype",
    "instrumenttype",
    "ionization",
    "ionisation",
    "ionizationmode",
    "spectrumtype",
    "precursortype",
)
_MASSBANK_TAGGED = {"chlink", "acmassspectrometry"}


@dataclass
class Spectrum:
    fields: dict[str, str] = field(default_factory=dict)  # by `key` of the field's name
    peaks: list[tuple[float, float]] = field(default_factory=list)  # m/z, intensity
    problem: str = ""

    @property
    def name(self) -> str:
        return self.first(*_TITLE, *sorted(columns.SAMPLE | columns.IDENTITY))

    def first(self, *names: str) -> str:
        return next((self.fields[name] for name in names if self.fields.get(name)), "")

    def identifiers(self) -> list[str]:
        """What the record says of its molecule, most exact first."""
        names = ["chsmiles", *sorted(columns.STRUCTURE), "chiupac", *sorted(columns.CAS), "chname", "title"]
        return [self.fields[name] for name in [*names, *sorted(columns.NAME)] if self.fields.get(name)]

    def fault(self, must_state_conditions: bool = False) -> str:
        """Why this is not a usable 70 eV electron-ionisation spectrum, if it is not."""
        method = " ".join(filter(None, map(self.fields.get, _METHOD)))
        energy = self.first("ionizationenergy", "ionisationenergy", "collisionenergy")
        volts = re.search(r"\d+(\.\d+)?", energy)
        if "MASS" not in self.fields.get("datatype", "MASS").upper():
            return f"not a mass spectrum ({self.fields['datatype']})"
        if re.search(r"\b(N?CI|ESI|APCI|APPI|FAB|FD|FI|MALDI|MS2)\b|\[\d?M[-+]\w", method.upper()):
            return f"not electron ionisation ({method})"
        if volts and float(volts[0]) != 70:
            return "not taken at 70 eV"
        if must_state_conditions and not volts:
            return "no ionisation energy stated"
        if any(mz <= 0 or intensity < 0 for mz, intensity in self.peaks):
            return self.problem or "a peak is negative"
        return self.problem or ("" if any(intensity for _, intensity in self.peaks) else "no peaks")


def holds_records(path: Path) -> bool:
    """Whether a file is MassBank, MSP or JCAMP-DX text, and not a table."""
    if magic(path).startswith((*WORKBOOK, PARQUET)):
        return False
    found = (_FIELD.match(line.strip()) for line in islice(lines(path), 200))
    return any(key(match[1] or match[2]) in _PEAK_COUNT | _PEAKS_FOLLOW for match in found if match)


def parse_records(text_lines: Iterable[str]) -> Iterator[Spectrum]:
    spectrum, in_peaks = Spectrum(), False
    for line in map(str.strip, text_lines):
        line = line.partition("$$")[0] if line.startswith("$$") or in_peaks else line
        match = _FIELD.match(line)
        name = key(match[1] or match[2]) if match else ""
        if (
            line == "//"
            or name == "end"
            or (match and in_peaks and not line.startswith("##"))
            or (name in _TITLE and name in spectrum.fields)
        ):
            if spectrum.fields and "blocks" not in spectrum.fields:  # JCAMP-DX wraps several spectra in a link block
                yield _checked(spectrum)
            spectrum, in_peaks = Spectrum(), False
        if match and name != "end":
            value = match[3].strip()
            if name in _MASSBANK_TAGGED:
                tag, _, value = value.partition(" ")
                name = key(tag)
            spectrum.fields.setdefault(name, value.partition(";")[0] if name in columns.CAS else value)
            in_peaks = name in _PEAKS_FOLLOW
            if in_peaks and "++" in value:
                spectrum.problem = "a continuous JCAMP-DX spectrum, not a peak table"
        elif in_peaks and line and not line.startswith("#"):
            _add_peaks(spectrum, line)
    if spectrum.fields:
        yield _checked(spectrum)


def _add_peaks(spectrum: Spectrum, line: str) -> None:
    bare = re.sub(r'"[^"]*"', "", line).strip()  # peak annotations
    spaced = bare.replace(";", " ").split()
    # `55,05 100` has a decimal comma, while `55,100 57,999` are pairs.
    commas = "peaktable" not in spectrum.fields and len(spaced) == 2 and _one_peak(spectrum, spaced)
    parts = re.findall(r"[^\s,;:()\[\]{}]+", re.sub(r"(?<=\d),(?=\d)", ".", bare) if commas else bare)
    if "pkpeak" in spectrum.fields:
        parts = parts[:2]  # the third column is the second again, rescaled and rounded
    try:
        values = [number(part) for part in parts]
        spectrum.peaks += zip(values[::2], values[1::2], strict=True)
    except (OdorError, ValueError):
        spectrum.problem = spectrum.problem or f"cannot read the peaks in {line[:40]!r}"


def _one_peak(spectrum: Spectrum, parts: list[str]) -> bool:
    """Whether two words with commas are an m/z and an intensity, judging by the peak before them."""
    if sum(bool(re.search(r"\d,\d", part)) for part in parts) < 2:
        return True
    return any(mz % 1 for mz, _ in spectrum.peaks[-1:]) or parts[0].partition(",")[2].startswith("0")


def _checked(spectrum: Spectrum) -> Spectrum:
    stated = spectrum.first(*sorted(_PEAK_COUNT))
    if stated and stated != str(len(spectrum.peaks)) and not spectrum.problem:
        spectrum.problem = f"states {stated[:20]} peaks but lists {len(spectrum.peaks)}"
    try:
        factor = number(spectrum.fields.get("xfactor", 1))
        spectrum.peaks = [(mz * factor, intensity) for mz, intensity in spectrum.peaks]
    except OdorError as error:
        spectrum.problem = f"XFACTOR: {error}"
    return spectrum


def has_mass_columns(table: Table) -> bool:
    return sum(map(is_number, table.columns)) >= 50


def from_table(table: Table) -> list[Spectrum]:
    """Spectra from rows of m/z and intensity, or from one row each under m/z headings."""
    rows = table.sample(None)
    mz, intensity = table.find(columns.MZ), table.find(columns.INTENSITY)
    if table.columns == ["column_1", "column_2"]:  # no header
        mz, intensity = 0, 1
    masses = [index for index, name in enumerate(table.columns) if is_number(name)]
    if (mz is None or intensity is None) and not masses:
        raise OdorError(f"{table.name} needs columns mz and intensity; it has {', '.join(table.columns)[:200]}")
    about = columns.IDENTITY | columns.SAMPLE | columns.REPLICATE | {"inchikey"}
    labels = {key(name): index for index, name in enumerate(table.columns) if key(name) in about}
    if intensity is not None and "id" in labels and len({text(row.cells[labels["id"]]) for row in rows}) == len(rows):
        del labels["id"]  # it numbers the peaks
    mark = decimal_mark([row.cells[i] for row in rows for i in (*masses, mz, intensity) if i is not None])
    spectra: dict[object, Spectrum] = {}
    fields: dict[str, str] = {}
    first_rows: dict[int, int] = {}
    for row in rows:
        given = {name: normalize("NFC", text(row.cells[index])) for name, index in labels.items()}
        if mz is None or intensity is None:
            spectrum = spectra[row.line] = Spectrum(given)
            pairs = [(table.columns[index], text(row.cells[index]) or 0) for index in masses]
        else:
            fields = given if any(given.values()) else fields  # people name only the first peak of each spectrum
            spectrum = spectra.setdefault(
                tuple(v if k in columns.STRUCTURE else v.casefold() for k, v in fields.items()), Spectrum(fields)
            )
            pairs = [(row.cells[mz], row.cells[intensity])]
        try:
            if row.problem:
                raise OdorError(row.problem)
            spectrum.peaks += [(number(mass, mark), number(height, mark)) for mass, height in pairs]
        except OdorError as error:
            spectrum.problem = spectrum.problem or f"row {row.line}: {error}"
        first_rows.setdefault(id(spectrum), row.line)
    for spectrum in spectra.values():
        if len(spectrum.peaks) == 1 < len(spectra) and not spectrum.problem:  # its own spectrum would lack that peak
            raise OdorError(
                f"{table.name}, row {first_rows[id(spectrum)]}: a spectrum of one peak; is its name mistyped?"
            )
    return list(spectra.values())
