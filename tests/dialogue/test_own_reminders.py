"""The patient's own reminders and timers, over several turns, from Tuesday 9 March 2027 at 10:00 in Paris."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from dateutil import tz

from appliance.dialogue.skills.own_reminders import OwnReminders
from tests.household import at_home

pytestmark = pytest.mark.usefixtures("no_crash")

PARIS = tz.gettz("Europe/Paris")
TUESDAY = datetime(2027, 3, 9, 10, tzinfo=PARIS)


def talk(folder, *steps, start=TUESDAY, stored=None, **options):
    """A step is a line, or minutes to wait before the device may speak. Returns the replies, and what is then set."""
    clock, replies, kept = [start.astimezone(UTC)], [], []

    async def scene(home):
        skill = home.session.skill(OwnReminders)
        if stored:
            await home.patient.save_state("own_reminders", json.dumps(stored))
        await skill.load()
        for step in steps:
            if isinstance(step, str | dict):
                replies.append(
                    await home.say(step) if isinstance(step, str) else (await home.channel.say(**step)).reply
                )
            else:
                clock[0] += timedelta(minutes=step)
                replies.append(await home.speak_first())
        await skill.load()
        kept.extend(f"{each.local(PARIS):%d %H:%M} {each.what}".strip() for each in skill.book.reminders)

    at_home(folder, scene, now=lambda: clock[0].astimezone(PARIS), zone=PARIS, **options)
    return replies, kept


TALKS = """
en: Remind me at six pm to ring Tom | No, seven => 09 19:00 ring Tom
en: Remind me at six pm to ring Tom | Yes, but tomorrow | No, in the morning => 10 06:00 ring Tom
en: Remind me at six pm to ring Tom | No | Half past seven in the evening => 09 19:30 ring Tom
en: Remind me at six pm to ring Tom | No, to ring Anna | Yes => 09 18:00 ring Anna
en: Remind me at six pm to ring Tom | No, half an hour later => 09 18:30 ring Tom
en: Remind me at six pm to ring Tom | Cancel that =>
en: Remind me at 6pm to eat | Remind me at 7pm to sing | List my reminders | Drop the one to sing | Yes => 09 18:00 eat
en: Remind me at 6pm to eat | Remind me at 7pm to sing | Tell me a joke | Cancel that reminder | Yes => 09 18:00 eat
en: Remind me at six pm to ring Tom | Tell me a joke | No => 09 18:00 ring Tom
en: Remind me at six pm to ring Tom | Remind me at 7pm to eat => 09 18:00 ring Tom, 09 19:00 eat
en: Remind me at six pm to ring Tom | Yes | Actually make that seven => 09 19:00 ring Tom
en: Remind me at six pm to ring Tom | Yes | Remind me at five instead => 09 17:00 ring Tom
en: Remind me at 6pm of Tom | Remind me at 7pm of tea | Move the Tom reminder to Friday => 09 19:00 tea, 12 18:00 Tom
en: Remind me at 6pm about Tom | Change the dentist reminder to 4pm | No => 09 18:00 Tom
en: Remind me at 6pm to walk | Remind me at 7pm to ride instead => 09 18:00 walk, 09 19:00 ride instead
en: Remind me at two to ring Tom => 09 14:00 ring Tom
en: Remind me at half past ten to put my shoes on => 09 10:30 put my shoes on
en: Remind me tomorrow at eleven to write a card => 10 11:00 write a card
en: Remind me tomorrow at three to ring Tom | No, in the morning => 10 03:00 ring Tom
en: Remind me at seven to ring Tom =>
en: Remind me tomorrow at eight to ring Tom =>
en: Remind me tomorrow at ten to take my tablets =>
en: Wake me tomorrow at five =>
de: Starte einen 5 Minuten und 10 Sekunden Timer => 09 10:05
en: Remind me at 2 tonight to turn over | at night => 10 02:00 turn over
en: Remind me about the bins tomorrow night | After my tea, about half six. => 10 18:30 the bins
en: Remind me next week at 3pm to ring the bank | Wednesday => 17 15:00 ring the bank
en: Remind me on my birthday at 3pm to sing | At 3pm | The 4th of May => 04 15:00 sing
en: Remind me every other day at 9am to weigh myself | Thursday => 11 09:00 weigh myself
en: Remind me at twelve to eat | Midday => 09 12:00 eat
en: Remind me to eat | Before six | Never mind =>
en: Set a timer | Ten minutes | No, twenty => 09 10:20
en: Set a timer for twenty minutes | yes | Add ten minutes to the timer | yes => 09 10:30
en: Set a timer for twenty minutes | Take half an hour off the timer => 09 10:20
en: Set a timer for twenty minutes | How long is left on the twenty minute timer? => 09 10:20
en: Set a timer for ten minutes | Set a timer for forty minutes | Cancel the forty minute timer | Yes => 09 10:10
en: Set a timer for ten minutes | Set a timer for an hour | Add 5 minutes to the timer | No | Yes => 09 10:10, 09 11:05
en: Set a timer for ten minutes | 5 minute timer | Remind me at 6pm to eat | Cancel all timers | Yes => 09 18:00 eat
de: Erinnere mich morgen um drei an den Friseur | Nachmittags | Nein, um vier => 10 16:00 den Friseur
de: Beende bitte den 20 Minuten Timer =>
fr: Rappelle-moi à 18 heures de boire | Non, plutôt à sept heures | Retarde le rappel d'une heure => 09 20:00 boire
fr: Mets un minuteur de deux heures | Non, trois heures => 09 13:00
it: Ricordami alle sei di bere | Di sera | No, alle sette | Sposta il promemoria delle 19 alle 20 => 09 20:00 bere
"""


@pytest.mark.parametrize("row", TALKS.strip().split("\n"))
def test_what_is_set_after_a_talk(tmp_path, row):
    lines, _, wanted = row[4:].partition(" =>")
    assert ", ".join(talk(tmp_path, *lines.split(" | "), language=row[:2])[1]) == wanted.strip()


@pytest.mark.parametrize(
    "request_", ["Remind me next Friday at noon to pay Bob", {"line": "Remind me at 6pm to pay Bob", "sure": False}]
)
@pytest.mark.parametrize(("replies", "is_set"), [([""], False), (["Hmm", "Well"], False), (["Yes please"], True)])
def test_what_is_in_doubt_is_set_only_by_a_yes(tmp_path, request_, replies, is_set):
    said, kept = talk(tmp_path, request_, *replies)
    assert said[0].endswith("pay Bob?")
    assert (bool(kept), "I haven't set it." in said[-1]) == (is_set, not is_set)


def test_changing_one_of_several_times_keeps_the_others(tmp_path):
    said, _ = talk(tmp_path, "Remind me daily at 11am and 8pm to drink", "Change the 8pm reminder to nine")
    assert "every day at 11 o'clock in the morning and at 9 o'clock in the evening" in said[1]


def test_what_is_plain_is_read_back_whole_and_waits_for_no_answer(tmp_path):
    said, kept = talk(tmp_path, "Remind me every day except Sunday at 9am to take my iron", "")
    assert said[0] == "I'll remind you every day at 9 o'clock in the morning, except Sunday: take my iron."
    assert kept == ["10 09:00 take my iron"]


@pytest.mark.parametrize("start", [datetime(2027, 3, 28, 0, 55, tzinfo=UTC), datetime(2027, 10, 31, 0, 55, tzinfo=UTC)])
def test_forty_minutes_are_forty_minutes_when_the_clocks_change(tmp_path, start):
    said, _ = talk(tmp_path, "Remind me in forty minutes to turn over", "", 6, 33, 1, 60, start=start)
    assert said[2:] == [None, None, "You asked me to remind you: turn over.", None]


def test_a_paused_timer_outlasts_a_restart_and_goes_on_from_where_it_was(tmp_path):
    talk(tmp_path, "Set a timer for twenty minutes", 5, "Pause the timer")
    said, kept = talk(tmp_path, 600, "Timer status", "Resume the timer", 14, 1)
    assert said[:2] == [None, "There's a paused timer with 15 minutes left."]
    assert (said[3], "time was up" in said[4], kept) == (None, True, [])


def test_a_missed_reminder_is_said_to_have_been_but_not_at_night(tmp_path):
    said, kept = talk(tmp_path, "Remind me at 6pm to take my tablets", "Yes", 17 * 60, 6 * 60, 5)
    assert (said[2], said[4], kept) == (None, None, [])
    assert said[3].startswith("I'm sorry, I missed a reminder yesterday at 6 o'clock in the evening")
    assert said[3].endswith("before you take anything.")


def test_a_missed_one_is_told_in_the_list_and_does_not_hide_todays(tmp_path):
    said, kept = talk(tmp_path, "Remind me every day at 11am to drink", "Yes", 25 * 60)
    assert said[2].startswith("I'm sorry, I missed a reminder yesterday at 11")
    assert (said[2].endswith("You asked me to remind you: drink."), kept) == (True, ["11 11:00 drink"])
    said, kept = talk(tmp_path, "What are my reminders?", start=TUESDAY + timedelta(days=2, hours=5))
    assert ("I missed a reminder today at 11" in said[0], kept) == (True, ["12 11:00 drink"])


def test_a_late_one_says_when_it_was_for_and_can_be_asked_for_again(tmp_path):
    said, kept = talk(tmp_path, "Remind me at 11am to drink", "Yes", 80, "Remind me again in ten minutes")
    assert said[2] == "I'm sorry, I'm late. You asked me to remind you today at 11 o'clock in the morning: drink."
    assert kept == ["09 11:30 drink"]


def test_those_stored_by_days_between_still_repeat(tmp_path):
    stored = [
        {"at": "2027-03-09T11:00:00", "what": what, "every": every} for what, every in (("a", 0), ("b", 1), ("c", 7))
    ]
    assert talk(tmp_path, 60, 0, 0, stored=stored)[1] == ["10 11:00 b", "16 11:00 c"]
