"""Each published source of ratings and measurements as observations, in the source's own units."""

from io import BytesIO

import pandas as pd

from odor_pipeline import quantities
from odor_pipeline.sources.published import Files

OBSERVATION = {
    "source": "",
    "record": "",
    "input": "",  # the structure, as given
    "quantity": "",  # one of a quantity's columns
    "value": float("nan"),
    "unit": "",
    "concentration": float("nan"),  # the fraction of the liquid that was smelled
    "test": False,  # in the source's own test set
}

_NAMES_2015 = {"INTENSITY/STRENGTH": "intensity", "VALENCE/PLEASANTNESS": "pleasantness"}
_TESTED_INTENSITY_AT = 0.001  # for the leaderboard and test molecules, whatever dilution is listed


def observations(**columns: object) -> pd.DataFrame:
    """Columns that are not given are left blank. A row with no value is no observation."""
    table = pd.DataFrame(OBSERVATION | columns)
    return table.dropna(subset="value").astype({"record": str, "value": float}).fillna({"input": ""})


def dream2015(files: Files) -> pd.DataFrame:
    """Means over the subjects. One who smelled nothing gave an intensity of 0, and no other rating."""
    listed = table_in(files["data/dilution_leaderboard.txt"], "\t").set_index("oID").dilution
    leaderboard = table_in(files["data/LBs2.txt"], "\t").rename(columns={"#oID": "cid"})
    parts = [
        _subjects_means(files["data/TrainSet.txt"]).assign(part="train"),
        leaderboard.assign(dilution=leaderboard.cid.map(listed), part="leaderboard"),
        _subjects_means(files["data/TestSet.txt"]).assign(part="test"),
    ]
    table = pd.concat(parts, ignore_index=True)
    words = table.descriptor.str.strip()
    quantity = words.map(_NAMES_2015).fillna("w_" + words.str.lower().str.replace("/", "_"))
    concentration = 1 / table.dilution.str.extract(r"/([\d,]+)", expand=False).str.replace(",", "").astype(float)
    concentration[(quantity == "intensity") & (table.part != "train")] = _TESTED_INTENSITY_AT
    return observations(
        source="dream2015",
        record=table.cid,
        input=table.cid.map(table_in(files["opc_python/hulab/all_smiles.csv"]).set_index("CID").smiles),
        quantity=quantity,
        value=table.value,
        unit="0 to 100",
        concentration=concentration,
        test=table.part == "test",
    )


def _subjects_means(content: bytes) -> pd.DataFrame:
    table = table_in(content, "\t").rename(columns={"Compound Identifier": "cid", "Dilution": "dilution"})
    means = table.groupby(["cid", "dilution"]).mean(numeric_only=True).loc[:, "INTENSITY/STRENGTH":]
    return means.reset_index().melt(["cid", "dilution"], var_name="descriptor")


def dream2025(files: Files) -> pd.DataFrame:
    """The single molecules. Where the two files overlap they agree, and only the first has intensity."""
    stimuli = table_in(files["data/Task1/TASK1_Stimulus_definition.csv"])
    first = table_in(files["Task2/Data/Task2_single_RATA.csv"])
    second = table_in(files["data/Task1/TASK1_training_All.csv"]).merge(stimuli, on="stimulus")
    singles = pd.concat([first, second]).drop_duplicates("stimulus")
    table = dream2025_ratings(singles, ["stimulus", "molecule", "dilution"])
    return observations(
        source="dream2025",
        record=table.stimulus,
        input=table.molecule.map(table_in(files["Task2/Data/CID.csv"]).set_index("molecule").SMILES),
        quantity=table.quantity,
        value=table.value,
        unit=table.unit,
        concentration=table.dilution,
    )


def dream2025_ratings(wide: pd.DataFrame, about: list[str]) -> pd.DataFrame:
    """A row for each rating, with its `quantity`, `value` and `unit` beside the columns `about` its stimulus."""
    table = wide.melt(about, list(wide.loc[:, "Intensity":"Metallic"]))
    words = table.variable.str.lower().str.replace(".", "_")
    is_word = ~words.isin(["intensity", "pleasantness"])
    return table.assign(
        quantity=words.mask(is_word, "r_" + words), unit=is_word.map({True: "0 to 5", False: "0 to 10"})
    )


def physprop(files: Files) -> pd.DataFrame:
    table = table_in(files["desalted_VP.csv"])
    found = _of("physprop", quantities.VAPOR_PRESSURE, table.SMILES, table.LogVP)
    return found.assign(test=table.Tr_1_Tst_0 == 0)


def li(files: Files) -> pd.DataFrame:
    table = table_in(files["threshold_data.csv"])
    return _of("li", quantities.THRESHOLD_WATER, table.SMILES, table.threshold, "mg/L")


def abraham(files: Files) -> pd.DataFrame:
    table = _with_molecules(files)
    return _of("abraham", quantities.THRESHOLD_AIR, table.IsomericSMILES, -table["Log (1/ODT)"])


def mayhew(files: Files) -> pd.DataFrame:
    """Only its odor classes. Its vapor pressures mostly repeat PHYSPROP's, and some are far out."""
    table = table_in(files["behavior_1.csv"])
    return _of("mayhew", quantities.ODOROUS, table.Stimulus, table["odor.class"].map({"Odor": 1, "Odorless": 0}))


def wakayama(files: Files) -> pd.DataFrame:
    table = _with_molecules(files)
    ceilings = _of("wakayama", quantities.DOSE_CEILING, table.IsomericSMILES, table.I_max)
    return pd.concat([ceilings, _of("wakayama", quantities.DOSE_MIDPOINT, table.IsomericSMILES, table.C)])


def substantivity(files: Files) -> pd.DataFrame:
    """GoodScents' hours on a smelling strip. It repeats them on each of a material's descriptions."""
    hours, percent = "Substantivity (Hours)", "Substantivity Concentration %"
    table = (
        table_in(files["data_rw_odor.csv"])
        .drop_duplicates(["TGSC ID", hours, percent])
        .merge(table_in(files["stimuli.csv"])[["TGSC ID", "CID"]].drop_duplicates(), on="TGSC ID", how="left")
        .merge(table_in(files["molecules.csv"]), on="CID", how="left")
        .set_index("TGSC ID")
    )
    return observations(
        source="goodscents",
        record=table.index,
        input=table.IsomericSMILES,
        quantity=quantities.SUBSTANTIVITY.name,
        value=table[hours],
        unit="h",
        concentration=table[percent] / 100,
    )


def _of(
    source: str, quantity: quantities.Quantity, structures: pd.Series, values: pd.Series, unit: str = ""
) -> pd.DataFrame:
    return observations(
        source=source,
        record=structures.index,
        input=structures,
        quantity=quantity.name,
        value=values,
        unit=unit or quantity.unit,
    )


def _with_molecules(files: Files) -> pd.DataFrame:
    """Pyrfume's two tables, by PubChem CID."""
    molecules = table_in(files["molecules.csv"]).set_index("CID")
    return table_in(files["behavior.csv"]).set_index("Stimulus").join(molecules)


def table_in(content: bytes, separator: str = ",") -> pd.DataFrame:
    return pd.read_csv(BytesIO(content), sep=separator)
