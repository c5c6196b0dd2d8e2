"""An XLSForm's columns, and the texts in them."""

import re
from collections.abc import Iterator, Mapping
from typing import TypeAlias

from babel import Locale

from appliance.card.forms.formats.screens import plain_text, without_markdown
from appliance.card.forms.formats.sheet import is_sheet_header
from appliance.card.forms.formats.tables import Row
from appliance.card.spelling import folded

Cells: TypeAlias = dict[str, str]

_ALIASES = {
    "relevance": "relevant",
    "calculate": "calculation",
    "readonly": "read_only",
    "value": "name",
    "caption": "label",
}


def is_xlsform_header(cells: list[str]) -> bool:
    columns = {_column(cell).partition(":")[0] for cell in cells}
    return columns >= {"type", "name", "label"} and not is_sheet_header(cells)


def _column(heading: str) -> str:
    name, _, language = re.sub(r"^bind:+", "", heading.strip().lower()).partition(":")
    name = re.sub(r"\s+", "_", name.strip())
    return _ALIASES.get(name, name) + (f":{language.strip(': ')}" if language else "")


def records(header: list[str], rows: Iterator[Row]) -> Iterator[tuple[int, Cells]]:
    columns = list(map(_column, header))
    return ((line, {key: cell for key, cell in zip(columns, cells, strict=False) if cell}) for line, cells in rows)


def sheet(sheets: Mapping[str, list[Row]], name: str) -> list[Cells]:
    rows = next((rows for title, rows in sheets.items() if folded(title) == name), None)
    return [cells for _, cells in records(rows[0][1], iter(rows[1:]))] if rows else []


class Texts:
    """Picks among columns such as "label", "label::French (fr)" and "label::Deutsch"."""

    def __init__(self, language: str, default: str) -> None:
        self.untranslated: list[str] = []
        names = (Locale(language).get_display_name(spoken) for spoken in ("en", "fr", "de", "it"))
        self._names, self._default = {language, *map(folded, names)}, default.lower()

    def of(self, cells: Cells, column: str) -> str:
        versions = {key.partition(":")[2]: text for key, text in cells.items() if key.partition(":")[0] == column}
        language = next(filter(self._is_the_patients, versions), None)
        if language is None:
            language = next((each for each in ("", self._default, *versions) if each in versions), "")
            if language and column == "label":
                self.untranslated.append(versions[language])
        text = versions.get(language, "")
        # An underscore in a field's name is no emphasis.
        parts = re.split(r"(\$\{[^{}]*\})", plain_text(text))
        spoken = "".join(part if part.startswith("${") else without_markdown(part) for part in parts)
        return "" if text == "NO_LABEL" else spoken.strip()

    def _is_the_patients(self, language: str) -> bool:
        return any(folded(re.split(r"[-_]", part)[0]) in self._names for part in re.split(r"[()]", language))
