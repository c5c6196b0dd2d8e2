"""Whether a television or a radio is on, judged from a whole run of talk. It has no clock and no I/O.

Evidence is seconds of talk that is neither the patient's nor a reply to the device. It counts treble when it is in
several voices, and going on while the device speaks adds more. A programme begins when there is enough, or when a
voice from the last one comes back. It ends after a silence. Voices with which the patient takes turns are visitors'.
"""

from collections import deque
from dataclasses import dataclass
from itertools import combinations, pairwise
from statistics import median

from appliance.domain.utterance import Voice
from appliance.sound.speaker.embedding import TELLING_SECONDS, Embedding, interpolate
from appliance.sound.speaker.voice_print import VoicePrint

_RUN_SECONDS = 90
_LONGEST_GAP_SECONDS = 30  # A drama has music and silences.
_ENOUGH_EVIDENCE, _SUSPICIOUS_EVIDENCE = 30, 15
_SEVERAL_VOICES_FACTOR = 3
_TALKED_OVER_SECONDS, _TALKED_OVER_EVIDENCE = 1.2, 15  # The device gives way to an interruption sooner than that.
_REPLY_BEGINS_WITHIN, _REPLY_ENDS_WITHIN = 15, 60
_TURN_GAP_SECONDS, _FEWEST_SEGMENTS = 4, 6
# The share of the others' segments that the patient must answer, for a programme not to begin; and for one to end.
_ANSWERED_BY_VISIT, _ANSWERED_TO_END = 0.12, 0.25

_ONE_VOICE, _SURELY_ANOTHER = 0.88, 0.8  # Likeness.
_A_VOICE_SECONDS = 2
_SAME_AS_PATIENT, _VOICE_IS_BACK = 0.95, 0.95
_MOST_VOICES, _VOICE_MEMORY_SECONDS = 24, 300
_NEW_VOICE = 0.87  # The likeness credited to a voice of the programme that has not been heard yet.
# How much more like the programme than like the patient a sound must be, by its decibels over the programme's usual.
# A cry over a television sounds like both, but it is louder.
_OTHER_MARGIN = {1.5: 0.05, 4.5: 0.33}
_PATIENT_MARGIN, _PATIENT_LEAST = 0.05, 0.92


@dataclass(frozen=True)
class _Talk:
    start: float
    end: float
    speech: Embedding
    by_patient: bool
    in_reply: bool


@dataclass
class _RecentVoice:
    speech: Embedding
    last_heard: float
    in_programme: bool = False


