"""The words by which a reply may name an option."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

from appliance.domain.form import Question, Scalar
from appliance.language.packs.pack import Pack
from appliance.language.understanding.periods import reworded, without_past
from appliance.language.words import stems, without

Cues = list[tuple[re.Pattern[str], Scalar, bool]]

_SHARED_LETTERS = 5
_BRACKETS = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


def names_and_glosses(question: Question, pack: Pack) -> tuple[dict[Scalar, str], dict[Scalar, str]]:
    """Each label's own words, and what it has in brackets. They stay together where only the brackets differ."""

    def words(text: str) -> str:
        label = " ".join(reworded(text, pack))
        rest = without_past(label, pack)
        return rest if pack.choices.scales["frequency"][0].fullmatch(rest) else label

    names = {choice.value: words(_BRACKETS.sub(" ", choice.label)) for choice in question.choices}
    glosses = {choice.value: words(" ".join(_BRACKETS.findall(choice.label))) for choice in question.choices}
    shared = [value for value, name in names.items() if not name or [*names.values()].count(name) > 1]
    names |= {value: f"{names[value]} {glosses.pop(value)}".strip() for value in shared}
    return names, {value: gloss for value, gloss in glosses.items() if gloss and [*glosses.values()].count(gloss) == 1}


def label_cues(labels: Mapping[Scalar, str], pack: Pack) -> Cues:
    """Each label itself, and the synonyms of a word that only it holds."""
    cues: Cues = [(exactly(label), value, True) for value, label in labels.items() if label]
    cues += [(cue, value, False) for value, label in labels.items() if (cue := _as_a_denial(label, pack))]
    for group in pack.choices.synonyms:
        named = [value for value, label in labels.items() if group.search(label)]
        if len(named) == 1 and not pack.words.negation.search(without(labels[named[0]], group)):
            cues.append((group, named[0], False))
    return cues


def word_cues(parts: Sequence[str], labels: Mapping[Scalar, str], pack: Pack) -> Cues:
    """The reply's words that belong to one label alone: "stiff" for "Stiffness in the legs"."""
    named = {value: stems(without(label, pack.words.negation), pack) for value, label in labels.items()}
    cues: Cues = []
    for word in {word for part in parts for word in part.split()}:
        touched = [value for value, own in named.items() if shares_a_word(stems(word, pack), own)]
        if len(touched) == 1 and (word not in pack.words.light or len(named[touched[0]]) == 1):
            cues.append((exactly(word), touched[0], False))
    return cues


def shares_a_word(first: set[str], second: set[str]) -> bool:
    """Takes stems. The stemmer leaves "wriggly" and "wriggling" apart, so one may run on a little past the other."""
    return any(
        one == other or _shared_letters(one, other) >= max(_SHARED_LETTERS, len(one) - 2, len(other) - 2)
        for one in first
        for other in second
    )


def _as_a_denial(label: str, pack: Pack) -> re.Pattern[str] | None:
    """ "Not continent" is "Incontinent"."""
    roots = [re.escape(label.removeprefix(each)) for each in pack.choices.opposite_prefixes if label.startswith(each)]
    if not roots or " " in label:
        return None
    subject = "|".join(sorted(pack.words.function))
    return re.compile(
        rf"{pack.yes_no.denies.pattern}(?: (?!{pack.words.degree.pattern})(?:{subject}))? (?:{'|'.join(roots)})(?!\S)"
    )


def _shared_letters(one: str, other: str) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def exactly(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S){re.escape(words)}(?!\S)")
