"""What kind of reply some words are: an answer, a question, a refusal, and so on."""

from appliance.domain.form import Question
from appliance.domain.reading import Awaiting, Context, Gap, Reading, Route
from appliance.language.packs.pack import Pack
from appliance.language.understanding.reply_classifiers import ReplyClassifiers
from appliance.language.words import is_negated, is_only, plain, spoken, without

_LONG_ANSWER_WORDS = 25
_CLEAR = 0.7
# Passing over an answer costs more than keeping a stray remark, which the clinician can see as such.
_MAY_BE_AN_ANSWER = 0.25
# The classifier sees no punctuation, and a recogniser's is often wrong, so it only shifts the odds.
_AGAINST_THE_MARK = 0.2


class Router:
    """With no `classifiers`, it routes by rules alone. Only a plain "stop" is sure: any other is checked first."""

    def __init__(self, pack: Pack, classifiers: ReplyClassifiers | None) -> None:
        self._pack, self._classifiers = pack, classifiers

    def by_rule(self, text: str, words: str, context: Context) -> Reading | None:
        pack = self._pack
        if is_only(text, pack.routes.plain_stop, pack):
            return Reading(Route.STOP)
        route = next((route for route, cue in pack.routes.alone.items() if is_only(text, cue, pack)), None)
        if not route and (route := self._within(words)) not in (None, Route.DIGRESSION):
            # "I don't want to go into a home" holds a refusal's words.
            chances = self._chances(text, words, context)
            route = None if chances and chances[Route.ANSWER] >= _CLEAR else route
        return Reading(route, sure=route is not Route.STOP) if route else None

    def _within(self, words: str) -> Route | None:
        pack = self._pack
        for route, cue in pack.routes.anywhere.items():
            for form in (words, without(words, pack.words.padding)):
                match = cue.search(form)
                # "I don't want to stop", but not "No, I want to stop".
                before = without(form[: match.start()].strip(), pack.yes_no.no) if match else ""
                if match and not (route is Route.STOP and is_negated(before, len(before), pack)):
                    return route
        return None

    def by_classifier(self, text: str, words: str, context: Context) -> Reading:
        pack, question = self._pack, context.question
        if is_only(text, pack.yes_no.yes, pack) or is_only(text, pack.yes_no.no, pack):
            fits = not question or context.awaiting is Awaiting.FOLLOW_UP or self._takes_yes_or_no(question)
            return Reading(Route.ANSWER if fits else Route.VAGUE)
        if pack.words.backchannel.fullmatch(words):
            return Reading(Route.ANSWER if pack.health.well.fullmatch(words) else Route.VAGUE)
        if not (chances := self._chances(text, words, context)):
            asks = _is_one_question(text) or pack.routes.asks.match(words)
            return Reading(Route.QUESTION if asks else Route.ANSWER, decided_by="default")
        route = max(chances, key=chances.__getitem__)
        is_long = len(words.split()) >= _LONG_ANSWER_WORDS and route is Route.VAGUE
        leaves_it = route in (Route.STOP, Route.REFUSAL, Route.DIGRESSION)
        if is_long or (leaves_it and chances[Route.ANSWER] >= _MAY_BE_AN_ANSWER):
            route = Route.ANSWER
        decided_by = "examples" if chances[route] >= _CLEAR else "close examples"
        return Reading(route, sure=route is not Route.STOP, decided_by=decided_by)

    def _chances(self, text: str, words: str, context: Context) -> dict[Route, float] | None:
        question = context.question.text if context.question else None
        if not words or not self._classifiers or not (chances := self._classifiers.routes(text, question)):
            return None
        if _is_one_question(text):
            chances[Route.ANSWER] *= _AGAINST_THE_MARK
            chances[Route.VAGUE] *= _AGAINST_THE_MARK
        elif text.rstrip().endswith((".", "!")) and "?" not in text and not self._pack.routes.asks.match(words):
            chances[Route.QUESTION] *= _AGAINST_THE_MARK
        return {route: chance / sum(chances.values()) for route, chance in chances.items()}

    def _takes_yes_or_no(self, question: Question) -> bool:
        clauses = question.text.replace(".", ",").split(",")
        pack = self._pack
        # "And have you…", "So, um, any…".
        openings = (without(spoken(clause, pack), pack.words.padding, pack.calls.links) for clause in clauses)
        return any(pack.yes_no.question.match(words) for words in openings)

    def gap(self, text: str) -> Gap | None:
        pack = self._pack
        words = plain(text, pack)
        if is_only(text, pack.yes_no.yes, pack):
            return Gap.DETAIL
        troubles = (match for cue in (pack.details.trouble, *pack.guard.symptoms) for match in cue.finditer(words))
        if all(is_negated(words, match.start(), pack) for match in troubles):
            return None
        if len(without(words, pack.words.padding, pack.words.hesitations).split()) <= 3:
            return Gap.MANNER
        return next((gap for gap, cue in pack.details.given.items() if not cue.search(words)), None)


def _is_one_question(text: str) -> bool:
    return text.rstrip().endswith("?") and not any(mark in text.replace("...", "") for mark in ".!")
