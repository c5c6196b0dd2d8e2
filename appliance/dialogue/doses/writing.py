"""What one of the patient's remarks puts on the dose record."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from appliance.dialogue.doses.matching import SAME_DOSE, Slot
from appliance.dialogue.doses.record import DoseRecord
from appliance.domain.concern import Concern
from appliance.domain.medicine import Dose, DoseMistake, DoseState, name_key
from appliance.domain.turn import UserTurn
from appliance.domain.utterance import EVERYONE


def _is_same(entered: Dose, told: Dose) -> bool:
    if entered.key == told.key:
        return True
    if entered.mistake or name_key(entered.medicine) != name_key(told.medicine):
        return False
    if entered.due_at and told.due_at:
        return entered.due_at == told.due_at
    return entered.is_taken and abs(entered.at - told.at) <= SAME_DOSE


class DoseWriter:
    """Words that hold more than the dose are not kept with it, so it stands whatever becomes of them."""

    def __init__(self, record: DoseRecord, turn: UserTurn, *, has_more: bool) -> None:
        self.stored: list[Dose] = []
        self.known: list[Dose] | None = None  # The record as it was before any question.
        self.entered: list[Dose] = []  # By a caregiver since then, in place of what it would have stored.
        self._record, self._turn, self._told_at = record, turn, record.now
        self._said = turn.utterance(record.now) if turn.audience is EVERYONE and turn.text else None
        self._has_more = has_more or bool(turn.concerns or turn.need)

    async def store(self, slots: Sequence[Slot], others: Sequence[str | None], at: datetime | None) -> None:
        """`others` are the names of doses outside the schedule."""
        doses = [*map(self._record.dose_for, slots), *(Dose(medicine=name, state=DoseState.DUE) for name in others)]
        await self.replace([self._told(dose, taken_at=at, state=DoseState.TAKEN) for dose in doses])

    async def retime(self, doses: Sequence[Dose], at: datetime | None) -> None:
        await self.replace([self._told(dose, taken_at=at) for dose in doses])

    async def take_back(self, doses: Sequence[Dose]) -> None:
        """One outside the schedule leaves the record, unless it was a mistake or is a caregiver's."""
        kept = [dose for dose in doses if dose.due_at or dose.mistake or dose.by]
        changed = [self._told(dose, taken_at=None, state=DoseState.NOT_TAKEN) for dose in kept]
        await self._record.keep(changed, [dose for dose in doses if dose not in kept])
        self._record.note_stored(self._turn, [])

    async def replace(self, doses: list[Dose]) -> None:
        """In place of all that it has stored. A dose that it had changed is put back as it was."""
        new = [
            each for each in await self._record.told() if each.by and self.known is not None and each not in self.known
        ]
        self.entered = [each for each in new if any(_is_same(each, dose) for dose in doses)]
        doses = [dose for dose in doses if not any(_is_same(each, dose) for each in new)]
        undone = [dose for dose in self.stored if dose.key not in {each.key for each in (*doses, *new)}]
        restored = [
            dose.earlier[-1].model_copy(update={"earlier": dose.earlier[:-1]}) for dose in undone if dose.earlier
        ]
        await self._record.keep([*restored, *doses], [dose for dose in undone if not dose.earlier])
        self.stored = doses
        self._record.note_stored(self._turn, doses)

    async def add_mistake(self, mistake: DoseMistake, names: Sequence[str | None], at: datetime | None) -> None:
        """A caregiver is told even if it cannot be stored."""
        fields = {"taken_at": at, "told_at": self._told_at, "mistake": mistake, "said": self._said}
        try:
            await self._record.keep([Dose.model_validate(fields | {"medicine": name}) for name in names])
        finally:
            await self.pass_on_mistake()

    async def pass_on_mistake(self) -> None:
        self._record.note_stored(self._turn, [])
        if self._record.on_mistake and Concern.WRONG_DOSE not in self._turn.concerns:
            await self._record.on_mistake(replace(self._turn, concerns=(Concern.WRONG_DOSE,)))

    def _told(self, dose: Dose, **changes: object) -> Dose:
        said = None if self._has_more else self._said
        return dose.corrected(**changes, told_at=self._told_at, by=None, said=said)
