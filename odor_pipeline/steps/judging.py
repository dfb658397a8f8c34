"""The rules of promotion, as functions of the log of decisions."""

from dataclasses import replace

from odor_pipeline.warehouse.models import CHOSEN, PROMOTED, REFUSED, Decision
from odor_pipeline.warehouse.schema import SPECTRUM_EXPERIMENT

# The inputs whose models are judged, and the experiment that each follows by default. A QCM model is not judged: its
# measurements are all the user's, so there is nothing fixed to score it on.
JUDGED = {"structure": "predictor-curated", "spectrum": SPECTRUM_EXPERIMENT}
FULL_SIZE = 7000  # molecules, about as many as `curated` has

Files = dict[str, str]  # name to digest


def margin_for(margin: float, molecules: int) -> float:
    """A score on a quarter of the molecules varies twice as much, and gets twice the margin."""
    return margin * max(round((FULL_SIZE / molecules) ** 0.5), 1)


def followed(log: list[Decision], kind: str) -> str:
    """The experiment whose retrained models are candidates: the one that the user last chose."""
    return next((each.experiment for each in reversed(log) if each.decision == CHOSEN), JUDGED[kind])


def served_stack(log: list[Decision]) -> list[Decision]:
    """The served model last, and before it those that rollbacks would return to."""
    stack: list[Decision] = []
    for each in log:
        if each.decision != REFUSED:
            versions = [earlier.model_version for earlier in stack]
            stack = [*stack[: versions.index(each.model_version) if each.model_version in versions else None], each]
    return stack


def judge(log: list[Decision], candidate: Decision, margin: float, accepted: Files) -> tuple[Decision | None, Files]:
    """The decision on a candidate, or None if there is nothing to decide, and the inbox files to set aside."""
    forward = [each for each in log if each.decision in (PROMOTED, CHOSEN)]
    if forward and candidate.model_version in (forward[-1].model_version, forward[-1].newest):
        return None, {}  # it is served, or the user went back from it; without new data that stands
    since = max((index for index, each in enumerate(forward) if each.decision == CHOSEN), default=0)
    best = max((each.score for each in forward[since:] if each.basis == candidate.basis), default=None)
    if best is None:
        return replace(candidate, reason="the first model scored on these labels"), {}
    figures = f"held-out macro AUROC {candidate.score:.4f}, against a best of {best:.4f} and a margin of {margin:g}"
    candidate = replace(candidate, best_before=best, reason=figures)
    if candidate.score >= best - margin:
        return candidate, {}

    new = dict(sorted(candidate.files.items() - forward[-1].files.items()))
    if new and new.items() <= accepted.items():
        return replace(candidate, decision=CHOSEN, reason=f"{figures}; the user accepted {', '.join(new)}"), {}
    # If a model fell this low with no new file, as when a good one was deleted, the files since are not the cause.
    later = log[len(log) - log[::-1].index(forward[-1]) :]
    without = [
        each.score for each in later if each.decision == REFUSED and each.files.items() <= forward[-1].files.items()
    ]
    blamed = {} if without and candidate.score >= without[-1] - margin else dict(sorted(new.items() - accepted.items()))
    advice = f"set aside {', '.join(blamed)}; `odor accept`" if blamed else f"`odor serve {candidate.experiment}`"
    return replace(candidate, decision=REFUSED, reason=f"{figures}; {advice} overrules this"), blamed
