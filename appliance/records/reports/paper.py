"""What our PDFs share: fonts for anyone's name, the footer, headings and tables."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from fpdf import FPDF, FontFace
from fpdf.fonts import TTFFont

from appliance.domain.errors import BedsideError
from appliance.records.reports.document import Part
from appliance.records.reports.report_text import DOUBT_MARK, TRANSCRIBED_MARK, ReportText, shortened, whole_sentences

Colour: TypeAlias = tuple[int, int, int]

INK, GREY, ACCENT, WARNING, RULE = (25, 30, 36), (100, 108, 116), (22, 78, 110), (160, 45, 20), (205, 211, 217)
BLUSH, PALE = (252, 238, 233), (130, 172, 196)
INDENT = 23

_FONTS = Path("/usr/share/fonts/truetype")
# The scripts of South and South-East Asia and of Ethiopia; then Chinese, Japanese and Korean.
_FALLBACKS = ("freefont/FreeSerif.ttf", "wqy/wqy-microhei.ttc")
_PAGES = "\ue000\ue000"  # fpdf2's own stand-in for the count, "{nb}", could be in someone's words.
# A row must fit on one page.
_CELL_CHARACTERS, _MOST_CELL_CHARACTERS, _CELL_LINES = 450, 700, 8


class Cell(NamedTuple):
    text: str
    colour: Colour = INK
    bold: bool = False
    span: int = 1
    fill: Colour | None = None


class Paper(FPDF):
    """`quotes` are any that it prints beside those in the `reports`."""

    def __init__(self, reports: Sequence[Part], patient: Part | None = None, quotes: Sequence[Part] = ()) -> None:
        super().__init__(format="A4")
        patient = patient or reports[-1]["patient"]
        self.patient = f"{patient['name']} ({patient['id']})" if patient["name"] else patient["id"]
        self.words = ReportText(patient["language"])
        self.labels, self.identity = self.words.labels, self.words.identity(patient)
        turns = [turn for report in reports for question in report["questions"] for turn in question["turns"]]
        turns += quotes
        self.transcribed = any(turn["transcribed"] for turn in turns)
        self._has_doubts = not all(turn["sure"] for turn in turns)
        printed: list[Part] = [patient, *quotes, *(report | {"traces": []} for report in reports)]
        self._load_fonts(set(json.dumps(printed, ensure_ascii=False)))
        self.set_margins(18, 15)
        self.set_auto_page_break(True, 20)
        self.set_lang(patient["language"])
        self.alias_nb_pages(_PAGES)
        self.add_page()

    def _load_fonts(self, characters: set[str]) -> None:
        if not (_FONTS / "dejavu/DejaVuSans.ttf").exists():
            raise BedsideError(
                "The PDF's font is missing", "Run `apt install fonts-dejavu-core`, then `bedside export`"
            )
        self.add_font("sans", "", _FONTS / "dejavu/DejaVuSans.ttf")
        self.add_font("sans", "B", _FONTS / "dejavu/DejaVuSans-Bold.ttf")
        regular, bold = self._covered("sans"), self._covered("sansB")
        self._printable = regular & bold | set("\n" + _PAGES)
        fallbacks: list[str] = []
        for file in _FALLBACKS:
            if characters - self._printable and (_FONTS / file).exists():
                fallbacks.append(name := f"fallback{len(fallbacks)}")
                self.add_font(name, "", _FONTS / file)
                self._printable |= self._covered(name)
        self.set_fallback_fonts(fallbacks, exact_match=False)
        # Shaping joins letters and sets them right to left. It is slow, so it waits for a script that needs it.
        if any(unicodedata.category(character) in ("Lo", "Mn", "Mc") for character in characters):
            self.set_text_shaping(True, direction="ltr")

    def _covered(self, name: str) -> set[str]:
        font = self.fonts[name]
        return set(map(chr, font.cmap)) if isinstance(font, TTFFont) else set()

    def normalize_text(self, text: str) -> str:
        """A character that no font has is printed as its number, not dropped."""
        return "".join(
            character if character in self._printable else " " if character.isspace() else f"[U+{ord(character):04X}]"
            for character in text
        )

    def footer(self) -> None:
        self.set_y(-14)
        self.style(7.5, GREY)
        note = f"{TRANSCRIBED_MARK} {self.labels['transcribed']}" if self.transcribed else self.labels["typed"]
        self.cell(self.epw - 30, 4, f"{shortened(self.patient, 40)} · {note}")
        self.cell(30, 4, self.labels["page"].format(page=self.page_no(), pages=_PAGES), align="R")
        if self._has_doubts:
            self.ln()
            self.cell(self.epw, 4, f"{DOUBT_MARK} {self.labels['doubtful_note']}")

    def heading(self, title: str, note: str) -> None:
        self.set_title(title)
        self.paragraph(shortened(title, 150), 16, ACCENT, bold=True)
        self.paragraph(shortened(note, 300), 8.5, GREY)
        self.ln(2)
        self.labelled(self.labels["patient"], " · ".join([self.patient, *self.identity]), bold=True)

    def section(self, title: str, room: float = 30, *, compact: bool = False) -> None:
        self.ln(2 if compact else 4.5)
        self.keep_together(room)
        self.paragraph(title, 10 if compact else 11.5, ACCENT, bold=True)
        self.ln(0 if compact else 0.5)

    def keep_together(self, height: float) -> None:
        if self.will_page_break(height):
            self.add_page()

    def rows(
        self,
        widths: Sequence[int],
        rows: Iterable[Sequence[Cell]],
        head: Sequence[str] = (),
        fill: Colour | None = None,
        *,
        compact: bool = False,
    ) -> None:
        """The cells of a `compact` table have been cut to size by the caller."""
        self.style(8 if compact else 8.5)
        self.set_draw_color(*RULE)
        with self.table(
            col_widths=tuple(widths),
            borders_layout="HORIZONTAL_LINES",
            text_align="LEFT",
            v_align="TOP",
            line_height=3.6 if compact else 4.2,
            padding=(0.5, 2, 0.5, 1) if compact else (1.1, 2, 1.1, 1),
            first_row_as_headings=bool(head),
            headings_style=FontFace(color=GREY),
        ) as table:
            if head:
                table.row(head)
            for cells in rows:
                row = table.row()
                for cell in cells:
                    *lines, rest = cell.text.split("\n", _CELL_LINES)
                    text = "\n".join([*lines, rest.replace("\n", " ")])
                    text = (
                        text if compact else shortened(whole_sentences(text, _CELL_CHARACTERS), _MOST_CELL_CHARACTERS)
                    )
                    face = FontFace(
                        emphasis="BOLD" if cell.bold else None, color=cell.colour, fill_color=cell.fill or fill
                    )
                    row.cell(text, style=face, colspan=cell.span)

    def labelled(self, label: str, text: str, colour: Colour = INK, *, bold: bool = False, inset: float = 0) -> None:
        self.style(8.5, GREY)
        self.set_x(self.l_margin + inset)
        self.cell(INDENT, 4.7, label)
        self.paragraph(text, 9, colour, bold=bold)

    def paragraph(self, text: str, size: float, colour: Colour = INK, *, bold: bool = False) -> None:
        self.style(size, colour, bold=bold)
        self.multi_cell(0, size * 0.52, text, align="L", new_x="LMARGIN", new_y="NEXT")

    def centred(self, x: float, y: float, text: str) -> None:
        self.text(x - self.get_string_width(text) / 2, y, text)

    def fitted(self, text: str, width: float, size: float) -> str:
        """Cut to one line. It leaves the font at that size."""
        self.set_font("sans", "", size)
        text = shortened(text, 40)
        while self.get_string_width(text) > width:
            text = f"{text[:-2]}…"
        return text

    def style(self, size: float, colour: Colour = INK, *, bold: bool = False) -> None:
        self.set_font("sans", "B" if bold else "", size)
        self.set_text_color(*colour)
