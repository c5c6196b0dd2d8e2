"""Doses in the device's words."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby

from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.doses.matching import SAME_DOSE, Slot
from appliance.dialogue.doses.record import DoseRecord
from appliance.domain.medicine import Dose, name_key

_MOST_LISTED = 6


class DoseWording:
    def __init__(self, talk: Talk, record: DoseRecord) -> None:
        self._talk, self._record = talk, record

    def what(self, names: Iterable[str | None]) -> str:
        """Without a name, it is "your medicine"."""
        phrase, named = self._talk.phrasing.phrase, list(dict.fromkeys(names))
        return self._talk.phrasing.all_of(
            [phrase("dose_named", name=name) if name else phrase("dose_unnamed") for name in named or [None]]
        )

    def of_slots(self, slots: Sequence[Slot]) -> str:
        return self._due((slot.event.name for slot in slots), slots[0].due_at)

    def of_rounds(self, rounds: Sequence[Sequence[Slot]]) -> str:
        """Any of them. Those of one day and the same medicines are named once."""
        parts = []
        for (names, _), same in groupby(
            rounds, key=lambda each: ([slot.event.name for slot in each], each[0].due_at.date())
        ):
            parts.append(self._due(names, *(slots[0].due_at for slots in same)))
        return self._talk.phrasing.any_of(parts)

    def of_doses(self, doses: Sequence[Dose]) -> str:
        """The due time is left out where it is the time of taking too."""
        first, names = doses[0], map(self._name, doses)
        if not first.due_at or (first.taken_at and abs(first.taken_at - first.due_at) <= SAME_DOSE):
            return self.what(names)
        return self._due(names, first.due_at)

    def when(self, moment: datetime) -> str:
        calendar, days = self._talk.pack.calendar, (moment.date() - self._record.now.date()).days
        key = {0: "dose_today", -1: "dose_yesterday", 1: "dose_tomorrow"}.get(days, "dose_on_date")
        time, day = calendar.spoken_time(moment.time()), calendar.weekdays[moment.weekday()]
        return self._talk.phrasing.phrase(key, time=time, day=day)

    def say_noted(self, doses: Sequence[Dose]) -> None:
        for same in _by_time(doses):
            at = same[0].taken_at
            self._talk.say(
                "dose_noted" if at else "dose_noted_untimed", what=self.of_doses(same), when=at and self.when(at)
            )

    def say_on_record(self, doses: Sequence[Dose], key: str = "dose_on_record") -> None:
        for same in _by_time(doses)[-_MOST_LISTED:]:
            first = same[0]
            if first.taken_at:
                self._talk.say(key, what=self.of_doses(same), when=self.when(first.taken_at))
            else:
                self._talk.say("dose_told", what=self.of_doses(same), when=self.when(first.told_at or first.at))

    def say_last(self, doses: Sequence[Dose]) -> bool:
        """Of some that were taken, oldest first. Returns whether there was any."""
        self.say_on_record(next(iter(_by_time(doses)[-1:]), []), "dose_last")
        return bool(doses)

    def _due(self, names: Iterable[str | None], *due_at: datetime) -> str:
        key = "dose_due_yesterday" if due_at[0].date() < self._record.now.date() else "dose_due"
        time = self._talk.phrasing.any_of([self._talk.pack.calendar.spoken_time(each.time()) for each in due_at])
        return self._talk.phrasing.phrase(key, what=self.what(names), time=time)

    def _name(self, dose: Dose) -> str | None:
        """A reminder's words are no name."""
        is_a_name = not dose.due_at or name_key(dose.medicine) in map(name_key, self._record.names)
        return dose.medicine if is_a_name else None


def _by_time(doses: Sequence[Dose]) -> list[list[Dose]]:
    return [list(same) for _, same in groupby(doses, key=lambda dose: (dose.taken_at, dose.due_at))]
