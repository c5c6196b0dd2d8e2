"""The choice in a reply: by its label, its number or its rate, by other words for it, or by its place in the list."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from appliance.domain.form import Question, Scalar
from appliance.domain.reading import Found
from appliance.language.packs.pack import Pack
from appliance.language.understanding.amounts import NUMBER, amounts_in
from appliance.language.understanding.counts import count_in, counted_options, point_in, scale_points
from appliance.language.understanding.described import at_an_end, by_place, described_in
from appliance.language.understanding.labels import names_and_glosses
from appliance.language.understanding.numbers import nothing_in
from appliance.language.understanding.periods import periods_in, reworded
from appliance.language.understanding.rate_scales import RateScale
from appliance.language.understanding.rates import Wording, beside, rates_in
from appliance.language.understanding.said_rates import rate_said
from appliance.language.understanding.verdicts import Topic
from appliance.language.words import content, without


def choice_in(text: str, question: Question, pack: Pack) -> Found | None:
    parts, labels = reworded(text, pack), _labels(question, pack)
    if len(whole := [value for value, label in labels.items() if label == " ".join(parts)]) == 1:
        return Found(whole[0])
    points = scale_points(question, pack)
    return _on_points(text, parts, question, points, pack) if points else _unnumbered(text, parts, question, pack)


def _labels(question: Question, pack: Pack) -> dict[Scalar, str]:
    return {choice.value: " ".join(reworded(choice.label, pack)) for choice in question.choices}


def _on_points(
    text: str, parts: Sequence[str], question: Question, points: Mapping[Scalar, tuple[int, str]], pack: Pack
) -> Found | None:
    """On "2 = Mildly (several days)", "two" is that point, and "two days" is not."""
    choices = (c.model_copy(update={"label": points[c.value][1]}) if c.value in points else c for c in question.choices)
    worded = question.model_copy(update={"choices": tuple(choices)})
    described = {value: label for value, label in _labels(worded, pack).items() if label}
    ends_only, has_number = len(described) < len(question.choices), any(map(NUMBER.search, parts))
    if not ends_only and _counts_something(parts, pack):
        return _unnumbered(text, parts, worded, pack)
    by_number, topic = point_in(text, question, points, pack), Topic(question.text, pack)
    if has_number and not by_number:
        return None
    words = [rest for part in parts if (rest := without(part, NUMBER))]
    by_words = at_an_end(words, topic, described) if ends_only else _unnumbered(", ".join(words), words, worded, pack)
    if by_number and by_words and by_number.value != by_words.value:
        return replace(by_number, sure=False) if has_number else by_words
    return by_number if by_number and (by_number.sure or not by_words) else by_words


def _counts_something(parts: Sequence[str], pack: Pack) -> bool:
    """Whether every number has a unit, a noun or a period."""
    amounts = [amount for part in parts for amount in amounts_in(without(part, pack.numbers.not_a_number), pack)[1]]
    counted = (a.unit or a.per_days or any(cue.fullmatch(a.noun) for cue in pack.numbers.units) for a in amounts)
    rates = [rates_in(part, pack) for part in parts]
    if any(rate.wording is not Wording.BARE or rate.days for each in rates for rate in each):
        bare = any(rate.wording is Wording.BARE and not rate.days for each in rates for rate in each)
        return not bare and any(map(NUMBER.search, parts))
    return all(counted) and (bool(amounts) or any(map(NUMBER.search, parts)))


def _unnumbered(text: str, parts: Sequence[str], question: Question, pack: Pack) -> Found | None:
    labels, topic = _labels(question, pack), Topic(question.text, pack)
    for names in names_and_glosses(question, pack):
        if len(whole := [value for value, name in names.items() if name == " ".join(parts)]) == 1 and parts:
            return Found(whole[0])
    scale, options = RateScale.of(labels, question, pack), counted_options(question, pack)
    if scale and (scale.periods or not options or any(r.days for part in parts for r in rates_in(part, pack))):
        return _on_rates(text, parts, question, scale, topic)
    if not options:
        return described_in(parts, question, topic, by_place(text, question, pack))
    counted = count_in(text, question, options, pack)
    if isinstance(counted, Found):
        # The two of "Major help (two people)" may be meant as its place in the list.
        return counted if 2 * len(options) >= len(labels) else replace(counted, sure=False)
    found = described_in(parts, _with_names(question, pack), topic) or by_place(text, question, pack)
    return replace(found, sure=False) if found and counted and len(options) > len(labels) / 2 else found


def _on_rates(text: str, parts: Sequence[str], question: Question, scale: RateScale, topic: Topic) -> Found | None:
    pack, labels = topic.pack, _labels(question, topic.pack)
    if (placed := by_place(text, question, pack)) and placed.sure and not any(periods_in(part, pack) for part in parts):
        return placed
    known = " ".join(beside(rates_in(label, pack), label, pack) for label in labels.values())
    said = rate_said(parts, topic, scale.recall, known)
    by_rate = scale.option_for(said.rate) if said and said.rate else None
    # "Often (about once a day)" is also "often".
    named = _with_names(question, pack)
    if said and by_rate:
        rests = [rest for part in parts if (rest := beside(rates_in(part, pack), part, pack))]
        by_name = described_in([rest for rest in rests if not pack.words.negation.fullmatch(rest)], named, topic)
        is_rivalled = by_name and by_name.sure and by_name.value != by_rate.value
        return Found(by_rate.value, by_rate.sure and said.sure and not is_rivalled)
    if said and said.rate and said.rate.days:
        # Between "Never" and "Every day", a rate may be "Sometimes".
        by_name = described_in(parts, question, topic)
        return by_name if by_name and by_name.value not in scale.options else None
    if found := described_in(parts, named, topic):
        # "Often" is not "Sometimes", where the next option is "Once a week".
        names = _labels(named, pack)
        is_named = all(names.values()) or any(
            names[each.value] in " ".join(parts) for each in named.chosen(found.value)
        )
        return found if is_named else replace(found, sure=False)
    if placed and not said:
        return placed
    denies = Found(0) if len(parts) == 1 and topic.is_denied_by(parts[0]) else None
    nothing, never = None if said else nothing_in(parts, topic) or denies, scale.never()
    return Found(never.value, never.sure and nothing.sure) if nothing and never else None


def _with_names(question: Question, pack: Pack) -> Question:
    """With no label for an option that has no words beside its amount."""
    choices = (choice.model_copy(update={"label": _name(choice.label, pack)}) for choice in question.choices)
    return question.model_copy(update={"choices": tuple(choices)})


def _name(label: str, pack: Pack) -> str:
    name = label.partition("(")[0]
    words, rules = " ".join(reworded(name, pack)), pack.numbers
    if any(rate.days and rate.wording not in (Wording.ALWAYS, Wording.SHARE) for rate in rates_in(words, pack)):
        return ""
    counting = (NUMBER, *rules.units, *rules.measures.values(), rules.or_more, rules.or_less, *rules.rates.values())
    is_amount = NUMBER.match(without(words, rules.more_than, rules.less_than, rules.at_least, rules.at_most))
    return "" if is_amount or (NUMBER.search(words) and not content(without(words, *counting), pack)) else name
