"""An utterance cut into the separate things that it says, with or without punctuation."""

import re
from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from appliance.language.packs.pack import Pack
from appliance.language.words import plain

# A token ends at a space, or at a mark between two letters.
_TOKEN = re.compile(r"\S+?(?:(?<=[,.;:!?…—–])(?=[^\W\d_])|(?!\S))")
_SENTENCE_END = re.compile(r"(?:[!?;]|(?<!\.)\.)[\"'”’»)]*$")
_PAUSE = re.compile(r"[,:—–]$|^-$")
# With no more than this before it, "years ago" sets the scene. Later in a remark, it only dates that one.
_OPENING_WORDS = 2
_STORY_REMARKS = 3
_AFTERTHOUGHT_WORDS = 5


@dataclass(frozen=True)
class Remark:
    """`start` and `end` are places in its sentence's words. The flags say how closely a story holds it."""

    written: str
    words: str
    start: int
    end: int
    tells_story: bool = False
    is_framed: bool = False
    is_near_story: bool = False


@dataclass(frozen=True)
class Sentence:
    """Plain words without hesitations, and the places in them at which each clause and each remark begins."""

    words: str
    clauses: list[int]
    remarks: list[Remark]

    def remark_at(self, place: int) -> Remark:
        return self.remarks[bisect_right(self.remarks, place, key=lambda remark: remark.start) - 1]

    def start_before(self, place: int) -> int:
        """Where the clause or remark begins that holds this place."""
        return max(self.clauses[bisect_right(self.clauses, place) - 1], self.remark_at(place).start)


@dataclass(frozen=True)
class _Token:
    written: str
    words: str
    opens_clause: bool


def sentences_of(text: str, pack: Pack) -> list[Sentence]:
    sentences = [_sentence(tokens, pack) for tokens in _tokens_by_sentence(text, pack) if tokens]
    return _with_stories(sentences, pack)


def _tokens_by_sentence(text: str, pack: Pack) -> list[list[_Token]]:
    sentences: list[list[_Token]] = [[]]
    opens_clause = True
    for written in _TOKEN.findall(text):
        words, tokens = plain(written, pack), sentences[-1]
        is_repeat = bool(tokens) and tokens[-1].words == words
        if words and not is_repeat and not pack.words.hesitations.fullmatch(words):
            tokens.append(_Token(written, words, opens_clause or not tokens))
            opens_clause = False
        opens_clause = opens_clause or bool(_PAUSE.search(written))
        if _SENTENCE_END.search(written) and words not in pack.words.abbreviations:
            sentences.append([])
    return sentences


def _sentence(tokens: list[_Token], pack: Pack) -> Sentence:
    words, rules = " ".join(token.words for token in tokens), pack.concerns
    places = list(accumulate((len(token.words) + 1 for token in tokens), initial=0))
    number_at = {place: number for number, place in enumerate(places)}
    joins = [match.span() for match in pack.words.joins.finditer(words)]
    bound = {end + 1 for _, end in joins} | {match.end() + 1 for match in rules.binds.finditer(words)}
    starts = {start for start, _ in joins} | {match.start() for match in rules.starts.finditer(words)} - bound
    cuts = sorted({0, len(tokens), *(number_at[start] for start in starts if start in number_at)})
    remarks = [
        Remark(
            " ".join(each.written for each in tokens[a:b]), words[places[a] : places[b] - 1], places[a], places[b] - 1
        )
        for a, b in pairwise(cuts)
    ]
    return Sentence(words, [places[number] for number, token in enumerate(tokens) if token.opens_clause], remarks)


def _with_stories(sentences: list[Sentence], pack: Pack) -> list[Sentence]:
    """A story is of long ago, a dream or a programme. It lasts a few remarks, or until one is plainly of these days."""
    rules = pack.concerns
    everything = [remark for sentence in sentences for remark in sentence.remarks]
    following = iter([*everything[1:], None])
    left, marked = 0, []
    for sentence in sentences:
        is_framed, remarks = False, []
        for remark in sentence.remarks:
            after, story = next(following), rules.story.search(remark.words)
            is_recent = bool(rules.lately.search(remark.words)) and not story
            opens = story is not None and len(remark.words[: story.start()].split()) <= _OPENING_WORDS
            # "I fell off a ladder. That was years ago."
            is_dated = after and len(after.words.split()) <= _AFTERTHOUGHT_WORDS and rules.story.search(after.words)
            left = _STORY_REMARKS + 1 if story else 0 if is_recent else max(left - 1, 0)
            is_framed = opens or (is_framed and left > 0 and not pack.words.but.match(remark.words))
            is_near = left > 0 or (bool(is_dated) and not is_recent)
            remarks.append(replace(remark, tells_story=bool(story), is_framed=is_framed, is_near_story=is_near))
        marked.append(replace(sentence, remarks=remarks))
    return marked
