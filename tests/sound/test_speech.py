import pytest

from appliance.language.sentences import sentences, speakable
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
