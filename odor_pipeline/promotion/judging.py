"""The rules of promotion, as functions of the log of decisions."""

from dataclasses import dataclass, field, replace

from odor_pipeline.warehouse.decisions import CHOSEN, JUDGED, REFUSED, ROLLED_BACK, Decision, File, Files


@dataclass(frozen=True)
class Verdict:
    decision: Decision | None  # None if there is nothing to decide
    set_aside: Files = field(default_factory=dict)


def followed(log: list[Decision], kind: str) -> str:
    """The experiment whose retrained models are candidates: that of the served model."""
    served = [each for each in log if each.decision != REFUSED]
    return served[-1].experiment if served else JUDGED[kind]


def judge(log: list[Decision], candidate: Decision, margin: float, accepted: set[File]) -> Verdict:
    log = [each for each in log if each.experiment == candidate.experiment]
    served = [each for each in log if each.decision != REFUSED]
    best = _best_score(served, candidate.basis)
    if best is None:
        return Verdict(replace(candidate, reason="the first model scored on these labels"))

    promoted = next(each for each in reversed(served) if each.decision != ROLLED_BACK)
    unserved = candidate.files.items() - served[-1].files.items()
    overruled = bool(unserved) and unserved <= accepted
    gone_back_from = {served[-1].newest, promoted.model_version, promoted.newest}
    if candidate.model_version == served[-1].model_version:
        return Verdict(None)
    if candidate.model_version in gone_back_from and not overruled:
        return Verdict(None)

    figures = f"held-out macro AUROC {candidate.score:.4f}, against a best of {best:.4f} and a margin of {margin:g}"
    candidate = replace(candidate, best_before=best, reason=figures)
    if candidate.score >= best - margin:
        return Verdict(candidate)
    if overruled:
        names = ", ".join(sorted(name for name, _ in unserved))
        return Verdict(replace(candidate, decision=CHOSEN, reason=f"{figures}; the user accepted {names}"))

    blamed = {}
    if not _fell_without_new_files(log, promoted, candidate.score + margin):
        blamed = dict(sorted(candidate.files.items() - promoted.files.items() - accepted))
    advice = f"set aside {', '.join(blamed)}; `odor accept`" if blamed else f"`odor serve {candidate.experiment}`"
    return Verdict(replace(candidate, decision=REFUSED, reason=f"{figures}; {advice} overrules this"), blamed)


def _best_score(served: list[Decision], basis: str) -> float | None:
    """Of the models scored on the same labels, from the user's last choice on."""
    chosen = [index for index, each in enumerate(served) if each.decision == CHOSEN]
    since = served[chosen[-1] :] if chosen else served
    return max((each.score for each in since if each.basis == basis), default=None)


def _fell_without_new_files(log: list[Decision], promoted: Decision, score: float) -> bool:
    """Whether a model has since fallen this low with no new file, as when a good one was deleted."""
    for each in reversed(log):
        if each is promoted:
            break
        if each.decision == REFUSED and each.files.items() <= promoted.files.items():
            return each.score <= score
    return False
