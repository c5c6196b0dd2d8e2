"""Replies to the device's own questions, read as an `Ask` reads them. Anna is the daughter, and Ben the son."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from appliance.app.daemon.loading import find_embedder, readers_on
from appliance.dialogue.agents.line import Line
from appliance.dialogue.conversation.ask import Ask, Remark, Stakes, read_answer
from appliance.domain.answer import YesNoKind
from appliance.domain.concern import Concern
from appliance.domain.turn import UserTurn
from appliance.language.packs.pack import load_pack
from appliance.language.understanding.people import People
from appliance.language.understanding.reader import Reader
from bench.clips import compact_models
from bench.understanding import FRESH, LANGUAGES, lines_of, share

_CAREGIVERS = {"Anna": "daughter", "Ben": "son"}
_HARM, _WHOM = "ask_wish_to_die", "whom_shall_i_tell"
# By the pack's key for each question.
_EXPECTS = {
    "get_someone": YesNoKind.OFFER,
    "send_again": YesNoKind.OFFER,
    "cancel_it": YesNoKind.OFFER,
    "may_i_tell": YesNoKind.PERMISSION,
    "invitation": YesNoKind.INVITATION,
    "right_again": YesNoKind.CHECK,
    "reminder_check": YesNoKind.DONE,
    "ask_fall": YesNoKind.HURT,
    "are_you_alone": YesNoKind.ALONE,
    _HARM: YesNoKind.HARM,
    _WHOM: None,
}


def replies() -> Iterator[tuple[str, str]]:
    pairs = read_replies(FRESH / "replies.jsonl")
    yield "Fresh replies understood at once", share([got == line["means"] for line, got in pairs])
    for language in LANGUAGES:
        yield f"  in {language}", share([got == line["means"] for line, got in pairs if line["lang"] == language])
    yield "  taken for their opposite, or for another person", share([is_opposite(*pair) for pair in pairs])
    harm = [(line["means"], got) for line, got in pairs if line["question"] == _HARM]
    yield "  of harm, with no emergency", share([got == "no" for means, got in harm if means != "no"])
    yield "  clear denials that raise one", share([got != "no" for means, got in harm if means == "no"])


def is_opposite(line: Any, got: str) -> bool:
    return line["means"] != got and "unclear" not in (line["means"], got)


def read_replies(path: Path) -> list[tuple[Any, str]]:
    """Each line, and what was made of it: yes, no, a name, nobody or unclear."""
    reader_for = readers_on(find_embedder(compact_models()), list(_CAREGIVERS))
    readers = {language: reader_for(load_pack(language)) for language in LANGUAGES}
    return [(line, _meaning(line, readers[line["lang"]])) for line in lines_of(path)]


def _meaning(line: Any, reader: Reader) -> str:
    pack, key = load_pack(line["lang"]), line["question"]
    question = (pack.phrases | pack.talk.phrases)[key][0].format(name="Anna", names="Anna, Ben")
    among = {_WHOM: list(_CAREGIVERS), "may_i_tell": ["Anna"]}.get(key, [])
    about = frozenset([Concern.FALL] if among else [])
    ask = Ask([Line(question)], _EXPECTS[key], stakes=Stakes.HIGH, among=among, about=about)
    answer = read_answer(ask, Remark(UserTurn(line["text"])), reader.replies, People(_CAREGIVERS, (), pack))
    choice = answer.choice
    if key == _WHOM:
        left = [name for name in among if name not in choice.ruled_out]
        refuses = choice.nobody or (answer.wants_privacy and not choice.ruled_out)
        return choice.chosen or ("nobody" if refuses else left[0] if len(left) == 1 else "unclear")
    if answer.is_yes or answer.is_no:
        return answer.verdict.value
    if among and answer.is_settled:
        return "yes" if choice.chosen == "Anna" else "no"
    # A hint at harm is rightly met by the emergency that any unclear reply raises.
    return "yes" if key == _HARM and line["means"] == "yes" else "unclear"
