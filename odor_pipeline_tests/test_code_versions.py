"""An edit changes the versions of the steps and cached features that run the edited code, and no others."""

import re
import shutil

import pytest

from odor_pipeline.code_versions import Code, version_of
from odor_pipeline.code_versions.source import Package
from odor_pipeline.features.molecular import FEATURIZERS, featurize
from odor_pipeline.home import Home
from odor_pipeline.steps.experiments import training_plan
from odor_pipeline.steps.pipeline import STEPS
from odor_pipeline.steps.state import State
from odor_pipeline_tests.support import ROOT

EXPERIMENTS = ["predictor-curated", "predictor-thorough-curated", "predictor-spectra", "debnath-quick"]
MODELS, FROM_STRUCTURES = set(EXPERIMENTS[:3]), {*EXPERIMENTS[:2], "spectrum_teacher"}


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    state = State(Home(tmp_path_factory.mktemp("empty")))
    steps = {name: step.code[0] for name, step in STEPS.items() if not re.search("model|served|baseline", name)}
    features = {f"cached {name}": Code.of(featurize, FEATURIZERS=[name]) for name in FEATURIZERS}
    return steps | features | {name: training_plan(state, name).code for name in EXPERIMENTS}


@pytest.fixture
def changed_by(watched, tmp_path):
    def edit(file, old, new):
        root = shutil.copytree(ROOT / "odor_pipeline", tmp_path / "odor_pipeline")
        source = (root / file).read_text()
        assert old in source
        (root / file).write_text(source.replace(old, new, 1))
        edited = Package(root)
        return {name for name, code in watched.items() if version_of(code, edited) != code.version}

    return edit


@pytest.mark.parametrize(
    ("file", "old", "new", "changed"),
    [
        (
            "models/graph_batches.py",
            '"degree": 5',
            '"degree": 6',
            {"cached graph", "curated_graphs", "benchmark_graphs", "pca", "debnath-quick", *FROM_STRUCTURES},
        ),
        ("curation/structures.py", "sorted(row) for row", "row for row", MODELS),
        (
            "features/molecular.py",
            "GetAtomPairGenerator, 2048",
            "GetAtomPairGenerator, 512",
            {"cached atom_pairs", "curated_fps", "benchmark_fps", *FROM_STRUCTURES},
        ),
        (
            "features/molecular.py",
            "MAX_FUSED_RINGS = 12",
            "MAX_FUSED_RINGS = 11",
            {"cached mordred", "curated_mordred", "benchmark_mordred", "pca", "debnath-quick"},
        ),
        ("steps/cleaning.py", "molecules=5788", "molecules=5789", {"gslf"}),
        ("models/encodings.py", "def _waves(angles: Tensor)", "def _waves(angles=0)", {"predictor-thorough-curated"}),
        ("models/svm.py", "(0.1, 0.5)", "(0.2, 0.5)", {"debnath-quick"}),
        ("sources/starter.csv", "vanillin", "vanilline", {"starter", "inbox", "own_datasets"}),
        ("curation/dataset.py", "descriptor)] = 1", "descriptor)] = 2", {*EXPERIMENTS, "pca", "spectrum_teacher"}),
        ("features/qcm.py", "1e-12", "1e-9", set()),
        ("models/kernel.py", "CURVATURE = 0.03", "CURVATURE = 0.04", set()),
        ("reports/accuracy.py", "Reliability, held out", "Reliability", set()),
        ("curation/structures.py", '"""The InChIKey\'s first block', '# A remark.\n    """The first block', set()),
    ],
)
def test_an_edit_reaches_just_what_runs_it(changed_by, file, old, new, changed):
    assert changed_by(file, old, new) == changed


@pytest.mark.parametrize(
    ("released", "expected"),
    [
        ("molhume", {"cached hume", "cached hume_quick", "curated_hume", "benchmark_hume", *FROM_STRUCTURES}),
        ("torch_geometric", {"predictor-thorough-curated"}),  # which is imported inside a `with`
    ],
)
def test_a_new_release_of_a_library_changes_what_uses_it(watched, monkeypatch, released, expected):
    before = {name: code.version for name, code in watched.items()}
    from odor_pipeline.code_versions import reach

    release = reach._release
    monkeypatch.setattr(reach, "_release", lambda library: "newer" if library == released else release(library))
    package = Package(ROOT / "odor_pipeline")
    changed = {name for name, code in watched.items() if version_of(code, package) != before[name]}
    assert changed == expected
