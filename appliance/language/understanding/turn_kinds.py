"""The kind of a turn. A cue raises the classifier's odds; with no classifier, it decides.

A wrong "How lovely" costs more than a plain "I see", so in doubt the kind is the one whose reply fits the most.
"""

from collections.abc import Callable, Mapping

from appliance.domain.turn_kind import ASKING, GLAD, HEAVY, NEUTRAL, PARTING, TurnKind
from appliance.language.packs.pack import Pack
from appliance.language.packs.recall import Asked
from appliance.language.recall.tokens import tokens_of
from appliance.language.sentences import questions_in, sentences
from appliance.language.understanding.intents import asks
from appliance.language.words import clauses, is_negated, plain, without

Chances = Mapping[TurnKind, float]

_BRIEF_WORDS = 2
_CUE_WEIGHT, _ASKED_WEIGHT, _UNASKED_WEIGHT = 3.0, 4.0, 0.25
_ONLY_ASKED = ASKING - {TurnKind.LOOKING_FOR, TurnKind.ERRAND}
_ASKED_OF_IT = {TurnKind.GREETING, TurnKind.COMPANY}  # "How are you keeping?", "Will you stay a bit?"
_LIKE_AN_OPINION = (TurnKind.ABOUT_YOU, TurnKind.APOLOGY, TurnKind.REMARK)  # "Do you think that she forgave me?"
_DENIABLE = (TurnKind.BAD_NEWS, TurnKind.PLEASURE)
_BEFORE_A_GOODBYE = NEUTRAL | GLAD | {TurnKind.THANKS, TurnKind.COMPLIMENT}
_SURE, _CLEAR, _SHADOW = 0.6, 0.5, 0.15


def turn_kind(text: str, pack: Pack, classify: Callable[[str], Chances | None] | None) -> TurnKind:
    text = after_greeting(text, pack) or text
    cued, is_asked = _cued(plain(text, pack), pack), any(asks(each, pack) for each in sentences(text, pack))
    if not (chances := classify(text) if classify else None):
        if is_asked and cued not in (*PARTING, TurnKind.LOOKING_FOR, TurnKind.SLEEPLESS):
            return TurnKind.QUESTION
        if cued is None and _ends_in_goodbye(text, pack):
            return TurnKind.GOODBYE
        return cued or (TurnKind.ASSENT if len(text.split()) <= _BRIEF_WORDS else TurnKind.REMARK)
    odds = {kind: chance * (_CUE_WEIGHT if kind is cued else 1) for kind, chance in chances.items()}
    often_asked = ASKING | _ASKED_OF_IT if pack.talk.to_you.search(plain(text, pack)) else ASKING
    for kind in odds.keys() & (often_asked if is_asked else _ONLY_ASKED):
        odds[kind] *= _ASKED_WEIGHT if is_asked else _UNASKED_WEIGHT
    kind = _safest({kind: each / sum(odds.values()) for kind, each in odds.items()}, cued)
    questions = questions_in(text, pack)
    if kind is TurnKind.TIME_OF_DAY and pack.talk.cues["programme_time"].search(plain(text, pack)):
        return TurnKind.LOOK_UP
    if kind is TurnKind.TIME_OF_DAY and questions and pack.talk.cues["of_someone"].search(plain(questions[-1], pack)):
        return TurnKind.QUESTION  # "What day do I have my hair done?"
    is_open = kind in (*NEUTRAL, *GLAD, TurnKind.TROUBLE) and any(_opens_a_question(each, pack) for each in questions)
    wants_advice = kind in NEUTRAL | GLAD and any(_wants_advice(plain(each, pack), pack) for each in questions)
    if kind in _BEFORE_A_GOODBYE and not is_asked and _ends_in_goodbye(text, pack):
        return TurnKind.GOOD_NIGHT if cued is TurnKind.GOOD_NIGHT else TurnKind.GOODBYE
    is_last_of_several = is_open and len(sentences(text, pack)) > 1
    if is_last_of_several and (own := turn_kind(questions[-1], pack, classify)) in ASKING | _ASKED_OF_IT:
        return own  # "He'll talk for an hour. How are you keeping?"
    wants_opinion = kind in _LIKE_AN_OPINION and pack.talk.cues["wants_opinion"].search(plain(text, pack))
    return TurnKind.QUESTION if is_open or wants_advice or (questions and wants_opinion) else kind


def after_greeting(text: str, pack: Pack) -> str:
    """What follows an opening "Good morning", if there is one and more than a pet name follows it."""
    tokens = text.split()
    for count in (3, 2, 1):
        if len(tokens) > count + _BRIEF_WORDS and pack.talk.alone["greeting"].fullmatch(
            plain(" ".join(tokens[:count]), pack)
        ):
            return " ".join(tokens[count:])
    return ""


def _ends_in_goodbye(text: str, pack: Pack) -> bool:
    """In a clause of its own, as "She came to say good night" does not."""
    last = (without(each, pack.words.padding) for each in clauses(text, pack)[-2:])
    return any(map(pack.talk.cues["parting"].fullmatch, last))


def _opens_a_question(sentence: str, pack: Pack) -> bool:
    """With "who" or "when", as "It's cold, isn't it?" does not."""
    cues = [cue for asked, cue in pack.recall.questions.kinds.items() if asked is not Asked.WHETHER]
    return any(cue.match(tokens_of(clause, pack).words) for clause in clauses(sentence, pack) for cue in cues)


def _wants_advice(words: str, pack: Pack) -> bool:
    """As "Can I tell you something?" does not."""
    return bool(pack.talk.wants_advice.search(words)) and not pack.talk.to_you.search(words)


def _cued(words: str, pack: Pack) -> TurnKind | None:
    literal = without(words, pack.talk.cues["figurative"])
    for kind, cue in pack.talk.kinds.items():
        if (match := cue.search(literal)) and not (kind in _DENIABLE and is_negated(literal, match.start(), pack)):
            return kind
    return TurnKind.PLEASURE if literal != words else None


def _safest(chances: Chances, cued: TurnKind | None) -> TurnKind:
    def likeliest(kinds: frozenset[TurnKind]) -> TurnKind:
        return max(kinds & chances.keys(), key=chances.__getitem__)

    def share(kinds: frozenset[TurnKind]) -> float:
        return sum(chances.get(kind, 0) for kind in kinds)

    best = likeliest(frozenset(TurnKind))
    group = next((each for each in (GLAD, NEUTRAL, HEAVY, ASKING, PARTING) if best in each), frozenset({best}))
    is_clear = chances[best] >= _CLEAR
    if share(HEAVY) >= _SURE:
        return best if is_clear and best in HEAVY else TurnKind.TROUBLE
    if group is ASKING and share(ASKING) >= _CLEAR:
        return best if is_clear else TurnKind.QUESTION
    is_shadowed = share(HEAVY) >= _SHADOW or cued is TurnKind.LOSS
    if group is HEAVY or (is_shadowed and (group is GLAD or best in (TurnKind.MEMORY, TurnKind.DOING))):
        return TurnKind.REMARK
    return best if is_clear or (group is PARTING and share(group) >= _CLEAR) else TurnKind.REMARK
