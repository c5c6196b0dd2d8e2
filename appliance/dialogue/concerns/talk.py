"""Talking a concern over, one question at a time.

a wish to die   is told. "Are you thinking of harming yourself?": anything but a clear no is an emergency
a wrong dose    is told. "How do you feel now?"
a stranger      "Please give them nothing more", and is told. "When was this?", or "Are they still there?"
mistreatment    "Are you on your own?", "Who shall it be?", "Shall I tell Ben, and nobody else?". Only a yes sends it
any other       its own question, then "May I tell Anna?". Only a refusal keeps it back

To "You've misunderstood", it says what it understood, and asks if that is right. A no ends the talk as a refusal does.
"""

from dataclasses import replace
from functools import partial
from typing import Any

from appliance.dialogue.agents.line import Line
from appliance.dialogue.concerns.open_concerns import OpenConcern
from appliance.dialogue.conversation.ask import Answer, Ask, Stakes
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.talk import Talk
from appliance.domain.alert import AlertKind, Severity, is_same_name
from appliance.domain.answer import Verdict, YesNoKind
from appliance.domain.concern import Concern
from appliance.domain.emergency import EmergencyKind
from appliance.domain.form import Kind
from appliance.domain.turn import Placement
from appliance.domain.turn_kind import TurnKind
from appliance.language.understanding.intents import asks

_UNANSWERED_SECONDS, _HARM_SECONDS = 120.0, 30.0
_MOST_QUESTIONS_OF_WHOM = 4
# Not confusion or a hallucination, where to deny it is part of the thing.
_MAY_BE_CORRECTED = (Concern.FALL, Concern.MOOD, Concern.MEDICINE, Concern.SYMPTOM, Concern.MISTREATMENT)


