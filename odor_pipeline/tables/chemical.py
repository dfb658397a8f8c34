"""SMILES files and SDF as tables."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from rdkit import Chem, rdBase

from odor_pipeline.errors import OdorError
from odor_pipeline.tables.cages import refuse_cage
from odor_pipeline.tables.files import lines
from odor_pipeline.tables.layout import fitted, unique_names
from odor_pipeline.tables.table import Row, Table, key

MAX_MOLFILE_LINES = 3000  # twice what the largest allowed molecule takes with its hydrogens; RDKit is slow on far more

# A structure, with its CXSMILES extension if it has one; then what parts it from the rest of the line.
_SMI_LINE = re.compile(r'"?(InChI=\S+|[^\s,;"]*(?: \|[^|]*\|)?)"?[ ]*([\t,;]?)(.*)', re.DOTALL)


def smi(path: Path) -> Table:
    """Structures come first. Without a header, what follows them after a space is one name."""

    def parts() -> Iterator[tuple[int, str, str, str]]:
        for number, line in enumerate(lines(path), 1):
            if line.strip() and not line.lstrip().startswith("#") and (found := _SMI_LINE.match(line.strip())):
                yield number, found[1], found[2], found[3]

    def cells(separator: str, rest: str, count: int) -> list[str]:
        if separator == "\t":
            return rest.split("\t")
        return next(csv.reader([rest], delimiter=separator), []) if separator else rest.split(maxsplit=count - 1)

    _, first, separator, rest = next(parts(), (0, "", "", ""))
    if "smiles" in key(first):
        names = unique_names([first, *cells(separator, rest, 0)])
    else:
        width = len(cells(separator, rest, 1))
        names = unique_names(["smiles", "name", *[""] * (width - 1)])
    rows = (
        fitted(Row(number, [smiles, *cells(between, rest, len(names) - 1)]), len(names), between or " ")
        for number, smiles, between, rest in parts()
        if "smiles" not in key(smiles)
    )
    return Table(path.name, names, rows, structure=names[0])


def sdf(path: Path) -> Table:
    def blocks() -> Iterator[tuple[int, list[str]]]:
        block: list[str] = []
        number = 0
        for number, line in enumerate(lines(path), 1):
            if line.startswith("$$$$"):
                yield number - len(block), block
                block = []
            else:
                block.append(line.rstrip())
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
            try:
                smiles, problem = _molfile(block), ""
            except OdorError as error:
                smiles, problem = None, str(error)
            yield Row(line, [block[0] if block else None, smiles, *map(fields(block).get, tags)], problem)

    return Table(path.name, [title, structure, *tags], rows(), structure=structure)


def _molfile(block: list[str]) -> str:
    """A record's SMILES."""
    length = next((number for number, line in enumerate(block) if line.startswith("M  END")), len(block))
    if length > MAX_MOLFILE_LINES:
        raise OdorError(f"a molfile of {length:,} lines, over the limit of {MAX_MOLFILE_LINES:,}")
    header, table = block[:3], filter(None, block[3 : length + 1])  # only the header may have empty lines
    molfile = "\n".join([*header, *table, ""])
    with rdBase.BlockLogs():
        refuse_cage(Chem.MolFromMolBlock(molfile, sanitize=False))
        molecule = Chem.MolFromMolBlock(molfile)
    if not molecule:
        raise OdorError("not a valid molfile record")
    for atom in molecule.GetAtoms() if "\nA  " in molfile else ():
        if atom.HasProp("molFileAlias") and (label := atom.GetProp("molFileAlias").strip()) != atom.GetSymbol():
            raise OdorError(f"an atom is only a label, {label!r}; expand the labels in the drawing program")
    return str(Chem.MolToSmiles(molecule))
