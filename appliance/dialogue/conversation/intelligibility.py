"""Whether the recogniser often fails with this patient. This shape is stored."""

from pydantic import BaseModel

_REMEMBERED, _FEWEST = 12, 6
_BEGINS_AT, _ENDS_AT = 0.5, 0.25


class Intelligibility(BaseModel):
    """`doubts` has a place for each recent spoken answer. The two limits keep `is_poor` from coming and going."""

    doubts: list[bool] = []
    is_poor: bool = False

    def note(self, *, sure: bool) -> bool:
        """Returns whether it has just become poor."""
        self.doubts, was_poor = [*self.doubts, not sure][-_REMEMBERED:], self.is_poor
        share = sum(self.doubts) / len(self.doubts)
        self.is_poor = len(self.doubts) >= _FEWEST and share >= (_ENDS_AT if was_poor else _BEGINS_AT)
        return self.is_poor and not was_poor
