"""One thing for the device to say."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from appliance.domain.moves import Directive
from appliance.language.packs.pack import Pack
from appliance.language.sentences import sentences


@dataclass(frozen=True)
class Line:
    """Say the draft if it comes in time and is not None; otherwise `text`, which may be empty.

    In an interview, a line has the frame's `directive`, and a draft gets only the pause before it. In talk it is worth
    `wait_seconds` of silence.
    """

    text: str
    draft: asyncio.Future[str | None] | None = None
    directive: Directive | None = None
    wait_seconds: float = 0.0
    lasts_seconds: float = 0.0  # For a steady count: the next line starts this long after this one did.
    on_record: bool = True  # Otherwise no trace holds it, as it would give a confidence away.

    def discard(self) -> bool:
        """Whether its draft was still being written."""
        return bool(self.draft and self.draft.cancel())

    async def words(self, wait_seconds: float) -> str:
        if self.draft is None:
            return self.text
        await asyncio.wait([self.draft], timeout=max(wait_seconds, self.wait_seconds))
        written = self.draft.result() if self.draft.done() and not self.draft.cancelled() else None
        self.draft.cancel()
        return written or self.text


def without_repeats(lines: Sequence[Line], beside: Sequence[Line], pack: Pack) -> list[Line]:
    """Two parts of one reply may each have reason to say the same sentence."""
    said = {sentence for line in beside for sentence in sentences(line.text, pack)} if lines else set()
    texts = (" ".join(each for each in sentences(line.text, pack) if each not in said) for line in lines)
    return [replace(line, text=text) for line, text in zip(lines, texts, strict=True) if text]
