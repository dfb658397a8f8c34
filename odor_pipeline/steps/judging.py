"""The rules of promotion, as functions of the log of decisions."""

from dataclasses import replace

from odor_pipeline.warehouse.decisions import CHOSEN, JUDGED, REFUSED, ROLLED_BACK, Decision

Files = dict[str, str]  # name to digest


def followed(log: list[Decision], kind: str) -> str:
    """The experiment whose retrained models are candidates: that of the served model."""
    return next((each.experiment for each in reversed(log) if each.decision != REFUSED), JUDGED[kind])


def judge(log: list[Decision], candidate: Decision, margin: float, accepted: Files) -> tuple[Decision | None, Files]:
    """The decision on a candidate, or None if there is nothing to decide, and the inbox files to set aside."""
    log = [each for each in log if each.experiment == candidate.experiment]
    served = [each for each in log if each.decision != REFUSED]
    since = max((index for index, each in enumerate(served) if each.decision == CHOSEN), default=0)
    best = max((each.score for each in served[since:] if each.basis == candidate.basis), default=None)
    if best is None:
        return replace(candidate, reason="the first model scored on these labels"), {}

    promoted = next(each for each in reversed(served) if each.decision != ROLLED_BACK)
    unserved = candidate.files.items() - served[-1].files.items()
    overruled = bool(unserved) and unserved <= accepted.items()
    settled = {version for each in (served[-1], promoted) for version in (each.model_version, each.newest)}
    if candidate.model_version == served[-1].model_version or (candidate.model_version in settled and not overruled):
        return None, {}  # it is served, or the user went back from it; without new data that stands

    figures = f"held-out macro AUROC {candidate.score:.4f}, against a best of {best:.4f} and a margin of {margin:g}"
    candidate = replace(candidate, best_before=best, reason=figures)
    if candidate.score >= best - margin:
        return candidate, {}
    if overruled:
        names = ", ".join(sorted(name for name, _ in unserved))
        return replace(candidate, decision=CHOSEN, reason=f"{figures}; the user accepted {names}"), {}

    # If a model fell this low with no new file, as when a good one was deleted, the files since are not the cause.
    later = log[len(log) - log[::-1].index(promoted) :]
    without = [e.score for e in later if e.decision == REFUSED and e.files.items() <= promoted.files.items()]
    new = candidate.files.items() - promoted.files.items() - accepted.items()
    blamed = {} if without and candidate.score >= without[-1] - margin else dict(sorted(new))
    advice = f"set aside {', '.join(blamed)}; `odor accept`" if blamed else f"`odor serve {candidate.experiment}`"
    return replace(candidate, decision=REFUSED, reason=f"{figures}; {advice} overrules this"), blamed
