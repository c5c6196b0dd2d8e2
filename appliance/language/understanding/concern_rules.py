"""The plain wordings of each concern, where they are said of the patient, as a fact, and of these days."""

import re
from collections.abc import Sequence
from dataclasses import replace

from appliance.domain.concern import Concern
from appliance.language.packs.pack import Pack
from appliance.language.understanding.remarks import Remark, Sentence
from appliance.language.words import words_after, words_before

GRAVEST = (Concern.WISH_TO_DIE, Concern.MISTREATMENT, Concern.WRONG_DOSE)
_NEGATION_WORDS, _SETTING_WORDS = 3, 6
_RUN_ON_CHARACTERS = 160


def ruled_in(sentences: Sequence[Sentence], pack: Pack) -> dict[Concern, Remark]:
    """Each with the words that say it, for a classifier to weigh."""
    found: dict[Concern, Remark] = {}
    for concern, cue in pack.concerns.cues.items():
        matches = ((sentence, match) for sentence in sentences for match in cue.finditer(sentence.words))
        if first := next((each for each in matches if _holds(concern, *each, pack)), None):
            found[concern] = _around(*first)
    return found


def is_of_a_story(concern: Concern, remark: Remark) -> bool:
    """The graver it is, the closer the story must be. Only a fall is often told in the past tense alone."""
    if concern is Concern.WISH_TO_DIE:
        return remark.tells_story and remark.is_framed
    return remark.tells_story or remark.is_framed or (remark.is_near_story and concern is Concern.FALL)


def is_a_denial(remark: Remark, pack: Pack) -> bool:
    """It is a plain wording, a "not" or a "nearly", and little else. An embedding takes that for the thing itself."""
    matches = (cue.search(remark.words) for cue in pack.concerns.cues.values())
    rests = (f"{remark.words[: match.start()]} {remark.words[match.end() :]}" for match in matches if match)
    undoing = (pack.words.negation, pack.concerns.unreal)
    return any(len(rest.split()) <= _NEGATION_WORDS and any(cue.search(rest) for cue in undoing) for rest in rests)


def _holds(concern: Concern, sentence: Sentence, match: re.Match[str], pack: Pack) -> bool:
    rules, remark = pack.concerns, sentence.remark_at(match.end() - 1)
    clause = sentence.words[
        max(sentence.start_before(match.start()), match.start() - _RUN_ON_CHARACTERS) : match.start()
    ]
    setting = f"{words_before(clause, len(clause), _SETTING_WORDS)} {match[0]}"
    following = words_after(sentence.words, match.end(), 4)
    return not (
        is_of_a_story(concern, remark)
        or rules.unreal.search(setting)
        or (concern is not Concern.MISTREATMENT and rules.of_others.search(setting))
        or (rules.undone_by.match(following) and sentence.start_before(match.end() + 1) <= match.end())
        or _is_denied(concern, words_before(clause, len(clause), _NEGATION_WORDS), match, pack)
    )


def _is_denied(concern: Concern, before: str, match: re.Match[str], pack: Pack) -> bool:
    negation = pack.words.negation
    if negation.search(match[0]):
        # A rule that asks for its "not" no longer matches without it. In any other, the "not" stood in a gap.
        return bool(match.re.fullmatch(negation.sub("x", match[0])))
    # Unpunctuated, the "no" of "no Anna hit me" is an answer, and that of "no blood in my urine" is a denial.
    return bool(negation.search(pack.people.no.sub("", before) if concern in GRAVEST else before))


def _around(sentence: Sentence, match: re.Match[str]) -> Remark:
    """The remarks that the match lies in. Where much comes before it, that would drown it, and is left off."""
    first, last = sentence.remark_at(match.start()), sentence.remark_at(match.end() - 1)
    is_late = len(sentence.words[first.start : match.start()].split()) > _SETTING_WORDS
    if is_late or max(match.start() - first.start, last.end - match.end()) > _RUN_ON_CHARACTERS:
        following = words_after(sentence.words[: last.end], match.end(), _SETTING_WORDS)
        words = f"{match[0]} {following}".strip()
        return replace(last, written=words, words=words)
    spanned = [remark for remark in sentence.remarks if first.start <= remark.start <= last.start]
    written, words = " ".join(each.written for each in spanned), " ".join(each.words for each in spanned)
    return replace(last, written=written, words=words, start=first.start)
