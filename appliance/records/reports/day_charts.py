"""Yes and no as a strip with a mark for each day, and the dates under any such chart."""

from datetime import date, timedelta

from appliance.records.reports.paper import ACCENT, GREY, INK, Paper
from appliance.records.reports.report_text import shortened
from appliance.records.reports.trends import Trend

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


def _day(paper: Paper, first: date, days_on: int) -> str:
    return paper.words.day(first + timedelta(days_on), short=True)
