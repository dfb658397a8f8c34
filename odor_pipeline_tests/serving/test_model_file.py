from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit.Chem import rdFingerprintGenerator

import odor_pipeline
from odor_pipeline import OdorError
from odor_pipeline.features import molecular
from odor_pipeline.serving.model_file import ModelFile


@given(st.floats(0, 1, exclude_max=True), st.integers(0, 7))
def test_any_changed_bit_is_refused(starter, place, bit):
    content = bytearray(starter.home.served().read_bytes())
    content[int(place**4 * len(content))] ^= 1 << bit  # often in the header
    with pytest.raises(OdorError, match="damaged"):
        ModelFile.from_bytes(bytes(content))


def test_a_cut_off_file_and_a_newer_one_are_refused(starter, tmp_path, monkeypatch):
    (tmp_path / "cut.odor").write_bytes(starter.home.served().read_bytes()[:-9])
    with pytest.raises(OdorError, match="damaged"):
        odor_pipeline.predict("CCO", model=tmp_path / "cut.odor")
    monkeypatch.setattr("odor_pipeline.serving.model_file.FORMAT", 0)
    with pytest.raises(OdorError, match="upgrade"):
        ModelFile.load(starter.home.served())


def test_a_redefined_fingerprint_is_refused(starter, monkeypatch):
    wider = molecular._fingerprint(partial(rdFingerprintGenerator.GetMorganGenerator, radius=3), 2048)
    monkeypatch.setitem(molecular.FEATURIZERS, "morgan", wider)
    with pytest.raises(OdorError, match="another definition of morgan"):
        odor_pipeline.predict("CCO", model=starter.home.served())


def test_a_refresh_replaces_a_damaged_served_file(odor):
    whole = odor.home.served().read_bytes()
    odor.home.served().write_bytes(whole[:-1000] + bytes([whole[-1000] ^ 1]) + whole[-999:])
    odor("run")
    assert odor.home.served().read_bytes() == whole
