"""Telling of doses and asking about them, typed and spoken, with rules in place of the classifiers."""

import asyncio
from datetime import timedelta

import pytest

from appliance.card.settings import Settings
from appliance.domain.medicine import DoseState
from appliance.domain.utterance import Voice
from tests.fakes import FALLS, MORNING, PAIN, SLEEP, channel_to, form_of
from tests.household import alerts_in, at_home, disk_full
from tests.residents import files_holding

SINEMET = {"name": "Sinemet", "strength": "25/100 mg", "amount": "1 tablet", "at": ["7am", "11am", "3pm", "7pm"]}
ONE = {"medicines": [SINEMET]}
MANY = {
    "medicines": [SINEMET, {"name": "Aspirin", "at": "11am"}, {"name": "Paracetamol", "as_needed": True}],
    "schedule": [{"reminder": "Have a drink.", "at": "12:00"}],
}
OLD = {"schedule": [{"reminder": "Time for your tablets.", "at": ["7am", "11am"]}]}


async def record_of(patient):
    """Each as "medicine due/taken", with any mistake."""

    def line(dose):
        due, taken = (f"{at:%H:%M}" if at else "-" for at in (dose.due_at, dose.taken_at))
        return f"{dose.medicine} {due}/{taken if dose.is_taken else 'no'} {dose.mistake or ''}".strip()

    return list(map(line, await patient.doses.told()))


def talk(folder, clock, *steps, card=ONE, language="en"):
    """A step is a line, minutes after which the device may speak first, or a scene. Returns replies, record, alerts."""
    start, replies, record = MORNING.replace(hour=int(clock[:2]), minute=int(clock[3:])), [], []

    async def scene(home):
        for step in steps:
            if isinstance(step, str):
                replies.append(await home.say(step))
            elif callable(step):
                await step(home)
            else:
                await asyncio.sleep(step * 60)
                await home.patient.agenda.look(home.session.alerts)
                replies.extend(filter(None, [await home.speak_first()]))
        await asyncio.sleep(200)
        record.extend(await record_of(home.patient))

    def now():
        return start + timedelta(seconds=asyncio.get_running_loop().time())

    home = at_home(folder, scene, card, language=language, now=now)
    return replies, record, {alert.about or alert.kind for alert in alerts_in(home.anna)}


async def in_a_form(home):
    home.channel = channel_to(home.session, home.session.interviews.start(form_of(FALLS, PAIN, SLEEP)))
    await home.channel.begin()


pytestmark = pytest.mark.usefixtures("no_crash")


MORNINGS = {
    "en": "I already took my morning tablet|Half past seven|When did I last take one?|7:30",
    "fr": "J'ai déjà pris mon cachet du matin|Sept heures et demie|Quand ai-je pris le dernier ?|7 heures 30",
    "de": "Ich habe meine Morgentablette schon genommen|Halb acht|Wann habe ich zuletzt eine genommen?|7 Uhr 30",
    "it": "Ho già preso la pastiglia del mattino|Alle sette e mezza|Quando ho preso l'ultima?|7 e 30",
}


@pytest.mark.parametrize("language", MORNINGS)
def test_a_morning_dose_told_in_the_evening_is_the_mornings_and_outlasts_a_restart(tmp_path, language):
    told, when, asked, said_back = MORNINGS[language].split("|")
    assert talk(tmp_path, "19:24", told, when, language=language)[1] == ["Sinemet 07:00/07:30"]
    assert said_back in talk(tmp_path, "19:30", asked, language=language)[0][0]


