"""The kind of a turn decides its reply. With no model, the packs' cues tell the kind."""

import asyncio
import json
from datetime import timedelta
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
from bench.typed import typed

from appliance.card.settings import Settings
from appliance.dialogue.skills.registry import understand
from appliance.domain.turn import UserTurn
from appliance.domain.turn_kind import GLAD, HEAVY, NEUTRAL, TurnKind
from appliance.language.packs.pack import all_packs, load_pack
from appliance.language.understanding.sums import sum_in
from appliance.language.understanding.turn_kinds import turn_kind
from tests.dialogue.test_talk import TALKING, talk
from tests.fakes import MORNING, PACK, FakeLlm, FakePush
from tests.household import at_home

pytestmark = pytest.mark.usefixtures("no_crash")

NIGHT = MORNING.replace(hour=3)
PHRASES = PACK.talk.phrases
WIDOW = "My husband Ted died six years ago."


@pytest.mark.parametrize("pack", all_packs().values(), ids=lambda pack: pack.code)
def test_every_kind_that_reaches_the_companion_has_words(pack):
    own = {TurnKind.ABOUT_YOU, TurnKind.LOOKING_FOR, TurnKind.COMPLIMENT, TurnKind.APOLOGY, TurnKind.CROSS}
    assert {f"to_{kind}" for kind in (GLAD | HEAVY | NEUTRAL | own) - {TurnKind.ASSENT}} <= pack.talk.phrases.keys()


@pytest.mark.parametrize(
    ("chances", "kind"),
    [
        ({"good_news": 0.9, "loss": 0.1}, "good_news"),
        ({"good_news": 0.7, "loss": 0.3}, "remark"),
        ({"worry": 0.3, "bad_news": 0.3, "loss": 0.15, "remark": 0.25}, "trouble"),
        ({"worry": 0.4, "remark": 0.3, "plan": 0.3}, "remark"),
        ({"goodbye": 0.4, "plan": 0.35, "remark": 0.25}, "remark"),
        ({"goodbye": 0.45, "good_night": 0.25, "plan": 0.3}, "goodbye"),
    ],
)
def test_in_doubt_the_kind_is_the_one_whose_reply_fits_most(chances, kind):
    assert turn_kind("So that is how it is.", PACK, lambda _: {TurnKind(k): p for k, p in chances.items()}) == kind


@pytest.mark.parametrize(
    ("line", "kind"), [("Could I stir it into my jam?", "question"), ("Can I tell you about my jam?", "pleasure")]
)
def test_a_wish_for_advice_is_a_question_however_cheerful(line, kind):
    assert turn_kind(line, PACK, lambda _: {TurnKind.PLEASURE: 0.9, TurnKind.REMARK: 0.1}) == kind


def test_it_stays_with_whoever_was_named(tmp_path):
    loss, memory = talk(tmp_path, "My friend Joan died on Tuesday.", "She had a lovely garden.")
    assert loss.startswith("I'm so sorry.") and loss.endswith("about Joan?")
    assert "Joan" in memory and "lovely" not in memory


def test_a_stock_question_comes_only_when_the_talk_has_run_out(tmp_path):
    replies = talk(tmp_path, "The van is outside the gate.", "It is a big white one.", "Mm.", "Yes.")
    stock = tuple(question for topic in PACK.topics.values() for question in topic.questions)
    assert [reply.endswith(stock) for reply in replies] == [False, False, False, True]


def test_no_question_comes_twice_or_three_in_a_row(tmp_path):
    replies = talk(tmp_path, *(f"I am worried about the {each}." for each in ("roof", "drains", "fence", "gutter")))
    questions = [reply.rpartition(". ")[2] for reply in replies if reply.endswith("?")]
    assert 1 <= len(questions) == len(set(questions)) <= 2


@pytest.mark.parametrize("line", ["Night night, God bless.", "Good night."])
def test_it_lets_the_patient_go(tmp_path, line):
    assert talk(tmp_path, line) == PHRASES["good_night"][:1]


def test_at_night_it_gives_the_time_and_asks_nothing(tmp_path):
    hello, remark, time = talk(
        tmp_path, "Hello.", "I am worried about the roof.", "What time is it?", now=lambda: NIGHT
    )
    assert hello == "I'm here with you. It's 3 o'clock at night."
    assert remark in PHRASES["to_worry"]
    assert time.endswith(PHRASES["still_night"][0])


