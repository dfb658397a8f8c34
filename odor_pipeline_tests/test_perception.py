"""What a person smells, on the real data."""

import pytest

import odor_pipeline
from odor_pipeline import OdorError
from odor_pipeline.features.molecular import matrix_of
from odor_pipeline.model_choice import open_model
from odor_pipeline.serving.model_file import card_in
from odor_pipeline_tests.support import ROOT

pytestmark = pytest.mark.usefixtures("in_published")

DIAZEPAM, NAPROXEN = "CN1C(=O)CN=C(c2ccccc2)c2cc(Cl)ccc21", "COc1ccc2cc(C(C)C(=O)O)ccc2c1"


def test_the_observations(published):
    counts = published.sql("SELECT source, count(DISTINCT smiles) AS n FROM observations GROUP BY 1")
    found = dict(zip(counts.source, counts.n))
    assert [found[name] for name in ("dream2015", "dream2025", "physprop", "li", "abraham")] == [
        476,
        209,
        2706,
        992,
        268,
    ]
    tested = published.sql("FROM observations WHERE test AND source = 'dream2015'")
    assert (tested.smiles.nunique(), len(tested)) == (69, 69 * 21)
    assert set(tested.concentration[tested.quantity == "intensity"]) == {0.001}
    assert published.one("SELECT count(*) FROM rejects WHERE dataset = 'observations' AND source = 'dream2025'") == 2


def test_what_a_chemist_gets():
    found = odor_pipeline.predict(["limonene", "vanillin", "butyric acid"], ratings=True)
    assert found.note.tolist()[:2] == ["top", "base"]
    assert found.pleasantness[1] > 55 > 40 > found.pleasantness[2]
    assert found.character[2].endswith("unpleasant, top note")
    ratings = found.filter(regex="^r_")
    assert ratings.shape[1] == 51
    assert (ratings.r_citrus.idxmax(), ratings.r_vanilla.idxmax(), ratings.r_cheesy.idxmax()) == (0, 1, 2)
    for name in ("intensity", "pleasantness", "log_vapor_pressure", "log_threshold_air", "substantivity_hours"):
        assert (found[f"{name}_low"] < found[name]).all() and (found[name] < found[f"{name}_high"]).all()
    assert (odor_pipeline.predict(found.input, dilution=1e-5).intensity < found.intensity).all()
    with pytest.raises(OdorError, match="for 1%"):
        odor_pipeline.predict("limonene", dilution=10)


def test_a_stored_perception_model_is_given_the_descriptors_that_its_card_names():
    predictor = open_model(None)
    predictor.card.perception.featurizers = predictor.kind.signatures(["hume", "morgan"])
    matrices = {name: matrix_of(name, ["CCO"]) for name in predictor.features}
    inputs, _ = predictor.perception_inputs(matrices, predictor.predicted(matrices))
    assert inputs.dense.shape == (1, 622)


def test_what_cannot_evaporate_is_odorless_and_what_smells_is_not():
    found = odor_pipeline.predict([DIAZEPAM, NAPROXEN, "sucrose", "S"])
    assert found.odors[[0, 2]].tolist() == ["odorless"] * 2
    assert not found.in_domain[[0, 2]].any()
    assert found.log_vapor_pressure[1] < -5  # the small models of the tests are less sure of naproxen's smell
    assert found.odorous[3] > 0.5
    assert "odorless" not in found.odors[3]


def test_find_filters_by_character(published):
    found = published.table("find", "floral", "--note", "base,middle", "--pleasantness", "pleasant", "-n", "30")
    assert len(found) == 30
    assert found.character.str.fullmatch(r"\w+, pleasant, (base|middle) note").all()
    assert odor_pipeline.find("sour", library=["butyric acid", "vanillin"], note="top").input.tolist() == [
        "butyric acid"
    ]
    with pytest.raises(OdorError, match="one of weak, moderate, strong"):
        odor_pipeline.find("rose", strength="loud")


def test_the_line_is_at_the_terminal_and_on_the_cards_and_travels_in_the_model_file(published, tmp_path):
    published("export", tmp_path / "model.odor")
    elsewhere = {"ODOR_HOME": str(tmp_path / "none")}
    assert (
        "base note at 10%"
        in published("predict", "vanillin", "--model", tmp_path / "model.odor", "--dilution", "0.1", **elsewhere).stdout
    )
    published("predict", "vanillin", "--ratings", "-o", tmp_path / "cards.html")
    assert "base note at 1%" in (tmp_path / "cards.html").read_text()
    assert "Keller and Vosshall" in published("card").stdout


@pytest.mark.slow
def test_the_users_ratings_join_and_can_be_rolled_back(real):
    def served():
        return card_in(real.home.served()).perception.version

    structure, first = real.served(), served()
    real.write("inbox/ratings/panel.csv", (ROOT / "data" / "examples" / "ratings.csv").read_text())
    real.write("inbox/blends/panel.csv", (ROOT / "data" / "examples" / "rated_blends.csv").read_text())
    real.write("experiments/perception-served.yaml", "{kind: perception, trees: 2, max_readings: 400}")
    real.write("settings.yaml", "{promotion_margin: 0.2, skip: [benchmark_mordred]}")  # the smaller model may pass
    real("run")
    assert "inbox/blends/panel.csv" in card_in(real.home.served()).parts["blend"].credits
    assert real.one("SELECT count(*) FROM observations WHERE source = 'inbox/ratings/panel.csv'") == 8
    assert (real.served(), served() != first) == (structure, True)
    assert "Set aside ratings/panel.csv" in real("rollback", first).stderr
    assert served() == first
