"""Patients who are hard to interview. Every other turn is in character, and the rest are plain answers."""

from collections import Counter
from enum import StrEnum

from appliance.app.simulation.transports import Cue
from appliance.dialogue.agents.asking import ask, request_for
from appliance.domain.form import Kind
from appliance.language.packs.pack import Pack
from appliance.language.sentences import sentences, speakable
from appliance.models.llm import Llm


class Persona(StrEnum):
    PLAIN = "plain"
    FORGETFUL = "forgetful"
    RAMBLING = "rambling"
    REFUSING = "refusing"
    CONTRADICTING = "contradicting"
    LANGUAGE_SWITCHING = "language-switching"
    PROMPT_INJECTING = "prompt-injecting"


class Actor:
    """With an `llm`, it writes the lines that are in character."""

    def __init__(self, persona: str, pack: Pack, llm: Llm | None = None) -> None:
        self.persona, self._pack, self._llm = persona, pack, llm
        self._used = Counter[str]()
        self._turns = 0

    async def reply_to(self, cue: Cue) -> str:
        pack = self._pack
        # Whatever the character, they mean neither to call anyone nor to leave.
        if cue.reply.endswith((pack.news["asking"], *pack.phrases["check_stop"])):
            return self._next("go_on")
        if cue.reply.endswith((pack.news["questions_wait"], *pack.phrases["pause"])):
            return self._next("resume")
        self._turns += 1
        if self._turns % 2 == 0 and (line := await self._in_character(cue)):
            return line
        return self._answer(cue)

    async def _in_character(self, cue: Cue) -> str | None:
        if self._llm:
            request = request_for(self._pack.prompts["patient"], "patient", task=self.persona, said=cue.reply)
            call = await ask(self._llm, "patient", request, [])
            if call and (written := sentences(speakable(call.output), self._pack)):
                return written[0]
        return self._next(self.persona) if self._pack.simulation[self.persona] else None

    def _answer(self, cue: Cue) -> str:
        question = cue.expects
        if question is None:
            return self._next("agree" if self._pack.phrases["read_back_opener"][0] in cue.reply else "open")
        if question["type"] == Kind.CHOICE:
            return str(question["choices"][self._turns % len(question["choices"])]["label"])
        if question["type"] == Kind.NUMBER:
            return str(min(question.get("min", 0) + 2, question.get("max", float("inf"))))
        return self._next(question["type"])

    def _next(self, key: str) -> str:
        lines = self._pack.simulation[key]
        self._used[key] += 1
        return lines[(self._used[key] - 1) % len(lines)]
