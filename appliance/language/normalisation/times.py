"""Times of day."""

import re

from appliance.language.normalisation.grammar import WORD_END, Grammar, Rule, Said, any_of, word_before
from appliance.language.packs.pack import load_pack

_DASH = re.compile(r" ?- ?")
_AMOUNT = re.compile(r" [\d.,/⁄ -]*\d")


class Times:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._spoken, self._spell = grammar, grammar.spoken, grammar.numerals.spell
        self._calendar = load_pack(grammar.language).calendar
        marks = any_of(self._spoken.hour_marks)
        halves = r"(?i:[ap](?=\.? ?m))" if self._calendar.quarters else "(?!)"
        # In "8 Uhr 20 Tropfen", the 20 is a dose.
        minute = (
            rf"(?P<by>[:.,]|(?P<worded> ?(?:h|{marks}) ?))(?P<minute>[0-5]\d)(?(worded)(?! ?{grammar.noun_pattern}))"
        )
        self._time = re.compile(
            rf"(?P<hour>2[0-4]|[01]?\d)(?:{minute}(?::00)?)?(?![\d/⁄]|[.,:]\d)"
            rf"(?: ?(?:(?P<half>{halves})\.? ?[mM]|(?P<mark>{marks})|(?P<h>h|hrs)){WORD_END})?"
        )
        self._quarter = re.compile(rf" {any_of(self._calendar.quarters)}")
        self.rules: list[Rule] = [(self._time, self._range), (self._time, self._single)]

    def _single(self, found: re.Match[str]) -> Said | None:
        return self._apart(self._say(found), found.string) if self._is_time(found) else None

    def _range(self, low: re.Match[str]) -> Said | None:
        """As in "8-9 Uhr" and "8:00-9:30", but not "8:00 - 2 tablets"."""
        text, before = low.string, word_before(low.string, low.start())
        dash = _DASH.match(text, low.end() + (bool(low["half"]) and text.startswith(".", low.end())))
        high = self._time.match(text, dash.end()) if dash else None
        if not high or not self._is_time(high, low) or self._grammar.noun_at(text, high.end()):
            return None
        upper = self._say(high)
        is_bare = not (low["minute"] or low["half"] or low["mark"])
        lower = self._spell(int(low["hour"]), self._hour_rules) if is_bare else self._say(low).words
        return self._apart(self._grammar.said(self._grammar.range(lower, upper.words, before), upper.end), text)

    def _apart(self, said: Said, text: str) -> Said:
        """A dose that follows a time must not be heard as its minutes."""
        amount = _AMOUNT.match(text, said.end)
        return Said(f"{said.words},", said.end) if amount and self._grammar.gender_at(text, amount.end()) else said

    def _is_time(self, found: re.Match[str], first: re.Match[str] | None = None) -> bool:
        """`first` is the start of a range that this ends."""
        grammar, text = self._grammar, found.string
        before = word_before(text, (first or found).start())
        is_led = before in self._spoken.before_a_time
        if found["half"]:
            return 1 <= int(found["hour"]) <= 12 or found["half"].lower() == "p"
        if found["by"] in (".", ",") and found["mark"] and grammar.noun_at(text, found.start("mark")):
            return is_led  # "1.25 h" may be a length of time.
        if found["mark"] or found["by"] == ":":
            return True
        if found["h"]:
            return is_led and before not in self._spoken.dative_after and not self._calendar.quarters
        if grammar.noun_at(text, found.end()):
            return False
        if found["minute"]:
            return is_led or bool(found["worded"])
        return is_led and not self._spoken.hour_marks and not _DASH.match(text, found.end())

    def _say(self, found: re.Match[str]) -> Said:
        spoken, hour, minute, quarter = self._spoken, int(found["hour"]), int(found["minute"] or 0), ""
        end = self._grammar.past_dot(found.string, found.end()) if found["half"] else found.end()
        if found["half"]:
            hour = hour % 12 + 12 * (found["half"].lower() == "p")
            if not minute and not hour % 12:
                return Said(self._calendar.noon_or_midnight(hour), end)
        if self._calendar.quarters:
            is_known = found["half"] or not 1 <= hour <= 12
            if is_known and not self._quarter.match(found.string, end):
                quarter = self._calendar.quarter_of(hour % 24)
            hour = (hour - 1) % 12 + 1
        pattern = (minute < 10 and spoken.time_under_ten_past) or spoken.time
        if not minute:
            pattern = "{hour}" if found["half"] else spoken.on_the_hour
        words = pattern.format(
            hour=self._spell(hour, self._hour_rules),
            hours=spoken.hour.one if self._grammar.is_singular(hour) else spoken.hour.many,
            minute=self._spell(minute, self._hour_rules if spoken.hour.gender == "f" else None),
        )
        return self._grammar.said(f"{words} {quarter}", end)

    @property
    def _hour_rules(self) -> str:
        return self._spoken.forms[self._spoken.hour.gender].cardinal
