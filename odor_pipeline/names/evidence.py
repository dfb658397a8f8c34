"""Settle what an identifier stands for by the weight of the evidence."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from odor_pipeline.curation.structures import canonical, without_chirality
from odor_pipeline.names import spelling

TRADE, LIBRARY = "trade names", "chemicals"
# Arctander's entries were matched to structures by name, decades later, and are wrong most often.
WEIGHTS = {TRADE: 10, LIBRARY: 1.2, "arctander": 0.6}
USUAL_WEIGHT = 1
LEAD = 1.5  # how many times the next skeleton's weight settles it


class Claim(NamedTuple):
    source: str
    skeleton: str
    smiles: str


class Meaning(NamedTuple):
    smiles: list[str]  # several if it is in doubt
    sources: str


def leading_skeletons(claims: Sequence[Claim]) -> list[str]:
    """One if the evidence settles it, and else all with a chance. A source that says two things splits its weight."""
    said: dict[str, Counter[str]] = defaultdict(Counter)
    for claim in claims:
        said[claim.source][claim.skeleton] += 1
    weights: dict[str, float] = defaultdict(float)
    for source, counts in said.items():
        for skeleton, count in counts.items():
            weights[skeleton] += WEIGHTS.get(source, USUAL_WEIGHT) * count / counts.total()
    ranked = sorted(weights, key=lambda skeleton: (-weights[skeleton], skeleton))
    return [skeleton for skeleton in ranked if weights[skeleton] * LEAD >= weights[ranked[0]]]


def settle(identifier: str, claims: Sequence[Claim]) -> Meaning:
    skeletons = leading_skeletons(claims)
    backing = [[claim for claim in claims if claim.skeleton == skeleton] for skeleton in skeletons]
    sources = dict.fromkeys(claim.source for group in backing for claim in group)
    return Meaning([_stereoisomer(identifier, group) for group in backing], ", ".join(sources))


def _stereoisomer(identifier: str, claims: list[Claim]) -> str:
    """A name that does not say which enantiomer is one only if every source agrees that it is."""
    if claims[0].source == TRADE:
        return canonical(claims[0].smiles)
    catalogued = Counter(claim.smiles for claim in claims if claim.source != LIBRARY)
    if spelling.names_one_enantiomer(identifier):
        chiral = [smiles for smiles, _ in catalogued.most_common() if "@" in smiles]
        return (chiral or list(catalogued) or [canonical(claims[0].smiles)])[0]
    # The library often leaves out the stereochemistry of a CAS number that has one.
    forms = set(catalogued)
    if not (forms and spelling.cas_number(identifier)):
        forms |= {canonical(claim.smiles) for claim in claims if claim.source == LIBRARY}
    commonest = catalogued.most_common(1)[0][0] if catalogued else min(forms)
    return commonest if len(forms) == 1 and not spelling.names_a_racemate(identifier) else without_chirality(commonest)
