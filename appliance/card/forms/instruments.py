"""Recognises the PHQ-9 and the GAD-7 in a form, and gives them their sums and bands.

Their items are found by code, or among questions that share a four-step scale, by name and by what each is about.
Neither their order nor the numbers that the form gives the answers count for anything.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any, TypeAlias

from appliance.card.forms.clues import Clues
from appliance.card.forms.form_cues import bare_words, opts_out, says_never
from appliance.card.forms.self_harm import Warn, is_about_self_harm, may_be_about_self_harm
from appliance.card.problems import quoted
from appliance.domain.form import Band, Choice, Form, Kind, Question, Score
from appliance.language.packs.pack import load_pack

_KNOWN = tomllib.loads(Path(__file__).with_name("instruments.toml").read_text("utf-8"))
_STEPS = [0, 1, 2, 3]
# So many items may be worded past recognition before a run of questions no longer looks like the instrument.
_UNRECOGNISED = 2

TOTAL_CODES: dict[str, list[str]] = {each["total"]: list(each["topics"]) for each in _KNOWN["instruments"]}

Instrument: TypeAlias = dict[str, Any]


@dataclass(frozen=True, eq=False)
class _Item:
    question: Question
    clues: Clues

    @cached_property
    def names(self) -> str:
        return bare_words(f"{self.question.id} {self.clues.section} {self.clues.matrix} {self.question.intro or ''}")

    @cached_property
    def steps(self) -> list[Choice]:
        return [choice for choice in self.question.choices if not opts_out(choice.label)]

    @cached_property
    def is_standard(self) -> bool:
        """Whether its labels alone say which step each is."""
        return len(self.steps) == len(_STEPS) and {_step(choice.label) for choice in self.steps} == set(_STEPS)

    @cached_property
    def scale(self) -> tuple[str, ...] | None:
        """The same for questions that can be items of one instrument, and None for one that cannot be an item."""
        question = self.question
        if re.search(_KNOWN["impairment"], bare_words(question.text)):
            return None
        if question.type is Kind.NUMBER and (question.min, question.max) == (_STEPS[0], _STEPS[-1]):
            return (Kind.NUMBER,)
        if question.type is not Kind.CHOICE or len(self.steps) != len(_STEPS):
            return None
        return () if self.is_standard else tuple(bare_words(choice.label) for choice in self.steps)

    @cached_property
    def topics(self) -> set[str]:
        """The codes of the known items that it could be."""
        words, known = bare_words(f"{self.question.id} {self.question.text}"), _KNOWN["instruments"]
        if is_about_self_harm(self.question.text):
            return {each["self_harm"] for each in known if "self_harm" in each}
        patterns = (pair for each in known for pair in each["topics"].items())
        return {code for code, pattern in patterns if code in self.clues.codes or re.search(pattern, words)}

    def points(self) -> tuple[float | None, ...]:
        ranked = sorted(self.steps, key=lambda c: (_step(c.label) if self.is_standard else c.points) or 0)
        ranked = ranked[::-1] if ranked and says_never(ranked[-1].label) else ranked
        return tuple(ranked.index(choice) if choice in ranked else None for choice in self.question.choices)


def _step(label: str) -> int | None:
    words = bare_words(label)
    found = (int(step) for step, patterns in _KNOWN["steps"].items() if re.search("|".join(patterns), words))
    return 0 if says_never(label) else next(found, None)


def with_known_scores(form: Form, clues: Mapping[str, Clues], other_names: str, language: str, warn: Warn) -> Form:
    """Whatever the form says for itself is kept. It also marks the PHQ-9's item on self-harm. `clues` are by id."""
    free = [_Item(question, clues[question.id]) for question in form.questions]
    for instrument in _KNOWN["instruments"]:
        title, found = bare_words(f"{form.id} {form.name} {other_names}"), False
        while items := _by_code(instrument, free) or _by_name_and_topic(instrument, free, title, warn):
            free, found = [item for item in free if item not in items], True
            title = ""  # It vouches for one run of questions only.
            form = _with_score(form, instrument, items, language)
            if "self_harm" in instrument:
                form = _with_marked(form, _self_harm_item(instrument, items, warn))
        if not found:
            _warn_of_likeness(instrument, free, title, warn)
    return form


def _by_code(instrument: Instrument, free: list[_Item]) -> list[_Item]:
    by_code = {code: item for item in reversed(free) if item.scale is not None for code in item.clues.codes}
    items = [by_code[code] for code in instrument["topics"] if code in by_code]
    return items if len(set(items)) == len(instrument["topics"]) else []


def _pools(free: list[_Item]) -> list[list[_Item]]:
    """The questions that share a scale: within each section first, and then across sections."""
    pools: dict[object, list[_Item]] = {}
    for by_section in (True, False):
        for item in free:
            if item.scale is not None:
                pools.setdefault((by_section and item.clues.section, item.scale), []).append(item)
    return [list(pool) for pool in dict.fromkeys(map(tuple, pools.values()))]


def _is_named(instrument: Instrument, words: str) -> bool:
    return bool(re.search(instrument["family"], words))


