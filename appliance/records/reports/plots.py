"""One trend, drawn in a box on the page."""

from collections.abc import Set
from datetime import datetime, timedelta
from itertools import pairwise

from appliance.domain.form import Kind
from appliance.records.reports.paper import ACCENT, GREY, INK, RULE, WARNING, Paper
from appliance.records.reports.report_text import shortened
from appliance.records.reports.trends import Trend

WIDTH, HEIGHT = 84, 43

_TITLE, _AXIS, _DATES = 10.5, 23, 8
_MAX_LEVELS = 7
_MAX_DATES = 5
_CROWDED = 40


def draw_plot(paper: Paper, trend: Trend, left: float, days: tuple[datetime, datetime], flagged: Set[datetime]) -> None:
    """From the current height, which it leaves as it was. Every plot spans the same `days`, so they line up."""
    top = paper.y
    title = f"{paper.labels['how_many']}: {trend.title}" if trend.type is Kind.MULTI else trend.title
    paper.set_x(left)
    paper.style(8, INK, bold=trend.is_score)
    paper.multi_cell(WIDTH, 3.7, shortened(title, 88), align="L")
    x0, x1, y0, y1 = left + _AXIS, left + WIDTH - 3, top + HEIGHT - _DATES, top + _TITLE
    low, high = (trend.min, trend.max) if trend.min < trend.max else (trend.min - 1, trend.max + 1)

    def across(moment: datetime) -> float:
        return x0 + (x1 - x0) * ((moment - days[0]) / (days[1] - days[0]))

    def up(number: float) -> float:
        return y0 + (y1 - y0) * (number - low) / (high - low)

    paper.style(6.5, GREY)
    paper.set_draw_color(*RULE)
    for level, name in _levels(trend, low, high):
        paper.line(x0, up(level), x1, up(level))
        paper.set_xy(left, up(level) - 1.5)
        paper.cell(_AXIS, 3, paper.fitted(name, _AXIS - 2, 6.5), align="R")
    count = round((days[1] - days[0]) / timedelta(days=1))
    for day in range(0, count, -(-count // _MAX_DATES)):
        noon = days[0] + timedelta(days=day, hours=12)
        paper.line(across(noon), y0, across(noon), y0 + 1.2)
        paper.set_xy(across(noon) - 8, y0 + 1.4)
        paper.cell(16, 3, paper.words.day(noon, short=True), align="C")

    spots = [(across(point.at), up(point.number), point.at in flagged) for point in trend.points]
    with paper.local_context(draw_color=ACCENT, line_width=0.25):
        for (xa, ya, _), (xb, yb, _) in pairwise(spots):
            paper.line(xa, ya, xb, yb)
    for x, y, is_flagged in spots:
        with paper.local_context(fill_color=WARNING if is_flagged else ACCENT):
            if is_flagged:  # A shape of its own, for a black and white printer.
                paper.polygon([(x - 1.1, y), (x, y - 1.1), (x + 1.1, y), (x, y + 1.1)], style="F")
            else:
                paper.circle(x, y, 0.35 if len(spots) > _CROWDED else 0.6, style="F")
    paper.set_y(top)


def _levels(trend: Trend, low: float, high: float) -> list[tuple[float, str]]:
    """A choice's labels, or where a score's bands begin, or else the ends and the middle; never too close to read."""
    starts = [(max(low, low if band.min is None else band.min), band.label) for band in trend.bands]
    named = trend.steps or sorted((start, f"{start:g} {label}") for start, label in starts if start <= high)
    levels: list[tuple[float, str]] = []
    for level, name in (*named, *((n, f"{n:g}") for n in ((high,) if named else (low, (low + high) / 2, high)))):
        if not levels or (level - levels[-1][0]) * (_MAX_LEVELS + 1) >= high - low:
            levels.append((level, name))
    return levels
