"""A quiz, proverbs to finish, opposites, sums and jokes. Each list is gone through before any of it comes again."""

from dataclasses import dataclass
from functools import partial
from random import Random

from appliance.dialogue.agents.line import Line
from appliance.dialogue.skills.skill import Response, Skill, SkillContext
from appliance.domain.form import Kind
from appliance.language.understanding.agreement import agrees
from appliance.language.understanding.numerals import in_digits
from appliance.language.words import stems

_GAMES = ("quiz", "proverbs", "word_game", "sums")
_ROUND = 5


@dataclass(frozen=True)
class _Puzzle:
    """The first of its `answers` is the one to say."""

    question: str
    answers: list[str]


class Games(Skill):
    intents = (*_GAMES, "joke", "any_game")

    async def respond(self, context: SkillContext) -> Response | None:
        if context.intent == "joke":
            return Response("joke", context.say("joke"), _another_joke, Kind.OPEN)
        game = (
            _GAMES[context.phrases_used["any_game"] % len(_GAMES)] if context.intent == "any_game" else context.intent
        )
        if game not in _GAMES:
            return None
        context.phrases_used["any_game"] += context.intent == "any_game"
        return _ask(game, 0, context.say(f"{game}_begins"), context)


def _another_joke(context: SkillContext) -> Response | None:
    wants_more = context.pack.talk.cues["another"].search(context.words)
    return Response("joke", context.say("joke"), _another_joke, Kind.OPEN) if wants_more else None


def _ask(game: str, asked: int, lines: list[Line], context: SkillContext) -> Response:
    puzzle = _next_puzzle(game, context)
    expects = Kind.NUMBER if game == "sums" else Kind.OPEN
    return Response(game, [*lines, Line(puzzle.question)], partial(_judge, game, puzzle, asked + 1), expects)


def _judge(game: str, puzzle: _Puzzle, asked: int, context: SkillContext) -> Response | None:
    pack = context.pack
    said = _key_words(context.text, context)
    is_right = any((own := _key_words(answer, context)) and own <= said for answer in puzzle.answers)
    if not is_right and (context.intent == "goodbye" or pack.talk.cues["enough"].search(context.words)):
        return Response(game, context.say("game_ends"))
    if not is_right and context.intent not in (None, "cannot", "thanks", "greeting"):
        return None
    lines = context.say("right") if is_right else context.say("the_answer", answer=puzzle.answers[0])
    if asked % _ROUND:
        return _ask(game, asked, lines, context)
    return Response(game, lines + context.say("more_of_it"), partial(_go_on, game, asked))


def _go_on(game: str, asked: int, context: SkillContext) -> Response | None:
    if (agreed := agrees(context.text, context.pack)) is None:
        return None
    return _ask(game, asked, [], context) if agreed else Response(game, context.say("game_ends"))


def _next_puzzle(game: str, context: SkillContext) -> _Puzzle:
    number = context.phrases_used[game]
    context.phrases_used[game] += 1
    if game != "sums":
        question, *answers = (puzzles := context.pack.talk.puzzles[game])[number % len(puzzles)].split(" | ")
        return _Puzzle(context.phrasing.phrase(f"{game}_asks", text=question), answers)
    random = Random(number)
    one, other, factor = random.randint(3, 30), random.randint(2, 20), random.randint(2, 9)
    key, first, second, answer = [
        ("plus", one, other, one + other),
        ("minus", one + other, other, one),
        ("times", factor, other // 2 + 1, factor * (other // 2 + 1)),
    ][number % 3]
    return _Puzzle(context.phrasing.phrase(f"sum_{key}", first=first, second=second), [str(answer)])


def _key_words(text: str, context: SkillContext) -> set[str]:
    words = " ".join(in_digits(text, context.pack))
    return stems(words, context.pack) or set(words.split())
