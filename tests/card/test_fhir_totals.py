"""A Questionnaire's total is what its expression says, or is left out with the cause. It is never another number."""

import json
import random

import fhirpathpy
import pytest
from fhirpathpy.models import models

from appliance.card.forms.rule_listing import describe_rules
from appliance.domain.form import Form
from appliance.records.reports.document import document
from appliance.records.reports.questionnaire_response import response
from appliance.records.reports.report_text import ReportText
from tests.papers import DECLINE, STOP, card_with, extension, item, questionnaire, read, record_of

WEIGHT = "http://hl7.org/fhir/StructureDefinition/ordinalValue"
ALL = "%resource.repeat(item).where(linkId.startsWith('q')).answer"
SUM = f"{ALL}.value.ordinal().sum()"


def scale(link_id, weight="ordinalValue", **more):
    options = [
        {"valueCoding": {"code": f"S{n}", "display": label}, "extension": extension(weight, valueDecimal=n)}
        for n, label in enumerate(["Never", "Sometimes", "Often", "Always"])
    ]
    return item(link_id, "choice", f"How often, {link_id}?", answerOption=options, **more)


def calculated(expression, link_id="total", *more):
    calculation = extension("sdc-questionnaire-calculatedExpression", valueExpression={"expression": expression})
    return item(link_id, "decimal", "Total", extension=[*calculation, *more])


def answer(link_id):
    return f"%resource.repeat(item).where(linkId='{link_id}').answer"


def looked_up(link_id):
    option = f"answerOption.where(valueCoding.code={answer(link_id)}.valueCoding.code)"
    return f"%questionnaire.repeat(item).where(linkId = '{link_id}').{option}.extension.where(url=%url).valueDecimal"


VARIABLES = {
    "url": f"'{WEIGHT}'",
    "a": looked_up("q1"),
    "b": looked_up("q2"),
    "c": looked_up("q3"),
    "any": "%a.exists() or %b.exists() or %c.exists()",
    "raw": SUM,
    "loop": "%loop + 1",
} | {f"v{n}": f"%v{n - 1}.combine(%v{n - 1})" if n else "%resource.repeat(item)" for n in range(60)}


def form_with(folder, *totals, items=None):
    group = item("g", "group", "", item=items or [scale("q1"), scale("q2"), scale("q3")])
    names = [extension("variable", valueExpression={"name": n, "expression": e})[0] for n, e in VARIABLES.items()]
    totals = [calculated(total) if isinstance(total, str) else total for total in totals]
    return read(folder, questionnaire(group, *totals) | {"extension": names})


def score(form, *replies):
    stored = Form.model_validate_json(form.model_dump_json())
    assert stored == form
    return next(iter(document(record_of(stored, *replies))["scores"][-1:]), None)


@pytest.mark.parametrize(
    "expression",
    [
        SUM,
        "%raw",
        "%resource.answers().value.ordinal().sum()",
        "item.item.answer.weight().aggregate($this + $total, 0)",
        "QuestionnaireResponse.item.where(linkId='g').item.answer.value.ofType(Coding).weight().sum()",
        f"%resource.descendants().where(linkId.matches('^q[0-9]$')).answer.valueCoding.extension('{WEIGHT}').value.sum()",
        "%resource.repeat(item | answer.item).answer.extension.where(url.contains('ordinalValue')).valueDecimal.sum()",
        "%resource.item.item.where(linkId in ('q1' | 'q2' | 'q3')).select(answer.value.ordinal()).sum()",
        "%resource.item.item.where(linkId != 'x').answer.valueCoding.code.select(substring(1).toInteger()).sum()",
        " + ".join(f"%resource.item.where(linkId='q{n}').answer.first().value.ordinal()" for n in (1, 2, 3)),
        "iif(%any, iif(%a.exists(), %a, 0) + iif(%b.exists(), %b, 0) + iif(%c.exists(), %c, 0), {})",
        "%a.combine(%b).combine(%c).sum()",
        f"iif({ALL}.count() = 3, %raw, {{}})",
    ],
)
def test_a_sum_is_a_sum_however_it_is_written(tmp_path, expression):
    form, problems = form_with(tmp_path, expression)
    assert problems == []
    assert score(form, 1, 3, 3).items() >= {"value": 7, "min": 0, "max": 9}.items()
    assert score(form, 1, DECLINE, 3).items() >= {"value": None, "missing": ["q2"], "so_far": 4}.items()


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("%a + (3 - %b) + %c", 4),
        ("%raw * 2", 14),
        (f"{ALL}.value.weight().avg()", 2.3333),
        (f"{ALL}.value.weight().max()", 3),
        ("(%raw / 9 * 100).round(1)", 77.8),
        ("(%raw / 2 - 1).round()", 3),
        ("iif(%raw = 6, 41.0, iif(%raw = 7, 49.5, 60))", 49.5),
        (f"{ALL}.where(value.code = 'S3').count()", 2),
        ("%resource.item.item.where(answer.value.ordinal() >= 2).count()", 2),
        (f"iif({answer('q1')}.value.code ~ 's1', 10, 0) + %b + %c", 16),
        ("%resource.item.item.skip(1).answer.value.ordinal().sum() + %resource.item.item[0].answer.ordinal() * 5", 11),
    ],
)
def test_any_other_arithmetic_is_exact_and_needs_every_answer(tmp_path, expression, value):
    form, problems = form_with(tmp_path, expression)
    assert (problems, score(form, 1, 3, 3)["value"]) == ([], value)
    for replies in ((1, DECLINE, 3), (1, 3, STOP)):
        partial = score(form, *replies)
        assert partial["value"] is None
        assert ReportText("en").score(partial).startswith("Incomplete: 1 of 3 items missing")
        assert "None" not in ReportText("en").score(partial)
    assert "Score Total" in describe_rules(form)[-1]


