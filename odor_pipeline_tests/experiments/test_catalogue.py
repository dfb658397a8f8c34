import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from odor_pipeline.errors import OdorError
from odor_pipeline.experiments.catalogue import read_catalogue
from odor_pipeline_tests.support import ROOT


def catalogue_of(tmp_path, content):
    (tmp_path / "mine.yaml").write_text(content)
    return read_catalogue(tmp_path)


def test_built_in_and_example_experiments():
    catalogue = read_catalogue(ROOT / "data" / "examples")
    paper = {each.model_dump_json() for name, each in catalogue.experiments.items() if name.startswith("xie-")}
    assert len(paper) == 30 + 3
    assert not catalogue.mistakes


def test_a_grid(tmp_path):
    grid = "dataset: gslf\ngrid: {seed: [1, 2], rate: [1e-3]}\nmembers: [{family: mlp, learning_rate: '{rate}'}]"
    found = catalogue_of(tmp_path, grid)["mine-2-1e-3"]
    assert (found.seed, found.members[0].learning_rate) == (2, 0.001)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("dataset: gslf\nfold: 3", "mine.yaml: fold: unknown key"),
        ("dataset: gslf\nmembers: [{family: mlp, epochs: many}]", "members.0.mlp.epochs"),
        ("dataset: gslf\nmembers: [{family: graph}]", "features: a graph member"),
        ("dataset: gslf\ngrid: {seed: 1}", "grid: each key"),
        ("dataset: gslf\nname: ../x", "name:"),
        ("dataset: gslf\n---\ndataset: openpom", "also defined"),
        ("{dataset: gslf, input: spectrum, split: stratified}", "split: a spectrum input takes"),
        ("dataset: [", "line 1"),
        ("", "is empty"),
    ],
)
def test_a_mistake_is_named_and_spoils_no_other(tmp_path, content, message):
    catalogue = catalogue_of(tmp_path, content)
    assert catalogue["predictor-gslf"].dataset == "gslf"
    with pytest.raises(OdorError, match=message):
        catalogue["mine"]


KEYS = st.sampled_from(
    ["dataset", "grid", "name", "members", "family", "preset", "kind", "features", "input", "seed", 1]
)
VALUES = st.recursive(
    st.sampled_from(["gslf", "mlp", "graph", "study", "{seed}", "", 1, -1.5, None, True]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=10,
)


@given(VALUES.map(lambda value: yaml.safe_dump(value, sort_keys=False)) | st.text("a:[]{}&*-! \n", max_size=20))
def test_any_file_gives_experiments_or_mistakes(tmp_path, content):
    catalogue = catalogue_of(tmp_path, content)
    assert catalogue.mistakes or len(catalogue.experiments) > len(read_catalogue(tmp_path / "none").experiments)


def test_a_key_given_twice_and_aliases_that_multiply_are_mistakes(tmp_path):
    assert "seed: given twice" in catalogue_of(tmp_path, "dataset: gslf\nseed: 1\nseed: 2").mistakes["mine"]
    levels = "".join(f"k{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(12))
    for content in (f"k0: &a0 [1]\n{levels}", "a: &a [*a]"):
        assert "over the limit" in catalogue_of(tmp_path, content).mistakes["mine"]
    assert catalogue_of(tmp_path, "dataset: gslf\nmembers: [&m {family: mlp}, {<<: *m, epochs: 3}]")["mine"].members


def test_a_dangling_link_and_a_folder_spoil_only_themselves(tmp_path):
    (tmp_path / "link.yaml").symlink_to(tmp_path / "gone")
    (tmp_path / "folder.yaml").mkdir()
    assert set(catalogue_of(tmp_path, "dataset: gslf").mistakes) == {"link", "folder"}


@pytest.mark.parametrize(
    "content", ["name: predictor-curated\ndataset: [", "nmae: predictor-curated\ndataset: curated"]
)
def test_a_mistake_does_not_uncover_the_built_in_experiment_that_its_file_replaces(tmp_path, content):
    with pytest.raises(OdorError, match=r"mine\.yaml"):
        catalogue_of(tmp_path, content)["predictor-curated"]
