"""Medicine and feeling unwell. No advice is given and no model is asked: the patient is referred to a person."""

from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.talk_guard import language_of
from appliance.dialogue.conversation.ask import Stakes
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import Skill
from appliance.language.packs.pack import Pack
from appliance.language.understanding.intents import asks, is_about_medicine
from appliance.language.words import is_negated, plain
from appliance.records.store.scheduled_events import Standing

# These take what was said as small talk, so they give way when there is more to it.
_SOCIAL = (None, "how_are_you", "greeting", "thanks")
_ENOUGH_WORDS = 4  # "Pink ones" may as well be roses.


class Referral(Skill):
    intents = ("next_medicine",)

    def takes(self, talk: Talk) -> bool:
        words = plain(talk.text, talk.pack)
        is_unwell = talk.intent in _SOCIAL and not asks(talk.text, talk.pack) and _is_unwell(words, talk.pack)
        return bool(words) and (is_unwell or _is_about_medicine(talk))

    async def respond(self, talk: Talk) -> None:
        if talk.intent == "next_medicine" and (lines := _next_medicine(talk)):
            talk.lines, talk.whole = lines, True
            return
        if _is_about_medicine(talk):
            talk.route, talk.lines, talk.before_call = "medicine", _on_medicine(talk), 1
        else:
            talk.route, talk.lines, talk.remembered = "unwell", talk.phrase("sorry"), True
        talk.lines += [] if talk.helper else talk.phrase(f"{talk.route}_refer")
        await talk.offer_helper(f"{talk.route}_offer", Stakes.LOW)


def _is_about_medicine(talk: Talk) -> bool:
    text, pack, is_question = talk.text, talk.pack, asks(talk.text, talk.pack)
    return (
        talk.intent == "next_medicine"
        or any(is_about_medicine(text, each) for each in (pack, language_of(text, pack)))
        or (
            talk.intent in (None, "cannot")
            and (is_question or len(text.split()) >= _ENOUGH_WORDS)
            and talk.agents.reader.hints_at_medicine(text, asking=is_question)
        )
    )


def _next_medicine(talk: Talk) -> list[Line]:
    """When the next reminder is, which is no advice."""
    if not (event := talk.agenda.next_medicine() if talk.agenda else None):
        return []
    calendar, days = talk.pack.calendar, (event.due.date() - talk.now.date()).days
    key = ("medicine_next", "medicine_next_tomorrow", "medicine_next_later")[min(max(days, 0), 2)]
    return talk.phrase(key, time=calendar.spoken_time(event.due.time()), date=calendar.spoken_date(event.due.date()))


def _on_medicine(talk: Talk) -> list[Line]:
    """No dose, no yes or no, and nothing of what was taken: only the record of reminders."""
    pack, say, agenda, words = talk.pack, talk.phrase, talk.agenda, plain(talk.text, talk.pack)
    if not asks(talk.text, pack) and pack.talk.done.search(words) and not pack.talk.doubt.search(words):
        return say("brief") + say("medicine")
    spoken = [each for each in agenda.today() if each.medicine and each.spoken_at] if agenda else []
    coming = [each for each in agenda.still_to_come() if each.medicine] if agenda and talk.clock_is_sure else []
    lines = say("medicine") + ([] if spoken else say("medicine_no_record"))
    for last in spoken[-1:]:
        key = "medicine_confirmed" if last.standing is Standing.DONE else "medicine_unconfirmed"
        lines += say(key, time=pack.calendar.spoken_time(last.due.time()))
    return lines + (say("medicine_next", time=pack.calendar.spoken_time(coming[0].due.time())) if coming else [])


def _is_unwell(words: str, pack: Pack) -> bool:
    """Of themselves, and now: not "my sister was poorly" or "I used to get headaches"."""
    troubled = any(not is_negated(words, match.start(), pack) for match in pack.talk.unwell.finditer(words))
    return troubled and not (pack.memory.someone_else.search(words) or pack.talk.cues["long_ago"].search(words))
