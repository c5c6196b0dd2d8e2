"""A reply with its numbers in digits, however they were said or typed: "2.500", "6½", "38°5", "one-oh-five"."""

import re
import unicodedata

from text_to_num import alpha2digit

from appliance.language.packs.pack import Pack
from appliance.language.words import statements

_SLASHED = re.compile(r"(?<![\d.,/])(?:(\d{1,3})[ -])?([123]) ?/ ?([2348])(?![\d/])")
_VULGAR = re.compile(r"(?:(\d{1,3}) ?)?([¼½¾⅓⅔⅛])")
_FALSE_START = re.compile(r"\b(\d)(?:\.\.\.|…|-) ?(?=(?:\1\d|1\1)\b)(?<![\d]-)")
_HALT = re.compile(r"\.{2,}|…|(?<=[^\W\d]) ?-(?=[^\W\d])")


def in_digits(text: str, pack: Pack, top: float | None = None) -> list[str]:
    """The statements. On a scale whose `top` is four, "3/4" is no fraction."""
    parts = statements(with_digits(text, pack, top), pack)
    for idiom, digits in pack.numbers.idioms.items():
        parts = [re.sub(rf"(?<![\w.])(?:{idiom})\b(?!\.)", digits, part) for part in parts]
    return [" ".join(part.split()) for part in parts if part.strip()]


def with_digits(text: str, pack: Pack, top: float | None = None) -> str:
    """Converted before punctuation goes, so that "twenty, two" stays two numbers."""
    text = unicodedata.normalize("NFC", " ".join(_grouped(text, pack).lower().split())).replace("’", "'")
    text = _signs_as_words(_fractions_as_decimals(text, top), pack)
    text = re.sub(r"(?<!\d)'", " ", text) if pack.words.elision else text
    # "Twenty... two" is one number, but "six... sixty" is a false start.
    if not _FALSE_START.search(alpha2digit(text, pack.code, threshold=0)):
        text = " ".join(_HALT.sub(" ", text).split())
    for words, respelt in pack.numbers.respellings.items():
        text = re.sub(rf"\b(?:{words})(?!\w)", respelt, text)
    text = _FALSE_START.sub(r"\1, ", alpha2digit(text, pack.code, threshold=0))
    return re.sub(r"(?<=\d),(?=\d)", ".", text)


def written(number: float) -> str:
    return f"{number:.4f}".rstrip("0").rstrip(".")


def _grouped(text: str, pack: Pack) -> str:
    """Without the marks between thousands. Three digits after the decimal mark may be thousands too."""
    decimal = pack.numbers.decimal_mark
    marks = "'’\u00a0\u202f\u2009" + ("," if decimal == "." else ". ")
    thousands = rf"(?<![\d.,:])[1-9]\d{{0,2}}(?:[{marks}]\d{{3}}){{1,2}}(?!\d)"
    text = re.sub(thousands, lambda match: re.sub(r"\D", "", match.group()), text)
    either = rf"(?<![\d.,])([1-9]\d{{0,2}}){re.escape(decimal)}(\d{{3}})(?!\d)"
    return re.sub(either, rf"\1.\2 {pack.numbers.signs['-']} \1\2", text)


def _fractions_as_decimals(text: str, top: float | None) -> str:
    def slashed(match: re.Match[str]) -> str:
        whole, above, below = (int(digits or 0) for digits in match.groups())
        return match.group() if above >= below or (below == top and not whole) else written(whole + above / below)

    text = _VULGAR.sub(lambda match: f" {written(int(match[1] or 0) + unicodedata.numeric(match[2]))} ", text)
    return _SLASHED.sub(slashed, text.replace("⁄", "/"))


def _signs_as_words(text: str, pack: Pack) -> str:
    signs = pack.numbers.signs
    text = text.replace("<=", "≤").replace(">=", "≥").replace("−", "-")
    for sign, words in (
        (r"(?<=\d) ?° ?(?=\d)", "."),
        (r"° ?c\b", " celsius"),
        (r"° ?f\b", " fahrenheit"),
        (r"(?<=\d)(?::| ?h ?)(?=\d\d(?!\d))", " h "),
        (r"(?<=\d)(?:[-–]| [-–] )(?=\d)", f" {signs['-']} "),
        (r"(?:^|(?<=[ (]))–(?=\d)|^[-–] (?=\d)", "-"),
        (r"(?<=\d) ?/ ?(?=\d)", f" {signs['/']} "),
        (r"(?<=\d) ?\+(?! ?\d)", f" {signs['+']} "),
        (r"(?<=\d) ?[x×](?!\w)", f" {signs['x']} "),
        (r"(?<=\w) ?/ ?(?=[^\W\d])(?=.{0,12}$)", f" {signs['per']} " if re.search(r"\d", text) else "/"),
        *((sign, f" {signs[sign]} ") for sign in "<>≤≥%"),
    ):
        text = re.sub(sign, words, text)
    return " ".join(text.split())
