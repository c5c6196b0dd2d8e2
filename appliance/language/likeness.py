"""How two facts, or a fact and its source, stand to each other. By words alone, so that it can be checked."""

from appliance.language.packs.pack import Pack, all_packs
from appliance.language.words import plain, stems, without

_DUPLICATE_JACCARD = 0.7
_AGREEING_JACCARD = 0.5


def content(text: str, pack: Pack) -> set[str]:
    return stems(plain(text, pack).replace("'s", ""), pack)


def jaccard(first: set[str], second: set[str]) -> float:
    return len(first & second) / len(first | second) if first or second else 0.0


def replaces(newer: str, older: str, pack: Pack) -> bool:
    """Whether the newer fact repeats or contradicts the older. Either way, only the newer is kept."""
    if jaccard(content(newer, pack), content(older, pack)) >= _DUPLICATE_JACCARD:
        return True
    if _slots(newer, pack) & _slots(older, pack):
        return True
    # The same but for a "not", a number, a day or a side.
    first, second = (
        stems(without(plain(text, pack), pack.memory.changeable, pack.words.negation), pack) for text in (newer, older)
    )
    return bool(first) and first == second


def agree(first: str, second: str, pack: Pack) -> bool:
    """Embeddings hardly tell a thing from its opposite, so the words must overlap, and be negated alike."""
    negated = {bool(pack.words.negation.search(plain(text, pack))) for text in (first, second)}
    return len(negated) == 1 and jaccard(content(first, pack), content(second, pack)) >= _AGREEING_JACCARD


def supports(source: str, fact: str, pack: Pack) -> bool:
    """A fact may only leave words out. It keeps their order, so who did what, and any "not" or "maybe"."""
    said, claimed = plain(source, pack), plain(fact, pack)
    remaining = iter(stem for word in said.split() for stem in content(word, pack))
    in_order = [stem for word in claimed.split() for stem in content(word, pack)]
    qualifiers = (pack.words.negation, pack.words.hedge)
    return (
        bool(in_order)
        and all(stem in remaining for stem in in_order)
        and all(bool(cue.search(said)) == bool(cue.search(claimed)) for cue in qualifiers)
        and all(match.group() in said.split() for match in pack.memory.someone_else.finditer(claimed))
        and not (pack.memory.someone_else.search(said) and not pack.memory.someone_else.search(claimed))
    )


def _slots(fact: str, pack: Pack) -> set[tuple[int, frozenset[str]]]:
    words = without(plain(fact, pack), pack.memory.filler)
    return {
        (number, frozenset(content(match.groupdict().get("of") or "", pack)))
        for number, slot in enumerate(pack.memory.slots)
        if (match := slot.search(words))
    }


def is_instruction(text: str) -> bool:
    """In any language, as models follow them all. This only keeps the memory tidy: the guards are the defence."""
    return any(each.talk.guard.instructions.search(plain(text, each)) for each in all_packs().values())
