"""Small sound files, and cards that hold them."""

import io
from fractions import Fraction

import av
import numpy as np

_CODECS = {"mp3": "libmp3lame", "adts": "aac", "ipod": "aac", "mpegts": "aac", "ogg": "libopus", "flac": "flac"}


def tone(seconds=1, kind="mp3", rate=22050, layout="mono", chapters=(), **tags):
    """`chapters` are the titles of marks that divide it evenly."""
    content = io.BytesIO()
    with av.open(content, "w", format=kind) as container:
        container.metadata.update(tags)
        length = seconds // max(1, len(chapters))
        container.set_chapters(
            [
                {
                    "id": n,
                    "start": n * length,
                    "end": (n + 1) * length,
                    "time_base": Fraction(1),
                    "metadata": {"title": title},
                }
                for n, title in enumerate(chapters)
            ]
        )
        stream = container.add_stream(_CODECS[kind], rate=rate, layout=layout)
        samples = (0.5 * np.sin(np.arange(seconds * rate) / 10)).astype(np.float32)
        frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
        frame.sample_rate = rate
        for each in (frame, None):
            container.mux(stream.encode(each))
    return content.getvalue()


def card_with(folder, files):
    """`files` are names under media/, or a map from those to their content."""
    for name in files:
        (path := folder / "card" / "media" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(files[name] if isinstance(files, dict) else b"x")
    return folder / "card"
