"""Whether any answers at all can meet a condition."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise, product
from math import ceil, floor, isfinite, prod

from appliance.domain.condition import Condition, Test, Value
from appliance.domain.form import Form, Kind, Question, Score
from appliance.domain.scoring import full_span

# Past this much work, a condition gets the benefit of the doubt.
_MAX_COMPARISONS_TRIED = 4000
_MAX_NAMED_CHOICES = 6


def dead_rules(form: Form) -> Iterator[tuple[str, str, bool]]:
    """Each question or score with a rule that can never hold: its id, what follows, and whether all of it is dead."""
    parts: dict[str, Question | Score] = {part.id: part for part in form.questions} | {s.id: s for s in form.scores}
    never_asked: set[str] = set()

    def gates(condition: Condition) -> list[Condition]:
        """A question that it names has an answer only if that was asked."""
        named = [parts[each.subject] for each in condition.comparisons()]
        return [
            Condition(test=Test.ANY, parts=(Condition(test=Test.EQUAL, subject=id_), gate))
            for id_, gate in {part.id: part.ask_if for part in named if isinstance(part, Question)}.items()
            if gate
        ]

    def possible(id_: str, named: list[Value]) -> Sequence[Value]:
        part = parts[id_]
        is_dead = never_asked.issuperset(part.items if isinstance(part, Score) else [id_])
        return [] if is_dead else _telling(form, part, named)

    def can_hold(*conditions: Condition, answered: str = "") -> bool:
        whole = Condition(test=Test.ALL, parts=conditions)
        named: dict[str, list[Value]] = {answered: []} if answered else {}
        comparisons = list(whole.comparisons())
        for each in comparisons:
            named.setdefault(each.subject, []).extend([] if each.value is None else [each.value])
        trials = [[*possible(id_, values), *[None] * (id_ != answered)] for id_, values in named.items()]
        if prod(map(len, trials)) * len(comparisons) > _MAX_COMPARISONS_TRIED:
            return True
        cases = (dict(zip(named, values, strict=True)) for values in product(*trials))
        return any(whole.holds({id_: v for id_, v in case.items() if v is not None}) for case in cases)

    for id_, part in parts.items():
        asked = [part.ask_if] if isinstance(part, Question) and part.ask_if else []
        if asked and not (can_hold(*asked) and can_hold(*asked, *gates(asked[0]))):
            never_asked.add(id_)
            alert = " and its alert can never fire" * bool(part.alert_if)
            yield id_, f"is never asked{alert}: no answers meet {asked[0]}", True
        elif part.alert_if and not can_hold(*asked, part.alert_if, answered=id_):
            yield id_, f"has an alert that can never fire: no answer meets {part.alert_if}", True
        elif part.alert_if and (dead := next((c for c in part.alert_if.comparisons() if not can_hold(c)), None)):
            yield id_, f"has an alert of which a part can never fire: no answer meets {dead}", False


def _telling(form: Form, part: Question | Score, named: list[Value]) -> Sequence[Value]:
    """Enough possible answers that any other compares with the `named` values just as one of these does."""
    numbers = [value for value in named if isinstance(value, int | float)]
    if isinstance(part, Score):
        low, high = full_span(form, part)
        return [number for number in _around([*numbers, low, high]) if low <= number <= high]
    match part.type:
        case Kind.OPEN:
            return [True]
        case Kind.YES_NO:
            return [True, False]
        case Kind.CHOICE:
            return [choice.value for choice in part.choices]
        case Kind.MULTI:
            return _selections(part, named)
        case Kind.TIME:
            minutes = [int(time[:2]) * 60 + int(time[3:]) for time in named if isinstance(time, str)]
            return [f"{int(m) // 60:02}:{int(m) % 60:02}" for m in _around(minutes) if 0 <= m < 24 * 60]
    ends = [end for end in (part.min, part.max) if end is not None]
    return [number for number in _around([*numbers, *ends]) if part.allows(number)]


def _around(numbers: Sequence[float]) -> list[float]:
    marks = sorted(set(filter(isfinite, numbers))) or [0]
    beside = (near for mark in marks for near in (mark, ceil(mark) - 1, floor(mark) + 1))
    return sorted({*beside, *((low + high) / 2 for low, high in pairwise(marks))})


def _selections(question: Question, named: list[Value]) -> list[Value]:
    values = [choice.value for choice in question.choices]
    some, others = [v for v in values if v in named], [v for v in values if v not in named]
    sizes = range(len(some) + 1) if len(some) <= _MAX_NAMED_CHOICES else (0, 1, 2, len(some))
    picks = (pick for size in sizes for pick in combinations(some, size))
    return [(*pick, *others[:count]) for pick in picks for count in range(len(others) + 1)]
