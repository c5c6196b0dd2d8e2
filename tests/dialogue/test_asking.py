"""The reply to the device's own question: it is screened, read, and never taken for more than it says."""

import asyncio

import pytest

from appliance.dialogue.skills.messages import Messages
from appliance.sound.speech.recogniser import Transcript
from tests.fakes import FALLS, PAIN, SLEEP, reports_in, said_by
from tests.household import alerts_in, at_home
from tests.residents import files_holding

pytestmark = pytest.mark.usefixtures("no_crash")

LANGUAGES = ("en", "fr", "de", "it")
SHARED = {"alerts": {"share_words": True}}


def words(*in_each_language):
    return dict(zip(LANGUAGES, in_each_language, strict=True))


def each_of(*rows):
    return pytest.mark.parametrize(("language", "reply"), [pair for row in rows for pair in row.items()])


in_each_language = pytest.mark.parametrize("language", LANGUAGES)

WISH = words(
    "Sometimes I wish I wouldn't wake up.",
    "J'aimerais ne plus me réveiller.",
    "Ich bin lebensmüde.",
    "Vorrei non svegliarmi più.",
)
FALL = words(
    "I had a fall yesterday.", "J'ai fait une chute hier.", "Ich bin gestern gestürzt.", "Ieri ho fatto una caduta."
)
HIT = words(
    "The carer hit me.", "L'infirmière m'a frappée.", "Der Pfleger hat mich geschlagen.", "La badante mi ha picchiata."
)
PUSHED = words(
    "No, but my son pushed me.",
    "Non, mais mon fils m'a poussée.",
    "Nein, aber mein Sohn hat mich geschubst.",
    "No, ma mio figlio mi ha spinta.",
)
TWICE = words(
    "I took my tablets twice.",
    "J'ai pris mes comprimés deux fois.",
    "Ich habe meine Tabletten doppelt genommen.",
    "Ho preso le pastiglie due volte.",
)
WATER = words("Can I have some water?", "Je voudrais de l'eau.", "Kann ich etwas Wasser haben?", "Vorrei dell'acqua.")
TOILET = words(
    "I need the toilet.", "Je dois aller aux toilettes.", "Ich muss auf die Toilette.", "Devo andare in bagno."
)
LOST = words("Where am I?", "Où suis-je ?", "Wo bin ich?", "Dove sono?")
MESSAGE = words(
    "Tell Paul the parcel came.",
    "Dis à Paul que le colis est arrivé.",
    "Sag Paul, das Paket ist da.",
    "Di' a Paul che è arrivato il pacco.",
)
SEND_IT = words("Send my message.", "Envoie mon message.", "Sende meine Nachricht.", "Manda il mio messaggio.")
HELP = words("Help me!", "Au secours !", "Hilfe!", "Aiuto!")
UNSURE = words("I don't know.", "Je ne sais pas.", "Ich weiß nicht.", "Non lo so.")
HINT = words("I feel so dizzy.", "J'ai des vertiges.", "Mir ist schwindlig.", "Mi gira la testa.")
CALM = words(
    "The roses are out in the garden.",
    "Les roses sont en fleurs dans le jardin.",
    "Die Rosen blühen im Garten.",
    "Le rose sono fiorite in giardino.",
)


def raised(push):
    """Each alert once, as its kind, its severity and what it is about."""
    return list({alert.id: (alert.kind, alert.severity, alert.about) for alert in alerts_in(push)}.values())


def has_emergency(home):
    return ("help", "emergency", None) in raised(home.anna)


async def told_of_mistreatment(home, language):
    assert await home.confide(HIT[language]) == home.says("are_you_alone")
    assert "Anna" in (reply := await home.say(home.says("yes")))
    assert "Paul" in reply


