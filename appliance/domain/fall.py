"""What is known of a fall, and how all that was told of falls comes to a count. It has no I/O or clock.

The count is the fewest falls that would explain everything that was told. Two mentions are of one fall if their times
overlap, unless they name different places, or the later says that it was another.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from enum import StrEnum

from pydantic import BaseModel

WEEK = timedelta(days=7)

_ONE_TALK, _STILL_DOWN = timedelta(minutes=10), timedelta(hours=1)
_SLACK = 0.15  # Of a question's span: nobody counts "the past week" to the hour.


class Dating(StrEnum):
    SAID = "said"  # "This morning", or a cry from the floor.
    FRESH = "fresh"  # It was told as news, with no time.
    SPAN = "span"  # "Yes" to "in the past week", or "since my fall".


class FallAccount(BaseModel, frozen=True):
    """What some words say of `count` falls, from `earliest` to `latest`. This shape is stored."""

    earliest: datetime
    latest: datetime
    dating: Dating
    count: int = 1
    place: str = ""
    is_another: bool = False


@dataclass(frozen=True)
class FallMention:
    """`key` is its concern's, or its interview's and question's. An answer has the form's `question`.

    `reply` is to what the device then `asked`.
    """

    key: str
    told_at: datetime
    account: FallAccount
    question: str = ""
    words: str = ""
    transcribed: bool = False
    sure: bool = True
    asked: str = ""
    reply: str = ""


@dataclass(frozen=True)
class FallDenial:
    """An answer that there has been no fall `since` some moment."""

    key: str
    told_at: datetime
    since: datetime
    question: str

    def contradicts(self, mention: FallMention) -> bool:
        account = mention.account
        first, last = (account.latest if account.dating is Dating.FRESH else account.earliest), account.latest
        return self.since - _ONE_TALK <= first and last <= self.told_at + _ONE_TALK


@dataclass(eq=False)
class Fall:
    """The first of its `mentions` is the one that it is known by."""

    mentions: list[FallMention]
    denials: list[FallDenial] = field(default_factory=list)

    @property
    def account(self) -> FallAccount:
        """The one that dates it best."""
        accounts = (mention.account for mention in self.mentions)
        return min(accounts, key=lambda each: (list(Dating).index(each.dating), each.latest - each.earliest))

    @property
    def at(self) -> datetime:
        """Where it stands among other events. Only if it `is_timed` is that when it happened."""
        account = self.account
        return account.latest - (account.latest - account.earliest) / 2 * (account.dating is Dating.SAID)

    @property
    def is_timed(self) -> bool:
        return self.account.dating is Dating.SAID and self.account.latest - self.account.earliest <= _STILL_DOWN


def counted(mentions: Iterable[FallMention], denials: Iterable[FallDenial] = ()) -> list[Fall]:
    """Oldest first. The vaguest mentions come last, so that each can be explained by a fall that is better known."""
    falls: list[Fall] = []
    for mention in sorted(mentions, key=lambda each: (each.account.dating is Dating.SPAN, each.told_at)):
        same = [fall for fall in reversed(falls) if _may_be_of(mention, fall)][: mention.account.count]
        for fall in same:
            fall.mentions.append(mention)
        falls += [Fall([mention]) for _ in range(mention.account.count - len(same))]
    for denial in denials:
        for fall in falls:
            fall.denials += [denial] * any(map(denial.contradicts, fall.mentions))
    return sorted(falls, key=lambda fall: fall.at)


def _may_be_of(mention: FallMention, fall: Fall) -> bool:
    new, known = mention.account, fall.account
    places = {each.account.place for each in fall.mentions} - {""}
    if new.place and places and new.place not in places:
        return False
    since_told = mention.told_at - fall.mentions[-1].told_at
    is_happening = new.dating is Dating.SAID and mention.told_at - new.earliest <= _ONE_TALK
    if new.is_another and abs(since_told) > _ONE_TALK:
        was_another = any(each.account.is_another for each in fall.mentions)
        if not was_another or is_happening or new.dating is Dating.FRESH:
            return False
    if is_happening and since_told < _STILL_DOWN and fall.is_timed:
        return True
    earliest = new.earliest
    if new.dating is Dating.SPAN:  # A weekly "yes" and the next are two falls, though their weeks touch.
        earliest += (new.latest - new.earliest) * (_SLACK if known.dating is Dating.SPAN else -_SLACK)
    elif new.dating is Dating.FRESH and new.place in places:
        earliest = new.latest - WEEK
    return earliest <= known.latest and known.earliest <= new.latest
