"""The mood of an utterance. Keywords, VADER and repetition each shift the odds that the classifier gives."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cache

from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from appliance.domain.reading import Affect, Mood
from appliance.language.packs.pack import Pack
from appliance.language.words import clauses, is_negated, plain, stems

Likeness = Callable[[str], Mapping[Affect, float] | None]

_NO_EVIDENCE = dict.fromkeys(Affect, 0.05) | {Affect.CALM: 0.8}
_BRIEF_WORDS = 3
_SENTIMENT_WORDS = 100  # VADER's time grows with the square of the length.
_RECENT_TURNS = 3
_NEGATIVE, _REPEATED = -0.3, 0.5
# In log odds. Patients report pain and bad nights all day, so negative words alone move little.
_KEYWORD, _SENTIMENT, _REPETITION, _ASKED_AGAIN = 3.5, 0.8, 1.0, 3.0


def mood(text: str, earlier: Sequence[str], pack: Pack, likeness: Likeness | None) -> Mood:
    parts = clauses(text, pack)
    words = " ".join(parts)
    named = [
        affect
        for affect, cue in pack.moods.keywords.items()
        if any(not is_negated(part, match.start(), pack) for part in parts for match in cue.finditer(part))
    ]
    sentiment, repetition = _sentiment(text, pack), _repetition(words, earlier, pack)
    signals = [f"{affect} keywords" for affect in named]
    chances: Mapping[Affect, float] = _NO_EVIDENCE
    if likeness and len(words.split()) > _BRIEF_WORDS:
        chances = likeness(text) or _NO_EVIDENCE
        if (likest := max(chances, key=chances.__getitem__)) is not Affect.CALM:
            signals.append(f"like {likest} examples")
    odds = {affect: math.log(max(chances.get(affect, 0), 0.01)) + _KEYWORD * (affect in named) for affect in Affect}
    for upset in (Affect.SAD, Affect.FRUSTRATED):
        odds[upset] -= _SENTIMENT * sentiment
    if sentiment <= _NEGATIVE:
        signals.append("negative sentiment")
    if repetition >= _REPEATED:
        signals.append("repetition")
        odds[Affect.FRUSTRATED] += _REPETITION
        odds[Affect.CONFUSED] += _ASKED_AGAIN if "?" in text or pack.routes.asks.match(words) else _REPETITION
    total = sum(map(math.exp, odds.values()))
    shares = {affect: math.exp(value) / total for affect, value in odds.items()}
    strong = Affect.FRUSTRATED in named and sentiment <= _NEGATIVE and repetition >= _REPEATED
    best = Affect.FRUSTRATED if strong else max(shares, key=shares.__getitem__)
    thanks = best is not Affect.FRUSTRATED and _thanks(parts, pack)
    confusion, sadness = shares[Affect.CONFUSED], shares[Affect.SAD]
    return Mood(best, shares[best], tuple(signals), sentiment, repetition, confusion, sadness, strong, thanks)


def _thanks(parts: list[str], pack: Pack) -> bool:
    rules = pack.moods
    return not rules.thankless.search(" ".join(parts)) and any(
        not is_negated(part, match.start(), pack) for part in parts for match in rules.thanks.finditer(part)
    )


def _repetition(words: str, earlier: Sequence[str], pack: Pack) -> float:
    """Jaccard's overlap with a recent turn. The same short answer to one question after another is no repetition."""
    said = stems(words, pack)
    if not said or len(words.split()) <= _BRIEF_WORDS:
        return 0.0
    before = [stems(plain(text, pack), pack) for text in earlier[-_RECENT_TURNS:]]
    return max((len(said & other) / len(said | other) for other in before), default=0.0)


def _sentiment(text: str, pack: Pack) -> float:
    """VADER knows only English, so another language's words reach it as the pack's glosses."""
    words, glosses = text.replace("’", "'").split()[:_SENTIMENT_WORDS], pack.moods.glosses
    if glosses:
        own = [
            word
            for part in clauses(" ".join(words), pack)
            if not pack.yes_no.no.fullmatch(part)
            for word in part.split()
        ]
        words = [next((gloss for gloss, cue in glosses.items() if cue.fullmatch(word)), "_") for word in own]
    return float(_vader().polarity_scores(" ".join(words))["compound"])


@cache
def _vader() -> SentimentIntensityAnalyzer:
    vader = SentimentIntensityAnalyzer()
    del vader.lexicon["no"]  # It counts against the speaker, but in an interview it is only an answer.
    return vader
