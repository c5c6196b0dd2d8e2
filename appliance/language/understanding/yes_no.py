"""A yes or a no, in so many words or by what the reply says of the question's subject."""

from collections.abc import Sequence

from appliance.domain.reading import Found
from appliance.language.packs.pack import Pack
from appliance.language.understanding.double_negatives import twice_denied
from appliance.language.understanding.leftovers import is_contrast
from appliance.language.understanding.mentions import Mention, mentions_in, negation_of, settled
from appliance.language.understanding.verdicts import Topic
from appliance.language.words import content, plain, statements, without

_BRIEF_WORDS = 3


def yes_or_no_in(text: str, question: str, pack: Pack) -> Found | None:
    rules, topic = pack.yes_no, Topic(question, pack)
    everything = statements(text, pack)
    if any(map(rules.understatement.search, everything)):
        return Found(True, sure=False)
    if (inner := twice_denied(everything, pack)) is None:
        return _plainly(text, everything, topic)
    denied = _plainly(inner, [inner], topic)
    opening = next(
        (value for value, cue in ((True, rules.yes), (False, rules.no)) if cue.fullmatch(everything[0])), None
    )
    if denied:
        return Found(not denied.value, sure=opening is (not denied.value))
    return None if opening is None else Found(opening, sure=False)


def _plainly(text: str, everything: Sequence[str], topic: Topic) -> Found | None:
    pack, rules = topic.pack, topic.pack.yes_no
    undecided = any(rules.neither.search(words) for words in (*everything, " ".join(everything)))
    if undecided and rules.neither.match(without(" ".join(everything), pack.words.padding)):
        return None
    parts = [part for part in everything if not rules.neither.search(part)]
    found = _said(parts, topic) or (None if undecided else _implied(parts, topic) or _leaning(text, parts, pack))
    doubted = undecided or rules.negative_question.match(topic.words) or (found and _is_qualified(found, parts, topic))
    return Found(found.value, sure=False) if found and doubted else found


def _said(parts: Sequence[str], topic: Topic) -> Found | None:
    """A yes or a no in so many words, which the rest of the reply must not take back."""
    pack, words = topic.pack, topic.pack.words
    cues = [(pack.yes_no.yes, True, True), (pack.yes_no.no, False, True)]
    bare = [_bare(part, pack) for part in parts]
    said = mentions_in(bare, cues)
    if not said:
        return None
    if not any(map(words.rethink.search, parts)):
        said[1:] = [each for each in said[1:] if not _is_filler(each, bare, pack)]
    kept = settled(said, bare, pack)
    if not kept or any(mention.value != kept[0].value for mention in said if mention.part > kept[-1].part):
        return Found(said[-1].value, sure=False)
    first, value = kept[0], bool(kept[0].value)
    own, rest = bare[first.part], [bare[first.part][first.end :].strip(), *parts[first.part + 1 :]]
    implied = _implied([part for part in rest if part], topic)
    contradicted = implied is not None and implied.value != value
    before = own[: first.start]
    doubts = (
        first.start > 0 and len(own.split()) - len(own[first.start : first.end].split()) > _BRIEF_WORDS,
        words.hedge.search(own[: first.end]) or any(words.hedge.fullmatch(part) for part in [*bare, rest[0]]),
        words.negation.search(before) and (value or content(without(before, words.negation), pack)),
        implied and contradicted and implied.sure,
        value and not implied and any(_is_bare_denial(part, topic) for part in rest),
    )
    return Found(value, sure=not any(doubts))


def _is_filler(mention: Mention, parts: Sequence[str], pack: Pack) -> bool:
    """The "yeah" of "no, none at all, yeah, everything is normal" takes nothing back. One that ends the reply may."""
    part = parts[mention.part]
    goes_on = mention.end < len(part) or mention.part < len(parts) - 1
    in_the_middle = goes_on and len(" ".join([*parts[: mention.part], part[: mention.start]]).split()) > _BRIEF_WORDS
    return in_the_middle and bool(pack.words.backchannel.fullmatch(part[mention.start : mention.end]))


def _is_bare_denial(part: str, topic: Topic) -> bool:
    """ "Yes, I haven't" and "yes, not really" agree with something else than the question."""
    words = topic.pack.words
    is_bare = not content(without(part, words.negation), topic.pack) and not words.degree.search(part)
    return bool(words.negation.search(part)) and is_bare and topic.asks_if_well is not False


def _is_qualified(found: Found, parts: Sequence[str], topic: Topic) -> bool:
    """Whether words are left over that could change it. Those that take from an all-clear weigh the most."""
    pack, words, rules = topic.pack, topic.pack.words, topic.pack.yes_no
    if any(map(words.exception.search, parts)):
        return True
    if found.value != bool(topic.asks_if_well):
        return bool(found.value) and any(_is_not_what_was_asked(part, topic) for part in parts)
    # "No, but I nearly fell" is still no fall.
    is_event = any(subject.event for subject in topic.subjects)
    if is_event and not found.value and _is_beside_the_point(parts, topic):
        return any(map(words.only.search, parts))
    for part in parts:
        rest = without(part, rules.yes, rules.no)
        denied = words.negation.search(rest)
        if (
            (is_contrast(rest, pack) and (found.value or not denied))
            or (_is_limited(rest, pack) and not denied)
            or (rules.partly.search(part) and not rules.how_often.search(topic.words))
            or (not found.value and not denied and (rules.at_times.match(rest) or topic.is_affirmed_by(rest)))
            or _names_a_symptom(rest, topic)
        ):
            return True
    return False


