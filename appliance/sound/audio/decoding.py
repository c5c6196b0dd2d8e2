"""A sound file or a station, a little at a time, so that none is ever loaded whole."""

from collections.abc import Iterator
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np

from appliance.card.sound_files import frames_of, open_file
from appliance.domain.sound import Clip
from appliance.sound.audio.stations import open_station

_CLIP_SECONDS = 0.5


def clips_of(source: Path | str, rate: int, start_seconds: float = 0.0) -> Iterator[Clip]:
    with open_file(source) if isinstance(source, Path) else open_station(source) as container:
        if start_seconds:
            container.seek(round(start_seconds * av.time_base))
        # Recordings that were joined may change their rate or channels, and a resampler takes only one kind.
        for _, frames in groupby(frames_of(container), _kind):
            resampler = av.AudioResampler("flt", "mono", rate, frame_size=round(_CLIP_SECONDS * rate))
            for frame in chain(frames, [None]):
                for part in resampler.resample(frame):
                    yield Clip(np.asarray(np.clip(np.nan_to_num(part.to_ndarray()[0]), -1, 1), np.float32), rate)


def _kind(frame: av.AudioFrame) -> tuple[int, str, str]:
    return frame.sample_rate, frame.layout.name, frame.format.name
