"""Off time, dyskinesia and freezing by the hours since the last dose, as shares of the times heard."""

from collections.abc import Sequence

from appliance.domain.timeline import EntryKind
from appliance.records.off_time import LAST_HOUR, ByHours
from appliance.records.reports.paper import ACCENT, GREY, INK, RULE, WARNING, Colour, Paper

_ROWS = {EntryKind.OFF: 15.0, EntryKind.DYSKINESIA: 7.5, EntryKind.FREEZING: 7.5}  # With their heights.
_NAMES, _GAP, _TITLE, _NUMBER, _AXIS = 27, 6, 3, 3.4, 5
HEIGHT = _TITLE + sum(_ROWS.values()) + _AXIS
_FEWEST_HEARD = 10  # One in one is no tall bar.
_FEWEST_HOURS, _LEAST_TOP = 4, 0.5


def draw_hours(paper: Paper, parts: Sequence[ByHours], titles: Sequence[str], findings: Sequence[ByHours]) -> None:
    """The parts stand side by side, on one scale. The hours of a rise are in the warning colour."""
    top, width = paper.y, (paper.epw - _NAMES - _GAP * (len(parts) - 1)) / len(parts)
    hours = range(max(_FEWEST_HOURS, *(hour + 1 for hour in range(LAST_HOUR + 1) for p in parts if p.count([hour]))))
    column, y = width / len(hours), top + _TITLE * any(titles)
    lefts = [paper.l_margin + _NAMES + place * (width + _GAP) for place in range(len(parts))]
    for state, height in _ROWS.items():
        y += height
        scale = (height - _NUMBER) / max(_LEAST_TOP, *(_share(part, hour, state) for part in parts for hour in hours))
        _write(paper, paper.l_margin + 1, y - 0.8, paper.labels[f"mark_{state}"])
        for left, part in zip(lefts, parts, strict=True):
            paper.set_draw_color(*RULE)
            paper.line(left, y, left + width, y)
            finding = part if part in findings else findings[0]
            is_found = state is EntryKind.OFF and finding.is_late
            for hour in (hour for hour in hours if part.count([hour])):
                colour = WARNING if is_found and finding.from_hour <= hour < LAST_HOUR else ACCENT
                box = left + (hour + 0.15) * column, y, column * 0.7, scale * _share(part, hour, state)
                _draw_bar(paper, box, part.count([hour], state), part.count([hour]), colour)
    _write(paper, paper.l_margin + 1, y + 3.4, paper.labels["hours_since"])
    for left, title in zip(lefts, titles, strict=True):
        _write(paper, left, top + 2.4, title)
        for hour in hours:
            paper.centred(
                left + (hour + 0.5) * column, y + 3.4, f"{hour}–{hour + 1}" if hour < LAST_HOUR else f"{hour}+"
            )
    paper.set_y(y + _AXIS)


def _share(part: ByHours, hour: int, state: EntryKind) -> float:
    return part.count([hour], state) / max(part.count([hour]), _FEWEST_HEARD)


def _draw_bar(paper: Paper, box: tuple[float, float, float, float], count: int, heard: int, colour: Colour) -> None:
    left, bottom, width, height = box
    if count:
        with paper.local_context(fill_color=colour, draw_color=colour, line_width=0.15):
            paper.rect(left, bottom - height, width, height, "D" if heard < _FEWEST_HEARD else "F")
    paper.style(6.5, colour if count else GREY, bold=colour == WARNING)
    paper.centred(left + width / 2, bottom - height - 0.6, f"{count}/{heard}")


def _write(paper: Paper, x: float, y: float, text: str) -> None:
    paper.style(7, INK, bold=True)
    paper.text(x, y, text)
