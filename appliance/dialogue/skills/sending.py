"""A message from the patient to one caregiver. It is read back first, and never kept as talk."""

import asyncio
import contextlib
from dataclasses import replace
from functools import partial

from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.phrasing import as_sentence
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.skills.skill import Effect, FollowUp, PatientSkill, Response, SkillContext
from appliance.domain.alert import AlertKind, Audience, Severity
from appliance.domain.concern import Concern
from appliance.domain.form import Kind
from appliance.domain.turn import UserTurn
from appliance.language.understanding.agreement import agrees
from appliance.language.understanding.intents import named_in
from appliance.language.words import plain, without
from appliance.records.store.events import EventKind
from appliance.records.store.messages import MAX_MESSAGE_CHARACTERS

_DELIVERY_SECONDS = 4.0


class Sending(PatientSkill):
    intents = ("send_message",)

    async def respond(self, context: SkillContext) -> Response | None:
        names, pack = self.patient.caregivers, context.pack
        name, begins = named_in(context.text, names, pack), pack.talk.cues["telling"].match(context.words)
        if context.intent != "send_message" and not (
            name and begins and named_in(" ".join(context.words.split()[:6]), [name], pack)
        ):
            return None
        if not names:
            return Response("send_message", context.say("nobody_to_message"), logged=False)
        if name and named_in(" ".join(context.words.split()[:8]), [name], pack):
            return self._addressed(name, _message_in(context.text, name, context), context)
        return self._ask_whom(context.text, context)

    def _ask_whom(self, text: str, context: SkillContext) -> Response:
        def reply(context: SkillContext) -> Response | None:
            if name := named_in(context.text, self.patient.caregivers, context.pack):
                return self._addressed(name, text, context)
            agreed = agrees(context.text, context.pack)
            if agreed and len(self.patient.caregivers) == 1:
                return self._addressed(self.patient.caregivers[0], text, context)
            return None if agreed is None else _private(context.say("not_sent"))

        lines = context.say("which_caregiver", names=context.phrasing.all_of(self.patient.caregivers))
        return replace(_private(lines, reply, Kind.OPEN), awaits_name=True)

    def _addressed(self, name: str, text: str, context: SkillContext) -> Response:
        if not without(plain(text, context.pack), context.pack.talk.cues["empty_message"], context.pack.words.padding):
            return _private(
                context.say("what_to_send", name=name), lambda then: self._addressed(name, then.text, then), Kind.OPEN
            )
        return read_back(self.patient, name, text, context)


def read_back(
    patient: PatientState, name: str, text: str, context: SkillContext, also: Effect | None = None
) -> Response:
    """Sends it on a yes, and does `also`."""

    def reply(then: SkillContext) -> Response | None:
        if (agreed := agrees(then.text, then.pack)) is None:
            return None
        if not agreed:
            return _private(then.say("not_sent"))
        then.effects += filter(None, [also])
        if name not in patient.caregivers:  # They wrote on the care page, and will read it there.
            return _private(then.say("message_on_page", name=name))
        outcome: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        then.effects.append(
            partial(_send, patient, name, text, context.turn, outcome, then.say("message_sent", name=name)[0].text)
        )
        has_phone = any(each.push for each in patient.settings.caregivers if each.name == name)
        [waiting] = then.say("message_waiting" if has_phone else "message_on_page", name=name)
        return _private([Line(waiting.text, outcome, wait_seconds=_DELIVERY_SECONDS * has_phone)])

    if len(text) > MAX_MESSAGE_CHARACTERS:
        return _private(context.say("too_long"))
    return _private(context.say("message_read_back", name=name, text=as_sentence(text)), reply)


async def _send(
    patient: PatientState, name: str, text: str, turn: UserTurn, outcome: asyncio.Future[str | None], when_sent: str
) -> None:
    manager, is_confidential = patient.calls.manager, turn.concern is Concern.MISTREATMENT
    event = patient.event(EventKind.MESSAGE, turn).model_copy(
        update={"words": text, "only": name, "confidential": is_confidential}
    )
    audience = Audience(only=name, confidential=is_confidential)
    active = await manager.call(AlertKind.MESSAGE, Severity.LOW, words=text, subject=event.key, audience=audience)
    await patient.note(event)
    if turn.concern:
        manager.note_withheld_concern()

    async def follow() -> None:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(manager.until(lambda: not active.alert.open), _DELIVERY_SECONDS)
        if not outcome.done():
            outcome.set_result(None if active.alert.open else when_sent)

    patient.tasks.start("Sending a message", follow())


def _message_in(text: str, name: str, context: SkillContext) -> str:
    """What follows the name in "Tell Anna that…". "Ask Anna to ring me" makes sense only whole."""
    pack, tokens = context.pack, text.split()
    if pack.talk.cues["asking_of"].search(" ".join(context.words.split()[:6])):
        return text
    first = next(place for place in range(len(tokens)) if named_in(" ".join(tokens[: place + 1]), [name], pack))
    rest = tokens[first + 1 :]
    while rest and (
        plain(rest[0], pack) in plain(name, pack).split() or pack.talk.cues["that"].fullmatch(plain(rest[0], pack))
    ):
        del rest[0]
    message = " ".join(rest).lstrip(",: ")
    return message[:1].upper() + message[1:]


def _private(lines: list[Line], follow_up: FollowUp | None = None, expects: Kind = Kind.YES_NO) -> Response:
    return Response("send_message", lines, follow_up, expects, logged=False, passes_on=True)
