"""A mass spectrum as a file gives it, and whether it is one of 70 eV electron ionisation."""

import re
from dataclasses import dataclass, field

from odor_pipeline.sources import columns

Peak = tuple[float, float]  # m/z, intensity

TITLE = ("name", "title", "accession", "compoundname")
_METHOD = (
    *("acinstrumenttype", "instrumenttype", "sourceinstrument", "ionization", "ionisation", "ionizationmode"),
    *("spectrumtype", "precursortype", "adduct"),
)
_ENERGY = ("ionizationenergy", "ionisationenergy", "collisionenergy")
_DERIVATIVE = ("derivativetype", "derivatizationtype", "derivatisation", "derivatization", "derivative")

_OTHER_METHOD = re.compile(r"\b(N?CI|ESI|APCI|APPI|FAB|FD|FI|MALDI|MS2)\b|\[\d?M[-+]\w")
# In a title or a comment, only what can mean nothing else.
_SAYS_OTHER_METHOD = re.compile(r"\b([NP]?CI|ESI|APCI)\b|(?i:chemical ioni[sz]ation|electrospray)")
_SAYS_ENERGY = re.compile(r"(\d+(?:[.,]\d+)?) ?eV\b", re.IGNORECASE)
_SAYS_DERIVATIVE = re.compile(r"(?<![A-Za-z])(TMS|TBDMS|MEOX|PFBHA)\b|(?i:trimethylsilyl (derivative|ester|ether))")


@dataclass
class Spectrum:
    fields: dict[str, str] = field(default_factory=dict)  # by `key` of the field's name
    peaks: list[Peak] = field(default_factory=list)
    problem: str = ""
    remarks: list[str] = field(default_factory=list)  # free text, which may state the conditions

    @property
    def name(self) -> str:
        return self.first(*TITLE, *sorted(columns.SAMPLE | columns.IDENTITY), "featureid")

    def first(self, *names: str) -> str:
        return next((self.fields[name] for name in names if self.fields.get(name)), "")

    def identifiers(self) -> list[str]:
        """What the record says of its molecule, most exact first."""
        names = ["chsmiles", *sorted(columns.STRUCTURE), "chiupac", *sorted(columns.CAS), "chname", "casname", "title"]
        return [self.fields[name] for name in [*names, *sorted(columns.NAME)] if self.fields.get(name)]

    def fault(self, must_state_conditions: bool = False) -> str:
        """Why this is not a usable 70 eV electron-ionisation spectrum of the molecule itself, if it is not."""
        method = " ".join(filter(None, map(self.fields.get, _METHOD)))
        said = " ; ".join([*self.remarks, *(self.fields.get(name, "") for name in (*TITLE, "recordtitle"))])
        volts = [*re.findall(r"\d+(?:\.\d+)?", self.first(*_ENERGY))[:1], *_SAYS_ENERGY.findall(f"{method} {said}")]
        derivative = self.first(*_DERIVATIVE)
        if "MASS" not in self.fields.get("datatype", "MASS").upper():
            return f"not a mass spectrum ({self.fields['datatype']})"
        if _OTHER_METHOD.search(method.upper()):
            return f"not electron ionisation ({method})"
        if found := _SAYS_OTHER_METHOD.search(said):
            return f"not electron ionisation ({found[0]})"
        if any(float(each.replace(",", ".")) != 70 for each in volts):
            return "not taken at 70 eV"
        if must_state_conditions and not volts:
            return "no ionisation energy stated"
        is_derivative = derivative.lower() not in ("", "none", "no", "n/a", "na") or _SAYS_DERIVATIVE.search(said)
        if is_derivative and "Si" not in self.first("chsmiles", "smiles"):  # unless it is filed under its own structure
            return "the spectrum of a derivative, such as a TMS ether, and not of the molecule itself"
        if any(intensity < 0 or (mz <= 0 < intensity) for mz, intensity in self.peaks):
            return self.problem or "a peak is negative"
        return self.problem or ("" if any(intensity for _, intensity in self.peaks) else "no peaks")
