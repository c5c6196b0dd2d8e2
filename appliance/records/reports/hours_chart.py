"""Off time, dyskinesia and freezing by the hours since the last dose, as shares of the times heard."""

from collections.abc import Sequence

from appliance.domain.timeline import EntryKind
from appliance.records.off_time import LAST_HOUR, ByHours, Pattern
from appliance.records.reports.paper import ACCENT, GREY, INK, RULE, WARNING, Paper

HEIGHT = 39

_ROWS = {EntryKind.OFF: 14.0, EntryKind.DYSKINESIA: 7.0, EntryKind.FREEZING: 7.0}  # With their heights.
_NAMES, _GAP, _NUMBER = 26, 5, 2.8
_FEWEST_HEARD, _LEAST_TOP = 5, 0.5
_HOURS = range(LAST_HOUR + 1)


def draw_hours(paper: Paper, parts: Sequence[ByHours], titles: Sequence[str], findings: Sequence[ByHours]) -> None:
    """The parts stand side by side, on one scale. The hours of a rise are in the warning colour."""
    top, width = paper.y, (paper.epw - _NAMES - _GAP * (len(parts) - 1)) / len(parts)
    tops = {state: max([_LEAST_TOP, *(s for part in parts for s in _sound_shares(part, state))]) for state in _ROWS}
    for place, (part, title) in enumerate(zip(parts, titles, strict=True)):
        left, column, y = paper.l_margin + _NAMES + place * (width + _GAP), width / len(_HOURS), top + 3
        finding = findings[min(place, len(findings) - 1)]
        late = range(finding.from_hour, LAST_HOUR) if finding.pattern in (Pattern.RISES, Pattern.GATHERS) else ()
        paper.style(7.5, INK, bold=True)
        paper.text(left, top + 2.4, title)
        for state, height in _ROWS.items():
            y += height
            for hour in (hour for hour in _HOURS if part.count([hour])):
                colour = WARNING if state is EntryKind.OFF and hour in late else ACCENT
                count, heard = part.count([hour], state), part.count([hour])
                bar = (height - _NUMBER - 0.6) * min(count / heard / tops[state], 1)
                with paper.local_context(fill_color=colour, draw_color=colour, line_width=0.15):
                    if count:
                        paper.rect(
                            left + (hour + 0.15) * column,
                            y - bar,
                            column * 0.7,
                            bar,
                            "D" if heard < _FEWEST_HEARD else "F",
                        )
                paper.style(7, colour if count else GREY, bold=colour == WARNING)
                paper.centred(left + (hour + 0.5) * column, y - bar - 0.6, str(count))
            paper.set_draw_color(*RULE)
            paper.line(left, y, left + width, y)
            _name_row(paper, paper.labels[f"mark_{state}"], y - 0.8, is_shown=not place, is_bold=True)
        for hour in _HOURS:
            paper.style(7, GREY)
            paper.centred(left + (hour + 0.5) * column, y + 3, str(part.count([hour])))
            paper.style(7, INK, bold=True)
            paper.centred(
                left + (hour + 0.5) * column, y + 6.6, f"{hour}–{hour + 1}" if hour < LAST_HOUR else f"{hour}+"
            )
        _name_row(paper, paper.labels["times_heard"], y + 3, is_shown=not place)
        _name_row(paper, paper.labels["hours_since"], y + 6.6, is_shown=not place, is_bold=True)
    paper.set_y(top + HEIGHT)


def _sound_shares(part: ByHours, state: EntryKind) -> list[float]:
    return [part.count([hour], state) / heard for hour in _HOURS if (heard := part.count([hour])) >= _FEWEST_HEARD]


def _name_row(paper: Paper, name: str, y: float, *, is_shown: bool, is_bold: bool = False) -> None:
    if is_shown:
        paper.style(7, INK if is_bold else GREY, bold=is_bold)
        paper.text(paper.l_margin + 1, y, name)
