"""Whether some words say that all is well, on the subject that a question asks about.

Questions and replies are read alike. "Like a log" is well, so it is yes to "Did you sleep well?", which asks whether
all is well, and no to "Any trouble sleeping?". To a question on another subject it says nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile

from appliance.domain.reading import Found
from appliance.language.packs.pack import Pack
from appliance.language.packs.rules import HealthWords, Subject
from appliance.language.understanding.mentions import Mention, disowned_from, mentions_in, negation_of
from appliance.language.words import content, statements, without


@dataclass(frozen=True)
class Topic:
    question: str
    pack: Pack

    @cached_property
    def words(self) -> str:
        return " ".join(self._parts)

    @cached_property
    def _parts(self) -> list[str]:
        """Without what the asker says first of the last answer: "No, okay. Any allergies?"."""
        words, rules = self.pack.words, self.pack.yes_no
        idle = (rules.yes, rules.no, words.padding, words.hesitations, words.backchannel)
        parts = statements(self.question, self.pack)
        return list(dropwhile(lambda part: not without(part, *idle), parts)) or parts

    @cached_property
    def subjects(self) -> list[Subject]:
        known = self.pack.health.subjects.values()
        return [each for each in known if any(cue.search(self.words) for cue in (each.names, each.well, each.ill))]

    @cached_property
    def asks_if_well(self) -> bool | None:
        """False when it asks about a trouble, and None when it asks neither."""
        parts = self._parts
        found = self._mentions(parts)
        # "Trouble getting enough sleep" is a trouble, and "able to walk without pain" is not.
        troubles = [mention for mention in found if not mention.value and not negation_of(mention, parts, self.pack)]
        if troubles and found[0] is not troubles[0] and all(mention.direct for mention in troubles):
            return None  # "Is the pain under control?" and "Did you take something for the pain?" ask something else.
        if troubles:
            return None if troubles[0].direct and any(mention.value for mention in found) else False
        return True if found else None

    def verdict(self, parts: Sequence[str]) -> Found | None:
        """True for well."""
        doubtful = [self._is_doubtful(part) for part in parts]
        strays = [self._strays(part) for part in parts]
        negated = [bool(self.pack.words.negation.search(part)) for part in parts]
        ceased = [bool(self.pack.health.ceased.search(part)) for part in parts]
        found = []
        for mention in self._mentions(parts):
            index = mention.part
            # The "can't" of "I can't say" is no trouble.
            is_in_a_preamble = not mention.direct and mention.start < (disowned_from(parts, index, self.pack) or 0)
            if (mention.direct or not strays[index]) and not is_in_a_preamble:
                read = self._read(mention, parts, negated[index], ceased[index])
                found.append(replace(read, sure=False) if doubtful[index] else read)
        # "I fell, but I'm fine" is a fall, and "I fell last year, but not this week" is not settled here.
        troubles = [mention for mention in found if mention.direct and mention.sure and not mention.value]
        if troubles:
            own = {mention.part for mention in troubles}
            found = [mention for mention in found if mention.direct or mention.part in own]
        if not found:
            return None
        sure = [mention for mention in found if mention.sure]
        agreed = all(mention.value == sure[0].value or doubtful[mention.part] for mention in found) if sure else False
        return Found((sure or found)[0].value, agreed)

    def _mentions(self, parts: Sequence[str]) -> list[Mention]:
        sources: list[tuple[Subject | HealthWords, bool]] = [(subject, True) for subject in self.subjects]
        sources.append((self.pack.health, False))
        cues = [(cue, well, direct) for each, direct in sources for cue, well in ((each.well, True), (each.ill, False))]
        return mentions_in(parts, cues)

    def _read(self, mention: Mention, parts: Sequence[str], negated: bool, ceased: bool) -> Mention:
        pack, part = self.pack, parts[mention.part]
        well = bool(mention.value)
        if pack.words.negation.search(part[mention.start : mention.end]):  # "Not a wink" is its own negation.
            return mention
        negation = negation_of(mention, parts, pack)
        if ceased:  # "It won't stop hurting", or "the pain has gone", which may have been today.
            return replace(mention, value=well == negated, sure=negated and not well)
        if negation and not well and pack.health.unable.match(negation):  # "I can't move for the pain."
            return mention
        if negation:  # "Not very well" is ill, but "not much pain" is some.
            return replace(mention, value=not well, sure=well or not pack.words.degree.search(negation))
        feeling_only = not (well or mention.direct) and any(subject.event for subject in self.subjects)
        return replace(mention, sure=not negated and not feeling_only)

    def _is_doubtful(self, part: str) -> bool:
        words, places = self.pack.words, self.pack.health.places
        asked, said = ({place for place in places if place.search(text)} for text in (self.words, part))
        elsewhere = bool(asked and said and not asked & said)
        return (
            elsewhere or self.is_about_another_time(part) or bool(words.hedge.search(part) or words.not_so.search(part))
        )

    def is_about_another_time(self, part: str) -> bool:
        cue = self.pack.words.other_time
        return bool(cue.search(part)) and not cue.search(self.words)

    def is_about_before(self, part: str) -> bool:
        """ "It was nine yesterday", where the question is about now."""
        cue = self.pack.words.earlier
        return self.is_about_another_time(part) or (bool(cue.search(part)) and not cue.search(self.words))

    def is_denied_by(self, part: str) -> bool:
        """ "No allergies", to "Any allergies to medicines?": a denial in the question's own words, and no others."""
        pack = self.pack
        said = content(without(part, pack.yes_no.none_of, pack.words.negation, pack.words.padding), pack)
        doubted = pack.words.degree.search(part) or pack.words.negation.search(self.words) or self._is_doubtful(part)
        return bool(pack.yes_no.none_of.search(part) and said and said <= content(self.words, pack) and not doubted)

    def is_affirmed_by(self, part: str) -> bool:
        """ "I smoke at weekends" holds all that "Do you smoke?" asks."""
        asked = content(self.words, self.pack)
        ended = self.pack.health.ceased.search(part) or self.pack.yes_no.no_longer.search(part)
        return bool(asked) and asked <= content(part, self.pack) and not ended and not self._is_doubtful(part)

    def _strays(self, part: str) -> bool:
        """ "Terrible" is a verdict on sleep only when nothing else is named that could be terrible."""
        health = self.pack.health
        own = (cue for subject in self.subjects for cue in (subject.well, subject.ill, subject.names))
        rest = without(part, *own, health.well, health.ill, self.pack.words.negation)
        return bool(content(rest, self.pack) - content(self.words, self.pack))
