"""Whether the rest of a reply leaves its value standing, and the words to keep beside the value when it may not."""

from collections.abc import Sequence

from appliance.language.packs.pack import Pack
from appliance.language.understanding.mentions import Mention, is_replaced
from appliance.language.understanding.numerals import in_digits
from appliance.language.understanding.verdicts import Topic
from appliance.language.words import clause_spans, content, without

_LONGEST_QUALIFIER = 300


def stands(kept: Sequence[Mention], mentions: Sequence[Mention], parts: Sequence[str], topic: Topic) -> bool:
    """Not after "but…", "except…" or "I don't know", and not beside another value that nothing explains."""
    pack, words = topic.pack, topic.pack.words
    afterwards = parts[kept[-1].part + 1 if kept else 1 :]
    if any(map(pack.yes_no.neither.search, afterwards)) or (
        kept and any(map(words.retraction.fullmatch, afterwards[-1:]))
    ):
        return False
    if any(map(words.exception.search, parts)) or any(is_contrast(part, pack) for part in afterwards):
        return False
    rivals = [each for each in mentions if each.value != kept[0].value and not is_replaced(each, kept[0], parts, pack)]
    return all(topic.is_about_before(parts[each.part]) for each in rivals)


def is_contrast(part: str, pack: Pack) -> bool:
    """ "But it's worse at night", and not "but thank you"."""
    words = pack.words
    return bool(words.but.search(part) and without(part, words.but, words.padding))


def qualifier(text: str, known: str, pack: Pack) -> str:
    """The reply as it was said, from its first clause that is more than a value. `known` is the question's text."""
    rules, asked = pack.yes_no, content(" ".join(in_digits(known, pack)), pack)
    for start, end in clause_spans(text):
        words = without(" ".join(in_digits(text[start:end], pack)), rules.yes, rules.no, pack.words.padding)
        if not all(word[-1].isdigit() or content(word, pack) & asked for word in words.split()):
            return text[start:].strip(" \t\n.,;:!")[:_LONGEST_QUALIFIER]
    return ""
