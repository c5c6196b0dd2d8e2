"""Sentences as a halting speaker says them and a recogniser writes them."""

import re
from collections.abc import Sequence
from random import Random

from appliance.language.understanding.classifier import unpunctuated

_FILLERS = {
    "en": ["um", "uh", "oh", "er", "well", "you know", "oh dear", "please", "so", "and", "sorry", "yes", "no"],
    "fr": ["euh", "oh", "ben", "oh là là", "alors", "s'il vous plaît", "et", "pardon", "oui", "non"],
    "de": ["äh", "ach", "oh", "also", "oje", "bitte", "und", "ähm", "ja", "nein"],
    "it": ["ehm", "oh", "ah", "ecco", "oddio", "per favore", "e", "allora", "sì", "no"],
}
_SLIPS = ("repeat", "fill", "open", "mishear", "clip")
_SOUND_ALIKES = ["aeiou", "bp", "dt", "gkc", "fv", "sz", "mn", "lr"]
_FEWEST_WORDS_TO_LOSE_ONE = 5
_NAMES = (
    *("Anna", "Anne", "Ben", "Peter", "Susan", "Brenda", "Michael", "Carol", "David", "Sarah", "Tom", "Margaret"),
    *("Paul", "Marie", "Pierre", "Sophie", "Claire", "Julie", "Marc", "Thomas", "Sabine", "Klaus", "Petra", "Jens"),
    *("Stefan", "Monika", "Marco", "Giulia", "Luca", "Paolo", "Maria", "Laura", "Francesca"),
)
_NAME = re.compile(rf"\b({'|'.join(_NAMES)})\b")


def renamed(text: str, random: Random) -> str:
    """Or whoever is most often sent a message could never be accused."""
    return _NAME.sub(lambda _: random.choice(_NAMES), text)


def halting(text: str, language: str, random: Random, slips: Sequence[str] = _SLIPS) -> str:
    """With two slips, of any of those kinds."""
    words = unpunctuated(text).split()
    for slip in random.choices(slips, k=2):
        at = random.randrange(len(words))
        if slip == "repeat":
            words[at:at] = words[at : at + random.randint(1, 2)]
        elif slip == "fill":
            words.insert(at, random.choice(_FILLERS[language][:3]))
        elif slip == "open":
            words.insert(0, random.choice(_FILLERS[language]))
        elif len(words) >= _FEWEST_WORDS_TO_LOSE_ONE:
            words = words[1:] if slip == "clip" else [*words[:at], _misheard(words[at], random), *words[at + 1 :]]
    return " ".join(words)


def _misheard(word: str, random: Random) -> str:
    at = random.randrange(len(word))
    alikes = next((letters for letters in _SOUND_ALIKES if word[at] in letters), word[at])
    return word[:at] + random.choice(alikes) + word[at + 1 :]
