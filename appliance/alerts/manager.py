"""The life of every alert. Its timers run here, so they run whether or not the device can hear or speak.

asking ──20 s, or yes──▶ raised ──a caregiver──▶ acknowledged ──10 min: "did help come?" yes──▶ resolved
   │ clear no              │ ▲                         │ anything else, for 20 s
   ▼                       │ └─────────────────────────┘
declined                   └──the patient, confirmed──▶ cancelled

No change of state awaits anything, so none can be interrupted half made. `Dispatcher` stores and sends each.
"""

import asyncio
import logging
import secrets
from collections.abc import Callable, Collection, Sequence
from datetime import datetime

from appliance.alerts.active import ActiveAlert, ChangeSignal
from appliance.alerts.channels import Acknowledgement, AlertStore, Broker, Caregiver
from appliance.alerts.dispatcher import Dispatcher
from appliance.domain.alert import LOOK_IN, Alert, AlertKind, AlertState, Audience, Fault, Severity
from appliance.domain.tasks import background_tasks, contained

log = logging.getLogger(__name__)

ASK_SECONDS = 20.0
RESEND_SECONDS = 30.0
CHECK_AFTER_SECONDS = 600.0
_MAX_WORDS_CHARACTERS = 300


class AlertManager:
    def __init__(
        self,
        store: AlertStore,
        caregivers: Sequence[Caregiver],
        broker: Broker | None,
        now: Callable[[], datetime],
        *,
        share_words: bool = False,
    ) -> None:
        self.caregivers, self.broker = caregivers, broker
        self._signal = ChangeSignal()
        self._dispatcher = Dispatcher(store, caregivers, broker, now, self._signal)
        self.active_alerts = self._dispatcher.active_alerts
        self._store, self._now, self._share_words = store, now, share_words
        self._restores = self._must_restore = False

    async def restore(self) -> None:
        """Takes up what an earlier run left open."""
        for alert in await self._dispatcher.left_pending():
            # The question went unanswered, so it calls.
            self._enter(ActiveAlert(alert), AlertState.RAISED if alert.state is AlertState.ASKING else alert.state)
        self._restores, self._must_restore = True, self._store.failing
        self._report_damage()

    async def run(self) -> None:
        """Nothing is stored or sent unless this runs."""
        try:
            async with background_tasks() as tasks:
                tasks.start("Sending alerts", self._dispatcher.run())
                while True:
                    await asyncio.sleep(RESEND_SECONDS)
                    with contained("Sending alerts again"):
                        self.resend()
                        self._report_damage()
                        if self._must_restore:
                            await self.restore()
        finally:
            for active in self.active_alerts.values():
                active.stop_timer()

    async def until(self, condition: Callable[[], object]) -> None:
        await self._signal.until(condition)

    def changed(self) -> None:
        self._signal.notify()

    async def wind_up(self, seconds: float) -> None:
        """Before a clean exit: a question left open calls, and first sends get time to finish."""
        for active in list(self.active_alerts.values()):
            if active.alert.state is AlertState.ASKING:
                self._enter(active, AlertState.RAISED)
        await self._dispatcher.finish(seconds)

    def resend(self) -> None:
        self._dispatcher.resend()

    async def call(
        self,
        kind: AlertKind,
        severity: Severity,
        *,
        words: str = "",
        utterance_id: str | None = None,
        fault: Fault | None = None,
        ask_first: bool = False,
        subject: str | None = None,
        about: str | None = None,
        audience: Audience | None = None,
    ) -> ActiveAlert:
        """Joins an unanswered alert about the same thing, if there is one. Returns once it is stored."""
        active = self.call_nowait(
            kind,
            severity,
            words=words,
            utterance_id=utterance_id,
            fault=fault,
            ask_first=ask_first,
            subject=subject,
            about=about,
            audience=audience,
        )
        await self._dispatcher.stored()
        return active

    def call_nowait(
        self,
        kind: AlertKind,
        severity: Severity,
        *,
        words: str = "",
        utterance_id: str | None = None,
        fault: Fault | None = None,
        ask_first: bool = False,
        subject: str | None = None,
        about: str | None = None,
        audience: Audience | None = None,
    ) -> ActiveAlert:
        alert = self._new(kind, severity, AlertState.ASKING if ask_first else AlertState.RAISED)
        alert.fault, alert.subject, alert.about, alert.audience = fault, subject, about, audience or Audience()
        alert.words = words if kind is AlertKind.MESSAGE else self._shared(words)
        alert.utterance_id = utterance_id if alert.words else None
        if active := next((each for each in self.active_alerts.values() if _joins(alert, each.alert)), None):
            self._join(active, alert)
        else:
            self._enter(active := ActiveAlert(alert), alert.state)
        return active

    async def ask_to_talk(self, name: str) -> ActiveAlert:
        """One push to that caregiver alone, whose tap opens a voice call. It is `open` until their server has it."""
        return await self.call(AlertKind.TALK, Severity.LOW, subject=f"talk {name}", audience=Audience(only=name))

    def ask_again(self, active: ActiveAlert) -> None:
        """Starts the time for "Shall I call someone?" anew. Once only, so that doubt cannot put a call off for ever."""
        if active.alert.state is AlertState.ASKING and not active.asked_again:
            active.asked_again = True
            self._raise_unless_answered(active)
            self.changed()

    async def correct(self, subject: str, *, words: str, withdraw: bool) -> None:
        """The answer behind an alert was corrected, and whoever knew of it is told. No emergency is withdrawn."""
        for active in await self._dispatcher.about(subject):
            alert = active.alert
            if alert.state not in (AlertState.ASKING, AlertState.RAISED, AlertState.ACKNOWLEDGED):
                continue
            both_answers = " → ".join(filter(None, (alert.words, self._shared(words))))
            alert.corrected, alert.words = True, both_answers[-3 * _MAX_WORDS_CHARACTERS :] or None
            if withdraw and alert.severity is not Severity.EMERGENCY:
                self._enter(active, AlertState.CANCELLED if alert.public else AlertState.DECLINED)
            else:
                alert.changed_at = self._now()
                self._dispatcher.send_update(active)
        await self._dispatcher.stored()

    async def ask_to_look_in(self, active: ActiveAlert, *, with_words: bool) -> None:
        """In place of the emergency that "Shall I call someone?" would raise."""
        alert = active.alert
        if alert.state is AlertState.ASKING:
            alert.about, words = LOOK_IN, alert.words or "" if with_words else ""
            self._enter(active, AlertState.DECLINED)
            await self.call(
                AlertKind.REQUEST,
                Severity.ROUTINE,
                words=words,
                utterance_id=alert.utterance_id,
                subject=LOOK_IN,
                about=LOOK_IN,
            )

    async def forget(self, utterance_ids: Collection[str]) -> None:
        """The alerts stand, without these words."""
        for active in self.active_alerts.values():
            if active.alert.utterance_id in utterance_ids:
                active.alert.words = None
        await self._dispatcher.stored()
        await self._store.forget(utterance_ids)

    def tell_all_is_well(self) -> None:
        """After a good check-in. Nothing is sent if an alert is open, or there has been cause for concern."""
        calm = self._store.history.weigh_concerns(self._now())
        if calm and not self._must_restore and not any(each.alert.open for each in self.active_alerts.values()):
            self._tell(self._new(AlertKind.WELL, Severity.LOW, AlertState.RESOLVED))
        else:
            log.info('"All is well" is held back, because of an alert')
            self._dispatcher.store_history()

    def first_recipient(self, kind: AlertKind) -> str | None:
        """Of a routine alert, were it raised now."""
        found = self._dispatcher.recipients(self._new(kind, Severity.ROUTINE, AlertState.RAISED))
        return found[0].name if found else None

    def tell_digest(self, text: str) -> None:
        self._tell(self._new(AlertKind.DIGEST, Severity.LOW, AlertState.RESOLVED).model_copy(update={"words": text}))

    def note_withheld_concern(self) -> None:
        """The patient kept something private. It leaves no trace, but holds back "All is well"."""
        self._store.history.note(self._new(AlertKind.CONCERN, Severity.LOW, AlertState.DECLINED))
        self._dispatcher.store_history()

    async def acknowledge(self, acknowledgement: Acknowledgement) -> None:
        active = self.active_alerts.get(acknowledgement.id)
        if active is None or not active.alert.public:
            log.warning("Ignored an acknowledgement of an unknown or closed alert")
        elif active.alert.state is not AlertState.RAISED or acknowledgement.round not in (None, active.alert.round):
            log.warning("Ignored a repeated acknowledgement of alert %s", active.alert.id)
        else:
            active.alert.by = acknowledgement.name
            for caregiver in self.caregivers:  # They may have seen it on the care page, before their turn came.
                if caregiver.pushes and caregiver.is_named(acknowledgement.name):
                    active.alert.delivery.note_told(caregiver.name)
            await self._enter_and_store(active, AlertState.ACKNOWLEDGED)

    async def answer(self, active: ActiveAlert, *, yes: bool) -> None:
        """The patient's clear answer to "Shall I call someone?" or "Did help come?"."""
        if active.alert.state is AlertState.ASKING:
            await self._enter_and_store(active, AlertState.RAISED if yes else AlertState.DECLINED)
        elif active.checking:
            await self._enter_and_store(active, AlertState.RESOLVED if yes else AlertState.RAISED)

    async def close(self, active: ActiveAlert, state: AlertState) -> None:
        """What is acknowledged can still be cancelled: someone may be on their way."""
        if active.alert.open or (state, active.alert.state) == (AlertState.CANCELLED, AlertState.ACKNOWLEDGED):
            await self._enter_and_store(active, state)

    def _new(self, kind: AlertKind, severity: Severity, state: AlertState) -> Alert:
        now = self._now()
        return Alert(id=secrets.token_hex(8), kind=kind, severity=severity, state=state, raised_at=now, changed_at=now)

    def _tell(self, news: Alert) -> None:
        news.delivery.told = [caregiver.name for caregiver in self._dispatcher.recipients(news) if caregiver.pushes]
        self._dispatcher.send_update(ActiveAlert(news))

    def _shared(self, words: str) -> str | None:
        return words[:_MAX_WORDS_CHARACTERS] if words and self._share_words else None

    def _join(self, active: ActiveAlert, call: Alert) -> None:
        alert = active.alert
        if call.fault:
            return
        graver, said_again = call.severity.rank < alert.severity.rank, alert.corrected
        alert.corrected = False
        if call.words:
            alert.words, alert.utterance_id = call.words, call.utterance_id
        names_another = call.audience.first not in (None, alert.audience.first)
        alert.about, alert.audience = call.about or alert.about, call.audience if names_another else alert.audience
        if graver:
            alert.severity = call.severity
        # Someone who asks again should not wait out the hours that the first call has backed off to.
        is_plea = call.subject is None or call.kind is AlertKind.REQUEST
        renewed = is_plea and call.severity is alert.severity and active.paging and active.paging.resting
        if AlertState.RAISED in (alert.state, call.state) and (
            graver or said_again or renewed or names_another or not alert.public
        ):
            alert.delivery.turns = 0
            self._enter(active, AlertState.RAISED)
        else:
            self._dispatcher.publish(active)

    async def _enter_and_store(self, active: ActiveAlert, state: AlertState) -> None:
        self._enter(active, state)
        await self._dispatcher.stored()

    def _enter(self, active: ActiveAlert, state: AlertState) -> None:
        alert, is_new_state = active.alert, state is not active.alert.state
        if state is AlertState.RAISED and alert.state is AlertState.ACKNOWLEDGED:
            alert.round, alert.by, alert.delivery.turns = alert.round + 1, None, 0
        if is_new_state:
            alert.state, alert.changed_at = state, self._now()
        log.info("Alert %s (%s, %s) is %s", alert.id, alert.fault or alert.kind, alert.severity, state)
        active.checking = False
        active.stop_timer()
        if state is AlertState.ASKING:
            self._raise_unless_answered(active)
        elif state is AlertState.ACKNOWLEDGED and alert.kind is AlertKind.HELP and alert.open:
            # Clamped, as a board with no battery clock may have jumped either way.
            left = CHECK_AFTER_SECONDS - (self._now() - alert.changed_at).total_seconds()
            active.start_timer(min(max(left, RESEND_SECONDS), CHECK_AFTER_SECONDS), lambda: self._check(active))
        self._store.history.note(alert)
        self._dispatcher.send(active, is_new_state=is_new_state)

    def _check(self, active: ActiveAlert) -> None:
        active.checking = True
        self._raise_unless_answered(active)
        self.changed()

    def _raise_unless_answered(self, active: ActiveAlert) -> None:
        active.start_timer(ASK_SECONDS, lambda: self._enter(active, AlertState.RAISED))

    def _report_damage(self) -> None:
        if self._restores and self._store.damaged:
            self._store.damaged = False
            self.call_nowait(AlertKind.DEVICE, Severity.ROUTINE, fault=Fault.ALERTS)


def _joins(call: Alert, alert: Alert) -> bool:
    """A fault is one alert for as long as it lasts. A cry for help, or one subject, is one whatever its severity."""
    unanswered = alert.open and (alert.state is not AlertState.ACKNOWLEDGED or alert.fault is not None)
    same_matter = (call.kind, call.fault, call.subject) == (alert.kind, alert.fault, alert.subject)
    any_severity = call.kind is AlertKind.HELP or call.subject is not None
    return unanswered and same_matter and (any_severity or call.severity is alert.severity)
