"""Whole interviews in which an earlier answer is changed."""

import pytest

from tests.dialogue.test_conversation import converse
from tests.fakes import FALLS, PAIN, SLEEP, WALKING, form_of, outcomes, reports_in, said_by
from tests.household import alerts_in, at_home

pytestmark = pytest.mark.usefixtures("no_crash")

DIZZY = {"text": "Have you felt dizzy?", "type": "yes_no"}
RELIEF = {"text": "Do the tablets ease it?", "type": "yes_no", "ask_if": "q1 >= 7"}
ELSE = "Is there anything else?"
EIGHT = "Sorry, the pain was actually eight."


def values(folder):
    return [value for _, value in outcomes(reports_in(folder)[0])]


def test_it_is_stored_with_its_words_and_costs_the_open_question_no_turn(tmp_path):
    lines = ["Six.", "No.", "Hmm.", "Hmm.", EIGHT, "Worse."]
    replies = converse(tmp_path, form_of(PAIN, FALLS, WALKING), lines)
    assert replies[5].reply == f"I asked you: {PAIN['text']} I've changed that to 8. {WALKING['text']}"
    pain = reports_in(tmp_path)[0]["questions"][0]
    assert (values(tmp_path), [each["value"] for each in pain["earlier"]]) == ([8, False, -1], [6])
    assert said_by("patient", pain) == ["Six.", EIGHT]


@pytest.mark.parametrize(
    ("replies", "pain"),
    [
        (["Yes."], 8),
        (["Eight."], 8),
        (["No."], 6),
        ([""], 6),
        (["No, nine."], 9),
        (["No, I meant nine."], 9),
        (["No, six."], 6),
        (["Hmm.", "Yes."], 8),
        (["Hmm.", "Hmm."], 6),
        (["Say that again.", "Yes."], 8),
    ],
)
def test_a_doubtful_one_is_read_back_and_the_old_answer_stands_until_a_yes(tmp_path, replies, pain):
    lines = ["Six.", "No.", "The pain was eight.", *replies, "Worse."]
    said = converse(tmp_path, form_of(PAIN, FALLS, WALKING), lines)
    assert [reply.question for reply in said[3:]] == ["q1"] * len(replies) + ["q3", None]
    assert values(tmp_path) == [pain, False, -1]


def test_a_restart_during_the_read_back_keeps_the_old_answer(tmp_path):
    form = form_of(PAIN, FALLS, WALKING)
    converse(tmp_path, form, ["Six.", "No.", "The pain was eight."])
    assert [reply.question for reply in converse(tmp_path, form, ["Worse."])] == ["q3", None]
    assert values(tmp_path) == [6, False, -1]


def test_it_brings_in_a_question_and_another_takes_it_out(tmp_path):
    lines = ["Six.", "No.", EIGHT, "Yes.", "Actually the pain is two.", "Worse."]
    replies = converse(tmp_path, form_of(PAIN, RELIEF, FALLS, WALKING), lines)
    assert [reply.question for reply in replies] == ["q1", "q3", "q4", "q2", "q4", "q4", None]
    assert outcomes(reports_in(tmp_path)[0])[:2] == [("answered", 2), ("skipped", None)]


def test_with_no_value_the_question_is_asked_again(tmp_path):
    lines = ["Six.", "No.", "I made a mistake about the pain.", "Eight.", "Worse."]
    converse(tmp_path, form_of(PAIN, FALLS, WALKING), lines)
    assert values(tmp_path) == [8, False, -1]


def test_an_answer_can_be_taken_back_during_its_follow_up(tmp_path):
    lines = ["Yes.", "Sorry, actually I haven't felt dizzy.", "Yes.", "Two."]
    converse(tmp_path, form_of(DIZZY | {"follow_up_if": True}, PAIN), lines)
    assert values(tmp_path) == [False, 2]


def test_it_raises_the_forms_alert_and_another_withdraws_it(tmp_path):
    async def scene(home):
        for line in ("Six.", "No.", EIGHT):
            await home.say(line)
        assert [alert.state for alert in alerts_in(home.anna)] == ["raised"]
        await home.say("Sorry, the pain is actually three.")
        assert alerts_in(home.anna)[-1].state == "cancelled"

    at_home(tmp_path, scene, questions=[PAIN | {"alert_if": ">= 8"}, DIZZY, WALKING])


@pytest.mark.parametrize(
    ("lines", "given"),
    [
        ([EIGHT, "Yes."], [8, True, False, None]),
        (["Sorry, the pain was five yesterday.", "Yes."], [5, None, False, None]),
        (["Sorry, the pain was five yesterday.", "Stop."], [6, None, False, None]),
        (["Actually I did feel dizzy."], [6, None, True, None]),
        (["The pain is eight."], [6, None, False, None]),
    ],
)
def test_it_is_still_taken_right_after_the_last_question(tmp_path, lines, given):
    replies = converse(tmp_path, form_of(PAIN, RELIEF, DIZZY, SLEEP), ["Six.", "No.", "I'd rather not say.", *lines])
    assert (replies[-1].done, reports_in(tmp_path)[0]["status"], values(tmp_path)) == (True, "completed", given)


def test_it_is_taken_in_the_talk_that_follows_an_interview(tmp_path):
    async def scene(home):
        home.channel.interview = await home.session.interviews.open(form_of(PAIN, DIZZY))
        await home.channel.begin()
        for line in ("Six.", "No.", "Sorry, the pain was five yesterday.", "Yes."):
            await home.say(line)

    at_home(tmp_path, scene)
    assert values(tmp_path) == [5, False]


def test_it_is_heard_over_the_goodbye(spoken):
    async def scene(room):
        await room.until_said("pain")
        await room.say("Six.")
        await room.until_said("dizzy")
        await room.say("No.")
        await room.until_said("last question")
        await room.say("Sorry, the pain was eight yesterday.")
        await room.until_said("Is that right")
        await room.say("Yes.")

    report = spoken([PAIN, DIZZY], scene)
    assert (report["status"], outcomes(report)) == ("completed", [("answered", 8), ("answered", False)])


@pytest.mark.parametrize("last", [ELSE, {"text": ELSE, "type": "yes_no"}])
def test_nothing_else_completes_the_interview(tmp_path, last):
    assert converse(tmp_path, form_of(PAIN, last), ["Six.", "That's all for today, thank you."])[-1].done
    [report] = reports_in(tmp_path)
    assert (report["status"], outcomes(report)[1]) == ("completed", ("answered", None if last == ELSE else False))
