"""A sheet with a Question column, and a question or a score a row."""

from typing import Any

from appliance.card.forms.draft import Draft, Entry
from appliance.card.forms.formats.tables import Table
from appliance.card.problems import SlipError, quoted
from appliance.card.spelling import WORDS, folded, meaning, suggestion


def is_sheet_header(cells: list[str]) -> bool:
    return any(meaning("columns", cell) == "text" for cell in cells)


def read_sheet(table: Table, draft: Draft) -> None:
    keys = _keys(table, draft)
    for line, cells in table.rows:
        if len(list(filter(None, table.header))) == 1 and is_sheet_header(cells) and sum(map(bool, cells)) > 1:
            # What looked like the header was a title, such as "Questions".
            return read_sheet(Table(line, cells, table.rows), draft)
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
