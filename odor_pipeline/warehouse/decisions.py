"""The log of which models have been served, and which refused."""

import json
from dataclasses import astuple, dataclass

from odor_pipeline.warehouse.store import Warehouse

# The inputs whose models are judged, and the experiment that each follows by default. A QCM model is not judged: its
# measurements are all the user's, so there is nothing fixed to score it on.
JUDGED = {"structure": "predictor-curated", "spectrum": "predictor-spectra"}

PROMOTED, REFUSED, CHOSEN, ROLLED_BACK = "promoted", "refused", "chosen", "rolled back"
SET_ASIDE, ACCEPTED = "set aside", "accepted"  # of an inbox file

File = tuple[str, str]  # a name, and the SHA-256 of its content
Files = dict[str, str]


@dataclass(frozen=True)
class Decision:
    decision: str
    experiment: str
    model_version: str
    score: float
    best_before: float | None
    basis: str  # scores compare only where this, a hash of the labels that they were scored on, is the same
    files: Files  # the inbox's files of labels, or of spectra, that it was trained with
    reason: str
    newest: str  # the experiment's current version then, which differs if the user went back to an older one

    @property
    def input(self) -> str:
        return "spectrum" if self.experiment == JUDGED["spectrum"] else "structure"


def record(warehouse: Warehouse, decision: Decision | None, mark: str, files: Files) -> None:
    """Log a decision on a model, and mark inbox files as set aside or accepted, in one transaction."""
    rows: list[tuple[str, list[object]]] = [("inbox_decisions", [mark, *file]) for file in sorted(files.items())]
    if decision:
        values = [json.dumps(value) if isinstance(value, dict) else value for value in astuple(decision)]
        rows.insert(0, ("promotions", values))
    warehouse.log(rows)


def files_marked(warehouse: Warehouse, mark: str) -> set[File]:
    return {(row["file"], row["digest"]) for row in warehouse.rows("FROM inbox_decisions") if row["decision"] == mark}


def still_set_aside(warehouse: Warehouse) -> Files:
    """The files that are set aside, and were in the inbox when it was last read."""
    rows = warehouse.rows(f"FROM inbox_files JOIN inbox_decisions USING (file, digest) WHERE decision = '{SET_ASIDE}'")
    return dict(sorted((row["file"], row["digest"]) for row in rows))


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


def served_versions(warehouse: Warehouse, count: int = 1) -> set[str]:
    """Each judged input's served model and, up to `count` in all, those before it."""
    return {each.model_version for kind in JUDGED for each in served_stack(decisions(warehouse, kind))[-count:]}
