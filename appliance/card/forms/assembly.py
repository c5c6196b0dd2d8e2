"""How a draft becomes a form: its questions, scores and conditions are checked and joined up."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from pydantic import ValidationError

from appliance.card.forms.brackets import with_bracketed_answers
from appliance.card.forms.conditions import bind
from appliance.card.forms.draft import LOUD, Draft, Entry, loinc_codes
from appliance.card.forms.form_cues import names_a_result
from appliance.card.forms.instruments import with_known_scores
from appliance.card.forms.questions import QUESTION_KEYS, SCORE_KEYS, fields_of, read_question, read_score
from appliance.card.forms.reachability import dead_rules
from appliance.card.forms.self_harm import with_self_harm_alert
from appliance.card.forms.totals import with_formula
from appliance.card.problems import CardError, SlipError, quoted
from appliance.card.spelling import suggestion
from appliance.domain.condition import Condition
from appliance.domain.errors import first_problem
from appliance.domain.form import Form, Kind, Question, Score
from appliance.domain.formula import Formula

_NEIGHBOURS = 3


def assemble(draft: Draft, form_id: str) -> Form:
    """Adds what it finds to the draft's problems, and raises if the form cannot be used."""
    questions = _questions(draft)
    scores = _scores(draft, [question for question, _ in questions])
    if not any(not problem.warning for problem in draft.problems):
        asked = _with_conditions(draft, questions, scores)
        sums = [_with_alert(draft, score, entry, asked) for score, entry in scores]
        fields = {"name": form_id} | draft.meta | {"id": form_id, "questions": asked, "scores": sums}
        try:
            form = Form.model_validate(fields | {"unasked_required": _unasked_required(draft, [*asked, *sums])})
        except ValidationError as error:
            cause, cure = first_problem(error), "Correct that, as docs/forms.md shows"
            if draft.left_out and not asked:
                cause = f"none of its questions can be asked aloud: {draft.problems[0].cause}"
                cure = draft.problems[0].cure
            draft.warn(None, cause, cure, warning=False)
        else:
            entries = {question.id: entry for question, entry in questions} | {s.id: entry for s, entry in scores}
            form = _with_known_rules(draft, form, entries)
    draft.problems.sort(key=lambda problem: (not problem.cause.startswith(LOUD), problem.line or 0))
    if any(not problem.warning for problem in draft.problems):
        raise CardError(draft.problems)
    return form


def _with_known_rules(draft: Draft, form: Form, entries: dict[str, Entry]) -> Form:
    """With the scores and alerts that go without saying, and a warning for each rule that can do nothing."""

    def warn(id_: str, cause: str, cure: str) -> None:
        draft.warn_loudly(entries[id_].line if id_ else None, cause, cure)

    clues = {id_: replace(entry.clues, codes=entry.clues.codes | loinc_codes(id_)) for id_, entry in entries.items()}
    form = with_known_scores(form, clues, " ".join(sorted(draft.other_names)), draft.language, warn)
    questions = tuple(
        with_self_harm_alert(each, clues[each.id], form.questions[max(0, index - _NEIGHBOURS) : index], warn)
        for index, each in enumerate(form.questions)
    )
    form = form.model_copy(update={"questions": questions})
    vital = {question.id for question in questions if question.self_harm}
    for id_, cause, is_whole in dead_rules(form):
        cure = "Correct the rule, or the answers that it may have"
        if is_whole and id_ in vital:
            draft.refuse_without(entries[id_].line, id_, f"it {cause}", cure)
        else:
            warn(id_, f"{quoted(id_)} {cause}", cure)
    return form


def _unasked_required(draft: Draft, parts: list[Question | Score]) -> list[Condition | None]:
    by_id = {part.id.lower(): part for part in parts}
    unasked: dict[str, Condition | None] = {id_: None for id_ in draft.required if id_.strip().lower() not in by_id}
    for id_ in unasked:
        with suppress(SlipError):  # It counts as always required, then.
            unasked[id_] = (condition := draft.required[id_]) and bind(condition, by_id)
    if unasked and parts:
        cause = f"a response that lacks the required {', '.join(map(quoted, list(unasked)[:5]))} stays in-progress"
        draft.warn(None, cause, "Add that to the response afterwards, or make it optional")
    return list(unasked.values())


