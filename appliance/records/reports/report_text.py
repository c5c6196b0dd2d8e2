"""A document's answers, scores and flags in a reader's words."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from babel.dates import format_date, format_datetime, get_day_names
from babel.units import format_unit

from appliance.domain.concern import Concern
from appliance.domain.form import Kind
from appliance.language.packs.pack import load_pack
from appliance.records.reports.document import Part

TRANSCRIBED_MARK, DOUBT_MARK = "*", "(?)"


CALL, CONFLICT = "call", "conflict"


class FlagText(NamedTuple):
    """How grave, about what, and what was said. `topic` is a concern, CALL or CONFLICT, if it is any of those.

    One that `is_told` lies in the patient's words, and no rule of the form's raised it.
    """

    grade: str
    about: str
    text: str
    topic: str = ""
    is_told: bool = False

    @property
    def title(self) -> str:
        """In a line, for a list."""
        answer = self.text.partition("\n")[0]
        if self.topic == CONFLICT:
            return f"{self.grade}: {self.about} {answer}"
        return self.about if self.is_told else f"{self.about} {shortened(answer, 80)}"

    def shown(self) -> dict[str, str]:
        return {"grade": self.grade, "about": self.about, "text": self.text}


class ReportText:
    def __init__(self, language: str) -> None:
        pack = load_pack(language)
        self.labels, self._locale = pack.report, pack.code

    def value(self, question: Part, answer: Part | None = None) -> str:
        """A question's closed answer, or another `answer` to it, such as last time's."""
        value, label = ((answer or question)[key] for key in ("value", "label"))
        if question["type"] == Kind.MULTI and not value:
            return self.labels["none_chosen"]
        if question["type"] == Kind.DURATION:
            return self.duration(value)
        return label or (self.labels["yes" if value else "no"] if isinstance(value, bool) else str(value))

    def with_qualifier(self, question: Part, answer: Part) -> str:
        return qualified(self.value(question, answer), answer.get("qualifier", ""))

    def duration(self, minutes: float) -> str:
        amounts = dict(zip(("hour", "minute"), divmod(round(minutes, 2), 60), strict=True))
        shown = {unit: amount for unit, amount in amounts.items() if amount} or {"minute": 0}
        return " ".join(format_unit(n, f"duration-{unit}", "short", locale=self._locale) for unit, n in shown.items())

    def total(self, score: Part) -> str:
        return f"{score['value']} ({score['label']})" if score["label"] else str(score["value"])

    def answer(self, question: Part) -> str:
        """The value or the status, then what bears on it, then the words that the value does not stand for."""
        said = map(exchange, question["words"])
        return "\n".join(filter(None, [self.recorded(question), *self.notes(question), *said]))

    def recorded(self, question: Part) -> str:
        if question["status"] == "not_asked" and question["turns"]:
            return self.labels["left_here"]
        if question["status"] != "answered":
            return self.labels[question["status"]]
        if question["value"] is None:
            return ""
        return qualified(self._on_scale(self.value(question), question), question["qualifier"])

    def notes(self, question: Part) -> list[str]:
        notes = [self.labels["corrected_from"].format(answers=self.earlier(question))] if question["earlier"] else []
        if question["answered_by"]:
            notes.append(self.labels["answered_by"].format(name=question["answered_by"]))
        notes += [self.labels["conflict_note"].format(when=self.time(each["at"])) for each in conflicts(question)]
        return notes if question["sure"] else [*notes, f"{DOUBT_MARK} {self.labels['doubtful']}"]

    def earlier(self, question: Part) -> str:
        return " → ".join(self.with_qualifier(question, each) for each in question["earlier"])

    def score(self, score: Part) -> str:
        if score["missing"]:
            counts = {"missing": len(score["missing"]), "items": len(score["items"]), "points": score["so_far"]}
            return self.labels["incalculable" if score["so_far"] is None else "incomplete"].format_map(counts)
        return " · ".join(filter(None, [self._on_scale(str(score["value"]), score), score["label"]]))

    def flags(self, report: Part) -> Iterator[FlagText]:
        """Calls for help come first, then all else, gravest first."""
        for question in report["questions"]:
            for turn in question["turns"]:
                if turn["urgent"]:
                    at = datetime.fromisoformat(turn["at"])
                    yield FlagText(f"{at:%H:%M}", self.labels["urgent"], quote(turn), CALL, is_told=True)
        parts = {part["id"]: part for part in (*report["questions"], *report["scores"])}
        for severity in ("emergency", "routine", "low"):
            yield from (self.flag(flag, parts[flag["id"]]) for flag in report["flags"] if flag["severity"] == severity)
            if severity == "emergency":
                yield from self._retractions(report)

    def flag(self, flag: Part, part: Part) -> FlagText:
        """`part` is the question or the score that it is on."""
        grade = self.labels[f"severity_{flag['severity']}"]
        if "findings" not in part:
            return FlagText(grade, part["name"], self.score(part))
        if flag.get("conflict"):
            return FlagText(self.labels["conflict"], part["text"], self.answer(part), CONFLICT)
        if concern := flag.get("concern"):
            about, told = self.labels[f"concern_{concern}"], self._told(concern, part)
            return FlagText(self.labels["concern"], about, told, concern, is_told=True)
        has_fallen = any(each["concern"] == Concern.FALL for each in part["findings"]) and part["value"] is True
        topic = Concern.WISH_TO_DIE if part["self_harm"] else Concern.FALL if has_fallen else ""
        return FlagText(grade, part["text"], self.answer(part), topic)

    def _told(self, concern: str, question: Part) -> str:
        """With no words of its own, it lies in the answer."""
        lines = []
        for each in (each for each in question["findings"] if each["concern"] == concern and each["words"]):
            lines += [quote(each | {"text": each["words"]})]
            lines += [exchange(each | {"text": each["reply"]})] * bool(each["reply"])
        return "\n".join(lines or [question["text"], self.answer(question)])

    def _retractions(self, report: Part) -> Iterator[FlagText]:
        """A grave answer that was taken back is no flag any more, but its alert stayed open, and a reader must know."""
        by_rule = {flag["id"] for flag in report["flags"] if not (flag.get("concern") or flag.get("conflict"))}
        for question in report["questions"]:
            if question["id"] not in by_rule and any(answer["alert_kept"] for answer in question["earlier"]):
                change = f"{self.earlier(question)} → {self.recorded(question)}\n{self.labels['alert_kept']}"
                topic = Concern.WISH_TO_DIE if question["self_harm"] else ""
                yield FlagText(self.labels["corrected"], question["text"], change, topic)

    def time(self, stamp: str) -> str:
        return format_datetime(datetime.fromisoformat(stamp), self.labels["date"], locale=self._locale)

    def day(self, day: date, *, short: bool = False) -> str:
        return format_date(day, self.labels["short_day" if short else "day"], locale=self._locale)

    def moment(self, at: datetime) -> str:
        return f"{self.day(at, short=True)} {at:%H:%M}"

    def weekday(self, number: int) -> str:
        return str(get_day_names("abbreviated", locale=self._locale)[number])

    def identity(self, patient: Part) -> list[str]:
        """The date of birth and the record number, where the card gives them."""
        shown = dict(patient)
        with suppress(KeyError, ValueError):
            shown["date_of_birth"] = self.day(date.fromisoformat(patient["date_of_birth"]))
        return [self.labels[key].format_map(shown) for key in ("date_of_birth", "record_number") if key in shown]

    def _on_scale(self, value: str, part: Part) -> str:
        if part.get("type", "number") == "number" and "min" in part and "max" in part:
            return self.labels["range"].format(value=value, min=f"{part['min']:g}", max=f"{part['max']:g}")
        return value


def quote(turn: Part) -> str:
    return f"“{turn['text']}”{TRANSCRIBED_MARK * turn['transcribed']}{'' if turn['sure'] else f' {DOUBT_MARK}'}"


def exchange(said: Part) -> str:
    """With the question that drew the words, if that was not the form's."""
    return " – ".join(filter(None, [said["asked"], quote(said)]))


def conflicts(question: Part) -> list[Part]:
    return [finding for finding in question["findings"] if finding["is_conflict"]]


def qualified(value: str, qualifier: str) -> str:
    return f"{value} · “{qualifier}”" if qualifier else value


def is_annotated(question: Part) -> bool:
    """Whether the answer alone would not tell the whole of it."""
    notes = (question["qualifier"], question["earlier"], question["answered_by"], conflicts(question))
    return any(notes) or not question["sure"]


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters].rstrip()} […]"


def whole_sentences(text: str, characters: int) -> str:
    """Cut only at the end of a sentence, since half of one can say the opposite. The first is kept however long."""
    ends = [end.end() for end in re.finditer(r"[.!?…][”»]?\*?(?=\s)", text)]
    if len(text) <= characters or not ends:
        return text
    return f"{text[: max((end for end in ends if end <= characters), default=ends[0])]} […]"
