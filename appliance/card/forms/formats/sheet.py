"""A sheet with a Question column, and a question or a score a row."""

import re
from typing import Any

from appliance.card.forms.draft import Draft, Entry
from appliance.card.forms.formats.tables import Row, Table
from appliance.card.problems import SlipError, quoted
from appliance.card.spelling import WORDS, folded, meaning, suggestion

NO_QUESTIONS, HEAD_THEM = 'it has no column headed "Question"', 'Put the heading "Question" above the questions'
# A number, a field's name, or a code such as Q12.
_NO_QUESTION = re.compile(r"[\W\d]*|\w*_\w*|[^\W\d]{1,4}\W?\d+\w?\W?")


def is_sheet_header(cells: list[str]) -> bool:
    return any(meaning("columns", cell) == "text" for cell in cells)


def read_sheet(table: Table, draft: Draft) -> None:
    rows = list(table.rows)
    _refuse_other_kind(table, rows)
    keys = _keys(table, draft)
    for index, (line, cells) in enumerate(rows):
        if len(list(filter(None, table.header))) == 1 and is_sheet_header(cells) and sum(map(bool, cells)) > 1:
            # What looked like the header was a title, such as "Questions".
            return read_sheet(Table(line, cells, iter(rows[index + 1 :])), draft)
        if cells == table.header:
            continue
        if stray := next((cell for cell in cells[len(keys) :] if cell), None):
            raise SlipError(
                f"the row has more cells than the header, from {quoted(stray)}",
                "Put quotes round a text that holds the separator, or add the column's heading",
                line,
            )
        fields: dict[str, Any] = {key: cell for key, cell in zip(keys, cells, strict=False) if key and cell}
        if meaning("types", fields.get("type")) == "score":
            names = {"text": "name", "choices": "bands"}
            draft.add_score(Entry({names.get(key, key): cell for key, cell in fields.items() if key != "type"}, line))
        elif fields.keys() - {"id"}:
            draft.ask(Entry(fields, line))
    return None


def _refuse_other_kind(table: Table, rows: list[Row]) -> None:
    """Many tables have a cell that says "text" or "question", and hold nothing to ask."""
    meanings = [meaning("columns", heading) for heading in table.header]
    column = meanings.index("text")
    heading, known = table.header[column], len(list(filter(None, meanings)))
    unknown = len(list(filter(None, table.header))) - known
    is_a_row = heading.islower() and known == 1 and unknown and sum(map(bool, table.above)) > unknown
    if is_a_row or (folded(heading) == "text" and unknown > known):
        raise SlipError(NO_QUESTIONS, HEAD_THEM, table.line)
    texts = [cells[column] for _, cells in rows if any(cells[column : column + 1]) and cells != table.header]
    names = [
        text for text in texts if _NO_QUESTION.fullmatch(text[:200]) or (text.islower() and meaning("types", text))
    ]
    if len(names) > len(texts) / 2 and not any(is_sheet_header(cells) for _, cells in rows[:1]):
        cause = f"its column {quoted(heading)} holds names or numbers such as {quoted(names[0])}, and not questions"
        raise SlipError(cause, HEAD_THEM, table.line)


def _keys(table: Table, draft: Draft) -> list[str | None]:
    keys: list[str | None] = []
    for heading in table.header:
        key = meaning("columns", heading)
        if key and key != "notes" and key in keys:
            raise SlipError(f"two columns mean the same as {quoted(heading)}", "Remove or rename one", table.line)
        if not key and folded(heading) and len(draft.problems) < 20:
            known = [words[0].capitalize() for words in WORDS["columns"].values()]
            draft.warn(table.line, f"the column {quoted(heading)} does nothing", suggestion(heading.title(), known))
        keys.append(None if key == "notes" else key)
    return keys
