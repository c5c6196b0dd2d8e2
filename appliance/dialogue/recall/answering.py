"""Finding what answers a question about the patient's life. Only sentences that were said or noted are ever given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from enum import Enum, auto

from appliance.dialogue.recall.matching import Matcher, Person
from appliance.dialogue.recall.paraphrases import Paraphrases
from appliance.language.packs.recall import Asked
from appliance.language.recall.clauses import tells_of_death
from appliance.language.recall.named_days import NamedDays
from appliance.language.recall.questions import Question, Topic, read_question
from appliance.language.recall.references import Reference, Whose, roles_in
from appliance.records.memory.entities import Entity, Kind, Origin, Source, Statement
from appliance.records.memory.events import is_outdated
from appliance.records.memory.reading import SentenceReader, in_focus
from appliance.records.memory.who_is_who import WhoIsWho

_WEEK = 7
_MOST_SAID, _MOST_NAMED = 3, 6
_FOLLOWING_ON = (Asked.WHO, Asked.WHERE, Asked.WHEN, Asked.TIME)


class Outcome(Enum):
    FOUND = auto()
    PLANS = auto()  # All that is on a day. It may be nothing.
    UNKNOWN = auto()  # It is about someone who is known, and nothing answers it.
    DEAD = auto()  # Any answer would tell of their death, or speak of them as living.


@dataclass(frozen=True)
class Recollection:
    """`named` are people to be named with their relation. An answer in other words may be only a guess."""

    outcome: Outcome
    question: Question
    statements: Sequence[Statement] = ()
    named: Sequence[Entity] = ()
    is_reworded: bool = False
    is_a_guess: bool = False


@dataclass(frozen=True)
class Answerer:
    who: WhoIsWho
    statements: Sequence[Statement]
    focus: Sequence[Entity]
    today: date
    paraphrases: Paraphrases
    last_answer: Sequence[Statement] = ()

    def within(self, turn: str) -> "Answerer":
        """For a question in that turn: "That boy of mine, Rick. Where does he live?"."""
        reader = self._reader(turn)
        named = [entity for each in reader.found if each.name for entity in reader.resolve(each, [])]
        return replace(self, focus=in_focus(named, self.focus))

    async def answer(self, text: str) -> Recollection | None:
        reader = self._reader(text)
        people, spans = self._people(reader)
        question = read_question(reader.tokens, spans, self.today, self.who.pack)
        found = await self._about(question, people, reader)
        is_unanswered = not found or found.outcome is Outcome.UNKNOWN
        if is_unanswered and people and all(each.reference.is_pronoun for each in people):
            return await self._by_its_things(question, reader) or found
        return found

    def _reader(self, text: str) -> SentenceReader:
        return SentenceReader(self.who, Source(Origin.TALK, text), self.focus, self.who.patient_name, learns=False)

    async def _by_its_things(self, question: Question, reader: SentenceReader) -> Recollection | None:
        """The pronoun may be misplaced, or mean nobody: "What's that pie she makes?", "When do they bring my tea?"."""
        rules, things = self.who.pack.recall.questions, [each for each in question.topics if each.is_a_thing]
        if not things or any(cue.search(question.words) for cue in (rules.no_memory, rules.own_matters, rules.coming)):
            return None
        matcher = Matcher(question, [], self.who, self.focus, self.today)
        of_them = [each for each in self.statements if all(thing.is_in(each.words, each.stems) for thing in things)]
        near = await self.paraphrases.find(reader.tokens, matcher, of_them)
        if not near:
            return None
        return Recollection(Outcome.FOUND, question, [near.statement], is_reworded=True, is_a_guess=True)

    def _follows_on(self, question: Question) -> bool:
        """ "And where is that?" is about the last answer."""
        refers_back = question.asked in _FOLLOWING_ON and self.who.pack.recall.questions.that.search(question.words)
        return bool(refers_back) and not any(each.is_a_thing for each in question.topics)

    async def _about(self, question: Question, people: list[Person], reader: SentenceReader) -> Recollection | None:
        pack, rules, text = self.who.pack, self.who.pack.recall.questions, reader.tokens.text
        if people and not question.topics and question.asked in (Asked.WHEN, Asked.TIME):  # "When's the chiropodist?"
            question = replace(question, topics=(Topic(frozenset(), (rules.coming, rules.calling_in)),))
        words, entities = question.words, [each for person in people for each in person.entities]
        is_of_the_dead = any(person.entities and not any(e.is_living for e in person.entities) for person in people)
        is_to_know_who = question.asked in (Asked.NAME, Asked.WHO, Asked.ABOUT) and not question.topics
        if is_of_the_dead and pack.talk.cues["funeral"].search(words):  # Whoever asks that knows of the death.
            return Recollection(Outcome.UNKNOWN, question)
        if is_of_the_dead and (tells_of_death(text, pack) or not (question.is_past or is_to_know_who)):
            return Recollection(Outcome.DEAD, question, named=[each for each in entities if not each.is_living][:1])
        is_for_another = rules.no_memory.search(words) and question.asked is not Asked.ABOUT
        is_of_nobody = any(not each.entities and each.reference.is_pronoun for each in people)
        if is_for_another or (is_of_nobody and not self._follows_on(question)):
            return None
        if not people and (plans := self._plans(question)):
            return plans
        if is_to_know_who and len(people) == 1 and not question.days and (found := self._identity(question, people[0])):
            return found
        if statements := self._best(question, people):
            return Recollection(Outcome.FOUND, question, statements)
        if named := self._group(question, people, reader):
            return Recollection(Outcome.FOUND, question, named=named)
        if is_of_the_dead and rules.coming.search(words):
            return Recollection(Outcome.DEAD, question, named=[each for each in entities if not each.is_living][:1])
        matcher = Matcher(question, people, self.who, self.focus, self.today)
        if self._follows_on(question) and all(each.reference.is_pronoun for each in people):
            told = [each for each in self.last_answer if each in self.statements and matcher.is_an_answer(each)]
            return Recollection(Outcome.FOUND, question, told[:1], is_a_guess=True) if told else None
        has_a_subject = people or question.topics or question.days
        if has_a_subject and (near := await self.paraphrases.find(reader.tokens, matcher, self.statements)):
            return Recollection(Outcome.FOUND, question, [near.statement], is_reworded=True, is_a_guess=near.is_a_guess)
        return Recollection(Outcome.UNKNOWN, question) if entities and not rules.whereabouts.search(words) else None

    def _people(self, reader: SentenceReader) -> tuple[list[Person], list[Reference]]:
        """And the references that need no other match. A relation that fits nobody is a word like any other."""
        people, spans, grammar = list[Person](), list[Reference](), self.who.pack.recall.grammar
        for reference in reader.found:
            if (
                not reader.resolve(reference, [e for each in people for e in each.entities])
                and reference.roles
                and not reference.name
            ):
                if reference.whose in (Whose.HIS, Whose.HERS):  # "Her father" is not the patient's.
                    reference = replace(reference, is_pronoun=True)
                elif isinstance(reference.whose, Reference):
                    reference = reference.whose
                else:
                    continue
            person, spans = Person(reference, reader.resolve(reference, [])), [*spans, reference]
            is_again = bool(people) or not person.entities or any(each.roles for each in reader.found)
            # "That man across the road, what's his name?"
            is_described = reader.tokens.is_at(0, self.who.pack.people.determiners) and not reference.roles
            if not (reference.is_pronoun and (is_described or (is_again and len(reader.found) > 1))):
                people.append(person)
        is_own = any(cue.search(reader.tokens.words) for cue in (grammar.i, grammar.we, grammar.me))
        if (
            grammar.drops_subject
            and not (reader.found or is_own)
            and reader.tokens.is_at(len(reader.tokens) - 1, grammar.bare_verb)
        ):
            people.append(Person(Reference(0, 0, is_pronoun=True), list(self.focus[:1])))
        return people, spans

    def about(self, entity: Entity) -> list[Statement]:
        """What may be said of them, with the family's word first and then the latest."""
        found = [each for each in reversed(self.statements) if entity in each.entities and each.may_be_said]
        found = [each for each in found if not is_outdated(each, self.who, self.today) and not each.only_introduces]
        noted = [each for each in reversed(found) if each.source.origin is not Origin.TALK]
        return sorted(dict.fromkeys([*noted[:1], *found]), key=lambda each: entity not in each.subjects)

    def _identity(self, question: Question, person: Person) -> Recollection | None:
        entities = [each for each in person.entities if not each.is_removed]
        named = [each for each in entities if each.name and each.roles and not _is_anothers(person.reference)]
        if len(entities) > 1 and question.asked is not Asked.ABOUT and named:
            return Recollection(Outcome.FOUND, question, named=named[:_MOST_NAMED])
        if not entities or (question.asked is not Asked.ABOUT and not entities[0].name):
            return None
        if self.who.pack.recall.questions.another.search(question.words):  # And only the one is known.
            return None
        first = entities[0]
        told = [each for each in self.statements if first in each.entities and each.introduces and each.may_be_said]
        more = {Asked.ABOUT: _MOST_SAID - 1, Asked.WHO: bool(person.reference.name)}.get(question.asked, 0)
        statements = list(dict.fromkeys([*([] if named else told[:1]), *self.about(first)[:more]]))[: max(more, 1)]
        return Recollection(Outcome.FOUND, question, statements, named[:1]) if statements or named else None

    def _group(self, question: Question, people: list[Person], reader: SentenceReader) -> list[Entity]:
        """For "How many children have I?" or "Do I have a sister?", those whose names are known."""
        roles, grammar = roles_in(reader.tokens, self.who.pack), self.who.pack.recall.grammar
        is_own = grammar.i.search(question.words) and not any(each.reference.name for each in people)
        is_had = question.asked is Asked.COUNT or (
            question.asked is Asked.WHETHER and grammar.has.search(question.words)
        )
        if not (is_own and is_had and len(roles) == 1 and len(question.topics) + len(people) <= 1) or question.days:
            return []
        return [each for each in self.who.related(roles[0][2]) if each.name and each.is_living and not each.is_removed]

    def _plans(self, question: Question) -> Recollection | None:
        """ "Who's coming today?", "What's on tomorrow?"."""
        rules = self.who.pack.recall.questions
        is_of_visits = bool(question.topics) and all(rules.coming in topic.cues for topic in question.topics)
        is_of_visits &= question.asked in (Asked.WHO, Asked.WHETHER)
        is_of_all = rules.plans.search(question.words) and not question.topics and question.days
        if question.is_past or not (is_of_visits or is_of_all):
            return None
        if not question.days and question.asked is Asked.WHETHER:  # "Is anybody coming?"
            question = replace(question, days=NamedDays((self.today,)))
        days = question.days.dates_from(self.today)

        def is_planned(statement: Statement) -> bool:
            is_a_visit = any(each.kind is Kind.PERSON for each in statement.entities)
            is_a_visit &= not self.who.pack.recall.questions.from_afar.search(statement.words)
            is_coming = bool(rules.coming.search(statement.words))
            if (
                (is_of_visits and not (is_a_visit or is_coming))
                or statement.is_past
                or not statement.may_be_said
                or statement.is_of_someone_unknown
            ):
                return False
            own = statement.days(self.today)
            is_daily = (
                is_of_visits and is_coming and own.has_time and not own and statement.source.origin is Origin.NOTE
            )
            is_ours = not statement.subjects or statement.names_patient or is_coming or own.last
            is_then: object = any(map(own.include, days)) if days else own and is_coming
            if len(days) == _WEEK and not question.days.week:  # "Who comes in the mornings?"
                is_then = len(own.dates_from(self.today)) == _WEEK
            # "Evenings are the long part" is on no day.
            if statement.source.origin is Origin.TALK and not is_coming and len(own.dates_from(self.today)) == _WEEK:
                return False
            return bool(is_ours and (is_then or is_daily) and not is_outdated(statement, self.who, self.today))

        planned = [each for each in self.statements if self._may_name_a_day(each) and is_planned(each)]
        return Recollection(Outcome.PLANS, question, planned[: _MOST_SAID + 1])

    def _may_name_a_day(self, statement: Statement) -> bool:
        """Reading its days is slow, and most talk has none."""
        return statement.source.origin is not Origin.TALK or bool(
            self.who.pack.recall.questions.answers[Asked.WHEN].search(statement.words)
        )

    def _best(self, question: Question, people: list[Person]) -> list[Statement]:
        is_vague = not question.topics and question.asked not in (Asked.AGE, Asked.ABOUT) and not question.days
        is_had = len(people) > 1 and self.who.pack.recall.grammar.has.search(question.words)
        is_to_count = is_had or (question.asked is Asked.COUNT and people)
        if (is_vague and not is_to_count) or not (
            question.topics or people or question.days or question.asked is Asked.AGE
        ):
            return []
        if not (question.topics or people) and question.asked in (Asked.WHETHER, Asked.WHEN, Asked.TIME, Asked.WHAT):
            return []
        if people and people[0].reference.is_plural and len(people[0].entities) > 1 and question.topics:
            each_one = [[replace(people[0], entities=[one]), *people[1:]] for one in people[0].entities[:_MOST_SAID]]
            return list(dict.fromkeys([s for one in each_one for s in self._best(question, one)]))
        if not (whole := Matcher(question, people, self.who, self.focus, self.today).matches(self.statements)):
            return []
        # The notes say what is usual, and the patient may have heard of a change.
        changes = [each for each in whole if each.source.origin is Origin.TALK and each.days(self.today).last]
        is_usual = whole[0].source.origin is not Origin.TALK and whole[0].days(self.today)
        return [whole[0], *(changes[:1] if is_usual and not question.is_past else ())]


def _is_anothers(reference: Reference) -> bool:
    return isinstance(reference.whose, Reference)