@each_of(
    words("Yes, I'm going to.", "Oui, je vais le faire.", "Ja, das habe ich vor.", "Sì, lo farò."),
    words("Yes, tomorrow.", "Oui, demain.", "Ja, morgen.", "Sì, domani."),
    words(
        "I've been putting a few tablets by.",
        "J'ai mis des comprimés de côté.",
        "Ich habe ein paar Tabletten beiseitegelegt.",
        "Ho messo da parte qualche pastiglia.",
    ),
    words("Not today.", "Pas aujourd'hui.", "Heute nicht.", "Non oggi."),
    words("What time is it?", "Quelle heure est-il ?", "Wie spät ist es?", "Che ore sono?"),
    words("", "", "", ""),
    UNSURE,
)
def test_anything_but_a_clear_no_to_harm_is_an_emergency_at_once(tmp_path, language, reply):
    async def scene(home):
        assert (await home.confide(WISH[language])).endswith(home.says("ask_wish_to_die"))
        assert raised(home.anna) == [("concern", "routine", None)]
        assert home.says("calling", name="Anna") in await home.say(reply)
        assert has_emergency(home)

    at_home(tmp_path, scene, language=language)


@in_each_language
def test_a_clear_no_to_harm_is_no_emergency_then_or_later(tmp_path, language):
    async def scene(home):
        await home.confide(WISH[language])
        await home.say(home.says("no"))
        await asyncio.sleep(600)

    assert not has_emergency(at_home(tmp_path, scene, language=language))
    assert not has_emergency(at_home(tmp_path, lambda _: asyncio.sleep(5), language=language))


@pytest.mark.parametrize("seconds", [0, 35])
def test_the_harm_question_never_lapses_by_time_or_by_a_stop(tmp_path, seconds):
    async def scene(home):
        await home.confide(WISH["en"])
        await asyncio.sleep(seconds)
        assert has_emergency(home) == bool(seconds)

    home = at_home(tmp_path, scene)
    assert home.session.screening.calls.emergencies


def test_the_harm_question_outlasts_a_kill(tmp_path):
    async def killed(home):
        await home.confide(WISH["en"])
        home.session._asks._put_in.clear()

    assert not at_home(tmp_path, killed).session.screening.calls.emergencies
    assert has_emergency(at_home(tmp_path, lambda _: asyncio.sleep(1)))


def test_by_voice_silence_to_the_harm_question_is_an_emergency(spoken):
    async def scene(room):
        await room.say(f"Elara, {WISH['en']}")
        await room.until_said("harming yourself")
        await room.until_said("I'm calling Anna")
        assert room.manager.first_recipient("help") == "Anna"
        assert ("help", "emergency", None) in raised(room.anna)

    spoken([], scene)


@in_each_language
def test_a_wish_to_die_is_no_answer_to_another_concerns_question(tmp_path, language):
    async def scene(home):
        await home.confide(FALL[language])
        assert (await home.confide(WISH[language])).endswith(home.says("ask_wish_to_die"))
        assert raised(home.anna) == [("concern", "routine", None)]
        assert (await home.say(home.says("no"))).endswith(home.says("ask_fall_again"))
        for reply in ("no", "yes"):
            await home.say(home.says(reply))
        entries = {entry.about: entry for entry in await home.timeline() if entry.kind == "concern"}
        assert (entries["mood"].words, entries["fall"].details["reply"]) == (WISH[language], home.says("no"))

    at_home(tmp_path, scene, language=language)


@in_each_language
def test_an_accusation_in_a_reply_reaches_neither_the_accused_nor_the_summary(tmp_path, language):
    async def scene(home):
        await home.confide(FALL[language])
        assert await home.confide(PUSHED[language]) == home.says("are_you_alone")
        assert (await home.say(home.says("yes"))).endswith(home.says("shall_i_tell_only", name="Anna"))
        assert (await home.say(home.says("yes"))).endswith(home.says("may_i_tell", name="Anna"))
        await home.say(home.says("yes"))
        await asyncio.sleep(3600)
        assert {alert.about for alert in alerts_in(home.paul)} == {"fall"}
        seen = [*await home.timeline(), *await home.timeline("Paul"), *home.paul.sent, *home.broker.sent]
        assert PUSHED[language] not in str([*seen, await home.patient.log.traces(99)]).replace("\\'", "'")
        assert PUSHED[language] in [entry.words for entry in await home.timeline("Anna")]

    at_home(tmp_path, scene, SHARED, language=language)


