"""Counts, doses and measures: whole numbers, decimals, fractions, ranges and ratios, each with its unit."""

import re

from appliance.language.normalisation.grammar import LETTER, WORD_END, Grammar, NounAt, Rule, Said, any_of, word_before
from appliance.language.normalisation.numerals import NUMBER
from appliance.language.packs.spoken import Inflection

# Any other slash is a score, a blood pressure or a drug's two strengths. U+2044 comes from a sign such as ½.
_FRACTION = r"(?:1/2|[12]/3|[13]/4|[1357]/8|\d{1,2}⁄[1-9]\d?)(?![\d/]|[.,]\d)"
_AMOUNT = rf"(?:(?:[1-9]\d? )?{_FRACTION}|{NUMBER}(?![\d⁄]|/\d|[.,]\d))"
_PARTS = re.compile(r"(?:(\d+)[ -])?(\d+)[/⁄](\d+)")
_NOUN_FIRST = "{whole} {nouns}"  # "Una compressa e mezza".
_SCALES = ("5", "10", "20", "30")
_WIDEST_RANGE = 10  # A high end this many times the low one is no range of doses: "2-500 mg" is two of 500 mg.
_MOST_DOSES = 10  # "Madopar 62 1/2 tablet" is half a tablet.


class Quantities:
    def __init__(self, grammar: Grammar) -> None:
        self._grammar, self._spoken, self._numerals = grammar, grammar.spoken, grammar.numerals
        noun, times, plus = grammar.noun_pattern, *(any_of([self._spoken.signs[sign]]) for sign in "×&")
        rules = [
            (rf"(?<={LETTER})(?<![xX×])\d+(?= |-\d|$)(?! ?{noun})", self._part_of_a_name),
            (r"\d{3,}(?:[ -]\d{2,})*", self._phone_number),
            (rf"{_AMOUNT}(?:(?:-{_AMOUNT}){{2,}}|(?: - {_AMOUNT}){{2,}})", self._scheme),
            (rf"(?P<low>{_AMOUNT})(?:-(?P<high>{_AMOUNT}))?(?: ?[xX×]|[ -]?{times}){WORD_END}", self._times),
            *([(rf"[1-9]-{_FRACTION}", self._amount)] if self._spoken.english_notation else []),
            (rf"(?P<low>{_AMOUNT})(?: ?(?P<unit>{noun}))?(?P<dash> - |-)(?P<high>{_AMOUNT})", self._range),
            (rf"(?P<whole>[1-9]) (?:{plus}|[&+]) (?P<part>{_FRACTION})", self._joined),
            (rf"(?P<whole>[1-9]) ?{noun}\.? (?:{plus} )?(?P<part>1[/⁄]2)(?![\d/]| ?{noun})", self._half_after_its_noun),
            (_AMOUNT, self._amount),
            (rf"{NUMBER}(?:/{NUMBER})+", self._ratio),
            (NUMBER, self._amount),
            (rf"(?P<sign>[£$€]) ?(?P<amount>{NUMBER})", self._money),
            (rf" ?/ ?(?P<amount>{NUMBER})?(?= ?{noun})", self._per),
        ]
        self.rules: list[Rule] = [(re.compile(pattern), say) for pattern, say in rules]

    def _part_of_a_name(self, found: re.Match[str]) -> Said:
        return Said(self._numerals.say(found[0]), found.end())

    def _phone_number(self, found: re.Match[str]) -> Said | None:
        dialled = word_before(found.string, found.start()) in self._spoken.before_a_phone_number
        if not (dialled or found[0].startswith("0")) or self._grammar.noun_at(found.string, found.end()):
            return None
        return Said(", ".join(map(self._numerals.digit_by_digit, re.findall(r"\d+", found[0]))), found.end())

    def _scheme(self, found: re.Match[str]) -> Said:
        """The doses through a day, as in "1-0-½"."""
        *first, last = (each.strip() for each in found[0].split("-"))
        words = [self._counted(each, None, self._spoken.alone) for each in first]
        said = self._with_noun(last, found.string, found.end())
        return self._grammar.said(", ".join([*words, said.words]), said.end)

    def _times(self, found: re.Match[str]) -> Said:
        form = self._grammar.inflection(self._spoken.times_are)
        count = self._counted(found["low"], None, form)
        if found["high"]:
            count = self._grammar.range(count, self._counted(found["high"], None, form), "")
        if re.match(r" ?[.,]?\d", found.string[found.end() : found.end() + 3]) and self._spoken.english_notation:
            return Said(f"{count} {self._spoken.signs['×']}", found.end())
        return self._grammar.said(self._spoken.times.format(count=count), found.end())

    def _range(self, found: re.Match[str]) -> Said | None:
        text, grammar, low, high = found.string, self._grammar, found["low"], found["high"]
        before, noun = word_before(text, found.start()), grammar.noun_at(text, found.end())
        own = grammar.noun_at(text, found.end("low")) if found["unit"] else None
        if (own and (not noun or own.noun != noun.noun)) or self._value(low) >= self._value(high):
            return None
        if noun and noun.noun not in self._spoken.spans and self._is_no_range(found, noun):
            return None
        form = grammar.inflection(grammar.gender_at(text, found.end()), before)
        upper = self._with_noun(high, text, found.end(), before)
        lower = self._counted(low, noun if own or _PARTS.fullmatch(low) else None, form)
        return grammar.said(grammar.range(lower, upper.words, before), upper.end)

    def _is_no_range(self, found: re.Match[str], noun: NounAt) -> bool:
        """As in "day 1 - 2 tablets", "2-500 mg" or "a 25-100 mg tablet"."""
        before, low = word_before(found.string, found.start()), self._value(found["low"])
        is_label = self._grammar.noun_at(before, 0) or before in self._spoken.before_a_time
        return bool(
            (found["dash"] != "-" and is_label)
            or (self._grammar.is_dose(noun) and low and self._value(found["high"]) > _WIDEST_RANGE * low)
            or self._describes_a_dose(noun, found.string)
        )

    def _amount(self, found: re.Match[str]) -> Said:
        text, before = found.string, word_before(found.string, found.start())
        parts, noun = _PARTS.fullmatch(found[0]), self._grammar.noun_at(text, found.end())
        if parts and parts[1] and noun and noun.noun in self._spoken.doses:
            is_apart = int(parts[1]) >= _MOST_DOSES or before in self._spoken.before_a_time
            if is_apart or self._grammar.noun_at(before, 0):
                return Said(self._numerals.say(parts[1]), found.start() + len(parts[1]))
        if parts and noun and self.may_be_a_range(found[0], noun) and parts[2] != "1":
            low, high = self._numerals.say(parts[2]), self._with_noun(parts[3], text, found.end())
            return Said(f"{low} {self._spoken.slash} {high.words}", high.end)
        return self._with_noun(found[0], text, found.end(), before)

    def _joined(self, found: re.Match[str]) -> Said | None:
        before = word_before(found.string, found.start())
        if before in self._spoken.before_a_time or before in self._spoken.range_after:
            return None
        return self._with_noun(f"{found['whole']} {found['part']}", found.string, found.end(), before)

    def _half_after_its_noun(self, found: re.Match[str]) -> Said | None:
        """As in "1 comprimé 1/2", in a language that says it in that order."""
        if not self._grammar.inflection("m").and_a_half.startswith(_NOUN_FIRST):
            return None
        return Said(self._with_noun(f"{found['whole']} 1/2", found.string, found.end("whole")).words, found.end())

    def may_be_a_range(self, written: str, noun: NounAt) -> bool:
        """Some write "2/3 tablets" for two or three."""
        is_plural = noun.written.lower() == noun.noun.many.lower() != noun.noun.one.lower()
        return is_plural and written in ("1/2", "2/3", "3/4")

    def _ratio(self, found: re.Match[str]) -> Said:
        *first, last = found[0].split("/")
        noun = self._grammar.noun_at(found.string, found.end())
        is_score = len(first) == 1 and last in _SCALES and self._value(first[0]) <= int(last) and not noun
        joint = f" {self._spoken.out_of if is_score else self._spoken.over} "
        said = self._with_noun(last, found.string, found.end()) if noun else Said(self._numerals.say(last), found.end())
        return Said(joint.join([*map(self._numerals.say, first), said.words]), said.end)

    def _money(self, found: re.Match[str]) -> Said:
        return Said(self._with_noun(found["amount"], found["sign"], 0).words, found.end())

    def _per(self, found: re.Match[str]) -> Said | None:
        """As in "5 mg/ml" and "125 mg/5 ml". Two strengths, as in "100 mg/25 mg", are no rate."""
        text, noun = found.string, self._grammar.noun_at(found.string, found.end())
        if not noun:
            return None
        earlier = self._grammar.noun_at(word_before(text, found.start()), 0)
        if not found["amount"]:
            is_choice = earlier and not noun.is_short and noun.written.lower() != noun.noun.one.lower()
            return None if is_choice else Said(f"{self._spoken.per} {noun.noun.one}", noun.end)
        said = self._with_noun(found["amount"], text, found.end())
        joint = self._spoken.over if earlier and earlier.noun == noun.noun else self._spoken.per
        return Said(f"{joint} {said.words}", said.end)

    def _with_noun(self, written: str, text: str, end: int, before: str = "") -> Said:
        grammar = self._grammar
        hyphened = text.startswith("-", end) and grammar.noun_at(text, end + 1)
        noun = hyphened or grammar.noun_at(text, end)
        form = grammar.inflection(noun.noun.gender if noun else grammar.gender_at(text, end), before)
        if noun and (hyphened or self._describes_a_dose(noun, text)):  # "A 500 mg tablet", "a 10-minute walk".
            noun = noun._replace(written=noun.noun.one if noun.is_short else noun.written, is_short=False)
        words = self._counted(written, noun, form, after_article=before in self._spoken.articles)
        return grammar.said(words, noun.end if noun else end)

    def _describes_a_dose(self, unit: NounAt, text: str) -> bool:
        if unit.noun not in self._spoken.units:
            return False
        following = self._grammar.noun_at(text, unit.end)
        return bool(self._spoken.english_notation and following and following.noun in self._spoken.doses)

    def _counted(self, written: str, noun: NounAt | None, form: Inflection, *, after_article: bool = False) -> str:
        spoken, numerals, value = self._spoken, self._numerals, self._value(written)
        is_one = self._grammar.is_singular(value) and (written == "1" or spoken.singular_below_two)
        one = nouns = ""
        if noun:
            one = noun.noun.one
            nouns = noun.written if not noun.is_short else one if is_one else noun.noun.many
        if not (parts := _PARTS.fullmatch(written)):
            return f"{numerals.say(written, form.cardinal)} {nouns}".strip()
        is_half, part = parts.group(2, 3) == ("1", "2"), self._part(int(parts[2]), int(parts[3]))
        if parts[1]:
            pattern = form.and_a_half if is_half else spoken.and_a_part
            if parts[1] == "1" and pattern.startswith(_NOUN_FIRST):
                nouns = one
            return pattern.format(whole=numerals.say(parts[1], form.cardinal), part=part, nouns=nouns).strip()
        if is_half:
            return (form.half_after_article if after_article else form.half).format(noun=one).strip()
        part = part.partition(" ")[2] if after_article and parts[2] == "1" else part
        return part if form == spoken.alone else spoken.part_of.format(part=part, noun=one).strip()

    def _part(self, count: int, of: int) -> str:
        form, spell = self._spoken.forms[self._spoken.parts_are], self._numerals.spell
        if of not in self._spoken.parts:
            return f"{spell(count)} {self._spoken.over} {spell(of)}"
        return f"{spell(count, form.cardinal)} {self._spoken.parts[of][count > 1]}"

    def _value(self, written: str) -> float:
        if parts := _PARTS.fullmatch(written):
            return int(parts[1] or 0) + int(parts[2]) / int(parts[3])
        return self._numerals.value(written)
