"""The option that a reply describes: by its label, or by another word for the same step of a scale."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from appliance.domain.form import Question, Scalar
from appliance.domain.reading import Found
from appliance.language.packs.pack import Pack
from appliance.language.understanding.labels import Cues, exactly, label_cues, names_and_glosses, shares_a_word
from appliance.language.understanding.leftovers import stands
from appliance.language.understanding.mentions import Mention, mentions_in, negation_of, settled
from appliance.language.understanding.periods import WEEK, period_asked
from appliance.language.understanding.rates import Rate, Wording, rates_in
from appliance.language.understanding.said_rates import affirmed_rates, covers_less, is_more_than_never
from appliance.language.understanding.verdicts import Topic
from appliance.language.words import content, spoken, stems, without, words_before

Steps = Mapping[int, Scalar]

# On a scale from 0 to 100, by how much the nearest label must beat the next, and how near it must be.
_CLEARLY_NEARER, _NEAR = 8, 30
_RARELY, _SOME_DAYS, _MOST_DAYS, _MOST_OF_THE_TIME, _NEARLY_ALL_DAYS, _EVERY_DAY = 20, 40, 65, 72, 88, 100
_WELL, _ILL = 85, 15
_OTHER_WORDS = 4
_BETWEEN = "between two choices"


def at_an_end(parts: Sequence[str], topic: Topic, labels: Mapping[Scalar, str]) -> Found | None:
    """Where only some points have words, "a little pain" is none of them, so the reply must be just those words."""
    pack = topic.pack
    bare = [without(part, pack.words.padding) for part in parts]
    cues = label_cues(labels, pack)
    for step in (0, 100):
        cue = pack.choices.scales["amount"][step]
        if len(ends := [value for value, label in labels.items() if cue.search(label)]) == 1:
            cues.append((cue, ends[0], False))
    mentions = mentions_in(bare, cues)
    if len({mention.value for mention in mentions}) != 1:
        return None
    own = labels[next(value for value in labels if value == mentions[0].value)]
    rest = without(" ".join(bare), *(cue for cue, value, _ in cues if value == mentions[0].value))
    if pack.words.negation.search(rest):
        return None
    doubts = (pack.words.degree, pack.words.hedge, pack.words.not_so, pack.words.but, pack.choices.partly)
    strays = content(rest, pack) - content(f"{topic.words} {own}", pack)
    return Found(mentions[0].value, not strays and not any(cue.search(rest) for cue in doubts))


def described_in(parts: Sequence[str], question: Question, topic: Topic, placed: Found | None = None) -> Found | None:
    """`placed` is the option that the reply names by its place, which counts only if it describes none."""
    pack = topic.pack
    labels, glosses = names_and_glosses(question, pack)
    scale, steps = _scale(labels, pack)
    cues = label_cues(labels, pack) + [(exactly(gloss), value, False) for value, gloss in glosses.items()]
    cues += [(cue, _nearest(step, steps), False) for step, cue in pack.choices.scales.get(scale, {}).items()]
    if any(cue.fullmatch(" ".join(parts)) for cue, *_ in cues):  # "No better, no worse" is one phrase.
        parts = [" ".join(parts)]
    mentions = mentions_in(parts, cues)
    mentions[1:-1] = [each for each in mentions[1:-1] if not pack.words.retraction.fullmatch(parts[each.part])]
    if scale == "frequency":
        mentions = _with_rates(mentions, parts, question, labels, steps, pack)
        for place, each in enumerate(mentions):
            rest = f"{parts[each.part][: each.start]} {parts[each.part][each.end :]}"
            if each.value == steps.get(0) and is_more_than_never(rest, topic, " ".join(labels.values())):
                mentions[place] = replace(each, sure=False)
    if mentions:
        return _chosen(mentions, parts, topic, labels)
    if any(map(pack.yes_no.neither.search, parts)):
        return None
    found = placed or _by_verdict(parts, topic, scale, steps) or _by_word(parts, labels, pack)
    by_gloss = None if found else _by_word(parts, dict.fromkeys(labels, "") | glosses, pack)
    return found or (by_gloss and replace(by_gloss, sure=False))


def _scale(labels: Mapping[Scalar, str], pack: Pack) -> tuple[str, Steps]:
    """The scale on which most labels lie, each on a step of its own."""
    best: tuple[str, Steps] = ("", {})
    ends = [*labels][:1] + [*labels][-1:]
    for name, scale in pack.choices.scales.items():
        cues: Cues = [(cue, step, True) for step, cue in scale.items()]
        placed: dict[int, list[Scalar]] = {}
        denials = []
        for value, label in labels.items():
            if found := [each for each in mentions_in([label], cues) if not _is_denied(each, label, pack)]:
                step = max(found, key=lambda each: each.end - each.start).value
                assert isinstance(step, int)
                placed.setdefault(step, []).append(value)
            elif value in ends and pack.words.negation.search(label) and not pack.yes_no.neither.search(label):
                denials.append(value)
        if 0 in scale and 0 not in placed and len(denials) == 1 and denials[0] == ends[0]:
            placed[0] = denials  # "I am not anxious", before "I am slightly anxious".
        steps = {step: values[0] if len(values) == 1 else _BETWEEN for step, values in placed.items()}
        if len(steps) > max(len(best[1]), len(labels) / 2):
            best = name, steps
    return best


def _is_denied(mention: Mention, label: str, pack: Pack) -> bool:
    """The label "Not severe" is not the step for "severe"."""
    denial = pack.yes_no.denies
    return bool(denial.search(words_before(label, mention.start, 2))) and not denial.search(label[mention.start :])


def _nearest(step: int, steps: Steps) -> Scalar:
    """However little, something is not nothing."""
    near = sorted((abs(step - other), other) for other in steps if other or not step)
    clear = near[0][0] <= _NEAR and (len(near) == 1 or near[1][0] - near[0][0] >= _CLEARLY_NEARER)
    return steps[near[0][1]] if clear or not near[0][0] else _BETWEEN


def _with_rates(
    mentions: list[Mention],
    parts: Sequence[str],
    question: Question,
    labels: Mapping[Scalar, str],
    steps: Steps,
    pack: Pack,
) -> list[Mention]:
    """ "Ten days" is more than half of two weeks, and "twice a week" is less."""
    read, asked = [rates_in(part, pack) for part in parts], period_asked(question, pack)
    # How often it comes says little of how long it stays.
    is_by_time = sum(bool(pack.rates.of_the_time.search(label)) for label in labels.values()) > 1
    is_by_days = any(pack.rates.days.search(label) for label in labels.values())
    is_sure = not is_by_time and not covers_less(parts, asked, pack)
    counts = [
        Mention(_nearest(step, steps), index, rate.start, rate.end, direct=False, sure=is_sure)
        for index, rate in affirmed_rates(read, parts, pack)
        for step in _steps_of(rate, asked, is_by_days)
    ]
    if not mentions and not counts:  # "Not in the last two weeks".
        nevers = [index for index, rates in enumerate(read) for rate in rates if rate.wording is Wording.NEVER]
        is_sure = not covers_less(parts, asked, pack)
        return [Mention(_nearest(0, steps), index, 0, len(parts[index]), False, is_sure) for index in nevers]
    counting = {count.part for count in counts}
    kept = [mention for mention in mentions if mention.direct or mention.part not in counting]
    return sorted([*kept, *counts], key=lambda mention: (mention.part, mention.start))


def _steps_of(rate: Rate, asked: float | None, is_by_days: bool) -> list[int]:
    """One for each end. It has none where the scale's own words say it as well: "never", "most days", "daily"."""
    is_counted = rate.wording is Wording.COUNT or (rate.days and rate.wording in (Wording.BARE, Wording.VAGUE))
    is_regular = rate.wording is Wording.REGULAR and rate.days != 1
    if not (is_counted or is_regular) or not (days := rate.days or asked):
        return []
    ends = [(rate.low + rate.high) / 2] if rate.wording is Wording.VAGUE else [rate.low, rate.high]

    def step(share: float) -> int:
        if share > 1:
            return _EVERY_DAY if is_by_days else _MOST_OF_THE_TIME
        if share > 0.5:
            return _EVERY_DAY if share == 1 and rate.of_days else _NEARLY_ALL_DAYS if share > 0.8 else _MOST_DAYS
        return 0 if not rate.high else _RARELY if rate.high / days < 0.99 / WEEK else _SOME_DAYS

    return [step(end / days) for end in ends]


