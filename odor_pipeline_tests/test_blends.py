"""Blends, on the real data."""

import numpy as np
import pandas as pd
import pytest

import odor_pipeline
from odor_pipeline_tests.support import CASES

pytestmark = pytest.mark.usefixtures("in_published")


def test_the_served_model_is_tested_on_every_rated_blend_and_pair(published):
    tested = published.sql("SELECT quantity, count(*) AS n FROM estimates WHERE experiment = 'blend-served' GROUP BY 1")
    assert tested.set_index("quantity").n[["r_green", "distance"]].tolist() == [522, 865]
    scores = published.sql("FROM metrics WHERE experiment = 'blend-served'").set_index("metric").value
    assert min(scores.ratings_pearson, scores.distance_pearson) > 0.75


def test_a_perfumers_formula():
    (blend,) = odor_pipeline.blend(CASES / "formula.csv").itertuples()
    assert (blend.status, blend.unresolved) == ("ok", "Geranium oil Bourbon (3.7%)")
    assert blend.coverage == pytest.approx(1 - 37 / 827.5, abs=1e-4)
    assert "floral" in blend.odors
    parts = odor_pipeline.blend(CASES / "formula.csv", ingredients=True).set_index("ingredient")
    assert (len(parts), parts.contribution.sum()) == (9, pytest.approx(1, abs=1e-3))
    assert (parts.status["DPG"], parts.contribution["DPG"]) == ("solvent", 0)
    assert parts.share["beta damascenone"] == 0.0015
    assert parts.contribution["beta damascenone"] > 0.03


def test_peak_lists_with_names_or_with_spectra(mirror):
    named = odor_pipeline.blend(CASES / "shimadzu_peaks.txt")
    assert (named.blend.item(), named.coverage.item()) == ("peel 1", 0.99)
    assert "citrus" in named.odors.item().split("; ")[:3]
    areas, spectra = mirror / "gcms" / "laranja_doce_quant.csv", mirror / "gcms" / "laranja_doce.mgf"
    assert "less sure" in odor_pipeline.blend(areas, spectra=spectra)["flags"].item()
    assert odor_pipeline.blend(areas, spectra=spectra, ingredients=True).contribution.idxmax() == 0
    with pytest.raises(odor_pipeline.OdorError, match="--spectra"):
        odor_pipeline.blend(areas)


@pytest.mark.parametrize("dilution", [0.01, 3e-5])
def test_a_blend_of_one_is_that_molecule(dilution):
    names = ["vanillin", "CCCCCC(C)OC(=O)C1CC1", "sucrose", "ethanol"]
    blends = odor_pipeline.blend(pd.DataFrame({"blend": names, "name": names, "parts": 3}), dilution=dilution)
    alone = odor_pipeline.predict(names, dilution=dilution, ratings=True)
    numbers = ["intensity", "pleasantness", *alone.filter(regex="^[rp]_")]
    np.testing.assert_allclose(blends[numbers], alone[numbers], atol=1.1e-3)
    assert blends.odors.tolist() == alone.odors.tolist()


def test_a_mapping_and_an_indexed_frame_say_what_a_plain_one_does():
    plain = pd.DataFrame({"blend": ["a", "a", "b"], "name": ["linalool", "citral", "indole"], "parts": [10, 1, 1]})
    found = odor_pipeline.blend(plain)
    pd.testing.assert_frame_equal(odor_pipeline.blend(plain.set_index("blend")), found)
    assert odor_pipeline.blend({"citral": 2, "linalool": 20}).r_citrus[0] == found.r_citrus[0]


def test_distance_is_symmetric_and_least_to_itself():
    rng, palette = np.random.default_rng(0), ["limonene", "citral", "vanillin", "indole", "eugenol", "hexanal"]
    rows = [(f"b{n}", name, rng.integers(1, 99)) for n in range(6) for name in rng.choice(palette, n + 1, False)]
    blends = pd.DataFrame(rows, columns=["blend", "name", "parts"])
    found = odor_pipeline.blend(blends, against=blends).pivot(index="blend", columns="against", values="distance")
    np.testing.assert_array_equal(found, found.T)
    assert found.to_numpy().diagonal().max() < found.to_numpy()[~np.eye(6, dtype=bool)].min()


def test_the_terminal_the_page_and_what_they_say_of_doubtful_blends(published, tmp_path):
    many = "".join(f"<b>many</b>,{'C' * length}C1CC1N=C=S,1\n" for length in range(11))
    (tmp_path / "in.csv").write_text(f"blend,smiles,parts\n{many}unknown,junk!,1\n")
    shown = published("blend", tmp_path / "in.csv", "--ingredients")
    assert all(each in shown.stdout for each in ("█", "more ingredients than the 10", "unlike the rated", "rejected"))
    published("blend", tmp_path / "in.csv", "-o", tmp_path / "out.html")
    page = (tmp_path / "out.html").read_text()
    assert "&lt;b&gt;many" in page and "% of the smell" in page
    assert "`odor blend`" in published("predict", "CCO.CCCO").stderr
