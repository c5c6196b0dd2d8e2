"""Finds one group of three or four beeps in a band.

A room's ring fills the gaps between beeps, and may all but cancel a steady tone. So no beep is timed: the band's mean
level where a beep should be is compared with that where none should. A mean of decibels takes little notice of talk.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from appliance.domain.emergency import AlarmKind
from appliance.sound.events.bands import HOP_SECONDS, TONE_DB, Bands

_QUIET_DB, _OVER_RIVALS_DB, _LIKE_BEEPS_DB, _LOUDER_DB = 6, 4, 9, 3
_NEARLY, _MOST_SOUNDING, _ONSET_SECONDS = 0.7, 0.25, 0.15


@dataclass(frozen=True)
class Group:
    """It `is_alone` if nothing in its pauses was as loud."""

    at: float
    level_db: float
    is_alone: bool


@dataclass(frozen=True)
class Rhythm:
    """In seconds. `on` is within a beep, and `off` is before the next. The band is quiet `before` the first
    beep, and `after` where one more would begin. `depth_db` is of the gaps. A beep must stand out by `steady_db`
    more than its level wavers.
    """

    kind: AlarmKind
    beeps: int
    beats: tuple[float, ...]
    on: tuple[float, float]
    off: tuple[float, float]
    before: tuple[tuple[float, float], ...]
    after: tuple[tuple[float, float], ...]
    depth_db: float
    steady_db: float
    cycle: tuple[float, float]
    even_within: float


THREE_BEEPS = Rhythm(
    AlarmKind.SMOKE,
    beeps=3,
    beats=(0.9, 0.95, 1.0, 1.05, 1.1),
    on=(0.03, 0.43),
    off=(-0.22, -0.02),
    before=((-0.95, -0.55), (-0.5, -0.05)),
    after=((0.03, 0.43),),
    depth_db=5,
    steady_db=2,
    cycle=(3.4, 9.2),  # A voice may speak in the pause, or a group be drowned.
    even_within=0.2,
)
FOUR_BEEPS = Rhythm(
    AlarmKind.CARBON_MONOXIDE,
    beeps=4,
    beats=(0.18, 0.19, 0.2, 0.21, 0.22),
    on=(0.03, 0.11),
    off=(-0.05, 0.0),
    before=((-3.1, -2.4), (-2.4, -1.7), (-1.7, -1.0), (-1.0, -0.3), (-0.18, -0.04)),
    after=((0.06, 0.14), (0.2, 0.6)),
    depth_db=2,
    steady_db=7,
    cycle=(5.0, 6.6),
    even_within=0.12,
)


def groups_of(rhythm: Rhythm, kept: Bands, bands: np.ndarray, hops: int, now: float) -> dict[int, Group]:
    """Those that the newest hops complete, by band."""
    rivals = kept.rivals
    levels, prominences, near = (np.cumsum(each[:, bands], axis=0) for each in (kept.levels, kept.prominences, rivals))
    loudest = np.cumsum(rivals.max(axis=1, keepdims=True), axis=0)
    newest, beats, beeps = len(levels) - 1, np.array(rhythm.beats)[:, None, None], np.arange(rhythm.beeps)
    starts = newest - np.arange(hops) - np.ceil((rhythm.beeps * beats + rhythm.after[-1][1]) / HOP_SECONDS)

    def means(sums: np.ndarray, spans: ArrayLike, of_beeps: ArrayLike) -> np.ndarray:
        """By beat, span, start and band."""
        seconds = np.reshape(spans, (-1, 2)).T[:, None, :, None] + np.reshape(of_beeps, (-1, 1)) * beats
        first, last = (starts + np.round(seconds / HOP_SECONDS)).astype(int)
        return np.asarray((sums[last] - sums[first]) / (last - first)[..., None])

    def around(sums: np.ndarray) -> np.ndarray:
        return np.concatenate([means(sums, rhythm.before, 0), means(sums, rhythm.after, rhythm.beeps)], axis=1)

    on, off = means(levels, rhythm.on, beeps), means(levels, rhythm.off, beeps + 1)
    level, depth = on.mean(axis=1), np.median(np.minimum(on[:, :-1], on[:, 1:]) - off[:, :-1], axis=1)
    # Beeps that never pause may fill half of a span, so the pause must be nearly as deep as the gaps.
    is_group = on.min(axis=1) - around(levels).max(axis=1) > np.maximum(_QUIET_DB, _NEARLY * depth)
    is_group &= (depth > rhythm.depth_db) & (np.ptp(on, axis=1) < _LIKE_BEEPS_DB)
    prominence = means(prominences, rhythm.on, beeps).mean(axis=1)
    is_group &= prominence > TONE_DB
    if not is_group.any():
        return {}
    # A few halting words can be three bursts of one formant. But a syllable's level wavers, and a beep's does not.
    squares = np.cumsum(np.square(kept.levels[:, bands], dtype=float), axis=0)
    wavering = np.median(np.sqrt(np.maximum(means(squares, rhythm.on, beeps) - on**2, 0)), axis=1)
    is_group &= prominence > wavering + rhythm.steady_db
    # In a tune, other notes fill the pause, or this is only an overtone of notes that are struck with it.
    is_group &= level - around(near).mean(axis=1) > _OVER_RIVALS_DB
    loud_on, loud_off = means(loudest, rhythm.on, beeps), means(loudest, rhythm.off, beeps + 1)
    is_group &= (loud_on.mean(axis=1) < level + _LOUDER_DB) | ((loud_on - loud_off).min(axis=1) < _LOUDER_DB)
    is_alone = level - around(loudest).max(axis=1) > _LOUDER_DB
    for beat, start, band in np.argwhere(is_group):
        # A lorry's even beeps can fall half in each span, and pass in the mean.
        first, last = (starts[beat, 0, start] + np.divide([rhythm.before[0][0], -_ONSET_SECONDS], HOP_SECONDS)).astype(
            int
        )
        as_loud = kept.levels[first:last, bands[band]] > level[beat, start, band] - _LOUDER_DB
        is_group[beat, start, band] = (
            np.mean(as_loud & (kept.prominences[first:last, bands[band]] > TONE_DB)) < _MOST_SOUNDING
        )
    ages = (newest - starts[:, 0]) * HOP_SECONDS
    return {
        int(bands[at[2]]): Group(now - float(ages[at[:2]]), float(level[at]), bool(is_alone[at]))
        for at in sorted(map(tuple, np.argwhere(is_group)), key=level.__getitem__)
    }