def _chosen(
    mentions: Sequence[Mention], parts: Sequence[str], topic: Topic, labels: Mapping[Scalar, str]
) -> Found | None:
    pack, affirmed = topic.pack, []
    known = content(" ".join([topic.words, *labels.values()]), pack)
    strays = [len(content(part, pack) - known) > _OTHER_WORDS for part in parts]
    doubted = [bool(pack.words.hedge.search(part) or pack.yes_no.neither.search(part)) for part in parts]
    for before, mention in zip([None, *mentions], mentions, strict=False):
        # In "not better it's worse", the negation is used up by "better".
        since = min(before.end, mention.start) if before and before.part == mention.part else 0
        negation = negation_of(mention, parts, pack, since)
        retracts = since and pack.words.retraction.fullmatch(negation)  # "Afternoon no evening".
        if not negation or retracts or pack.words.negation.search(parts[mention.part][mention.start : mention.end]):
            affirmed.append(replace(mention, sure=mention.sure and not (strays[mention.part] or doubted[mention.part])))
    kept = settled(affirmed, parts, pack, pack.words.retraction)
    if not kept or kept[0].value == _BETWEEN:
        return None
    value = next(value for value in labels if value == kept[0].value)
    own = {mention.part for mention in kept}
    rest = [without(part, *(cue for cue, *_ in label_cues({value: labels[value]}, pack))) for part in parts]
    if longer := _longer_label(value, rest, topic, labels):
        return longer
    # A label such as "On" is also in "I'm on the sofa".
    is_small_word = not stems(labels[value], pack) and any(
        each.direct and content(rest[each.part], pack) - known for each in kept
    )
    elsewhere = any(topic.is_about_another_time(rest[part]) for part in own)
    direct = [mention for mention in affirmed if mention.direct]
    sure = any(mention.sure for mention in kept) and stands(kept, direct, rest, topic)
    return Found(value, sure and not is_small_word and not elsewhere)