# At 12:10 unless it says, with Sinemet at 7, 11, 15 and 19. Each line of the patient's, and then the record.
TOLD = """
en I've just taken my tablet => 11:00/12:10
en I took my eleven o'clock one about an hour ago => 11:00/11:10
en I had my Sinemet at half past seven => 07:00/07:30
en I took my tablets at seven and at eleven => 07:00/07:00, 11:00/11:00
en I took my tablet at eight, no, seven => 07:00/07:00
en I took my 11 o'clock on time => 11:00/11:00
en I've taken my tablet | Ten past eleven => 11:00/11:10
en I took my tablet before the nurse came at twelve | I don't know => 11:00/-
en I took it two or three hours ago | At half past ten => 11:00/10:30
en I took my tablet at three pm | Sorry, at eleven => 11:00/11:00
en I took my tablet at three pm =>
en I've just taken my tablet | No, half an hour ago => 11:00/11:40
en I've just taken my tablet | No, I haven't taken it => 11:00/no
en I've just taken my tablet | I've just taken my tablet => 11:00/12:10
en I've just taken my tablet | Forget that =>
en I took my levodopa at eleven => 11:00/11:00
en I took my Sinemax at eleven | Yes => 11:00/11:00
en I took my Zorblax at eleven | No | Sinemet => 11:00/11:00
en I took my tablets to the chemist | No =>
en 19:24 I already took my morning tablet => 07:00/-
en My last dose was at eleven => 11:00/11:00
en I forgot to tell you I took my tablet at seven => 07:00/07:00
en It was half eleven when I took my tablet => 11:00/11:30
en I took my tablet yesterday evening at seven | No, at eight => 19:00/20:00
en I took my tablet at eleven | What time is it? | At twelve => 11:00/11:00
en I took my tablet at eleven with a sip of tea => 11:00/11:00
en Could you note that I took my tablet at eleven? => 11:00/11:00
en Sinemet at eleven | Yes => 11:00/11:00
en They offered me a job in Leeds when I was twenty | I took it | No =>
en I took Sinemet for my tremor | Years ago =>
en I didn't take my eleven o'clock until twelve => 11:00/12:00
de Die Tablette um elf habe ich genommen, aber später => 11:00/-
fr Médicaments administrés à 11h10 => 11:00/11:10
en I think I took my tablet =>
en I haven't taken my tablet yet =>
en 13:40 I've just taken my tablet | No | Yes => 11:00/13:40
en 00:20 I took my evening tablet at half past seven => 19:00/19:30
en 23:30 I took my tablet at nine | In the evening => 19:00/21:00
fr J'ai pris celui de onze heures il y a une heure => 11:00/11:10
fr Je viens de prendre mon comprimé => 11:00/12:10
fr Je n'ai pas encore pris mon cachet =>
de Ich habe die Elf-Uhr-Tablette um halb zwölf genommen => 11:00/11:30
de Ich habe meine Tablette vor zehn Minuten genommen => 11:00/12:00
de Ich habe meine Tablette noch nicht genommen =>
it Ho preso quella delle undici un'ora fa => 11:00/11:10
it La pastiglia l'ho presa stamattina alle sette => 07:00/07:00
it Non ho ancora preso la pastiglia =>
en 11:40 I took my Sinemet twenty minutes back | no sorry it was more like half an hour => 11:00/11:10
en 11:40 I took my Sinemet twenty minutes back | nearer ten => 11:00/11:30
en 11:40 I took my Sinemet twenty minutes back | make that forty => 11:00/11:00
en I took my Sinemet at eleven | nearer ten => 11:00/10:00
en I took my Sinemet at eleven | no, ten past => 11:00/11:10
en I took my Sinemet at eleven | No, it was when the postman came | Half past eleven => 11:00/11:30
en I took my Sinemet at eleven | That's wrong => 11:00/-
fr Je viens de prendre mon cachet | non plutôt une demi-heure => 11:00/11:40
de Ich habe gerade meine Tablette genommen | nein eher eine halbe Stunde => 11:00/11:40
it Ho appena preso la pastiglia | no più che altro mezz'ora => 11:00/11:40
en 19:05 Have I had my 3pm? | I had that one bang on time, and I'm having my 7pm now => 15:00/15:00, 19:00/19:05
en 19:05 Have I had my three o'clock? | yes I did have that one | Quarter past => 15:00/15:15
en 19:05 Have I had my three o'clock? | oh I took that at ten past => 15:00/15:10
fr 19:05 Ai-je pris celui de quinze heures ? | Je l'ai pris à l'heure => 15:00/15:00
de 19:05 Habe ich die Drei-Uhr-Tablette genommen? | Die habe ich pünktlich genommen => 15:00/15:00
it 19:05 Ho preso quella delle tre? | Quella l'ho presa in orario => 15:00/15:00
en The nurse has just given me my medication => 11:00/12:10
en Anna gave me my tablets at eight => 07:00/08:00
en The doctor has given me new tablets =>
en She has given me a box of tablets =>
en Anna gave Tom his tablets at eight =>
fr Elle m'a donné mes cachets à huit heures => 07:00/08:00
de Er hat mir um acht meine Tabletten gegeben => 07:00/08:00
it Lui mi ha dato le pastiglie alle otto => 07:00/08:00
"""


