import contextlib

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import odor_pipeline
from odor_pipeline.curation.records import with_structures
from odor_pipeline.errors import OdorError
from odor_pipeline.model_choice import open_model
from odor_pipeline.names import building, library, spelling
from odor_pipeline.names.evidence import LIBRARY, Claim, settle
from odor_pipeline.sources import published
from odor_pipeline_tests.support import directory_of


@pytest.fixture(scope="module")
def directory(starter):
    return open_model(starter.home.served()).directory


@pytest.mark.parametrize(
    ("typed", "usual"),
    [
        ("HEDIONE®", "hedione"),
        ("Iso-E-Super™", "iso e super"),
        (".beta.-Myrcene", "beta-myrcene"),
        ("β ionone", "beta-ionone"),
        ("Ionone Beta", "beta-ionone"),
        ("g-decalactone", "gamma-decalactone"),
        ("Hexenol cis-3", "cis-3-hexenol"),
        ("para-cymene", "p-cymene"),
        ("Butanoic acid, 2-methyl-, ethyl ester", "ethyl 2-methylbutanoate"),
        ("3-Hexen-1-ol, acetate, (Z)-", "(Z)-3-hexen-1-ol acetate"),
        ("Benzene, 1,4-dimethoxy-", "1,4-dimethoxybenzene"),
    ],
)
def test_spellings_of_one_name(typed, usual):
    assert spelling.key_of(usual) in spelling.keys_to_try(typed)


@pytest.mark.parametrize(
    "names",
    [
        ("(+)-carvone", "(-)-carvone", "(±)-carvone", "carvone"),
        ("1,2-diol", "12-diol"),
        ("acetic acid, phenyl-, methyl ester", "acetic acid, phenylmethyl ester"),
    ],
)
def test_names_of_different_things_stay_apart(names):
    assert len(set(map(spelling.key_of, names))) == len(names)


@given(st.integers(50, 9_999_999), st.integers(0, 999), st.sampled_from(["-", " ", " - ", "", "–"]))
def test_a_cas_number_however_it_is_parted(first, rest, between):
    parts = [str(first), f"{rest // 10:02}", str(rest % 10)]
    assert spelling.cas_number(between.join(parts)) == "-".join(parts)


@given(st.text("aceH1,-().β® ", max_size=14) | st.text(max_size=8))
def test_any_text_is_resolved_or_refused_clearly(written):
    smiles = "C"
    with contextlib.suppress(OdorError):
        smiles = directory_of({"ace": ["CCO"]}).resolve(written)
    assert smiles


def test_one_bad_row_is_outvoted_and_an_even_dispute_is_not():
    right, wrong = Claim("goodscents", "A", "CCO"), Claim("leffingwell", "B", "CCC")
    assert settle("64-17-5", [wrong, right, Claim(LIBRARY, "A", "OCC")]).smiles == ["CCO"]
    assert settle("64-17-5", [wrong, right]).smiles == ["CCO", "CCC"]


def test_only_a_name_that_says_so_is_one_enantiomer():
    chiral = "CC[C@H](C)O"
    claims = [Claim("goodscents", "A", chiral), Claim("arctander", "A", chiral), Claim("leffingwell", "A", "CCC(C)O")]
    found = [settle(name, claims).smiles[0] for name in ("2-butanol", "(+/-)-2-butanol", "(S)-2-butanol")]
    assert found == ["CCC(C)O", "CCC(C)O", chiral]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("Hedoine", "did you mean Hedione"),
        ("Galaxolide 50 IPM", "did you mean Galaxolide"),
        ("Geranium oil Bourbon", "an oil or an extract"),
        ("wintergreen oil", "an oil or an extract"),
        ("Luminal", "in doubt"),
    ],
)
def test_what_is_not_known_is_not_guessed(directory, written, message):
    with pytest.raises(OdorError, match=message):
        directory.resolve(written)


def test_the_output_says_what_a_name_was_taken_for(in_starter):
    found = odor_pipeline.predict(["Lysmeral", "caffeine", "CCO"])
    assert found.taken_for.tolist()[:2] == ["Lilial", "caffeine"]
    assert (found.taken_from[0].split(", ")[0], found.taken_from[1]) == ("trade names", "chemicals")
    assert pd.isna(found.taken_for[2])


def test_the_users_own_names_overrule_ours_and_retrain_nothing(odor, tmp_path):
    first = odor.served()
    odor.write("inbox/names/codes.csv", "code,smiles\nRM-001,CCCCCCO\nHedione,CCCCCC=O\nCCO,CCC\n")
    odor("run")
    odor("export", tmp_path / "m.odor")
    found = odor.table("predict", "rm 001", "hedione", "--model", tmp_path / "m.odor")
    assert found.canonical_smiles.tolist() == ["CCCCCCO", "CCCCCC=O"]
    assert set(found.taken_from) == {"inbox/names/codes.csv"}
    assert odor.served() == first
    assert "is a valid SMILES" in odor.one("SELECT reason FROM rejects WHERE dataset = 'inbox'")
    odor.write("inbox/labels/panel.csv", "name,odor\nRM-001,rose\n")
    odor("run")
    assert odor.one("SELECT smiles FROM records WHERE source = 'inbox/labels/panel.csv'") == "CCCCCCO"


def test_a_row_with_the_wrong_structure_loses_only_the_sources_own_name(monkeypatch):
    monkeypatch.setattr(library, "_entries", lambda: iter([]))
    records = published.records(
        source=["arctander", "goodscents"],
        input=["CCCBr", "CCCCl"],
        name=["bromopropane", "chloropropane"],
        aliases=[["1-bromopropane", "propyl chloride", "540-54-5"], ["1-chloropropane", "540-54-5"]],
    )
    directory, _ = building.build(with_structures(records))
    assert [directory.resolve(name) for name in ("540-54-5", "1-bromopropane")] == ["CCCCl", "CCCBr"]
    assert not directory.knows("propyl chloride")
