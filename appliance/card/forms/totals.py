"""Makes a score of an imported calculation: a plain sum wherever it is one, as that has a range and a part total."""

from collections.abc import Mapping

from appliance.card.forms.form_cues import opts_out
from appliance.card.forms.formulas import combined, table
from appliance.card.problems import SlipError, quoted
from appliance.domain.form import Kind, Question, Scalar, Score
from appliance.domain.formula import Formula, Term

Points = tuple[float | None, ...]


def with_formula(score: Score, formula: Formula, questions: Mapping[str, Question]) -> Score:
    """`questions` are by id, in the form's order."""
    needed = set(formula.subjects())
    if lost := needed - questions.keys():
        raise SlipError(f"it needs {quoted(min(lost))}, which is not asked", "Work it out from the answers")
    items = [question for id_, question in questions.items() if id_ in needed]
    settled = _settled(formula, questions)
    if not isinstance(settled, Formula):
        raise SlipError("it is the same whatever the answers are", "Correct its calculation")
    fields = {"items": tuple(question.id for question in items)}
    addends = _addends(settled, questions)
    if addends is None or addends.keys() != needed:
        marks = tuple(tuple(None if key in _no_answers(q) else 0 for key in _keys(q)) for q in items)
        return score.model_copy(update=fields | {"formula": settled, "points": marks})
    points = tuple(_points(question, addends[question.id]) for question in items)
    is_own = points == tuple(map(_own_points, items))
    return score.model_copy(update=fields | {"points": () if is_own else points})


def _keys(question: Question) -> list[Scalar]:
    return [False, True] if question.type is Kind.YES_NO else [choice.value for choice in question.choices]


def _own_points(question: Question) -> Points:
    return tuple(question.points_of((key,) if question.type is Kind.MULTI else key) for key in _keys(question))


def _no_answers(question: Question) -> list[Scalar]:
    """A form's arithmetic would take "Prefer not to say" for nought, or for 99."""
    choices = question.choices if question.type is Kind.CHOICE else ()
    return [choice.value for choice in choices if opts_out(choice.label) and choice.points is None]


def _settled(term: Term, questions: Mapping[str, Question]) -> Term:
    """Less its care for missing answers, as there is no total while one is missing."""
    if not isinstance(term, Formula):
        return term
    match term.operation, term.parts:
        case "exists", [Formula(operation="", keys=()) as answer] if not questions[answer.subject].ask_if:
            return True
        case "", [*results, _]:
            question = questions[term.subject]
            if question.type is Kind.MULTI:
                none = question.none_choice and question.none_choice.value
                return table(term.subject, [() if key == none else key for key in term.keys], term.parts)
            possible = {
                result for key, result in zip(term.keys, results, strict=True) if key not in _no_answers(question)
            }
            return possible.pop() if len(possible) == 1 and not question.ask_if else term
    return combined(term.operation, *(_settled(part, questions) for part in term.parts)) if term.parts else term


def _addends(formula: Formula, questions: Mapping[str, Question]) -> dict[str, list[Formula]] | None:
    """By question, if it only adds them, and one that is skipped adds nothing."""
    addends: dict[str, list[Formula]] = {}
    for part in formula.parts if formula.operation == "+" else [formula]:
        match part:
            case 0:
                continue
            case Formula(operation="first", parts=[Formula(operation="", keys=()) as addend, 0]):
                pass
            case Formula(operation="") as addend:
                pass
            case _:
                return None
        question = questions[addend.subject]
        is_open = question.ask_if or question.type is Kind.MULTI
        if addend.keys and ((is_open and addend.parts[-1]) or () in addend.keys):
            return None
        if not addend.keys and (addend.subject in addends or question.type not in (Kind.NUMBER, Kind.DURATION)):
            return None
        addends.setdefault(addend.subject, []).append(addend)
    return addends


def _points(question: Question, addends: list[Formula]) -> Points:
    results = {key: result for addend in addends for key, result in zip(addend.keys, addend.parts, strict=False)}
    counted = (None if key in _no_answers(question) else results.get(key, 0) for key in _keys(question))
    points = tuple(result if isinstance(result, int | float) else None for result in counted)
    if points and all(each is None for each in points):
        raise SlipError(f"it adds {quoted(question.id)}, whose answers are not numbers", "Give each a number")
    return points