@pytest.mark.parametrize("case", TOLD.strip().splitlines())
def test_what_is_told_is_stored_with_its_own_time_or_none(tmp_path, case):
    said, _, wanted = case[3:].partition(" =>")
    clock, said = (said[:5], said[6:]) if said[0].isdigit() else ("12:10", said)
    _, record, alerts = talk(tmp_path, clock, *said.split(" | "), language=case[:2])
    assert (record, alerts) == ([f"Sinemet {each.strip()}" for each in wanted.split(",") if each], set())


@pytest.mark.parametrize("is_answering", [True, False])
def test_a_tablet_confirms_no_drink(tmp_path, is_answering):
    async def check(home):
        assert [each.reminder for each in home.patient.agenda.unconfirmed()] == ["Have a drink."]

    card = MANY | ONE
    _, record, _ = talk(tmp_path, "11:59", 1, *[2] * (not is_answering), "I've just taken my tablet", check, card=card)
    assert record == [f"Sinemet 11:00/12:0{0 if is_answering else 2}"]


@pytest.mark.parametrize(("words", "seconds"), [("I've taken it.", 45), ("Done.", 600), ("Elara, yes.", 120)])
def test_a_late_reply_to_a_reminder_is_heard_without_the_devices_name(spoken, words, seconds):
    async def scene(room):
        await room.until_said("Have you taken it?")
        await asyncio.sleep(seconds)
        await room.say("I took the dog out.")
        await asyncio.sleep(5)
        assert await record_of(room.session.patient) == []
        await room.say(words)
        await room.until_said("as taken at")
        assert await record_of(room.session.patient) == [f"Sinemet 10:01/10:{1 + (seconds + 15) // 60:02}"]

    spoken([], scene, settings=Settings(medicines=[SINEMET | {"at": "10:01"}]))


@pytest.mark.parametrize(
    ("steps", "taken"),
    [
        (["Yes"], ["Sinemet 11:00/11:00", "Aspirin 11:00/11:00"]),
        ([2, "Yes"], ["Sinemet 11:00/11:02", "Aspirin 11:00/11:02"]),
        ([2, "What time is it?", "Yes"], []),
        (["Not yet", "Yes"], []),
        (["Yes, half an hour ago"], ["Sinemet 11:00/10:30", "Aspirin 11:00/10:30"]),
        (["Only the Sinemet"], ["Sinemet 11:00/11:00"]),
        ([2, "I've taken my tablets but not the aspirin"], ["Sinemet 11:00/11:02"]),
        ([2, "I've just taken my tablet", "The aspirin"], ["Aspirin 11:00/11:02"]),
        ([2, "I've just had a paracetamol"], ["Paracetamol -/11:02"]),
        ([2, "I needed a paracetamol, so I took one just now"], ["Paracetamol -/11:02"]),
        ([15, "Yes", "Ten minutes ago"], ["Sinemet 11:00/11:05", "Aspirin 11:00/11:05"]),
    ],
)
def test_medicines_that_are_due_together_have_one_reminder(tmp_path, steps, taken):
    replies, record, _ = talk(tmp_path, "10:59", 1, *steps, card=MANY)
    assert replies[0] == "It's time for your medicine: Sinemet 25/100 mg, 1 tablet; Aspirin. Have you taken it?"
    assert record == taken


def test_an_unconfirmed_dose_is_asked_about_once_more_even_across_a_restart(tmp_path):
    assert len(talk(tmp_path, "10:59", 1, 5)[0]) == 1
    assert ["no record" in reply for reply in talk(tmp_path, "11:10", 6, 15)[0]] == [True]
    assert talk(tmp_path, "11:35", 15)[0] == []