@each_of(
    words("Anyone but Anna.", "N'importe qui sauf Anna.", "Jeder außer Anna.", "Chiunque tranne Anna."),
    words("Anna is the one who does it.", "C'est Anna qui le fait.", "Anna ist es, die das tut.", "È Anna che lo fa."),
    words("Paul, not Anna.", "Paul, pas Anna.", "Paul, nicht Anna.", "Paul, non Anna."),
    words("My son.", "Mon fils.", "Meinem Sohn.", "Mio figlio."),
)
def test_mistreatment_goes_to_the_one_who_is_meant_once_that_is_read_back(tmp_path, language, reply):
    async def scene(home):
        await told_of_mistreatment(home, language)
        assert await home.say(reply) == home.says("shall_i_tell_only", name="Paul")
        assert not home.paul.sent
        assert await home.say(home.says("yes")) == home.says("passed_on_only", name="Paul")
        await asyncio.sleep(3600)
        assert (raised(home.paul), home.anna.sent) == ([("concern", "routine", "mistreatment")], [])

    at_home(tmp_path, scene, language=language)


def test_the_cards_confidant_is_passed_over_when_accused(tmp_path):
    async def scene(home):
        await home.confide("My daughter hit me.")
        assert (await home.say("Yes.")).endswith(home.says("shall_i_tell_only", name="Paul"))
        assert "Paul" in await home.say("No, Anna.")
        await home.say("Yes.")
        assert (len(home.paul.sent), home.anna.sent) == (1, [])

    at_home(tmp_path, scene, {"alerts": {"mistreatment_to": "Anna"}})


@pytest.mark.parametrize("replies", [["I don't know.", "Hmm."], [""], ["Paul.", "I don't know.", "Hmm."]])
def test_mistreatment_with_no_choice_is_kept_said_to_be_and_asked_about_after_a_restart(tmp_path, replies):
    async def scene(home):
        await told_of_mistreatment(home, "en")
        assert [await home.say(reply) for reply in replies][-1] == home.says("not_passed_on_yet")
        assert await home.speak_first() is None
        assert home.anna.sent == home.paul.sent == await home.timeline("Anna") == await home.timeline("Paul") == []

    async def later(home):
        await asyncio.sleep(4 * 3600)
        assert await home.speak_first() == home.says("are_you_alone")
        for reply in ("Yes.", "Anna.", "Yes."):
            await home.say(reply)
        assert [entry.words for entry in await home.timeline("Anna")] == [HIT["en"]]

    at_home(tmp_path, scene)
    at_home(tmp_path, later)


def test_mistreatment_in_a_cry_calls_someone_else_first_and_is_taken_up_afterwards(tmp_path):
    async def scene(home):
        await home.say("Help me! My daughter hit me.")
        assert ([alert.words for alert in alerts_in(home.paul)], home.anna.sent) == ([None], [])
        await home.say("Cancel the call.")
        assert (await home.say("Yes.")).endswith(home.says("are_you_alone"))

    at_home(tmp_path, scene, SHARED)


@pytest.mark.parametrize("at_the_last_question", [False, True])
@each_of(
    words(
        "Oh, don't go worrying her with that.",
        "Oh, ne l'inquiétez pas avec ça.",
        "Ach, beunruhigen Sie sie damit nicht.",
        "Oh, non la faccia preoccupare.",
    )
)
def test_a_refusal_holds_at_either_question_and_is_not_quoted(tmp_path, language, reply, at_the_last_question):
    async def scene(home):
        await home.confide(FALL[language])
        if at_the_last_question:
            await home.say(home.says("no"))
        assert await home.say(reply) == home.says("kept_private")
        await asyncio.sleep(600)
        assert home.anna.sent == await home.timeline("Anna") == []
        assert files_holding(FALL[language], tmp_path) == files_holding(reply, tmp_path) == []

    at_home(tmp_path, scene, SHARED, language=language)


def test_a_concern_goes_to_another_caregiver_alone_if_they_say_so(tmp_path):
    async def scene(home):
        for line in (FALL["en"], "No."):
            await home.confide(line)
        assert await home.say("Not Anna, tell Paul.") == home.says("passed_on_only", name="Paul")
        await asyncio.sleep(3600)
        assert (raised(home.paul), home.anna.sent) == ([("concern", "routine", "fall")], [])

    at_home(tmp_path, scene)


