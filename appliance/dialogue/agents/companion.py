"""Free talk. The pack's words alone make a reply; where the LLM is trusted, its sentences follow the first."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from appliance.dialogue.agents.asking import as_text, opening
from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.phrasing import Phrasing
from appliance.dialogue.agents.responding import Responder
from appliance.dialogue.agents.streaming import SentenceStream
from appliance.dialogue.agents.talk_guard import Grounds, objection
from appliance.dialogue.conversation.ask import Remark
from appliance.domain.interview import AgentCall
from appliance.domain.reading import Affect
from appliance.domain.style import Style
from appliance.domain.turn_kind import TurnKind
from appliance.language.packs.pack import Pack
from appliance.language.sentences import questions_in, sentences
from appliance.language.understanding.intents import is_about_medicine
from appliance.language.words import plain
from appliance.models.llm import READ_AHEAD, Llm, LlmError, Request
from appliance.records.memory.facts import Fact
from appliance.records.store.talk import Exchange

EXCHANGES = 10

_WORTH_SAYING_BACK = range(3, 16)
_HISTORY_CHARACTERS = 240  # Ten exchanges must fit the local model's context.
_RELATED, _MOST_NOTES = 0.4, 6
# After a second of silence, the patient takes the reply to be over, and speaks into the rest of it.
_AFTER_OPENER_SECONDS, _ANSWER_SECONDS = 0.4, 4.0


@dataclass(frozen=True)
class Background:
    """`facts` and `notes` were recalled for this turn, best first. Notes are from the persona."""

    style: Style
    history: Sequence[Exchange] = ()
    facts: Sequence[Fact] = ()
    notes: Sequence[Fact] = ()
    is_night: bool = False


class Companion:
    def __init__(self, pack: Pack, llm: Llm | None) -> None:
        self._pack, self._prompt = pack, pack.prompts["companion"]
        self._llm = llm if llm and llm.trusted_with("remark") else None

    def warm_ups(self) -> list[Request]:
        return [Request(self._messages((), ""), 1, job="remark")] if self._llm else []

    async def read_ahead(self, history: Sequence[Exchange]) -> None:
        """While the patient thinks, the local model reads the talk so far, and next turn has only their new words."""
        if self._llm:
            with contextlib.suppress(LlmError):
                await self._llm.complete(Request(self._messages(history, ""), 1, job=READ_AHEAD, yields=True))

    def lines(self, remark: Remark, background: Background, phrasing: Phrasing, calls: list[AgentCall]) -> list[Line]:
        style, text = background.style, remark.turn.text
        warm = [Line(phrasing.phrase("warm_talk"))] if style.patience_mode and not background.is_night else []
        if remark.kind is TurnKind.QUESTION:
            return warm + self._answer(remark, background, phrasing, calls)
        replies = [each.reply for each in background.history]
        known = [fact.text for fact in (*background.facts, *background.notes)]
        may_ask = not (background.is_night or (remark.mood and remark.mood.affect is Affect.DISENGAGED))
        response = Responder(remark, replies, known, phrasing, self._pack).respond(may_ask=may_ask)
        lines = warm if warm and response.kind is TurnKind.REMARK else [Line(response.opening)]
        # The kinds that the prompt has words for. No model speaks of a death, or of the dead.
        may_draft = response.kind in self._prompt.tasks and not any(each.has_died for each in remark.subjects)
        says_back = style.confirmation_frequency in (("high",) if remark.turn.sure else ("medium", "high"))
        if may_ask and says_back and len(text.split()) in _WORTH_SAYING_BACK:
            lines.append(Line(phrasing.phrase("you_said", fact=phrasing.said_back(text))))
        if may_draft and may_ask and self._llm:
            return lines + self._drafted(response.question, replace(remark, kind=response.kind), background, calls)
        return [*lines, Line(response.question)] if response.question else lines

    def _answer(self, remark: Remark, background: Background, phrasing: Phrasing, calls: list[AgentCall]) -> list[Line]:
        """What is asked about the patient's own life is never written: the `Recall` skill has had its turn."""
        talk, words = self._pack.talk, plain(remark.turn.text, self._pack)
        asked = " ".join(questions_in(remark.turn.text, self._pack))
        personal = talk.about_me.search(words)
        if personal and talk.wants_advice.search(plain(asked, self._pack) or words):
            is_about_health = talk.unwell.search(words) or talk.cues["illness"].search(words)
            is_about_people = remark.subjects or talk.cues["another_person"].search(words)
            return [Line(phrasing.phrase("your_choice" if is_about_people and not is_about_health else "should_i"))]
        if talk.cues["wants_opinion"].search(words):
            return [Line(phrasing.phrase("your_view"))]
        if personal or remark.subjects:
            return [Line(phrasing.phrase("not_told"))]
        if self._llm and self._llm.trusted_with("answer"):
            return self._drafted(phrasing.phrase("dont_know"), remark, background, calls)
        return [Line(phrasing.phrase("dont_know"))]

    def _drafted(self, fallback: str, remark: Remark, background: Background, calls: list[AgentCall]) -> list[Line]:
        assert self._llm
        style, text, history = background.style, remark.turn.text, self._history(background.history)
        notes, is_answer, tasks = self._notes(remark, background), remark.kind is TurnKind.QUESTION, self._prompt.tasks
        known = " ".join([text, *(exchange.heard for exchange in history), *notes])
        spoken = [sentence for exchange in history for sentence in sentences(exchange.reply, self._pack)]
        grounds = Grounds(known, spoken, answering=is_answer)
        hints = (remark.kind, style.pace, {1: "simple", 3: "rich"}.get(style.clarity_level, ""))
        parts = [tasks["notes"].format(notes=as_text("; ".join(notes))).strip()] if notes else []
        parts += [as_text(text), *(f"({tasks[key]})" for key in hints if key in tasks)]
        first, *rest = SentenceStream(
            self._llm,
            Request(
                self._messages(history, " ".join(parts)), style.max_tokens, job="answer" if is_answer else "remark"
            ),
            1 if style.pace == "fast" else min(3, style.clarity_level + 1),
            lambda sentence: objection(sentence, grounds, self._pack),
            self._pack,
            calls,
        ).drafts
        wait = _ANSWER_SECONDS if is_answer else _AFTER_OPENER_SECONDS
        return [Line(fallback, first, wait_seconds=wait), *(Line("", draft, wait_seconds=wait) for draft in rest)]

    def _messages(self, history: Sequence[Exchange], request: str) -> list[dict[str, str]]:
        messages = opening(self._prompt)
        for exchange in self._history(history):
            # The opener was the pack's, and a model that saw it would write another.
            reply = "".join(sentences(exchange.reply, self._pack)[-1:])
            messages += [
                {"role": "user", "content": as_text(exchange.heard)[:_HISTORY_CHARACTERS]},
                {"role": "assistant", "content": as_text(reply)[:_HISTORY_CHARACTERS]},
            ]
        return [*messages, {"role": "user", "content": request}]

    def _history(self, history: Sequence[Exchange]) -> list[Exchange]:
        kept = (each for each in history[-EXCHANGES:] if each.reply)
        return [each for each in kept if not is_about_medicine(f"{each.heard} {each.reply}", self._pack)]

    def _notes(self, remark: Remark, background: Background) -> list[str]:
        """Who was named, and what is known of them, come before what is only like the words."""
        named = [f"{each.name}, {each.relation}" for each in remark.subjects if each.name and each.relation]
        facts = [fact for each in remark.subjects for fact in each.facts[:2]]
        related = sorted((*background.facts, *background.notes), key=lambda fact: -fact.likeness)
        notes = dict.fromkeys([*named, *facts, *(fact.text for fact in related if fact.likeness >= _RELATED)])
        return [each for each in notes if not is_about_medicine(each, self._pack)][:_MOST_NOTES]
