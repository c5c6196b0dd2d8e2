"""Every skill, in the order in which each is offered a remark."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from appliance.dialogue.agents.team import Agents
from appliance.dialogue.conversation.ask import Remark
from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.caution import Caution
from appliance.dialogue.skills.clock import Clock
from appliance.dialogue.skills.comfort import Comfort, asked_for, say_thinking_of
from appliance.dialogue.skills.doctor_note import DoctorNote
from appliance.dialogue.skills.doses import Doses
from appliance.dialogue.skills.exercises import Exercises
from appliance.dialogue.skills.follow_up import FollowUp
from appliance.dialogue.skills.games import Games
from appliance.dialogue.skills.intercom import Intercom
from appliance.dialogue.skills.interview.skill import InterviewSkill
from appliance.dialogue.skills.listening import Listening
from appliance.dialogue.skills.memory import Memory
from appliance.dialogue.skills.messages import Messages
from appliance.dialogue.skills.motor_states import MotorStates
from appliance.dialogue.skills.night import Night
from appliance.dialogue.skills.own_reminders import OwnReminders
from appliance.dialogue.skills.reassurance import Reassurance
from appliance.dialogue.skills.recall import Recall
from appliance.dialogue.skills.referral import Referral
from appliance.dialogue.skills.reminders import Reminders
from appliance.dialogue.skills.reminiscence import Reminiscence
from appliance.dialogue.skills.sending import Sending
from appliance.dialogue.skills.skill import PatientSkill, Skill
from appliance.dialogue.skills.small_talk import SmallTalk
from appliance.dialogue.skills.speaking_style import SpeakingStyle
from appliance.dialogue.skills.sums import Sums
from appliance.dialogue.skills.voice_print import VoicePrintReset
from appliance.dialogue.skills.volume import Volume
from appliance.domain.concern import Concern
from appliance.domain.turn import UserTurn
from appliance.domain.turn_kind import TurnKind
from appliance.language.packs.pack import Pack
from appliance.language.understanding.clock_questions import clock_intent_in
from appliance.language.understanding.intents import Intents, asks, is_about_medicine, without_name
from appliance.language.understanding.intercom_requests import RING, ring_request
from appliance.language.understanding.media_grammar import media_request
from appliance.language.understanding.media_requests import Action, Standing
from appliance.language.understanding.motor import motor_intent_in
from appliance.language.understanding.people import People
from appliance.language.understanding.reminder_commands import reminder_intent_in
from appliance.language.understanding.sums import sum_intent_in
from appliance.language.words import plain

SKILLS: tuple[type[Skill], ...] = (
    *(
        Reminders,
        MotorStates,
        Doses,
        Messages,
        OwnReminders,
        DoctorNote,
        Sending,
        Intercom,
        VoicePrintReset,
        Memory,
        SpeakingStyle,
        Volume,
        InterviewSkill,
        Referral,
    ),
    *(Comfort, Caution, Recall, Exercises, Reassurance, Sums, Games, Listening, Clock),
    *(Night, FollowUp, Reminiscence, SmallTalk),
)
INTENTS = Intents(
    [intent for skill in SKILLS for intent in skill.intents],
    [name for skill in SKILLS for name in skill.commands],
    [clock_intent_in, reminder_intent_in, sum_intent_in],
)
SOCIAL = (None, "cannot", "greeting", "thanks", "how_are_you")
_ASKS_THE_TIME = (TurnKind.TIME_OF_DAY, TurnKind.ERRAND)
_MAY_NAME_MEDICINE = (*OwnReminders.intents, *DoctorNote.intents, *Sending.intents, *Referral.intents)


def ruled_intent(text: str, pack: Pack) -> str | None:
    """A command about media comes before the cues only if it accounts for every word."""
    cued, media = INTENTS.of(text, pack), media_request(text, pack)
    if cued in SOCIAL and (motor := motor_intent_in(text, pack)):
        return motor
    return media.action if media.is_sure and (media.standing is Standing.PLAIN or cued in SOCIAL) else cued


async def intent_of(text: str, agents: Agents) -> str | None:
    """By the packs' cues, or else by the classifier, which never takes a question about medicine from its skill."""
    ruled = ruled_intent(text, agents.pack)
    if ruled not in (None, "cannot") or not text:
        return ruled
    guessed = await asyncio.to_thread(agents.reader.intent, text)
    if guessed in Referral.intents and not is_about_medicine(text, agents.pack):
        return ruled  # "My next appointment is at three."
    if guessed in OwnReminders.intents and await asyncio.to_thread(_asks_of_medicine, text, agents):
        return ruled  # "How many drops may I have when I can't sleep?"
    return guessed if guessed and (guessed in _MAY_NAME_MEDICINE or not is_about_medicine(text, agents.pack)) else ruled