def test_a_dose_that_was_taken_early_has_no_reminder_unless_it_is_taken_back(tmp_path):
    assert len(talk(tmp_path, "10:50", "I've just taken my tablet", 10, 20)[0]) == 1
    assert "It's time" in talk(tmp_path, "14:50", "I've just taken my tablet", "Forget that", 10)[0][-1]


def test_a_reminder_about_medicine_is_a_dose_too_but_not_of_another_drug(tmp_path):
    _, record, _ = talk(tmp_path, "10:59", 1, 2, "I've just had an aspirin", "I've just taken my Sinemet", card=OLD)
    assert record == ["aspirin -/11:02", "Time for your tablets. 11:00/11:02"]


@pytest.mark.parametrize(
    ("asked", "said", "offers"),
    [
        ("Have I had my seven o'clock?", "as taken at 7:20 in the morning. I only know what I've been told.", False),
        ("Have I had my eleven o'clock?", "no record that you took your Sinemet for 11 o'clock", True),
        ("When did I last take one?", "taken at 7:20", False),
        ("How long till the next lot?", "3 o'clock in the afternoon. That's in 2 hours and 50 minutes.", False),
        ("What time is my evening dose?", "7 o'clock in the evening", False),
        ("Have I missed any?", "no record that you took your Sinemet for 11 o'clock", True),
        ("I'm going to take my seven o'clock now", "I can't advise on medicines. My record shows", True),
        ("I'll take two together", "I only know what I've been told.", True),
        ("I'm going to take my tablet now", "Tell me when you've taken it", False),
        ("I took it at seven twenty, does it go with grapefruit?", "I can't advise on medicines.", True),
        ("Do these tablets go with grapefruit?", "I can't advise on medicines. The last dose", True),
    ],
)
def test_it_answers_from_the_record(tmp_path, asked, said, offers):
    replies, record, _ = talk(tmp_path, "12:10", "I took my tablet at twenty past seven", asked)
    assert (said in replies[1], replies[1].endswith("Shall I ask Anna?"), len(record)) == (True, offers, 1), replies


@pytest.mark.parametrize(
    ("steps", "record"),
    [
        (["I took my tablets twice"], ["Sinemet 11:00/-", "Sinemet -/- double"]),
        (["I took two tablets at eleven"], ["Sinemet 11:00/11:00", "Sinemet -/11:00 double"]),
        (["I've just taken my husband's tablets"], ["None -/12:10 wrong"]),
        (
            ["I took it at eleven", "I've just taken my tablet", "Yes"],
            ["Sinemet 11:00/11:00", "Sinemet -/12:10 double"],
        ),
        (["I took it at eleven", "I've just taken my tablet"], ["Sinemet 11:00/11:00", "Sinemet -/12:10 double"]),
        ([in_a_form, "I took my tablets twice"], ["Sinemet 11:00/-", "Sinemet -/- double"]),
    ],
)
def test_a_wrong_or_double_dose_is_on_record_and_is_passed_on(tmp_path, steps, record):
    assert talk(tmp_path, "12:10", *steps)[1:] == (record, {"medicine"})


def test_the_same_dose_told_again_is_no_double(tmp_path):
    steps = ("I took it at eleven", "I've just taken my tablet", "No", "I've had my eleven o'clock")
    assert talk(tmp_path, "12:10", *steps)[1:] == (["Sinemet 11:00/11:00"], set())


@pytest.mark.parametrize(
    "steps",
    [
        [in_a_form, "No, and I took my tablet at eleven"],
        [in_a_form, "I already took my tablet", "At eleven"],
        ["I took my tablet at eleven. Can I have some water?"],
        ["Help me! I took my tablet at eleven"],
        ["Tell Paul I took my tablet at eleven"],
        ["Let's do a quiz", "I took my tablet at eleven"],
        ["Where am I?", "No, but I took my tablet at eleven"],
        ["I took my tablet at eleven. I had a fall by the greenhouse yesterday", "No", "Don't tell anyone"],
    ],
)
def test_a_dose_told_beside_something_else_is_not_lost(tmp_path, steps):
    assert talk(tmp_path, "12:10", *steps)[1] == ["Sinemet 11:00/11:00"]
    assert files_holding("greenhouse", tmp_path) == []


