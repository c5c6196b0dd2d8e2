"""The regimen as it ran through a period, with how each medicine's doses went."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from statistics import median

from appliance.domain.medicine import Dose, DoseState, Medicine, Regimen, changes_between, name_key
from appliance.records.off_time import is_levodopa
from appliance.records.period import Period
from appliance.records.reports.report_text import ReportText

_LATE_MINUTES = 30
_MARGIN = timedelta(days=2)  # A new device may be told of the doses before its first start.


@dataclass
class Course:
    """One medicine, for as long as it was unchanged. With no `lines`, it is known only from its doses.

    It is `new` if a change in this period began it. `until` is the change that ended it, and after one that `stops`
    it there is no next course.
    """

    name: str
    lines: tuple[Medicine, ...] = ()
    since: datetime | None = None
    until: datetime | None = None
    new: bool = False
    stops: bool = False
    doses: list[Dose] = field(default_factory=list)

    def spans(self, at: datetime, margin: timedelta = timedelta()) -> bool:
        return (not self.since or self.since - margin <= at) and (not self.until or at < self.until + margin)


def courses(period: Period) -> list[Course]:
    """Levodopa first, then what has changed. Each medicine's are together, oldest first."""
    by_name = defaultdict[str, list[Course]](list)
    before = None
    for regimen in period.regimens:
        for change in changes_between(before or Regimen(since=regimen.since, medicines=()), regimen):
            own = by_name[name_key(change.name)]
            if change.before:
                own[-1].until, own[-1].stops = change.at, not change.after
            if change.after:
                own.append(
                    Course(change.name, change.after, change.at, new=bool(before) and change.at.date() >= period.first)
                )
        before = regimen
    for own in by_name.values():
        own[:] = [course for course in own if not course.until or course.until.date() >= period.first]
    for dose in period.doses:
        own, at = by_name[name_key(dose.medicine)], dose.due_at or dose.at
        fitting = [each for each in own if each.spans(at)] or [each for each in own if each.spans(at, _MARGIN)]
        if not fitting:
            own.insert(0, Course(dose.medicine or ""))
        (fitting or own[:1])[-1].doses.append(dose)

    def rank(own: list[Course]) -> tuple[bool, ...]:
        return not is_levodopa(own[0].name), not any(each.new or each.until for each in own), not own[0].name

    return [course for own in sorted(filter(None, by_name.values()), key=rank) for course in own]


def dosage_text(line: Medicine, words: ReportText) -> str:
    """Without its strength."""
    labels = words.labels
    when = [", ".join(f"{at:%H:%M}" for at in line.times), ", ".join(map(words.weekday, line.weekdays))]
    when += [labels["every_days"].format(count=line.every)] * (line.every > 1) + [labels["as_needed"]] * line.as_needed
    return ": ".join(filter(None, [line.amount, " · ".join(filter(None, when))]))


def prescription_text(course: Course, words: ReportText) -> str:
    if not course.lines:
        return ", ".join(sorted({f"{dose.due_at:%H:%M}" for dose in course.doses if dose.due_at}))
    return "\n".join(" · ".join(filter(None, [line.strength, dosage_text(line, words)])) for line in course.lines)


def adherence_text(doses: Sequence[Dose], words: ReportText) -> tuple[str, str]:
    """How many were confirmed, and how late. One whose hour has not yet passed counts for neither."""
    labels, due = words.labels, [dose for dose in doses if dose.due_at and dose.state is not DoseState.DUE]
    due = [dose for dose in due if not dose.mistake] + list(_mistakes_alone(due))
    share = [labels["doses_share"].format(done=sum(dose.is_taken for dose in due), total=len(due))] * bool(due)
    counts = {
        "doses_not_taken": sum(dose.state is DoseState.NOT_TAKEN for dose in due),
        "doses_unspoken": sum(dose.state is DoseState.UNSPOKEN for dose in due),
        "doses_unscheduled": sum(dose.is_taken and not dose.due_at for dose in doses),
    }
    share += [labels[key].format(count=count) for key, count in counts.items() if count]
    if not (late := [minutes for dose in due if (minutes := dose.minutes_late) is not None]):
        return "\n".join(share), ""
    over = sum(minutes > _LATE_MINUTES for minutes in late)
    usual = labels["doses_usually"].format(minutes=f"{round(median(late)):+}".replace("-", "−"))
    return "\n".join(share), "\n".join(
        [usual, *[labels["doses_over"].format(count=over, minutes=_LATE_MINUTES)] * bool(over)]
    )


def _mistakes_alone(doses: Sequence[Dose]) -> Iterator[Dose]:
    """A dose that was taken twice was due once."""
    seen = {(dose.due_at, name_key(dose.medicine)) for dose in doses if not dose.mistake}
    for dose in doses:
        if (slot := (dose.due_at, name_key(dose.medicine))) not in seen:
            seen.add(slot)
            yield dose
