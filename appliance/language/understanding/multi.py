"""The options that a reply picks from a list where several may apply: "the first two", "all but the pain", "none"."""

from collections.abc import Sequence

from appliance.domain.form import Question, Scalar
from appliance.domain.reading import Found
from appliance.language.packs.pack import Pack
from appliance.language.understanding.labels import Cues, label_cues, word_cues
from appliance.language.understanding.mentions import Mention, mentions_in
from appliance.language.understanding.numerals import in_digits
from appliance.language.understanding.verdicts import Topic
from appliance.language.words import content, without, words_after


def several_in(text: str, question: Question, pack: Pack) -> Found | None:
    parts, topic, rules = in_digits(text, pack), Topic(question.text, pack), pack.choices
    labels = {choice.value: " ".join(in_digits(choice.label, pack)) for choice in question.choices}
    mentions = mentions_in(parts, _cues(parts, labels, pack))
    rests = _around(mentions, parts)
    everything = [rules.every, rules.both] if len(labels) == 2 else [rules.every]
    takes_all = any(cue.search(rest) and not pack.words.negation.search(rest) for cue in everything for rest in rests)
    if not mentions and not takes_all:
        return _none(parts, question, topic)
    chosen, refused, clear = _sorted(mentions, parts, takes_all, pack)
    if takes_all:
        chosen = set(labels) - refused
    elif not chosen:
        return Found((), sure=refused == set(labels))
    known = content(" ".join([topic.words, *labels.values()]), pack)
    small = (*everything, rules.listing, rules.resuming, pack.words.padding, pack.words.negation, pack.words.exception)
    # What is left may be an option that was not recognised.
    strays = any(content(without(rest, *small, pack.words.rethink), pack) - known for rest in rests)
    doubts = (pack.words.hedge, pack.words.not_so, pack.yes_no.neither, pack.words.rethink, pack.health.ceased)
    doubted = any(topic.is_about_another_time(rest) or any(cue.search(rest) for cue in doubts) for rest in rests)
    dangling = pack.words.negation.search(rests[-1]) and not refused
    sure = clear and all(each.sure for each in mentions) and not (strays or doubted or dangling or chosen & refused)
    unexplained = takes_all and not refused and (mentions or any(map(pack.words.exception.search, parts)))
    return Found(tuple(value for value in labels if value in chosen), sure and not unexplained)


def _cues(parts: Sequence[str], labels: dict[Scalar, str], pack: Pack) -> Cues:
    values, rules = list(labels), pack.choices
    cues = [*label_cues(labels, pack), *word_cues(parts, labels, pack)]
    for subject in pack.health.subjects.values():  # "Shaking" is the option "Tremor".
        if len(named := [value for value, label in labels.items() if subject.ill.fullmatch(label)]) == 1:
            cues.append((subject.ill, named[0], False))
    if mentions_in(parts, cues):
        return cues
    places = [*zip(rules.positions, values, strict=False), (rules.last, values[-1])]
    return [(cue, value, False) for cue, value in places]


def _around(mentions: Sequence[Mention], parts: Sequence[str]) -> list[str]:
    rests = list(parts)
    for mention in reversed(mentions):
        rest = rests[mention.part]
        rests[mention.part] = f"{rest[: mention.start]} {rest[mention.end :]}"
    return [" ".join(rest.split()) for rest in rests]


def _sorted(
    mentions: Sequence[Mention], parts: Sequence[str], takes_all: bool, pack: Pack
) -> tuple[set[Scalar], set[Scalar], bool]:
    """Those chosen, those refused, and whether that is clear. A "no" reaches on through "or", until "just" or "but"."""
    words, rules = pack.words, pack.choices
    chosen: set[Scalar] = set()
    refused: set[Scalar] = set()
    denying, clear = False, True
    for before, mention, after in zip([None, *mentions], mentions, [*mentions[1:], None], strict=False):
        part = parts[mention.part]
        follows = before is not None and before.part == mention.part
        lead = part[before.end if before and follows else 0 : mention.start].strip()
        is_last = after is None or after.part != mention.part
        trail = words_after(part, mention.end, 4) if is_last else ""
        if rules.nothing_but.search(lead):
            denying = False
        elif words.negation.search(lead) or (takes_all and (words.exception.search(lead) or words.but.search(lead))):
            denying, clear = True, clear and not rules.partly.search(lead)
        elif rules.resuming.search(lead):
            denying = False
        elif denying and not takes_all and not (follows and rules.either.search(lead)):
            denying, clear = False, False
        elif follows and not denying and rules.either.search(lead) and words.hedge.search(part) is None:
            clear = clear and not rules.undecided.search(lead)
        if denied_after := bool(words.negation.search(trail)) and not denying:
            clear = clear and not follows and not content(without(trail, words.negation), pack)
        assert not isinstance(mention.value, tuple)
        (refused if denying or denied_after else chosen).add(mention.value)
    return chosen, refused, clear


def _none(parts: Sequence[str], question: Question, topic: Topic) -> Found | None:
    pack = topic.pack
    own = " ".join(in_digits(question.none_choice.label, pack)) if question.none_choice else None
    cues = (pack.choices.none, pack.numbers.nothing, pack.yes_no.no)
    bare = [without(part, pack.words.padding) for part in parts]
    others = [p for p in bare if p != own and not any(cue.fullmatch(p) for cue in cues) and not topic.is_denied_by(p)]
    if len(others) == len(bare):
        return None
    rest = [without(part, pack.health.well) for part in others]
    doubts = (pack.words.hedge, pack.words.exception, pack.words.only, pack.yes_no.neither)
    return Found((), not any(content(part, pack) or any(cue.search(part) for cue in doubts) for part in rest))
