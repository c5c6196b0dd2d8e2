"""A private PulseAudio in which a program hears a patient, and both are recorded on one timeline.

One null sink has five channels: the patient, the echo, the loudspeaker, and a phone's caller and earpiece. The
microphone is the mean of the first two, so a loopback at full volume comes back at half amplitude.
"""

import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path

import numpy as np

from appliance.domain.sound import RATE, Samples
from bench.bedroom import Bedroom, LiveEcho

PATIENT, DEVICE, CALLER, EARPIECE = 0, 2, 3, 4

SINKS = ("patient", "echo", "speaker", "caller", "earpiece")
_CHANNELS = "front-left,front-right,aux0,aux1,aux2"
_FRAME = RATE // 100
_AUDIBLE = {PATIENT: 1e-4, DEVICE: 2e-3, CALLER: 1e-4, EARPIECE: 2e-3}
_RAW = ["--raw", "--format=float32le", f"--rate={RATE}"]


class Studio:
    """Times are seconds since the recording began, in steps of 10 ms."""

    def __init__(self, folder: Path, echo: bool) -> None:
        self.environment = os.environ | {
            "PULSE_SERVER": f"unix:{folder}/socket",
            "PULSE_SINK": "speaker",
            "PULSE_SOURCE": "microphone",
            "PULSE_RUNTIME_PATH": str(folder),
            "PULSE_STATE_PATH": str(folder),
        }
        self._folder, self._echo = folder, echo
        self._processes: list[subprocess.Popen[bytes]] = []
        self._levels: list[Samples] = []

    def plug_in(self) -> None:
        modules = [
            f"native-protocol-unix socket={self._folder}/socket auth-anonymous=1",
            f"null-sink sink_name=tap rate=48000 format=float32le channel_map={_CHANNELS} norewinds=1",
            *(
                f"remap-sink sink_name={name} master=tap channels=1"
                f" channel_map=mono master_channel_map={channel} remix=no"
                for name, channel in zip(SINKS, _CHANNELS.split(","), strict=True)
            ),
            "remap-source source_name=pair master=tap.monitor channels=2 master_channel_map=front-left,front-right"
            " channel_map=front-left,front-right remix=no",
            "remap-source source_name=microphone master=pair channels=1 master_channel_map=mono channel_map=mono",
            "remap-source source_name=mouthpiece master=caller.monitor",
            *(["loopback source=speaker.monitor sink=echo latency_msec=60 adjust_time=0"] if self._echo else []),
        ]
        self._start(
            ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", *(f"--load=module-{m}" for m in modules)]
        )
        probe = ["pactl", "get-source-mute", "microphone"]
        self.wait_until(lambda: not subprocess.run(probe, env=self.environment, capture_output=True).returncode, 15)
        # No room is without hiss, and the device takes a microphone with none for dead. This is at -75 dBFS.
        self._start(["pacat", "-d", "echo", "--raw", f"--rate={RATE}", "--channels=1", "--volume=5600", "/dev/urandom"])
        recorder = self._start(
            ["parec", "-d", "tap.monitor", *_RAW, "--channels=5", f"--channel-map={_CHANNELS}", "--latency-msec=20"]
        )
        threading.Thread(target=self._record, args=(recorder,), daemon=True).start()

    def furnish(self, bedroom: Bedroom, usual: Samples) -> None:
        """With that room's fan and echo, in a studio that has no echo. `usual` is a sample of what the device plays."""
        echo, fan = LiveEcho(bedroom, usual), cycle(bedroom.fan(30).reshape(-1, 2 * _FRAME))
        heard = self._start(["pacat", "-d", "echo", *_RAW, "--channels=1", "--latency-msec=50"]).stdin
        time.sleep(0.5)  # Whatever piled up before it played would delay the echo for good.
        played = self._start(["parec", "-d", "speaker.monitor", *_RAW, "--channels=1", "--latency-msec=20"]).stdout

        def relay() -> None:
            assert played and heard
            with suppress(OSError, ValueError):
                while block := played.read(2 * _FRAME * 4):
                    heard.write((2 * (echo.of(np.frombuffer(block, np.float32)) + next(fan))).tobytes())
                    heard.flush()

        threading.Thread(target=relay, daemon=True).start()

    def unplug(self) -> None:
        while self._processes:
            process = self._processes.pop()
            process.terminate()
            process.wait()

    @property
    def now(self) -> float:
        return len(self._levels) / 100

    def say(self, samples: Samples, channel: int = PATIENT) -> tuple[float, float]:
        """Returns when its first and last sound were."""
        before = self.now
        command = ["pacat", "-d", SINKS[channel], *_RAW, "--channels=1", "--latency-msec=100"]
        subprocess.run(command, input=(2 * samples).astype(np.float32).tobytes(), env=self.environment, check=True)
        time.sleep(0.1)
        times = self.sounding(channel, before)
        return times[0], times[-1] + 0.01

    def sounding(self, channel: int, start: float, end: float | None = None) -> list[float]:
        first = round(start * 100)
        levels = self._levels[first : None if end is None else round(end * 100)]
        return [(first + step) / 100 for step, level in enumerate(levels) if level[channel] > _AUDIBLE[channel]]

    def levels(self, channel: int, start: float, end: float) -> Samples:
        return np.array([level[channel] for level in self._levels[round(start * 100) : round(end * 100)]])

    def record(self, channel: int, during: Callable[[], object]) -> Samples:
        with tempfile.TemporaryFile() as file:
            command = ["parec", "-d", f"{SINKS[channel]}.monitor", *_RAW, "--channels=1", "--latency-msec=50"]
            with subprocess.Popen(command, env=self.environment, stdout=file) as recorder:
                try:
                    during()
                finally:
                    recorder.terminate()
            file.seek(0)
            return np.frombuffer(file.read(), np.float32)

    def device_starts(self, after: float, seconds: float = 60) -> float:
        self.wait_until(lambda: bool(self.sounding(DEVICE, after)), seconds)
        return self.sounding(DEVICE, after)[0]

    def device_finishes(self, after: float) -> None:
        """Pauses within one of its turns are under a second."""
        self.device_starts(after)
        self.wait_until(lambda: not self.sounding(DEVICE, max(0, self.now - 1.1)), 120)

    @staticmethod
    def wait_until(condition: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"nothing happened in {seconds} s")
            time.sleep(0.05)

    def _start(self, command: list[str]) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        process = subprocess.Popen(command, env=self.environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self._processes.append(process)
        return process

    def _record(self, recorder: subprocess.Popen[bytes]) -> None:
        assert recorder.stdout
        size = _FRAME * len(SINKS) * 4
        with recorder.stdout:
            while len(data := recorder.stdout.read(size)) == size:
                self._levels.append(
                    np.sqrt(np.square(np.frombuffer(data, np.float32).reshape(-1, len(SINKS))).mean(axis=0))
                )


@contextmanager
def studio(*, echo: bool) -> Iterator[Studio]:
    with tempfile.TemporaryDirectory(prefix="studio-") as folder:
        room = Studio(Path(folder), echo)
        try:
            room.plug_in()
            yield room
        finally:
            room.unplug()
