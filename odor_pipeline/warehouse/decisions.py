"""The log of which models have been served, and which refused."""

import json
from dataclasses import astuple, dataclass, field

from odor_pipeline.warehouse.store import Warehouse

# The models that are judged, and the experiment that each follows by default. A QCM model has only to beat chance,
# and is not in the log.
JUDGED = {
    "structure": "predictor-curated",
    "spectrum": "predictor-spectra",
    "perception": "perception-served",
    "blend": "blend-served",
}
PARTS = ("perception", "blend")  # these are served in the structure model's file, each on top of the one before

PROMOTED, REFUSED, CHOSEN, ROLLED_BACK = "promoted", "refused", "chosen", "rolled back"
SET_ASIDE, ACCEPTED = "set aside", "accepted"  # of an inbox file

Files = dict[str, str]  # name to SHA-256


@dataclass(frozen=True)
class Decision:
    decision: str
    experiment: str
    model_version: str
    score: float
    best_before: float | None
    basis: str  # scores compare only where this, a hash of the labels that they were scored on, is the same
    files: Files  # the inbox's files of labels, spectra or ratings that it was trained with
    reason: str
    newest: str  # the experiment's current version then, which differs if the user went back to an older one

    @property
    def input(self) -> str:
        return judged_as(self.experiment)


def judged_as(experiment: str) -> str:
    """Only the structure model can follow another experiment than its own."""
    return next((kind for kind, name in JUDGED.items() if name == experiment), "structure")


def record(warehouse: Warehouse, decision: Decision | None, marked: dict[str, Files]) -> None:
    """Log a decision on a model, and mark inbox files as set aside or accepted, in one transaction."""
    rows: list[tuple[str, list[object]]] = []
    for mark, files in marked.items():
        rows += [("inbox_decisions", [mark, *file]) for file in files.items()]
    if decision:
        values = [json.dumps(value) if isinstance(value, dict) else value for value in astuple(decision)]
        rows.append(("promotions", values))
    warehouse.log(rows)


@dataclass(frozen=True)
class Marks:
    """What has been decided of inbox files, by digest."""

    set_aside: dict[str, str] = field(default_factory=dict)  # with the name that each had then
    accepted: set[str] = field(default_factory=set)
    newly_accepted: set[str] = field(default_factory=set)  # since a model was last put into service


def marks_on_files(warehouse: Warehouse) -> Marks:
    last_served = f"SELECT coalesce(max(turn), 0) FROM promotions WHERE decision != '{REFUSED}'"
    rows = warehouse.rows(f"SELECT *, turn > ({last_served}) AS is_new FROM inbox_decisions")
    accepted = [row for row in rows if row["decision"] == ACCEPTED]
    return Marks(
        {row["digest"]: row["file"] for row in rows if row["decision"] == SET_ASIDE},
        {row["digest"] for row in accepted},
        {row["digest"] for row in accepted if row["is_new"]},
    )


def still_set_aside(warehouse: Warehouse) -> Files:
    """The files that are set aside, under the names that they had when the inbox was last read."""
    aside = marks_on_files(warehouse).set_aside
    return {row["file"]: row["digest"] for row in warehouse.rows("FROM inbox_files") if row["digest"] in aside}


def decisions(warehouse: Warehouse, kind: str = "structure") -> list[Decision]:
    """The decisions on the models of one input, oldest first."""
    rows = warehouse.rows("SELECT * EXCLUDE (turn, decided_at) FROM promotions ORDER BY turn")
    log = [Decision(**row | {"files": json.loads(row["files"])}) for row in rows]
    return [each for each in log if each.input == kind]


def served_stack(log: list[Decision]) -> list[Decision]:
    """The served model last, and before it those that rollbacks would return to."""
    stack: list[Decision] = []
    for each in log:
        versions = [earlier.model_version for earlier in stack]
        if each.decision == ROLLED_BACK and each.model_version in versions:
            stack = stack[: versions.index(each.model_version)]
        if each.decision != REFUSED:
            stack = [*(earlier for earlier in stack if earlier.model_version != each.model_version), each]
    return stack


def served_version(warehouse: Warehouse, kind: str) -> str:
    """Nothing if no model of that kind has been served."""
    stack = served_stack(decisions(warehouse, kind))
    return stack[-1].model_version if stack else ""


def served_versions(warehouse: Warehouse, count: int = 1) -> set[str]:
    """Each input's served model and, if it is judged, those before it, up to `count` in all."""
    qcm = {row["model_version"] for row in warehouse.rows("FROM served WHERE input LIKE 'qcm-%'")}
    return qcm | {each.model_version for kind in JUDGED for each in served_stack(decisions(warehouse, kind))[-count:]}
