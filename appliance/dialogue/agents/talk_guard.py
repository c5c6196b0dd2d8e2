"""Decides whether a sentence of the LLM's companion talk may be spoken."""

from dataclasses import dataclass

from appliance.language.likeness import content, jaccard
from appliance.language.packs.pack import Pack, all_packs
from appliance.language.words import plain

_MAX_WORDS = 30
_SAME_JACCARD = 0.7


@dataclass(frozen=True)
class Grounds:
    """`known` is all that the patient and the notes have said. `spoken` holds the device's recent sentences.

    Only a model that is answering may bring in names.
    """

    known: str
    spoken: list[str]
    answering: bool = False


def objection(sentence: str, grounds: Grounds, pack: Pack) -> str | None:
    """Why the sentence must be dropped, or None if it may be spoken."""
    words, known, rules = plain(sentence, pack), plain(grounds.known, pack), pack.talk.guard
    if not 1 <= len(words.split()) <= _MAX_WORDS or not sentence.endswith((".", "?", "!")) or ":" in sentence:
        return "not one short sentence"
    if language_of(sentence, pack) is not pack:
        return "wrong language"
    if pack.talk.medicine.search(words):
        return "about medicine"
    if any(symptom.search(words) and not symptom.search(known) for symptom in pack.guard.symptoms):
        return "suggests a symptom"
    if pack.guard.advice.search(words) or rules.verdict.search(words):
        return "gives advice"
    if rules.own_life.search(words) or rules.promises.search(words):
        return "makes a claim"
    if not grounds.answering and _invents(sentence, known, pack):
        return "adds a name or a number"
    if any(jaccard(content(sentence, pack), content(other, pack)) >= _SAME_JACCARD for other in grounds.spoken):
        return "repeats itself"
    return None


def _invents(sentence: str, known: str, pack: Pack) -> bool:
    capitals = pack.talk.guard.capitals_mark_names
    marked = [word for word in sentence.split()[1:] if word[0].isdigit() or (capitals and word[0].isupper())]
    return bool(content(" ".join(marked), pack) - content(known, pack))


def language_of(text: str, expected: Pack) -> Pack:
    """By its small words. Another language must win clearly."""

    def count(pack: Pack) -> int:
        # A lone letter may be the end of an English contraction.
        return len({word for word in plain(text, pack).split() if word in pack.words.function and len(word) > 1})

    best = max(all_packs().values(), key=count)
    return best if count(best) >= max(2, 2 * count(expected) + 1) and best is not expected else expected
