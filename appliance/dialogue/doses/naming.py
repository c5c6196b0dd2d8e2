"""Which medicine the patient means, and how much of it the card gives."""

from collections.abc import Sequence
from dataclasses import replace

from appliance.dialogue.doses.matching import Slot
from appliance.dialogue.doses.record import DoseRecord
from appliance.domain.medicine import Dose, name_key
from appliance.language.packs.pack import Pack
from appliance.language.timing.words import Words
from appliance.language.understanding.dose_details import DoseDetails
from appliance.language.understanding.dose_words import DRUG, kinds_in, likeness
from appliance.language.words import plain

_MAY_BE_A_SLIP = 0.6


def with_known_names(details: DoseDetails, record: DoseRecord, pack: Pack) -> DoseDetails:
    """ "My levodopa" is the one medicine that holds it."""
    if "levodopa" in kinds_in(details.other, pack):
        holders = [name for name in record.names if kinds_in(name, pack) & {"levodopa", "has_levodopa"}]
        return replace(details, names=tuple(holders), other="") if len(holders) == 1 else details
    return details


def nearest_name(said: str, record: DoseRecord, pack: Pack) -> str | None:
    name = max(record.names, key=lambda name: likeness(said, name, pack), default=None)
    return name if name and likeness(said, name, pack) >= _MAY_BE_A_SLIP else None


def slots_meant(details: DoseDetails, slots: Sequence[Slot], pack: Pack) -> list[Slot]:
    """A reminder that names no drug is taken to be of the patient's levodopa, and of no other drug."""

    def is_meant(slot: Slot) -> bool:
        if slot.event.name:
            return name_key(slot.event.name) in map(name_key, details.names)
        text = slot.event.reminder or ""
        if any(plain(name, pack) in plain(text, pack) for name in details.names or [details.other]):
            return True
        return details.is_levodopa and not details.names and DRUG not in kinds_in(text, pack)

    if details.names or details.other:
        return list(filter(is_meant, slots))
    left_out = set(map(name_key, details.left_out))
    return [] if details.is_unnamed else [slot for slot in slots if name_key(slot.event.name) not in left_out]


def doses_meant(details: DoseDetails, doses: Sequence[Dose], slots: Sequence[Slot]) -> list[Dose]:
    """Those that were taken. `slots` are the ones that are meant."""
    names = {
        name_key(name) for name in (*details.names, details.other, *(s.event.medicine_name for s in slots)) if name
    }
    is_named = bool(details.names or details.other)
    return [dose for dose in doses if dose.is_taken and (not is_named or name_key(dose.medicine) in names)]


def is_more_than_listed(count: int | None, slots: Sequence[Slot], record: DoseRecord, pack: Pack) -> bool:
    """Only where the card gives each of these medicines a number of tablets."""
    amounts = [
        _count_in(entry.amount, pack)
        for slot in slots
        for entry in record.medicines
        if name_key(entry.name) == name_key(slot.event.name) and entry.reminder in str(slot.event.reminder).split("; ")
    ]
    return bool(count and len(amounts) >= len(slots) > 0 and all(amounts) and count > sum(amounts))


def _count_in(amount: str, pack: Pack) -> int:
    """Rounded up, and of a range the most. None is known of "5 ml"."""
    if "strength" in kinds_in(amount, pack):
        return 0
    words = Words.spoken(amount, pack)
    numbers = [read.value for at in range(len(words)) for read in words.all(at, "number")]
    has_a_part = words.holds(0, len(words), "fraction", "decimal")
    return max(numbers, default=0) + has_a_part
