"""Words about the intercom: asking for someone, taking their call, and hanging up."""

import re
from dataclasses import dataclass

from appliance.domain.alert import is_same_name
from appliance.language.packs.pack import Pack
from appliance.language.understanding.people import People
from appliance.language.understanding.person_mentions import PAUSE, PERSON, Mention
from appliance.language.words import plain, without

RING = "ring"

_HALT = re.compile(r"\.{2,}|…")
# Unlike `fluent`, it never makes one person of two.
_REPEAT = re.compile(rf"(?<!\S)((?!{PERSON})[^\s{PAUSE}]+(?: (?!{PERSON})[^\s{PAUSE}]+){{0,2}}?)(?:(?: {PAUSE})? \1)+(?!\S)")
_PAUSES = re.compile(PAUSE)


@dataclass(frozen=True)
class RingRequest:
    """`names` are the caregivers who may be meant, or None if it does not say. It is `for_company` if every word is."""

    names: frozenset[str] | None = None
    sure_name: str | None = None
    for_company: bool = False


def ring_request(text: str, pack: Pack, people: People) -> RingRequest | None:
    """A wish to speak with someone now. It begins a clause, and whatever follows it begins another."""
    rules, (words, mentions) = pack.intercom, _masked(text, pack, people)
    core = without(words, rules.company, rules.asking)
    found = [match for cue in (rules.talking, rules.ringing) for match in cue.finditer(core)]
    if not (match := max(found, key=lambda each: len(each[0]), default=None)):
        return None
    before, after = core[: match.start()].strip(), core[match.end() :].strip()
    has_reason = bool(rules.company.search(words))
    rest = without(f"{before} {after}", _PAUSES)
    is_clause = before[-1:] in ("", PAUSE) or (has_reason and before == PERSON)
    if not is_clause or rules.something_else.search(rest):
        return None
    following = words.partition(f"{match[0].split()[-1]} ")[2]  # Its "I want" has not been taken out.
    if not (after[:1] in ("", PAUSE) or after == PERSON or rules.goes_on.match(after) or rules.goes_on.match(following)):
        return None
    named = mentions[before.count(PERSON) :][:1] if PERSON in match[0] else mentions[:1]
    if not named:
        return RingRequest() if not rest else None
    [who] = named
    is_social = has_reason or (match.re is rules.talking and not any(map(people.is_staff, who.names)))
    is_all = not rest.replace(PERSON, "").strip() and all(each.names == who.names for each in mentions)
    return RingRequest(frozenset() if who.is_owned else who.names, who.name, is_social and is_all and bool(who.names))


def wants_only_company(text: str, pack: Pack, people: People) -> bool:
    """ "Ring Anna" may be a call for help. "Ring Anna for a chat", with no word to spare, is not."""
    request = ring_request(text, pack, people)
    return bool(request and request.for_company)


def takes_the_call(text: str, caller: str, pack: Pack, people: People) -> bool:
    """ "Hello Anna" and "put her through" are a yes, though they hold none."""
    rules, (words, mentions) = pack.intercom, _masked(text, pack, people)
    if not all(any(is_same_name(name, caller) for name in each.names) for each in mentions):
        return False
    core = without(words, _PAUSES, rules.company, rules.asking)
    return bool(rules.answering.fullmatch(core) or rules.talking.fullmatch(core))


def hangs_up(text: str, pack: Pack, people: People) -> bool:
    """It ends on a farewell that is meant: not "don't hang up", "say goodbye to Tom", or "I had a good night"."""
    rules, words = pack.intercom, without(people.masked(text).words, pack.words.hesitations)
    for cue in (rules.farewells, rules.partings):
        for match in cue.finditer(words):
            clause, after = words[: match.start()].rpartition(PAUSE)[2], words[match.end() :]
            if without(after, rules.farewells, rules.partings, rules.beside_a_farewell, _PAUSES):
                continue
            if not without(clause, rules.beside_a_farewell):
                return True
            is_quoted = any(each.search(" ".join(clause.split()[-4:])) for each in (rules.quoting, pack.words.negation))
            if cue is rules.farewells and not is_quoted:
                return True
    return False


def _masked(text: str, pack: Pack, people: People) -> tuple[str, list[Mention]]:
    """Without hesitations or repeats. Someone who is not on the card is known by their capital letter."""
    masked = people.masked(text := _HALT.sub(" ", text))
    words, mentions = masked.words, list(masked.mentions)
    if not mentions:
        capitals = (plain(word, pack) for word in re.findall(r"(?<=[\w,] )[^\W\d_]{3,}", text) if word.istitle())
        known = (pack.intercom.asking, pack.intercom.company, pack.intercom.ringing, pack.intercom.talking)
        unknown = without(words, *known).split()
        if name := next((each for each in capitals if each in unknown and each not in pack.words.function), None):
            words, mentions = re.sub(rf"\b{name}\b", PERSON, words, count=1), [Mention(frozenset(), len(text))]
    unhesitating = without(words, pack.words.hesitations).replace(f" {PAUSE} {PAUSE}", "")
    return _REPEAT.sub(r"\1", unhesitating), mentions
