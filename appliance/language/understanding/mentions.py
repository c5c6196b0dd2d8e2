"""The places where a reply names a value, and which of them the patient stands by."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from appliance.domain.form import Value
from appliance.language.packs.pack import Pack
from appliance.language.words import words_after, words_before

_NEGATION_REACH = 4
_DISOWNING_REACH = 80  # In letters.


@dataclass(frozen=True)
class Mention:
    """`part` counts the reply's statements. It is `direct` when it uses the question's own terms."""

    value: Value
    part: int
    start: int
    end: int
    direct: bool = True
    sure: bool = True


def mentions_in(parts: Sequence[str], cues: Sequence[tuple[re.Pattern[str], Value, bool]]) -> list[Mention]:
    """In order, less any inside a longer one: "very good" holds "good". Each cue has its value and directness."""
    found: list[Mention] = []
    for index, part in enumerate(parts):
        matches = [
            Mention(value, index, *match.span(), direct) for cue, value, direct in cues for match in cue.finditer(part)
        ]
        reached = -1
        for mention in sorted(matches, key=lambda mention: (mention.start, -mention.end, not mention.direct)):
            if mention.end > reached:
                found.append(mention)
                reached = mention.end
    return found


def negation_of(mention: Mention, parts: Sequence[str], pack: Pack, since: int = 0) -> str:
    """The words from a negation to the mention that it denies, or none. It looks no further back than `since`."""
    part, negation = parts[mention.part], pack.words.negation
    before = words_before(part[since : mention.start], mention.start - since, _NEGATION_REACH)
    if match := negation.search(before):
        return before[match.start() :]
    if is_disowned(parts, mention.part, mention.start, pack) and not since:
        return " ".join([*parts[max(mention.part - 1, 0) : mention.part], part[: mention.start]])
    after = words_after(part, mention.end, _NEGATION_REACH) if pack.words.negation_follows else ""
    return after if negation.search(after) else ""


def disowned_from(parts: Sequence[str], index: int, pack: Pack) -> int | None:
    """Where "I wouldn't say that…" ends in a statement. In German it begins in the one before."""
    lead = f"{words_before(parts[index - 1], len(parts[index - 1]), _NEGATION_REACH)} " if index else ""
    cue, own = pack.yes_no.disowning, parts[index][:_DISOWNING_REACH]
    ends = [match.end() for match in cue.finditer(own)] + [
        match.end() - len(lead) for match in cue.finditer(lead + own)
    ]
    return min((end for end in ends if end > 0), default=None)


def is_disowned(parts: Sequence[str], index: int, position: int, pack: Pack) -> bool:
    start = disowned_from(parts, index, pack)
    return start is not None and start <= position <= start + _DISOWNING_REACH


def settled(
    mentions: Sequence[Mention], parts: Sequence[str], pack: Pack, *retractions: re.Pattern[str]
) -> list[Mention]:
    """Those that stand, which all have one value. There are none after "six or seven"."""
    for index, (earlier, later) in reversed(list(enumerate(pairwise(mentions), 1))):
        if earlier.value != later.value:
            # The later may be its own correction, as "doch" is.
            gap = [*_between(earlier, later, parts), parts[later.part][later.start : later.end]]
            if (_holds(gap, pack.words.rethink) or _holds(gap[:-1], *retractions)) and not _holds(
                gap, pack.words.hedge
            ):
                mentions = mentions[index:]
            break
    today = [bool(pack.words.now.search(part)) for part in parts]
    past = [bool(pack.words.other_time.search(part)) for part in parts]
    hesitant = _holds(parts, pack.words.contrast, pack.words.hedge)
    preferences: tuple[Callable[[Mention], bool], ...] = (
        lambda mention: True,
        lambda mention: not past[mention.part],
        lambda mention: today[mention.part] and sum(today) == 1,
        lambda mention: mention.direct and mention.part == mentions[0].part and not hesitant,
    )
    for prefer in preferences:
        kept = [mention for mention in mentions if prefer(mention)]
        if len({mention.value for mention in kept}) == 1 and not _offers_another(kept, mentions):
            return kept
    return []


def is_replaced(earlier: Mention, later: Mention, parts: Sequence[str], pack: Pack) -> bool:
    """ "Six, no, seven"."""
    in_order = (earlier.part, earlier.start) < (later.part, later.start)
    return in_order and _holds(_between(earlier, later, parts), pack.words.rethink, pack.words.retraction)


def _offers_another(kept: Sequence[Mention], mentions: Sequence[Mention]) -> bool:
    """ "Mild or a bit more" gives two values in one breath."""
    own = {mention.part for mention in kept}
    return any(mention.part in own and mention.value != kept[0].value for mention in mentions)


def _between(earlier: Mention, later: Mention, parts: Sequence[str]) -> list[str]:
    if earlier.part == later.part:
        return [parts[earlier.part][earlier.end : later.start].strip()]
    inner = parts[earlier.part + 1 : later.part]
    return [parts[earlier.part][earlier.end :].strip(), *inner, parts[later.part][: later.start].strip()]


def _holds(parts: Iterable[str], *cues: re.Pattern[str]) -> bool:
    return any(cue.search(part) for part in parts for cue in cues)
