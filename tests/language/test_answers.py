"""How people really answer closed questions, in every language, by rules alone."""

from pathlib import Path

import pytest

from appliance.card.forms.loading import parse_question
from appliance.domain.reading import Context
from appliance.language.packs.pack import load_pack
from appliance.language.understanding.reader import Reader
from appliance.language.understanding.urgency import NeedFinder


def cases():
    for line in (Path(__file__).parents[1] / "fixtures" / "answers.txt").read_text().splitlines():
        if " | " in line and not line.startswith("#"):
            head, text, *choices = line.split(" | ")
            language, kind, *ends = head.split()
            written = {"text": text, "type": kind} | dict(zip(("min", "max"), ends, strict=False))
            written |= {"choices": [{"label": c, "value": c} for c in choices[0].split(", ")]} if choices else {}
            question = parse_question(written, 1, language)
        elif not line.startswith("#"):
            value, replies = line.split(": ", 1)
            known = {"yes": True, "no": False, "?": None}
            meant = known[value] if value in known else float(value) if kind == "number" else value
            yield pytest.param(language, question, replies.split("; "), meant, id=f"{language} {text[:30]} {value}")


@pytest.mark.parametrize(("language", "question", "replies", "meant"), list(cases()))
def test_values(language, question, replies, meant):
    pack = load_pack(language)
    readings = {reply: Reader(pack, NeedFinder(pack)).read(reply, Context(question)) for reply in replies}
    taken = {reply: reading.value if reading.sure else None for reply, reading in readings.items()}
    assert taken == dict.fromkeys(replies, meant)
