"""Experiments on the user's own files, and homes that leave published sources out."""

import numpy as np
import pandas as pd
import pytest

from odor_pipeline.curation.structures import canonical
from odor_pipeline.models.packing import from_array
from odor_pipeline.serving.model_file import ModelFile
from odor_pipeline.sources import published
from odor_pipeline_tests.support import SMALL_MODEL, STUDENT, UNREACHABLE

# Made up: no catalogue has a cyclobutyl ether.
ENDS = {"OC(=O)C": "fruity", "SC": "sulfurous", "N": "fishy", "O": "floral"}
OWN = pd.DataFrame(
    [(f"C1CCC1O{'C' * length}{end}", odor, length) for length in range(2, 22) for end, odor in ENDS.items()],
    columns=["smiles", "odor", "length"],
)
FOREST = "members: [{family: forest, trees: 10, feature_share: 1}], folds: 3"


def test_own_data_sets_and_features_are_versioned_inputs_that_leave_the_served_model_alone(odor):
    table = published.starter().assign(odor=lambda rows: rows.terms.str.join(";"))[["input", "odor"]]
    table = pd.concat([pd.DataFrame({"input": ["C1C"], "odor": "rose"}), table]).rename(columns={"input": "smiles"})
    odor.write("own/labels.csv", table.to_csv(index=False))
    rng = np.random.default_rng(0)
    planted = table.odor.str.get_dummies(";").to_numpy()
    np.save(odor.root / "own/planted.npy", planted + rng.normal(0, 0.1, planted.shape))
    noise = pd.DataFrame(rng.random((200, 3))).add_prefix("x").assign(smiles=table.smiles[:200].to_numpy())
    odor.write("own/noise.csv", noise.to_csv(index=False))
    for name in ("planted.npy", "noise.csv", "absent.csv"):
        settings = f"{{dataset: own/labels.csv, features: [own/{name}], {FOREST}}}"
        odor.write(f"experiments/own-{name.partition('.')[0]}.yaml", settings)
    served = odor.served()
    assert "1 of 3 failed: own-absent: own/absent.csv: there is no file" in odor("backfill", "own-*", ok=False).stderr

    paired = odor.table("diff", "own-noise", "own-planted").iloc[0]
    assert paired[["kind", "item", "change", "molecules"]].tolist() == ["paired", "macro_auroc", "better", "199"]
    assert float(paired.old) < 0.6 < 0.8 < float(paired.new)
    assert {"own_datasets[own/labels.csv]", "own_features[own/noise.csv]"} < set(odor.table("trace", "own-noise").asset)
    assert "cannot predict from a structure" in odor("predict", "C", "--model", "own-noise", ok=False).stderr
    assert "not for serving" in odor("serve", "own-noise", ok=False).stderr

    odor.write("own/noise.csv", noise[:150].to_csv(index=False))
    odor("run")
    states = odor.table("experiments").set_index("experiment").state
    assert states[["own-noise", "own-planted"]].tolist() == ["stale", "up to date"]
    assert odor.served() == served


def texts_in(model):
    """All the JSON in a model file, apart from the index of the `chemicals` package."""
    packed = [
        name for name, array in model.arrays.items() if array.dtype == np.uint8 and array[:2].tobytes() == b"x\x9c"
    ]
    return {name: from_array(model.arrays[name]) for name in packed if not name.startswith("names/library/")}


def test_with_the_inbox_alone_nothing_of_the_published_sources_is_served(real, tmp_path):
    before = real.served()
    real.write("settings.yaml", f"{{sources: [inbox], skip: {STUDENT}}}")
    real.write("inbox/labels/own.csv", OWN[["smiles", "odor"]].to_csv(index=False))
    rated = pd.DataFrame({"smiles": OWN.smiles, "dilution": 0.01, "intensity (0-10)": 10 - OWN.length / 3})
    real.write(
        "inbox/ratings/own.csv", rated.assign(**{"fruity (0-5)": 4 * (OWN.odor == "fruity")}).to_csv(index=False)
    )
    real.write("experiments/predictor-curated.yaml", SMALL_MODEL % 15)
    assert "not built: blend-served needs" in real("run", ODOR_MIRROR=UNREACHABLE).stderr

    model = ModelFile.load(real.home.served())
    assert set(model.card.all_credits) == {"inbox/labels/own.csv", "inbox/ratings/own.csv"}
    assert "goodscents" not in model.card.model_dump_json()
    assert "not licensed" not in real("card").stdout
    assert [path.name for path in real.home.served().parent.iterdir()] == ["structure.odor"]
    texts = texts_in(model)
    assert set(texts["known/molecules"]["smiles"]) == set(OWN.smiles.map(canonical))
    assert {sources for _, _, sources in texts["names/entries"].values()} <= {
        "trade names",
        "trade names, chemicals",
        "inbox/labels/own.csv",
    }
    assert len(texts["perception/skeletons"]) == len(OWN)

    # A home that has never seen the published sources makes the very same arrays.
    fresh = type(real)(tmp_path / "fresh")
    for name in [
        "settings.yaml",
        "inbox/labels/own.csv",
        "inbox/ratings/own.csv",
        *(f"experiments/{each}.yaml" for each in ("predictor-curated", "perception-served")),
    ]:
        fresh.write(name, (real.root / name).read_text())
    fresh("run")
    np.testing.assert_equal(ModelFile.load(fresh.home.served()).arrays, model.arrays)

    (row,) = real.table("predict", "C1CCC1OCC(C)COC(=O)C", "--ratings").itertuples()
    assert (row.odors, row.pleasantness, row.note, row.r_green) == ("fruity", "", "", "")
    assert float(row.r_fruity) > 2 and float(row.intensity) > 60
    assert "leaves out" in real("rollback", before, ok=False).stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [("sources: [goodscent]", "did you mean goodscents"), ("sources: []", "put your own in inbox/labels/")],
)
def test_a_choice_of_sources_that_cannot_work_says_why(odor, settings, message):
    odor.write("settings.yaml", settings)
    assert message in odor("run", ok=False).stderr
