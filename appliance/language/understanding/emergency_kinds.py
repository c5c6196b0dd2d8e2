"""What an emergency is, by the patient's words. A wrong kind is worse than none, so only plain wordings count."""

import re

from appliance.domain.emergency import EmergencyKind, gravest_kind
from appliance.language.packs.pack import Pack
from appliance.language.understanding.call_rules import CallRules
from appliance.language.understanding.slips import KeyWordMender
from appliance.language.words import clauses, spoken

_MOST_CHARACTERS, _MOST_READINGS = 600, 4


class KindFinder:
    def __init__(self, pack: Pack) -> None:
        self._pack, self._rules, self._slips = pack, CallRules(pack, ()), KeyWordMender(pack.calls.key_words)
        self._and_now = re.compile(f"({pack.calls.links.pattern}) {pack.words.now.pattern}")

    def find(self, text: str, known: str | None = None, *, wishes_to_die: bool = False) -> EmergencyKind | None:
        """What was `known` stands, unless these words deny it or tell of something graver.

        Someone in pain may wish to be dead, so that counts only where nothing else is known.
        """
        cues, readings = self._pack.emergencies, self._readings(text[:_MOST_CHARACTERS])
        said = [kind for kind in cues.said if any(self._is_said(kind, words) for words in readings)]
        whole = spoken(readings[0], self._pack)
        denied = [kind for kind, cue in cues.denied.items() if cue.search(whole)]
        found = gravest_kind(*(kind for kind in (known, *said) if kind not in denied))
        is_a_wish = wishes_to_die and cues.death.search(whole)
        return found or (EmergencyKind.SELF_HARM if is_a_wish else None)

    def _is_said(self, kind: EmergencyKind, words: str) -> bool:
        """A fall may have been at any time, and the "now" of "I fell last week, and now…" does not date it."""
        cue, is_event = self._pack.emergencies.said[kind], kind is EmergencyKind.FALL
        return self._rules.is_stated(self._and_now.sub(r"\1", words) if is_event else words, cue, past=is_event)

    def _readings(self, text: str) -> list[str]:
        """The whole, and what follows each denial's comma: "I can't move, my chest hurts" denies no pain."""
        parts = clauses(text, self._pack)
        starts = [0, *(place for place, part in enumerate(parts, 1) if self._pack.words.negation.search(part))]
        return [self._slips.mended(" ".join(parts[start:])) for start in starts[:_MOST_READINGS]]