def _by_name_and_topic(instrument: Instrument, free: list[_Item], title: str, warn: Warn) -> list[_Item]:
    size, pools = len(instrument["topics"]), _pools(free)
    others = [other for other in _KNOWN["instruments"] if other is not instrument]
    for pool in pools:
        for place in ("question.id", "clues.matrix", "names"):
            named = [item for item in pool if _is_named(instrument, bare_words(attrgetter(place)(item)))]
            if len(named) == size:
                return named
    for pool in pools:
        is_named = _is_named(instrument, f"{title} {pool[0].names}")
        items = _likest_run(instrument, pool)
        covered = len(_topics(instrument, items))
        if len(items) == size and is_named and covered >= size - (_UNRECOGNISED if len(pool) == size else 0):
            return items
        if covered == size and (is_named or pool[0].is_standard):
            cause = f"{_span(items)} are taken for the {instrument['name']} by their wording alone, and scored so"
            warn(items[0].question.id, cause, f"If that is right, put {instrument['name']} in the file's name")
            return items
    whole = [pool for pool in pools if len(pool) == size and not any(_is_named(o, pool[0].names) for o in others)]
    return whole[0] if len(whole) == 1 and re.search(instrument["named"], title) else []


def _likest_run(instrument: Instrument, pool: list[_Item]) -> list[_Item]:
    size = len(instrument["topics"])
    runs = [pool[start : start + size] for start in range(max(1, len(pool) - size + 1))]
    return max(runs, key=lambda run: len(_topics(instrument, run)))


def _topics(instrument: Instrument, items: Sequence[_Item]) -> dict[str, _Item]:
    """As many of its topics as can each have an item of their own: a maximum bipartite matching."""
    pairs: dict[str, _Item] = {}

    def place(item: _Item, tried: set[str]) -> bool:
        for code in instrument["topics"]:
            if code in item.topics and code not in tried:
                tried.add(code)
                if code not in pairs or place(pairs[code], tried):
                    pairs[code] = item
                    return True
        return False

    for item in items:
        place(item, set())
    return pairs


def _with_score(form: Form, instrument: Instrument, items: list[_Item], language: str) -> Form:
    """The form's own sum gets the bands if it counts as the published one does. Otherwise both are kept."""
    labels, name, scores = load_pack(language).report, instrument["name"], list(form.scores)
    bands = tuple(Band(min=low, max=high, label=labels[f"band_{band}"]) for low, high, band in instrument["bands"])
    ids, points = tuple(item.question.id for item in items), tuple(item.points() for item in items)
    agrees = points == tuple(_points(item.question) for item in items)
    sums = (score for score in scores if not score.formula and sorted(score.items) == sorted(ids))
    own = next((s for s in sums if points == tuple(_points(s.as_counted(item.question)) for item in items)), None)
    if own:
        name = own.name if re.search(instrument["named"], bare_words(own.name)) else f"{name}: {own.name}"
        scores[scores.index(own)] = own if own.bands else own.model_copy(update={"bands": bands, "name": name})
    else:
        taken = {part.id.lower() for part in form.questions} | {score.id.lower() for score in scores}
        name = next(each for each in _numbered(name) if each.lower() not in taken)
        scores.append(Score(id=name, name=name, items=ids, bands=bands, inferred=True, points=() if agrees else points))
    return form.model_copy(update={"scores": tuple(scores)})


def _points(question: Question) -> tuple[float | None, ...]:
    return tuple(choice.points for choice in question.choices)


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} ({number})" for number in count(2))


def _self_harm_item(instrument: Instrument, items: list[_Item], warn: Warn) -> Question:
    """Where no wording says which it is, a guess that is owned up to is safer than no alert."""
    for item in items:
        if item.question.self_harm or is_about_self_harm(item.question.text, item.clues):
            return item.question
    topics = _topics(instrument, items)
    if likely := [item for item in items if may_be_about_self_harm(item.question.text)]:
        return likely[-1].question
    unplaced = [item for item in items if item not in topics.values()] or items
    ninth = [item for item in unplaced if re.search(r"\D0?9$", item.question.id)]
    guess = topics.get(instrument["self_harm"], (ninth or unplaced)[-1]).question
    cause = f"no item of the {instrument['name']} plainly asks about self-harm, so {quoted(guess.id)} is taken for it"
    warn(guess.id, cause, 'Mark the right one, as "Questions about self-harm" in docs/forms.md shows')
    return guess


def _with_marked(form: Form, marked: Question) -> Form:
    questions = (q.model_copy(update={"self_harm": True}) if q.id == marked.id else q for q in form.questions)
    return form.model_copy(update={"questions": tuple(questions)})


def _warn_of_likeness(instrument: Instrument, free: list[_Item], title: str, warn: Warn) -> None:
    size, name = len(instrument["topics"]), instrument["name"]
    places = " ".join([title, *{bare_words(item.clues.section) for item in free}])
    related = [item for item in free if _is_named(instrument, item.names) or item.clues.codes & {*instrument["topics"]}]
    runs = [_likest_run(instrument, pool) for pool in _pools(free)]
    alike = [run for run in runs if len(_topics(instrument, run)) >= size - _UNRECOGNISED]
    is_named = re.search(instrument["named"], places) or any(re.search(instrument["named"], i.names) for i in related)
    is_likely = len(related) > size / 2 or alike or _is_named(instrument, title)
    if is_named or (is_likely and not re.search(instrument["relatives"], places)):
        suspects = related or next(iter(alike), [])
        cause = f"{f'{_span(suspects)} look' if suspects else 'it looks'} like the {name}, and no {name} score is given"
        cure = f"That needs its {size} questions, each with the same four answers, in a form or a section named {name}"
        warn(suspects[0].question.id if suspects else "", cause, cure)


def _span(items: Sequence[_Item]) -> str:
    return f"the questions from {quoted(items[0].question.id)} to {quoted(items[-1].question.id)}"