class ConcernTalk:
    """`matters` are of one rank, and any of that rank that come up in the talk join them."""

    def __init__(self, patient: PatientState, talk: Talk, matters: list[OpenConcern]) -> None:
        self._patient, self._concerns, self._talk = patient, patient.concerns, talk
        self._first, self._concern = matters[0], matters[0].concern
        talk.on_record = False

    def without_asking(self, *, is_stored: bool) -> list[Line]:
        """For one that has been passed on while help is on its way."""
        self._talk.say(f"concern_{self._concern}")
        self._say_told("telling", self._who_is_told(), is_stored=is_stored)
        return self._talk.take_lines()

    async def run(self, _: Talk) -> None:
        try:
            if self._concern is Concern.MISTREATMENT:
                await self._mistreatment()
            elif self._concern.is_always_passed_on:
                await self._always_passed_on()
            else:
                await self._ordinary()
        except Exception:  # Or the same talk would begin again at once.
            for matter in self._matters:
                await self._concerns.lapse(matter)
                self._concerns.settle(matter)
            raise

    @property
    def _matters(self) -> list[OpenConcern]:
        now = self._patient.now()
        same_rank = [each for each in self._concerns.all if each.concern.talk_rank == self._concern.talk_rank]
        return [each for each in same_rank if each is self._first or each.is_due(now)]

    @property
    def _ruled_out(self) -> set[str]:
        """Of mistreatment, also anyone who has been accused of any that is still untold."""
        matters = [each for each in self._concerns.all if each.concern.talk_rank == self._concern.talk_rank]
        accused = (self._patient.people.accused_in(m.words) for m in matters if m.concern is Concern.MISTREATMENT)
        return set().union(*accused, *(each.ruled_out for each in matters))

    async def _always_passed_on(self) -> None:
        talk, is_harm = self._talk, self._concern is Concern.WISH_TO_DIE
        talk.say(f"concern_{self._concern}")
        self._say_told(
            "telling" if self._concern.is_of_strangers else "must_tell", self._who_is_told(), is_stored=False
        )
        if is_harm:
            await self._concerns.note_harm_question(is_open=True)
            answer = await self._own_question(YesNoKind.HARM, stakes=Stakes.GRAVE, lapses_after_seconds=_HARM_SECONDS)
            if not answer.is_no:
                await self._call(answer, ask_first=False)
            await self._concerns.note_harm_question(is_open=False)
        else:
            answer = await self._own_question(Kind.OPEN)
        joined = {each.concern for each in self._matters} - {self._concern}
        for matter in self._matters:
            self._concerns.settle(matter)
        if answer.wants_privacy:
            talk.say("still_must_tell")
        elif joined:  # The man at the door turns out to want money.
            talk.passed = talk.passed if answer.remark.is_a_request else None
            talk.say(f"concern_{joined.pop()}")
        elif self._concern.is_of_strangers and answer.is_settled and asks(answer.turn.text, talk.pack):
            talk.say(f"concern_{self._concern}")  # "Ought I to open the door?"
        elif self._concern.is_of_strangers and answer.is_settled:
            talk.lines += [*talk.phrase("thanks_for_telling"), *talk.phrase("caution")]
        elif answer.is_no if is_harm else answer.is_settled:
            talk.say("thanks_for_telling")

    async def _ordinary(self) -> None:
        talk, name = self._talk, self._who_is_told()
        talk.say(f"concern_{self._concern}")
        answer = await self._own_question(YesNoKind.HURT if self._concern is Concern.FALL else Kind.OPEN)
        if answer.corrects:
            return await self._take_back()
        if answer.remark.kind is TurnKind.COMPANY:
            talk.say("night_company")
        if answer.is_yes:
            self._first.came_with_call = True
            await self._call(answer, ask_first=True)
        matters = self._matters  # One that comes up in the next answer has not been asked about.
        if name and answer.verdict is not Verdict.SILENCE and not answer.wants_privacy:
            lines, again = talk.phrase("may_i_tell", name=name), talk.phrase("may_i_tell_again", name=name)
            why = talk.phrase(f"why_{self._concern}")
            answer = await self._ask(lines, YesNoKind.PERMISSION, again, among=[name], why=why)
            if answer.corrects:
                return await self._take_back()
        elif not answer.wants_privacy:
            answer = Answer()
        if not (matters := [each for each in matters if each in self._concerns.all]):  # They were forgotten meanwhile.
            return None
        ruled_out, chosen = self._ruled_out, answer.choice.chosen or (name if answer.is_yes else None)
        is_reluctant = any(self._patient.agents.reader.replies.wants_privacy(each.words) for each in matters)
        if chosen and chosen not in ruled_out and not (answer.is_no and chosen == name):
            await self._pass_on(matters, chosen, alone=bool(ruled_out) or chosen != name)
        elif answer.is_settled or ruled_out or is_reluctant:
            await self._keep_private(matters, "kept_private")
        else:
            talk.lines += talk.phrase("to_be_safe") if answer.turn.text else []
            await self._pass_on(matters, name, alone=False)
        return None

    async def _take_back(self) -> None:
        """Any other concern that waits with it then has a talk of its own."""
        self._talk.say("misunderstood")
        mistaken = [each for each in self._matters if each.concern is self._concern]
        await self._keep_private(mistaken, "nothing_to_pass_on")

    async def _pass_on(self, matters: list[OpenConcern], name: str | None, *, alone: bool) -> None:
        alerts = alone or not (self._first.came_with_call and self._patient.calls.emergencies)
        stored = [
            await self._concerns.pass_on(each, name if alone else None, alerts=alerts or each is not self._first)
            for each in matters
        ]
        for matter in matters:
            self._concerns.settle(matter)
        if alerts:
            self._say_told("passed_on_only" if alone else "telling", name, is_stored=all(stored))

    async def _mistreatment(self) -> None:
        talk, chosen = self._talk, None
        lines, again, why = map(talk.phrase, ("are_you_alone", "are_you_alone_again", "why_alone"))
        answer = await self._ask(lines, YesNoKind.ALONE, again, why=why, may_be_corrected=False)
        is_alone = answer.is_yes
        if answer.verdict is Verdict.SILENCE or (self._first.talks and not (is_alone or answer.wants_privacy)):
            return await self._postpone()
        if is_alone:
            talk.say("mistreatment_again" if self._first.talks else "concern_mistreatment")
        refuses = answer.wants_privacy and not answer.choice.ruled_out
        for _ in range(_MOST_QUESTIONS_OF_WHOM):
            if not self._matters:  # It was forgotten meanwhile.
                return None
            if refuses:
                return await self._keep_private(self._matters, "nobody_told")
            if not (names := self._allowed()):
                talk.say("nobody_else_to_tell" if self._patient.caregivers else "nobody_to_tell")
                return await self._postpone(for_good=True)
            confidant = (name for name in names if is_same_name(name, self._patient.settings.alerts.mistreatment_to))
            offered = chosen if chosen in names else next(confidant, names[0] if len(names) == 1 else None)
            answer = await self._ask_whom(names, offered, is_alone=is_alone)
            if answer.corrects:
                return await self._take_back()
            chosen, choice = answer.choice.chosen, answer.choice
            is_agreed = (answer.is_yes and not chosen) or (answer.is_settled and not answer.is_no and chosen == offered)
            if offered and is_agreed and offered not in self._ruled_out:
                return await self._pass_on(self._matters, offered, alone=True)
            if not answer.is_settled:
                break
            if offered and answer.is_no and len(names) > 1:
                await self._rule_out({offered})
            is_last_no = answer.is_no and len(names) == 1
            refuses = not chosen and (choice.nobody or ((answer.wants_privacy or is_last_no) and not choice.ruled_out))
        return await self._postpone()

    async def _ask_whom(self, names: list[str], offered: str | None, *, is_alone: bool) -> Answer:
        """With someone in the room, no question says what it is about, and "nothing happened" may be for their ears."""
        talk = self._talk
        ask = partial(self._ask, may_be_corrected=is_alone, why=talk.phrase("why_mistreatment") if is_alone else [])
        if offered:
            lines = talk.phrase("shall_i_tell_only" if is_alone else "shall_i_pass_words_on", name=offered)
            return await ask(lines, YesNoKind.PERMISSION, talk.phrase("only_again", name=offered), among=[offered])
        listed = talk.phrasing.any_of(names)
        lines = talk.phrase("whom_shall_i_tell" if is_alone else "to_whom_shall_words_go", names=listed)
        return await ask(lines, None, talk.phrase("whom_again", names=listed), among=names)

    async def _own_question(self, expects: YesNoKind | Kind, **options: Any) -> Answer:
        """Each reply is kept with the concern, unless it is a refusal, or holds something graver."""
        lines = self._talk.phrase(f"ask_{self._concern}")
        again = self._talk.phrase("ask_fall_again") if expects is YesNoKind.HURT else []
        answer = await self._ask(lines, expects, again, **options)
        if answer.turn.text and answer.turn.placement is not Placement.REPLY and not (again or answer.is_settled):
            answer = await self._ask(lines, expects, again, **options)  # Their story went on, over the question.
        if kept := [each.turn for each in (answer.earlier, answer) if each and self._may_keep(each, expects)]:
            reply = replace(kept[-1], text=" ".join(turn.whole_text for turn in kept), before="")
            await self._concerns.add_reply(self._first, lines[0].text, reply.utterance(self._patient.now()))
        return answer

    def _may_keep(self, answer: Answer, expects: YesNoKind | Kind) -> bool:
        turn, is_graver = answer.turn, any(c.talk_rank < self._concern.talk_rank for c in answer.turn.concerns)
        is_answer = answer.is_on_the_subject or expects is YesNoKind.HARM
        is_private = answer.wants_privacy or is_graver or turn.confidential
        return bool(turn.text) and turn.is_the_patients and is_answer and not is_private

    async def _ask(
        self, lines: list[Line], expects: YesNoKind | Kind | None, again: list[Line], **options: Any
    ) -> Answer:
        """The answer `corrects` only once they have confirmed it."""
        options.setdefault("may_be_corrected", self._concern in _MAY_BE_CORRECTED)
        answer = await self._put(lines, expects, again, **options)
        if not answer.corrects:
            return answer
        is_refused = expects is YesNoKind.PERMISSION and answer.is_no and self._concern is not Concern.MISTREATMENT
        if not (is_refused or answer.wants_privacy):
            understood = [*self._talk.phrase(f"why_{self._concern}"), *self._talk.phrase("is_that_so")]
            check = await self._put(understood, YesNoKind.CHECK, [])
            if check.wants_privacy:
                return replace(check, verdict=Verdict.GIVEN)
            if check.is_no and self._concern not in check.turn.concerns:  # Not "No, it was the night carer who hit me".
                return answer
            if check.verdict is Verdict.SILENCE:
                return check
            if not answer.is_settled:
                return await self._put(lines, expects, again, **options | {"may_be_corrected": False})
        return replace(answer, corrects=False)

    async def _put(
        self, lines: list[Line], expects: YesNoKind | Kind | None, again: list[Line], **options: Any
    ) -> Answer:
        about = frozenset(each.concern for each in (self._first, *self._matters))
        ask = Ask(lines, expects, again, Stakes.HIGH, True, about=about, lapses_after_seconds=_UNANSWERED_SECONDS)
        answer = await self._talk.ask(replace(ask, **options))
        for each in filter(None, (answer.earlier, answer)):
            goes_on = each.turn.placement is not Placement.REPLY and not each.turn.confidential and not each.is_settled
            accuses = self._concern is Concern.MISTREATMENT and self._concern in each.turn.concerns
            if each.turn.text and each.turn.is_the_patients and (accuses or (goes_on and not each.wants_privacy)):
                await self._concerns.add_words(self._first, each.turn.text)
            await self._rule_out(each.choice.ruled_out)
        return answer

    async def _rule_out(self, names: set[str] | frozenset[str]) -> None:
        if names and self._first.event.undecided:
            self._first.event.details["ruled_out"] = sorted(self._first.ruled_out | names)
            await self._concerns.store(self._first)

    async def _call(self, answer: Answer, *, ask_first: bool) -> None:
        """The call has the concern's words only if those have been passed on."""
        said = None if self._first.event.undecided or answer.wants_privacy else self._first.event.said
        fall = None if answer.wants_privacy else EmergencyKind.FALL
        await self._patient.calls.manager.call(
            AlertKind.HELP,
            Severity.EMERGENCY,
            words=said.words if said else "",
            utterance_id=said.id if said else None,
            ask_first=ask_first,
            about=EmergencyKind.SELF_HARM if self._concern is Concern.WISH_TO_DIE else fall,
        )

    async def _keep_private(self, matters: list[OpenConcern], key: str) -> None:
        is_gone = await self._concerns.keep_private(matters)
        self._talk.say(key if is_gone else "not_told_nor_deleted")

    async def _postpone(self, *, for_good: bool = False) -> None:
        again = [await self._concerns.postpone(matter, for_good=for_good) for matter in self._matters]
        if not for_good:
            self._talk.say("not_passed_on_yet" if any(again) else "not_passed_on")

    def _allowed(self) -> list[str]:
        ruled_out = self._ruled_out
        return [name for name in self._patient.caregivers if name not in ruled_out]

    def _who_is_told(self) -> str | None:
        return self._patient.calls.manager.first_recipient(AlertKind.CONCERN) or self._patient.helper

    def _say_told(self, key: str, name: str | None, *, is_stored: bool) -> None:
        self._talk.say(key if name else "only_noted" if is_stored else "nobody_to_tell", name=name)