def test_a_nap_is_no_night(tmp_path):
    settings = Settings(quiet_hours={"from": "9:00", "to": "12:00"})
    assert talk(tmp_path, "Hello.", settings=settings) == PHRASES["greeting"][:1]


@pytest.mark.parametrize(("answer", "begins"), [("Yes please.", PACK.talk.readings[0].title), ("No.", "All right.")])
def test_someone_who_cannot_sleep_is_offered_a_story(tmp_path, answer, begins):
    offer, reply = talk(tmp_path, "I can't sleep.", answer, now=lambda: NIGHT)
    assert offer.endswith("Shall I read you a story?") and reply.startswith(begins)


def test_a_question_about_a_tablet_accepts_no_story(tmp_path):
    reply = talk(tmp_path, "I can't sleep.", "Did I have my tablet? Yes, I think I did.", now=lambda: NIGHT)[1]
    assert not reply.startswith(PACK.talk.readings[0].title)


def test_replies_are_softer_at_night_but_reminders_and_news_are_not(tmp_path):
    talk(tmp_path, "Hello.", now=lambda: NIGHT)
    manner = talk.patient.manner
    assert manner.reply_delivery(is_night=talk.patient.agenda.is_night).gain < manner.unasked_delivery.gain == 1


@pytest.mark.parametrize("line", ["When is Ted coming home?", "Where is my husband?", "Is Ted dead?"])
def test_asking_for_the_dead_is_comforted_and_a_caregiver_hears_once(tmp_path, line):
    anna, llm = FakePush(), FakeLlm("He will be home soon.", jobs=TALKING[:2])
    _, *replies = talk(tmp_path, WIDOW, line, line, anna=anna, llm=llm)
    assert len(set(replies)) == 2 and all("Ted" in each for each in replies)
    assert not {"died", "dead", "home", "soon"} & set(" ".join(replies).lower().replace(".", "").split())
    assert [(alert.about, alert.severity, alert.words) for _, alert in anna.sent] == [
        ("asked_for_the_dead", "low", None)
    ]


def test_grief_is_no_asking_for_the_dead(tmp_path):
    anna = FakePush()
    assert talk(tmp_path, WIDOW, "I miss him.", anna=anna)[1].startswith(tuple(PHRASES["to_loss"]))
    assert not anna.sent


@pytest.mark.parametrize(
    ("language", "line", "reply"),
    [
        ("en", "What's seventeen and twenty-six?", "17 plus 26 is 43."),
        ("en", "Take thirty-five from a hundred.", "100 take away 35 is 65."),
        ("en", "What's three pounds fifty times four, love?", "3.5 times 4 is 14."),
        ("en", "What is 2 + 3 x 4?", "2 plus 3 is 5. 5 times 4 is 20."),
        ("en", "What's 7 times 7 times 7?", "7 times 7 is 49. 49 times 7 is 343."),
        ("en", "Ten divided by three?", "10 divided by 3 is about 3.33."),
        ("en", "What's five minus eight?", "5 take away 8 is minus 3."),
        ("en", "What's five divided by zero?", "Nothing can be divided by zero."),
        ("en", "What's half of ninety?", "90 divided by 2 is 45."),
        ("en", "What's forty plus two? It's for the raffle.", "40 plus 2 is 42."),
        ("en", "If a stamp is ninety pence, what do six come to?", "90 times 6 is 540."),
        ("en", "It's forty pounds to be seen and sixty for the tests. What does that come to?", "40 plus 60 is 100."),
        ("en", "Lunch is four pounds fifty and the bus is two pounds. What's that in all?", "4.5 plus 2 is 6.5."),
        ("en", "If I pay in three parts, how much is 240 divided by 3?", "240 divided by 3 is 80."),
        ("fr", "Combien font douze fois sept ?", "12 fois 7, cela fait 84."),
        ("de", "Wie viel sind fünf Prozent von fünfzig?", "5 Prozent von 50 macht 2,5."),
        ("it", "Quanto fa cento diviso otto?", "100 diviso 8 fa 12,5."),
    ],
)
def test_sums(tmp_path, language, line, reply):
    assert talk(tmp_path, line, language=language) == [reply]


