"""The rules of promotion, as functions of the log of decisions."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from odor_pipeline.warehouse.decisions import CHOSEN, JUDGED, REFUSED, ROLLED_BACK, Decision, Files

MAX_NAMED = 3  # harms in a reason


@dataclass(frozen=True)
class Evidence:
    """What is known of a candidate besides the log."""

    margin: float
    accepted: Collection[str] = ()  # the digests of the files whose refusal the user has overruled
    score_to_keep: float | None = None  # of the model with no inbox, or of one that the log has on other labels
    harms: Sequence[str] = ()  # to single descriptors, or to calibration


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


def is_overruled(log: list[Decision], candidate: Decision) -> bool:
    """Whether it trained on a file of a model that the user chose, which a model with no inbox cannot then judge."""
    served = [each for each in log if each.decision != REFUSED]
    chosen = {digest for each in served if each.decision == CHOSEN for digest in each.files.values()}
    return bool(chosen & _digests(served) & set(candidate.files.values()))


def is_undecided(log: list[Decision], candidate: Decision, accepted: Collection[str]) -> bool:
    """False if it is served, or the user went back from it."""
    served = _served(log, candidate)
    if served and candidate.model_version == served[-1].model_version:
        return False
    return candidate.model_version not in _gone_back_from(served) or _user_insists(served, candidate, accepted)


def judge(log: list[Decision], candidate: Decision, evidence: Evidence) -> Verdict:
    if not is_undecided(log, candidate, evidence.accepted):
        return Verdict(None)
    served = _served(log, candidate)
    scores = [*_scores_since_choice(served, candidate.basis), evidence.score_to_keep]
    best = max((score for score in scores if score is not None), default=None)
    if best is None:
        return Verdict(replace(candidate, reason="the first model scored on these labels"))
    figures = f"held-out macro AUROC {candidate.score:.4f}, against a best of {best:.4f}"
    reasons = [f"{figures} and a margin of {evidence.margin:g}", *evidence.harms[:MAX_NAMED]]
    if len(evidence.harms) > MAX_NAMED:
        reasons.append(f"{len(evidence.harms) - MAX_NAMED} more such harms")
    candidate = replace(candidate, best_before=best, reason="; ".join(reasons))
    if candidate.score >= best - evidence.margin and not evidence.harms:
        return Verdict(candidate)
    if _user_insists(served, candidate, evidence.accepted):
        reason = f"{candidate.reason}; the user accepted {', '.join(other_than(candidate.files, _digests(served)))}"
        return Verdict(replace(candidate, decision=CHOSEN, reason=reason))

    blamed = _blamed(log, candidate, evidence, _digests(served))
    advice = f"set aside {', '.join(blamed)}; `odor accept`" if blamed else f"`odor serve {candidate.experiment}`"
    return Verdict(replace(candidate, decision=REFUSED, reason=f"{candidate.reason}; {advice} overrules this"), blamed)


def _served(log: list[Decision], candidate: Decision) -> list[Decision]:
    return [each for each in log if each.experiment == candidate.experiment and each.decision != REFUSED]


def _digests(served: list[Decision]) -> set[str]:
    """Of the files that the last of them trained on."""
    return set(served[-1].files.values()) if served else set()


def _user_insists(served: list[Decision], candidate: Decision, accepted: Collection[str]) -> bool:
    """Whether the user has accepted every file that it adds."""
    added = other_than(candidate.files, _digests(served))
    return bool(added) and not other_than(added, accepted)


def _gone_back_from(served: list[Decision]) -> set[str]:
    """The versions that the user has left for an older one. Without new data, that stands."""
    if not served:
        return set()
    promoted = next(each for each in reversed(served) if each.decision != ROLLED_BACK)
    return {served[-1].newest, promoted.model_version, promoted.newest}


def _scores_since_choice(served: list[Decision], basis: str) -> list[float]:
    """Of the models scored on the same labels, from the user's last choice on."""
    chosen = [index for index, each in enumerate(served) if each.decision == CHOSEN]
    since = served[chosen[-1] :] if chosen else served
    return [each.score for each in since if each.basis == basis]


def _blamed(log: list[Decision], candidate: Decision, evidence: Evidence, served_files: Collection[str]) -> Files:
    """The files that the served model lacks or, if there are none and the inbox is the proven cause, all of them."""
    suspects = other_than(candidate.files, evidence.accepted)
    new = other_than(suspects, served_files)
    if evidence.harms:
        return new or suspects
    for earlier in reversed(log):
        if earlier.decision != REFUSED:
            break
        if not other_than(earlier.files, served_files):  # it fell with no new file, as when a good one was deleted
            return {} if candidate.score >= earlier.score - evidence.margin else new
    return new