def _questions(draft: Draft) -> list[tuple[Question, Entry]]:
    found: dict[str, tuple[Question, Entry]] = {}
    for position, entry in enumerate(list(draft.questions), 1):
        try:
            fields = fields_of(entry.content, "text", draft.language)
            if not draft.foreign:
                draft.warn_of_keys(fields, QUESTION_KEYS, entry.line, f"question {position}")
                fields = _with_answers_in_text(fields, draft, entry.line)
            question = read_question(fields, position, draft.language)
            if not draft.foreign and question.type in (Kind.OPEN, Kind.NUMBER) and names_a_result(question.text):
                cause = f"{quoted(question.text)} looks like a score, and is read to the patient as a question"
                draft.warn(entry.line, cause, "Make it a score, as docs/forms.md shows, or word it as a question")
            if question.id.lower() in found:
                raise SlipError(f"an earlier question has the id {question.id!r}", "Give each an id of its own")
            found[question.id.lower()] = question, entry
        except SlipError as slip:
            if draft.foreign:
                draft.questions.remove(entry)
                labels = tuple(str(choice["label"]) for choice in entry.content.get("choices", []))
                clues = replace(entry.clues, other_words=entry.clues.other_words + labels)
                draft.leave_out(replace(entry, clues=clues), slip.cause, slip.cure)
            else:
                draft.warn(entry.line, f"question {position}: {slip.cause}", slip.cure, warning=False)
    return list(found.values())


def _with_answers_in_text(fields: dict[str, Any], draft: Draft, line: int | None) -> dict[str, Any]:
    if fields.keys() & {"type", "choices", "min", "max"} or not isinstance(fields.get("text"), str):
        return fields
    try:
        return fields | with_bracketed_answers(fields["text"])
    except SlipError as slip:
        draft.warn(line, slip.cause, slip.cure)
        return fields


def _scores(draft: Draft, questions: list[Question]) -> list[tuple[Score, Entry]]:
    if any(not problem.warning for problem in draft.problems):
        return []
    by_id, found = {question.id.lower(): question for question in questions}, dict[str, tuple[Score, Entry]]()
    countable = [question.id for question in questions if question.has_points]
    for position, entry in enumerate(draft.scores, 1):
        try:
            fields = fields_of(entry.content, "name", draft.language)
            if not draft.foreign:
                draft.warn_of_keys(fields, SCORE_KEYS, entry.line, f"score {position}")
            formula = fields["formula"] if isinstance(fields.get("formula"), Formula) else None
            default = list(dict.fromkeys(formula.subjects())) if formula else countable
            score = read_score({"items": default} | fields, position, draft.language)
            if score.id.lower() in by_id or score.id.lower() in found:
                raise SlipError(f"its id {quoted(score.id)} is taken", "Give it an id of its own")
            if formula:
                score = with_formula(score, formula, {question.id: question for question in questions})
            else:
                score = score.model_copy(update={"items": tuple(_item(item, by_id) for item in score.items)})
            found[score.id.lower()] = score, entry
        except SlipError as slip:
            name = f"the score {quoted(entry.content['id'])} is left out" if draft.foreign else f"score {position}"
            draft.warn(entry.line, f"{name}: {slip.cause}", slip.cure, warning=draft.foreign)
    return list(found.values())


def _item(item: str, by_id: dict[str, Question]) -> str:
    question = by_id.get(item.lower())
    if question is None:
        raise SlipError(f"it adds {quoted(item)}, which is not asked", suggestion(item.lower(), by_id))
    if not question.has_points:
        raise SlipError(f"it adds {quoted(item)}, whose answers are not numbers", "Give each of its choices a number")
    return question.id


def _with_conditions(
    draft: Draft, questions: list[tuple[Question, Entry]], scores: list[tuple[Score, Entry]]
) -> list[Question]:
    """A condition sees the questions before its own, and the scores of those."""
    order = {question.id: index for index, (question, _) in enumerate(questions)}
    whole_after: dict[int, list[Score]] = {}
    for score, _ in scores:
        whole_after.setdefault(max(order[item] for item in score.items), []).append(score)
    earlier: dict[str, Question | Score] = {}
    bound = []
    for index, (question, entry) in enumerate(questions):
        ask_if = alert_if = None
        try:
            ask_if = question.ask_if and bind(question.ask_if, earlier)
            alert_if = question.alert_if and bind(question.alert_if, earlier | {question.id.lower(): question})
        except SlipError as slip:
            if draft.foreign:
                cause = f"{quoted(question.id)} is always asked, as {slip.cause}"
                draft.warn(entry.line, cause, "If it should not be, change its condition or remove it")
            else:
                draft.warn(entry.line, f"question {index + 1}: {slip.cause}", slip.cure, warning=False)
        bound.append(question.model_copy(update={"ask_if": ask_if, "alert_if": alert_if}))
        earlier[question.id.lower()] = question
        earlier |= {score.id.lower(): score for score in whole_after.get(index, [])}
    return bound


def _with_alert(draft: Draft, score: Score, entry: Entry, questions: list[Question]) -> Score:
    parts: list[Question | Score] = [*questions, score]
    try:
        alert_if = score.alert_if and bind(score.alert_if, {part.id.lower(): part for part in parts})
    except SlipError as slip:
        draft.warn(entry.line, f"score {quoted(score.name)}: {slip.cause}", slip.cure, warning=False)
        return score
    return score.model_copy(update={"alert_if": alert_if})