class ProgrammeDetector:
    def __init__(self) -> None:
        self._run: deque[_Talk] = deque(maxlen=200)
        self._device: deque[tuple[float, float]] = deque(maxlen=50)
        self._voices: list[_RecentVoice] = []
        self._runs_until = float("-inf")

    def running(self, now: float) -> bool:
        return now < self._runs_until

    def suspected(self, now: float) -> bool:
        return self.running(now) or self._evidence(now) >= _SUSPICIOUS_EVIDENCE

    def device_spoke(self, start: float, end: float) -> None:
        self._device.append((start, end))
        self._weigh(end)

    def hear(self, start: float, end: float, speech: Embedding, voice_print: VoicePrint) -> Voice:
        """Adds a segment to the run, and says whose it is."""
        self._voices = [voice for voice in self._voices if voice.last_heard > end - _VOICE_MEMORY_SECONDS]
        if self._run and start > self._run[-1].end + _LONGEST_GAP_SECONDS:
            self._run.clear()
        alone, lead = voice_print.judge(speech), self._patients_lead(speech, voice_print)
        by_patient = alone is not Voice.OTHER and voice_print.likeness(speech) >= _PATIENT_LEAST and lead > 0
        goes_on = not by_patient and (self.running(start) or self._is_back(speech))
        verdict = self._judge_in_programme(speech, voice_print) if goes_on or self.running(start) else alone
        self._run.append(_Talk(start, end, speech, by_patient, self._is_reply(start, speech)))
        if Voice.PATIENT not in (alone, verdict) and speech.seconds >= TELLING_SECONDS:
            self._note_voice(speech, end)
        self._weigh(end, goes_on=goes_on)
        return verdict

    def judge(self, start: float, speech: Embedding, voice_print: VoicePrint) -> Voice:
        """Whose it is, given the run. Nothing is added to the run."""
        return self._judge_in_programme(speech, voice_print) if self.running(start) else voice_print.judge(speech)

    def _judge_in_programme(self, speech: Embedding, voice_print: VoicePrint) -> Voice:
        """Knowing the programme's voices, even one word can be placed. `OTHER` must hold for every part of it."""
        if (
            voice_print.likeness(speech) >= _PATIENT_LEAST
            and self._patients_lead(speech, voice_print) > _PATIENT_MARGIN
        ):
            return Voice.PATIENT
        usual = median([talk.speech.level for talk in self._run if not talk.by_patient] or [speech.level])
        for part in (speech, *speech.windows):
            if -self._patients_lead(part, voice_print) < interpolate(_OTHER_MARGIN, part.level - usual):
                return Voice.UNKNOWN
        return Voice.OTHER

    def _patients_lead(self, speech: Embedding, voice_print: VoicePrint) -> float:
        """How much more it is like the patient than like any other voice of late."""
        rivals = [speech.likeness(voice.speech) for voice in self._voices_of_others(voice_print)]
        unheard = _NEW_VOICE if speech.seconds >= TELLING_SECONDS else 0
        return voice_print.likeness(speech) - max([unheard, *rivals])

    def _voices_of_others(self, voice_print: VoicePrint) -> list[_RecentVoice]:
        return [voice for voice in self._voices if voice_print.likeness(voice.speech) < _SAME_AS_PATIENT]

    def _note_voice(self, speech: Embedding, now: float) -> None:
        nearest = max(self._voices, key=lambda voice: speech.likeness(voice.speech), default=None)
        if nearest and speech.likeness(nearest.speech) >= _ONE_VOICE:
            nearest.speech, nearest.last_heard = Embedding.pooled([nearest.speech, speech]), now
        else:
            self._voices = sorted(self._voices, key=lambda voice: voice.last_heard)[1 - _MOST_VOICES :]
            self._voices.append(_RecentVoice(speech, now))

    def _is_back(self, speech: Embedding) -> bool:
        return speech.seconds >= TELLING_SECONDS and any(
            voice.in_programme and speech.likeness(voice.speech) >= _VOICE_IS_BACK for voice in self._voices
        )

    def _is_reply(self, start: float, speech: Embedding) -> bool:
        """A reply is what one voice says after the device has spoken."""
        spoken = [span for span in self._device if span[0] <= start]
        if not spoken:
            return False
        began, ended = spoken[-1]
        since = [talk for talk in self._run if talk.start >= began]
        if not since:
            return start < ended + _REPLY_BEGINS_WITHIN
        if start > ended + _REPLY_ENDS_WITHIN or not all(talk.in_reply for talk in since):
            return False
        so_far = Embedding.pooled([talk.speech for talk in since])
        return min(so_far.seconds, speech.seconds) < TELLING_SECONDS or so_far.likeness(speech) >= _SURELY_ANOTHER

    def _weigh(self, now: float, *, goes_on: bool = False) -> None:
        others = [talk for talk in self._recent(now) if not talk.by_patient]
        answered = self._share_answered(now)
        if answered >= _ANSWERED_TO_END:
            self._runs_until = float("-inf")
            for voice in self._voices:
                voice.in_programme = False
        elif goes_on or (answered < _ANSWERED_BY_VISIT and self._evidence(now) >= _ENOUGH_EVIDENCE):
            self._runs_until = others[-1].end + _LONGEST_GAP_SECONDS
            for voice in self._voices:
                voice.in_programme |= voice.last_heard >= others[0].start

    def _recent(self, now: float) -> list[_Talk]:
        return [talk for talk in self._run if talk.end > now - _RUN_SECONDS]

    def _evidence(self, now: float) -> float:
        others = [talk for talk in self._recent(now) if not talk.by_patient]
        if not others or now > others[-1].end + _LONGEST_GAP_SECONDS:
            return 0
        unprompted = [talk for talk in others if not talk.in_reply]
        voices = [voice.speech for voice in self._voices if voice.last_heard >= others[0].start]
        pairs = combinations([voice for voice in voices if voice.seconds >= _A_VOICE_SECONDS], 2)
        several = any(one.likeness(another) < _ONE_VOICE for one, another in pairs)
        talked_over = sum(
            sum(max(0, min(end, talk.end) - max(start, talk.start)) for talk in others) >= _TALKED_OVER_SECONDS
            for start, end in self._device
        )
        seconds = sum(talk.end - talk.start for talk in unprompted)
        return seconds * (_SEVERAL_VOICES_FACTOR if several else 1) + talked_over * _TALKED_OVER_EVIDENCE

    def _share_answered(self, now: float) -> float:
        """How often the patient speaks straight after another voice, and not to the device."""
        run = [talk for talk in self._recent(now) if not (talk.by_patient and talk.in_reply)]
        turns = sum(
            talk.by_patient and not before.by_patient and talk.start < before.end + _TURN_GAP_SECONDS
            for before, talk in pairwise(run)
        )
        return turns / max(_FEWEST_SEGMENTS, sum(not talk.by_patient for talk in run))