def test_the_library_gets_the_same_from_the_response(tmp_path):
    chance = random.Random(7)

    def number(depth):
        leaves = [f"{answer(f'q{n}')}.valueCoding.code.substring(1).toInteger()" for n in (1, 2, 3)]
        if not depth:
            return chance.choice([*leaves, f"{answer('n')}.valueInteger", f"{ALL}.where(value.code != 'S0').count()"])
        one, two = number(depth - 1), number(chance.randrange(depth))
        test = f"{one} {chance.choice(['<', '>=', '=', '!='])} {chance.randrange(4)}"
        return chance.choice([f"({one} + {two})", f"({one} - {two} * 2)", f"({one} / 4)", f"iif({test}, {two}, 7)"])

    for round_ in range(12):
        expression = f"{number(3)} + {answer('n')}.valueInteger"
        items = [scale("q1"), scale("q2"), scale("q3"), item("n", "integer", "How many?")]
        form, problems = form_with(tmp_path / str(round_), expression, items=items)
        assert problems == []
        for _ in range(4):
            record = record_of(form, *(chance.randrange(4) for _ in items))
            report = document(record)
            [expected] = fhirpathpy.evaluate(
                {}, expression, {"resource": response(record.interview, report)}, models["r4"]
            )
            assert report["scores"][0]["value"] == pytest.approx(float(expected), abs=1e-4), expression


def test_totals_of_totals_numbers_and_boxes(tmp_path):
    hidden = extension("questionnaire-hidden", valueBoolean=True)
    items = [scale("q1"), scale("boxes", "itemWeight", repeats=True), item("ok", "boolean"), item("n", "integer")]
    totals = [
        calculated(f"3 - {answer('q1')}.value.ordinal()", "reversed", *hidden),
        calculated(f"{answer('reversed')}.value + {answer('boxes')}.weight().sum()", "part"),
        calculated(f"{answer('part')}.valueDecimal + iif({answer('ok')}.value, 0, 2) + {answer('n')}.value"),
    ]
    form, problems = form_with(tmp_path, *totals, items=items)
    assert (problems, [each.id for each in form.scores]) == ([], ["part", "total"])
    assert score(form, 1, (1, 3), False, 10)["value"] == 18
    assert score(form, 1, (), DECLINE, 10).items() >= {"value": None, "so_far": 12}.items()


@pytest.mark.parametrize("expression", [SUM, "%raw / 2"])
def test_prefer_not_to_say_is_not_nought(tmp_path, expression):
    shy = scale("q2")
    shy["answerOption"].append({"valueCoding": {"code": "shy", "display": "Prefer not to say"}})
    form, _ = form_with(tmp_path, expression, items=[scale("q1"), shy])
    assert score(form, 2, "shy").items() >= {"value": None, "missing": ["q2"]}.items()


@pytest.mark.parametrize(("expression", "skipped", "asked"), [(SUM, 3, 4), (f"{ALL}.value.ordinal().avg()", 3, 2)])
def test_a_skipped_question_is_missing_only_if_its_gate_had_no_answer(tmp_path, expression, skipped, asked):
    gated = scale("q2", enableWhen=[{"question": "gate", "operator": "=", "answerBoolean": True}])
    form, _ = form_with(tmp_path, expression, items=[scale("q1"), item("gate", "boolean"), gated])
    assert [score(form, *replies)["value"] for replies in ((3, False), (3, True, 1))] == [skipped, asked]
    assert score(form, 3, DECLINE).items() >= {"value": None, "missing": ["q2"]}.items()


def test_a_question_may_depend_on_a_total(tmp_path):
    when = extension("sdc-questionnaire-enableWhenExpression", valueString=f"{answer('total')}.value >= 5")
    form, problems = form_with(tmp_path, SUM, item("why", "string", extension=when))
    statuses = [document(record_of(form, 1, 1, last))["questions"][-1]["status"] for last in (2, 3)]
    assert (problems, statuses) == ([], ["skipped", "not_asked"])


