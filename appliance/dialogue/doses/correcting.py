"""Another time for the dose that was just read back: "no, at seven", "more like half an hour", "an hour ago"."""

from dataclasses import replace
from datetime import datetime, timedelta

from appliance.dialogue.doses.matching import NEAR
from appliance.dialogue.doses.record import DoseRecord
from appliance.domain.medicine import Dose
from appliance.language.packs.pack import Pack
from appliance.language.timing.clock_times import ClockTime
from appliance.language.understanding.dose_details import DoseDetails
from appliance.language.understanding.dose_remarks import DoseAct, DoseRemark, dose_remarks
from appliance.language.understanding.dose_words import AGO, CLOCK, LENGTH, Piece, pieces_of
from appliance.language.words import plain

_JUST_TOLD = timedelta(minutes=2)
_ADDS = {"and", "not"}  # "And at eleven" is another dose.
_FEWEST_MINUTES = 5
_UNREAD = DoseRemark(None, DoseDetails(is_earlier=True), is_doubtful=True)


def correction_in(text: str, record: DoseRecord, pack: Pack) -> DoseRemark | None:
    """One that cannot be read `is_doubtful`, and has no time, so that it is asked about."""
    if not (record.last and (stored := record.just_stored(_JUST_TOLD))):
        return None
    found, pieces = dose_remarks(text, pack, record.names), pieces_of(text, pack, record.names)
    if len(found) == 1 and _is_a_correction(remark := found[0], stored):
        details = _in_context(remark.details, pieces, stored[0].at, record.last.ago)
        return replace(remark, details=details, is_doubtful=False)
    if text.rstrip().endswith("?") or any(_is_of_more_than_the_time(each) for each in found):
        return None
    has_a_time = any(each.is_a("correction") for each in pieces[:1]) and any(e.is_a(CLOCK, LENGTH, AGO) for e in pieces)
    return _UNREAD if has_a_time or pack.talk.cues["dose_disputed"].search(plain(text, pack)) else None


def _is_of_more_than_the_time(remark: DoseRemark) -> bool:
    said = remark.details
    return bool(remark.act or said.names or said.other or said.due or said.has_noun or "double" in remark.kinds)


def _is_a_correction(remark: DoseRemark, stored: list[Dose]) -> bool:
    said, is_marked, last = remark.details, "correction" in remark.kinds, stored[0]
    if remark.has_more or remark.is_question or said.is_another or said.mistake or said.due or remark.kinds & _ADDS:
        return False
    had_no_time = not (last.taken_at and last.told_at) or last.told_at - last.taken_at < _JUST_TOLD
    is_of_it = is_marked or (remark.is_weak and had_no_time and not said.count)
    is_same = {*said.names, *filter(None, [said.other])} <= {dose.medicine for dose in stored}
    is_a_time = said.ago is not None or said.minute is not None or bool(said.clock and said.clock.has_lead)
    has_a_time = is_a_time or (is_marked and bool(said.clock or said.is_earlier or said.period))
    return is_same and has_a_time and (remark.is_fragment or (remark.act is DoseAct.TOOK and is_of_it))


def _in_context(said: DoseDetails, pieces: list[Piece], was: datetime, ago: timedelta | None) -> DoseDetails:
    """After "twenty minutes ago", "nearer ten" is minutes too. If it may as well be the hour, it gives no time."""
    numbers = [each.number for each in pieces if each.number]
    if not ago or len(numbers) != 1 or any(each.is_a(CLOCK, LENGTH, AGO, "unit", "noun") for each in pieces):
        return said.near(was.hour, was.minute)
    apart = ClockTime(was.hour * 60 + was.minute).distance_to(said.clock) if said.clock else None
    may_be_the_hour = apart is not None and timedelta(minutes=apart) <= NEAR
    if ago < NEAR and numbers[0] >= _FEWEST_MINUTES and not may_be_the_hour:
        return replace(said, clock=None, ago=timedelta(minutes=numbers[0]), is_earlier=False)
    return replace(said, clock=None, is_earlier=True)
