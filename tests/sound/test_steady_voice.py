"""Piper draws new noise for each sentence. In the tests it draws none, in whichever process it runs."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

LINES = ["Have you had a fall?", "Good morning."]
RENDER = """
import hashlib, sys
from appliance.app.daemon.loading import load_voice
from appliance.models.catalogue.entries import Job, load_catalogue
from appliance.models.catalogue.model_store import ModelStore

for job in (Job.VOICE, Job.DEMO_VOICE):
    voice = load_voice(ModelStore(load_catalogue().choices("compact", "en")), job)
    for line in sys.argv[1:]:
        print(job, line, hashlib.sha256(voice.synthesise(line).samples).hexdigest())
"""


def rendered(lines, **environment):
    command = [sys.executable, "-c", RENDER, *lines]
    return set(subprocess.check_output(command, env=os.environ | environment, text=True).splitlines())


def test_two_processes_render_the_same_samples_in_any_order_but_a_device_keeps_its_noise():
    first = rendered(LINES)
    assert (len(first), rendered(LINES[::-1])) == (4, first)
    assert not first & rendered(LINES, BEDSIDE_STEADY_VOICE="")
