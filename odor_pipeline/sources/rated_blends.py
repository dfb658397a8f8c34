"""The published blends: their ingredients, and their ratings or distances."""

from io import BytesIO

import numpy as np
import pandas as pd

from odor_pipeline.sources.observed import dream2025_ratings, table_in
from odor_pipeline.sources.published import Files

POMMIX_FOLDS = 5


def dream2025(files: Files) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Ingredients and ratings. Its leaderboard is the test set; its dilutions are each ingredient's own."""
    training = table_in(files["Task2/Data/TASK2_Train_mixture_Dataset.csv"])
    leaderboard = table_in(files["Task2/Data/TASK2_Leaderboard_ActualValue.csv"])
    blends = pd.concat([training.assign(test=False), leaderboard.assign(test=True)])
    ratings = dream2025_ratings(blends, ["stimulus", "test"]).dropna(subset="value")

    stimuli = table_in(files["Task2/Data/TASK2_Stimulus_definition.csv"]).set_index("id").components
    listed = stimuli[blends.stimulus].str.split(";").explode().astype(int)
    components = table_in(files["Task2/Data/TASK2_Components_definition.csv"]).set_index("id").loc[listed]
    structures = components.molecule.map(table_in(files["Task2/Data/CID.csv"]).set_index("molecule").SMILES)
    ingredients = pd.DataFrame(
        {
            "blend": listed.index,
            "input": structures.fillna("").to_numpy(),
            "concentration": components.dilution.to_numpy(),
        }
    )
    return ingredients.assign(source="dream2025"), ratings.assign(source="dream2025", blend=ratings.stimulus)


def pommix(files: Files) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Ingredients, which were made equally intense, and pairs."""
    table = table_in(files["mixture_smi_definitions_clean.csv"])
    table["blend"] = _named(table.Dataset, table["Mixture Label"])
    ingredients = table.melt("blend", list(table.filter(regex="^smi_")), value_name="input").dropna()

    table = table_in(files["mixtures_combined.csv"])
    fold = np.empty(len(table), int)
    for number in range(POMMIX_FOLDS):
        fold[np.load(BytesIO(files[f"splits/random_cv{number}.npz"]))["testing"]] = number
    pairs = pd.DataFrame(
        {
            "blend": _named(table.Dataset, table["Mixture 1"]),
            "against": _named(table.Dataset, table["Mixture 2"]),
            "distance": table["Experimental Values"],
            "fold": fold,
        }
    )
    return ingredients.assign(source="pommix", concentration=np.nan), pairs.assign(source="pommix")


def _named(study: pd.Series, number: pd.Series) -> pd.Series:
    return study + " #" + number.astype(int).astype(str)
