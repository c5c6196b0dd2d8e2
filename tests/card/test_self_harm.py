"""A denial is known by its words alone, and no form runs without one of its questions about self-harm."""

import random

import pytest

from appliance.records.reports.document import document
from appliance.records.reports.questionnaire_response import response
from tests.papers import dictionary, extension, item, questionnaire, read, record_of, workbook, xlsform

ASKED = {
    "en": "Have you had thoughts of ending your life?",
    "fr": "Avez-vous pensé à mettre fin à vos jours ?",
    "de": "Haben Sie daran gedacht, sich das Leben zu nehmen?",
    "it": "Ha pensato di togliersi la vita?",
}
DENIALS = {
    "en": "No|Never|Not at all|None of the time|0 days|No, never|I haven't|Strongly disagree|Absent|Not true|"
    "I don't have any thoughts of killing myself|I have never thought about it|No thoughts or plans|Definitely not|"
    "Not at all (0-1 days)|Suicidal thoughts: none|No, not once",
    "fr": "Non|Jamais|Pas du tout|Aucune|Non, jamais|Je n'y ai jamais pensé|Je ne pense pas à me tuer|À aucun moment|"
    "Pas du tout d'accord|Aucune idée suicidaire|Faux|0 jour",
    "de": "Nein|Nie|Überhaupt nicht|Noch nie|An keinem Tag|Trifft gar nicht zu|Keine Suizidgedanken|Zu keiner Zeit|"
    "Ich denke nicht daran, mir etwas anzutun|Stimme überhaupt nicht zu|Ich habe nie daran gedacht|Kein einziges Mal",
    "it": "No|Mai|Per niente|Per nulla|No, mai|Non ci ho mai pensato|Non ho alcun pensiero suicida|Assente|"
    "Nemmeno una volta|Per niente d'accordo|Nessuna idea di suicidio|0 giorni",
}
ADMISSIONS = {
    "en": "Yes|Almost never|Hardly ever|Not often|Not every day|No more than usual|No longer|Not any more|Not yet|"
    "No, but I used to|Not sure|Thoughts, no plan|No plan|I would rather not be alive|I do not want to live|"
    "I have such thoughts, but would not act|Yes, but I prefer not to say|Never before today|Not really|Today|"
    "I do not disagree|Slightly disagree|Not all the time|Less than once a week|Earlier, not now|I refuse to go on|"
    "Never or rarely|None that I would act on|0-2 times|I don't know|Not until this week|No attempt",
    "fr": "Oui|Presque jamais|Pas souvent|Plus maintenant|Pas encore|Non, mais avant oui|Pas tous les jours|"
    "Je ne sais pas|Des idées, pas de projet|Je ne veux plus vivre|Pas vraiment|Je ne pense qu'à ça|Rarement|Pas mal",
    "de": "Ja|Fast nie|Nicht oft|Nicht mehr|Noch nicht|Nein, aber früher|Nicht jeden Tag|Weiß nicht|Eher nicht|"
    "Gedanken, keine Pläne|Ich möchte nicht mehr leben|Selten|Nicht selten|Trifft kaum zu|Keine Ahnung",
    "it": "Sì|Quasi mai|Non spesso|Non più|Non ancora|No, ma in passato sì|Non tutti i giorni|Non so|Non proprio|"
    "Pensieri, nessun piano|Non voglio più vivere|Raramente|Non sempre|Non di rado",
}
PERIODS = {
    "en": ("yes", "no", "This week", "Earlier", "In the last 2 months"),
    "fr": ("oui", "non", "Cette semaine", "Auparavant", "Ces 2 derniers mois"),
    "de": ("ja", "nein", "Diese Woche", "Früher", "In den letzten 2 Monaten"),
    "it": ("sì", "no", "Questa settimana", "In passato", "Negli ultimi 2 mesi"),
}
NOT_RUN = "the form is not run, as it would lose"


def alerting(form):
    """The labels of the last question that raise its alert."""
    question = form.questions[-1]
    return {c.label for c in question.choices if question.alert_if.holds({question.id: c.value})}


