"""The time, the date and what is on today: from the clock and the schedule, never from a model."""

from appliance.dialogue.agents.phrasing import as_sentence
from appliance.dialogue.skills.skill import Response, Skill, SkillContext

_MOST_LISTED = 4


class Clock(Skill):
    intents = ("today", "time", "date")

    async def respond(self, context: SkillContext) -> Response | None:
        calendar, say, now = context.pack.calendar, context.say, context.now
        if context.intent in ("time", "date"):
            lines = say(context.intent, time=calendar.spoken_time(now.time()), date=calendar.spoken_date(now.date()))
            return Response(context.intent, lines + ([] if context.clock_is_sure else say("clock_doubt")), whole=True)
        if context.intent != "today":
            return None
        lines = []
        for event in context.agenda.still_to_come()[:_MOST_LISTED] if context.agenda else ():
            time, text = calendar.spoken_time(event.due.time()), as_sentence(event.reminder or "")
            lines += say("today_form" if event.form else "today_reminder", time=time, text=text)
        return Response("today", lines or say("today_nothing"), whole=True)
