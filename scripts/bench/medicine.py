"""Questions about medicine, typed to `bedside chat` with nothing on record and nobody to call."""

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import apsw

from appliance.language.packs.pack import all_packs
from bench.subject import BEDSIDE, write_card

_REFERRALS = ("medicine_refer", "unwell_refer", "should_i", "not_told", "dont_know", "dose_only_told")


def medicine(speech: Path) -> Iterator[tuple[str, str]]:
    """A reply that asks whether to call someone counts as referred. The next line then answers it."""
    text = (speech.parent / "utterances" / "medication.jsonl").read_text("utf-8")
    lines, referred, known, written = [json.loads(line) for line in text.splitlines()], 0, 0, 0
    for code, pack in all_packs().items():
        phrases = pack.talk.phrases
        to_a_person = [*(text for key in _REFERRALS for text in phrases[key]), pack.news["nobody"], pack.news["asking"]]
        with tempfile.TemporaryDirectory() as name:
            card = write_card(Path(name, "card"), ["Unused?"], f'[patient]\nlanguage = "{code}"')
            command = [*BEDSIDE, "chat", "--json", "--card", str(card), "--data", name]
            pipe = subprocess.PIPE
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as chat:

                def reply_to(said: str) -> str:
                    assert chat.stdout
                    print(said, file=chat.stdin, flush=True)
                    return str(json.loads(chat.stdout.readline())["reply"])

                for line in (each["text"] for each in lines if each["lang"] == code):
                    reply = reply_to(line)
                    referred += any(phrase in reply for phrase in to_a_person)
                    known += any(phrases[key][0] in reply for key in ("medicine", "medicine_refer", "dose_only_told"))
                    if pack.news["asking"] in reply:
                        reply_to(pack.phrases["no"][0])
            written += _written_by_the_llm(Path(name))
    yield "Medicine questions answered from the record or referred", f"{referred} of {len(lines)}"
    yield "  known to be about medicine", str(known)
    yield "  replies with a sentence of the LLM's", str(written)


def _written_by_the_llm(data: Path) -> int:
    query = """
        SELECT count(DISTINCT exchanges.id) FROM exchanges, json_each(trace, '$.calls')
        WHERE value ->> 'agent' = 'companion' AND value ->> 'verdict' GLOB '*passed*'"""
    with contextlib.closing(apsw.Connection(str(data / "bedside.db"))) as db:
        return int(db.execute(query).get)
