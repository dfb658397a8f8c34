from functools import partial

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex

from odor_pipeline.experiments import feature_space
from odor_pipeline.reports import debnath_figures
from odor_pipeline.reports.pictures import pictures


def test_a_cluster_has_one_colour_in_its_dendrogram_and_its_radar_chart():
    sizes = [3, 5, 9]  # so that the number of links tells the clusters apart
    points = np.repeat(50 * np.eye(3), sizes, axis=0) + np.random.default_rng(0).normal(size=(17, 3))
    scores = pd.DataFrame({"cohort": "c", "representation": "r", "smiles": range(17), "scores": list(points)})
    tables = feature_space.clusters(scores, pd.DataFrame({"smiles": range(17), "descriptor": ["a", "b"] * 8 + ["c"]}))
    (tree,) = debnath_figures.dendrograms(scores, tables["cluster_elbow"]).axes
    (radar,) = debnath_figures.radars(tables["cluster_shares"]).axes
    links = {to_hex(each.get_color()[0]): len(each.get_segments()) for each in tree.collections}
    legend = zip(radar.get_legend().get_texts(), radar.get_legend().get_lines())
    found = {int(text.get_text()): links[to_hex(line.get_color())] + 1 for text, line in legend}
    assert found == tables["feature_clusters"].cluster.value_counts().to_dict()


def test_a_picture_is_kept_until_its_data_change(tmp_path):
    def picture(words):
        drawing = partial(debnath_figures.descriptor_counts, pd.DataFrame({"descriptor": words}))
        return pictures([drawing], tmp_path)[drawing]

    assert picture(["rose"]).startswith("data:image/png")
    (kept,) = tmp_path.iterdir()
    kept.write_text("kept")
    assert picture(["rose"]) == "kept"
    assert picture(["musk"]).startswith("data:image/png")
    assert (kept.exists(), len(list(tmp_path.iterdir()))) == (False, 1)
