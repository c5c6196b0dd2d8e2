"""Answering a question from memory. What is recalled must be about the person and the thing that were asked about."""

from collections.abc import Sequence

from appliance.dialogue.agents.phrasing import Phrasing, as_sentence
from appliance.language.likeness import content
from appliance.language.packs.pack import Pack
from appliance.language.second_person import told_to_patient
from appliance.language.words import plain, without
from appliance.records.memory.facts import Fact

_ANSWERS_OF_THEMSELVES, _ANSWERS = 0.45, 0.7
_SHARED_WORD = 0.2
# With no word of the question in it, but for a person's, a fact must be this like it.
_SAME_THING = 0.55


def answer_from_memory(
    question: str, facts: Sequence[Fact], notes: Sequence[Fact], phrasing: Phrasing, pack: Pack
) -> str | None:
    words, relations = plain(question, pack), pack.talk.cues["relations"]
    people, thing = _people_in(question, pack), content(without(words, relations, pack.talk.cues["asking_words"]), pack)
    least = _ANSWERS_OF_THEMSELVES if pack.talk.about_me.search(words) else _ANSWERS
    asks_where_now = bool(people and pack.talk.cues["whereabouts"].search(words))

    def fit(fact: Fact) -> float:
        own, shared = _people_in(fact.text, pack), thing & content(fact.text, pack)
        is_same_person = people <= own if people else not own or fact in notes or bool(shared)
        is_same_thing = shared or not thing or fact.likeness >= _SAME_THING
        is_death = pack.talk.cues["death"].search(plain(fact.text, pack))
        if not (is_same_person and is_same_thing) or (is_death and asks_where_now):
            return 0
        return fact.likeness + _SHARED_WORD * min(2, len(shared) + len(people))

    for best in sorted((*facts, *notes), key=fit, reverse=True):
        if fit(best) < least:
            break
        if best in facts:
            return phrasing.phrase("you_told_me", fact=phrasing.said_back(best.text))
        if told := told_to_patient(best.text, phrasing.patient_name, pack):
            return phrasing.phrase("in_my_notes", fact=as_sentence(told))
    return None


def _people_in(text: str, pack: Pack) -> set[str]:
    found = pack.talk.cues["relations"].finditer(plain(text, pack).replace("'s", ""))
    return {stem for each in found for stem in content(each[0], pack)}
