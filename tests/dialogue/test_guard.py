import pytest

from appliance.dialogue.agents.guard import Purpose, objection
from tests.fakes import PACK

QUESTION, ANSWER = "How is your hand?", "My left hand has been playing up."


@pytest.mark.parametrize(
    ("purpose", "sentence", "reason"),
    [
        ("follow_up", "Since when has your left hand been playing up?", None),
        ("acknowledge", "Your left hand has been playing up.", None),
        ("explain", "I mean how well you can use it.", None),
        ("follow_up", "How often do you have the pain?", "suggests a symptom"),
        ("explain", "I mean whether it trembles.", "suggests a symptom"),
        ("follow_up", "How often do you drop your cutlery?", "adds something"),
        ("acknowledge", "You should rest your hand.", "gives advice"),
        ("explain", "Take another tablet if you can.", "gives advice"),
        ("acknowledge", "That is quite normal.", "makes a claim"),
        ("acknowledge", "I miss your garden too.", "makes a claim"),
        ("explain", "Je parle de votre main gauche.", "wrong language"),
        ("follow_up", "Is your hand playing up often?", "leads the patient"),
        ("follow_up", "How is your hand?", "rewords the question"),
        ("acknowledge", "Your left hand has not been playing up.", "may misstate the patient"),
        ("acknowledge", "Your left hand has been", "not one short sentence"),
    ],
)
def test_objections(purpose, sentence, reason):
    assert objection(sentence, Purpose(purpose), QUESTION, ANSWER, PACK) == reason


def test_a_symptom_that_only_the_question_named_is_not_said_back_as_the_patients():
    assert objection("You have pain.", Purpose.ACKNOWLEDGE, "Any pain?", "I am fine.", PACK) == "suggests a symptom"


def test_a_symptom_that_the_patient_denied_is_not_followed_up():
    assert objection("Since when have you had pain?", Purpose.FOLLOW_UP, QUESTION, "No pain, just stiff.", PACK)
