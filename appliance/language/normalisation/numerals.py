"""Digits to words, by Unicode's CLDR rules."""

import re

from unicode_rbnf import RbnfEngine

from appliance.language.packs.spoken import Spoken

NUMBER = r"(?:\d+(?:[.,'’]\d+)*|(?<![\w.,])[.,]\d+)"

_MOST_DIGITS = 12
_MOST_UNGROUPED_DIGITS = 7
_GROUPED = re.compile(r"(?P<whole>[1-9]\d{0,2}(?P<by>[.,'’])\d{3}(?:(?P=by)\d{3})*)(?:(?!(?P=by))[.,](?P<part>\d+))?")
_DECIMAL = re.compile(r"(?P<whole>\d*)(?:[.,](?P<part>\d+))?")


class Numerals:
    def __init__(self, language: str, spoken: Spoken) -> None:
        self._engine, self._spoken = RbnfEngine.for_language(language), spoken

    def spell(self, number: int, rules: str | None = None) -> str:
        return self._engine.format_number(number, ruleset_names=[rules or self._spoken.alone.cardinal]).text

    def digit_by_digit(self, digits: str) -> str:
        return " ".join(self.spell(int(digit)) for digit in digits)

    def split(self, written: str) -> tuple[str, str] | None:
        """The digits before and after the point. None for what is no one number, such as 1,2,3.

        One mark before three digits is the language's own decimal mark, or else it groups thousands.
        """
        grouped = _GROUPED.fullmatch(written)
        if grouped and (grouped["by"] != self._spoken.decimal_mark or not _DECIMAL.fullmatch(written)):
            return re.sub(r"\D", "", grouped["whole"]), grouped["part"] or ""
        decimal = _DECIMAL.fullmatch(written)
        return (decimal["whole"] or "0", decimal["part"] or "") if decimal else None

    def value(self, written: str) -> float:
        return float(".".join(self.split(written) or ("0", "")))

    def say(self, written: str, rules: str | None = None) -> str:
        """`rules` make a whole number agree with its noun."""
        if not (parts := self.split(written)):
            return ", ".join(self.say(digits) for digits in re.findall(r"\d+", written))
        whole, part = parts
        if part:
            return f"{self.say(whole)} {self._spoken.point} {self._decimals(part)}"
        longest = _MOST_UNGROUPED_DIGITS if written.isdigit() else _MOST_DIGITS
        is_code = len(whole) > longest or (len(whole) > 2 and whole.startswith("0"))
        if is_code or (len(whole) == 2 and whole.startswith("0")):  # "05 mg" may be 0.5 with its point lost.
            return self.digit_by_digit(whole)
        return self.spell(int(whole), rules)

    def _decimals(self, digits: str) -> str:
        if self._spoken.decimals_by_digit or len(digits) > 3:
            return self.digit_by_digit(digits)
        rest = digits.lstrip("0")
        return f"{self.digit_by_digit(digits.removesuffix(rest))} {self.spell(int(rest)) if rest else ''}".strip()