def test_a_division_by_nought_is_no_total(tmp_path):
    form, _ = form_with(tmp_path, "%a / %b")
    assert (score(form, 3, 2, 0)["value"], score(form, 3, 0, 0)) == (1.5, None)


def test_weights_may_be_in_a_code_system_beside_the_form(tmp_path):
    concepts = [
        {"code": c, "display": c, "property": [{"code": "itemWeight", "valueDecimal": len(c)}]} for c in ("a", "bb")
    ]
    card_with(tmp_path, {"resourceType": "CodeSystem", "url": "urn:s", "concept": concepts}, "system.json")
    listed = {"system": "urn:s", "concept": [{"code": c, "display": c} for c in ("a", "bb")]}
    card_with(tmp_path, {"resourceType": "ValueSet", "url": "urn:v", "compose": {"include": [listed]}}, "set.json")
    form, _ = form_with(tmp_path, SUM, items=[item(f"q{n}", "choice", answerValueSet="urn:v") for n in (1, 2)])
    assert score(form, 1, 2)["value"] == 3


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("%a + %b %c", "cannot be read"),
        ("%a + (%b", "cannot be read"),
        ("%a + %b +", "cannot be read"),
        ("%a + %b # 2", "cannot be read"),
        (f"%a + {answer('typo')}.value.ordinal().sum()", "finds nothing"),
        ("%a + %patient.age", '"%patient"'),
        ("(%a | %b).sum()", "drops those that are equal"),
        (f"{ALL}.value.ordinal() + 1", "several values"),
        (f"{ALL}.first().value.ordinal()", "by their position"),
        ("%a + today()", '"today()"'),
        ("%raw.trace('x')", '"trace()"'),
        ("iif(%raw > 3, 'high', 'low')", "makes no number"),
        (f"iif(%a = 1, {'9' * 400}, 0) + %b", "a vast number"),
        ("%loop", "depends on itself"),
        ("%a + 1.repeat($this + 1).count()", "goes past the work"),
        ("%v59.count() + %a", "goes past the work"),
        ("%a + " + "%resource.repeat(item).where(" * 12 + "true" + ").exists()" * 12, "goes past the work"),
        ("%a + iif('" + "a" * 60 + "!'.matches('^(a|a?)+$'), 1, {})", "makes no number"),
        ("%a + 'a'" + f".replace('a', '{'a' * 99}')" * 9 + ".length()", "a text of over"),
        ("%a + 9.power(9.power(9.power(9)))", "finds nothing"),
        ("(" * 3000 + "%a" + ")" * 3000, "cannot be read"),
        ("%a" + " + 1" * 6000, "over the limit"),
        ("%a" + " * %b - 1" * 60, "too many parts"),
        ("%a + 'a'.matches(1, 2).count() + 'a'.take('x', 1)", "cannot take"),
    ],
    ids=lambda text: text[:30],
)
def test_what_cannot_be_followed_is_left_out_with_its_cause(tmp_path, expression, cause):
    form, [problem] = form_with(tmp_path, expression)
    assert (len(form.questions), form.scores) == (3, ())
    assert 'the total "total" is left out' in problem
    assert cause in problem


@pytest.mark.parametrize(
    ("address", "cause"), [("urn:unknown", '"q2", which is not asked'), ("http://loinc.org/vs/LL1016-6", "a weight")]
)
def test_a_sum_never_goes_on_without_one_of_its_questions(tmp_path, address, cause):
    form, problems = form_with(tmp_path, SUM, items=[scale("q1"), item("q2", "choice", answerValueSet=address)])
    assert form.scores == ()
    assert cause in problems[-1]


def test_a_null_is_an_absent_field(tmp_path):
    nulls = dict.fromkeys(["extension", "enableWhen", "item", "_text", "required", "code", "answerValueSet"])
    option = {"valueString": None, "valueCoding": {"system": None, "code": "x", "display": "Other"}, "extension": None}
    choice = item("b", "choice", options=["One"]) | nulls
    choice["answerOption"] += [option, None]
    form, problems = read(tmp_path, json.dumps(nulls | questionnaire(item("a", "boolean") | nulls, None, choice)))
    assert (problems, [len(question.choices) for question in form.questions]) == ([], [0, 2])


@pytest.mark.parametrize("holder", ["group", "display"])
def test_a_question_may_have_its_text_above_it(tmp_path, holder):
    bare = {"linkId": "list", "type": "choice", "repeats": True, "answerOption": [{"valueString": c} for c in "AB"]}
    above = item("g", holder, "Which trouble you?")
    items = [above | {"item": [bare]}] if holder == "group" else [above, bare]
    form, problems = read(tmp_path, questionnaire(*items, item("more", "string", "Anything else?")))
    assert problems == []
    assert [(q.text, q.type, q.intro) for q in form.questions] == [
        ("Which trouble you?", "multi", None),
        ("Anything else?", "open", None),
    ]
