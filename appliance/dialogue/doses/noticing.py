"""A dose that is told in a form, in an answer, or beside a call, a concern or a request, where no skill takes it."""

from dataclasses import replace

from appliance.dialogue.conversation.ask import Remark, Stakes
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.conversation.talk import Script, Talk
from appliance.dialogue.doses.talk import TELLS, DoseTalk, remarks_in
from appliance.dialogue.session.asks import OpenAsks
from appliance.domain.concern import Concern
from appliance.domain.reading import Urgency
from appliance.domain.tasks import contained
from appliance.domain.turn import UserTurn
from appliance.language.understanding.dose_details import DoseDetails
from appliance.language.understanding.dose_remarks import DoseAct, DoseRemark, dose_remarks
from appliance.language.understanding.intents import asks, is_about_medicine, without_name

_GRAVEST = {Concern.WISH_TO_DIE, Concern.MISTREATMENT}


async def notice_doses(turn: UserTurn, patient: PatientState, open_asks: OpenAsks) -> None:
    """After the turn has had its reply. What there is to say of the dose comes before that reply's question."""
    with contained("Noticing a dose"):
        await _notice(turn, patient, open_asks)


async def _notice(turn: UserTurn, patient: PatientState, open_asks: OpenAsks) -> None:
    record, last = patient.doses, patient.doses.last
    if not (turn.text and turn.is_the_patients) or turn.partial or (last and turn.id == last.turn):
        return
    if not (remarks := _remarks(turn, patient)):
        return
    is_grave = turn.confidential or bool(_GRAVEST & set(turn.concerns)) or turn.need.urgency is Urgency.URGENT
    is_busy = is_grave or bool(turn.concerns or patient.calls.emergencies)

    async def run(talk: Talk) -> None:
        talk.route, talk.on_record = "dose", False
        dose_talk = DoseTalk(talk, record, None if is_busy else Stakes.HIGH)
        if last and turn.before_id == last.stored_by:  # Late words have joined them, and may give the time.
            await dose_talk.undo(last.stored)
        await dose_talk.take(remarks)

    await patient.agenda.refresh()
    script = Script(patient.talk(Remark(turn)), run)
    try:
        await script.commit()
    finally:
        open_asks.note(script)
    lines = script.talk.take_lines()
    open_asks.unsaid += [] if is_grave else lines


def _remarks(turn: UserTurn, patient: PatientState) -> list[DoseRemark]:
    """A question is answered here only if no skill could have taken it."""
    pack, record = patient.pack, patient.doses
    text = without_name(turn.whole_text, patient.settings.device.name, pack) or turn.whole_text
    found, every = remarks_in(text, record, pack, is_aside=True), dose_remarks(text, pack, record.names)
    if is_about_medicine(turn.asked, pack):  # "I took it at eight", but not "yes, I've taken my tablets on time".
        told = [each for each in every if each.act is DoseAct.TOOK and (each in found or each.is_weak)]
        found = [*(each for each in found if each not in told), *filter(_is_of_one_dose, told)]
    if Concern.WRONG_DOSE in turn.concerns:
        is_not_yet = any(each.act in (DoseAct.WILL_TAKE, DoseAct.ASKS_IF_TAKEN) for each in every) or asks(text, pack)
        told = [each for each in every if each.act is DoseAct.TOOK]
        if told or not is_not_yet:
            unread = every[0] if every else DoseRemark(None, DoseDetails())
            return [
                next((each for each in told if each.details.mistake), (*told, replace(unread, act=DoseAct.TOOK))[0])
            ]
        found = [each for each in every if each.act]

    def is_wanted(remark: DoseRemark) -> bool:
        if remark.act is DoseAct.DID_NOT_TAKE:
            return bool(turn.concerns) and not remark.is_doubtful
        if remark.act in TELLS:
            return True
        is_asked = remark.is_question or remark.is_unsure or remark.details.mistake or "now" in remark.kinds
        return bool(is_asked and (turn.asked or turn.concerns or turn.need))

    return list(filter(is_wanted, found))


def _is_of_one_dose(remark: DoseRemark) -> bool:
    return remark.details.is_of_these_days and not remark.details.is_on_time
