"""Typing slips, in a brief answer ("woorse", "sevne") and in the few words that matter most ("hlep", "ambulence")."""

import re
from difflib import get_close_matches

from appliance.domain.form import Kind, Question
from appliance.language.packs.pack import Pack
from appliance.language.packs.rules import unaccented

_BRIEF_WORDS = 4
_SHORTEST_STRETCHED, _SHORTEST_SWAPPED = 4, 5
_WORD = re.compile(r"[^\W\d_]+")
# A shorter key word with one wrong letter is too often another word: "held", "cooking".
_LONG_KEY_WORD = 9
_ONE_WRONG_LETTER = 0.88


class KeyWordMender:
    def __init__(self, key_words: frozenset[str]) -> None:
        held = {word: "".join(f"{letter}+" for letter in word) for word in sorted(key_words)}
        self._slips = {word: re.compile("|".join([pattern, *_swaps(word)])) for word, pattern in held.items()}
        self._long = [word for word in self._slips if len(word) >= _LONG_KEY_WORD]

    def mended(self, words: str) -> str:
        return " ".join(map(self._mended, words.split()))

    def _mended(self, word: str) -> str:
        bare = unaccented(word)
        if bare in self._slips:
            return word
        meant = [key_word for key_word, slip in self._slips.items() if slip.fullmatch(bare)]
        return next(iter(meant or get_close_matches(bare, self._long, 1, _ONE_WRONG_LETTER)), word)


def mended(text: str, question: Question, pack: Pack) -> tuple[str, bool] | None:
    """The text with its slips put right, and whether that is sure. One wrong letter is not: "horse" is a word."""
    typed = _WORD.findall(text.lower())
    if len(typed) > _BRIEF_WORDS:
        return None
    source = " ".join(choice.label for choice in question.choices)
    source += pack.yes_no.prompt if question.type is Kind.YES_NO else f" {pack.numbers.names}"
    expected = set(_WORD.findall(source.lower()))
    known = pack.words.function | pack.words.light | set(map(unaccented, expected))
    result, sure = text.lower(), True
    for word in typed:
        if unaccented(word) in known:
            continue
        for is_slip, is_sure in ((_is_stretched, True), (_is_swapped, True), (_is_one_letter_off, False)):
            if len(meant := [each for each in expected if is_slip(unaccented(word), unaccented(each))]) == 1:
                result, sure = re.sub(rf"\b{word}\b", meant[0], result), sure and is_sure
                break
    return (result, sure) if result != text.lower() else None


def _is_stretched(word: str, meant: str) -> bool:
    """A letter doubled, or a double one typed once. "Teen" and "noon" are words, so short ones stretch at the end."""
    if len(meant) < _SHORTEST_STRETCHED:
        return word != meant and word.rstrip(meant[-1]) == meant.rstrip(meant[-1]) and len(word) > len(meant)
    single, meant_single = (re.sub(r"(.)\1+", r"\1", each) for each in (word, meant))
    return single == meant_single and (len(word) > len(meant) or len(meant) >= _SHORTEST_SWAPPED)


def _is_swapped(word: str, meant: str) -> bool:
    return len(meant) >= _SHORTEST_SWAPPED and meant in _swaps(word)


def _is_one_letter_off(word: str, meant: str) -> bool:
    if len(meant) < _SHORTEST_SWAPPED:
        return len(meant) > 2 and meant in _swaps(word)
    return word[0] == meant[0] and bool(({word} | _less_one(word)) & ({meant} | _less_one(meant)))


def _swaps(word: str) -> set[str]:
    return {word[:n] + word[n + 1] + word[n] + word[n + 2 :] for n in range(len(word) - 1)}


def _less_one(word: str) -> set[str]:
    return {word[:n] + word[n + 1 :] for n in range(len(word))}
