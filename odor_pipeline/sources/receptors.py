"""Two insects' arrays of olfactory receptors, as sensor arrays."""

from io import BytesIO

import pandas as pd

from odor_pipeline.sources.published import Files

TABLES = {"fly": "k_Hallem_and_Carlson/data.csv", "mosquito": "i_Carey_et_al/data.csv"}


def responses(files: Files) -> pd.DataFrame:
    """A row for each insect and odorant. A response is the change in a neuron's spikes a second."""
    rows = []
    for insect, file in TABLES.items():
        table = pd.read_csv(BytesIO(files[file]), index_col="smiles")
        names = table.columns.str.removeprefix("regression_").tolist()
        for line, (smiles, vector) in enumerate(zip(table.index, table.to_numpy(float)), 2):
            rows.append(("receptors", f"{insect}, row {line}", insect, smiles, names, vector))
    return pd.DataFrame(rows, columns=["source", "record", "insect", "input", "receptors", "vector"])
