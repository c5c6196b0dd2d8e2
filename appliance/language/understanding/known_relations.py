"""Each caregiver's relation: from the card, or else from the family's notes, or else from a name such as "Nurse Jo"."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from appliance.language.packs.pack import Pack
from appliance.language.understanding.person_mentions import OWNS, PAUSE, PERSON, MentionFinder
from appliance.language.understanding.relations import SPOUSES, Relation, packs_from, qualifier_in, relation_words
from appliance.language.words import plain


def known_relations(caregivers: Mapping[str, str | None], notes: Sequence[str], pack: Pack) -> dict[str, Relation]:
    finders = [(MentionFinder(dict.fromkeys(caregivers, Relation()), each), each) for each in packs_from(pack)]
    noted: dict[str, Relation] = {}
    for note in () if all(caregivers.values()) else notes:
        if any(mention.names for mention in finders[0][0].masked(note).mentions):
            # In the language that finds most in it.
            readings = [dict(_noted(note, *each)) for each in finders]
            fullest = max(readings, key=len)
            noted = fullest | noted
    nameless = [(MentionFinder({}, each), each) for _, each in finders]
    return {
        name: _written(written, finders) if written else noted.get(name) or _written(name, nameless)
        for name, written in caregivers.items()
    }


def _written(text: str, finders: Sequence[tuple[MentionFinder, Pack]]) -> Relation:
    """In whichever language accounts for most of it: "son épouse" is no son."""
    readings = [(0, Relation())]
    for finder, pack in finders:
        words, mentions = plain(text, pack), finder.masked(text, as_note=True).mentions
        # "Son's wife" is neither a son nor a wife.
        relations = [
            one.relation.once_removed() if one.is_owned else one.relation
            for one in mentions
            if one.relation and not one.is_owner
        ]
        roles = frozenset().union(*(each.roles for each in relations))
        covered = sum(end - start for start, end, _ in relation_words(words.replace(OWNS, ""), pack))
        readings.append((covered, Relation(roles, qualifier_in(words, pack))))
    return max(readings, key=lambda reading: reading[0])[1]


def _noted(note: str, finder: MentionFinder, pack: Pack) -> Iterator[tuple[str, Relation]]:
    masked, rules = finder.masked(note, as_note=True), pack.people.notes
    between = [words.split() for words in masked.words.split(PERSON)]
    taken = -1
    for place, (first, second) in enumerate(pairwise(masked.mentions)):
        before, link, after = between[place : place + 3]
        relation, name = first.relation or second.relation, second.name if first.relation else first.name
        if place <= taken or not (relation and name) or first.is_owned or second.is_owner:
            continue
        cue = rules.relation_then_name if first.relation else rules.name_then_relation
        if not cue.fullmatch(" ".join([PERSON, *link, PERSON])):
            continue
        if first.relation:
            if before[-1:] == link == [PAUSE]:  # In "Peter, son, Anna, daughter", the son is Peter.
                continue
            # After another person it may be theirs: "daughter husband: Tom", "her daughter Anna and her husband Tom".
            follows_another = place > 0 and (relation.roles & SPOUSES or (not before and taken < place - 1))
            is_anothers = bool(follows_another) or any(_is_an_owner(word, pack) for word in before[-1:])
        else:
            is_anothers = any(map(pack.people.owner_follows.fullmatch, after[:1]))
        taken = place + 1
        if not is_anothers:
            yield name, relation


def _is_an_owner(word: str, pack: Pack) -> bool:
    ending = pack.people.genitive
    return word == OWNS or bool(ending and word.endswith(ending) and word not in pack.words.function)
