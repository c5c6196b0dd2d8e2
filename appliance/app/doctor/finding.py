"""One line of the doctor's report."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    OK = "ok"
    WARN = "WARN"
    FAIL = "FAIL"


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    subject: str
    text: str

    def __str__(self) -> str:
        return f"{self.verdict:<6}{self.subject}: {self.text}"


def ok(subject: str, text: str) -> Finding:
    return Finding(Verdict.OK, subject, f"{text}.")


def warn(subject: str, cause: str, cure: str) -> Finding:
    return Finding(Verdict.WARN, subject, f"{cause}. {cure}.")


def fail(subject: str, cause: str, cure: str) -> Finding:
    return Finding(Verdict.FAIL, subject, f"{cause}. {cure}.")
