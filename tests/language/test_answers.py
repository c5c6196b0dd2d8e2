"""How people really answer closed questions, in every language, by rules alone."""

import json
from pathlib import Path

import pytest

from appliance.card.forms.loading import parse_question
from appliance.domain.reading import Context
from appliance.language.packs.pack import load_pack
from appliance.language.understanding.reader import Reader
from appliance.language.understanding.urgency import NeedFinder

FIXTURES = Path(__file__).parents[1] / "fixtures"


def cases(name, choices_in):
    for line in (FIXTURES / name).read_text().splitlines():
        if " | " in line and not line.startswith("#"):
            head, text, *choices = line.split(" | ")
            language, kind, *ends = head.split()
            written = {"text": text, "type": kind} | dict(zip(("min", "max"), ends, strict=False))
            question = parse_question(written | ({"choices": choices_in(choices[0])} if choices else {}), 1, language)
        elif not line.startswith("#"):
            value, replies = line.split(": ", 1)
            known = {"yes": True, "no": False, "?": None}
            meant = known[value] if value in known else float(value) if value[0].isdigit() else value
            yield pytest.param(language, question, replies.split("; "), meant, id=f"{language} {text[:30]} {value}")


def by_label(labels):
    return [{"label": label, "value": label} for label in labels.split(", ")]


def by_place(labels):
    return [{"label": label, "value": place} for place, label in enumerate(labels.split(" / "))]


def taken(language, question, reply):
    pack = load_pack(language)
    reading = Reader(pack, NeedFinder(pack)).read(reply, Context(question))
    return reading.value if reading.sure else None


@pytest.mark.parametrize(
    ("language", "question", "replies", "meant"), [*cases("answers.txt", by_label), *cases("scales.txt", by_place)]
)
def test_values(language, question, replies, meant):
    assert {reply: got for reply in replies if (got := taken(language, question, reply)) != meant} == {}


@pytest.mark.parametrize("case", [json.loads(line) for line in (FIXTURES / "values.jsonl").read_text().splitlines()])
def test_values_that_were_once_misread(case):
    assert taken(case["lang"], parse_question(case["question"], 1, case["lang"]), case["text"]) == case["want"]
