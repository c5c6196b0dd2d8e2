"""Decides whether a sentence by the LLM may be spoken.

No list of symptoms or of ways to advise is complete. So beyond those lists, an acknowledgement or a follow-up may use
only words that are already in the conversation, and a small neutral vocabulary.
"""

from enum import StrEnum

from appliance.language.packs.pack import Pack
from appliance.language.words import plain, stems

_MAX_WORDS = 22


class Purpose(StrEnum):
    ACKNOWLEDGE = "acknowledge"
    FOLLOW_UP = "follow_up"
    EXPLAIN = "explain"


def objection(sentence: str, purpose: Purpose, question: str, answer: str, pack: Pack) -> str | None:
    """Why the sentence must be dropped, or None if it may be spoken."""
    rules = pack.guard
    words, asked, said = (plain(text, pack) for text in (sentence, question, answer))
    # "You have pain" is not an acknowledgement just because the question named pain.
    mentioned = said if purpose is Purpose.ACKNOWLEDGE else f"{asked} {said}"
    common = pack.words.function | rules.neutral | rules.everyday
    if not 2 <= len(words.split()) <= _MAX_WORDS or not sentence.endswith((".", "?", "!")):
        return "not one short sentence"
    if sum(word in common for word in words.split()) < len(words.split()) / 4:
        return "wrong language"
    if any(symptom.search(words) and not symptom.search(mentioned) for symptom in rules.symptoms):
        return "suggests a symptom"
    if rules.advice.search(words):
        return "gives advice"
    if rules.claims.search(words):
        return "makes a claim"
    if sentence.endswith("?") != (purpose is Purpose.FOLLOW_UP):
        return "not what was asked for"
    if purpose is Purpose.EXPLAIN:
        return None
    if stems(words, pack) - stems(f"{mentioned} {' '.join(rules.neutral)}", pack):
        return "adds something"
    if purpose is Purpose.FOLLOW_UP:
        return _follow_up_objection(words, asked, said, pack)
    return _echo_objection(words, said, pack)


def _follow_up_objection(words: str, asked: str, said: str, pack: Pack) -> str | None:
    if pack.guard.leading.match(words):
        return "leads the patient"
    if stems(words, pack) <= stems(asked, pack):
        return "rewords the question"
    # After "no pain, but I am stiff", asking since when the pain began would put it in the patient's mouth.
    return "may misstate the patient" if pack.words.negation.search(f"{said} {words}") else None


def _echo_objection(words: str, said: str, pack: Pack) -> str | None:
    """Saying it back is safe only as an unbroken run of the patient's own words, with no negation to misplace."""
    neutral = stems(" ".join(pack.guard.neutral), pack)
    echoed, original = (
        " ".join(stem for word in text.split() for stem in stems(word, pack) - neutral) for text in (words, said)
    )
    if not echoed:
        return "says nothing"
    if pack.words.negation.search(f"{said} {words}") or f" {echoed} " not in f" {original} ":
        return "may misstate the patient"
    return "speaks as the patient" if pack.guard.first_person.search(words) else None
