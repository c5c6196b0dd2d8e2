"""Whether the device can tell the patient's voice from a television's or a visitor's."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from appliance.app.daemon.config import Config
from appliance.app.doctor.finding import Finding, fail, ok, warn
from appliance.domain.errors import BedsideError
from appliance.models.catalogue.entries import Job
from appliance.records.store import backups
from appliance.records.store.folder import RECORDS
from appliance.records.store.records import Records
from appliance.sound.speaker.voice_print import VOICE_PRINT_STATE_KEY, VoicePrint

_MEANWHILE = "the device cannot tell the patient from a television or a visitor"


async def check(config: Config) -> AsyncIterator[Finding]:
    if not config.settings.patient.learn_voice:
        yield ok("Voice print", "None is kept, as [patient] learn_voice asks")
        return
    try:
        model = await asyncio.to_thread(config.model_store.take, Job.SPEAKER_ENCODER)
    except BedsideError as error:
        yield fail("Speaker model", f"{error.cause}, so {_MEANWHILE}", error.cure)
    else:
        yield ok("Speaker model", f"Verified {model.entry.name}")
    if (await _voice_print(config)).is_confirmed:
        yield ok("Voice print", "The patient's voice is known")
    else:
        cure = "Hold an interview with the television off: it is learned from about 15 s of answers"
        yield warn("Voice print", f"There is none from an interview yet, so {_MEANWHILE}", cure)


async def _voice_print(config: Config) -> VoicePrint:
    """Opening records that are missing or damaged would hide that from the recovery."""
    path = config.data / RECORDS
    if not path.exists() or not await asyncio.to_thread(backups.is_sound, path):
        return VoicePrint()
    with contextlib.closing(Records(config.data)) as records:
        return VoicePrint.from_json(await records.load_state(config.settings.patient.id, VOICE_PRINT_STATE_KEY))