def _longer_label(value: Scalar, rest: Sequence[str], topic: Topic, labels: Mapping[Scalar, str]) -> Found | None:
    """ "On, but wriggling" is "On with wriggly movements". With other words after it, "on" is only likely."""
    pack = topic.pack
    longer = {other: label for other, label in labels.items() if label.startswith(f"{labels[value]} ")}
    said = stems(" ".join(part for part in rest if not pack.words.negation.search(part)), pack)
    added = {other: stems(label.removeprefix(labels[value]), pack) for other, label in longer.items()}
    touched = [other for other, words in added.items() if shares_a_word(said, words)]
    if len(touched) == 1:
        doubts = (pack.words.hedge, pack.words.not_so, pack.words.earlier, pack.health.ceased)
        denies = pack.words.negation.search(longer[touched[0]])
        return Found(touched[0], not denies and not any(cue.search(part) for cue in doubts for part in rest))
    others = [without(part, pack.words.padding, pack.health.well) for part in rest]
    unexplained = any(content(part, pack) and not pack.words.negation.search(part) for part in others)
    return Found(value, sure=False) if longer and unexplained else None


def by_place(text: str, question: Question, pack: Pack) -> Found | None:
    rules, choices, words = pack.choices, question.choices, spoken(text, pack)
    places = [*zip(rules.positions, choices, strict=False), (rules.last, choices[-1])]
    places += [(rules.middle, choices[len(choices) // 2])] if len(choices) % 2 else []
    named = [(cue, choice) for cue, choice in places if cue.search(words)]
    if len({choice.value for _, choice in named}) != 1 or pack.words.negation.search(words):
        return None
    cue, choice = named[0]
    return Found(choice.value, sure=not content(without(words, cue, pack.words.padding), pack))


def _by_verdict(parts: Sequence[str], topic: Topic, scale: str, steps: Steps) -> Found | None:
    """ "Like a log" is the good end of how one slept, and "it doesn't hurt" is no pain, and never."""
    verdict = topic.verdict(parts)
    if verdict and scale == "quality":
        value = _nearest(_WELL if verdict.value else _ILL, steps)
    elif verdict and verdict.value and topic.asks_if_well is False and scale in ("frequency", "amount"):
        value = steps.get(0, _BETWEEN)
    else:
        return None
    return None if value == _BETWEEN else Found(value, verdict.sure)


def _by_word(parts: Sequence[str], labels: Mapping[Scalar, str], pack: Pack) -> Found | None:
    """ "My stick" for "With a stick". It is sure when all the label's own words are there."""
    said = stems(" ".join(part for part in parts if not pack.words.negation.search(part)), pack)
    named = {value: stems(label, pack) for value, label in labels.items()}
    shared = set.intersection(*named.values())
    touched = [value for value, words in named.items() if said & (words - shared)]
    if len(touched) != 1 or pack.words.negation.search(labels[touched[0]]):
        return None
    doubts = (pack.words.hedge, pack.words.but, pack.words.exception, pack.words.not_so)
    hedged = any(cue.search(part) for cue in doubts for part in parts)
    return Found(touched[0], sure=named[touched[0]] - shared <= said and not hedged)
