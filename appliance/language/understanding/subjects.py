"""What a question is about, and how well some words name that."""

import re
from dataclasses import dataclass
from functools import cached_property

from appliance.domain.form import Question
from appliance.language.packs.pack import Pack
from appliance.language.understanding.amounts import NUMBER
from appliance.language.understanding.labels import shares_a_word
from appliance.language.understanding.numerals import in_digits
from appliance.language.understanding.verdicts import Topic
from appliance.language.words import content, plain, stems, without


@dataclass(frozen=True)
class Subject:
    """It is named by the question's own words, or by the pack's other words for the same things."""

    question: Question
    pack: Pack

    @cached_property
    def _cues(self) -> list[re.Pattern[str]]:
        return [cue for each in Topic(self.question.text, self.pack).subjects for cue in (each.names, each.ill)]

    @cached_property
    def _words(self) -> str:
        """Without those that any answer may hold, such as "ten", "worse" and "trouble"."""
        pack, words = self.pack, " ".join(in_digits(self.question.text, self.pack))
        steps = (cue for scale in pack.choices.scales.values() for cue in scale.values())
        rest = without(words, NUMBER, *steps, pack.health.well, pack.health.ill, pack.words.negation)
        return without(rest, pack.rates.times, pack.numbers.how_many, pack.routes.answer_words)

    @cached_property
    def _stems(self) -> set[str]:
        labels = " ".join(plain(choice.label, self.pack) for choice in self.question.choices)
        return content(self._words, self.pack) - content(labels, self.pack)

    @property
    def is_unnamed(self) -> bool:
        return not (self._stems or self._cues)

    def places_in(self, words: str) -> set[int]:
        """The place of each word that names it."""
        places = {words.count(" ", 0, match.start()) for cue in self._cues for match in cue.finditer(words)}
        own = (place for place, word in enumerate(words.split()) if shares_a_word(stems(word, self.pack), self._stems))
        return places | set(own)

    def is_all_in(self, words: str) -> bool:
        """ "Pain" is not all of "chest pain"."""
        said = [cue for cue in self._cues if cue.search(words)]
        left = content(without(self._words, *said), self.pack) & self._stems
        return all(shares_a_word({stem}, stems(words, self.pack)) for stem in left)

    def rank(self, words: str) -> tuple[int, bool]:
        """How many of the words name it, and whether they name all of it."""
        named = len({words.split()[place] for place in self.places_in(words)})
        return named, bool(named) and self.is_all_in(words)

    def others_in(self, words: str) -> str:
        """The words that are not the question's own."""
        own = stems(
            plain(" ".join([self.question.text, *(c.label for c in self.question.choices)]), self.pack), self.pack
        )
        return " ".join(word for word in without(words, *self._cues).split() if not stems(word, self.pack) <= own)