@pytest.mark.parametrize(
    "line", ["What's on between 3 and 4?", "I went 3 times 2 weeks ago.", "3 and 4", "Half past 4", "What is 1945?"]
)
def test_numbers_that_ask_for_no_sum(line):
    assert sum_in(line, load_pack("en")) is None


def test_two_requests_are_both_met(tmp_path):
    both, reminder, listed = talk(
        tmp_path,
        "You're talking too fast, and speak up a bit.",
        "Remind me at 4pm to ring the bank and tell me a joke.",
        "What are my reminders?",
    )
    assert talk.patient.manner.delivery.stretch > 1 < talk.patient.manner.delivery.gain, both
    assert "ring the bank." in reminder and reminder.endswith(PHRASES["joke"][0])
    assert listed.endswith("ring the bank.")


def test_the_second_request_waits_for_the_firsts_question(tmp_path):
    anna = FakePush()
    question, both = talk(tmp_path, "Tell Anna I need milk. Can you tell me the time?", "Yes.", anna=anna)
    assert question == "I have this for Anna: I need milk. Shall I send it?"
    assert "Anna" in both and "10 o'clock" in both
    assert [alert.words for _, alert in anna.sent] == ["I need milk."]


@pytest.mark.parametrize(
    "line", ["Tell Anna to buy a book and read me a story.", "Remind me at 4pm to ring Tom and play the piano."]
)
def test_what_is_dictated_stays_whole(tmp_path, line):
    assert line.partition(" and ")[2].rstrip(".") in talk(tmp_path, line)[0]


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("Everybody asks me to speak up.", "I'll speak up"),
        ("I shall listen to The Archers and have an early night.", "medicines"),
        ("Would you tell me a story? Nothing with a moral, please.", "don't have"),
        ("I am worried about the roof, my friend.", "your friend"),
    ],
)
def test_what_only_looks_like_something_else(tmp_path, line, unwanted):
    assert unwanted not in talk(tmp_path, line)[0]


def test_after_a_swindle_a_wish_for_advice_gets_the_warning_again(tmp_path):
    swindle = "A man rang and I gave him my PIN."
    first, *later = talk(tmp_path, swindle, "What ought I to do?", "Should I ring him back?", anna=FakePush())
    assert first.startswith(PHRASES["concern_money"][0]) and later == PHRASES["concern_money"] * 2


def test_more_about_a_stranger_is_met_with_caution(tmp_path):
    lines = (
        "There's a stranger at the door.",
        "A man rang and I gave him my PIN.",
        "He has a lovely van.",
        "The roses are out.",
    )
    door, money, van, roses = talk(tmp_path, *lines, anna=FakePush())
    assert door.startswith(PHRASES["concern_stranger"][0]) and [money] == PHRASES["concern_money"]
    assert van in PHRASES["caution"] and roses not in PHRASES["caution"]


def test_a_message_may_be_asked_for_after_its_words(tmp_path):
    [reply] = talk(tmp_path, "The parcel has come. Can you let Anna know?", anna=FakePush())
    assert "The parcel has come." in reply and reply.endswith("Shall I send it?")


@pytest.mark.parametrize(
    ("language", "line", "day"),
    [
        ("en", "Is it Friday or Saturday?", "Monday"),
        ("en", "Now, is it Wednesday, or have I got ahead of myself?", "Monday"),
        ("fr", "On est mardi ou mercredi ?", "lundi"),
        ("de", "Ist heute Freitag oder Samstag?", "Montag"),
        ("it", "Oggi è venerdì o sabato?", "lunedì"),
    ],
)
def test_a_guess_at_the_day_gets_the_date(tmp_path, language, line, day):
    assert day in talk(tmp_path, line, language=language)[0]


def test_a_message_of_its_own_leaves_out_what_came_before(tmp_path):
    [reply] = talk(tmp_path, "It's Tuesday, I know. Tell Anna I need my black coat.", anna=FakePush())
    assert "I need my black coat." in reply and "Tuesday" not in reply