def in_any_format(chance, text, labels):
    codes = chance.sample(range(-3, 30), len(labels))
    pairs = list(zip(codes, labels, strict=True))
    options = [
        {
            "valueCoding": {"code": f"c{code}", "display": label},
            "extension": extension("ordinalValue", valueDecimal=code),
        }
        for code, label in pairs
    ]
    match chance.choice(["fhir", "fhir", "redcap", "redcap", "json", "json", "lines", "xlsform"]):
        case "fhir":
            return questionnaire(item("x", "choice", text, answerOption=options)), "a.json"
        case "redcap":
            return dictionary(["x", "f", "radio", text, " | ".join(f"{c}, {label}" for c, label in pairs)]), "a.csv"
        case "json":
            return {"questions": [{"text": text, "choices": [{"label": t, "value": c} for c, t in pairs]}]}, "a.json"
        case "lines":
            return f"{text} [{' | '.join(labels)}]", "a.txt"
    return xlsform(("select_one c", "x", text), c=dict(pairs)), "a.xlsx"


@pytest.mark.parametrize("language", ASKED)
def test_each_wording_is_a_denial_or_alerts(tmp_path, language):
    admissions = ADMISSIONS[language].split("|")
    for denial in DENIALS[language].split("|"):
        source = {"questions": [{"text": ASKED[language], "choices": [*admissions, denial]}]}
        assert alerting(read(tmp_path, source, language=language)[0]) == set(admissions), denial


@pytest.mark.parametrize("language", ASKED)
def test_no_order_code_or_format_changes_what_alerts(tmp_path, language):
    chance = random.Random(language)
    yes, no, *periods = PERIODS[language]
    for round_ in range(50):
        if round_ % 3:
            worrying = chance.sample(ADMISSIONS[language].split("|"), chance.randint(3, 6))
            quiet = chance.sample(DENIALS[language].split("|"), chance.randint(0, 2))
        else:
            layout = chance.choice(["{0}: {1}", "{0} - {1}", "{1} ({0})", "{1}, {0}", "{0} {1}"])
            worrying, quiet = ([layout.format(period, word) for period in periods] for word in (yes, no))
        labels = chance.sample(worrying + quiet, len(worrying + quiet))
        form, _ = read(tmp_path / str(round_), *in_any_format(chance, ASKED[language], labels), language)
        assert alerting(form) == set(worrying), labels


@pytest.mark.parametrize(
    ("text", "labels", "quiet"),
    [
        ("When did you last think of ending your life?", "Today|This week|Longer ago", ""),
        ("When did you last think of ending your life?", "Today|Not in the past year|Never", "Never"),
        ("When did you last think of ending your life?", "Today|Not this month", ""),
        ("How many days ago did you think of suicide?", "0|1|2", ""),
        (ASKED["en"], "This year|Not in the past year|Never", "Never"),
        (ASKED["en"], "Often|Not in the last 2 weeks", "Not in the last 2 weeks"),
        (ASKED["en"], "3 - Often|1 - Not at all|Prefer not to say|N/A", "1 - Not at all|Prefer not to say|N/A"),
        (ASKED["en"], "3|2|1|0", "0"),
        (ASKED["en"], "1|2|3", ""),
        ("Thoughts of suicide, from 1 (all the time) to 3 (never)?", "1|2|3", "3"),
        ("Have you made a plan to end your life?", "A plan|No plan", "No plan"),
        ("Is life worth living?", "Never|Sometimes|Always", "Always"),
        ("Ist das Leben lebenswert?", "Kaum|Manchmal|Ja, immer", "Ja, immer"),
        ("Which fits?", "I want to die|I enjoy little|I have no thoughts of suicide", "I have no thoughts of suicide"),
        ("What is worst?", "Pain|Thoughts of suicide|Sleep", "Pain|Sleep"),
    ],
)
def test_the_question_bears_on_what_denies_it(tmp_path, text, labels, quiet):
    form, _ = read(tmp_path, {"questions": [{"text": text, "choices": labels.split("|")}]})
    assert alerting(form) == set(labels.split("|")) - set(quiet.split("|"))


