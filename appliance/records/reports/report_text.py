"""A document's answers, scores and flags in a reader's words."""

import re
from collections.abc import Iterator
from datetime import date, datetime

from babel.dates import format_date, format_datetime
from babel.units import format_unit

from appliance.domain.form import Kind
from appliance.language.packs.pack import load_pack
from appliance.records.reports.document import Part, words_beside

TRANSCRIBED_MARK, DOUBT_MARK = "*", "(?)"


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
        said = words_beside(question)
        return "\n".join(filter(None, [self.recorded(question), *self.notes(question), *map(quote, said)]))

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
        return notes if question["sure"] else [*notes, f"{DOUBT_MARK} {self.labels['doubtful']}"]

    def earlier(self, question: Part) -> str:
        return " → ".join(self.with_qualifier(question, each) for each in question["earlier"])

    def score(self, score: Part) -> str:
        if score["missing"]:
            counts = {"missing": len(score["missing"]), "items": len(score["items"]), "points": score["so_far"]}
            return self.labels["incalculable" if score["so_far"] is None else "incomplete"].format_map(counts)
        return " · ".join(filter(None, [self._on_scale(str(score["value"]), score), score["label"]]))

    def flags(self, report: Part) -> Iterator[tuple[str, str, str]]:
        """How grave, about what, and what was said. Calls for help come first, then the form's own, gravest first."""
        for question in report["questions"]:
            for turn in question["turns"]:
                if turn["urgent"]:
                    yield f"{datetime.fromisoformat(turn['at']):%H:%M}", self.labels["urgent"], quote(turn)
        found = {part["id"]: (part["text"], self.answer(part)) for part in report["questions"] if part["flagged"]}
        found |= {part["id"]: (part["name"], self.score(part)) for part in report["scores"] if part["flagged"]}
        for severity in ("emergency", "routine", "low"):
            for flag in report["flags"]:
                if flag["severity"] == severity:
                    yield self.labels[f"severity_{severity}"], *found[flag["id"]]
            if severity == "emergency":
                yield from self._retractions(report)

    def _retractions(self, report: Part) -> Iterator[tuple[str, str, str]]:
        """A grave answer that was taken back is no flag any more, but its alert stayed open, and a reader must know."""
        for question in report["questions"]:
            if not question["flagged"] and any(answer["alert_kept"] for answer in question["earlier"]):
                change = f"{self.earlier(question)} → {self.recorded(question)}"
                yield self.labels["corrected"], question["text"], f"{change}\n{self.labels['alert_kept']}"

    def time(self, stamp: str) -> str:
        return format_datetime(datetime.fromisoformat(stamp), self.labels["date"], locale=self._locale)

    def day(self, day: date, *, short: bool = False) -> str:
        return format_date(day, self.labels["short_day" if short else "day"], locale=self._locale)

    def _on_scale(self, value: str, part: Part) -> str:
        if part.get("type", "number") == "number" and "min" in part and "max" in part:
            return self.labels["range"].format(value=value, min=f"{part['min']:g}", max=f"{part['max']:g}")
        return value


def quote(turn: Part) -> str:
    return f"“{turn['text']}”{TRANSCRIBED_MARK * turn['transcribed']}{'' if turn['sure'] else f' {DOUBT_MARK}'}"


def qualified(value: str, qualifier: str) -> str:
    return f"{value} · “{qualifier}”" if qualifier else value


def is_annotated(question: Part) -> bool:
    """Whether the answer alone would not tell the whole of it."""
    return bool(question["qualifier"] or question["earlier"] or question["answered_by"] or not question["sure"])


def shortened(text: str, characters: int) -> str:
    return text if len(text) <= characters else f"{text[:characters].rstrip()} […]"


def whole_sentences(text: str, characters: int) -> str:
    """Cut only at the end of a sentence, since half of one can say the opposite. The first is kept however long."""
    ends = [end.end() for end in re.finditer(r"[.!?…][”»]?\*?(?=\s)", text)]
    if len(text) <= characters or not ends:
        return text
    return f"{text[: max((end for end in ends if end <= characters), default=ends[0])]} […]"
