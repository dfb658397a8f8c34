"""What is said of a result in the web UI and at the terminal."""

import json
from dataclasses import dataclass, field

Figures = dict[str, int | float | str | None]


@dataclass
class Summary:
    figures: Figures = field(default_factory=dict)
    note: str = ""
    faults: dict[str, str] = field(default_factory=dict)  # what is wrong, by the name of each check that fails

    def to_json(self) -> str:
        return json.dumps({**self.figures, "note": self.note, "faults": self.faults})

    @classmethod
    def from_json(cls, written: str) -> Summary:
        figures = json.loads(written)
        note, faults = figures.pop("note", ""), figures.pop("faults", {})
        return cls(figures, note, faults)
