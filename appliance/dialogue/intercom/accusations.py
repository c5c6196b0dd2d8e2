"""Whom the patient has accused of mistreatment. The device never connects their intercom call by itself.

Words that the patient keeps private are deleted, and that must not let the accused back in. So a digest of the name is
kept apart, with no words, date or reason, and nothing shows it.
"""

from pydantic import TypeAdapter

from appliance.dialogue.conversation.patient_state import PatientState
from appliance.domain.alert import is_same_name
from appliance.records.store.tokens import Token, digest

_ASKS_FIRST = "intercom_asks_first"
_DIGESTS = TypeAdapter(set[str])


class Accusations:
    def __init__(self, patient: PatientState) -> None:
        self._patient, self._kept = patient, set[str]()

    async def load(self) -> None:
        self._kept = await self._patient.load_state(_ASKS_FIRST, _DIGESTS.validate_json) or set()

    async def keep(self) -> None:
        """Until cancelled: those that screening hears."""
        patient = self._patient
        while True:
            await patient.calls.manager.until(lambda: not self._kept >= _digests(patient.calls.accused))
            self._kept |= _digests(patient.calls.accused)
            with patient.despite_the_disk():
                await patient.save_state(_ASKS_FIRST, _DIGESTS.dump_json(self._kept).decode())

    async def clears(self, token: Token) -> bool:
        """An accusation can be matched only to a name on the card, and anyone with the secret can take any name."""
        patient = self._patient
        if not any(is_same_name(name, token.name) for name in patient.caregivers):
            return False
        with patient.despite_the_disk():
            accused = self._kept | _digests(patient.calls.accused | await self._on_record())
            return not accused or (token.reads_confidences and not _digests({token.name}) & accused)
        return False

    async def _on_record(self) -> set[str]:
        names: set[str] = set()
        for event in await self._patient.events.of_mistreatment():
            names.update(event.details.get("ruled_out", ()))
            if event.said:
                names |= self._patient.people.suspected_in(event.said.words) - {event.only}
        return names


def _digests(names: set[str]) -> set[str]:
    return {digest(name.strip().casefold()) for name in names}
