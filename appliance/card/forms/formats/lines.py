"""A text file with a question a line."""

import re
from typing import Any

from appliance.card.forms.brackets import with_answers_in_parentheses
from appliance.card.forms.draft import Draft, Entry
from appliance.card.forms.questions import unnumbered


def read_lines(text: str, draft: Draft) -> None:
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if _has_words(line)]
    if _has_title(lines):
        number, title = lines.pop(0)
        draft.meta["name"] = title
    for number, line in lines:
        draft.ask(Entry(_question(line), number))


def _has_words(line: str) -> bool:
    return bool(re.search(r"\w", line.replace("_", ""))) and not line.lstrip().startswith("#")


def _has_title(lines: list[tuple[int, str]]) -> bool:
    """A first line that is no sentence, above a numbered list, or set apart from lines that all are sentences."""
    if len(lines) < 2 or _is_sentence(lines[0][1]) or unnumbered(lines[0][1]) != lines[0][1]:
        return False
    rest = [line for _, line in lines[1:]]
    is_apart = lines[1][0] > lines[0][0] + 1
    return all(unnumbered(line) != line for line in rest) or (is_apart and all(map(_is_sentence, rest)))


def _is_sentence(line: str) -> bool:
    return line.rstrip("\"”'’) ").endswith(("?", ".", "!", "]")) or bool(re.search(r"\?\s*[(\[]", line))


def _question(line: str) -> Any:
    """Square brackets are read later, as in any of our formats. In plain text, people use round ones too."""
    return with_answers_in_parentheses(line) or line
