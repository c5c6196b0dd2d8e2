"""An interview turn's lines: the interviewer's, coloured by this patient's style and by what is remembered of them."""

import asyncio
from dataclasses import replace
from datetime import datetime

from appliance.dialogue.agents.line import Line
from appliance.dialogue.agents.phrasing import Phrasing
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.dialogue.frame import Step
from appliance.domain.form import Form
from appliance.domain.interview import Interview, Trace
from appliance.domain.moves import Directive, Move
from appliance.domain.reading import Awaiting, Gap, Route
from appliance.language.likeness import agree
from appliance.language.packs.pack import Pack
from appliance.language.understanding.intents import asks, is_about_medicine
from appliance.language.words import plain

_OPENERS = (
    "read_back_opener",
    "explain_opener",
    Move.REPEAT,
    Move.REDIRECT,
    Move.MOVE_ON,
    Move.ACCEPT_REFUSAL,
    Move.STOP,
)
_AFTER_A_STUMBLE = (Move.HINT, Move.EXPLAIN, Move.REDIRECT, Move.MISHEARD)
_SAME_THING = 0.75


def asks_about_medicine(text: str, pack: Pack) -> bool:
    """Many answers name a medicine, so it must also ask what to do."""
    return (
        asks(text, pack)
        and is_about_medicine(text, pack)
        and bool(pack.talk.medicine_question.search(plain(text, pack)))
    )


def lines_for(
    step: Step,
    trace: Trace,
    awaited: Awaiting,
    interview: Interview,
    patient: PatientState,
    phrasing: Phrasing,
    *,
    is_private: bool,
) -> list[Line]:
    """No model is shown an answer that `is_private`."""
    text, style, form = trace.heard or "", patient.manner.style, interview.form
    answer = text if trace.route in (Route.ANSWER, Route.VAGUE, Route.QUESTION) and not is_private else ""
    lines = patient.agents.interviewer.lines(step.directives, form, answer, phrasing, trace.calls)
    if not lines or not (first := lines[0].directive):
        return lines
    if asks_about_medicine(text, patient.pack):
        return [Line(phrasing.phrase("no_medicine_advice"), None, first), *lines[first.move is Move.REDIRECT :]]
    if style.patience_mode and first.move in _AFTER_A_STUMBLE:
        return [Line(phrasing.phrase("warm"), None, first), *lines]
    value = step.progress.outcomes[first.question].value
    if first.move is Move.ACKNOWLEDGE and awaited is Awaiting.ANSWER:
        if value is not None and style.confirmation_frequency != "low":
            noted = phrasing.phrase("noted", value=phrasing.value(value, form.questions[first.question]))
            lines.insert(1, Line(noted, None, first))
        elif len(lines) > 1 and lines[1].directive == first:
            lines[1] = _coloured(lines[1], answer, interview.started_at, patient)
    return lines


def unsaved(lines: list[Line], pack: Pack, *, is_news: bool) -> list[Line]:
    """When the answer could not be stored, nothing says that it has been noted."""
    claims = [line for line in lines if line.directive and line.directive.move in (Move.ACKNOWLEDGE, Move.CORRECTED)]
    for line in claims:
        line.discard()
    plain_lines = [Line(pack.phrases[key][0]) for key in ["acknowledge"] * bool(claims) + ["not_saved_yet"] * is_news]
    return plain_lines + [line for line in lines if line not in claims]


def _coloured(line: Line, answer: str, began: datetime, patient: PatientState) -> Line:
    """Says only that it was said before. The fact itself is not spoken, so it can suggest nothing."""

    async def write() -> str | None:
        for fact in (await patient.background(answer)).facts[:1]:
            earlier = datetime.fromisoformat(fact.learned_at) < began.replace(microsecond=0)
            if earlier and fact.likeness >= _SAME_THING and agree(answer, fact.text, patient.pack):
                return patient.pack.phrases["remembered"][0]
        return await line.draft if line.draft else None

    draft = asyncio.create_task(write())
    draft.add_done_callback(lambda _: line.draft and line.draft.cancel())
    return replace(line, draft=draft)


def likely_words(form: Form, index: int, phrasing: Phrasing) -> list[str]:
    """Likeliest first. Most are already rendered after a turn or two."""
    questions, texts = form.questions, [phrasing.phrase(Move.ACKNOWLEDGE)]
    if index + 1 < len(questions):
        texts.append(phrasing.words_for(Directive(Move.ASK, index + 1), questions[index + 1]))
    moves = (Move.EXPLAIN, Move.HINT if questions[index].closed else Move.FOLLOW_UP)
    texts += [phrasing.words_for(Directive(move, index, gap=Gap.DETAIL), questions[index]) for move in moves]
    return texts + [phrasing.phrase(key) for key in _OPENERS]
