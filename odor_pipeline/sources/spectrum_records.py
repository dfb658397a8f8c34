"""Mass spectra from MassBank records, MSP, MGF and JCAMP-DX.

These formats are all named fields followed by a peak list, so one parser reads them. matchms merges an MSP record into
the next when its peak count is wrong, and jcamp passes over lines that it cannot read, so neither is used.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise
from pathlib import Path

from odor_pipeline.errors import OdorError
from odor_pipeline.sources import columns
from odor_pipeline.sources.spectra import TITLE, Peak, Spectrum
from odor_pipeline.tables.files import lines, magic
from odor_pipeline.tables.read import PARQUET, WORKBOOK
from odor_pipeline.tables.table import key, number

# `##NAME= value` in JCAMP-DX, `NAME=value` in MGF, and `Name: value` in the others.
_FIELD = re.compile(r"(?:##([^=]*)=|([A-Za-z]\w*)=|([A-Za-z][^:]{0,60}):)(.*)")
_QUOTED_FIELD = re.compile(r'"([^"=]+)=([^"]*)"')  # as MoNA writes them in a comment
_PEAK_COUNT = {"numpeaks", "pknumpeak", "npoints"}
_PEAKS_FOLLOW = {"numpeaks", "pkpeak", "peaktable", "xypoints", "xydata", "datatable"}
_MASSBANK_TAGGED = {"chlink", "acmassspectrometry", "msfocusedion"}
_COMMENTS = {"comment", "comments", "notes", ""}


def holds_records(path: Path) -> bool:
    """Whether a file is in one of these formats, and not a table."""
    if magic(path).startswith((*WORKBOOK, PARQUET)):
        return False
    head = [line.strip() for line in islice(lines(path), 200)]
    return "BEGIN IONS" in head or any(_field(line)[0] in _PEAK_COUNT | _PEAKS_FOLLOW for line in head)


def parse_records(text_lines: Iterable[str]) -> Iterator[Spectrum]:
    spectrum, peak_lines = Spectrum(), list[str]()
    in_peaks = is_mgf = False
    for whole in text_lines:
        line, _, remark = (part.strip() for part in whole.partition("$$"))
        name, value = _field(line)
        ends = line in ("//", "END IONS") or name == "end"
        follows_peaks = name is not None and in_peaks and not line.startswith("##")
        if ends or follows_peaks or line == "BEGIN IONS" or (name in TITLE and name in spectrum.fields):
            # JCAMP-DX wraps several spectra in a link block, and MGF may have settings above its first.
            if (spectrum.fields or peak_lines) and "blocks" not in spectrum.fields and line != "BEGIN IONS":
                yield _with_peaks(spectrum, peak_lines)
            spectrum, peak_lines, in_peaks, is_mgf = Spectrum(), [], False, line == "BEGIN IONS"
        spectrum.remarks.append(remark)
        if ends or line == "BEGIN IONS":
            continue
        if name is not None:
            _add_field(spectrum, name, value)
            in_peaks = name in _PEAKS_FOLLOW and not is_mgf
        elif (in_peaks or is_mgf) and line and not line.startswith("#"):
            peak_lines.append(line)
    if spectrum.fields or peak_lines:
        yield _with_peaks(spectrum, peak_lines)


def _field(line: str) -> tuple[str | None, str]:
    found = _FIELD.match(line)
    return (key(found[1] or found[2] or found[3]), found[4].strip()) if found else (None, "")


def _add_field(spectrum: Spectrum, name: str, value: str) -> None:
    if name in _COMMENTS:
        for inner, content in _QUOTED_FIELD.findall(value):
            spectrum.fields.setdefault(key(inner), content)
        spectrum.remarks.append(_QUOTED_FIELD.sub("", value))
        return
    if name in _MASSBANK_TAGGED:
        tag, _, value = value.partition(" ")
        name = key(tag)
    if name == "ntuples":
        spectrum.problem = "JCAMP-DX's NTUPLES form, of several scans, is not read; export each as a peak table"
    if name in _PEAKS_FOLLOW and "++" in value:
        spectrum.problem = "a continuous JCAMP-DX spectrum, not a peak table"
    spectrum.fields[name] = value.partition(";")[0] if name in columns.CAS else spectrum.fields.get(name) or value


def _with_peaks(spectrum: Spectrum, peak_lines: list[str]) -> Spectrum:
    bare = [re.sub(r'"[^"]*"', "", line).strip() for line in peak_lines]  # less the peaks' annotations
    if "pkpeak" in spectrum.fields:
        bare = [" ".join(line.split()[:2]) for line in bare]  # the third column is the second again, rescaled
    stated = spectrum.first(*sorted(_PEAK_COUNT))
    try:
        peaks, factor = _peaks(bare, stated), number(spectrum.fields.get("xfactor", 1))
        if stated and stated != str(len(peaks)):
            raise OdorError(f"states {stated[:20]} peaks but lists {len(peaks)}")
        spectrum.peaks = [(mz * factor, intensity) for mz, intensity in peaks]
    except OdorError as error:
        spectrum.problem = spectrum.problem or str(error)
    return spectrum


def _peaks(peak_lines: list[str], stated: str) -> list[Peak]:
    """`55,100 57,999` are two peaks, and `55,05 99,9` is one, with decimal commas. The whole list tells which."""
    words = [line.replace(";", " ").split() for line in peak_lines]
    if not (all(len(each) == 2 for each in words) and any(re.search(r"\d,\d", line) for line in peak_lines)):
        return _pairs(peak_lines)
    with_decimals = _pairs([re.sub(r"(?<=\d),(?=\d)", ".", line) for line in peak_lines])
    if not all(re.search(r"\d,\d", word) for each in words for word in each) or stated == str(len(with_decimals)):
        return with_decimals
    separated = _pairs(peak_lines)
    if stated or _rises(separated):
        return separated
    if _rises(with_decimals):
        return with_decimals
    raise OdorError("its commas could be decimal commas or could part m/z from intensity; save it with decimal points")


def _pairs(peak_lines: list[str]) -> list[Peak]:
    peaks: list[Peak] = []
    for line in peak_lines:
        try:
            values = [number(part) for part in re.findall(r"[^\s,;:()\[\]{}]+", line)]
            peaks += zip(values[::2], values[1::2], strict=True)
        except (OdorError, ValueError) as error:
            raise OdorError(f"cannot read the peaks in {line[:40]!r}") from error
    return peaks


def _rises(peaks: list[Peak]) -> bool:
    return all(before[0] < after[0] for before, after in pairwise(peaks))
