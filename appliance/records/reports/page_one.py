"""The summary's first page, which is for a decision: risks, the regimen, and off time against the last dose.

Each part has a most that it may take, so that however much there is, they all fit. What is left out is counted.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import ceil

from appliance.domain.concern import Concern
from appliance.domain.timeline import MOTOR_STATES, Entry, EntryKind
from appliance.language.packs.pack import load_pack
from appliance.language.understanding.motor import is_clue
from appliance.records.off_time import LAST_HOUR, ByHours, OffTime
from appliance.records.period import Period
from appliance.records.reports import hours_chart
from appliance.records.reports.entry_text import EntryText
from appliance.records.reports.paper import ACCENT, BLUSH, GREY, INK, WARNING, Cell, Paper
from appliance.records.reports.regimen import Course, adherence_text, courses, prescription_text
from appliance.records.reports.report_text import shortened, whole_sentences
from appliance.records.reports.risks import Item, Risk, risks

_RISK_WIDTHS, _REGIMEN_WIDTHS = (24, 76), (18, 32, 16, 16, 18)
_RISK_LINES, _MOST_RISKS, _MOST_ITEMS, _ITEM_LINES = 19, 9, 3, 2
_REGIMEN_LINES, _CLUE_LINES = 10, 4
_SPOKEN = (EntryKind.CALL, EntryKind.CONCERN, EntryKind.MESSAGE_OUT, EntryKind.NOTE, EntryKind.CLUE, *MOTOR_STATES)


class PageOne:
    """After drawing, `cut_risks`, `cut_courses` and `cut_words` hold what needs telling in full."""

    def __init__(self, paper: Paper, period: Period, words: EntryText) -> None:
        self._paper, self._period, self._words, self._labels = paper, period, words, words.labels
        self.cut_risks: list[Risk] = []
        self.cut_courses: list[Course] = []
        self.cut_words: list[Entry] = []

    def draw(self) -> None:
        self._draw_heading()
        self._draw_risks()
        self._draw_regimen()
        self._draw_off_time()
        self._draw_own_words()

    def _draw_heading(self) -> None:
        period, labels, paper = self._period, self._labels, self._paper
        statuses, days = Counter(report["status"] for report in period.reports), (period.last - period.first).days + 1
        heard = [*period.heard, *(entry.told_at for entry in period.of(*_SPOKEN))]
        heard += [dose.told_at for dose in period.doses if dose.told_at and not dose.by]
        heard += [each.interview.started_at for each in period.records if each.interview.progress.answered]
        coverage = labels["coverage"].format(
            completed=statuses["completed"],
            other=statuses.total() - statuses["completed"],
            missed=len(period.of(EntryKind.CHECK_IN)),
            silent=max(0, days - len({at.date() for at in heard})),
            days=days,
        )
        paper.set_title(labels["summary"])
        when = " – ".join(map(self._words.day, (period.first, period.last)))
        paper.paragraph(f"{labels['summary']}, {when}", 12.5, ACCENT, bold=True)
        paper.paragraph(shortened(" · ".join([paper.patient, *paper.identity]), 200), 9.5, bold=True)
        paper.paragraph(f"{labels['summary_note']} {coverage}", 7, GREY)

    def _draw_risks(self) -> None:
        """Every risk gets a line before any gets a second, except that the gravest three come first."""
        every = risks(self._period, self._words)
        shown, width = every[:_MOST_RISKS], self._paper.epw * _RISK_WIDTHS[1] / 100
        briefs = [[self._brief(item, width) for item in risk.items[:_MOST_ITEMS]] for risk in shown]
        counts = [min(len(brief), 1) for brief in briefs]

        def cells(place: int) -> list[Cell]:
            risk, count = shown[place], counts[place]
            if not risk.items:
                return [Cell(risk.title, GREY), Cell(f"{self._labels['none_on_record']} {risk.note}".strip(), GREY)]
            more = self._labels["more_later"].format(count=len(risk.items) - count) * (len(risk.items) > count)
            latest = f"{shortened(risk.items[0].facts, 70)} {self._labels['see_in_full']}"
            text = "\n".join(filter(None, [*briefs[place][:count], f"{more if count else latest} {risk.note}".strip()]))
            title = f"{risk.title}:\xa0{len(risk.items)}"
            return [Cell(title, WARNING, True, fill=BLUSH), Cell(text, INK, fill=BLUSH)]

        def lines() -> int:
            return sum(self._lines_of(cells(place), _RISK_WIDTHS) for place in range(len(shown)))

        for place in reversed(range(len(shown))):
            counts[place] *= lines() <= _RISK_LINES or shown[place].is_grave
        turns = [
            (not risk.is_grave, n, place) for place, risk in enumerate(shown) for n in range(1, len(briefs[place]))
        ]
        for _, number, place in sorted(turns):
            if counts[place] == number:
                counts[place] += 1
                counts[place] -= lines() > _RISK_LINES
        self._section("risks")
        self._paper.rows(_RISK_WIDTHS, map(cells, range(len(shown))), compact=True)
        if left := every[len(shown) :]:
            self._paper.paragraph(self._labels["more_risks"].format(count=len(left)), 7.5, WARNING, bold=True)
        for risk, brief, count in zip(shown, briefs, counts, strict=True):
            is_whole = brief[:count] == [item_text(item) for item in risk.items]
            self.cut_risks += [] if is_whole and not any(item.more for item in risk.items) else [risk]
        self.cut_risks += left

    def _brief(self, item: Item, width: float) -> str:
        """A quote is cut only between sentences, so one long sentence is left for the later pages."""
        for characters in (len(item.said), 150, 100, 50):
            if self._lines(text := item_text(item, whole_sentences(item.said, characters)), width) <= _ITEM_LINES:
                return text
        return item_text(replace(item, facts=shortened(item.facts, 180)), self._labels["see_in_full"])

    def _draw_regimen(self) -> None:
        labels, paper, every = self._labels, self._paper, courses(self._period)
        self._section("regimen")
        if not every:
            return paper.paragraph(labels["doses_none"], 8, GREY)
        shown = list(every)
        heights = {id(each): self._lines_of(course_cells(each, self._words), _REGIMEN_WIDTHS) for each in every}
        while len(shown) > 1 and sum(heights[id(each)] for each in shown) > _REGIMEN_LINES:
            # All but one of those that were replaced go before anything that is still taken.
            ended = [course for course in shown if course.until and not course.stops]
            shown.remove((ended[0] if ended[0].name == ended[1].name else ended[-1]) if len(ended) > 1 else shown[-1])
        draw_courses(paper, shown, self._words)
        self.cut_courses = every if len(shown) < len(every) else []
        left = ", ".join(dict.fromkeys(each.name or labels["unnamed"] for each in every if each not in shown))
        notes = [labels["more_medicines"].format(names=shortened(left, 120))] * bool(left) + [labels["doses_note"]]
        return paper.paragraph(" ".join(notes), 7, GREY)

    def _draw_off_time(self) -> None:
        labels, paper, off_time = self._labels, self._paper, OffTime(self._period)
        self._section("off_time")
        if not off_time.reports:
            return paper.paragraph(labels["off_time_none"], 8, GREY)
        unplaced = [labels["off_time_unplaced"].format(count=off_time.unplaced, total=off_time.reports)]
        if off_time.unplaced == off_time.reports:
            return paper.paragraph(unplaced[0], 8, INK)
        for finding in off_time.findings:
            is_found = finding.is_late
            text = ": ".join(filter(None, [self._bounds(finding), self._finding(finding)]))
            paper.paragraph(text, 8.5, WARNING if is_found else INK, bold=is_found)
        paper.ln(0.8)
        paper.keep_together(hours_chart.HEIGHT)
        hours_chart.draw_hours(paper, off_time.parts, [*map(self._bounds, off_time.parts)], off_time.findings)
        names = shortened(", ".join(off_time.medicines), 60) or labels["any_medicine"]
        notes = [labels["off_time_note"].format(names=names), *unplaced * bool(off_time.unplaced)]
        return paper.paragraph(" ".join(notes), 7, GREY)

    def _bounds(self, part: ByHours) -> str:
        key, at = ("before_change", part.until) if part.until else ("after_change", part.since)
        return self._labels[key].format(day=self._words.day(at, short=True)) if at else ""

    def _finding(self, found: ByHours) -> str:
        early, late = range(found.from_hour), range(found.from_hour, LAST_HOUR)
        return self._labels[f"off_time_{found.pattern}"].format(
            hour=found.from_hour,
            late=found.count(late, EntryKind.OFF),
            heard_late=found.count(late),
            early=found.count(early, EntryKind.OFF),
            heard_early=found.count(early),
        )

    def _draw_own_words(self) -> None:
        """The latest clues, and then notes for the doctor."""
        period, pack, width = self._period, load_pack(self._period.patient.language), self._paper.epw
        on_medicine = [each for each in period.of(EntryKind.CONCERN) if each.about == Concern.MEDICINE]
        clues = [each for each in on_medicine if is_clue(f"{each.words} {each.details.get('reply', '')}", pack)]
        clues = sorted([*period.of(EntryKind.CLUE), *clues], key=lambda entry: entry.at)
        every = {each.words: each for each in (*period.of(EntryKind.NOTE), *clues) if each.words}
        room, shown = _CLUE_LINES, list[tuple[str, bool]]()
        for entry in reversed(every.values()):
            item = Item(entry.at, self._words.day(entry.at, short=True), self._words.said(entry))
            if (lines := self._lines(brief := self._brief(item, width), width)) <= room:
                room, shown = room - lines, [*shown, (brief, brief == item_text(item))]
        if not every:
            return
        self._section("own_words")
        more = [self._labels["more_later"].format(count=len(every) - len(shown))] * (len(every) > len(shown))
        self._paper.paragraph("\n".join([*(brief for brief, _ in shown), *more]), 8)
        self.cut_words = list(every.values()) if more or not all(is_whole for _, is_whole in shown) else []

    def _section(self, key: str) -> None:
        self._paper.section(self._labels[key], room=10, compact=True)

    def _lines_of(self, cells: Sequence[Cell], widths: Sequence[int]) -> int:
        widths_mm = (self._paper.epw * width / 100 for width in widths)
        return max(self._lines(c.text, width, bold=c.bold) for c, width in zip(cells, widths_mm, strict=True))

    def _lines(self, text: str, width: float, *, bold: bool = False) -> int:
        """With room for the padding, and for the ragged ends of lines."""
        self._paper.style(8, bold=bold)
        lengths = (self._paper.get_string_width(line) / (width - 3) for line in text.split("\n"))
        return sum(1 if length <= 1 else ceil(length * 1.12) for length in lengths)


def item_text(item: Item, said: str | None = None) -> str:
    parts = filter(None, [item.facts, item.said if said is None else said])
    return " · ".join(filter(None, [(" " if item.facts.endswith("?") else ": ").join(parts), item.warning]))


def course_cells(course: Course, words: EntryText) -> list[Cell]:
    labels, is_changed = words.labels, course.new or course.stops
    dates = [labels["from_day"].format(day=words.day(course.since, short=True))] if course.since and course.new else []
    if course.until:
        dates += [labels["stopped_on" if course.stops else "until_day"].format(day=words.day(course.until, short=True))]
    colour = ACCENT if is_changed else GREY if course.until else INK
    return [
        Cell(shortened(course.name or labels["unnamed"], 60), colour, not course.until),
        Cell(shortened(prescription_text(course, words), 200), colour, course.new and not course.until),
        Cell(", ".join(dates), colour, is_changed),
        *(Cell(text, GREY if course.until else INK) for text in adherence_text(course.doses, words)),
    ]


def draw_courses(paper: Paper, shown: Sequence[Course], words: EntryText) -> None:
    head = [words.labels[f"regimen_{key}"] for key in ("medicine", "dose", "change", "confirmed", "late")]
    paper.rows(_REGIMEN_WIDTHS, (course_cells(course, words) for course in shown), head, compact=True)
