"""The model card, as Markdown."""

from odor_pipeline.models.settings import ModelSettings
from odor_pipeline.serving import domain
from odor_pipeline.serving.card import STARTER_NOTICE, Card, Estimate
from odor_pipeline.serving.perceived import NO_FIGURES


def model_card(card: Card) -> str:
    settings = card.settings
    members = ", ".join(member.family for member in settings.members)
    lines = [
        f"# Model {card.model_version}",
        "",
        f"Experiment `{card.experiment}` ({members}) predicts {len(card.descriptors)} odor descriptors from a "
        f"{settings.input} input. Its data set is `{settings.dataset}`, with {card.molecules:,} molecules.",
        "",
        "## Data and licences",
        "",
        *(f"- {name}: {credit}" for name, credit in card.all_credits.items()),
        "",
        f"This model was {STARTER_NOTICE}."
        if card.starter
        else f"**{card.terms}** This file holds its training molecules and their labels.",
        "",
        f"## Held-out accuracy ({settings.split} split)",
        "",
        *_scores(card.metrics),
        *_parts(card),
        *_student(card),
        "",
        "## Limits",
        "",
        "- A probability is the chance that a catalogue would record the word. It is not an intensity.",
        "- Impurities and safety are not modelled.",
        *(f"- {limit}" for limit in _limits(settings)),
    ]
    return "\n".join(lines) + "\n"


def _scores(metrics: dict[str, Estimate]) -> list[str]:
    rows = [
        f"| {name} | {value:.4f} | {'' if low is None else f'{low:.4f} to {high:.4f}'} |"
        for name, (value, low, high) in metrics.items()
    ]
    return ["| Metric | Value | 95% interval |", "|---|---|---|", *rows]


def _parts(card: Card) -> list[str]:
    lines = [] if card.parts or card.settings.input != "structure" else ["", f"This model {NO_FIGURES}."]
    for kind, part in card.parts.items():
        about = f"Experiment `{part.experiment}`, version {part.version}, learned from {part.molecules:,} molecules."
        if kind == "perception":
            about += " A `coverage` is the share of held-out values that fell inside their 90% intervals."
        else:
            about += " Its scores are for blends of rated ingredients; others are predicted much less well."
        lines += ["", f"## The {kind} model", "", about, "", *_scores(part.metrics)]
    return lines


def _student(card: Card) -> list[str]:
    if not card.student:
        return []
    about = (
        f"`--fast` answers from version {card.student.version}, which learned this model's answers for "
        f"{card.student.molecules:,} real and generated molecules. This is how it agrees on other generated ones."
    )
    rows = [f"| {name} | {value:.4f} |" for name, value in card.student.agreement.items()]
    return ["", "## The student", "", about, "", "| Measure | Value |", "|---|---|", *rows]


def _limits(settings: ModelSettings) -> list[str]:
    if settings.input != "structure":
        return ["It was validated on pure compounds only. How well it does on mixtures is unknown."]
    if "stereo" in settings.features:
        stereo = "Stereoisomers get different predictions, but the data have few pairs to learn the difference from."
    elif {"graph", "hume", "hume_quick"} & set(settings.features):
        stereo = "It cannot usefully tell stereoisomers apart: only a few of its inputs differ between them."
    else:
        stereo = "It cannot tell stereoisomers apart."
    return [
        stereo,
        f"`in_domain` is false below a similarity of {domain.MIN_SIMILARITY} to the nearest known odorant, for metals "
        "and mixtures, and for what is predicted to be odorless or barely to evaporate.",
        "A salt or a mixture is read as one structure, which says little about a blend; `odor blend` is for those.",
    ]