def _asks_of_medicine(text: str, agents: Agents) -> bool:
    """And asks nothing of the device."""
    pack = agents.pack
    if not asks(text, pack) or pack.talk.to_you.search(plain(text, pack)):
        return False
    return is_about_medicine(text, pack) or agents.reader.hints_at_medicine(text, asking=True)


def stateless_skills() -> list[Skill]:
    """For a client, of whom nothing is kept."""
    return [skill() for skill in SKILLS if not issubclass(skill, PatientSkill)]


async def understand(
    turn: UserTurn, agents: Agents, device_name: str, earlier: Sequence[str], people: People | None = None
) -> Remark:
    """`earlier` is what they said before, oldest first. Silence has no mood."""
    pack, unnamed = agents.pack, without_name(turn.text, device_name, agents.pack)
    if turn.transcribed and not turn.text:
        return Remark(turn)
    text = turn.text if unnamed is None else unnamed
    is_message = people and people.addressee_in(text)[0] and INTENTS.of(text, pack) not in OwnReminders.intents
    rings = people and not is_message and ring_request(text, pack, people)
    intent = "send_message" if is_message else RING if rings else await intent_of(text, agents)
    is_plain = (is_message or rings or intent == ruled_intent(text, pack)) and intent not in SOCIAL
    is_a_request = bool(is_plain or (asks(text, pack) and is_about_medicine(text, pack)))
    by_name = unnamed is not None or bool(text and not turn.transcribed)
    mood, kind = await agents.mood(text, earlier), await asyncio.to_thread(agents.reader.turn_kind, text)
    if (not is_plain or intent == "repeat") and _belies(kind, intent):
        intent = None
    return Remark(replace(turn, text=text), intent, mood, is_a_request, by_name, kind)


def _belies(kind: TurnKind, intent: str | None) -> bool:
    """ "What time is the film on?" asks for no clock, and a story of the past for nothing."""
    is_a_story = kind in (TurnKind.MEMORY, TurnKind.HARD_MEMORY, TurnKind.LOSS, TurnKind.GOOD_NEWS)
    wants_company = kind is TurnKind.COMPANY and intent in (Action.PAUSE, Action.STOP)  # "Stop with me a minute."
    is_in_bed = kind is TurnKind.SLEEPLESS and intent == "freezing"  # Restless legs need no count to step to.
    return is_a_story or wants_company or is_in_bed or (intent in Clock.intents and kind not in _ASKS_THE_TIME)


async def respond(skills: Sequence[Skill], talk: Talk) -> None:
    """A concern has its own talk. Beside one, only a plain request is met; beside the gravest, only a message."""
    concerns, talk.route = talk.turn.concerns, talk.intent or "chat"
    is_grave = Concern.MISTREATMENT in concerns or Concern.WISH_TO_DIE in concerns
    if concerns and not (talk.intent == "send_message" or (talk.remark.is_a_request and talk.intent and not is_grave)):
        talk.on_record = False
        if concerns == (Concern.CONFUSION,) and (name := asked_for(talk.remark, talk.pack)) is not None:
            say_thinking_of(name, talk)
        return
    talk.carries.add(talk.turn.id)
    await next(skill for skill in skills if skill.takes(talk)).respond(talk)
