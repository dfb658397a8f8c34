"""Each published label source as records: one row per entry, as the source wrote it."""

from ast import literal_eval
from io import BytesIO
from pathlib import Path

import pandas as pd

Files = dict[str, bytes]

CATALOGUES = ("goodscents", "leffingwell", "arctander", "openpom")
LABEL_ASSETS = tuple(f"raw_{name}" for name in CATALOGUES)

RECORD = {
    "source": "",
    "record": "",
    "input": "",  # the structure, as given
    "name": "",
    "aliases": [],  # other names and CAS numbers
    "terms": [],
    "description": "",  # free text
    "strength": "",
    "substantivity": float("nan"),  # hours
    "test": False,  # in the source's own test set
}


def records(**columns: object) -> pd.DataFrame:
    """A table of records; columns that are not given are left blank."""
    given = pd.DataFrame(columns).reset_index(drop=True)
    blank = {name: [value] * len(given) for name, value in RECORD.items() if name not in given}
    return given.assign(**blank)[list(RECORD)]


def goodscents(files: Files) -> pd.DataFrame:
    notes = _csv(files["data_rw_odor.csv"]).groupby("TGSC ID")
    hours = "Substantivity (Hours)"
    details = notes.agg({"Description": " ".join, "Strength": _first, hours: _first})
    table = (
        _csv(files["behavior.csv"])
        .merge(_csv(files["stimuli.csv"]), on="Stimulus", how="left")
        .merge(_csv(files["molecules.csv"]), on="CID", how="left")
        .join(details, on="TGSC ID")
        .fillna("")
    )
    table["cas"] = table.Stimulus.str.extract(r"^(\d+-\d\d-\d)", expand=False).fillna("")
    return records(
        source="goodscents",
        record=table.Stimulus,
        input=table.IsomericSMILES,
        name=table["name"],
        aliases=_lists(table, "IUPACName", "cas"),
        terms=table.Descriptors.map(_split),
        description=table.Description,
        strength=table.Strength,
        substantivity=pd.to_numeric(table[hours], errors="coerce"),
    )


def leffingwell(files: Files) -> pd.DataFrame:
    """Pyrfume's form of the data as `leffingwell`, and Google's benchmark table as `leffingwell_table`."""
    table = _csv(files["behavior_sparse.csv"]).merge(_csv(files["stimuli.csv"]), on="Stimulus", how="left").fillna("")
    benchmark = _csv(files["leffingwell_data.csv"])
    pyrfume = records(
        source="leffingwell",
        record=table.Stimulus,
        input=table.IsomericSMILES,
        name=table["name"],
        aliases=_lists(table, "IUPACName", "cas"),
        terms=table.Labels.map(literal_eval),
        description=table["Raw Labels"],
    )
    google = records(
        source="leffingwell_table",
        record=benchmark.index.astype(str),
        input=benchmark.smiles,
        name=benchmark.chemical_name,
        aliases=_lists(benchmark, "cas"),
        terms=benchmark.odor_labels_filtered.map(literal_eval),
        test=benchmark["labels_train/test"].astype(float) == 0,
    )
    return pd.concat([pyrfume, google], ignore_index=True)


def arctander(files: Files) -> pd.DataFrame:
    texts = _csv(files["arctander.csv"]).set_index("ArctanderNum").Description
    table = (
        _csv(files["behavior_1_sparse.csv"])
        .merge(_csv(files["stimuli.csv"]), on="Stimulus", how="left")
        .merge(_csv(files["molecules.csv"]), left_on="new_CID", right_on="CID", how="left")
        .join(texts, on="Stimulus")
        .fillna("")
    )
    return records(
        source="arctander",
        record=table.Stimulus,
        input=table.IsomericSMILES,
        name=table["name"],
        aliases=_lists(table, "IUPACName", "ChemicalName", "CAS"),
        terms=table.Labels.map(_split),
        description=table.Description,
    )


def openpom(files: Files) -> pd.DataFrame:
    table = _csv(*files.values())
    flags = table.iloc[:, 2:] == "1"
    terms = [list(flags.columns[row]) for row in flags.to_numpy()]
    return records(source="openpom", record=table.index.astype(str), input=table.nonStereoSMILES, terms=terms)


def starter() -> pd.DataFrame:
    """The embedded set. Its structures and descriptors are model-labelled, from general knowledge."""
    table = pd.read_csv(Path(__file__).with_name("starter.csv"), sep="|", comment="%", keep_default_na=False)
    return records(
        source="starter",
        record=table["name"],
        input=table.smiles,
        name=table["name"],
        aliases=_lists(table, "cas"),
        terms=table.descriptors.str.split(),
        description=table.descriptors,
    )


def _csv(content: bytes) -> pd.DataFrame:
    return pd.read_csv(BytesIO(content), dtype=str, keep_default_na=False)


def _split(terms: str) -> list[str]:
    return terms.split(";") if terms else []


def _first(values: pd.Series) -> str:
    return next(filter(None, values), "")


def _lists(table: pd.DataFrame, *columns: str) -> list[list[str]]:
    return [list(filter(None, row)) for row in zip(*(table[column] for column in columns))]
