"""The demo: the real device and a simulated patient in one room, with the transcript shown as it goes."""

import asyncio
import contextlib
from functools import partial

import numpy as np
import soundfile
from rich.console import Console
from rich.text import Text

from appliance.alerts.service import running_alerts
from appliance.app.daemon.config import Config
from appliance.app.daemon.loading import load_voice, speaker_tracker
from appliance.app.daemon.spoken import Recognisers, listening
from appliance.app.daemon.wiring import open_services
from appliance.app.simulation.patient import SimulatedPatient
from appliance.app.simulation.room import Room
from appliance.dialogue.conversation.conversation import Reply
from appliance.dialogue.session.session import Session
from appliance.dialogue.skills.interview.conversation import InterviewConversation
from appliance.domain.clock import local_now
from appliance.domain.errors import BedsideError
from appliance.domain.interview import QuestionStatus
from appliance.domain.sound import RATE
from appliance.domain.tasks import background_tasks
from appliance.models.catalogue.entries import Job
from appliance.safety.listener import Listener
from appliance.safety.screening import Screening
from appliance.voice.loop import Observers, converse
from appliance.voice.player import SpeechOutput

_FORM = "parkinson-short"
_STALLED_SECONDS = 120.0
_CURE = "Run it again when the machine is less busy"


async def hold_demo(config: Config) -> None:
    room, speakers = Room(), speaker_tracker(config)
    patient = SimulatedPatient(load_voice(config.model_store, Job.DEMO_VOICE), config.pack, room)
    async with (
        running_alerts(config.settings, config.data, local_now) as alerts,
        contextlib.aclosing(Recognisers(config)) as recognisers,
        open_services(config, alerts, screening := Screening(alerts.manager, config.settings), speakers) as services,
        listening(config, screening, alerts.health, recognisers, room, speakers) as (listener, output),
    ):
        interview = services.session.interviews.start(config.form(_FORM))
        await interview_patient(patient, interview, listener, output, services.session)
    if interview.journal.failure:
        raise interview.journal.failure
    folder, outcomes = interview.journal.report or config.data, interview.progress.outcomes
    soundfile.write(folder / "conversation.wav", np.clip(np.concatenate(room.recording), -1, 1), RATE)
    answered = sum(outcome.status is QuestionStatus.ANSWERED for outcome in outcomes)
    print(f"\n{answered} of {len(outcomes)} questions answered.")
    for ending in ("wav", "json", "pdf"):
        print(folder / f"conversation.{ending}")


async def interview_patient(
    patient: SimulatedPatient,
    interview: InterviewConversation,
    listener: Listener,
    output: SpeechOutput,
    session: Session,
) -> None:
    """To its end, or until it cannot go on, which raises the cause."""
    console, settings, calls = Console(soft_wrap=True), session.patient.settings, session.screening.calls
    events = asyncio.Queue[Reply | str | None]()

    def show(name: str, colour: str, text: str) -> None:
        console.print(Text.assemble((f"{name:>9}  ", f"bold {colour}"), text))

    async def show_reply(reply: Reply) -> None:
        if heard := reply.trace.heard:
            show(settings.patient.name, "green", heard)
        await reply.finished.wait()
        if said := reply.text:
            show(settings.device.name, "blue", said + "…" * reply.interrupted)

    observers = Observers(reply=events.put_nowait, news=events.put_nowait, report=lambda _: events.put_nowait(None))
    async with background_tasks() as tasks:
        tasks.start("The device", converse(listener, output, session, observers, partial(session.begin, interview)))
        responding = None
        while True:
            try:
                event = await asyncio.wait_for(events.get(), _STALLED_SECONDS)
            except TimeoutError:
                cause = f"The demo cannot finish: the device said nothing for {_STALLED_SECONDS:.0f} s"
                raise BedsideError(cause, _CURE) from None
            if responding:
                responding.cancel()
            if isinstance(event, Reply):
                tasks.start("The transcript", show_reply(event))
                responding = tasks.start("The patient", patient.respond(event, interview))
            elif event:
                show(settings.device.name, "blue", event)
                responding = tasks.start("The patient", patient.decline_call()) if listener.announcer.question else None
            if calls.emergencies:
                raise BedsideError("The demo cannot finish: the patient's words were taken for a call for help", _CURE)
            if event is None and interview.over:
                return
            if event is None:
                raise BedsideError("The demo cannot finish: the patient's words were taken for a wish to pause", _CURE)
