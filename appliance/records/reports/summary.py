"""One patient over a range of days, as a PDF. Page one is for a reader with a minute; the rest bears it out."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, time, timedelta
from statistics import median, quantiles

from appliance.domain.concern import Concern
from appliance.domain.form import Kind
from appliance.domain.timeline import Entry, EntryKind
from appliance.records.reports import changes, day_charts, plots
from appliance.records.reports.document import Part, document
from appliance.records.reports.entry_text import EntryText
from appliance.records.reports.paper import BLUSH, GREY, INK, WARNING, Cell, Paper
from appliance.records.reports.report_text import is_annotated, shortened, whole_sentences
from appliance.records.reports.trends import Trend, trends
from appliance.records.store.records import Record

_ON_PAGE_ONE, _DAYS_LISTED, _BRIEF_CHARACTERS = 3, 10, 110
_VOICE_MEASURES = {"loudness": 0, "rate": 0, "pauses": 0, "pitch_variation": 1}  # With their decimals.
_SPOKEN = (
    EntryKind.CALL,
    EntryKind.CONCERN,
    EntryKind.MESSAGE_OUT,
    EntryKind.DOSE,
    EntryKind.NOTE,
    EntryKind.OFF,
    EntryKind.ON,
)


def draw_summary(
    records: Sequence[Record],
    since: date | None = None,
    until: date | None = None,
    timeline: Sequence[Entry] = (),
    patient: Part | None = None,
) -> bytes:
    """With no record, it needs a `patient` and an entry. An end that is not given is their first or last day."""
    days = [*(each.interview.started_at.astimezone().date() for each in records), *(e.at.date() for e in timeline)]
    pdf = _Summary(
        [*map(document, records)],
        timeline,
        patient,
        min([since] if since else [*days, until or date.max]),
        until or max(days),
    )
    lines = trends(record.interview for record in records)
    changed = sorted(filter(changes.size_of_change, lines), key=changes.size_of_change, reverse=True)
    pdf.draw_heading()
    pdf.draw_changes(lines, changed)
    pdf.draw_happenings()
    pdf.draw_doses()
    pdf.draw_flags()
    pdf.draw_calendar([line for line in lines if line.type is Kind.YES_NO])
    pdf.draw_diary()
    pdf.draw_plots([line for line in changed if line.type is not Kind.YES_NO])
    pdf.draw_voice()
    pdf.draw_answers()
    pdf.draw_in_full()
    return bytes(pdf.output())


class _Summary(Paper):
    def __init__(
        self, reports: list[Part], timeline: Sequence[Entry], patient: Part | None, first: date, last: date
    ) -> None:
        patient = reports[-1]["patient"] if reports else patient
        assert patient
        super().__init__(reports, patient, [entry.model_dump(mode="json") for entry in timeline])
        self._reports, self._timeline, self._first, self._last = reports, timeline, first, last
        self._text = EntryText(patient["language"], patient["name"] or patient["id"])
        self._abridged: list[Entry] = []

    def draw_heading(self) -> None:
        labels, statuses = self.labels, Counter(report["status"] for report in self._reports)
        heard = {entry.at.date() for entry in self._timeline if entry.kind in _SPOKEN or entry.state == "done"} | {
            datetime.fromisoformat(report["started_at"]).date()
            for report in self._reports
            if any(question["status"] == "answered" for question in report["questions"])
        }
        days = (self._last - self._first).days + 1
        self.heading(labels["summary"], labels["summary_note"])
        self.labelled(labels["when"], " – ".join(map(self.words.day, (self._first, self._last))))
        coverage = labels["coverage"].format(
            completed=statuses["completed"],
            other=statuses.total() - statuses["completed"],
            missed=len(self._of(EntryKind.CHECK_IN)),
            silent=max(0, days - len(heard)),
            days=days,
        )
        self.paragraph(coverage, 8.5, GREY)

    def draw_changes(self, lines: list[Trend], changed: list[Trend]) -> None:
        labels = self.labels
        self.section(labels["what_changed"], room=15)
        rows = []
        for trend in sorted(changed, key=lambda trend: not trend.is_score):
            early, late = (changes.typical(third, trend, labels) for third in changes.thirds(trend))
            rows.append([Cell(shortened(trend.title, 110)), Cell(f"{early} → {late}", WARNING, True)])
        if rows:
            self.rows((52, 48), rows[: 2 * _ON_PAGE_ONE])
        too_few = sum(len(line.points) < changes.FEWEST_POINTS for line in lines)
        counts = {"no_steady_change": len(lines) - too_few - len(changed), "too_few": too_few}
        notes = [labels[key].format(count=count) for key, count in counts.items() if count]
        more = [labels["more_trends"].format(count=left)] if (left := len(rows) - 2 * _ON_PAGE_ONE) > 0 else []
        said = [*[labels["what_changed_note"]] * bool(rows), *more, *notes] or [labels["none_on_record"]]
        self.paragraph(" ".join(said), 8, GREY)

    def draw_happenings(self) -> None:
        concerns, calls = self._of(EntryKind.CONCERN), self._of(EntryKind.CALL)
        self._draw_latest("falls", [entry for entry in concerns if entry.about == Concern.FALL])
        self._draw_latest("concerns", [entry for entry in concerns if entry.about != Concern.FALL])
        self._draw_latest("calls", [entry for entry in calls if entry.about == "help"])
        if requests := sum(entry.about != "help" for entry in calls):
            self.paragraph(self.labels["requests"].format(count=requests), 8, GREY)

    def draw_doses(self) -> None:
        labels, by_time = self.labels, defaultdict[str, list[Entry]](list)
        for entry in self._of(EntryKind.MEDICINE):
            by_time[self._text.clock(entry)].append(entry)
        self.section(labels["doses"], room=15)
        rows = []
        for clock, entries in sorted(by_time.items()):
            others = [self.words.day(entry.at, short=True) for entry in entries if entry.state != "done"]
            late = [minutes for entry in entries if (minutes := entry.details["minutes_late"]) is not None]
            share = labels["doses_share"].format(done=len(entries) - len(others), total=len(entries))
            delay = labels["doses_late"].format(usual=round(median(late)), longest=max(late)) if late else ""
            days = ", ".join([*["…"] * (len(others) > _DAYS_LISTED), *others[-_DAYS_LISTED:]])
            missing = labels["digest_unconfirmed"].format(list=days) if others else ""
            rows.append(
                [Cell(clock), Cell(share, WARNING if others else INK, True), Cell(delay), Cell(missing, WARNING)]
            )
        if rows:
            self.rows((8, 13, 35, 44), rows)
        self.paragraph(labels["doses_note" if rows else "doses_none"], 8, GREY)

    def draw_flags(self) -> None:
        """A row for each thing that was flagged, so that a daily flag cannot bury a rare one."""
        self.section(self.labels["flags"], room=15)
        times = self._by_subject(lambda report: (flag[1:] for flag in self.words.flags(report)))
        rows = [
            [Cell(f"{len(each)} ×", WARNING, True), Cell(about), Cell(_latest(each), WARNING)]
            for about, each in times.items()
        ]
        if rows:
            self.rows((8, 40, 52), rows, fill=BLUSH)
        else:
            self.paragraph(self.labels["no_flags" if self._reports else "none_on_record"], 9, INK)

    def draw_calendar(self, lines: list[Trend]) -> None:
        if lines := [line for line in lines if len(line.points) > 1]:
            self._captioned("calendar", room=35)
            for line in lines:
                day_charts.draw_strip(self, line, self._first, self._last)
            day_charts.draw_dates(self, self._first, self._last)

    def draw_diary(self) -> None:
        if any(map(day_charts.diary_mark, self._timeline)):
            self._captioned("diary", room=day_charts.DIARY_HEIGHT + 15)
            day_charts.draw_diary(self, self._timeline, self._first, self._last)

    def draw_plots(self, lines: list[Trend]) -> None:
        if not lines:
            return
        self.section(self.labels["plots"], room=plots.HEIGHT + 15)
        self.paragraph(self.labels["trends_note"], 7.5, GREY)
        self.ln(2)
        start, end = (datetime.combine(day, time.min).astimezone() for day in (self._first, self._last))
        flagged = {
            (part.get("text") or part["name"], datetime.fromisoformat(report["started_at"]))
            for report in self._reports
            for part in (*report["questions"], *report["scores"])
            if part["flagged"]
        }
        for position, trend in enumerate(lines):
            if is_left := position % 2 == 0:
                self.keep_together(plots.HEIGHT)
            marked = {point.at for point in trend.points if (trend.title, point.at.replace(microsecond=0)) in flagged}
            left = self.l_margin if is_left else self.w - self.r_margin - plots.WIDTH
            plots.draw_plot(self, trend, left, (start, end + timedelta(days=1)), marked)
            if not is_left or position == len(lines) - 1:
                self.ln(plots.HEIGHT)

    def draw_voice(self) -> None:
        weeks = defaultdict[date, list[Part]](list)
        for entry in self._of(EntryKind.VOICE):
            weeks[entry.at.date() - timedelta(entry.at.weekday())].append(entry.details)
        rows = [
            [Cell(self.words.day(week, short=True)), Cell(str(len(answers)))]
            + [Cell(_spread([each[name] for each in answers], places)) for name, places in _VOICE_MEASURES.items()]
            for week, answers in weeks.items()
        ]
        if rows:
            self._captioned("voice", room=35)
            head = [self.labels["voice_week"], "n", *(self.labels[f"voice_{name}"] for name in _VOICE_MEASURES)]
            self.rows((12, 6, 21, 21, 18, 22), rows, head)

    def draw_answers(self) -> None:
        """What a mark on a chart cannot show."""

        def answers(wanted: Callable[[Part], bool]) -> dict[str, list[str]]:
            return self._by_subject(
                lambda report: ((each["text"], self.words.answer(each)) for each in report["questions"] if wanted(each))
            )

        sections = {"notes": answers(is_annotated), "latest_answers": answers(lambda q: q["status"] == "answered")}
        for title, times in sections.items():
            if times:
                self.section(self.labels[title])
                rows = ([Cell(f"{len(each)} ×"), Cell(about), Cell(_latest(each))] for about, each in times.items())
                self.rows((8, 40, 52), rows)

    def draw_in_full(self) -> None:
        for title, entries in (("doctor_notes", self._of(EntryKind.NOTE)), ("in_full", self._abridged)):
            if entries:
                self.section(self.labels[title])
            for entry in sorted(entries, key=lambda entry: entry.at):
                self._draw_entry(entry, self._text.said(entry))

    def _draw_latest(self, title: str, entries: list[Entry]) -> None:
        """With a count of each kind, so that what does not fit is not hidden."""
        self.section(f"{self.labels[title]}{f' ({len(entries)})' * bool(entries)}", room=15)
        earlier, latest = entries[:-_ON_PAGE_ONE], entries[-_ON_PAGE_ONE:]
        for entry in reversed(latest):
            said = self._text.said(entry)
            self._draw_entry(entry, brief := whole_sentences(said, 2 * _BRIEF_CHARACTERS))
            self._abridged += [entry] * (brief != said)
        if earlier:
            kinds = ", ".join(f"{count} × {kind}" for kind, count in Counter(map(self._text.title, earlier)).items())
            self.paragraph(f"{self.labels['more_later'].format(count=len(earlier))} {kinds}.", 8, WARNING)
            self._abridged += earlier
        if not entries:
            self.paragraph(self.labels["none_on_record"], 9, INK)

    def _draw_entry(self, entry: Entry, said: str) -> None:
        self.labelled(self.words.day(entry.at, short=True), " ".join([self._text.line(entry), said]).strip())

    def _captioned(self, title: str, room: float) -> None:
        self.section(self.labels[title], room)
        self.paragraph(self.labels[f"{title}_note"], 7.5, GREY)
        self.ln(1)

    def _of(self, kind: EntryKind) -> list[Entry]:
        return [entry for entry in self._timeline if entry.kind is kind]

    def _by_subject(self, entries: Callable[[Part], Iterable[tuple[str, ...]]]) -> dict[str, list[str]]:
        """Each with its day, the latest first."""
        times: dict[str, list[str]] = {}
        for report in reversed(self._reports):
            day = self.words.day(datetime.fromisoformat(report["started_at"]), short=True)
            for about, said in entries(report):
                brief = whole_sentences(" · ".join(said.splitlines()), _BRIEF_CHARACTERS)
                times.setdefault(about, []).append(f"{day}: {brief}")
        return times


def _latest(times: list[str]) -> str:
    return "\n".join([*times[:_ON_PAGE_ONE], *["…"] * (len(times) > _ON_PAGE_ONE)])


def _spread(values: list[float], places: int) -> str:
    middle = f"{median(values):.{places}f}"
    if len(values) < 2:
        return middle
    low, _, high = quantiles(values, method="inclusive")
    return f"{middle} ({low:.{places}f} … {high:.{places}f})"