def test_a_dose_or_a_question_about_one_answers_no_question_of_a_form(tmp_path):
    steps = (in_a_form, "I've just taken my tablet", "No", "When did I last take one?")
    replies, _, _ = talk(tmp_path, "12:10", *steps)
    assert ("as taken at" in replies[0], replies[0].endswith(FALLS["text"])) == (True, True)
    assert ("last dose" in replies[2], replies[2].endswith(PAIN["text"])) == (True, True)


@pytest.mark.parametrize(
    ("answer", "record"), [("Yes, I've taken my tablets on time", []), ("I took it at eleven", ["Sinemet 11:00/11:00"])]
)
def test_an_answer_about_medicine_is_a_dose_only_if_it_tells_of_one(tmp_path, answer, record):
    async def ask(home):
        form = form_of("How have you managed your medicines?", FALLS)
        home.channel = channel_to(home.session, home.session.interviews.start(form))
        await home.channel.begin()

    assert talk(tmp_path, "11:20", ask, answer)[1] == record


def test_another_voice_doubtful_words_and_a_full_disk_store_nothing(tmp_path):
    async def scene(home):
        said = "I've just taken my tablet"
        assert (await home.channel.say(said, voice=Voice.OTHER)).reply == home.says("dose_not_the_patient")
        assert (await home.channel.say(said, sure=False)).reply == home.says("dose_check")
        assert await home.say("No") == home.says("dose_not_noted")
        with disk_full(home):
            assert await home.say(said) == home.says("not_saved")

    assert talk(tmp_path, "12:10", scene)[1] == []


@pytest.mark.parametrize(
    ("language", "told", "asked"),
    [
        ("en", "I've just taken my tablet", "How long till the next?"),
        ("fr", "Je viens de prendre mon cachet", "Et le prochain ?"),
        ("de", "Ich habe gerade meine Tablette genommen", "Wie lange noch bis zur nächsten?"),
        ("it", "Ho appena preso la pastiglia", "Quanto manca alla prossima?"),
    ],
)
def test_the_next_straight_after_a_dose_is_the_next_dose(tmp_path, language, told, asked):
    assert "Sinemet" in talk(tmp_path, "12:10", told, asked, language=language)[0][1]


def test_how_long_to_go_is_of_no_dose_out_of_the_blue(tmp_path):
    assert "Sinemet" not in talk(tmp_path, "12:10", "how long to go")[0][0]


def test_a_dose_told_again_in_place_of_its_time_is_read_back_once(tmp_path):
    replies, record, _ = talk(tmp_path, "12:10", "I took my tablet", "I managed to get my tablets down eventually")
    assert (replies[1].count("Sinemet"), "advise" in replies[1], record) == (1, False, ["Sinemet 11:00/-"])


def test_a_dose_told_in_reply_to_a_concerns_question_is_stored(tmp_path):
    said = "I had a fall this morning", "No", "The nurse has just given me my medication"
    assert talk(tmp_path, "12:10", *said)[1] == ["Sinemet 11:00/12:10"]


@pytest.mark.parametrize(("told", "answer"), [("Sinemet at eleven", "Yes"), ("I took my tablet", "At eleven")])
def test_a_caregivers_entry_during_a_question_stands_alone(tmp_path, told, answer):
    async def enter(home):
        record = home.patient.doses
        slot = max((each for each in await record.slots() if each.due_at <= record.now), key=lambda each: each.due_at)
        at = slot.due_at + timedelta(minutes=5)
        dose = record.dose_for(slot).corrected(taken_at=at, told_at=record.now, state=DoseState.TAKEN, by="Anna")
        await record.keep([dose])

    assert talk(tmp_path, "12:10", told, enter, answer)[1] == ["Sinemet 11:00/11:05"]


def test_dinnertime_is_no_medicine_and_no_sentence_is_said_twice(tmp_path):
    [reply], _, _ = talk(tmp_path, "15:00", "I forgot my dinnertime tablet. Should I take it now?", card={})
    assert reply.count("I can't advise on medicines.") == 1 and "dinnertime" not in reply
