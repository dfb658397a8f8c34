"""SMILES files and SDF as tables."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rdkit import Chem, rdBase

from odor_pipeline.tables.files import lines
from odor_pipeline.tables.layout import unique_names
from odor_pipeline.tables.table import Row, Table, key

MAX_MOLFILE_LINES = 3000  # twice what the largest allowed molecule takes with its hydrogens; RDKit is slow on far more


def smi(path: Path) -> Table:
    def rows() -> Iterator[Row]:
        for number, line in enumerate(lines(path), 1):
            cells = line.strip().split(maxsplit=1)
            if cells and not cells[0].startswith("#") and "smiles" not in key(cells[0]):
                yield Row(number, [*cells, None][:2])

    return Table(path.name, ["smiles", "name"], rows(), structure="smiles")


def sdf(path: Path) -> Table:
    def blocks() -> Iterator[tuple[int, list[str]]]:
        block: list[str] = []
        number = 0
        for number, line in enumerate(lines(path), 1):
            if line.startswith("$$$$"):
                yield number - len(block), block
                block = []
            else:
                block.append(line.rstrip("\r\n"))
        if any(block):
            yield number - len(block) + 1, block

    def fields(block: list[str]) -> dict[str, str]:
        """The data items, read apart from the structure so that a bad structure keeps them."""
        found, name = defaultdict(list), ""
        for line in block:
            if line.startswith(">") and "<" in line:
                name = line.partition("<")[2].partition(">")[0]
            elif name and line:
                found[name].append(line)
            else:
                name = ""
        return {name: "\n".join(values) for name, values in found.items()}

    tags = list({tag: None for _, block in blocks() for tag in fields(block)})
    *_, title, structure = unique_names([*tags, "title", "structure"])

    def rows() -> Iterator[Row]:
        for line, block in blocks():
            smiles, problem = _molfile(block)
            yield Row(line, [block[0] if block else None, smiles, *map(fields(block).get, tags)], problem)

    return Table(path.name, [title, structure, *tags], rows(), structure=structure)


def _molfile(block: list[str]) -> tuple[str | None, str]:
    """A record's SMILES, or why it has none."""
    length = next((number for number, line in enumerate(block) if line.startswith("M  END")), len(block))
    if length > MAX_MOLFILE_LINES:
        return None, f"a molfile of {length:,} lines, over the limit of {MAX_MOLFILE_LINES:,}"
    with rdBase.BlockLogs():
        molecule = Chem.MolFromMolBlock("\n".join([*block, ""]))
    return (Chem.MolToSmiles(molecule), "") if molecule else (None, "not a valid molfile record")
