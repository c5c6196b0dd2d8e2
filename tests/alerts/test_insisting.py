"""Only a sure, plain answer that began after the question may decline, cancel or close an emergency."""

import asyncio

import pytest

from tests.fakes import FALLS, PAIN, acknowledge, open_alerts, outcomes, states

HELP = {"en": "Help!", "fr": "Au secours !", "de": "Hilfe!", "it": "Aiuto!"}
HINT = {"en": "It hurts so much.", "fr": "Aïe !", "de": "Aua!", "it": "Ahi!"}
REQUEST = {
    "en": "I need a blanket.",
    "fr": "J'ai besoin d'une couverture.",
    "de": "Ich brauche eine Decke.",
    "it": "Ho bisogno di una coperta.",
}


def lines(**by_language):
    return [(language, line) for language, each in by_language.items() for line in each]


@pytest.mark.parametrize(
    ("language", "reply"),
    lines(
        en=["Yes, this is not a false alarm", "It's no false alarm.", "No, but I can't stand it.", "No?", "No, wait."],
        fr=["Oui, ce n'est pas une fausse alerte", "Non, mais ça ne va pas.", "Non ?"],
        de=["Ja, das ist kein Fehlalarm", "Nein, aber es geht mir nicht gut.", "Nein?"],
        it=["Sì, non è un falso allarme", "No, ma non sto bene.", "No?"],
    ),
)
def test_what_is_no_plain_no_keeps_the_call(typed, language, reply):
    assert typed([HINT[language], reply, 21], language=language)[1] == [("help", "raised")]


@pytest.mark.parametrize(
    ("language", "reply"),
    lines(
        en=["No, no, no.", "No thank you, I'm fine.", "Er, no, there's no need.", "False alarm.", "Please don't."],
        fr=["Non merci, ça va.", "Non, ce n'est pas la peine.", "Fausse alerte."],
        de=["Nein danke, alles gut.", "Nein, das ist nicht nötig.", "Fehlalarm."],
        it=["No grazie, sto bene.", "No, non c'è bisogno.", "Falso allarme."],
    ),
)
def test_a_plain_no_declines(typed, language, reply):
    assert typed([HINT[language], reply, 21], language=language)[1] == [("help", "declined")]


@pytest.mark.parametrize(
    ("language", "steps"),
    lines(
        en=[
            ["Please don't cancel the call", "Yes, please hurry"],
            ["Don't you dare cancel the call.", "Yes."],
            ["Did you cancel the call?", "Yes."],
            ["Cancel the call.", "Yes, please hurry"],
            ["Cancel the call.", "Yes, keep it."],
            ["Cancel that call for the blanket", "yes"],
        ],
        fr=[
            ["N'annulez pas l'appel", "Oui"],
            ["Ce n'est pas une fausse alerte", "Oui"],
            ["Annulez l'appel", "Oui, vite"],
        ],
        de=[["Bitte den Ruf nicht abbrechen", "Ja"], ["Das ist kein Fehlalarm", "Ja"], ["Fehlalarm", "Ja, schnell"]],
        it=[["Non annullare la chiamata", "Sì"], ["Annulla la chiamata", "Sì, presto"]],
    ),
)
def test_an_emergency_is_not_cancelled_by_these(typed, language, steps):
    assert typed([HELP[language], *steps], language=language)[1] == [("help", "raised")]


@pytest.mark.parametrize(
    ("language", "steps"),
    lines(
        en=[
            ["No, cancel the call, I got up by myself.", "Yes, cancel it."],
            ["Can you cancel the call?", "Yes please."],
        ],
        fr=[["Annulez l'appel.", "Oui, merci."]],
        de=[["Brechen Sie den Ruf ab.", "Ja, bitte."]],
        it=[["Annulla la chiamata.", "Sì, grazie."]],
    ),
)
def test_an_emergency_is_cancelled_by_these(typed, language, steps):
    assert typed([HELP[language], *steps], language=language)[1] == [("help", "cancelled")]


