"""The pack's reply to a turn of talk. It answers the kind of turn first, and stays with whoever or whatever was named.

A phrase is `to_KIND`, and its question `after_KIND`. Either may have a form for a `_person` or a `_pet`, with `{who}`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from appliance.dialogue.agents import life_story
from appliance.dialogue.agents.phrasing import Phrasing
from appliance.dialogue.conversation.ask import Remark
from appliance.dialogue.recall.subjects import Subject
from appliance.domain.turn_kind import GLAD, HEAVY, TurnKind
from appliance.language.packs.pack import Pack
from appliance.language.recall.clauses import is_in_the_past, tells_of_death
from appliance.language.understanding.values import yes_or_no
from appliance.language.words import plain
from appliance.records.memory.entities import Kind

_K = TurnKind
_TOPIC_WORDS = 12
_IDLE = (_K.ASSENT, _K.WELL)
_ON_A_TOPIC = (_K.MEMORY, _K.REMARK, _K.DOING, _K.PLEASURE)
_ELDERS = frozenset({"mother", "father", "grandmother", "grandfather", "aunt", "uncle"})
_FOND = (*GLAD, _K.REMARK, _K.DOING)


@dataclass(frozen=True)
class Response:
    """`kind` is what the turn was taken for, in its place in the talk. The `question` may be empty."""

    kind: TurnKind
    opening: str
    question: str = ""


class Responder:
    """`replies` are the device's last, oldest first. `known` is what is known of the patient."""

    def __init__(
        self, remark: Remark, replies: Sequence[str], known: Sequence[str], phrasing: Phrasing, pack: Pack
    ) -> None:
        self._remark, self._replies, self._known, self._phrasing, self._pack = remark, replies, known, phrasing, pack
        self._words, self._used = plain(remark.turn.text, pack), phrasing.used
        self._is_past = is_in_the_past(self._words, pack)
        self._last_reply = "".join(replies[-1:]) if remark.follows else ""
        self._asked_about = life_story.topic_asked_in(self._last_reply, self._used, pack)
        self._subject = _subject_of(remark, f"{remark.turn.text} {self._last_reply}", pack)

    def respond(self, *, may_ask: bool) -> Response:
        kind = self._in_context(self._remark.kind)
        if self._asked_about and self._pack.talk.cues["cannot_recall"].search(self._words):
            return Response(_K.ASSENT, self._phrasing.phrase("never_mind"))
        if kind in _IDLE:
            return self._idle(kind, may_ask=may_ask)
        if kind is _K.REMARK and self._remark.follows in HEAVY and self._last_reply.endswith("?"):
            return Response(_K.TROUBLE, self._phrasing.phrase("to_more_trouble"))
        if kind is _K.REMARK and self._last_reply.endswith("?") and not self._asked_about:
            return Response(kind, self._worded("to_answer"))
        # Two questions in a row are enough, unless something new has been told.
        is_new = kind is not self._remark.follows and kind not in _ON_A_TOPIC
        has_asked_twice = self._last_reply and all(each.endswith("?") for each in ("", *self._replies)[-2:])
        may_ask &= is_new or not has_asked_twice
        if kind is _K.GOOD_NEWS and (news := self._news()):
            return Response(kind, self._worded(f"to_{news}"), self._question(f"after_{news}") if may_ask else "")
        if kind is _K.MEMORY and not self._is_of_long_ago():
            return Response(kind, self._worded("to_story"), self._question("after_remark") if may_ask else "")
        topic = self._topic(kind)
        comment = life_story.comment(topic, self._used, self._pack) if topic and topic != self._asked_about else None
        opening = comment or self._worded(f"to_{kind}")
        if may_ask and topic:
            return Response(kind, opening, life_story.next_question(topic, self._used, self._pack))
        asked_of = _K.REMARK if kind is _K.PLEASURE and self._is_past else kind
        return Response(kind, opening, self._question(f"after_{asked_of}") if may_ask else "")

    def _is_of_long_ago(self) -> bool:
        """A story of this morning sounds much like one of 1950."""
        remark, subject = self._remark, self._subject
        is_in_a_run = remark.follows is _K.MEMORY or remark.follows_grief or self._asked_about
        is_of_the_gone = subject and (subject.has_died or subject.roles & _ELDERS)
        says_so = any(self._pack.talk.cues[cue].search(self._words) for cue in ("long_ago", "old_times"))
        return bool(is_in_a_run or is_of_the_gone or says_so or self._topic(_K.MEMORY))

    def _in_context(self, kind: TurnKind) -> TurnKind:
        """ "He loves his roses" is no good news of someone who has died."""
        has_died = bool(self._subject and self._subject.has_died)
        if has_died and kind in _FOND:
            return _K.LOSS if tells_of_death(self._remark.turn.text, self._pack) else _K.MEMORY
        if self._remark.follows_grief and kind in (_K.GOOD_NEWS, _K.PLEASURE):
            return _K.MEMORY
        if kind is _K.REMARK and self._subject and self._subject.roles & _ELDERS:
            return _K.MEMORY
        if has_died and kind in (_K.LONELY, _K.BAD_NEWS):
            return _K.LOSS
        return _K.WEARY if kind is _K.SLEEPLESS else kind

    def _idle(self, kind: TurnKind, *, may_ask: bool) -> Response:
        """After two such turns the talk has run out, and only then is a question taken from the stock."""
        found = yes_or_no(self._remark.turn.text, self._pack)
        is_invited = found and found.value and self._last_reply.endswith("?")
        opening = self._phrasing.phrase("to_well" if kind is _K.WELL else "go_on" if is_invited else "brief")
        if may_ask and self._remark.follows in _IDLE and not self._last_reply.endswith("?"):
            question = life_story.any_question(self._known, self._used, self._pack)
            return Response(kind, opening, f"{self._phrasing.phrase('new_subject')} {question}" if question else "")
        return Response(kind, opening)

    def _news(self) -> str | None:
        occasions = ("baby", "wedding", "success", "visit")
        return next(
            (f"news_{each}" for each in occasions if self._pack.talk.cues[f"news_{each}"].search(self._words)), None
        )

    def _topic(self, kind: TurnKind) -> str | None:
        """Only a short memory that opens a subject is surely about the word that cues a topic."""
        is_short, subject = len(self._words.split()) <= _TOPIC_WORDS, self._subject
        if kind is not _K.MEMORY or not is_short or self._remark.follows_grief:
            return None
        if self._asked_about or self._remark.follows in _ON_A_TOPIC:
            return None if subject else self._asked_about
        raised = life_story.topic_of(self._words, self._used, self._pack)
        return raised if raised and (not subject or self._pack.topics[raised].personal) else None

    def _question(self, key: str) -> str:
        """None is asked twice in a talk."""
        for _ in self._pack.talk.phrases.get(self._form_of(key), ()):
            question = self._worded(key)
            if not any(question in each for each in self._replies):
                return question
        return ""

    def _worded(self, key: str) -> str:
        who = self._subject.name or self._subject.relation if self._subject else ""
        text = self._phrasing.phrase(self._form_of(key), who=who)
        return text[:1].upper() + text[1:]

    def _form_of(self, key: str) -> str:
        """Only memories and losses are worded so as to fit the dead, and their questions fit nobody else."""
        subject, is_of_the_past = self._subject, key.endswith((_K.MEMORY, _K.LOSS))
        is_gone = subject and (subject.has_died or (key.endswith(_K.MEMORY) and bool(subject.roles & _ELDERS)))
        own = f"{key}_{subject.kind}" if subject and bool(is_gone) == is_of_the_past else key
        return own if own in self._pack.talk.phrases else key


def _subject_of(remark: Remark, said: str, pack: Pack) -> Subject | None:
    """A "he" may have been misplaced, so it counts only if the last reply named him. In a loss, it is who has died."""
    words = set(plain(said, pack).replace("'s", "").split())
    for subject in sorted(remark.subjects, key=lambda each: remark.kind is _K.LOSS and not each.has_died):
        is_said = not words.isdisjoint(
            [*plain(subject.name, pack).split(), *plain(subject.relation, pack).split()[-1:]]
        )
        if subject.kind in (Kind.PERSON, Kind.PET) and is_said:
            return subject
    return None
