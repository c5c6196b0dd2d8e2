"""What forms made for a screen have in common: markup, and headings that lead into a run of questions."""

import html
import re
from typing import Any

from appliance.card.forms.draft import Draft
from appliance.card.problems import quoted


def plain_text(markup: str) -> str:
    shown = re.sub(
        r"<(style|script)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)", "", markup, flags=re.IGNORECASE | re.DOTALL
    )
    spaced = re.sub(r"</?(?:br|p|div|li|tr|td|th|h\d)\b[^<>]*+>", " ", shown, flags=re.IGNORECASE)
    return " ".join(html.unescape(re.sub(r"</?[A-Za-z][^<>]*+>", "", spaced)).split())


def without_markdown(text: str) -> str:
    return re.sub(r"[*_`]+|(?m:^#+(?!\d)|^>+ (?!\d))|\]\([^()]*+\)|!?\[(?=[^\[\]]*+\]\()", "", text)


class Headings:
    """A heading is read before the next question, and stands over those after it that offer the same choices."""

    def __init__(self) -> None:
        self.waiting: list[str] = []
        self._intro: str | None = None
        self._choices: Any = None

    def add(self, text: str) -> None:
        if text:
            self.waiting.append(text)

    def take_last(self) -> str:
        return self.waiting.pop() if self.waiting else ""

    def close(self, heading: str) -> None:
        """At the end of a group. Its heading is dropped if nothing in it could be asked."""
        self._intro = None
        if self.waiting[-1:] == [heading]:
            self.waiting.pop()

    def finish(self, draft: Draft) -> None:
        if self.waiting:
            draft.warn(None, f"the closing text {quoted(self.waiting[0])} is not read", "Move it above a question")

    def over(self, choices: Any) -> str | None:
        if self.waiting:
            *first, last = self.waiting
            self._intro = " ".join([*(f"{text}." if text[-1].isalnum() else text for text in first), last])
        elif not choices or choices != self._choices:
            self._intro = None
        self.waiting, self._choices = [], choices
        return self._intro
