"""The sensor arrays that have measurements."""

from dataclasses import dataclass

from odor_pipeline.warehouse.store import Warehouse


@dataclass(frozen=True)
class Instrument:
    name: str
    channels: list[str]
    labelled: int  # compounds that have both a measurement and odor labels


def instruments(warehouse: Warehouse) -> list[Instrument]:
    rows = warehouse.rows(
        "SELECT instrument AS name, any_value(channels) AS channels, count(DISTINCT labelled_as) AS labelled "
        "FROM qcm_vectors GROUP BY instrument ORDER BY instrument"
    )
    return [Instrument(**row) for row in rows]
