"""Words that change an earlier answer, found by what they name: "Sorry, the pain was actually eight".

A change is sure when the words own up to one, name one question, give its value and say nothing else. With less than
that it is only proposed, and the old answer stands until the patient agrees.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

from appliance.domain.form import Kind
from appliance.domain.reading import Answered, Awaiting, Context, Found, Reading, Route
from appliance.language.packs.pack import Pack
from appliance.language.understanding.amounts import NUMBER
from appliance.language.understanding.numerals import in_digits
from appliance.language.understanding.subjects import Subject
from appliance.language.understanding.values import find_value
from appliance.language.words import clause_spans, clauses, content, plain, spoken, stems, without

_LONGEST_WORDS = 30
_OTHER_WORDS = 2
_MOST_TRIED = 8
# A bare yes or no could be about any question.
_TELLING_KINDS = [Kind.NUMBER, Kind.CHOICE, Kind.MULTI, Kind.TIME, Kind.DURATION]


class Correction:
    """One utterance, which may or may not be one."""

    def __init__(self, text: str, context: Context, pack: Pack) -> None:
        self._text, self._context, self._pack, self._words = text, context, pack, spoken(text, pack)
        rules = pack.routes
        self._is_outright = any(map(rules.correction.search, [self._words, *clauses(text, pack)]))
        self._is_marked = self._is_outright or bool(rules.second_thoughts.search(self._words))
        is_answered = any(each.question == context.question for each in context.before)
        self._open = None if is_answered else context.question

    def reading(self) -> Reading | None:
        """None for "No, I meant seven" too, if that is about the last answer."""
        if not self._context.before or len(self._words.split()) > _LONGEST_WORDS or not self._may_be_one():
            return None
        pack, words = self._pack, self._words
        ranks = [Subject(each.question, pack).rank(words) for each in self._context.before]
        best, rival = max(ranks), Subject(self._open, pack).rank(words) if self._open else (0, False)
        if not best[0]:
            return None if rival[0] else self._by_value()
        named = self._named(ranks)
        looks_back = self._is_outright or pack.words.earlier.search(words)
        if best[0] == rival[0] and not looks_back:  # "I didn't fall", to "Were you hurt when you fell?".
            named = [each for each in named[:1] if best > rival and each.question.type is Kind.YES_NO]
        if best[0] < rival[0] or not named:
            return None
        top = [each for each, rank in zip(self._context.before, ranks, strict=True) if rank[0] == best[0] > rival[0]]
        return self._by_name(named, top)

    def _named(self, ranks: Sequence[tuple[int, bool]]) -> list[Answered]:
        """Likeliest first. "How bad is it?" goes by the name of the question before it."""
        before = self._context.before
        places = [
            place
            for place, each in enumerate(before)
            if ranks[place][0] or (place and ranks[place - 1][0] and Subject(each.question, self._pack).is_unnamed)
        ]
        return [before[place] for place in sorted(places, key=lambda n: (ranks[n], n), reverse=True)][:_MOST_TRIED]

    @property
    def is_about_the_open_question(self) -> bool:
        earlier = self._context.earlier
        if not self._open or not earlier:
            return False
        own, last = (Subject(question, self._pack).rank(self._words) for question in (self._open, earlier))
        return own > last

    def _may_be_one(self) -> bool:
        """With no word of regret, it takes a number, or a reply that does not answer its own question."""
        if self._is_marked:
            return True
        if not self._open or self._context.awaiting is not Awaiting.ANSWER or "?" in self._text:
            return False
        if self._open.closed:
            return not self._answers_the_open_question
        return any(map(NUMBER.search, in_digits(self._text, self._pack)))

    @cached_property
    def _answers_the_open_question(self) -> bool:
        return bool(self._open and self._open.closed and find_value(self._text, self._open, self._pack))

    @property
    def _takes_any_words(self) -> bool:
        question, awaiting = self._context.question, self._context.awaiting
        return awaiting is Awaiting.FOLLOW_UP or bool(question and not question.closed)

    def _by_name(self, named: Sequence[Answered], top: Sequence[Answered]) -> Reading | None:
        """`top` are those that are named best. A number says more than the yes that the same words imply."""
        valued = [each for each in named if each.question.closed and each.question.type is not Kind.YES_NO]
        first = named[0].question
        for earlier in (
            *valued,
            *(each for each in named if each.question.type is Kind.YES_NO and each in (named[0], *top)),
        ):
            if found := self._change_to(earlier):
                alike = [each for each in top if each.question.type is earlier.question.type]
                return Reading(
                    Route.CORRECTION, found.value, found.sure and alike == [earlier], about=earlier.question.id
                )
        adds_words = not first.closed and stems(Subject(first, self._pack).others_in(self._bare), self._pack)
        if self._is_outright:
            return Reading(Route.CORRECTION, sure=bool(adds_words), about=first.id)
        fits_here = self._takes_any_words or self._answers_the_open_question or "?" in self._text
        is_added = adds_words and self._is_marked and len(top) == 1 and not fits_here
        return Reading(Route.CORRECTION, about=first.id) if is_added else None

    def _change_to(self, earlier: Answered) -> Found | None:
        pack, question, subject = self._pack, earlier.question, Subject(earlier.question, self._pack)
        if not self._is_marked and (
            earlier.value is None or (self._takes_any_words and question.type is not Kind.NUMBER)
        ):
            return None
        others = subject.others_in(self._bare)
        if question.type is not Kind.YES_NO:
            steps = (cue for scale in pack.choices.scales.values() for cue in scale.values())
            others = without(others, NUMBER, *steps, *pack.numbers.measures.values(), pack.numbers.over)
        strays = len(content(without(others, pack.words.negation, pack.health.well, pack.health.ill), pack))
        if strays > _OTHER_WORDS and not self._is_outright:
            return None
        is_yes_no = question.type is Kind.YES_NO
        found = self._yes_or_no(subject) if is_yes_no else self._value_after_name(subject, earlier)
        if not found or found.value == earlier.value:
            return None
        doubts = (
            not self._is_marked or question.self_harm or "?" in self._text,
            self._answers_the_open_question and not self._is_outright,
            self._context.awaiting is Awaiting.FOLLOW_UP and not self._is_outright,
            # "The pain was eight yesterday" may change nothing, but "I did fall on Tuesday" does.
            strays or not subject.is_all_in(self._words)
            if is_yes_no
            else stems(without(others, pack.words.negation), pack),
        )
        return Found(found.value, found.sure and not any(doubts))

    def _yes_or_no(self, subject: Subject) -> Found | None:
        """From the clause that names it on, as a "no" before that may answer the open question."""
        pack, said = self._pack, self._said
        starts = [start for start, end in clause_spans(said) if subject.places_in(plain(said[start:end], pack))]
        words = ", ".join(clauses(said[starts[0] :] if starts else said, pack))
        if (opening := pack.yes_no.no.match(words)) and starts and pack.words.retraction.fullmatch(opening.group()):
            words = words[opening.end() :].strip()
        # "About the fall" only points at the question.
        cues = (pack.routes.speaker, pack.words.negation, pack.yes_no.yes)
        is_a_statement = any(cue.search(part) for cue in cues for part in words.split(", "))
        is_asking = "?" in self._text and not self._is_outright
        return find_value(words, subject.question, pack) if is_a_statement and not is_asking else None

    def _value_after_name(self, subject: Subject, earlier: Answered) -> Found | None:
        """In "eight, with the pain" the value comes first, and is more likely the open question's."""
        pack, question, tokens = self._pack, earlier.question, self._said.split()
        first = next((n for n, token in enumerate(tokens) if subject.places_in(plain(token, pack))), None)
        whole = find_value(self._said, question, pack)
        after = whole if first is None else find_value(" ".join(tokens[first:]), question, pack)
        if whole and (whole == after or self._is_outright) and whole.value != earlier.value:
            return whole
        if whole and not after and self._answers_the_open_question and not self._is_outright:
            return None
        found = whole if whole and whole.value != earlier.value else self._last_value(earlier)
        return found and Found(found.value, sure=False)

    def _last_value(self, earlier: Answered) -> Found | None:
        """The eight of "I said six but it was eight", and of "from six to eight", but not of "six or eight"."""
        pack, tokens = self._pack, self._said.split()
        said_before = (find_value(" ".join(tokens[:end]), earlier.question, pack) for end in range(1, len(tokens)))
        cut = next((end for end, each in enumerate(said_before, 1) if each and each.value == earlier.value), None)
        if cut is None or pack.choices.undecided.match(plain(rest := " ".join(tokens[cut:]), pack)):
            return None
        return find_value(rest, earlier.question, pack)

    def _by_value(self) -> Reading | None:
        """ "Sorry, I meant worse" names nothing, but fits only an answer further back."""
        pack, last = self._pack, self._context.earlier
        if not self._is_marked or self._context.awaiting is not Awaiting.ANSWER or not self._said.strip():
            return None
        if self._is_outright and last and last.closed and find_value(self._said, last, pack):
            return None
        if not self._is_outright and (self._answers_the_open_question or "?" in self._text):
            return None
        kinds = [Kind.NUMBER] if self._takes_any_words and not self._is_outright else _TELLING_KINDS
        fitting = [each for each in reversed(self._context.before) if each.question.type in kinds]
        for earlier in fitting[:_MOST_TRIED]:
            question = earlier.question
            rest = without(Subject(question, pack).others_in(self._bare), NUMBER, pack.words.negation)
            if content(rest, pack):
                continue
            found = find_value(self._said, question, pack) or self._last_value(earlier)
            if found and found.value != earlier.value:
                return Reading(Route.CORRECTION, found.value, sure=False, about=question.id)
        return None

    @cached_property
    def _bare(self) -> str:
        pack, text = self._pack, self._said
        return without(" ".join(in_digits(text, pack)), pack.words.padding, pack.numbers.estimate, pack.words.rethink)

    @cached_property
    def _said(self) -> str:
        """The text as written, less the words of regret. "8:30" would lose its sense as plain words."""
        pack, rules = self._pack, self._pack.routes
        tokens = [(token, words) for token in self._text.split() if (words := spoken(token, pack))]
        starts = list(accumulate((len(words) + 1 for _, words in tokens), initial=0))
        joined = " ".join(words for _, words in tokens)
        spans = [match.span() for cue in (rules.second_thoughts, rules.answer_words) for match in cue.finditer(joined)]
        for start in starts[:-1] if self._is_outright else ():
            if match := rules.correction.match(joined[start:]):
                spans.append((0, start + match.end()))
        kept: list[str] = []
        for (token, words), start in zip(tokens, starts, strict=False):
            # The "no" of "no, wait" goes with it.
            end = start + len(words) + 2 * bool(pack.words.retraction.fullmatch(words))
            is_cut = any(first < end and start < last for first, last in spans)
            kept.append(("," if token[-1] in ",.;:!" and kept else "") if is_cut else token)
        return " ".join(filter(None, kept)).strip(", ")
