"""Puts words to the call policy, and carries out what it decides. It needs no records, session or skill."""

import asyncio
from dataclasses import replace

from appliance.alerts.active import ActiveAlert
from appliance.alerts.manager import AlertManager
from appliance.card.settings import Settings
from appliance.domain.alert import AlertKind, AlertState, Audience
from appliance.domain.calls import Asks, CallQuestion, OpenCalls, Says
from appliance.domain.concern import Concern
from appliance.domain.reading import Need, Urgency
from appliance.domain.tasks import contained
from appliance.domain.turn import UserTurn
from appliance.language.packs.pack import load_pack
from appliance.language.understanding.call_replies import says_of_a_call
from appliance.language.understanding.concerns import ConcernFinder
from appliance.language.understanding.intents import is_only_a_name, named_in, without_name
from appliance.language.understanding.reader import Reader
from appliance.language.understanding.urgency import NeedFinder
from appliance.language.words import plain
from appliance.safety.announcer import Announcer
from appliance.safety.call_policy import Action, Answer, AskAgain, Call, Cancel, KeepOpen, OfferToCancel, Retell, decide
from appliance.safety.calls import PatientCalls

_PLAIN = Says.PLAIN_DECLINE | Says.PLAIN_CONFIRM | Says.PLAIN_CAME | Says.CANCEL


class CallMonitor:
    """One for each patient. It judges by rules alone until it is given a finder with a model, and if that fails."""

    def __init__(self, manager: AlertManager, settings: Settings) -> None:
        self.calls, self.manager = PatientCalls(manager), manager
        self.pack, self.device_name = load_pack(settings.patient.language), settings.device.name
        self._helpers = [caregiver.name for caregiver in settings.caregivers]
        self._rules = self._finder = NeedFinder(self.pack, None, self._helpers)
        self._concerns = ConcernFinder(self.pack)
        self._last_call_ended = float("-inf")
        self._asked_again: CallQuestion | None = None

    def use(self, reader: Reader) -> None:
        self._finder, self._concerns = reader.needs, reader.concerns

    def announcer(self, if_nobody: str = "nobody") -> Announcer:
        return Announcer(self.calls, self.pack.news, if_nobody)

    async def assess(self, turn: UserTurn) -> UserTurn:
        """The same turn with its `need` and its `concern`. It changes nothing."""
        if not turn.text or (self.calls.open and self._says(turn) & _PLAIN):
            return turn
        return await asyncio.to_thread(self._assessed, turn)

    async def act(self, turn: UserTurn, announcer: Announcer) -> bool:
        """On an assessed turn, from the way in that `announcer` serves. Returns whether it was a call, or about one."""
        calls, question = self.calls, announcer.question
        if question and self._asked_again and question.is_same(self._asked_again):
            question = replace(question, asked_again=True)
        checking = tuple(id_ for id_, active in calls.open.items() if active.checking)
        doubted = calls.is_for_help(calls.open.keys() - calls.emergencies)
        situation = OpenCalls(calls.emergencies, calls.requests, checking, doubted, question, self._last_call_ended)
        actions = decide(turn, self._says(turn) if calls.open else Says(0), situation)
        for action in actions:
            await asyncio.shield(self._carry_out(action, turn, announcer))
        return bool(actions)

    async def hear(self, turn: UserTurn, announcer: Announcer) -> bool:
        return await self.act(await self.assess(turn), announcer)

    async def _carry_out(self, action: Action, turn: UserTurn, announcer: Announcer) -> None:
        calls, manager = self.calls, self.manager
        match action:
            case Call(is_new=is_new):
                self._last_call_ended = turn.ended if is_new else self._last_call_ended
                active = await self._call(action, turn)
                announcer.retell([active.alert.id] if is_new and active.alert.public else [])
            case Answer(alerts, yes):
                for active in calls.among(alerts):
                    await manager.answer(active, yes=yes)
            case AskAgain(question) if question.asks is Asks.SHALL_I_CALL:
                for active in calls.among(question.alerts):
                    manager.ask_again(active)
            case AskAgain(question):
                self._asked_again = question
                announcer.ask_again(question)
            case OfferToCancel(alerts):
                calls.offer_to_cancel(alerts)
            case Cancel(alerts):
                calls.end_offer(kept_open=False)
                for active in calls.among(alerts):
                    await manager.close(active, AlertState.CANCELLED)
                announcer.retell(calls.emergencies)
            case KeepOpen():
                calls.end_offer(kept_open=True)
            case Retell(alerts):
                announcer.retell(alerts)

    async def _call(self, call: Call, turn: UserTurn) -> ActiveAlert:
        said = plain(turn.whole_text, self.pack)
        kinds = (kind for kind, cue in self.pack.calls.request_kinds.items() if cue.search(said))
        return await self.manager.call(
            call.kind,
            call.severity,
            words="" if turn.concern is Concern.MISTREATMENT else turn.whole_text,
            ask_first=call.ask_first,
            about=next(kinds, None) if call.kind is AlertKind.REQUEST else None,
            # Whoever is named beside mistreatment may be its cause.
            audience=Audience(
                first=None if turn.concern is Concern.MISTREATMENT else named_in(said, self._helpers, self.pack)
            ),
        )

    def _assessed(self, turn: UserTurn) -> UserTurn:
        turn = replace(turn, need=self._need_in(turn))
        if not turn.partial or turn.need:
            with contained("The concern classifier"):
                return replace(turn, concern=self._concerns.find(self._unnamed(turn.whole_text)))
        return turn

    def _says(self, turn: UserTurn) -> Says:
        return says_of_a_call(self._unnamed(turn.text), self.pack, self._helpers)

    def _unnamed(self, text: str) -> str:
        return without_name(text, self.device_name, self.pack) or text

    def _need_in(self, turn: UserTurn) -> Need:
        """Words that continue others are read both alone and with them: "I can't" … "get up"."""
        if turn.awaits_name and is_only_a_name(self._unnamed(turn.text), self._helpers, self.pack):
            return Need()

        def gravest(finder: NeedFinder) -> Need:
            needs = (
                finder.find(self._unnamed(text), by_rule_only=turn.partial, asked=turn.asked, in_talk=turn.in_talk)
                for text in {turn.text, turn.whole_text}
            )
            return max(needs, key=lambda need: (list(Urgency).index(need.urgency), need.request))

        with contained("The call classifier"):
            return gravest(self._finder)
        return gravest(self._rules)
