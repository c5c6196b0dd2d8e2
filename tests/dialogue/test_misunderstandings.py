"""The patient can put the device right when it takes their words for a concern or a call."""

import asyncio

import pytest

from appliance.domain.turn_kind import TurnKind
from tests.dialogue.sayings import FALL, HINT, HIT, WISH, each_of, has_emergency, raised, words
from tests.household import at_home
from tests.residents import files_holding

pytestmark = pytest.mark.usefixtures("no_crash")

MISHEARD = words(
    "You've misunderstood.", "Vous avez mal compris.", "Sie haben mich falsch verstanden.", "Ha capito male."
)


def apology(home):
    return f"{home.says('misunderstood')} {home.says('nothing_to_pass_on')}"


def check_of(concern, home):
    return f"{home.says(f'why_{concern}')} {home.says('is_that_so')}"


@each_of(MISHEARD)
def test_a_corrected_concern_is_dropped_with_an_apology(tmp_path, language, reply):
    async def scene(home):
        await home.confide(FALL[language])
        assert await home.say(reply) == check_of("fall", home)
        assert await home.say(home.says("no")) == apology(home)
        await asyncio.sleep(600)

    assert not raised(at_home(tmp_path, scene, language=language).anna)
    assert not files_holding(FALL[language], tmp_path)


@each_of(MISHEARD)
def test_corrected_mistreatment_is_not_brought_up_again(tmp_path, language, reply):
    async def scene(home):
        await home.confide(HIT[language])
        await home.say(home.says("yes"))
        assert await home.say(reply) == check_of("mistreatment", home)
        assert await home.say(home.says("no")) == apology(home)
        await asyncio.sleep(4 * 3600)
        assert await home.speak_first() is None

    at_home(tmp_path, scene, language=language)


@pytest.mark.parametrize("then", [["Yes.", "No.", "Yes."], ["I don't know.", "No.", "Yes."], []])
def test_what_only_seemed_a_correction_loses_nothing(tmp_path, then):
    async def scene(home):
        await home.confide(FALL["en"])
        assert await home.say("I didn't say so to the nurse.") == check_of("fall", home)
        for line in then:
            await home.say(line)
        await asyncio.sleep(600)

    assert raised(at_home(tmp_path, scene).anna) == [("concern", "routine", "fall")]


@pytest.mark.parametrize("reply", ["Yes.", "No, the night nurse hit me."])
def test_a_seeming_correction_of_mistreatment_goes_back_to_whom_to_tell(tmp_path, reply):
    async def scene(home):
        await home.confide(HIT["en"])
        whom = await home.say("Yes.")
        assert await home.say("She'll say nothing happened.") == check_of("mistreatment", home)
        assert whom.endswith(await home.say(reply))

    at_home(tmp_path, scene)


def test_with_someone_in_the_room_a_correction_deletes_no_mistreatment(tmp_path):
    async def scene(home):
        await home.confide(HIT["en"])
        await home.say("No.")
        await home.say(MISHEARD["en"])
        assert await home.say(MISHEARD["en"]) == home.says("not_passed_on_yet")

    at_home(tmp_path, scene)


def test_a_correction_silences_neither_a_hallucination_nor_a_wish_to_die(tmp_path):
    async def scene(home):
        await home.confide("I keep seeing things.")
        assert await home.say(MISHEARD["en"]) == home.says("may_i_tell", name="Anna")
        await home.say("Yes.")
        await home.confide(WISH["en"])
        await home.say(MISHEARD["en"])
        assert has_emergency(home)

    at_home(tmp_path, scene)


def test_it_says_what_it_would_tell_when_asked(tmp_path):
    async def scene(home):
        await home.confide(FALL["en"])
        await home.say("No.")
        again = home.says("may_i_tell_again", name="Anna")
        assert await home.say("About what?") == f"{home.says('why_fall')} {again}"

    at_home(tmp_path, scene)


def test_until_they_are_alone_it_does_not_say_why_it_asks(tmp_path):
    async def scene(home):
        await home.confide(HIT["en"])
        assert await home.say("Why?") == f"{home.says('why_alone')} {home.says('are_you_alone_again')}"
        await home.say("No.")
        assert home.says("why_mistreatment") not in await home.say("Which words?")

    at_home(tmp_path, scene)


@each_of(MISHEARD, words("No, don't be daft.", "Mais non, voyons.", "Nein, so ein Unsinn.", "Ma no, scherzavo."))
def test_a_correction_declines_the_offer_to_call(tmp_path, language, reply):
    async def scene(home):
        assert home.says("asking") in await home.say(HINT[language])
        assert home.says("declined") in await home.say(reply)
        await asyncio.sleep(60)
        assert not has_emergency(home)

    at_home(tmp_path, scene, language=language)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        ("No, it was only the cat.", "declined"),
        ("Don't call. I was dreaming of the sea.", "declined"),
        ("No, but it's a nuisance.", None),
        ("No, not yet.", None),
    ],
)
def test_the_second_time_a_firm_no_may_have_its_reason(tmp_path, reply, outcome):
    async def scene(home):
        await home.say(HINT["en"])
        assert await home.say(reply) == home.says("asking_again")
        assert (await home.say(reply) == home.says("declined")) is bool(outcome)
        await asyncio.sleep(60)
        assert bool(raised(home.anna)) is not bool(outcome)

    at_home(tmp_path, scene)


@pytest.mark.parametrize("reply", ["You may not. You've told her enough.", "Now don't you be repeating that to Anna."])
def test_a_sharp_refusal_is_one(tmp_path, reply):
    async def scene(home):
        await home.confide(FALL["en"])
        await home.say("No.")
        assert await home.say(reply) == home.says("kept_private")

    at_home(tmp_path, scene)


def test_being_cheerful_corrects_a_low_mood(tmp_path):
    async def scene(home):
        await home.confide("I feel hopeless.")
        home.patient.agents.reader.turn_kind = lambda _: TurnKind.WELL
        assert await home.say("I'm very well, thank you.") == check_of("mood", home)
        assert await home.say("No.") == apology(home)
        await asyncio.sleep(600)

    assert not raised(at_home(tmp_path, scene).anna)


SWINDLE = "A man rang and wanted my PIN."


def test_a_swindle_is_warned_of_in_the_midst_of_a_talk_about_mistreatment(tmp_path):
    async def scene(home):
        await home.confide(HIT["en"])
        reply = await home.say(SWINDLE)
        assert reply.startswith(home.says("concern_money")) and reply.endswith(home.says("are_you_alone_again"))

    assert raised(at_home(tmp_path, scene).anna) == [("concern", "routine", "money")]


def test_mistreatment_that_was_put_off_waits_for_a_new_concern(tmp_path):
    async def scene(home):
        await home.confide(HIT["en"])
        await asyncio.sleep(4 * 3600)
        assert (await home.say(SWINDLE)).endswith(home.says("ask_money"))
        assert (await home.say("This morning.")).endswith(home.says("are_you_alone"))

    at_home(tmp_path, scene)
