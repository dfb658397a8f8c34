"""Refuse a structure with so many rings that finding them, or walking its paths, would take minutes."""

from typing import Any

from odor_pipeline.errors import OdorError

MAX_RINGS = 40  # a buckyball has 31
MAX_CROWDED_ATOMS = 3  # with over four neighbours


def refuse_cage(unsanitised: Any) -> None:
    if unsanitised is None:
        return
    rings = unsanitised.GetNumBonds() - unsanitised.GetNumAtoms() + 1
    if rings > MAX_RINGS:
        raise OdorError(f"a cage of {rings} rings, over the limit of {MAX_RINGS}")
    if rings > 6 and sum(atom.GetDegree() > 4 for atom in unsanitised.GetAtoms()) > MAX_CROWDED_ATOMS:
        raise OdorError(f"a cage in which more than {MAX_CROWDED_ATOMS} atoms have over four neighbours")
