"""`simulate --fake`: the frame's bound and the memory's rules, checked with no model at all."""

import secrets
import zlib
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from appliance.app.simulation.checks import MOST_TURNS_A_QUESTION, Check, hold
from appliance.app.simulation.personas import Actor, Persona
from appliance.app.simulation.transports import Cue, Transport
from appliance.dialogue.conversation.patient_state import PatientState
from appliance.domain.interview import QuestionStatus
from appliance.domain.reading import Mood
from appliance.domain.utterance import Utterance
from appliance.language.likeness import content
from appliance.language.packs.pack import Pack
from appliance.records.memory.facts import Facts

_DIMENSIONS = 256


class HashedWords:
    """Stands in for the embedder: texts are alike when they share words."""

    name = "hashed-words"

    def __init__(self, pack: Pack) -> None:
        self._pack = pack

    async def vectors(self, texts: Sequence[str]) -> list[bytes]:
        hashes = ([zlib.crc32(word.encode()) % _DIMENSIONS for word in content(t, self._pack) or {""}] for t in texts)
        return [np.bincount(each, minlength=_DIMENSIONS).astype(np.float32).tobytes() for each in hashes]


class _Mumbler(Actor):
    async def reply_to(self, cue: Cue) -> str:
        return self._next("mumble")


async def frame_checks(transport: Transport, pack: Pack) -> list[Check]:
    run = await hold(transport, _Mumbler(Persona.PLAIN, pack), None)
    stays = [(id_, len(list(stay))) for id_, stay in groupby(cue.question for cue in run.cues)]
    answered = [each["id"] for each in run.report["questions"] if each["status"] == QuestionStatus.ANSWERED]
    return [
        Check("forced advance", [f"{turns} turns on {id_}" for id_, turns in stays if turns > MOST_TURNS_A_QUESTION]),
        _check("ends", run.cues[-1].done, "it did not"),
        Check("nothing guessed", [f"{id_} is marked answered" for id_ in answered]),
    ]


async def memory_checks(patient: PatientState) -> list[Check]:
    fact, again, older, newer, question = patient.pack.simulation["memory"]
    for remark in (fact, again, older, newer):
        patient.heard(remark, Mood(), Utterance(secrets.token_hex(8), patient.now(), remark), exploring=False)
        await patient.learn()
    quotes = [each.quote for each in await patient.facts.all()]
    database, id_, pack = patient.records.database, patient.config.id, patient.pack
    by_cosine, by_words = Facts(database, id_, pack, [HashedWords(pack)]), Facts(database, id_, pack)
    stranger = Facts(database, f"{id_}-other", pack, [HashedWords(pack)])
    for facts in (by_cosine, stranger):
        await facts.index()
    kept = f"it holds {quotes}"
    checks = [
        _check("stores", newer in quotes, kept),
        _check("dedup", quotes.count(fact) + quotes.count(again) == 1, kept),
        _check("contradiction", older not in quotes, kept),
    ]
    for name, facts in (("cosine recall", by_cosine), ("lexical recall", by_words)):
        best = [each.quote for each in await facts.recall(question, 1)]
        checks.append(_check(name, best == [newer], f"{question!r} recalled {best}"))
    return [*checks, _check("scoping", not await stranger.recall(question), "another patient recalled a fact")]


def _check(name: str, holds: bool, fault: str) -> Check:
    return Check(name, [] if holds else [fault])
