"""Which of ntfy's posts are done with. The server gives them again, so this outlasts the records, and has no words.

A handover is an erasure, or the first start with another patient's id. What was posted before it is another's.
The time of day may be wrong, so it is dated by the seconds since the board started, which a power cut makes unknown.
"""

import hashlib
import logging
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field

from appliance.domain.writing import replace_file

log = logging.getLogger(__name__)

_FILE = "posts-taken.json"
_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_POSTS_KEPT = 5000  # Far more than a server keeps of a family's.


def _boot() -> str:
    with suppress(OSError):
        return _BOOT_ID.read_text("ascii").strip()
    return ""


def _uptime() -> float:
    return time.clock_gettime(time.CLOCK_BOOTTIME)


class _Handover(BaseModel):
    """`sifted` has the digests of the topics whose earlier posts are known."""

    boot: str = Field(default_factory=_boot)
    uptime: float = Field(default_factory=_uptime)
    sifted: list[str] = []


class _Kept(BaseModel):
    """`patient` is a digest, and None until one is at the bedside."""

    patient: str | None = None
    handover: _Handover | None = None
    done: list[str] = []


class Posts:
    """It blocks on the disk. If that fails, it goes on from memory."""

    def __init__(self, data: Path, patient_id: str) -> None:
        self._path, self._writing = data / _FILE, threading.Lock()
        self._kept, patient = _read(self._path), _digest(patient_id)
        if self._kept.patient != patient:
            self._kept.handover = _Handover() if self._kept.patient else self._kept.handover
            self._kept.patient = patient
            self.note_done([])

    def is_done(self, post_id: str) -> bool:
        return post_id in self._kept.done

    def seconds_to_sift(self, topic: str) -> float | None:
        """The least time since the handover, if this topic may hold posts from before it that are not yet known."""
        if not (handover := self._kept.handover) or _digest(topic) in handover.sifted:
            return None
        return _uptime() - handover.uptime if handover.boot and handover.boot == _boot() else 0.0

    def note_done(self, post_ids: Iterable[str], *, sifted: str | None = None) -> None:
        with self._writing:
            kept = self._kept
            kept.done = list(dict.fromkeys([*kept.done, *post_ids]))[-_POSTS_KEPT:]
            if sifted and kept.handover:
                kept.handover.sifted.append(_digest(sifted))
            try:
                _write(self._path, kept)
            except OSError as error:
                log.error("Cannot note in %s which messages were taken: %s", self._path, error.strerror)


def note_erasure(data: Path, patient_id: str, *, at_bedside: bool) -> None:
    """The card may already name the next patient. A guest's erasure is no handover."""
    kept = _read(data / _FILE)
    if at_bedside or kept.patient in (None, _digest(patient_id)):
        _write(data / _FILE, _Kept(handover=_Handover(), done=kept.done))


def _read(path: Path) -> _Kept:
    try:
        return _Kept.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return _Kept()
    except (OSError, ValueError):  # Any post may have been taken, or be another patient's.
        return _Kept(handover=_Handover())


def _write(path: Path, kept: _Kept) -> None:
    replace_file(path, kept.model_dump_json().encode(), 0o600)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
