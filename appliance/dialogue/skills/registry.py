"""Every skill, in the order in which each is offered a remark."""

import asyncio
from collections.abc import Sequence

from appliance.dialogue.agents.team import Agents
from appliance.dialogue.skills.clock import Clock
from appliance.dialogue.skills.diary import Diary
from appliance.dialogue.skills.exercises import Exercises
from appliance.dialogue.skills.games import Games
from appliance.dialogue.skills.interview.skill import InterviewSkill
from appliance.dialogue.skills.listening import Listening
from appliance.dialogue.skills.memory import Memory
from appliance.dialogue.skills.messages import Messages
from appliance.dialogue.skills.own_reminders import OwnReminders
from appliance.dialogue.skills.reassurance import Reassurance
from appliance.dialogue.skills.referral import Referral
from appliance.dialogue.skills.reminders import Reminders
from appliance.dialogue.skills.reminiscence import Reminiscence
from appliance.dialogue.skills.sending import Sending
from appliance.dialogue.skills.skill import PatientSkill, Response, Skill, SkillContext
from appliance.dialogue.skills.small_talk import SmallTalk
from appliance.dialogue.skills.speaking_style import SpeakingStyle
from appliance.dialogue.skills.voice_print import VoicePrintReset
from appliance.language.understanding.intents import Intents, is_about_medicine

SKILLS: tuple[type[Skill], ...] = (
    *(
        Reminders,
        Messages,
        OwnReminders,
        Diary,
        Sending,
        VoicePrintReset,
        Memory,
        SpeakingStyle,
        InterviewSkill,
        Referral,
    ),
    *(Exercises, Reassurance, Games, Listening, Clock, Reminiscence, SmallTalk),
)
INTENTS = Intents(
    [intent for skill in SKILLS for intent in skill.intents], [name for skill in SKILLS for name in skill.commands]
)
_MAY_NAME_MEDICINE = (*OwnReminders.intents, *Diary.intents, *Sending.intents, *Referral.intents)


async def intent_of(text: str, agents: Agents) -> str | None:
    """By the packs' cues, or else by the classifier, which never takes a question about medicine from its skill."""
    ruled = INTENTS.of(text, agents.pack)
    if ruled not in (None, "cannot") or not text:
        return ruled
    guessed = await asyncio.to_thread(agents.reader.intent, text)
    return guessed if guessed and (guessed in _MAY_NAME_MEDICINE or not is_about_medicine(text, agents.pack)) else ruled


def stateless_skills() -> list[Skill]:
    """For a client, of whom nothing is kept."""
    return [skill() for skill in SKILLS if not issubclass(skill, PatientSkill)]


async def respond(skills: Sequence[Skill], context: SkillContext) -> Response:
    for skill in skills:
        if response := await skill.respond(context):
            return response
    raise AssertionError("The last skill takes anything")
