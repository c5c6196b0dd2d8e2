"""The language pack's words for each of the frame's directives, and for talk. These alone make a whole interview."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import time

from babel.dates import format_time
from babel.lists import format_list
from babel.numbers import format_decimal
from babel.units import format_unit

from appliance.domain.form import Kind, Question, Value
from appliance.domain.moves import Directive, Move
from appliance.domain.style import Style
from appliance.language.packs.pack import Pack
from appliance.language.words import plain

_SECONDS_IN = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}


class Phrasing:
    """Takes each key's phrases in turn. `used` says how many have gone; copy it to try a reply out."""

    def __init__(self, pack: Pack, patient_name: str, used: Counter[str], style: Style) -> None:
        self._phrases = pack.phrases | pack.talk.phrases | (pack.talk.plainer if style.clarity_level == 1 else {})
        self._pack = pack
        self.patient_name = patient_name
        self.used = used

    def phrase(self, key: str, **fields: object) -> str:
        phrases = self._phrases[key]
        self.used[key] += 1
        return phrases[(self.used[key] - 1) % len(phrases)].format_map(fields)

    def said_back(self, text: str) -> str:
        """The patient's words in the second person, where the language allows that by swapping words, or quoted."""
        if not (swaps := self._pack.talk.second_person):
            return f"“{as_sentence(text)}”"
        pattern = rf"(?<![\w'])({'|'.join(map(re.escape, swaps))})(?![\w'])"
        swapped = re.sub(
            pattern, lambda word: swaps[word[0].lower()], text.replace("’", "'"), flags=re.IGNORECASE | re.ASCII
        )
        return as_sentence(swapped[:1].upper() + swapped[1:])

    def words_for(self, directive: Directive, question: Question) -> str:
        match directive.move:
            case Move.INTRODUCE:
                hello = self.phrase("hello_name", name=self.patient_name) if self.patient_name else self.phrase("hello")
                return f"{hello} {self.phrase('introduce')}"
            case Move.LEAD_IN:
                return as_sentence(question.intro or "")
            case Move.ASK:
                return self._question(question)
            case Move.RECALL:
                return self.phrase("recall", question=as_sentence(question.text))
            case Move.FOLLOW_UP:
                return self.phrase(f"follow_up_{directive.gap}")
            case Move.EXPLAIN:
                return question.explain or self.phrase(f"explain_{question.type}")
            case Move.HINT:
                return self._hint(question)
            case Move.CORRECTED if directive.value is None:
                return self.phrase("corrected_open")
            case Move.READ_BACK if directive.qualified:
                return self.phrase("read_back_qualified", value=self.value(directive.value, question))
            case Move.CORRECTED | Move.READ_BACK:
                return self.phrase(directive.move, value=self.value(directive.value, question))
        return self.phrase(directive.move)

    def _question(self, question: Question) -> str:
        text = f" {plain(question.text, self._pack)} "
        if all(f" {plain(choice.label, self._pack)} " in text for choice in question.choices):
            return question.text
        key = "options_multi" if question.type is Kind.MULTI else "options"
        return f"{as_sentence(question.text)} {self.phrase(key, options=self._options(question))}"

    def _hint(self, question: Question) -> str:
        if question.type in (Kind.CHOICE, Kind.MULTI):
            return self.phrase(f"hint_{question.type}", options=self._options(question))
        if question.type is Kind.NUMBER and question.min is not None and question.max is not None:
            return self.phrase("hint_range", min=self._number(question.min), max=self._number(question.max))
        return self.phrase(f"hint_{question.type}")

    def _options(self, question: Question) -> str:
        labels = [choice.label for choice in question.choices]
        *others, last = [*labels, self._none(question)] if question.type is Kind.MULTI else labels
        return self.phrase("last_option", others=", ".join(others), last=last)

    def value(self, value: Value | None, question: Question) -> str:
        if question.type is Kind.YES_NO:
            return self.phrase("yes" if value else "no")
        if question.type is Kind.MULTI:
            return self.all_of([choice.label for choice in question.chosen(value)] or [self._none(question)])
        if question.type is Kind.TIME:
            return format_time(time.fromisoformat(str(value)), self.phrase("time_format"), locale=self._pack.code)
        if question.type is Kind.DURATION and isinstance(value, int | float):
            return self.duration(value)
        return question.label_of(value) or (self._number(value) if isinstance(value, int | float) else str(value))

    def _none(self, question: Question) -> str:
        return question.none_choice.label if question.none_choice else self.phrase("none_of_them")

    def _number(self, number: float) -> str:
        """With the language's own decimal mark: in German, "2.125" is over two thousand."""
        return format_decimal(number, locale=self._pack.code, decimal_quantization=False, group_separator=False)

    def duration(self, minutes: float) -> str:
        seconds, counts = round(minutes * 60), {}
        for unit, length in _SECONDS_IN.items():
            counts[unit], seconds = divmod(seconds, length)
        said = {unit: count for unit, count in counts.items() if count} or {"minute": 0}
        return self.all_of([format_unit(n, f"duration-{unit}", locale=self._pack.code) for unit, n in said.items()])

    def any_of(self, parts: Sequence[str]) -> str:
        return format_list(parts, "or", locale=self._pack.code)

    def all_of(self, parts: Sequence[str]) -> str:
        return format_list(parts, locale=self._pack.code)


def as_sentence(text: str) -> str:
    """Paper forms leave the full stop out, and the voice would run on into what follows."""
    return f"{text}." if text[-1:].isalnum() else text
