"""A request or a title as words, each with its role in the pack's tables and the number that it may be."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from text_to_num import alpha2digit

from appliance.language.packs.media import Role
from appliance.language.packs.pack import all_packs
from appliance.language.packs.rules import unaccented

DIVISIONS = frozenset({Role.TRACK, Role.CHAPTER, Role.PART, Role.DISC})
MEDIA = DIVISIONS | {Role.MUSIC, Role.STATION, Role.BOOK, Role.STORY, Role.POEM, Role.RECORDING}
SMALL = frozenset({Role.ARTICLE, Role.LITTLE, Role.MY, Role.TO, Role.NUMBER_SIGN, Role.NO})

_TOKEN = re.compile(r"([0-9]{1,12})([^\W\d_]*|°)|[^\W\d_]+(?:'[^\W\d_]+)*|%")
_ROMAN = re.compile(r"(C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")
_CONSONANTS = re.compile(r"[bcdfghjklmnprstvwz]{1,2}")
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
_LONGEST_PHRASE, _LONGEST_NUMBER, _WIDEST_GAP = 6, 7, 9
_BEFORE_A_NUMBER = DIVISIONS | {None, Role.STATION, Role.VOLUME, Role.TO, Role.NUMBER_SIGN, Role.NO}


@dataclass(frozen=True)
class Word:
    """A word with no `role` is a name's. One that `is_faint` has that role only where the talk is of media."""

    text: str
    number: int | None = None
    is_ordinal: bool = False
    role: Role | None = None
    is_faint: bool = False
    is_split: bool = False  # It is a verb or its particle, as in "turn it up".


@lru_cache(maxsize=20_000)
def words_of(text: str, language: str) -> tuple[Word, ...]:
    pack = all_packs()[language]
    text = unicodedata.normalize("NFC", text).replace("’", "'")
    tokens = _tokens(text.replace("'", " ") if pack.words.elision else text, language)
    words = _with_roles(_unstuttered(_with_numbers(tokens, language), language), language)
    return tuple(_as_number_if_one(words, place) for place in range(len(words)))


def _tokens(text: str, language: str) -> list[str]:
    """ "9th" is one, and "U2" two. The dot stays on "IV.", which is then surely a number."""
    spoken, tokens = all_packs()[language].spoken, []
    endings = spoken.ordinal_endings if spoken else {}
    for found in _TOKEN.finditer(text):
        digits, ending = found.groups()
        if digits and ending and ending.lower() not in endings:
            tokens += [digits, ending]
        else:
            is_dotted = text.startswith((". ", " - "), found.end()) and _ROMAN.fullmatch(found[0])
            is_ordinal = digits and spoken and spoken.ordinals_have_dots and text.startswith(". ", found.end())
            tokens.append(found[0] + "." * bool(is_dotted or is_ordinal))
    return tokens


def _with_numbers(tokens: list[str], language: str) -> list[Word]:
    words: list[Word] = []
    place = 0
    while place < len(tokens):
        token, (length, digits) = tokens[place], _number_at(tokens, place, language)
        text = _plain("".join(tokens[place : place + length]))
        if found := re.fullmatch(r"([0-9]+)(\D*)", digits):
            words.append(Word(text, int(found[1]), bool(found[2])))
        else:
            follows_division = bool(words) and _phrases(language).get(words[-1].text, (None,))[0] in DIVISIONS
            stands_out = token.isupper() and (len(token) > 1 or place == len(tokens) - 1)
            words.append(Word(text, _roman(text.upper()) if follows_division or stands_out else None))
        place += length
    return words


def _number_at(tokens: list[str], place: int, language: str) -> tuple[int, str]:
    """How many tokens make the longest number that begins there, and its digits."""
    longest = 1, _in_digits(tokens[place], language)
    if longest[1][:1].isdigit() and not tokens[place][0].isdigit():
        for length in range(2, min(_LONGEST_NUMBER, len(tokens) - place) + 1):
            if " " not in (digits := _in_digits(" ".join(tokens[place : place + length]), language)):
                longest = length, digits
    return longest


def _in_digits(words: str, language: str) -> str:
    words = words.lower()
    for typed, proper in all_packs()[language].media.number_spellings.items():
        words = words.replace(typed, proper)
    return str(alpha2digit(words, language, threshold=0)) if words[0].isalpha() else words


def _roman(letters: str) -> int | None:
    if not letters or not _ROMAN.fullmatch(letters):
        return None
    values = [_ROMAN_DIGITS[letter] for letter in letters]
    return sum(-value if value < after else value for value, after in zip(values, [*values[1:], 0], strict=True))


def _unstuttered(words: list[Word], language: str) -> list[Word]:
    elided = "cdjlmnst" if all_packs()[language].words.elision else ""

    def is_repeated(word: Word, after: Word) -> bool:
        is_false_start = (
            after.text.startswith(word.text) and _CONSONANTS.fullmatch(word.text) and word.text not in [*elided]
        )
        return word.number is None and (word.text == after.text or bool(is_false_start))

    return [word for word, after in zip(words, [*words[1:], Word("")], strict=False) if not is_repeated(word, after)]


def _with_roles(words: list[Word], language: str) -> list[Word]:
    """Whole phrases first, the longest winning; then verbs with their particles; then single words."""
    phrases, hesitations = _phrases(language), all_packs()[language].words.hesitations
    texts, entries = [word.text for word in words], dict[int, str]()
    for start in range(len(words)):
        for end in range(min(len(words), start + _LONGEST_PHRASE), start + 1, -1):
            if start not in entries and (phrase := "_".join(texts[start:end])) in phrases:
                entries |= dict.fromkeys(range(start, end), phrase)
    for start in range(len(words)):
        for end in range(start + 1, min(len(words), start + _WIDEST_GAP)):
            if not entries.keys() & {start, end} and (phrase := f"{texts[start]}~{texts[end]}") in phrases:
                # The "auf" of "auf fünf" and the "ein" of "ein Lied" belong to what follows.
                own, *after = (phrases.get(text, (None,))[0] for text in texts[end : end + 2])
                if own not in (Role.TO, Role.ARTICLE) or set(after) <= {Role.POLITE, Role.TO, Role.LITTLE}:
                    entries |= {start: phrase, end: phrase}
    found = []
    for place, word in enumerate(words):
        unlisted = Role.POLITE if hesitations.fullmatch(word.text) else None
        role, is_faint = phrases.get(entries.get(place, word.text), (unlisted, False))
        number = None if place in entries else word.number
        found.append(replace(word, number=number, role=role, is_faint=is_faint, is_split="~" in entries.get(place, "")))
    return found


def _as_number_if_one(words: list[Word], place: int) -> Word:
    """ "Un" is a number in "chapitre un", and an article in "un chapitre"."""
    word, before = words[place], words[place - 1].role if place else None
    opens_noun = place + 1 < len(words) and words[place + 1].role in MEDIA and before not in DIVISIONS
    is_one = word.role is None or (before in _BEFORE_A_NUMBER and not opens_noun and (place or len(words) == 1))
    return replace(word, role=Role.NUMBER) if word.number is not None and is_one else word


@cache
def _phrases(language: str) -> dict[str, tuple[Role | None, bool]]:
    roles = all_packs()[language].media.roles
    return {_plain(entry.rstrip("?")): (role, entry.endswith("?")) for role in roles for entry in roles[role]}


def _plain(text: str) -> str:
    return unaccented(text.lower()).replace("'", "").replace(".", "")
