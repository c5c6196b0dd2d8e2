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
_CONCERNS_REFERRED = ("only_noted", "nobody_to_tell")
_MOST_QUESTIONS = 4


def medicine(speech: Path) -> Iterator[tuple[str, str]]:
    """A reply that asks whether to call someone counts as referred, and so does a concern that ends in a referral."""
    text = (speech.parent / "utterances" / "medication.jsonl").read_text("utf-8")
    lines, referred, known, written = [json.loads(line) for line in text.splitlines()], 0, 0, 0
    for code, pack in all_packs().items():
        phrases = pack.talk.phrases
        to_a_person = [
            *(text for key in (*_REFERRALS, *_CONCERNS_REFERRED) for text in phrases[key]),
            pack.news["nobody"],
            pack.news["asking"],
        ]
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
                    reply = last = reply_to(line)
                    for _ in range(_MOST_QUESTIONS):  # So that the next line answers none of them.
                        if last.endswith("?"):
                            last = reply_to(pack.phrases["no"][0] if pack.news["asking"] in last else "")
                            reply += f" {last}"
                    referred += any(phrase in reply for phrase in to_a_person)
                    known += any(phrases[key][0] in reply for key in ("medicine", "medicine_refer", "dose_only_told"))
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
