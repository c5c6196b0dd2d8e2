"""Places in a screen's text where software puts an earlier answer or a name. They must never be read aloud."""

import re
from collections.abc import Set

from appliance.card.forms.draft import Draft
from appliance.card.problems import SlipError

# REDCap's [field], [event][field:label] and [smart-variable]; the {{expression}} and ${name} of FHIR renderers.
_PIPE = re.compile(r"(?:\[[a-z][\w-]*+(?:\(\w++\))?(?::[^\[\]]*+)?\])+(?:\[\d++\])?|\{\{[^{}]*+\}\}|\$\{[^{}]*+\}")
# REDCap draws the field {other} at this place. It is asked in its own turn.
_EMBEDDED = re.compile(r"(?<![{$])\{[a-z]\w*+(?::icons)?\}")
_MARK = "\ue001"
# A name by which the patient is addressed: "[name], how…" or "…today, [name]?"
_ADDRESS = re.compile(rf"^{_MARK}(?: {_MARK})?, ?|,(?: {_MARK}){{1,2}}(?= ?[,.?!]|$)")
_NAME = re.compile(r"name|nom|given", re.IGNORECASE)
_LONGEST_UNIT = 3


class Piping:
    """`fields` are the names that the form's own questions have."""

    def __init__(self, draft: Draft, fields: Set[str] = frozenset()) -> None:
        self._draft, self._fields = draft, fields

    def whole(self, text: str) -> str:
        """For a question or a choice, which must keep its meaning. Only a name of address can be done without."""
        text = " ".join(_EMBEDDED.sub("", text).split())
        pipes = [match for match in _PIPE.finditer(text) if self._is_pipe(match)]
        if not pipes:
            return text
        marked = _PIPE.sub(lambda match: _MARK if _NAME.search(match[0]) else match[0], text)
        spoken = _ADDRESS.sub("", marked)
        if _MARK in spoken or any(map(self._is_pipe, _PIPE.finditer(spoken))):
            raise SlipError(f"it takes words from {pipes[0][0][:60]}", "Write those words out")
        return spoken[:1].upper() + spoken[1:]

    def sentences(self, text: str, line: int | None) -> str:
        """For a heading or a note, which can do without a sentence."""
        kept = []
        for sentence in re.split(r"(?<=[.?!])\s+", text):
            try:
                kept.append(self.whole(sentence))
            except SlipError as slip:
                self._draft.warn(line, f"a sentence of a heading or a note is not read, as {slip.cause}", slip.cure)
        return " ".join(filter(None, kept))

    def _is_pipe(self, match: re.Match[str]) -> bool:
        """Not a unit, as in "Weight [kg]", nor a remark at the end, such as "[optional]"."""
        word = match[0][1:-1]
        if word in self._fields or not word.isalpha():
            return True
        return len(word) > _LONGEST_UNIT and match.end() < len(match.string)
