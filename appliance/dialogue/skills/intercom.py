"""The patient's side of the intercom: asking for a caregiver, hearing if they came, and being asked about a caller."""

import asyncio
import contextlib
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from pydantic import TypeAdapter

from appliance.alerts.active import ChangeSignal
from appliance.dialogue.conversation.ask import Answer, Ask
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.intercom.accusations import Accusations
from appliance.dialogue.intercom.intercom_call import IntercomCall
from appliance.dialogue.skills.sending import message_to, read_back
from appliance.dialogue.skills.skill import PatientSkill, Priority, ProactivePrompt
from appliance.domain.alert import AlertKind, AlertState, is_same_name
from appliance.domain.answer import YesNoKind
from appliance.domain.intercom import Ending
from appliance.language.understanding.intercom_requests import RING, RingRequest, ring_request, takes_the_call

_AWAITED = "intercom_awaited"
_TIMES = TypeAdapter(dict[str, datetime])
_DELIVERY_SECONDS = 4.0
_WAIT, _WORTH_TELLING, _STILL_AWAKE = timedelta(minutes=5), timedelta(minutes=60), timedelta(minutes=15)


class Intercom(PatientSkill):
    """`call` is the latest. It `has_loudspeaker` while the voice is there to put one through."""

    def __init__(self, patient: PatientState) -> None:
        super().__init__(patient)
        self.call: IntercomCall | None = None
        self.has_loudspeaker, self.changes = False, ChangeSignal()
        self.accusations = Accusations(patient)
        self._awaited: dict[str, datetime] = {}  # Who has been asked to call, and when.

    async def load(self) -> None:
        self._awaited = await self.patient.load_state(_AWAITED, _TIMES.validate_json) or {}
        await self.accusations.load()
        self.patient.tasks.start("Keeping accusations", self.accusations.keep())

    @property
    def would_wake(self) -> bool:
        """It is quiet hours, and there is no sign that the patient is up or wants anyone."""
        patient, heard = self.patient, self.patient.last_heard
        is_up = self._awaited or patient.calls.open or (heard and patient.now() - heard < _STILL_AWAKE)
        return patient.agenda.is_quiet and not is_up

    async def connects_by_itself(self, call: IntercomCall) -> bool:
        calls = self.patient.calls
        return bool(calls.emergencies and await self.accusations.clears(call.token) and calls.emergencies)

    async def ask(self, call: IntercomCall, talk: Talk) -> None:
        """Twice at most, even after silence: they may have been dozing."""
        talk.route, talk.on_record = "intercom", False
        was_asked_for = any(is_same_name(name, call.name) for name in self._awaited)
        question = talk.phrase("intercom_as_asked" if was_asked_for else "intercom_question", name=call.name)
        ask = Ask(question, YesNoKind.OFFER, careful=True, among=[call.name])
        first = answer = await talk.ask(ask)
        if not (self._accepts(call, answer) or answer.is_no or answer.remark.is_a_request or answer.turn.concerns):
            talk.passed = None
            answer = await talk.ask(replace(ask, lines=talk.phrase("intercom_again", name=call.name)))
            if answer.doubted and answer.doubted is first.doubted:
                answer = replace(answer, verdict=answer.doubted)
        is_accepted = self._accepts(call, answer)
        talk.passed = None if is_accepted else talk.passed
        talk.ends = talk.passed is None
        if answer.is_no:
            call.end(Ending.DECLINED)
            talk.say("intercom_declined", name=call.name)
        elif talk.text and not is_accepted:
            talk.say("intercom_not_put_through", name=call.name)
        call.note_answer(accepts=is_accepted)

    def _accepts(self, call: IntercomCall, answer: Answer) -> bool:
        turn, patient = answer.turn, self.patient
        is_theirs = turn.sure and turn.is_the_patients and not answer.is_no
        return answer.is_yes or (is_theirs and takes_the_call(turn.text, call.name, patient.pack, patient.people))

    async def came(self, name: str) -> None:
        """The patient has been told that they rang."""
        await self._await({each: at for each, at in self._awaited.items() if not is_same_name(each, name)})

    def takes(self, talk: Talk) -> bool:
        return talk.intent == RING

    async def respond(self, talk: Talk) -> None:
        patient, names = self.patient, self.patient.caregivers
        request = ring_request(talk.text, talk.pack, patient.people) or RingRequest()
        asked, is_unwell = talk.turn, talk.pack.talk.unwell.search(talk.words)
        if not names:
            return talk.say("nobody_to_message")
        if not (among := [name for name in names if request.names is None or name in request.names]):
            return talk.say("intercom_only_these", names=talk.phrasing.all_of(names))
        if not (name := request.sure_name or await _ask_whom(talk, among)):
            return talk.say("left_as_is")
        await talk.committed()
        if is_unwell:  # Someone must answer that, and a push to talk goes only once.
            talk.ends = True
            return await patient.ask_helper(asked)
        if not any(each.pushes for each in patient.calls.manager.caregivers if each.name == name):
            return talk.say("intercom_no_phone", name=name)
        web = patient.settings.web
        if not (web and web.calls and self.has_loudspeaker):
            return await self._offer_message(name, talk)
        manager, active = patient.calls.manager, await patient.calls.manager.ask_to_talk(name)
        await self._await(self._awaited | {name: patient.now()})
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(manager.until(lambda: not active.alert.open), _DELIVERY_SECONDS)
        talk.say("intercom_still_trying" if active.alert.open else "intercom_asked", name=name)
        talk.ends = True
        return None

    def due(self) -> ProactivePrompt | None:
        now = self.patient.now()
        late = (name for name, at in self._awaited.items() if not timedelta() <= now - at < _WAIT)
        name = next(late, None)
        return ProactivePrompt(Priority.URGENT_MESSAGE, partial(self._tell_nobody_came, name)) if name else None

    async def _tell_nobody_came(self, name: str, talk: Talk) -> None:
        """A push that has not gone by now is withdrawn, so that it cannot bring a call hours later."""
        manager, call, asked_at = self.patient.calls.manager, self.call, self._awaited.get(name)
        await self.came(name)
        unsent = [
            each
            for each in manager.active_alerts.values()
            if each.alert.kind is AlertKind.TALK and each.alert.open and each.alert.audience.only == name
        ]
        for active in unsent:
            await manager.close(active, AlertState.CANCELLED)
        talk.ends = True
        if asked_at and abs(talk.now - asked_at) < _WORTH_TELLING:
            tried = call and is_same_name(call.name, name) and call.at >= asked_at
            talk.say("intercom_tried" if tried else "intercom_unreached" if unsent else "intercom_no_reply", name=name)

    async def _offer_message(self, name: str, talk: Talk) -> None:
        talk.on_record = False
        talk.say("intercom_cannot")
        await read_back(
            self.patient, talk, message_to(name, talk.phrase("intercom_message")[0].text, talk.turn, self.patient)
        )

    async def _await(self, awaited: dict[str, datetime]) -> None:
        if awaited != self._awaited:
            self._awaited = awaited
            with self.patient.despite_the_disk():
                await self.patient.save_state(_AWAITED, _TIMES.dump_json(awaited).decode())


async def _ask_whom(talk: Talk, names: list[str]) -> str | None:
    if len(names) == 1:
        question = talk.phrase("intercom_shall_i", name=names[0])
        return names[0] if (await talk.yes_or_no(YesNoKind.OFFER, question, question)).is_yes else None
    lines = talk.phrase("which_caregiver", names=talk.phrasing.all_of(names))
    again = talk.phrase("whom_again", names=talk.phrasing.any_of(names))
    return (await talk.ask(Ask(lines, None, again, among=names))).choice.chosen
