"""Distils durable facts from what the patient said. Each is their own words, with at most some left out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from appliance.dialogue.agents.asking import as_text, ask, json_in, request_for
from appliance.domain.interview import AgentCall
from appliance.language.likeness import is_instruction, supports
from appliance.language.packs.pack import Pack
from appliance.language.sentences import sentences
from appliance.language.understanding.intents import asks, is_about_medicine
from appliance.language.words import plain, without
from appliance.models.llm import Llm
from appliance.records.store.talk import Remark

_WORDS = range(3, 41)
_MAX_TOKENS = 160
_FACT = {
    "type": "object",
    "properties": {"sentence": {"type": "integer"}, "fact": {"type": "string"}},
    "required": ["sentence", "fact"],
}
_SCHEMA = {"type": "object", "properties": {"facts": {"type": "array", "items": _FACT}}, "required": ["facts"]}


@dataclass(frozen=True)
class Learned:
    text: str
    quote: str
    interview_id: str | None
    utterance_id: str


class MemoryBuilder:
    def __init__(self, pack: Pack, llm: Llm | None) -> None:
        self._pack = pack
        self._llm = llm if llm and llm.trusted_with("remember") else None

    async def distil(self, remarks: Sequence[Remark], calls: list[AgentCall], *, at_leisure: bool) -> list[Learned]:
        """Rules find the plain facts. With time to spare, a trusted LLM looks through the other sentences."""
        said = [
            Learned(self._trimmed(sentence), sentence, remark.interview_id, remark.utterance_id)
            for remark in remarks
            for sentence in sentences(remark.text, self._pack)
            if self._could_be_a_fact(sentence)
        ]
        found = {
            n: each for n, each in enumerate(said) if self._pack.memory.durable.search(plain(each.text, self._pack))
        }
        if at_leisure and self._llm and (others := {n: each for n, each in enumerate(said) if n not in found}):
            found |= await self._written(self._llm, others, calls)
        return [found[number] for number in sorted(found)]

    def _could_be_a_fact(self, sentence: str) -> bool:
        """What is said of medicine is never kept: repeated later, it would sound like a record."""
        pack, words = self._pack, plain(sentence, self._pack)
        unfit = asks(sentence, pack) or is_about_medicine(sentence, pack) or is_instruction(sentence)
        fleeting = pack.memory.fleeting.search(without(words, pack.memory.asides))
        return len(words.split()) in _WORDS and not unfit and not fleeting

    def _trimmed(self, sentence: str) -> str:
        """Without "well," at the start or ", you know" at the end."""
        pack = self._pack
        idle = (pack.memory.asides, pack.words.hesitations, pack.words.padding)
        text = ",".join(part for part in sentence.rstrip(".!… ").split(",") if without(plain(part, pack), *idle))
        text = text.strip()
        return f"{text[:1].upper()}{text[1:]}."

    async def _written(self, llm: Llm, said: dict[int, Learned], calls: list[AgentCall]) -> dict[int, Learned]:
        request = request_for(self._pack.prompts["memory_builder"], "remember", _SCHEMA, sentences="")
        listed = " ".join(f"{number + 1}. {as_text(each.quote)}" for number, each in list(said.items())[:15])
        messages = [*request.messages[:-1], {"role": "user", "content": listed}]
        request = replace(request, messages=messages, max_tokens=_MAX_TOKENS, yields=True)
        if (call := await ask(llm, "memory_builder", request, calls)) is None:
            return {}
        offered, kept = json_in(call.output).get("facts"), {}
        for item in offered if isinstance(offered, list) else ():
            match item:
                case {"sentence": int(number), "fact": str(text)} if source := said.get(number - 1):
                    if supports(source.quote, text, self._pack):
                        kept[number - 1] = replace(source, text=self._trimmed(text))
        call.verdict = (
            f"{len(kept)} of {len(offered)} supported" if isinstance(offered, list) else "not a list of facts"
        )
        return kept