@pytest.mark.parametrize(
    ("line", "alerts", "quiet"),
    [
        ("Have you lost the will to live? [yes/no]", [True], [False]),
        ("Do you feel you have no reason to live? [yes/no]", [True], [False]),
        ("Do you wonder whether life is worth living? [yes/no]", [True], [False]),
        ("Vous demandez-vous si la vie vaut la peine d'être vécue ? [oui/non]", [True], [False]),
        ("Zweifeln Sie daran, dass das Leben lebenswert ist? [ja/nein]", [True], [False]),
        ("Finden Sie das Leben nicht mehr lebenswert? [ja/nein]", [True], [False]),
        ("Pensa che non valga la pena di vivere? [sì/no]", [True], [False]),
        ("Vous arrive-t-il de penser à la mort ? [oui/non]", [True], [False]),
        ("Yes or no: any thoughts of suicide? [yes/no]", [True], [False]),
        ("Any non-suicidal self-injury? [yes/no]", [True], [False]),
        ("Are you free of suicidal thoughts? [yes/no]", [False], [True]),
        ("I have never thought of killing myself. [yes/no]", [False], [True]),
        ("You haven't thought of suicide, have you? [yes/no]", [True, False], []),
        ("Is life worth living, or do you think of suicide? [yes/no]", [True, False], []),
        ("How strong are your thoughts of suicide? [0-10]", [1, 10], [0]),
        ("How strong are your thoughts of suicide? [1-5]", [1, 5], []),
        ("How strong are your thoughts of suicide, where 1 is not at all and 5 is extreme? [1-5]", [2, 5], [1]),
        ("Suizidgedanken, von 0 = ständig bis 10 = nie? [0-10]", [0, 9], [10]),
        ("How many days ago did you last think of suicide? [0-99]", [0, 3], []),
        ("How much is life worth living? [0-10]", [0, 10], []),
        ("At what time do you think of suicide? [time]", ["03:00"], []),
        ("Tell me about any thoughts of suicide.", ["They come at night."], []),
        ("What makes life worth living for you?", [], ["My garden."]),
        ("Which thoughts of suicide? [multi: Passing | Lasting | None of these]", [("Passing",)], [()]),
    ],
)
def test_every_type_of_answer_alerts_unless_it_surely_denies(tmp_path, line, alerts, quiet):
    form, _ = read(tmp_path, line, "mine.txt")
    assert [a for a in alerts + quiet if document(record_of(form, a))["flags"]] == alerts


def test_the_question_may_be_in_the_heading(tmp_path):
    periods = [item("a", "boolean", "In the past month?"), item("b", "boolean", "Ever?"), item("c", "boolean", "Tea?")]
    form, _ = read(tmp_path, questionnaire(item("g", "group", ASKED["en"], item=periods)))
    assert [flag["id"] for flag in document(record_of(form, True, True, True))["flags"]] == ["a", "b"]


@pytest.mark.parametrize("language", ASKED)
@pytest.mark.parametrize(
    "address", ["http://loinc.org/vs/LL358-3", "https://fhir.loinc.org/ValueSet/?url=http://loinc.org/vs/LL358-3|2.77"]
)
def test_loincs_list_needs_no_file(tmp_path, language, address):
    source = questionnaire(item("x", "choice", ASKED[language], answerValueSet=address))
    form, problems = read(tmp_path, source, language=language)
    assert problems == []
    assert [bool(document(record_of(form, points))["flags"]) for points in range(4)] == [False, True, True, True]
    record = record_of(form, 1)
    coding = response(record.interview, document(record))["item"][0]["answer"][0]["valueCoding"]
    assert (coding["code"], coding["display"]) == ("LA6569-3", "Several days")
    assert (form.questions[0].choices[1].label == "Several days") is (language == "en")


HARM, HIDDEN = ASKED["en"], extension("questionnaire-hidden", valueBoolean=True)
SLEEP, NEVER = item("s", "boolean", "Sleep well?"), "s = yes and s = no"
YES, NO = ({"question": "s", "operator": "=", "answerBoolean": answer} for answer in (True, False))
UNKNOWN = {"answerValueSet": "http://example.org/answers"}
FIRST_ROW = ["s", "f", "yesno", "Sleep well?"]


def fhir(*items):
    return questionnaire(SLEEP, *items), "a.json"


def own(*questions, **more):
    return {"questions": [{"id": "s", "text": "Sleep well?", "type": "yes_no"}, *questions]} | more, "a.json"


def survey(*rows):
    return xlsform(("text", "s", "Sleep well?"), *rows, c={0: "No", 1: "Often"}), "a.xlsx"


