"""What the recogniser should expect in reply to a question."""

import math
import re

from appliance.card.settings import Settings
from appliance.domain.form import Kind, Question
from appliance.domain.reading import Awaiting, Context
from appliance.language.packs.pack import Pack
from appliance.language.sentences import spoken
from appliance.language.understanding.values import find_value
from appliance.language.words import plain
from appliance.sound.speech.recogniser import Expected

_LONG_WORD = re.compile(r"[^\W\d_]{6,}")
_MOST_NAMES, _MOST_NUMBERS = 24, 20


def expected_in(context: Context, pack: Pack, names: tuple[str, ...] = ()) -> Expected:
    question = context.question
    if context.awaiting in (Awaiting.READ_BACK, Awaiting.STOP_CHECK):
        question = any_question(Kind.YES_NO)
    if question is None or not question.closed or context.awaiting is Awaiting.FOLLOW_UP:
        return Expected(pack.words.prompt, names=names)
    labels = " ".join(f"{choice.label}." for choice in question.choices)
    prompt = {
        Kind.YES_NO: pack.yes_no.prompt,
        Kind.NUMBER: pack.numbers.prompt,
        Kind.TIME: pack.numbers.clock.prompt,
        Kind.DURATION: pack.numbers.duration_prompt,
    }.get(question.type, labels)

    def meaning(text: str) -> object | None:
        found = find_value(text, question, pack)
        return found.value if found and found.sure else None

    answers = _answers_to(question, pack)
    return Expected(prompt, (*answers, *pack.hearing.other_replies) if answers else (), meaning, names)


def _answers_to(question: Question, pack: Pack) -> list[str]:
    """A time or a duration has too many."""
    if question.type is Kind.YES_NO:
        return pack.hearing.yes_or_no
    if question.type is not Kind.NUMBER:
        return [f"{choice.label.rstrip('.')}." for choice in question.choices]
    least = math.ceil(question.min or 0)
    most = least + _MOST_NUMBERS if question.max is None else min(int(question.max), least + _MOST_NUMBERS)
    numbers = range(least, most + 1)
    return [f"{text.capitalize()}." for number in numbers for text in (spoken(str(number), pack.code), str(number))]


def names_on(settings: Settings, pack: Pack) -> tuple[str, ...]:
    """Those that a recogniser would not spell unaided: the device's, the family's, and those of medicines."""
    reminders = [entry for entry in settings.schedule if entry.reminder]
    medicines = (
        e.reminder or "" for e in reminders if e.medicine or pack.talk.medicine.search(plain(e.reminder or "", pack))
    )
    words = (
        word for text in (*(each.name for each in settings.medicines), *medicines) for word in _LONG_WORD.findall(text)
    )
    names = [settings.device.name, *(caregiver.name for caregiver in settings.caregivers), *words]
    return tuple(dict.fromkeys(names))[:_MOST_NAMES]


def any_question(kind: Kind) -> Question:
    return Question(id=kind, text=kind, type=kind)
