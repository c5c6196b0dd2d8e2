"""Reads the reply to one of the device's own yes-or-no questions.

Rules decide a reply that is made of their phrases alone. The classifier reads the rest, and rules may veto it.
"""

from collections.abc import Mapping

from appliance.domain.answer import Verdict, YesNoKind
from appliance.language.packs.pack import Pack
from appliance.language.packs.replies import Meaning
from appliance.language.understanding.classifier import Classifier
from appliance.language.understanding.double_negatives import disowned_denial
from appliance.language.understanding.reply_rules import QuestionKind, ReplyWords, kind_of_question
from appliance.language.words import statements

# The head also answers these questions of every reply, beside each `QuestionKind`.
PRIVACY, CORRECTION = "privacy", "correction"
# The head has no label for the other verdicts, which are the dialogue's.
READ_VERDICTS = (Verdict.YES, Verdict.NO, Verdict.UNCLEAR, Verdict.ELSEWHERE)
OPPOSITE = {Verdict.YES: Verdict.NO, Verdict.NO: Verdict.YES}


class ReplyReader:
    """With no `classifier`, it reads by rules alone."""

    def __init__(self, pack: Pack, classifier: Classifier | None = None) -> None:
        self._pack, self._classifier = pack, classifier

    def verdict(self, kind: YesNoKind, question: str, reply: str) -> Verdict:
        ask, said = kind_of_question(kind, question, self._pack), ReplyWords(reply, self._pack)
        if verdict := said.plain_verdict(ask):
            return verdict
        if disowned_denial(statements(reply, self._pack), self._pack):
            return Verdict.UNCLEAR
        if not self._classifier:
            return said.opening_verdict(ask) or said.unread_verdict(ask)
        return weighed(ask, said, _chances(self._classifier, ask, said), self._classifier.thresholds)

    def wants_privacy(self, reply: str) -> bool:
        """Whether it asks that someone not be told, whichever question it follows."""
        said = ReplyWords(reply, self._pack)
        if Meaning.PRIVACY in said.meanings or not said.rest or not self._classifier:
            return Meaning.PRIVACY in said.meanings
        return _chances(self._classifier, PRIVACY, said)[Verdict.YES] >= self._classifier.thresholds[PRIVACY]

    def may_correct(self, reply: str) -> bool:
        """Whether it seems to say that the device has misunderstood. So does "I'm not joking", now and then."""
        said = ReplyWords(reply, self._pack)
        if (is_cued := bool(self._pack.replies.correction.search(said.words))) or not self._classifier:
            return is_cued
        return _chances(self._classifier, CORRECTION, said)[Verdict.YES] >= self._classifier.thresholds[CORRECTION]


def weighed(
    ask: QuestionKind, said: ReplyWords, chances: Mapping[Verdict, float], thresholds: Mapping[str, float]
) -> Verdict:
    """The classifier's verdict, where it is sure enough and the rules do not forbid it."""
    verdict = max(chances, key=chances.__getitem__)
    if verdict is Verdict.ELSEWHERE:
        return said.opening_verdict(ask) or verdict
    if verdict is Verdict.UNCLEAR:
        return verdict
    if ask is QuestionKind.HARM and verdict is Verdict.NO:
        return verdict if said.may_deny_harm and chances[verdict] >= thresholds["denial"] else Verdict.UNCLEAR
    least = threshold_for(ask, said, verdict)
    return verdict if least and chances[verdict] - chances[OPPOSITE[verdict]] >= thresholds[least] else Verdict.UNCLEAR


def threshold_for(ask: QuestionKind, said: ReplyWords, verdict: Verdict) -> str | None:
    """It takes less to agree with the reply's opening words than to go without them. None is a veto."""
    opening = said.opens_with(ask)
    if opening is verdict:
        return "supported"
    return None if opening is OPPOSITE[verdict] and not said.may_turn_to(ask, verdict) else "unsupported"


def _chances(classifier: Classifier, asked: str, said: ReplyWords) -> dict[Verdict, float]:
    """The head has a label for each question and verdict. Only those of one question compete."""
    every = classifier.probabilities(said.text, said.marks)
    odds = {verdict: every[f"{asked} {verdict}"] for verdict in READ_VERDICTS}
    return {verdict: each / sum(odds.values()) for verdict, each in odds.items()}