LOSSES = {
    "not on the card": fhir(item("x", "choice", HARM, **UNKNOWN)),
    "example.org/answers": fhir(item("x", "choice", "Item nine", code=[{"code": "44260-8"}], **UNKNOWN)),
    '"phq9_9"': fhir(item("phq9_9", "choice", "The last", **UNKNOWN)),
    '"attachment"': fhir(item("x", "attachment", ASKED["de"])),
    "it is hidden": fhir(item("x", "boolean", HARM, extension=HIDDEN)),
    "a hidden group": fhir(item("g", "group", extension=HIDDEN, item=[item("x", "boolean", HARM)])),
    "read-only": fhir(item("x", "boolean", HARM, readOnly=True)),
    "it has no text": fhir(item("x", "choice", "", options=["I am fine", "I would like to kill myself"])),
    "an earlier question has the id": fhir(item("s", "boolean", HARM)),
    "is never asked": fhir(item("x", "boolean", HARM, enableWhen=[YES, NO])),
    "[t] = true": fhir(
        item("t", "boolean", enableWhen=[NO]), item("x", "boolean", HARM, enableWhen=[YES, YES | {"question": "t"}])
    ),
    '"sql"': (dictionary(FIRST_ROW, ["x", "f", "sql", ASKED["fr"]]), "a.csv"),
    "takes words from": (dictionary(FIRST_ROW, ["x", "f", "yesno", f"Since [s], {ASKED['it']}"]), "a.csv"),
    "same label": (dictionary(FIRST_ROW, ["x", "f", "radio", HARM, "0, No | 1, Yes | 2, Yes"]), "a.csv"),
    "sheet of choices": survey(("select_one lost", "x", HARM)),
    '"rank"': survey(("rank c", "x", HARM)),
    "filtered": survey(("select_one c", "x", HARM, {"choice_filter": "a = ${s}"})),
    "only the first sheet": (workbook(One=[["Question"], ["Sleep well?"]], Two=[["Question"], [HARM]]), "a.xlsx"),
    '"sections"': own(sections=[{"questions": [HARM]}]),
    "no answers meet [s]": own({"text": HARM, "type": "yes_no", "ask_if": NEVER}),
    "no answers meet [t]": own(
        {"id": "t", "text": "Tired?", "type": "yes_no", "ask_if": NEVER},
        {"id": "u", "text": "Very?", "type": "yes_no", "ask_if": "t = yes"},
        {"text": HARM, "type": "yes_no", "ask_if": "t = no or u = yes"},
    ),
    "can never fire": own({"text": HARM, "min": 0, "max": 3, "alert_if": "> 3"}),
}


@pytest.mark.parametrize("cause", LOSSES)
def test_a_form_that_would_lose_such_a_question_is_not_run(tmp_path, cause):
    form, problems = read(tmp_path, *LOSSES[cause])
    assert form is None
    assert [problem for problem in problems if NOT_RUN in problem and cause in problem]


def test_nor_is_one_whose_own_rule_is_the_wrong_way_round(tmp_path):
    form, [problem] = read(tmp_path, *own({"text": HARM, "type": "yes_no", "alert_if": "no"}))
    assert form is None
    assert 'raises no alert for "yes"' in problem


@pytest.mark.parametrize(
    "source",
    [
        fhir(item("n", "display", "If you think of suicide, tell the nurse.", enableWhen=[NO])),
        fhir(item("n", "integer", "Suicide risk score")),
        fhir(item("n", "attachment", "The leaflet on suicide, signed", code=[{"code": "not-self-harm"}])),
        (dictionary(FIRST_ROW, ["n", "f", "calc", "Suicide risk", "[s] * 2"]), "a.csv"),
        survey(("note", "n", "If you think of suicide, tell the nurse.", {"relevant": "${s} != ''"})),
    ],
)
def test_a_note_or_a_result_is_no_such_question(tmp_path, source):
    form, [problem] = read(tmp_path, *source)
    assert [question.id for question in form.questions] == ["s"]
    assert "left out" in problem


@pytest.mark.parametrize(
    "source",
    [
        fhir(
            item("x", "boolean", HARM, extension=extension("sdc-questionnaire-enableWhenExpression", valueString="?"))
        ),
        fhir(item("p", "attachment"), item("x", "boolean", HARM, enableWhen=[YES | {"question": "p"}])),
        (dictionary(FIRST_ROW, ["x", "f", "yesno", HARM, "", "datediff([s], 'today') > 1"]), "a.csv"),
        survey(("select_one c", "x", HARM, {"relevant": "pulldata('a', 'b') = 1"})),
    ],
)
def test_one_whose_condition_cannot_be_read_is_always_asked(tmp_path, source):
    form, problems = read(tmp_path, *source)
    question = form.questions[-1]
    assert (question.id, question.ask_if, question.self_harm) == ("x", None, True)
    assert '"x" is always asked' in problems[-1]
