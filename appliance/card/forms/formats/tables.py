"""The rows under a header, from a CSV file or a workbook."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from appliance.card.files import MAX_FILE_BYTES
from appliance.card.problems import SlipError, quoted

Row = tuple[int, list[str]]
IsHeader = Callable[[list[str]], bool]

_TITLE_ROWS = 50
_MAX_COLUMNS = 150

csv.field_size_limit(MAX_FILE_BYTES)


@dataclass(frozen=True)
class Table:
    """Each row comes with its line, and none is empty. `above` is the row that touches the header from above."""

    line: int
    header: list[str]
    rows: Iterator[Row]
    name: str = ""
    above: Sequence[str] = ()


def text_table(text: str, is_header: IsHeader) -> Table | None:
    """The separator is the one that splits the header into the most columns. Under a lone heading, a comma is text."""
    tables = [table for mark in "\t,;|" if (table := table_in(_text_rows(text, mark), is_header))]
    return max(tables, key=lambda table: len(table.header), default=None)


def workbook_sheets(content: bytes) -> dict[str, list[Row]]:
    from openpyxl import load_workbook  # Slow to import, and most cards have no workbook.

    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size > MAX_FILE_BYTES:
            raise SlipError("it is over the limit of 5 MB once unzipped", "Remove other sheets and pictures")
        with warnings.catch_warnings(action="ignore"):
            sheets = {}
            for sheet in load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                cells = enumerate(sheet.iter_rows(max_col=_MAX_COLUMNS, values_only=True), 1)
                sheets[sheet.title] = [(line, [_cell(cell) for cell in row]) for line, row in cells if any(row)]
            return sheets
    except SlipError:
        raise
    except Exception as error:  # A damaged workbook fails with whatever the zip or XML reader raises.
        raise SlipError("it cannot be opened as a workbook", "Save it again as .xlsx, with no password") from error


def _cell(value: object) -> str:
    return "" if value is None else str(value).strip()


def _text_rows(text: str, separator: str) -> Iterator[Row]:
    mark = re.escape(separator)
    if '"' not in text:  # A word processor has curled the quotes round a cell.
        text = re.sub(rf"(?<![^\n{mark}])[“„]([^“”„\n]*+)[”“](?![^\n{mark}])", r'"\1"', text)
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line, last_line, is_open = 1, text.count("\n"), text.count('"') % 2
    for cells in reader:
        if is_open and line < reader.line_num >= last_line:
            raise SlipError(f"a quote is opened and never closed, near {quoted(cells[-1])}", "Close it", line)
        yield line, [cell.strip() for cell in cells]
        line = reader.line_num + 1


def table_in(rows: Iterable[Row], is_header: IsHeader, name: str = "") -> Table | None:
    filled = (row for row in rows if any(row[1]))
    last: Row = 0, []
    for line, cells in islice(filled, _TITLE_ROWS):
        if is_header(cells[:_MAX_COLUMNS]):
            return Table(line, cells, filled, name, last[1] if last[0] == line - 1 else ())
        last = line, cells
    return None
