"""One open question of the device's own, and what the patient's next words make of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from appliance.dialogue.agents.line import Line
from appliance.dialogue.recall.answering import Recollection
from appliance.dialogue.recall.subjects import Subject
from appliance.domain.answer import PersonChoice, Verdict, YesNoKind
from appliance.domain.concern import Concern
from appliance.domain.form import Kind
from appliance.domain.reading import Mood
from appliance.domain.turn import Placement, UserTurn
from appliance.domain.turn_kind import TurnKind
from appliance.language.understanding.media_requests import MediaRequest
from appliance.language.understanding.people import People
from appliance.language.understanding.replies import ReplyReader
from appliance.language.words import clause_spans


@dataclass(frozen=True)
class Remark:
    """A turn without the device's name. It `is_a_request` when it plainly asks for something that can be done.

    It `follows` a turn of that kind, if there was one a moment ago. It `follows_grief` for the rest of such a talk.
    """

    turn: UserTurn = field(default_factory=UserTurn)
    intent: str | None = None
    mood: Mood | None = None
    is_a_request: bool = False
    by_name: bool = False
    kind: TurnKind = TurnKind.REMARK
    follows: TurnKind | None = None
    follows_grief: bool = False
    media: MediaRequest = field(default_factory=MediaRequest)
    subjects: tuple[Subject, ...] = ()
    recollections: tuple[Recollection, ...] = ()


class Stakes(Enum):
    LOW = auto()  # The patient may change the subject, and that is the end of it.
    HIGH = auto()  # It gives way to a request or a call, and is then put again.
    GRAVE = auto()  # It takes whatever comes next.


@dataclass(frozen=True)
class Ask:
    """It `expects` a yes or no of some kind, a number, free words, or with none of those, one of the people `among`.

    An unclear reply draws the lines in `again`, if there are any. If it is `careful`, a reply counts only in the
    patient's own voice, heard for sure, and after the question. `claims` says which free words are an answer, in place
    of any that are no request. `about` is for a concern's question, which may be met with "don't tell anyone", and if
    it `may_be_corrected`, with "you've misunderstood". `why` is said before `again`, to a reply that is a question.
    """

    lines: list[Line]
    expects: YesNoKind | Kind | None
    again: list[Line] = field(default_factory=list)
    stakes: Stakes = Stakes.LOW
    careful: bool = False
    among: Sequence[str] = ()
    claims: Callable[[Remark], bool] | None = None
    about: frozenset[Concern] = frozenset()
    lapses_after_seconds: float = 90.0
    may_be_corrected: bool = False
    why: list[Line] = field(default_factory=list)


@dataclass(frozen=True)
class Answer:
    """`doubted` is a yes or no that was not taken. `earlier` is the first reply, if the question was put twice.

    One that `corrects` seems to say that the device has misunderstood.
    """

    verdict: Verdict = Verdict.SILENCE
    remark: Remark = field(default_factory=Remark)
    choice: PersonChoice = field(default_factory=PersonChoice)
    wants_privacy: bool = False
    doubted: Verdict | None = None
    earlier: "Answer | None" = None
    corrects: bool = False

    @property
    def is_yes(self) -> bool:
        return self.verdict is Verdict.YES

    @property
    def is_no(self) -> bool:
        return self.verdict is Verdict.NO

    @property
    def is_settled(self) -> bool:
        return self.verdict in (Verdict.YES, Verdict.NO, Verdict.GIVEN)

    @property
    def is_on_the_subject(self) -> bool:
        return self.verdict not in (Verdict.SILENCE, Verdict.ELSEWHERE)

    @property
    def turn(self) -> UserTurn:
        return self.remark.turn


def read_answer(ask: Ask, remark: Remark, replies: ReplyReader, people: People) -> Answer:
    turn, text = remark.turn, remark.turn.text
    if not text:
        return Answer(Verdict.UNCLEAR if remark.by_name else Verdict.SILENCE, remark)
    question = " ".join(line.text for line in ask.lines[-1:])
    verdict = replies.verdict(ask.expects, question, text) if isinstance(ask.expects, YesNoKind) else None
    if ask.expects is YesNoKind.OFFER and remark.intent == "dose" and remark.is_a_request and "?" in text:
        verdict = None  # "Did I have my tablet?" accepts no story.
    if ask.expects is YesNoKind.DONE and remark.intent == "motor_state" and verdict is not Verdict.YES:
        opening = replies.verdict(ask.expects, question, text[slice(*clause_spans(text)[0])])  # "Yes, and I'm off."
        verdict = opening if opening is Verdict.YES else verdict
    wants_privacy = (
        bool(ask.about) and turn.is_the_patients and (remark.intent == "forget" or replies.wants_privacy(text))
    )
    choice = people.choice_in(text, ask.among) if ask.among or wants_privacy else PersonChoice()
    if verdict not in (Verdict.YES, Verdict.NO):
        verdict = Verdict.GIVEN if wants_privacy or choice != PersonChoice() else _other_verdict(ask, remark, verdict)
    may_correct = ask.may_be_corrected and turn.is_the_patients and verdict not in (Verdict.YES, Verdict.ELSEWHERE)
    is_cheerful = remark.kind is TurnKind.WELL and ask.about == {Concern.MOOD} and not turn.concerns
    corrects = may_correct and (is_cheerful or replies.may_correct(text))
    answer = Answer(verdict, remark, choice, wants_privacy, corrects=corrects)
    if not (ask.careful and answer.is_settled) or wants_privacy:
        return answer
    if turn.placement is not Placement.REPLY or not turn.is_the_patients:
        return replace(answer, verdict=Verdict.UNCLEAR)
    return (
        answer if turn.sure or verdict is Verdict.GIVEN else replace(answer, verdict=Verdict.UNCLEAR, doubted=verdict)
    )


def _other_verdict(ask: Ask, remark: Remark, read: Verdict | None) -> Verdict:
    if ask.claims and read is not Verdict.UNCLEAR:
        return Verdict.GIVEN if ask.claims(remark) else Verdict.ELSEWHERE
    if remark.is_a_request or remark.turn.need or set(remark.turn.concerns) - ask.about:
        return Verdict.ELSEWHERE
    if isinstance(ask.expects, Kind):
        return Verdict.GIVEN
    return Verdict.ELSEWHERE if read is Verdict.ELSEWHERE and ask.stakes is Stakes.LOW else Verdict.UNCLEAR
