"""Words about the intercom: asking for someone, taking their call, and hanging up."""

import re
from dataclasses import dataclass, replace

from appliance.domain.alert import is_same_name
from appliance.language.packs.pack import Pack
from appliance.language.understanding.people import People
from appliance.language.understanding.person_mentions import PAUSE, PERSON, Mention
from appliance.language.words import plain, without

RING = "ring"

_HALT = re.compile(r"\.{2,}|…")
# Unlike `fluent`, it never makes one person of two.
_REPEAT = re.compile(
    rf"(?<!\S)((?!{PERSON})[^\s{PAUSE}]+(?: (?!{PERSON})[^\s{PAUSE}]+){{0,2}}?)(?:(?: {PAUSE})? \1)+(?!\S)"
)
_PAUSES = re.compile(PAUSE)
_STRANGER = Mention(frozenset(), 0)


@dataclass(frozen=True)
class RingRequest:
    """`names` are the caregivers who may be meant, or None if it does not say.

    It is `for_company` if every word is, and it `is_bare` if it gives no reason at all, nor any sign of haste.
    """

    names: frozenset[str] | None = None
    sure_name: str | None = None
    for_company: bool = False
    is_bare: bool = False


def ring_request(text: str, pack: Pack, people: People) -> RingRequest | None:
    """A wish to speak with someone now."""
    words, mentions = _masked(text, pack, people)
    return _wish_for_talk(words, mentions, pack, people) or _request_clause(words, mentions, pack)


def _wish_for_talk(words: str, mentions: list[Mention], pack: Pack, people: People) -> RingRequest | None:
    """In any order, from a closed vocabulary in which nothing is past, denied, or a sign of trouble."""
    rules = pack.intercom
    if not (mentions and mentions[0] is not _STRANGER and rules.company.search(words) and rules.wishing.search(words)):
        return None
    rest = without(words, rules.company, rules.wishing, rules.asking, rules.pressing, _PAUSES)
    if not set(rest.split()) <= rules.harmless | {PERSON}:
        return None
    request = _request_for(mentions)
    is_for_staff = not request.names or any(map(people.is_staff, request.names))
    return replace(request, for_company=not (is_for_staff or rules.pressing.search(words)))


def _request_clause(words: str, mentions: list[Mention], pack: Pack) -> RingRequest | None:
    """One clause is the request, and the others may say anything that does not change it."""
    rules = pack.intercom
    core = without(words, rules.asking, rules.pressing)
    if not (match := max(rules.ringing.finditer(core), key=lambda each: len(each[0]), default=None)):
        return None
    before, after = core[: match.start()].strip(), core[match.end() :].strip()
    rest = without(f"{before} {after}", _PAUSES)
    following = words.partition(f"{match[0].split()[-1]} ")[2]  # Its "I want" has not been taken out.
    ends_clause = after[:1] in ("", PAUSE) or rules.goes_on.match(after) or rules.goes_on.match(following)
    if before[-1:] not in ("", PAUSE) or not ends_clause or rules.something_else.search(rest):
        return None
    if _STRANGER in mentions and rules.company.search(match[0]):  # "Can you speak French?"
        return None
    if named := mentions[before.count(PERSON) :][:1] if PERSON in match[0] else mentions:
        return replace(_request_for(named), is_bare=not (rest or rules.pressing.search(words)))
    return None if rest else RingRequest()


def _request_for(mentions: list[Mention]) -> RingRequest:
    """ "Paul's wife" is not Paul."""
    meant = [each for each in mentions if not each.is_owner] or mentions
    sure = {each.name for each in meant}
    return RingRequest(frozenset().union(*(each.names for each in meant)), sure.pop() if len(sure) == 1 else None)


def is_only_for_the_intercom(text: str, pack: Pack, people: People, *, is_asked: bool = False) -> bool:
    """ "Ring Anna" may be a call for help. "Ring Anna for a chat" is not, nor "put her through" if it `is_asked`."""
    words, mentions = _masked(text, pack, people)
    if request := _wish_for_talk(words, mentions, pack, people):
        return request.for_company
    return is_asked and bool(pack.intercom.answering.fullmatch(without(words, _PAUSES, pack.intercom.asking)))


def may_go_on_to_company(text: str, pack: Pack, people: People) -> bool:
    request = ring_request(text, pack, people)
    return bool(request and request.is_bare and request.sure_name and not people.is_staff(request.sure_name))


def takes_the_call(text: str, caller: str, pack: Pack, people: People) -> bool:
    """ "Hello Anna" and "put her through" are a yes, though they hold none."""
    rules, (words, mentions) = pack.intercom, _masked(text, pack, people)
    if not all(any(is_same_name(name, caller) for name in each.names) for each in mentions):
        return False
    core = without(words, _PAUSES, rules.asking, rules.pressing)
    return bool(rules.answering.fullmatch(core) or rules.ringing.fullmatch(core))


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
        rules = pack.intercom
        unknown = set(without(words, rules.company, rules.asking).split()) - rules.harmless - pack.words.function
        if name := next((each for each in capitals if each in unknown), None):
            words, mentions = re.sub(rf"\b{name}\b", PERSON, words, count=1), [_STRANGER]
    unhesitating = without(words, pack.words.hesitations).replace(f" {PAUSE} {PAUSE}", "")
    return _REPEAT.sub(r"\1", unhesitating), mentions