def _is_limited(part: str, pack: Pack) -> bool:
    """ "Only at night" and "just the usual", but not "just fine"."""
    match = pack.words.only.search(part)
    return bool(match and without(part[match.end() :], pack.words.padding, pack.health.well))


def _names_a_symptom(part: str, topic: Topic) -> bool:
    """One that is not denied, and that the question does not take for granted, as "Does the pain move?" does."""
    pack = topic.pack
    symptoms = [*pack.guard.symptoms, *(subject.ill for subject in pack.health.subjects.values())]
    granted = [match.group() for match in pack.yes_no.granted.finditer(topic.words)]
    cues = [(cue, True, True) for cue in symptoms if not any(map(cue.search, granted))]
    cues += [(subject.well, False, True) for subject in pack.health.subjects.values()]  # "Never slept better".
    return any(
        mention.value
        and not negation_of(mention, [part], pack)
        and not pack.words.negation.search(part[: mention.start])
        for mention in mentions_in([part], cues)
    ) and not topic.is_about_another_time(part)


def _is_not_what_was_asked(part: str, topic: Topic) -> bool:
    """ "Yes, last year" to "this week", "yes, I used to", "yes, nearly" and "yes, but not today"."""
    pack, words = topic.pack, topic.pack.words
    is_limited_in_time = pack.yes_no.recently.search(topic.words)
    is_event = any(subject.event for subject in topic.subjects)
    return bool(
        (is_limited_in_time and topic.is_about_another_time(part))
        or (pack.yes_no.no_longer.search(part) and not pack.yes_no.ever.search(topic.words))
        or (is_event and words.not_so.search(part) and not words.not_so.search(topic.words))
        or (is_limited_in_time and words.negation.search(part) and words.now.search(part))
    )


def _bare(part: str, pack: Pack) -> str:
    """Without "but" or "please", unless those are what the patient thought better with, or part of the answer."""
    if pack.words.rethink.search(part):
        return part
    bare = without(part, pack.words.joins, pack.words.padding)
    return bare if pack.yes_no.yes.search(bare) or pack.yes_no.no.search(bare) else part


def _is_beside_the_point(parts: Sequence[str], topic: Topic) -> bool:
    """ "No, but I nearly fell" is still no."""
    return any(topic.pack.words.not_so.search(part) or topic.is_about_another_time(part) for part in parts)


def _implied(parts: Sequence[str], topic: Topic) -> Found | None:
    verdict = topic.verdict(parts) if topic.asks_if_well is not None else None
    by_verdict = verdict and Found(verdict.value == topic.asks_if_well, verdict.sure)
    found = [each for each in (by_verdict, _counted(parts, topic)) if each] or _restated(parts, topic)
    if not found:
        return None
    agreed = len({each.value for each in found}) == 1
    excepted = found[0].value == bool(topic.asks_if_well) and any(map(topic.pack.words.exception.search, parts))
    return Found(found[0].value, agreed and not excepted and any(each.sure for each in found))


def _counted(parts: Sequence[str], topic: Topic) -> Found | None:
    """ "Twice" is yes to "Have you fallen?", but not to "Do you always take them?" or "Did you sleep well?"."""
    pack, rules = topic.pack, topic.pack.yes_no
    asked = content(topic.words, pack)
    for index, part in enumerate(parts):
        bare = part if rules.at_times.match(part) else without(part, pack.words.joins, pack.words.padding)
        always, at_times = rules.always.search(bare), rules.at_times.search(bare)
        if not (always or at_times) or pack.words.negation.search(part):
            continue
        if not (rules.always.match(bare) or rules.at_times.match(bare)):
            continue
        rest = without(bare, rules.always, rules.at_times)
        fits = always or not (topic.asks_if_well or rules.how_often.search(topic.words))
        strays = len(content(rest, pack) - asked) > (2 if topic.asks_if_well is False else 0)
        doubted = pack.words.hedge.search(part) or _is_beside_the_point(parts, topic)
        # After other words, it may be those that happen twice.
        led = any(content(without(before, pack.words.padding), pack) - asked for before in parts[:index])
        return Found(True, sure=bool(fits) and not (strays or doubted or led))
    return None


def _restated(parts: Sequence[str], topic: Topic) -> list[Found]:
    """ "I had a visitor on Monday" answers in the question's own words. It is sure when it adds no others."""
    pack, asked = topic.pack, content(topic.words, topic.pack)
    found = []
    for part in parts:
        said = content(without(part, pack.words.negation), pack)
        if topic.is_denied_by(part) and not topic.asks_if_well:
            found.append(Found(False))
        elif said & asked:
            hedged = pack.words.hedge.search(part) or pack.words.degree.search(part)
            whole = said == asked and len(parts) == 1 and not hedged and not _is_beside_the_point([part], topic)
            found.append(Found(not pack.words.negation.search(part), sure=whole))
    return found


def _leaning(text: str, parts: Sequence[str], pack: Pack) -> Found | None:
    readings = (without(" ".join(parts), pack.words.padding), plain(text, pack))
    for value, cue in ((False, pack.yes_no.leaning_no), (True, pack.yes_no.leaning_yes)):
        if any(map(cue.search, readings)):
            return Found(value, sure=False)
    return None
