"""What an alert says that it is, and what the patient is told of who is coming."""

import asyncio

import pytest

from appliance.alerts.channels import Acknowledgement
from appliance.alerts.topics import payload
from appliance.language.packs.pack import all_packs, load_pack
from appliance.language.packs.push_text import push_text
from appliance.language.understanding.emergency_kinds import KindFinder
from tests.fakes import PACK, acknowledge
from tests.household import alerts_in, at_home
from tests.residents import files_holding

pytestmark = pytest.mark.usefixtures("no_crash")

SHARED = {"alerts": {"share_words": True}}
# In English, French, German and Italian.
SAID = {
    "fall": [
        (
            "I've fallen and I can't get up",
            "Je suis tombée et je ne peux pas me relever",
            "Ich bin gestürzt und komme nicht hoch",
            "Sono caduta e non riesco ad alzarmi",
        ),
        ("help im on the floor", "au secours je suis par terre", "hilfe ich liege am boden", "aiuto sono per terra"),
    ],
    "breathing": [
        ("I fell and I can't breathe", "J'ai du mal à respirer", "Ich kriege keine Luft", "Mi manca il fiato")
    ],
    "chest_pain": [
        (
            "I can't move, my chest hurts",
            "Je ne peux pas bouger, j'ai mal à la poitrine",
            "Ich kann nicht mehr, meine Brust tut weh",
            "Non mi muovo, ho male al petto",
        ),
    ],
    "cannot_get_up": [
        (
            "I haven't fallen, I just can't get up",
            "Je ne suis pas tombée, mais je ne peux pas me lever",
            "Ich bin nicht gestürzt, ich komme nicht hoch",
            "Non sono caduta, non riesco ad alzarmi",
        ),
        (
            "I'm stuck in the bath",
            "Je suis coincée dans la baignoire",
            "Ich komme nicht aus der Wanne",
            "Sono bloccata nella vasca",
        ),
    ],
    "not_to_be_alone": [("I'm going to kill myself", "Je vais me tuer", "Ich will mich umbringen", "Voglio uccidermi")],
    None: [
        ("Help!", "Au secours !", "Hilfe!", "Aiuto!"),
        (
            "My face has fallen on one side",
            "Ma bouche est tombée",
            "Mir ist das Glas runtergefallen, ich blute",
            "Mi è caduto il coltello, sanguino",
        ),
        (
            "I fell last week and now my leg is bleeding",
            "Je suis tombé hier et maintenant ça saigne",
            "Ich bin gestern gestürzt und jetzt blutet es",
            "Sono caduto ieri e adesso sanguino",
        ),
        ("He's going to kill me", "Il veut me tuer", "Er will mich umbringen", "Vuole uccidermi"),
        (
            "No chest pain, I'm bleeding",
            "Je n'ai pas mal à la poitrine, je saigne",
            "Keine Brustschmerzen, ich blute",
            "Non ho dolore al petto, sanguino",
        ),
        (
            "I took too many, not on purpose",
            "J'en ai pris trop, pas exprès",
            "Ich habe nicht absichtlich zu viele genommen",
            "Ne ho preso troppe, non apposta",
        ),
    ],
}


def pushes(home):
    return [push_text(alert, "Margaret", PACK.push) for alert in alerts_in(home.anna)]


def the_call(home):
    return next(iter(home.session.screening.calls.open.values())).alert


@pytest.mark.parametrize(("kind", "texts"), [(kind, texts) for kind, rows in SAID.items() for texts in rows])
def test_the_kind_in_four_languages(kind, texts):
    finders = (KindFinder(load_pack(code)) for code in ("en", "fr", "de", "it"))
    assert [finder.find(text) for finder, text in zip(finders, texts, strict=True)] == [kind] * 4


def test_a_wish_to_die_needs_its_words_and_hides_no_bodily_kind():
    texts = ("I want to be dead.", "It just gets no better.", "My chest hurts so much I want to die.")
    assert [KindFinder(PACK).find(text, wishes_to_die=True) for text in texts] == [
        "not_to_be_alone",
        None,
        "chest_pain",
    ]


def test_later_words_refine_it_and_whoever_knows_of_it_is_told(tmp_path):
    async def scene(home):
        for words in ("Help!", "I've fallen.", "Help me!", "I haven't fallen, I can't get up."):
            await home.say(words)
        await acknowledge(home.session.screening.manager)
        await home.say("It's my chest, mostly.")
        kinds = ("", ": a fall", ": cannot get up", ": chest pain")
        assert [title for title, _ in pushes(home)] == [f"Margaret needs help now{kind}" for kind in kinds]
        assert "not known" in pushes(home)[0][1]

    at_home(tmp_path, scene)


@pytest.mark.parametrize("lines", [["I'm going to kill myself."], ["I'd be better off dead.", "Yes, I am."]])
def test_a_push_about_self_harm_says_only_that_she_should_not_be_left_alone(tmp_path, lines):
    async def scene(home):
        for line in lines:
            await home.say(line)
        [(title, text)] = [each for each in pushes(home) if "alone" in each[0]]
        assert (title, "“" in text, "kill" in str(pushes(home))) == ("Margaret should not be left alone", False, False)
        assert the_call(home).heard[0].words == lines[0]

    at_home(tmp_path, scene, SHARED)


def test_her_words_are_for_the_page_alone_and_go_when_forgotten_or_closed(tmp_path):
    async def scene(home):
        for words in ("Help, I've fallen on the zebra.", "Help, I've fallen on the walrus."):
            await home.say(words)
        zebra, _ = the_call(home).heard
        assert "zebra" not in str([pushes(home), [payload(each) for each in alerts_in(home.broker)]])
        await home.patient.forget([zebra.utterance_id])
        assert (len(the_call(home).heard), files_holding("zebra", tmp_path)) == (1, [])
        for words in ("False alarm.", "Yes."):
            await home.say(words)
        await asyncio.sleep(60)
        assert [path for path in files_holding("walrus", tmp_path) if "alerts" in path.name] == []

    at_home(tmp_path, scene)


def test_a_confidence_is_not_shown_even_if_its_first_part_was_heard_alone(spoken):
    async def scene(room):
        await room.say("Help me, I've fallen,")
        await asyncio.sleep(0.3)
        await room.say("my son hit me.")
        await asyncio.sleep(10)
        [alert] = [active.alert for active in room.manager.active_alerts.values() if active.alert.kind == "help"]
        assert (alert.about, "hit" in str(alert.heard)) == ("fall", False)

    spoken([], scene)


@pytest.mark.parametrize("language", all_packs())
def test_the_patient_is_told_who_is_not_coming(tmp_path, language):
    async def scene(home):
        manager = home.session.screening.manager

        async def news_after(by, coming):
            await manager.acknowledge(Acknowledgement(id=the_call(home).id, by=by, coming=coming))
            return (await home.channel.news()).reply

        await home.say(home.patient.pack.hearing.cries[0])
        anna, paul = home.says("not_coming_declined", name="Anna"), home.says("not_coming_declined", name="Paul")
        assert await news_after("Anna", False) == f"{anna} {home.says('calling', name='Paul')}"
        assert await news_after("Paul", False) == f"{anna} {paul} {home.says('nobody_coming')}"
        object.__setattr__(manager.caregivers[0], "near", False)
        assert home.says("not_coming_far", name="Anna") in await news_after("Anna", True)
        assert await news_after("Paul", True) == home.says("seen", name="Paul")

    at_home(tmp_path, scene, language=language)