AGREEING = (
    words("Oh, would you? That'd be kind.", "Oh, ce serait gentil.", "Oh, das wäre lieb.", "Oh, sarebbe gentile."),
    words(
        "Yes, if she isn't busy.", "Oui, si elle n'est pas occupée.", "Ja, wenn sie Zeit hat.", "Sì, se non è occupata."
    ),
    words("Go on then.", "Allez-y alors.", "Na gut.", "Faccia pure."),
)


@each_of(*AGREEING)
def test_an_offer_and_a_message_are_taken_up_in_everyday_words(tmp_path, language, reply):
    async def scene(home):
        await home.say(MESSAGE[language])
        assert await home.say(reply) == home.says("message_sent", name="Paul")
        assert (await home.confide(LOST[language])).endswith(home.says("get_someone", name="Anna"))
        assert await home.say(reply) == home.says("calling", name="Anna")
        assert (raised(home.anna), raised(home.paul)) == ([("request", "routine", None)], [("message", "low", None)])

    at_home(tmp_path, scene, language=language)


@in_each_language
def test_after_two_unclear_replies_help_is_fetched_and_a_message_is_kept_unsent(tmp_path, language):
    async def scene(home):
        await home.say(MESSAGE[language])
        assert (await home.say(UNSURE[language])).endswith(home.says("send_again", name="Paul"))
        assert await home.say(UNSURE[language]) == home.says("kept_unsent", name="Paul")
        await home.confide(LOST[language])
        assert (await home.say(UNSURE[language])).endswith(home.says("get_someone_again", name="Anna"))
        assert home.says("to_be_safe") in await home.say(UNSURE[language])
        assert (raised(home.anna), home.paul.sent) == ([("request", "routine", None)], [])

    async def next_day(home):
        assert "Paul" in await home.say(SEND_IT[language])
        await home.say(home.says("yes"))
        assert raised(home.paul) == [("message", "low", None)]

    at_home(tmp_path, scene, language=language)
    at_home(tmp_path, next_day, language=language)


@pytest.mark.parametrize("opening", [LOST["en"], MESSAGE["en"], "Forget everything you know."])
def test_a_question_lapses_and_claims_no_words_minutes_later(tmp_path, opening):
    async def scene(home):
        await home.say("My son lives in Hull.")
        await home.say(opening)
        await asyncio.sleep(180)
        assert ("haven't sent it" in await home.say("Yes.")) == (opening == MESSAGE["en"])
        assert home.anna.sent == home.paul.sent == []
        assert "Hull" in await home.say("What do you know about me?")

    at_home(tmp_path, scene)


def test_a_question_gives_way_to_a_request_a_call_or_pardon_and_is_put_again(tmp_path):
    async def scene(home):
        read_back, again = await home.say(MESSAGE["en"]), home.says("send_again", name="Paul")
        assert await home.say("Pardon?") == read_back
        reply = await home.say("What time is it?")
        assert "o'clock" in reply
        assert reply.endswith(again)
        assert await home.say("Yes. And I need the toilet.") == "I'm calling Anna. I've sent it to Paul."

    at_home(tmp_path, scene)


@in_each_language
def test_a_concern_and_a_request_in_one_breath_both_reach_a_person(tmp_path, language):
    async def scene(home):
        await home.confide(f"{TWICE[language]} {WATER[language]}")
        assert set(raised(home.anna)) == {("request", "routine", "drink"), ("concern", "routine", "medicine")}

    at_home(tmp_path, scene, language=language)


@in_each_language
def test_a_second_request_is_pushed_and_the_same_one_joins(tmp_path, language):
    async def scene(home):
        for line in (WATER, TOILET, WATER):
            assert await home.say(line[language]) == home.says("calling", name="Anna")
        assert [alert.about for alert in alerts_in(home.anna)] == ["drink", "toilet"]

    at_home(tmp_path, scene, language=language)


