import pytest

from appliance.domain.sound import SpeechSegment, silence
from appliance.language.sentences import sentences, speakable
from appliance.sound.speech.recogniser import Expected, WhisperRecogniser
from appliance.sound.speech.whisper import Hypothesis
from tests.fakes import PACK


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. Weber gave you 2.5 mg.", "Was it 2,5 mg?", "No full stop"],
        ["Is it better, e.g. in the morning?", "“Yes.”", "Good!"],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected), PACK) == expected


def test_a_very_long_sentence_is_cut_with_no_word_lost():
    text = " ".join(["one thing, and another"] * 40)
    pieces = sentences(text, PACK)
    assert (" ".join(pieces), max(map(len, pieces)) <= 220) == (text, True)


def test_markup_and_emoji_are_not_read_aloud():
    assert speakable("## **Good** 😀 [morning](x), [[you]].") == "Good morning, you."


class Scripted:
    def __init__(self, *hypotheses):
        self.hypotheses = list(hypotheses)

    def hear(self, samples, prompt, roomy=False):
        return self.hypotheses.pop(0)


def heard(text, score=-0.1, looped=False):
    return Hypothesis(text, score, 0.5, looped)


@pytest.mark.parametrize(
    ("quick", "careful", "peak", "seconds", "text", "sure"),
    [
        (heard("No."), [], 1.0, 0.5, "No.", True),
        (heard("No. No."), [], 1.0, 0.5, "No.", True),
        (heard("No no no"), [], 1.0, 1.3, "No no no", True),
        (heard("So so"), [heard("So so")], 1.0, 0.5, "So so", True),
        (heard("Know"), [heard("No.")], 1.0, 0.5, "No.", True),
        (heard("Yes.", -0.8), [heard("No.")], 1.0, 0.5, "No.", False),
        (heard("No.", -1.2), [heard("No.", -1.2)], 0.7, 0.5, "", True),
        (
            heard("x"),
            [heard("so so so so", looped=True), heard("I am I am I am I", looped=True)],
            1.0,
            1,
            "I am",
            False,
        ),
    ],
)
def test_what_the_recogniser_believes(quick, careful, peak, seconds, text, sure):
    expected = Expected("", lambda text: {"No": False, "Ye": True}.get(text[:2]))
    speech = SpeechSegment(silence(seconds), 0, seconds, peak)
    transcript = WhisperRecogniser(Scripted(*careful), Scripted(quick)).recognise(speech, expected, "")
    assert (transcript.text, transcript.sure) == (text, sure)
