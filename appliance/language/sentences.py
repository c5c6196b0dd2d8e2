"""Text to the sentences that the voice speaks one at a time."""

import re
import unicodedata

from appliance.language.normalisation.normaliser import normaliser_of
from appliance.language.packs.pack import Pack
from appliance.language.words import clauses

_LONGEST_CHARACTERS = 220
_SENTENCE_END = re.compile(r"(?<![.!?…])[.!?…]++[\"'”’)]*+\s+")

# A star between numbers, and a tilde or a hash before one, are signs.
_MARKUP = re.compile(
    r"(?P<sign>(?<=[\d½¼¾]) ?\* ?(?=[.,]?[\d½¼¾])|~(?= ?\d)|#(?=\d))|[*_`#\[\]~|\ufe0f]|</?[A-Za-z]\w* ?/?>"
)
# Not beside a number, whose unit and article must stay with it.
_PLACE_TO_BREATHE = re.compile(r"(?<![\d.½¼¾/-]) (?![\d.½¼¾/-])")


def speakable(text: str) -> str:
    """Without what a voice would read out by name: Markdown, emoji, and the brackets that Piper takes for phonemes."""
    text = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", text)
    text = _MARKUP.sub(lambda found: found["sign"] or " ", text.replace("\xad", ""))
    kept = (c if c in "°℃℉" or unicodedata.category(c) not in ("So", "Sk", "Cc", "Cf", "Cs") else " " for c in text)
    return re.sub(r" ([.,!?])(?!\d)", r"\1", " ".join("".join(kept).split()))


def spoken(sentence: str, language: str) -> str:
    """What a voice gets. The transcript keeps the sentence as it was written."""
    return normaliser_of(language).normalise(speakable(sentence))


def doubtful_amounts(text: str, language: str) -> list[str]:
    return list(normaliser_of(language).doubts(speakable(text))) if re.search(r"\d", text) else []


def sentences(text: str, pack: Pack) -> list[str]:
    """They join with spaces to the text again. "Dr. Weber", "2.5 mg" and "am 3. Mai" stay whole."""
    text = " ".join(text.split())
    found, start = [], 0
    for end in _SENTENCE_END.finditer(text):
        word = text[text.rfind(" ", 0, end.start()) + 1 : end.start()].lstrip("(").lower()
        goes_on = end.group().startswith(". ") and (
            word in pack.words.abbreviations
            or (text[end.end()].islower() and not text[0].islower())  # Some people type no capitals.
            or normaliser_of(pack.code).continues_after(text, end.start())
        )
        if not goes_on:
            found.append(text[start : end.end()].strip())
            start = end.end()
    return [piece for sentence in (*found, text[start:]) if sentence for piece in _in_breaths(sentence)]


def _in_breaths(sentence: str) -> list[str]:
    """The voice's time and memory grow with the sentence, so a very long one is cut, at a comma if it has one."""
    pieces, start = [], 0
    while len(sentence) - start > _LONGEST_CHARACTERS:
        ahead = sentence[start : start + _LONGEST_CHARACTERS + 2]
        head = ahead[:_LONGEST_CHARACTERS]
        spaces = [space.end() for space in _PLACE_TO_BREATHE.finditer(ahead, 1) if space.start() <= len(head)]
        commas = [space for space in spaces if ahead[space - 2] == ","]
        cut = max(commas or spaces or [head.rfind(" ") + 1]) or len(head)
        pieces.append(head[:cut].strip())
        start += cut + ahead.startswith(" ", cut)
    return [*pieces, sentence[start:]]


def questions_in(text: str, pack: Pack) -> list[str]:
    """The sentences that end in a question mark, or in no mark at all, and open as a question does."""
    return [
        each
        for each in sentences(text, pack)
        if each.endswith("?") or (each[-1].isalnum() and any(map(pack.talk.asks.match, clauses(each, pack))))
    ]
