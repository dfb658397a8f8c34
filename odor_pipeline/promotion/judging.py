"""The rules of promotion, as functions of the log of decisions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from odor_pipeline.warehouse.decisions import CHOSEN, JUDGED, PARTS, REFUSED, ROLLED_BACK, Decision, Files, Marks

MAX_NAMED = 3  # harms in a reason


@dataclass(frozen=True)
class Evidence:
    """What comparing a candidate with the baseline shows."""

    margin: float
    score_to_keep: float | None = None  # the baseline's, or that of a model that the log has on other labels
    harms: Sequence[str] = ()  # to single descriptors, or to calibration
    cause: Literal["inbox", "settings", "unknown"] = "unknown"  # of any fall


@dataclass(frozen=True)
class Verdict:
    decision: Decision | None  # None if there is nothing to decide
    set_aside: Files = field(default_factory=dict)


def followed(log: list[Decision], kind: str) -> str:
    """The experiment whose retrained models are candidates: that of the served model."""
    served = [each for each in log if each.decision != REFUSED]
    return served[-1].experiment if served else JUDGED[kind]


def other_than(files: Files, digests: Collection[str]) -> Files:
    """A file is known by its content, whatever it is called."""
    return {name: digest for name, digest in sorted(files.items()) if digest not in digests}


def is_undecided(log: list[Decision], candidate: Decision, marks: Marks) -> bool:
    served = _served(log, candidate)
    if set(candidate.files.values()) & set(marks.set_aside):
        return False  # they were set aside while it was training
    if not served:
        return True
    if candidate.model_version == served[-1].model_version:
        return False
    if _user_insists(served, candidate, marks):
        return True
    # If an edit to one of the served model's files is set aside, a model with none of that file is no way back.
    edited = served[-1].files.keys() & set(marks.set_aside.values())
    lacks_them = any(served[-1].files[name] not in {*candidate.files.values(), *marks.set_aside} for name in edited)
    if lacks_them and candidate.basis == served[-1].basis and not other_than(candidate.files, _digests(served)):
        return False
    return candidate.model_version not in _gone_back_from(served)


def judge(log: list[Decision], candidate: Decision, marks: Marks, evidence: Evidence) -> Verdict:
    if not is_undecided(log, candidate, marks):
        return Verdict(None)
    served = _served(log, candidate)
    scores = [*_scores_since_choice(served, candidate.basis), evidence.score_to_keep]
    best = max((score for score in scores if score is not None), default=None)
    metric = "mean score" if candidate.input in PARTS else "macro AUROC"
    figures = f"held-out {metric} {candidate.score:.4f}"
    if best is not None:
        figures += f", against a best of {best:.4f} and a margin of {evidence.margin:g}"
    reasons = [figures, *evidence.harms[:MAX_NAMED]]
    if len(evidence.harms) > MAX_NAMED:
        reasons.append(f"{len(evidence.harms) - MAX_NAMED} more such harms")
    candidate = replace(candidate, best_before=best, reason="; ".join(reasons))
    has_fallen = best is not None and candidate.score < best - evidence.margin
    if not has_fallen and not evidence.harms:
        return Verdict(candidate)
    if _user_insists(served, candidate, marks):
        accepted = [name for name, digest in candidate.files.items() if digest in marks.accepted]
        reason = f"{candidate.reason}; the user accepted {', '.join(accepted)}"
        return Verdict(replace(candidate, decision=CHOSEN, reason=reason))

    blamed = _blamed(log, candidate, marks, evidence)
    advice = f"set aside {', '.join(blamed)}; `odor accept`" if blamed else f"`odor serve {candidate.experiment}`"
    return Verdict(replace(candidate, decision=REFUSED, reason=f"{candidate.reason}; {advice} overrules this"), blamed)


def _served(log: list[Decision], candidate: Decision) -> list[Decision]:
    return [each for each in log if each.experiment == candidate.experiment and each.decision != REFUSED]


def _digests(served: list[Decision]) -> set[str]:
    """Of the files that the last of them trained on."""
    return set(served[-1].files.values()) if served else set()


def _user_insists(served: list[Decision], candidate: Decision, marks: Marks) -> bool:
    """Whether the user has accepted every file that it adds or, if it adds none, has just accepted one that it has."""
    if added := other_than(candidate.files, _digests(served)):
        return not other_than(added, marks.accepted)
    return bool(set(candidate.files.values()) & marks.newly_accepted)


def _gone_back_from(served: list[Decision]) -> set[str]:
    """The versions that the user has left for an older one. Without new data, that stands."""
    promoted = next(each for each in reversed(served) if each.decision != ROLLED_BACK)
    return {served[-1].newest, promoted.model_version, promoted.newest}


def _scores_since_choice(served: list[Decision], basis: str) -> list[float]:
    """Of the models scored on the same labels, from the user's last choice on."""
    chosen = [index for index, each in enumerate(served) if each.decision == CHOSEN]
    since = served[chosen[-1] :] if chosen else served
    return [each.score for each in since if each.basis == basis]


def _blamed(log: list[Decision], candidate: Decision, marks: Marks, evidence: Evidence) -> Files:
    """The files that the served model lacks or, if there are none and the inbox is the proven cause, all of them."""
    served_files = _digests(_served(log, candidate))
    new = other_than(candidate.files, served_files | marks.accepted)
    if evidence.cause == "settings":
        return {}
    if evidence.cause == "inbox":
        return new or candidate.files
    for earlier in reversed(log):
        if earlier.decision != REFUSED or evidence.harms:
            break
        if not other_than(earlier.files, served_files):  # it fell with no new file, as when a good one was deleted
            return {} if candidate.score >= earlier.score - evidence.margin else new
    return new
