"""Turns the frame's directives into lines to say. Each has the pack's words; the LLM may offer better ones."""

import asyncio
from collections.abc import Iterator, Sequence

from appliance.dialogue.agents.asking import ask, request_for
from appliance.dialogue.agents.guard import Purpose, objection
from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.phrasing import Phrasing
from appliance.domain.form import Form, Question
from appliance.domain.interview import AgentCall
from appliance.domain.moves import Directive, Move
from appliance.domain.reading import Gap
from appliance.language.packs.pack import Pack
from appliance.language.sentences import sentences, speakable
from appliance.language.words import plain
from appliance.models.llm import Llm, Request

_WORTH_SAYING_BACK = range(4, 30)


class Interviewer:
    def __init__(self, pack: Pack, llm: Llm | None) -> None:
        self._pack = pack
        self._prompt = pack.prompts["interviewer"]
        self._llm = llm

    def warm_ups(self) -> list[Request]:
        return [request_for(self._prompt, Purpose.ACKNOWLEDGE, question="", answer="", task="acknowledge")]

    def lines(
        self, directives: Sequence[Directive], form: Form, answer: str, phrasing: Phrasing, calls: list[AgentCall]
    ) -> list[Line]:
        """Starts the drafts at once. `answer` is what the patient has just said in answer, if they did."""
        return [
            line
            for directive in directives
            for line in self._lines(directive, form.questions[directive.question], answer, phrasing, calls)
        ]

    def _lines(
        self, directive: Directive, question: Question, answer: str, phrasing: Phrasing, calls: list[AgentCall]
    ) -> Iterator[Line]:
        def draft(purpose: Purpose, task: str) -> asyncio.Task[str | None] | None:
            if self._llm and self._llm.trusted_with(purpose):
                return asyncio.create_task(self._write(self._llm, purpose, task, question.text, answer, calls))
            return None

        def line(text: str, draft: asyncio.Task[str | None] | None = None) -> Line:
            return Line(text, draft, directive)

        text = phrasing.words_for(directive, question)
        match directive.move:
            case Move.FOLLOW_UP if answer and directive.gap and directive.gap is not Gap.YES_OR_NO:
                yield line(text, draft(Purpose.FOLLOW_UP, directive.gap))
            case Move.EXPLAIN if not question.explain:
                yield line(phrasing.phrase("explain_opener"))
                yield line(text, draft(Purpose.EXPLAIN, "explain"))
            case Move.ACKNOWLEDGE if (
                not (question.closed or directive.gap) and len(answer.split()) in _WORTH_SAYING_BACK
            ):
                yield line(text)
                yield line("", draft(Purpose.ACKNOWLEDGE, "acknowledge"))
            case Move.READ_BACK:
                # The value cannot be rendered ahead, so something that was comes first.
                yield line(f"{phrasing.phrase('read_back_opener')} {text}")
            case _:
                yield line(text)

    async def _write(
        self, llm: Llm, purpose: Purpose, task: str, question: str, answer: str, calls: list[AgentCall]
    ) -> str | None:
        request = request_for(self._prompt, purpose, question=question, answer=answer, task=task)
        call = await ask(llm, "interviewer", request, calls)
        if call is None:
            return None
        sentence = next(iter(sentences(speakable(call.output), self._pack)), "")
        reason = objection(sentence, purpose, question, answer, self._pack)
        if not reason and purpose is Purpose.FOLLOW_UP:
            asks_for = self._pack.guard.asks_for[Gap(task)]
            reason = None if asks_for.search(plain(sentence, self._pack)) else "not what was asked for"
        call.verdict = f"dropped: {reason}" if reason else "passed"
        return None if reason else sentence
