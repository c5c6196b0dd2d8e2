"""Recalling a reworded fact among many. The facts and their rewordings are model-written."""

import asyncio
import contextlib
import itertools
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from appliance.app.daemon.loading import find_embedder
from appliance.language.packs.pack import load_pack
from appliance.records.memory.facts import Facts
from appliance.records.store.records import Records
from bench.clips import compact_models

_REWORDED = {
    "My husband was a signalman on the railway.": "What job did the man I married do with trains?",
    "I taught infants for thirty years.": "I spent three decades as a primary school teacher.",
    "We had our honeymoon in Cornwall.": "Where did we go after the wedding?",
    "I cannot stand the taste of liver.": "Which offal do I hate eating?",
    "My spaniel is called Biscuit.": "What is the name of my dog?",
    "I was born in a village near Cork.": "My birthplace is in rural Ireland.",
    "I play the accordion.": "Which musical instrument is mine?",
    "My granddaughter is studying to be a vet.": "My son's girl is training as an animal doctor.",
    "I like my tea with two sugars.": "How sweet do I take a cuppa?",
    "I go to Mass every Sunday.": "I attend church each week.",
    "I am frightened of thunder.": "Storms scare me.",
    "My father kept bees.": "Dad had hives and made honey.",
    "I support Leeds United.": "Which football team do I follow?",
    "I did my national service in the navy.": "I was a sailor in the armed forces.",
    "I am allergic to shellfish.": "Prawns and crab make me ill.",
    "I knit blankets for the hospice.": "I make woollen things for charity.",
    "My twin brother emigrated to Australia.": "My sibling moved to Sydney.",
    "I do the crossword after breakfast.": "Each morning I solve a word puzzle.",
    "Our first car was a Morris Minor.": "Which vehicle did we drive at the start?",
    "I sang alto in a choir.": "I was a member of a choral group.",
    "My favourite author is Dickens.": "Whose novels do I like best?",
    "I wear a hearing aid in my left ear.": "I am a bit deaf on one side.",
    "I grew tomatoes on my allotment.": "What vegetables did I raise on my plot?",
    "We met at a dance in Blackpool.": "Where did we first get to know each other?",
    "I broke my hip in 2019.": "Which bone did I fracture some years ago?",
    "I prefer a bath to a shower.": "I would rather wash in the tub.",
    "I speak a little Polish.": "Which foreign language do I know?",
    "My mother ran a bakery.": "Mum had a shop that sold bread.",
    "I collect old stamps.": "Philately is my hobby.",
    "I sleep with the window open.": "I like fresh air in the bedroom at night.",
}
_WHO = "son daughter niece nephew cousin neighbour sister brother aunt uncle grandson friend lodger godson carer"
_NAMES = "Alan Beth Carl Dora Eric Faye Glen Hilda Ivor June Keith Lena Max Nora Owen Pam Ray Sue Tom Una"
_DOES = (
    *(f"lives in {place}" for place in ("Hull", "Wales", "Canada", "a flat", "Spain", "Dublin", "a cottage")),
    *(f"works as {job}" for job in ("a nurse", "a plumber", "a teacher", "a cook", "a driver", "a clerk", "a pilot")),
    *(f"loves {thing}" for thing in ("cricket", "opera", "curry", "fishing", "poetry", "chess", "the seaside")),
    *(f"has {thing}" for thing in ("a cat", "twins", "a caravan", "a bad back", "a piano", "a greenhouse", "a boat")),
    *(f"visits {when}" for when in ("on Fridays", "at Christmas", "in summer", "by bus", "after work", "with cake")),
)


def recall() -> Iterator[tuple[str, str]]:
    others = [f"My {w} {n} {d}." for w, n, d in itertools.product(_WHO.split(), _NAMES.split(), _DOES)]
    random.Random(0).shuffle(others)
    for count in (1_000, 10_000):
        found, seconds = asyncio.run(_among([*_REWORDED, *others][:count]))
        yield f"A reworded fact in the top five, among {count:,}", f"{found} of {len(_REWORDED)}"
        yield (
            "  time to recall",
            f"median {statistics.median(seconds) * 1000:.0f} ms, longest {max(seconds) * 1000:.0f}",
        )


async def _among(texts: list[str]) -> tuple[int, list[float]]:
    embedder = find_embedder(compact_models())
    assert embedder
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(Records(Path(folder))) as records:
        insert = "INSERT INTO facts (patient_id, text, quote, learned_at) VALUES ('p', ?1, ?1, '')"
        await records.database.run(lambda db: db.executemany(insert, [(text,) for text in texts]).fetchall())
        facts, found, seconds = Facts(records.database, "p", load_pack("en"), [embedder]), 0, []
        await facts.index()
        for fact, cue in _REWORDED.items():
            began = time.perf_counter()
            found += fact in [each.text for each in await facts.recall(cue)]
            seconds.append(time.perf_counter() - began)
    return found, seconds
