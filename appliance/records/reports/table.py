"""One CSV across interviews, with a row for each question and each score, so that every form fits the same columns."""

import csv
import io
from collections.abc import Iterable, Iterator

from appliance.records.reports.document import Part
from appliance.records.reports.report_text import ReportText

_COLUMNS = (
    *("patient", "interview", "started_at", "form", "version", "interview_status"),
    *("id", "type", "text", "status", "value", "label", "flagged", "words", "machine_transcribed"),
    *("qualifier", "corrected_from", "answered_by", "doubtful_transcript", "follow_ups", "flags"),
)
_STARTS_A_FORMULA = ("=", "+", "-", "@")


def answers_csv(reports: Iterable[Part]) -> bytes:
    """With a BOM, without which Excel garbles accents."""
    text = io.StringIO()
    # Quoted, a text stays in one cell even where the spreadsheet splits at semicolons.
    writer = csv.DictWriter(text, _COLUMNS, quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for report in reports for row in _rows(report))
    return text.getvalue().encode("utf-8-sig")


def _rows(report: Part) -> Iterator[Part]:
    form, words = report["form"], ReportText(report["patient"]["language"])
    interview = {
        "patient": report["patient"]["id"],
        "interview": report["id"],
        "started_at": report["started_at"],
        "form": form["id"],
        "version": form["version"],
        "interview_status": report["status"],
    }
    for question in report["questions"]:
        flags = (words.flag(flag, question) for flag in report["flags"] if flag["id"] == question["id"])
        named = (flag.grade if flag.about == question["text"] else flag.about for flag in flags)
        calls = [words.labels["urgent"]] * any(turn["urgent"] for turn in question["turns"])
        yield interview | _question(question, words) | {"flags": " / ".join([*calls, *named])}
    for score in report["scores"]:
        kind = {"type": "score", "text": score["name"], "status": "incomplete" if score["missing"] else "complete"}
        yield interview | kind | {key: score[key] for key in ("id", "value", "label", "flagged")}


def _question(question: Part, words: ReportText) -> Part:
    is_answered = question["status"] == "answered"
    said = question["words"]
    copied = ("id", "type", "text", "status", "value", "flagged", "qualifier", "answered_by")
    return {key: question[key] for key in copied} | {
        "label": words.value(question) if question["value"] == () else question["label"],
        "words": " / ".join(turn["text"] for turn in said),
        "follow_ups": " / ".join(f"{turn['asked']} – {turn['text']}" for turn in said if turn["asked"]),
        "machine_transcribed": any(turn["transcribed"] for turn in said) if said else None,
        "corrected_from": words.earlier(question),
        "doubtful_transcript": not (question["sure"] and all(turn["sure"] for turn in said)) if is_answered else None,
    }


def _cell(value: object) -> object:
    if isinstance(value, tuple):
        value = "|".join(map(str, value))
    if isinstance(value, str) and value.lstrip().startswith(_STARTS_A_FORMULA):
        return f"'{value}"
    return int(value) if isinstance(value, bool) else value
