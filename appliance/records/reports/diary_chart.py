"""The diary: days run across, and the hours down. Each mark stands at its event's time, and covers no other."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from appliance.domain.alert import AlertKind
from appliance.domain.medicine import DoseState
from appliance.domain.timeline import MOTOR_STATES, EntryKind
from appliance.records.off_time import is_levodopa
from appliance.records.period import Period
from appliance.records.reports.day_charts import draw_dates
from appliance.records.reports.paper import ACCENT, GREY, INK, PALE, RULE, WARNING, Colour, Paper
from appliance.records.reports.risks import wrong_doses

MOST_DAYS, LEAST_HEIGHT = 45, 48

# Each has a shape of its own, for a black and white printer. Where there is no room for all, the first are drawn.
_SIGNS: dict[str, tuple[str, Colour]] = {
    "fall": ("✖", WARNING),
    "wrong_dose": ("‼", WARNING),
    "call": ("✚", WARNING),
    EntryKind.OFF: ("▼", INK),
    EntryKind.FREEZING: ("■", INK),
    EntryKind.DYSKINESIA: ("◆", GREY),
    "unconfirmed": ("○", WARNING),
    "dose": ("●", PALE),
    EntryKind.ON: ("△", INK),
}
_ABOVE = ("fall", "wrong_dose")
_AXIS, _TOP, _DATES, _LEGEND = 11, 8, 4, 5
_SIZE, _POINTS = 1.25, 4.4  # Of a mark, in millimetres and as a font.
_FEWEST_DAYS = 7


@dataclass(frozen=True)
class Mark:
    """If it is not `timed`, only its day is known."""

    kind: str
    at: datetime
    timed: bool = True


def marks_of(period: Period) -> list[Mark]:
    """Where any medicine is levodopa, the others' doses are left out."""
    doses = [dose for dose in period.doses if dose.state is not DoseState.DUE and not dose.mistake]
    if any(is_levodopa(dose.medicine) for dose in doses):
        doses = [dose for dose in doses if not dose.medicine or is_levodopa(dose.medicine)]
    marks = [
        *(Mark("fall", fall.at, fall.is_timed) for fall in period.falls),
        *(Mark("wrong_dose", each.at, bool(each.dose and each.dose.taken_at)) for each in wrong_doses(period)),
        *(Mark("call", entry.at) for entry in period.of(EntryKind.CALL) if entry.about == AlertKind.HELP),
        *(Mark(entry.kind, entry.at) for entry in period.of(*MOTOR_STATES) if entry.is_timed),
        *(Mark("dose" if d.is_taken else "unconfirmed", d.at) for d in doses if d.taken_at or d.due_at),
    ]
    return [mark for mark in marks if period.first <= mark.at.date() <= period.last]


def spans_of(period: Period, marks: Sequence[Mark]) -> Iterator[tuple[date, date]]:
    """The days of each chart that has a mark, the latest first."""
    for back in sorted({(period.last - mark.at.date()).days // MOST_DAYS for mark in marks}):
        last = period.last - timedelta(back * MOST_DAYS)
        yield max(period.first, last - timedelta(MOST_DAYS - 1)), last


def placed(spots: Sequence[tuple[str, float]], lanes: int) -> list[tuple[str, float, int]]:
    """One day's marks by kind and height, each given a lane. Of a kind that would touch, one stands for both."""
    found: list[tuple[str, float, int]] = []
    for kind, y in sorted(spots, key=lambda spot: (list(_SIGNS).index(spot[0]), spot[1])):
        near = {lane: other for other, height, lane in found if abs(height - y) < _SIZE}
        free = sorted(set(range(lanes)) - near.keys(), key=lambda lane: abs(lane - (lanes - 1) / 2))
        if free and kind not in near.values():
            found.append((kind, y, free[0]))
    return found


def draw_diary(paper: Paper, period: Period, marks: Sequence[Mark], days: tuple[date, date], height: float) -> None:
    first, last = days[0], max(days[1], days[0] + timedelta(_FEWEST_DAYS - 1))
    marks = [mark for mark in marks if days[0] <= mark.at.date() <= days[1]]
    left, top, span = paper.l_margin + _AXIS, paper.y + _TOP, height - _TOP - _DATES - _LEGEND
    width = (paper.epw - _AXIS) / ((last - first).days + 1)
    hours = [mark.at.hour for mark in marks if mark.timed]
    start, end = min([6, *hours]) // 2 * 2, (max([21, *hours]) + 2) // 2 * 2

    def down(hour: float) -> float:
        return top + span * (hour - start) / (end - start)

    def across(day: date) -> float:
        return left + ((day - first).days + 0.5) * width

    paper.style(6.5, GREY)
    paper.set_draw_color(*RULE)
    for hour in range(start, end + 1, 2):
        paper.line(left, down(hour), paper.w - paper.r_margin, down(hour))
        paper.text(paper.l_margin + 1, down(hour) + 0.8, f"{hour:02}:00")
    changed = sorted({change.at.date() for change in period.changes if days[0] <= change.at.date() <= days[1]})
    _draw_changes(paper, [across(day) - width / 2 for day in changed], top, span)
    by_day = defaultdict[date, list[Mark]](list)
    for mark in marks:
        by_day[mark.at.date()].append(mark)
    lanes = min(int(width / _SIZE), 5)
    for day, own in by_day.items():
        _draw_above(paper, [kind for kind in _ABOVE if any(mark.kind == kind for mark in own)], across(day), top, width)
        spots = [(mark.kind, down(mark.at.hour + mark.at.minute / 60)) for mark in own if mark.timed]
        for kind, y, lane in placed(spots, lanes):
            paper.style(_POINTS, _SIGNS[kind][1], bold=kind in _ABOVE)
            paper.centred(across(day) + (lane - (lanes - 1) / 2) * _SIZE, y + 0.4, _SIGNS[kind][0])
    paper.set_y(top + span + 0.8)
    draw_dates(paper, first, last, _AXIS)
    _draw_legend(paper, {mark.kind for mark in marks})


def _draw_legend(paper: Paper, kinds: set[str]) -> None:
    x = paper.l_margin + 1
    for kind, (sign, colour) in (each for each in _SIGNS.items() if each[0] in kinds):
        for text, ink, gap in ((sign, colour, 0.6), (paper.labels[f"mark_{kind}"], GREY, 2.2)):
            paper.style(6.5, ink)
            paper.text(x, paper.y + 2.4, text)
            x += paper.get_string_width(text) + gap
    paper.ln(3.5)


def _draw_changes(paper: Paper, places: Sequence[float], top: float, span: float) -> None:
    """Only the last is named, so that no name covers another."""
    with paper.local_context(draw_color=ACCENT, line_width=0.4):
        for x in places:
            paper.line(x, top - (_TOP - 0.5 if x == places[-1] else 3.5), x, top + span)
    for x in places[-1:]:
        paper.style(7, ACCENT, bold=True)
        width = paper.get_string_width(name := paper.labels["regimen_changed"])
        paper.text(x + 1 if x + 1 + width < paper.w - paper.r_margin else x - 1 - width, top - _TOP + 2.6, name)


def _draw_above(paper: Paper, kinds: Sequence[str], x: float, top: float, width: float) -> None:
    """So that it is seen at a glance, and has a place even if its time is not known."""
    if kinds:
        paper.style(min(10, 2.8 * width / len(kinds)), WARNING, bold=True)
        paper.centred(x, top - 1, "".join(_SIGNS[kind][0] for kind in kinds))
