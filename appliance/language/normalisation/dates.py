"""Ordinals, dates and years."""

import re

from appliance.language.normalisation.grammar import LETTER, WORD_END, Grammar, Rule, Said, any_of, word_before
from appliance.language.packs.pack import load_pack

_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_MONTH = r"(?:1[0-2]|0?[1-9])"
_YEAR = r"(?:19|20)\d\d"
_END = r"(?![\d/]|[.,:]\d)"


class Dates:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._spoken, self._spell = grammar, grammar.spoken, grammar.numerals.spell
        spoken, calendar = self._spoken, load_pack(grammar.language).calendar
        self._months = calendar.months
        self._month_names = {
            name.casefold().removesuffix("."): month
            for names in (calendar.months, calendar.short_months)
            for month, name in enumerate(names, 1)
        }
        # In English a month has a capital, which tells "May" from "may".
        capital = "(?=[A-Z])" if spoken.english_notation else ""
        month = rf"{capital}(?P<name>{any_of(self._month_names)}){WORD_END}"
        ending = any_of([*spoken.ordinal_endings])
        dot = r"\.?" if spoken.ordinals_have_dots else f"{ending}?"
        year = rf"(?:\.?,? (?P<year>{_YEAR}){_END}(?! ?{grammar.noun_pattern}))?"
        self._month = re.compile(rf" ?{month}")
        self._later_day = re.compile(rf"(?: ?-| {any_of(spoken.choices)}(?: {LETTER}+)?) ?\d+\.")
        rules = [
            (rf"(?P<year>{_YEAR})-(?P<month>{_MONTH})-(?P<day>{_DAY}){_END}", self._numeric),
            (rf"(?P<day>{_DAY})(?P<by>[./-])(?P<month>{_DAY})(?P=by)(?P<year>{_YEAR}){_END}", self._with_year),
            (rf"(?P<day>{_DAY})(?P<by>[./])(?P<month>{_DAY})(?P=by)(?P<year>\d\d){_END}", self._led),
            (rf"(?P<day>{_DAY})(?P<by>[./])(?P<month>{_DAY}){_END}", self._led),
            (rf"(?P<day>{_DAY}){dot} ?{month}{year}", self._named),
            (rf"(?P<number>\d{{1,4}})(?P<ending>{ending}){WORD_END}", self._ordinal),
            (r"(?P<number>\d{1,3})\.(?!\d)", self._dotted),
            (rf"{_YEAR}{_END}", self._year),
        ]
        if spoken.month_day:
            day = rf"(?P<day>{_DAY}){ending}?{_END}(?! ?{grammar.noun_pattern}|{LETTER}| ?-)"
            rules.append((r"(?:19|20)?[2-9]0['’]?s\b", self._decade))
            rules.append((rf"\b{month}\.? {day}{year}", self._month_first))
        self.rules: list[Rule] = [(re.compile(pattern), say) for pattern, say in rules]

    def is_ordinal(self, text: str, start: int, dot: int) -> bool:
        """Whether the dot after the number at `start` makes it an ordinal, as in "am 3. Mai"."""
        if not self._spoken.ordinals_have_dots:
            return False
        noun = self._grammar.noun_at(text, dot + 1)
        if self._month.match(text, dot + 1) or self._later_day.match(text, dot + 1):
            return True
        if noun and noun.noun not in self._spoken.units and noun.written.lower() == noun.noun.one.lower():
            return noun.noun.one != noun.noun.many or start == 0 or self._determiner(text, start) is not None
        if self._grammar.opens_sentence(text, dot + 1):
            return word_before(text, start) in self._spoken.before_a_date
        return self._determiner(text, start) is not None

    def ends_short_date(self, text: str, dot: int) -> bool:
        """As in "am 3.5." and "3. Okt."."""
        head = text[max(0, dot - 12) : dot]
        if numeric := re.search(rf"(?<![\d.,:]){_DAY}\.{_MONTH}$", head):
            is_led = word_before(text, dot - len(numeric[0])) in self._spoken.before_a_date
            return is_led and self._spoken.ordinals_have_dots
        name = word_before(text, dot)
        return name in self._month_names and name != self._months[self._month_names[name] - 1].casefold()

    def _determiner(self, text: str, start: int, gender: str | None = None) -> str | None:
        before, after = word_before(text, start), self._spoken.ordinal_after
        return next((rules for word in (f"{before}:{gender}", before) for rules in after if word in after[rules]), None)

    def _ordinal_rules(self, text: str, start: int, gender: str | None) -> str:
        form = self._grammar.inflection(gender or "m", word_before(text, start))
        earlier = re.search(r"\d+\. ?\S+ ?$", text[max(0, start - 12) : start])  # "Vom 1. bis 3. Mai".
        led_at = start - len(earlier[0]) if earlier else start
        return self._determiner(text, start, gender) or self._determiner(text, led_at, gender) or form.ordinal

    def _dotted(self, found: re.Match[str]) -> Said | None:
        text = found.string
        if not self.is_ordinal(text, found.start(), found.end("number")):
            return None
        rules = self._ordinal_rules(text, found.start(), self._grammar.gender_at(text, found.end()))
        words = self._spell(int(found["number"]), rules)
        if text.startswith("-", found.end()):
            return Said(self._grammar.range(words, "", ""), found.end() + 1)
        return Said(words, self._grammar.past_dot(text, found.end("number")))

    def _ordinal(self, found: re.Match[str]) -> Said | None:
        text, ending, grammar = found.string, found["ending"].lower(), self._grammar
        if ending in grammar.short:  # The sign for degrees.
            is_led = word_before(text, found.start()) in self._spoken.articles and grammar.gender_at(text, found.end())
            noun = grammar.noun_at(text, found.end())
            if not (is_led or (noun and noun.noun in (*self._spoken.doses, *self._spoken.spans))):
                return None
        rules = self._spoken.ordinal_endings[ending] or grammar.inflection(grammar.gender_at(text, found.end())).ordinal
        return grammar.said(self._spell(int(found["number"]), rules), found.end())

    def _year(self, found: re.Match[str]) -> Said | None:
        before = word_before(found.string, found.start())
        is_led = before in self._spoken.before_a_year or before in self._month_names
        if not is_led or self._grammar.noun_at(found.string, found.end()):
            return None
        return self._grammar.said(self._spell(int(found[0]), self._spoken.years), found.end())

    def _decade(self, found: re.Match[str]) -> Said | None:
        if word_before(found.string, found.start()) not in self._spoken.articles:
            return None
        return self._grammar.said(self._spell(int(found[0].rstrip("'’s")), self._spoken.years) + "s", found.end())

    def _led(self, found: re.Match[str]) -> Said | None:
        """Without a whole year, only the word before it tells a date from a dose."""
        text, end = found.string, found.end()
        if word_before(text, found.start()) not in self._spoken.before_a_date or self._grammar.noun_at(text, end):
            return None
        if "year" in found.groupdict():
            return self._with_year(found)
        is_dotted = found["by"] == "." and self._spoken.ordinals_have_dots and text.startswith(".", end)
        if not is_dotted and (found["by"] == "." or len(found["month"]) < 2):
            return None
        said = self._with_year(found)
        return said and Said(said.words, self._grammar.past_dot(text, end) if is_dotted else end)

    def _with_year(self, found: re.Match[str]) -> Said | None:
        day, month = int(found["day"]), int(found["month"])
        if self._spoken.english_notation and found["by"] != ".":
            if day <= 12 < month:
                return self._date(found, month, day, self._spoken.day_month)
            if day <= 12 and day != month:  # It may be either way round, so it is read as it stands.
                numbers = re.split(r"\D", found[0])
                return Said(", ".join(self._spell(int(each), self._spoken.years) for each in numbers), found.end())
        return self._numeric(found) if month <= 12 else None

    def _numeric(self, found: re.Match[str]) -> Said:
        return self._date(found, int(found["day"]), int(found["month"]), self._spoken.day_month)

    def _named(self, found: re.Match[str]) -> Said:
        month = self._month_names[found["name"].casefold()]
        words, end = self._date(found, int(found["day"]), month, self._spoken.day_month)
        is_short = found["name"].casefold() != self._months[month - 1].casefold()
        return Said(words, self._grammar.past_dot(found.string, end) if is_short and not found["year"] else end)

    def _month_first(self, found: re.Match[str]) -> Said:
        month = self._month_names[found["name"].casefold()]
        return self._date(found, int(found["day"]), month, self._spoken.month_day or "")

    def _date(self, found: re.Match[str], day: int, month: int, pattern: str) -> Said:
        text, start = found.string, found.start()
        rules = self._ordinal_rules(text, start, "m") if day <= self._spoken.ordinal_days else None
        pattern = pattern.removeprefix(f"{word_before(text, start)} ")
        words = pattern.format(day=self._spell(day, rules), month=self._months[month - 1])
        if year := found.groupdict().get("year"):
            words += f" {self._spell(int(year), self._spoken.years)}"
        return self._grammar.said(words, found.end())