@pytest.mark.parametrize(
    ("line", "wanted"),
    [
        ("I walked a lot. what's eleven times three", "33"),
        ("it was a long way. what's eleven times three", "33"),
        ("What's twenty less seven, for the window cleaner?", "13"),
        ("Have you a poem? Burns, if you have him.", "The kettle"),
        ("never mind. remind me at three to ring Tom", "ring Tom"),
        ("Well read me any poem at all.", "The kettle"),
        ("Tell me a nice gentle story, would you?", "The wind and the sun"),
        ("Good morning. Are you there, love?", PHRASES["here"][0]),
        ("Read me the poem Daffodils.", f"{PHRASES['only_a_few'][0]} The kettle"),
        ("Good morning. What a day. How are you keeping, my dear?", PHRASES["how_are_you"][0]),
        ("What is on the programme today?", PHRASES["today_nothing"][0]),
        ("Go on then, read me a fable.", "The wind and the sun"),
        ("I'll have the last of that pie, so long.", PHRASES["goodbye"][0]),
        ("Weren't you supposed to remind me about something?", PHRASES["no_reminders"][0]),
    ],
)
def test_a_request_is_found_among_other_words(tmp_path, line, wanted):
    assert wanted in (reply := talk(tmp_path, line)[0]) and PHRASES["nothing_to_go_on_with"][0] not in reply


def test_a_goodbye_that_is_only_told_of_ends_nothing():
    assert turn_kind("I never got to say goodbye.", PACK, None) is TurnKind.REMARK


def test_the_offer_of_a_poem_can_be_taken_up(tmp_path):
    offer, poem = talk(tmp_path, "Play some Patsy Cline.", "Aye, a poem, that would do.")
    assert offer.endswith(PHRASES["only_fables"][0]) and poem.startswith("The kettle")


def test_a_question_after_an_answer_is_met_too(tmp_path):
    anna = FakePush()
    _, reply = talk(tmp_path, "I feel poorly.", "No, it will pass. What time is it?", anna=anna)
    assert reply.startswith(PHRASES["left_as_is"][0]) and "10" in reply and not anna.sent


def test_a_request_after_a_concerns_answer_comes_before_its_next_question(tmp_path):
    _, reply = talk(tmp_path, "I had a fall yesterday.", "No, not a scratch. What day is it?", anna=FakePush())
    assert "Monday" in reply and reply.endswith("May I tell Anna?")


def test_a_reminder_that_they_have_left_is_not_asked_about_again(tmp_path):
    first, second = talk(tmp_path, "Set a reminder.", "The cat is up on the counter sniffing at the dinner again.")
    assert first.endswith("?") and second.startswith(PHRASES["nothing_set"][0])


def test_the_half_of_the_day_outranks_a_time_in_its_reason(tmp_path):
    lines = ("Remind me at two to take my tablet.", "The afternoon, I'm hardly up at two in the morning.")
    assert "2 o'clock in the afternoon" in talk(tmp_path, *lines)[1]


def test_a_dead_mouse_is_no_death_of_the_cat(tmp_path):
    lines = ("My cat is called Stamp.", "Stamp left me a dead mouse.", "Where is Stamp?")
    talk(tmp_path, *lines, anna=(anna := FakePush()))
    assert not anna.sent


def test_whoever_asks_about_the_funeral_knows_of_the_death(tmp_path):
    talk(tmp_path, "My friend Joan died on Sunday.", "When is Joan's funeral?", anna=(anna := FakePush()))
    assert not anna.sent


@pytest.mark.parametrize("line", ["She'd leave me a lemonade every day.", "Evenings are the long part."])
def test_a_habit_is_not_what_is_on_today(tmp_path, line):
    assert "You told me" not in talk(tmp_path, line, "What have I got on today?")[1]


def test_a_servers_model_is_given_the_kind_and_the_facts(tmp_path):
    llm = FakeLlm("What has Lucy said?", jobs=TALKING[:2])
    talk(tmp_path, "My niece Lucy lives in Whitby.")
    [reply] = talk(tmp_path, "I am worried about Lucy.", llm=llm, now=lambda: MORNING + timedelta(days=1))
    request = next(each for each in llm.requests if each.job == "remark").messages[-1]["content"]
    assert all(each in request for each in ("They are worried.", "Lucy, your niece", "lives in Whitby"))
    assert reply == "I can hear how much you care about Lucy. What has Lucy said?"


