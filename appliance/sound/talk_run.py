"""Speech with no long gap in it. Its length is what tells a remark from a television, when the voices do not."""

from dataclasses import dataclass, replace

_GAP_SECONDS = 2.5
_REMARK_SECONDS = 9.0
_WINDOWS_AFTER_SECONDS = 4.0


@dataclass(frozen=True)
class TalkRun:
    began: float = float("-inf")
    ended: float = float("-inf")
    speaking: bool = False

    def started(self, at: float) -> "TalkRun":
        return replace(self, speaking=True) if self.goes_on(at) else TalkRun(at, at, speaking=True)

    def stopped(self, at: float) -> "TalkRun":
        return replace(self, ended=at, speaking=False)

    def goes_on(self, now: float) -> bool:
        return self.speaking or now <= self.ended + _GAP_SECONDS

    def is_remark(self, now: float) -> bool:
        """Whether it is short enough, so far, to be recognised whole."""
        return self.goes_on(now) and now - self.began <= _REMARK_SECONDS

    def needs_windows(self, now: float) -> bool:
        """A call for help cannot wait for it to pause."""
        return (now if self.speaking else min(now, self.ended)) - self.began > _WINDOWS_AFTER_SECONDS
