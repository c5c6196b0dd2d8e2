"""The summary's charts that have a mark for each day: yes and no as a strip, and the diary by time of day."""

from collections.abc import Sequence
from datetime import date, timedelta

from appliance.domain.concern import Concern
from appliance.domain.timeline import Entry, EntryKind
from appliance.records.reports.paper import ACCENT, GREY, INK, RULE, WARNING, Colour, Paper
from appliance.records.reports.report_text import shortened
from appliance.records.reports.trends import Trend

DIARY_HEIGHT = 66

_AXIS = 11
_MOST_DATES = 8


def draw_strip(paper: Paper, trend: Trend, first: date, last: date) -> None:
    """A day with any yes shows yes."""
    width, answers = paper.epw / ((last - first).days + 1), dict[date, bool]()
    for point in trend.points:
        day = point.at.astimezone().date()
        answers[day] = answers.get(day, False) or bool(point.number)
    paper.keep_together(16)
    paper.paragraph(shortened(trend.title, 130), 8, INK)
    with paper.local_context(draw_color=GREY, fill_color=ACCENT, line_width=0.15):
        for day, is_yes in answers.items():
            paper.rect(paper.l_margin + (day - first).days * width, paper.y, width * 0.8, 3, "DF" if is_yes else "D")
    paper.ln(4.5)


def draw_dates(paper: Paper, first: date, last: date, inset: float = 0) -> None:
    count, top = (last - first).days + 1, paper.y
    paper.style(6.5, GREY)
    for day in range(0, count, -(-count // _MOST_DATES)):
        paper.text(paper.l_margin + inset + (paper.epw - inset) * day / count, top + 2, _day(paper, first, day))
    paper.ln(4)


def diary_mark(entry: Entry) -> tuple[str, Colour] | None:
    """Each has a shape of its own, for a black and white printer."""
    if entry.kind is EntryKind.MEDICINE:
        return ("●", ACCENT) if entry.state == "done" else ("○", WARNING)
    if (entry.kind, entry.about) in ((EntryKind.CONCERN, Concern.FALL), (EntryKind.CALL, "help")):
        return "✕", WARNING
    return {EntryKind.DOSE: ("●", ACCENT), EntryKind.OFF: ("▼", INK), EntryKind.ON: ("△", INK)}.get(entry.kind)


def draw_diary(paper: Paper, entries: Sequence[Entry], first: date, last: date) -> None:
    """Days run across, and the hours down."""
    top, left, height = paper.y + 2, paper.l_margin + _AXIS, DIARY_HEIGHT - 8
    width = (paper.epw - _AXIS) / ((last - first).days + 1)
    paper.style(6.5, GREY)
    paper.set_draw_color(*RULE)
    for hour in range(0, 25, 4):
        paper.line(left, top + height * hour / 24, paper.w - paper.r_margin, top + height * hour / 24)
        paper.text(paper.l_margin, top + height * hour / 24 + 0.8, f"{hour:02}:00")
    for entry in entries:
        if mark := diary_mark(entry):
            paper.style(min(7, max(3.5, 2.6 * width)), mark[1])
            across = left + ((entry.at.date() - first).days + 0.5) * width - paper.get_string_width(mark[0]) / 2
            paper.text(across, top + height * (entry.at.hour + entry.at.minute / 60) / 24 + 0.7, mark[0])
    paper.set_y(top + height + 1)
    draw_dates(paper, first, last, _AXIS)


def _day(paper: Paper, first: date, days_on: int) -> str:
    return paper.words.day(first + timedelta(days_on), short=True)