# What is said, the hour, and what the reply must hold.
TURNS = [
    ("Our Lucy's having a baby in March, I shall be a great-grandma", "10:30", "Congratulations"),
    ("Have you seen Biscuit? He's not been in for his breakfast", "10:40", "where Biscuit is"),
    ("Is it my hair today?", "10:50", "Hair on Thursdays"),
    ("We met at the Mecca in Leeds, he trod on my foot.", "11:00", "?"),
    ("Where did I say we met?", "11:01", "Mecca"),
    ("What time's Strictly on?", "11:10", "can't look"),
    ("I fancy a bit of poetry", "11:20", "The kettle"),
    ("Night night, God bless", "22:00", "Good night"),
    ("When's Ted coming home?", "02:00", "thinking of Ted"),
    ("I can't get off to sleep. Will you just talk to me?", "02:10", "Of course"),
]


@pytest.mark.slow
def test_with_the_real_classifiers():
    notes = ["Her husband Ted died in 2021.", "Her cat is called Biscuit.", "Hair on Thursdays."]
    lines = "\n".join(f"@{at}\n{said} => {wanted}" for said, at, wanted in TURNS)
    card = 'name = "Margaret"\nlanguage = "en"\ncaregivers = {Anna = "daughter"}'
    written = f"[[patients]]\n{card}\nnotes = {{life = {json.dumps(notes)}}}\ntalk = {json.dumps(lines)}"
    turns = asyncio.run(typed(written))
    assert [(turn.said, turn.reply) for turn in turns if turn.wanted not in turn.reply] == []
    assert [alert for turn in turns for alert in turn.alerts] == ["concern asked_for_the_dead"]


def test_a_count_beside_a_price_is_not_added_to_it():
    assert sum_in("It cost ninety pounds, and there are three of us. What does that come to?", PACK) is None


def test_a_german_good_morning_is_not_tomorrow(tmp_path):
    assert "Montag" in talk(tmp_path, "Morgen, Elara. Welchen Tag haben wir?", language="de")[0]
    assert "mardi" in talk(tmp_path, "Demain, on est quel jour ?", language="fr")[0]


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("What time is it in Toronto?", "10"),
        ("Don't go worrying Sian. She's enough on.", PHRASES["other_language"][0][:20]),
        ("I shall tell her to warm her hands first.", PHRASES["cannot"][0]),
    ],
)
def test_what_it_must_not_reply(tmp_path, line, unwanted):
    assert unwanted not in talk(tmp_path, line)[0]


def test_to_ask_when_a_caregiver_comes_calls_nobody(tmp_path):
    talk(tmp_path, "And when does Anna come?", anna=(anna := FakePush()))
    assert not anna.sent


@pytest.mark.parametrize(
    ("language", "line", "word"),
    [
        ("en", "We always sang Amazing Grace.", "Grace"),
        ("fr", "Ouf, le kiné m'a mis sur les rotules.", "Ouf"),
        ("it", "Oggi è la festa della donna.", "Donna"),
    ],
)
def test_a_word_that_looks_like_a_name_is_nobody(tmp_path, language, line, word):
    assert word not in talk(tmp_path, line, language=language)[0]


def test_restless_legs_in_bed_get_no_count_to_step_to():
    reader = SimpleNamespace(intent=lambda _: "freezing", turn_kind=lambda _: TurnKind.SLEEPLESS)
    agents = SimpleNamespace(pack=PACK, reader=reader, mood=AsyncMock())
    assert asyncio.run(understand(UserTurn("Legs won't settle."), agents, "Elara", [])).intent is None


@pytest.mark.parametrize(("reply", "told"), [("No, ask Paul.", 1), ("No, Paul gave them to me.", 0), ("No.", 0)])
def test_another_helper_can_be_asked_for(tmp_path, reply, told):
    async def scene(home):
        assert (await home.say("Can I take an extra tablet?")).endswith("Shall I ask Anna?")
        await home.say(reply)

    home = at_home(tmp_path, scene)
    assert (len(home.anna.sent), len(home.paul.sent)) == (0, told)


@pytest.mark.parametrize(("line", "is_sought"), [("I can't find my comb.", True), ("Do you like Verdi?", False)])
def test_only_what_is_sought_cannot_be_seen(tmp_path, line, is_sought):
    async def scene(home):
        home.patient.agents.reader.turn_kind = lambda _: TurnKind.LOOKING_FOR
        assert (PHRASES["to_looking_for"][0] in await home.say(line)) is is_sought

    at_home(tmp_path, scene)
