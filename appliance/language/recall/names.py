"""The names in a sentence. A recogniser may write no capitals, and German gives one to every noun."""

from collections.abc import Container, Iterator, Sequence
from functools import cache

from appliance.language.packs.pack import Pack, all_packs, load_pack
from appliance.language.recall.tokens import Tokens
from appliance.language.understanding.person_mentions import OWNS
from appliance.language.understanding.relations import Sex, qualifier_in
from appliance.language.words import plain


def sex_of_name(name: str, pack: Pack) -> Sex | None:
    first = "".join(plain(name, pack).split()[:1])
    for each in (pack, *all_packs().values()):
        if first in each.recall.names.she or first in each.recall.names.he:
            return "she" if first in each.recall.names.she else "he"
    return None


def dies_at(tokens: Tokens, at: int, pack: Pack) -> bool:
    """Whether the words from here are "died" or "has sadly died"."""
    idle = pack.words.function | pack.words.light | {OWNS}
    while not tokens.is_at(at, pack.recall.deaths.after_person):
        if not (tokens.word(at) in idle or tokens.word(at).isdigit()) or tokens.is_at(at, pack.recall.deaths.not_so):
            return False
        at += 1
    return True


class NameFinder:
    """`relations` are where the words for a relative or a pet stand. `known` are plain first names."""

    def __init__(
        self, tokens: Tokens, relations: Sequence[tuple[int, int]], known: Container[str], pack: Pack, *, as_note: bool
    ) -> None:
        self._tokens, self._relations, self._known, self._pack = tokens, relations, known, pack
        self._rules, self._as_note = pack.recall.names, as_note
        self._taken = {at for start, end in relations for at in range(start, end)}
        self._taken |= {start for start, _ in tokens.spans(pack.people.no_name)}
        self._namings = {end for _, end in tokens.spans(self._rules.naming)}
        self._namings |= {
            end for _, end in tokens.spans(self._rules.married_to) if any(each.is_capital for each in tokens[end:][:1])
        }
        self._capitals_tell = pack.talk.guard.capitals_mark_names

    def people(self) -> Iterator[tuple[int, int]]:
        """Each with any title and surname."""
        tokens, at, last = self._tokens, 0, -1
        while at < len(tokens):
            is_title = tokens.is_at(at, self._rules.titles) and any(
                t.is_capital and not t.gap for t in tokens[at + 1 :][:1]
            )
            is_title &= tokens[at].is_capital or tokens.word(at) not in self._rules.also_words
            is_title &= not any(tokens.is_at(at - 1, cue) for cue in (self._pack.people.mine, self._pack.people.theirs))
            skipped = [
                place
                for place in range(last + 1, at)
                if not (tokens[place].in_brackets or tokens.word(place).isdigit())
            ]
            is_listed = last >= 0 and (
                bool(tokens[at].gap) if not skipped else skipped == [at - 1] and tokens.joins(at - 1, self._pack)
            )
            if is_title or self._is_name(at, is_listed=is_listed):
                end = at + 1 + is_title
                while self._capitals_tell and self._is_proper(end) and not tokens[end].gap:
                    end += 1
                self._taken.update(range(at, end))
                yield at, end
                at, last = end, end - 1
            else:
                at += 1

    def places(self) -> Iterator[str]:
        """Call it after `people`."""
        tokens = self._tokens
        for _, start in tokens.spans(self._rules.place_leads):
            end = start
            while self._is_proper(end) and not tokens[end].gap and (self._capitals_tell or end == start):
                end += 1 + (tokens.word(end + 1) == OWNS)
            if end > start:
                yield tokens.written(start, end)

    def _is_name(self, at: int, *, is_listed: bool) -> bool:
        tokens, rules, token = self._tokens, self._rules, self._tokens[at]
        if at in self._taken or not token.word.isalpha():
            return False
        if not token.gap and tokens.is_at(at - 1, rules.never_a_person_after):
            return False
        is_written_so = token.is_capital or not tokens.has_case
        if token.word in self._known or (token.is_capital and self._without_genitive(at) in self._known):
            is_a_thing = not token.is_capital and tokens.is_at(at - 1, self._pack.recall.grammar.indefinite)
            return not is_a_thing and (is_written_so or token.word not in rules.also_words)
        is_a_month = tokens.word(at + 1).isdigit() and token.written.title() in self._pack.calendar.short_months
        if is_a_month or token.word in _ordinary(self._pack.code):
            return False
        is_the_late = token.gap == "(" and self._pack.recall.deaths.widowed.search(tokens.between(at - 3, at))
        if at in self._namings or (is_the_late and token.is_capital):
            return is_written_so
        follows = next((start for start, end in self._relations if end == at), None)
        if sex_of_name(token.word, self._pack):
            capital_tells = token.is_capital and (self._as_note or (at > 0 and not self._is_in_a_title(at)))
            is_plainly_one = follows is not None or capital_tells
            return is_written_so and (token.word not in rules.also_words or is_plainly_one)
        if self._is_a_word(at):
            return False
        if token.is_capital:
            return self._acts(at) or self._is_introduced(at, follows, is_listed=is_listed)
        verbs = (rules.person_verbs, self._pack.recall.grammar.past)
        is_before_a_verb = any(tokens.is_at(at + 1, cue) for cue in verbs) or tokens.word(at + 1) == OWNS
        return not tokens.has_case and follows is not None and is_before_a_verb and not token.gap

    def _is_in_a_title(self, at: int) -> bool:
        """As in "Amazing Grace"."""
        is_joined = at > 1 and not (self._tokens[at].gap or self._tokens[at - 1].gap)
        return self._capitals_tell and is_joined and self._is_proper(at - 1)

    def _is_a_word(self, at: int) -> bool:
        grammar, pack = self._pack.recall.grammar, self._pack
        cues = (grammar.bare_verb, grammar.parent, grammar.describing, self._rules.not_names, pack.words.negation)
        asking = pack.recall.questions.kinds.values()
        is_known = any(self._tokens.is_at(at, cue) for cue in (*cues, *asking, pack.recall.deaths.after_person))
        return is_known or bool(qualifier_in(self._tokens.word(at), pack))

    def _acts(self, at: int) -> bool:
        """Whether it does what only a person does, or dies."""
        tokens, people = self._tokens, self._pack.people
        leads = (people.determiners, people.mine, people.theirs, self._pack.recall.grammar.indefinite)
        is_led = any(tokens.is_at(at - 1, cue) for cue in (*leads, self._rules.place_leads)) and not tokens[at].gap
        is_first = self._capitals_tell or not at or bool(tokens[at].gap)
        is_a_subject = tokens.is_at(at + 1, self._rules.person_verbs) and not tokens[at + 1].gap
        return is_first and not is_led and (is_a_subject or dies_at(tokens, at + 1, self._pack))

    def _is_introduced(self, at: int, follows: int | None, *, is_listed: bool) -> bool:
        """Of a word with a capital that is in no list of names."""
        tokens, rules = self._tokens, self._rules
        if follows is not None and not tokens[at].in_brackets:
            return self._capitals_tell or self._as_note or follows <= 1 or tokens[at].gap == ","
        if self._capitals_tell and at and not tokens[at].in_brackets:
            is_stated = any(
                end < at and rules.after_relation.fullmatch(tokens.between(end, at)) for _, end in self._relations
            )
            is_a_thing = tokens.word(at - 1) == rules.also_of_things and not tokens.is_at(at + 1, rules.person_verbs)
            if is_stated or (tokens.is_at(at - 1, rules.ours) and not is_a_thing) or (is_listed and self._relations):
                return True
        if tokens.is_at(at - 1, self._pack.people.mine) or tokens.is_at(at - 1, rules.place_leads):
            return False
        if self._capitals_tell and tokens.word(at + 1) == OWNS:
            return any(start == at + 2 for start, _ in self._relations)
        return any(
            start > at
            and (tokens[at + 1].gap == "(" or start > at + 1)
            and not any(each.is_capital for each in tokens[at + 1 : start])
            and (
                not (link := tokens.between(at + 1, start))
                or rules.before_relation.fullmatch(link)
                or self._is_described(at + 1, start)
            )
            and ((self._as_note and self._capitals_tell) or tokens[at + 1].gap or self._ends_a_clause(end))
            for start, end in self._relations
        )

    def _is_described(self, at: int, relation: int) -> bool:
        """As in "Miguel, his physical therapist"."""
        return bool(self._tokens[at].gap) and self._tokens.is_at(at, self._pack.people.theirs) and relation - at <= 2

    def _ends_a_clause(self, at: int) -> bool:
        """ "Ole ist mein Sohn", but not "Manchmal ist mein Sohn hier"."""
        tokens = self._tokens
        is_cut = at == len(tokens) or bool(tokens[at].gap) or tokens.joins(at, self._pack)
        return is_cut or (self._capitals_tell and tokens.is_at(at, self._pack.recall.grammar.bare_verb))

    def _is_proper(self, at: int) -> bool:
        is_free = 0 <= at < len(self._tokens) and at not in self._taken
        return is_free and self._tokens[at].is_capital and self._tokens.word(at) not in _ordinary(self._pack.code)

    def _without_genitive(self, at: int) -> str:
        return self._tokens.word(at).removesuffix(self._pack.people.genitive)


@cache
def _ordinary(language: str) -> frozenset[str]:
    pack = load_pack(language)
    calendar = [plain(word, pack) for word in (*pack.calendar.weekdays, *pack.calendar.months)]
    days = [f"{day}s" for day in calendar]
    words = {*calendar, *days, *pack.words.function, *pack.words.light, *pack.recall.questions.idle}
    return frozenset(words - pack.recall.names.also_words)
