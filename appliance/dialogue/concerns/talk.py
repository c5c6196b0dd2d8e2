"""Talking a concern over: a kind word, who will be told, and one question. The patient's reply settles it.

mistreatment ──▶ "Are you on your own?" ──yes──▶ "I'll tell only Anna, unless…", or "Who shall I tell?"
                                        └─else─▶ "Shall I pass your words on?", which does not speak of it
"""

from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

from appliance.dialogue.agents.line import Line
from appliance.dialogue.concerns.passing_on import ConcernLog, Confidence
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.plan import Conversation, Interjection, Plan
from appliance.dialogue.conversation.reply import Reply
from appliance.domain.alert import AlertKind, Severity, is_same_name
from appliance.domain.concern import Concern
from appliance.domain.turn import Completeness, Placement, UserTurn
from appliance.language.understanding.agreement import agrees
from appliance.language.understanding.intents import named_in
from appliance.language.words import plain

# A yes to its question is trouble now: it asks whether to call someone, or calls.
_ASKS_FIRST = {Concern.FALL: True, Concern.WISH_TO_DIE: False}


class ConcernTalk:
    """`then` is what the conversation was about to say."""

    def __init__(
        self,
        patient: PatientState,
        log: ConcernLog,
        conversation: Conversation,
        confidence: Confidence,
        then: list[Line],
    ) -> None:
        self._patient, self._log, self._conversation = patient, log, conversation
        self._confidence, self._concern, self._then, self._pack = confidence, confidence.concern, then, patient.pack
        self._phrasing = patient.phrasing(Counter())
        named = patient.settings.alerts.mistreatment_to
        self._confidant = next((name for name in patient.caregivers if is_same_name(name, named)), None)

    def open(self) -> Reply:
        concern, told = self._concern, self._who_is_told()
        if concern is Concern.MISTREATMENT:
            return self._ask(self._say("are_you_alone"), self._when_alone_or_not)
        notice = ("must_tell" if concern.is_always_passed_on else "will_tell") if told else "will_note"
        lines = self._say(f"concern_{concern}") + self._say(notice, name=told) + self._say(f"ask_{concern}")
        return self._ask(lines, self._when_answered)

    def _who_is_told(self) -> str | None:
        return self._patient.calls.manager.first_recipient(AlertKind.CONCERN) or self._patient.helper

    async def _when_answered(self, turn: UserTurn) -> Reply:
        confidence, concern, told = self._confidence, self._concern, self._who_is_told()
        if confidence.settled.is_set():
            return self._end(self._say("already_told" if self._refuses(turn) else "brief", name=told))
        if self._refuses(turn) and not concern.is_always_passed_on:
            await self._log.keep_private(confidence)
            return self._end(self._say("kept_private"))
        if turn.text and turn.placement is not Placement.REPLY:  # Their story went on, over the question.
            confidence.event.words += f" {turn.text}"
            return self.open()
        if turn.text and not self._refuses(turn) and turn.is_the_patients:
            confidence.event.details |= {"question": self._say(f"ask_{concern}")[0].text, "reply": turn.text}
        await self._log.pass_on(confidence)
        if concern in _ASKS_FIRST and not self._refuses(turn) and turn.text and agrees(turn.text, self._pack):
            manager, words = self._patient.calls.manager, f"{confidence.event.words} {turn.text}"
            await manager.call(AlertKind.HELP, Severity.EMERGENCY, words=words, ask_first=_ASKS_FIRST[concern])
            return self._end([], carry_on=False)
        return self._end(
            self._say("still_must_tell" if self._refuses(turn) else "passed_on" if told else "noted_down", name=told)
        )

    async def _when_alone_or_not(self, turn: UserTurn) -> Reply:
        if self._refuses(turn):
            return await self._when_chosen(turn)
        says_alone = bool(self._pack.concerns.alone.search(plain(turn.text, self._pack)))
        is_alone = turn.is_the_patients and turn.sure and agrees(turn.text, self._pack, says_so=says_alone)
        lines, names = self._say("concern_mistreatment") if is_alone else [], self._patient.caregivers
        if not names:
            await self._log.keep_private(self._confidence)
            return self._end(lines + self._say("nobody_to_tell" if is_alone else "brief"))
        if is_alone and self._confidant:
            self._confidence.event.only = self._confidant
            return self._ask(lines + self._say("will_tell_only", name=self._confidant), self._when_chosen)
        if self._confidant or len(names) == 1:
            key = "shall_i_tell_only" if is_alone else "shall_i_pass_words_on"
            return self._ask(lines + self._say(key, name=self._confidant or names[0]), self._when_chosen)
        key = "whom_shall_i_tell" if is_alone else "to_whom_shall_words_go"
        return self._ask(lines + self._say(key, names=self._phrasing.any_of(names)), self._when_chosen)

    async def _when_chosen(self, turn: UserTurn) -> Reply:
        names, agreed = self._patient.caregivers, agrees(turn.text, self._pack) if turn.text else None
        offered = self._confidant or (names[0] if len(names) == 1 else None)
        named = named_in(turn.text, names, self._pack)
        # "Not Anna" names her too.
        is_denied = self._pack.words.negation.search(plain(turn.text, self._pack))
        chosen = (offered if agreed else None) if is_denied or not named else named
        chosen = None if self._refuses(turn) else chosen or (self._confidence.event.only if agreed is None else None)
        if not (chosen and turn.is_the_patients):
            await self._log.keep_private(self._confidence)
            return self._end(self._say("left_as_is"))
        self._confidence.settled.clear()  # A slow choice still counts.
        await self._log.pass_on(self._confidence, chosen)
        return self._end(self._say("passed_on_only", name=chosen))

    def _refuses(self, turn: UserTurn) -> bool:
        return bool(self._pack.concerns.refusal.search(plain(turn.text, self._pack))) and turn.is_the_patients

    def _ask(self, lines: list[Line], take: Callable[[UserTurn], Awaitable[Reply]]) -> Reply:
        def prepare(turn: UserTurn) -> Plan:
            return Plan(turn, partial(take, turn), completeness=Completeness.UNKNOWN)

        self._conversation.interjection = Interjection(lines, prepare, awaits_name=take == self._when_chosen)
        return Reply(lines)

    def _end(self, lines: list[Line], *, carry_on: bool = True) -> Reply:
        self._conversation.interjection = None
        return Reply(lines + [replace(line, draft=None) for line in self._then if carry_on])

    def _say(self, key: str, **fields: object) -> list[Line]:
        return [Line(self._phrasing.phrase(key, **fields))]
