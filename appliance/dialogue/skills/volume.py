"""Louder, softer, to a level, or mute: what is playing, or else the voice, which is never silenced."""

from dataclasses import replace

from appliance.dialogue.conversation.talk import Talk
from appliance.dialogue.skills.listening import agrees
from appliance.dialogue.skills.skill import PatientSkill
from appliance.language.packs.media import Role
from appliance.language.understanding.media_requests import LOUDEST, USUAL_STEPS, VOLUME_ACTIONS, Action, MediaRequest

_VOICE_AT_LEVEL = (-1, -1, -1, -1, 0, 0, 0, 1, 1, 2, 2)
_SIGN: dict[Action | None, int] = {Action.LOUDER: 1, Action.SOFTER: -1}


class Volume(PatientSkill):
    intents = commands = VOLUME_ACTIONS

    async def respond(self, talk: Talk) -> None:
        request = replace(talk.remark.media, action=Action(talk.route))
        if request.action is Action.SET_VOLUME and not (request.level and request.level <= LOUDEST):
            talk.say("volume_range", most=LOUDEST)
            return
        if request.action is Action.MUTE and not talk.remark.is_a_request and not await agrees(talk, "shall_i_mute"):
            return
        talk.whole = True
        await (self._of_the_voice if request.for_voice else self._of_what_plays)(request, talk)
        self.patient.playing.note(request)

    async def _of_the_voice(self, request: MediaRequest, talk: Talk) -> None:
        manner, sign = self.patient.manner, _SIGN.get(request.action, 0)
        if request.action is Action.UNMUTE or Role.USUAL in request.roles:
            wanted = (
                max(manner.cards_loudness, manner.loudness)
                if request.action is Action.UNMUTE
                else manner.cards_loudness
            )
        elif sign:
            wanted = manner.loudness + sign * (2 if (request.steps or 0) > USUAL_STEPS else 1)
        else:
            wanted = _VOICE_AT_LEVEL[request.level or 0]
        wanted = max(_VOICE_AT_LEVEL[0], min(wanted, _VOICE_AT_LEVEL[-1]))
        if request.action is Action.MUTE:
            talk.say("voice_not_muted")
        elif wanted == manner.loudness:
            talk.say("at_limit" if sign else "voice_as_is")
        else:
            talk.say("louder" if wanted > manner.loudness else "softer")
        await talk.committed()
        manner.speak_at(wanted)

    async def _of_what_plays(self, request: MediaRequest, talk: Talk) -> None:
        playing, sign = self.patient.playing, _SIGN.get(request.action, 0)
        if request.action is Action.MUTE:
            talk.say("muted" if playing.current else "nothing_playing")
            await talk.committed()
            playing.hold(muted=True)
            return
        before = playing.remembered.volume
        level = max(1, min(request.level or before + sign * (request.steps or USUAL_STEPS), LOUDEST))
        is_back = sign >= 0 and (playing.is_muted or request.action is Action.UNMUTE)
        if request.action is Action.UNMUTE:
            talk.say("unmuted" if playing.current else "nothing_playing")
        elif level == before:
            talk.say({1: "at_loudest", -1: "at_softest", 0: "volume_at"}[sign], level=level, most=LOUDEST)
        else:
            talk.say("turned_up" if level > before else "turned_down", level=level, most=LOUDEST)
        await talk.committed()
        playing.turn_to(level)
        if is_back and (held := playing.current):
            playing.begin(held)
        talk.ends = bool(playing.programme)  # It plays only once the talk is over.
