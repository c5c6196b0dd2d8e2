"""Reads the reply to one of the device's own yes-or-no questions."""

from appliance.domain.answer import Verdict, YesNoKind
from appliance.language.packs.pack import Pack
from appliance.language.packs.replies import Meaning
from appliance.language.understanding.classifier import Classifier
from appliance.language.understanding.reply_rules import Reply, ask_of


class ReplyReader:
    """With no `classifier`, it reads by rules alone."""

    def __init__(self, pack: Pack, classifier: Classifier | None = None) -> None:
        self._pack, self._classifier = pack, classifier

    def verdict(self, kind: YesNoKind, question: str, reply: str) -> Verdict:
        ask, said = ask_of(kind, question, self._pack), Reply(reply, self._pack)
        return said.plain_verdict(ask) or said.opening_verdict(ask) or said.unread_verdict(ask)

    def wants_privacy(self, reply: str) -> bool:
        """Whether it asks that someone not be told, whichever question it follows."""
        return Meaning.PRIVACY in Reply(reply, self._pack).meanings
