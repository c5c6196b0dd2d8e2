"""What the recogniser should expect in reply to a question."""

import re

from appliance.card.settings import Settings
from appliance.domain.form import Kind, Question
from appliance.domain.reading import Awaiting, Context
from appliance.language.packs.pack import Pack
from appliance.language.understanding.values import find_value
from appliance.language.words import plain
from appliance.sound.speech.recogniser import Expected

_LONG_WORD = re.compile(r"[^\W\d_]{6,}")
_MOST_NAMES = 12


def expected_in(context: Context, pack: Pack) -> Expected:
    question = context.question
    if context.awaiting in (Awaiting.READ_BACK, Awaiting.STOP_CHECK):
        question = any_question(Kind.YES_NO)
    if question is None or not question.closed or context.awaiting is Awaiting.FOLLOW_UP:
        return Expected(pack.words.prompt)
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

    return Expected(prompt, meaning)


def vocabulary(settings: Settings, pack: Pack) -> str:
    """The card's names, which a recogniser would not spell unprompted: the family's, and any in a medicine reminder."""
    reminders = [entry for entry in settings.schedule if entry.reminder]
    medicines = (
        e.reminder or "" for e in reminders if e.medicine or pack.talk.medicine.search(plain(e.reminder or "", pack))
    )
    words = (word for text in medicines for word in _LONG_WORD.findall(text))
    names = [*(caregiver.name for caregiver in settings.caregivers), *words]
    return f"{', '.join(list(dict.fromkeys(names))[:_MOST_NAMES])}." if names else ""


def any_question(kind: Kind) -> Question:
    return Question(id=kind, text=kind, type=kind)