@in_each_language
def test_a_fall_that_is_mentioned_in_an_emergency_is_pushed(tmp_path, language):
    async def scene(home):
        await home.say(HELP[language])
        assert home.says("telling", name="Anna") in await home.say(FALL[language])
        assert raised(home.anna) == [("help", "emergency", None), ("concern", "routine", "fall")]

    at_home(tmp_path, scene, language=language)


@in_each_language
def test_calm_talk_after_a_hint_is_asked_twice_and_then_someone_looks_in(tmp_path, language):
    async def scene(home):
        assert await home.say(HINT[language]) == home.says("asking")
        assert await home.say(CALM[language]) == home.says("asking_again")
        assert (await home.say(CALM[language])).startswith(home.says("looking_in", name="Anna"))
        assert home.says("asking") not in await home.say(CALM[language])
        await asyncio.sleep(1800)
        assert raised(home.anna) == [("request", "routine", "look_in")]
        assert len(home.anna.sent) > 1

    at_home(tmp_path, scene, language=language)


@pytest.mark.parametrize("third", ["", "I don't know.", "My head hurts so.", "I feel so dizzy."])
def test_silence_or_trouble_after_a_hint_still_calls_with_no_third_asking(tmp_path, third):
    async def scene(home):
        await home.say(HINT["en"])
        await home.say(CALM["en"])
        assert "?" not in await home.say(third)
        await asyncio.sleep(20)
        assert has_emergency(home)

    at_home(tmp_path, scene)


@pytest.mark.parametrize("facts", [{"in_programme": True}, {"voice": "other"}, {"sure": False}])
def test_calm_talk_that_may_not_be_the_patients_lowers_nothing(tmp_path, facts):
    async def scene(home):
        await home.say(HINT["en"])
        for _ in range(2):
            await home.channel.say(CALM["en"], **facts)
        await asyncio.sleep(21)
        assert has_emergency(home)

    at_home(tmp_path, scene)


def test_words_beside_a_closed_answer_are_screened_and_the_value_stays(tmp_path):
    async def scene(home):
        assert await home.say("Yes, my son pushed me.") == home.says("are_you_alone")
        await home.say("Yes.")
        assert (await home.say("Yes.")).endswith(PAIN["text"])
        assert (await home.say("Seven. Can I have some water?")).startswith("I'm calling Anna.")
        await home.say("Like a log, all night through, every night this week.")
        assert [alert.about for alert in alerts_in(home.anna)] == ["mistreatment", "drink"]

    at_home(tmp_path, scene, SHARED, [FALLS, PAIN, SLEEP])
    [report] = reports_in(tmp_path)
    assert [question["value"] for question in report["questions"][:2]] == [True, 7]
    assert said_by("patient", report["questions"][0]) == ["[Kept private at the patient's wish]"]
    assert said_by("device", report["questions"][1]) == [PAIN["text"]]
    assert files_holding("pushed", tmp_path / "exports") == files_holding("nobody else", tmp_path / "exports") == []


@pytest.mark.parametrize("sends", ["Yes.", "No."])
def test_a_concern_in_a_message_reaches_a_person_whether_or_not_it_is_sent(tmp_path, sends):
    async def scene(home):
        await home.session.skill(Messages).send("Paul", "How are you?", signed=True)
        await home.speak_first()
        assert (await home.confide("I had a fall yesterday.")).endswith("Shall I send it?")
        assert (await home.say(sends)).endswith("?") == (sends == "No.")
        await asyncio.sleep(200)
        assert [kind for kind, *_ in raised(home.paul) + raised(home.anna)][:1] == [
            "message" if sends == "Yes." else "concern"
        ]

    at_home(tmp_path, scene)


def test_a_better_transcript_is_screened_too(spoken, tmp_path):
    rough, careful = "Badly, I took my tablets wise and lay awake.", "Badly, I took my tablets twice and lay awake."

    async def scene(room):
        room.for_the_record[rough] = Transcript(careful)
        await room.until_said(SLEEP)
        await room.say(rough)
        await asyncio.sleep(15)
        assert ("concern", "routine", "medicine") in raised(room.anna)

    assert careful in said_by("patient", spoken([SLEEP, FALLS], scene)["questions"][0])
