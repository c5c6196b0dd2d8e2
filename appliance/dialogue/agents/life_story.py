"""Questions about the patient's life. `used` counts each topic's that have been asked, so none is asked twice."""

from collections import Counter
from collections.abc import Iterable, Sequence

from appliance.language.packs.pack import Pack
from appliance.language.words import is_negated, plain


def topic_of(words: str, used: Counter[str], pack: Pack) -> str | None:
    """The first that the words raise, among those with a question left."""
    for name in _unspent(pack.topics, used, pack):
        if (found := pack.topics[name].cue.search(words)) and not is_negated(words, found.start(), pack):
            return name
    return None


def topic_asked_in(reply: str, used: Counter[str], pack: Pack) -> str | None:
    """That of the question with which a reply ended, if it has another."""
    unspent = _unspent(pack.topics, used, pack)
    return next((name for name in unspent if reply.endswith(tuple(pack.topics[name].questions))), None)


def next_question(topic: str, used: Counter[str], pack: Pack) -> str:
    used[f"topic_{topic}"] += 1
    return pack.topics[topic].questions[used[f"topic_{topic}"] - 1]


def comment(topic: str, used: Counter[str], pack: Pack) -> str | None:
    """Each is made once."""
    used[f"comment_{topic}"] += 1
    return next(iter(pack.topics[topic].comments[used[f"comment_{topic}"] - 1 :]), None)


def any_question(known: Sequence[str], used: Counter[str], pack: Pack) -> str | None:
    """On something that is known of them, or that takes nothing for granted. Never on a person, who may have died."""
    words = [plain(text, pack) for text in known]
    impersonal = [name for name in _unspent(pack.topics, used, pack) if not pack.topics[name].personal]
    fitting = [name for name in impersonal if any(map(pack.topics[name].cue.search, words))]
    fitting += [name for name in impersonal if pack.topics[name].for_anyone]
    return next_question(min(fitting, key=lambda name: used[f"topic_{name}"]), used, pack) if fitting else None


def _unspent(names: Iterable[str], used: Counter[str], pack: Pack) -> list[str]:
    return [name for name in names if used[f"topic_{name}"] < len(pack.topics[name].questions)]
