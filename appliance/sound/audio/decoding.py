"""A sound file or a station, a little at a time, so that none is ever loaded whole."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from appliance.card.media import FILE_OPTIONS
from appliance.domain.sound import Clip

_CLIP_SECONDS = 0.5
_STATION_OPTIONS = {"protocol_whitelist": "http,https,tcp,tls,crypto"}
_STATION_SECONDS = 10.0
_GAIN = 0.4  # Music is mastered far louder than the voice, and a call must be heard over it.


def clips_of(source: Path | str, rate: int, start_seconds: float = 0.0) -> Iterator[Clip]:
    options = FILE_OPTIONS if isinstance(source, Path) else _STATION_OPTIONS
    with av.open(str(source), options=options, timeout=_STATION_SECONDS) as container:
        if start_seconds:
            container.seek(round(start_seconds * av.time_base))
        resampler = av.AudioResampler("flt", "mono", rate, frame_size=round(_CLIP_SECONDS * rate))
        for frame in _then_none(container.decode(audio=0)):
            for part in resampler.resample(frame):
                yield Clip(np.asarray(np.clip(part.to_ndarray()[0], -1, 1) * _GAIN, np.float32), rate)


def _then_none(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame | None]:
    """None flushes the resampler."""
    yield from frames
    yield None
