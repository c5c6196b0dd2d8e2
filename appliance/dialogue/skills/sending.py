"""A message from the patient to one caregiver. It is read back first, and never kept as talk."""

import asyncio
import contextlib
from dataclasses import replace

from appliance.dialogue.agents.phrasing import as_sentence
from appliance.dialogue.conversation.ask import Ask, Remark, Stakes
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.skill import PatientSkill
from appliance.domain.alert import AlertKind, Audience, Severity
from appliance.domain.answer import YesNoKind
from appliance.domain.form import Kind
from appliance.domain.turn import UserTurn
from appliance.domain.utterance import NOBODY, Utterance
from appliance.language.words import plain, without
from appliance.records.store.events import Event, EventKind
from appliance.records.store.messages import MAX_MESSAGE_CHARACTERS

_DELIVERY_SECONDS = 4.0


class Sending(PatientSkill):
    intents = ("send_message",)

    async def respond(self, talk: Talk) -> None:
        patient, turn, talk.on_record = self.patient, talk.turn, False
        names, (name, text) = patient.caregivers, patient.people.addressee_in(talk.text)
        cues = (talk.pack.talk.cues["empty_message"], talk.pack.words.padding)
        is_empty = not without(plain(text, talk.pack), *cues)
        unsent = [each for each in await patient.events.undecided(EventKind.MESSAGE) if name in (None, each.only)]
        if not names:
            return talk.say("nobody_to_message")
        if is_empty and unsent and (kept := unsent[-1]).said and talk.pack.talk.cues["kept_message"].search(talk.words):
            await read_back(patient, talk, kept)
            return None
        if not (name := name or await _ask_whom(talk, names)):
            return talk.say("not_sent")
        if is_empty:
            if not await ask_for_words(talk, name):
                return talk.say("not_sent")
            turn, text = talk.turn, talk.text
        await read_back(patient, talk, message_to(name, text, turn, patient))
        return None


async def _ask_whom(talk: Talk, names: list[str]) -> str | None:
    if len(names) == 1:
        return names[0]
    lines = talk.phrase("which_caregiver", names=talk.phrasing.all_of(names))
    again = talk.phrase("whom_again", names=talk.phrasing.any_of(names))
    return (await talk.ask(Ask(lines, None, again, Stakes.HIGH, among=names))).choice.chosen


async def ask_for_words(talk: Talk, name: str) -> bool:
    def claims(remark: Remark) -> bool:
        return remark.intent not in ("forget", "goodbye")

    return (await talk.ask(Ask(talk.phrase("what_to_send", name=name), Kind.OPEN, claims=claims))).is_settled


def message_to(name: str, text: str, turn: UserTurn, patient: PatientState) -> Event:
    event = patient.event(EventKind.MESSAGE, replace(turn, text=text, before="", audience=NOBODY))
    return event.model_copy(update={"only": name, "confidential": turn.confidential, "undecided": True})


async def read_back(patient: PatientState, talk: Talk, message: Event) -> Utterance | None:
    """Sends it on a yes, and returns its words. Any concern in them waits for this, and is talked over if it stays."""
    said, name = message.said, message.only
    assert said and name
    if message.confidential and name in patient.people.accused_in(said.words):
        talk.say("not_sent")
        return None
    if len(said.words) > MAX_MESSAGE_CHARACTERS:
        talk.say("too_long")
        return None
    talk.carries.add(said.id)
    lines, again = (
        talk.phrase("message_read_back", name=name, text=as_sentence(said.words)),
        talk.phrase("send_again", name=name),
    )
    answer = await talk.yes_or_no(YesNoKind.OFFER, lines, again, stakes=Stakes.HIGH, careful=True, among=[name])
    if answer.is_yes and name not in answer.choice.ruled_out and answer.choice.chosen in (None, name):
        return await send(patient, talk, message, replace(said, audience=name))
    if answer.is_settled or message.confidential or not await _keep(patient, message):
        with patient.despite_the_disk():
            await patient.events.drop(message)
        talk.say("not_sent")
    else:
        talk.say("kept_unsent", name=name)
    return None


async def _keep(patient: PatientState, message: Event) -> bool:
    with patient.despite_the_disk():
        await patient.events.keep(message)
        return True
    return False


async def send(
    patient: PatientState, talk: Talk, message: Event, said: Utterance, about: str | None = None
) -> Utterance:
    manager, name = patient.calls.manager, message.only
    message = message.model_copy(update={"said": said, "undecided": False})
    await patient.concerns.told_in_a_message(said.id)
    if name not in patient.caregivers:  # They wrote on the care page, and will read it there.
        await patient.events.keep(message, rewords=True)
        talk.say("message_on_page", name=name)
        return said
    audience = Audience(only=name, confidential=message.confidential)
    active = await manager.call(
        AlertKind.MESSAGE,
        Severity.LOW,
        words=said.words,
        utterance_id=said.id,
        subject=message.key,
        about=about,
        audience=audience,
    )
    with patient.despite_the_disk():
        await patient.events.keep(message, rewords=True)
    if not any(each.pushes for each in manager.caregivers if each.name == name):
        talk.say("message_on_page", name=name)
        return said
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(manager.until(lambda: not active.alert.open), _DELIVERY_SECONDS)
    talk.say("message_waiting" if active.alert.open else "message_sent", name=name)
    return said