@pytest.mark.parametrize(
    ("language", "steps"),
    lines(
        en=[["Cancel that call for the blanket", "yes"], ["Cancel the call about the newspaper", "yes"]],
        fr=[["Annulez l'appel pour la couverture", "oui"]],
        de=[["Den Ruf wegen der Decke abbrechen", "ja"]],
        it=[["Annulla la chiamata per la coperta", "sì"]],
    ),
)
def test_cancelling_a_request_leaves_the_emergency(typed, language, steps):
    _, alerts = typed([HELP[language], REQUEST[language], *steps], language=language)
    assert alerts == [("help", "raised"), ("request", "cancelled")]


@pytest.mark.parametrize(
    ("language", "reply"),
    lines(
        en=["Yes, I'm still waiting", "Yes? Hello?", "Yes?", "Yes, I think so.", "Yes, but she left again."],
        fr=["Oui, j'attends toujours", "Oui ? Allô ?"],
        de=["Ja, ich warte noch", "Ja? Hallo?"],
        it=["Sì, sto ancora aspettando", "Sì? Pronto?"],
    ),
)
def test_only_a_plain_yes_says_that_help_came(typed, language, reply):
    assert typed([HELP[language], acknowledge, 600, reply, 21], language=language)[1] == [("help", "raised")]


@pytest.mark.parametrize(
    ("language", "reply"),
    lines(
        en=["Yes, thank you.", "Yes, she's here.", "Yes, Anna is here now."],
        fr=["Oui, elle est là."],
        de=["Ja, sie ist da."],
        it=["Sì, è qui."],
    ),
)
def test_a_plain_yes_says_that_help_came(typed, language, reply):
    assert typed([HELP[language], acknowledge, 600, reply, 21], language=language)[1] == [("help", "resolved")]


def test_a_no_that_the_recognisers_disagree_on_declines_nothing(spoken):
    async def scene(room):
        await room.say("It hurts so much.")
        await room.until_said("Shall I call")
        await room.say("No.", sure=False)
        await asyncio.sleep(30)
        assert states(room.manager) == [("help", "raised")]

    spoken([], scene)


def test_a_no_begun_before_the_question_declines_nothing(spoken):
    async def scene(room):
        await room.say("It hurts so much.")
        await room.until_said("Shall I call", 0.1)
        await room.say("No.")
        await asyncio.sleep(30)
        assert states(room.manager) == [("help", "raised")]

    spoken([], scene)


def test_a_need_is_acted_on_before_a_question_about_a_request(spoken):
    async def scene(room):
        await room.say("I need the toilet.")
        await room.until_said("calling Anna")
        await asyncio.sleep(60)
        await room.say("Is anyone coming? I feel so faint.")
        await asyncio.sleep(30)
        assert open_alerts(room.manager) == ["request", "help"]

    spoken([], scene)


@pytest.mark.parametrize("answer", ["Six.", None])
def test_a_need_over_the_goodbye_is_heard(spoken, answer):
    async def scene(room):
        await room.until_said("pain")
        if answer:
            await room.say(answer)
        await room.until_said("last question")
        await room.say("I feel so dizzy.")
        await asyncio.sleep(30)
        assert open_alerts(room.manager) == ["help"]

    assert outcomes(spoken([PAIN], scene)) == [("answered", 6) if answer else ("unheard", None)]


def test_with_nobody_to_call_an_unanswered_question_is_still_followed_by_news(spoken):
    async def scene(room):
        await room.say("It hurts so much.")
        await room.until_said("Shall I call")
        await room.until_said("no caregiver is set up")
        await room.until_said("call button")
        await asyncio.sleep(1)
        await room.say("Elara, what time is it?")
        await room.until_said("It's")

    spoken([], scene, caregivers=False)


def test_a_raised_voice_is_heard_while_a_television_has_the_floor(spoken):
    async def scene(room):
        await room.until_said("a fall")
        television = asyncio.create_task(room.say("And now the weather in the north.", seconds=11))
        await asyncio.sleep(6)
        room.raise_voice("Help me!")
        await asyncio.sleep(3)
        assert open_alerts(room.manager) == ["help"]
        await television

    spoken([FALLS], scene)


def test_a_late_yes_to_shall_i_call_is_not_a_fall(typed, tmp_path):
    said, alerts = typed(["It hurts so much.", 23, "Yes."], questions=[FALLS, PAIN])
    assert (alerts, PAIN["text"] in " ".join(said)) == ([("help", "raised")], False)
