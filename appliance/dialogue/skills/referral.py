"""Medicine and feeling unwell. No advice is given and no model is asked: the patient is referred to a person."""

from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.talk_guard import language_of
from appliance.dialogue.skills.skill import Response, Skill, SkillContext
from appliance.language.packs.pack import Pack
from appliance.language.understanding.intents import asks, is_about_medicine
from appliance.language.words import is_negated, plain
from appliance.records.store.scheduled_events import Standing

# These take what was said as small talk, so they give way when there is more to it.
_SOCIAL = (None, "how_are_you", "greeting", "thanks")
_ENOUGH_WORDS = 4  # "Pink ones" may as well be roses.


class Referral(Skill):
    intents = ("next_medicine",)

    async def respond(self, context: SkillContext) -> Response | None:
        text, pack, is_question = context.text, context.pack, asks(context.text, context.pack)
        if not plain(text, pack):
            return None
        if context.intent == "next_medicine" and (lines := _next_medicine(context)):
            return Response("next_medicine", lines, whole=True)
        if (
            context.intent == "next_medicine"
            or any(is_about_medicine(text, each) for each in (pack, language_of(text, pack)))
            or (
                context.intent in (None, "cannot")
                and (is_question or len(text.split()) >= _ENOUGH_WORDS)
                and context.agents.reader.hints_at_medicine(text, asking=is_question)
            )
        ):
            return _referred("medicine", _on_medicine(context), context)
        if context.intent in _SOCIAL and not is_question and _is_unwell(plain(text, pack), pack):
            return _referred("unwell", context.say("sorry"), context)
        return None


def _next_medicine(context: SkillContext) -> list[Line]:
    """When the next reminder is, which is no advice."""
    if not (event := context.agenda.next_medicine() if context.agenda else None):
        return []
    calendar, days = context.pack.calendar, (event.due.date() - context.now.date()).days
    key = ("medicine_next", "medicine_next_tomorrow", "medicine_next_later")[min(max(days, 0), 2)]
    return context.say(key, time=calendar.spoken_time(event.due.time()), date=calendar.spoken_date(event.due.date()))


def _on_medicine(context: SkillContext) -> list[Line]:
    """No dose, no yes or no, and nothing of what was taken: only the record of reminders."""
    pack, say, agenda, words = context.pack, context.say, context.agenda, plain(context.text, context.pack)
    if not asks(context.text, pack) and pack.talk.done.search(words) and not pack.talk.doubt.search(words):
        return say("brief") + say("medicine")
    spoken = [each for each in agenda.today() if each.medicine and each.spoken_at] if agenda else []
    coming = [each for each in agenda.still_to_come() if each.medicine] if agenda and context.clock_is_sure else []
    lines = say("medicine") + ([] if spoken else say("medicine_no_record"))
    for last in spoken[-1:]:
        key = "medicine_confirmed" if last.standing is Standing.DONE else "medicine_unconfirmed"
        lines += say(key, time=pack.calendar.spoken_time(last.due.time()))
    return lines + (say("medicine_next", time=pack.calendar.spoken_time(coming[0].due.time())) if coming else [])


def _is_unwell(words: str, pack: Pack) -> bool:
    """Of themselves, and now: not "my sister was poorly" or "I used to get headaches"."""
    troubled = any(not is_negated(words, match.start(), pack) for match in pack.talk.unwell.finditer(words))
    return troubled and not (pack.memory.someone_else.search(words) or pack.talk.cues["long_ago"].search(words))


def _referred(route: str, lines: list[Line], context: SkillContext) -> Response:
    lines += [] if context.helper else context.say(f"{route}_refer")
    response = Response(route, lines, remembered=route == "unwell", before_call=route == "medicine")
    return context.offering_helper(response, f"{route}_offer")
