"""Odor terms to descriptors: the published recipe for `gslf`, and the trade's words for `curated`."""

import tomllib
import unicodedata
from collections.abc import Collection
from functools import cache
from pathlib import Path

PARTS = {"skin", "peel", "rind", "leaf", "needle", "yolk", "root", "chip", "flesh", "seed", "fat", "juice", "butter"}

_WORDS = tomllib.loads(Path(__file__).with_name("synonyms.toml").read_text("utf-8"))
_SYNONYMS = {other: word for word, others in _WORDS["synonyms"].items() for other in (word, *others)}
_QUALIFIERS = set(_WORDS["qualifiers"])


def recipe_term(term: str, vocabulary: Collection[str]) -> str:
    """Rewrite a term by the rules of SimonEnsemble/Leffingwell_Goodscents_combine; the last rule that fits wins."""
    words, new = term.split(), term
    if len(words) == 3 and words[0] == words[2]:
        new = words[0]
    if len(words) == 3 and (words[0], words[2]) == ("cheesy", "cheese"):
        new = "cheese"
    if len(words) > 1 and words[-1] in PARTS:
        new = " ".join(words[:-1])
    if "currant" in term:
        new = "currant"
    if term.endswith("y") and term[:-1] in vocabulary:
        new = term[:-1]
    if term == "bread baked":
        new = "bread"
    return term if new == term else recipe_term(new, vocabulary)


@cache
def trade_term(term: str) -> str:
    """The trade's word for a term, or nothing for a word such as `mild` that names no smell."""
    words = unicodedata.normalize("NFKC", term).casefold().replace("-", " ").replace("_", " ").split()
    words = [word for word in words if word not in _QUALIFIERS]
    phrase = " ".join(words)
    if phrase in _SYNONYMS:
        return _SYNONYMS[phrase]
    if len(words) == 3 and words[0] in (words[2], f"{words[2]}y", f"{words[2][:-1]}y"):
        # GoodScents files `green apple` as `apple green apple`.
        return _SYNONYMS.get(" ".join(words[1:])) or trade_term(words[0])
    if len(words) == 2 and words[1] in PARTS:
        return trade_term(words[0])
    return phrase
