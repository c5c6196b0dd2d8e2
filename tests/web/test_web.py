"""The HTTP APIs of one real daemon, with real models, a broker and a sound stack."""

import io
import json
import socket
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
import soundfile
from bench.broker import free_port, wait_for_port
from bench.clips import synthesised
from bench.subject import BEDSIDE, write_card

from tests import served
from tests.app.test_commands import assert_refused, bedside
from tests.sound.test_hearing import HUMANS

pytestmark = pytest.mark.slow

STYLE = {"pace", "clarity_level", "confirmation_frequency", "patience_mode"}
DIAGNOSTICS = {
    *("affect", "confidence", "signals_used", "config_changes", "reward_applied", "ucb_action_id", "ucb_scores"),
    *("escalation_rule", "distress_turns", "caregiver_alert", "immediate_reward_applied"),
}


@pytest.fixture(scope="module")
def device():
    with served.device() as running:
        yield running


@pytest.fixture
def caregiver(device):
    with device.client() as client:
        yield client


def curl(device, path, body):
    headers = ["-H", "Content-Type: application/json", "-H", f"Authorization: Bearer {served.SECRET}"]
    command = ["curl", "-sSfN", "--noproxy", "*", "-X", "POST", device.url + path, *headers, "-d", json.dumps(body)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def interview(client, *lines, form="bench"):
    turns = [client.post("/api/interviews", json={"form": form}).json()]
    return turns + [client.post(f"/api/interviews/{turns[0]['id']}/turns", json={"text": t}).json() for t in lines]


def test_elaras_requests_get_elaras_shapes(device, caregiver):
    assert httpx.get(f"{device.url}/health").json() == {"status": "ok", "service": "ELARA Unified", "version": "2.1.0"}
    asked = {"message": "I forgot if I took my tablet this morning.", "state": None, "backend": "groq", "model": None}
    first = json.loads(curl(device, "/chat", asked))
    assert "can't" in first["reply"]
    assert (set(first["diagnostics"]), set(first["state"]["config"])) == (DIAGNOSTICS, STYLE)
    stream = curl(device, "/chat/stream", {"message": "I grew roses for years.", "state": first["state"]})
    *tokens, done = (json.loads(event.removeprefix("data: ")) for event in stream.strip().split("\n\n"))
    assert "".join(event["token"] for event in tokens) == done["reply"] != ""
    assert (done["done"], done["state"]["interaction_count"], len(done["state"]["history"])) == (True, 2, 4)
    window = {"turns": [{"role": "user", "text": "I don't understand, I'm so confused."}]}
    analysis = json.loads(curl(device, "/analyse", {"session_id": "s", "conversation_window": window}))
    assert (analysis["schema_version"], analysis["inferred_state"]["affect"]) == ("1.1", "confused")
    assert analysis["config_delta"]["apply"]
    assert caregiver.get("/api/talk").json() == caregiver.get("/api/memory").json() == []


def test_an_elara_call_for_help_is_flagged_and_pages_nobody(device, caregiver):
    before = len(device.broker.alerts())
    answer = caregiver.post("/chat", json={"message": "Please call an ambulance"}).json()
    assert answer["diagnostics"]["caregiver_alert"]
    assert "can't call anyone" in answer["reply"]
    assert len(device.broker.alerts()) == before


def test_a_patient_answers_by_text_and_sound_and_nobody_else_reads_it(device):
    with device.client(device.token_for("ida")) as ida, device.client(device.token_for("jon", "de")) as jon:
        first, _ = interview(ida, "No.")
        path = f"/api/interviews/{first['id']}"
        assert ida.post(f"{path}/audio", content=(HUMANS / "cards/004.wav").read_bytes()).json()["question"] == "q3"
        assert ida.post(f"{path}/turns", json={"text": "My dog is called Biscuit."}).status_code == 200
        assert [question["value"] for question in ida.get(path).json()["questions"]] == [False, 5, None]
        assert ida.get(f"{path}/conversation.pdf").content.startswith(b"%PDF")
        for part in ("", "/traces", "/conversation.pdf", "/response.fhir.json"):
            assert jon.get(path + part).status_code == 404
        assert jon.post(f"{path}/turns", json={"text": "Ja."}).status_code == 404
        for part in ("interviews", "memory", "talk", "trends", "answers.csv", "summary.pdf", "status", "patients"):
            assert jon.get(f"/api/{part}?patient=ida").status_code == 403
        assert jon.post("/api/tokens", json={"name": "Me"}).status_code == 403
        assert jon.get("/api/interviews").json() == []
        assert "Fragen" in interview(jon, form="mood")[0]["reply"]


def test_only_the_bedside_patient_pages(device, caregiver):
    with device.client(device.token_for("kim")) as kim, device.client(device.token_for("p1")) as margaret:
        assert "care page" in interview(kim, "Help! I can't breathe!")[-1]["reply"]
        [alert] = caregiver.get("/api/alerts").json()["alerts"]
        assert (alert["name"], alert["at_bedside"]) == ("Kim", False)
        assert not device.broker.alerts(id=alert["id"])
        assert margaret.get("/api/alerts").json()["alerts"] == []
        assert caregiver.post(f"/api/alerts/{alert['id']}/resolve").json()["state"] == "resolved"
        first, _ = interview(margaret, "I need the toilet.")
        margaret.post(f"/api/interviews/{first['id']}/turns", json={"text": "Stop."})
        paged = device.broker.wait_for_alert(kind="request", state="raised")
        caregiver.post(f"/api/alerts/{paged['id']}/acknowledge", json={"by": "Anna"})
        assert device.broker.wait_for_alert(id=paged["id"], state="acknowledged")["by"] == "Anna"
        assert [alert["by"] for alert in caregiver.get("/api/alerts").json()["answered"]] == ["Anna"]


def test_a_stale_answer_changes_nothing_but_a_recorded_call_in_it_is_heard(device, caregiver):
    with device.client(device.token_for("noa")) as noa:
        first, second = interview(noa, "No.")
        path, recording = f"/api/interviews/{first['id']}", io.BytesIO()
        assert noa.post(f"{path}/turns", json={"text": "Five.", "turn": first["turn"]}).json()["turn"] == second["turn"]
        soundfile.write(recording, *synthesised("Help me, I can't breathe!"), 16_000, format="WAV")
        noa.post(f"{path}/audio", params={"turn": first["turn"]}, content=recording.getvalue())
        assert [question["value"] for question in noa.get(path).json()["questions"]] == [False, None, None]
        [alert] = noa.get("/api/alerts").json()["alerts"]
        assert [each["calls"] for each in noa.get("/api/interviews").json()] == [1]
        assert noa.get("/api/interviews?offset=1").json() == []
        assert noa.post(f"/api/alerts/{alert['id']}/cancel").json()["state"] == "cancelled"


def test_a_message_is_spoken_and_shown_as_spoken(device, caregiver):
    caregiver.post("/api/messages", json={"text": "I am coming at four.", "by": "Anna"})
    device.room.wait_until(lambda: caregiver.get("/api/messages").json()[0]["spoken_at"], 60)
    assert caregiver.get("/api/status").json()["hearing"]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("/chat", b"{"),
        ("/chat", b"\xff\xfe{"),
        ("/chat", b'{"message": 3}'),
        ("/chat", b'{"message": "\\ud800"}'),
        ("/chat", b"[" * 100_000),
        ("/chat", json.dumps({"message": "a" * 10_001})),
        ("/analyse", b'{"session_id": "s", "previous_action_id": 7}'),
        ("/analyse", b'{"session_id": "s", "current_config": {"clarity_level": NaN}}'),
    ],
    ids=range(8),
)
def test_an_invalid_body_gets_422(caregiver, path, content):
    assert caregiver.post(path, content=content, headers={"Content-Type": "application/json"}).status_code == 422


def test_an_oversized_body_is_refused_before_it_is_sent(device, caregiver):
    with socket.create_connection(("127.0.0.1", httpx.URL(device.url).port), 10) as connection:
        connection.sendall(b"POST /chat HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999999999\r\n\r\n")
        assert b" 413 " in connection.recv(100)
    assert caregiver.post("/chat", content=iter([b" " * 100_000] * 3)).status_code == 413


def test_tokens_hosts_and_origins(device, caregiver):
    assert httpx.get(f"{device.url}/api/alerts").status_code == 401
    assert caregiver.get("/api/me", headers={"Host": "elsewhere.test"}).status_code == 400
    assert caregiver.post("/api/messages", json={}, headers={"Origin": "https://elsewhere.test"}).status_code == 403
    allowed = caregiver.get("/api/me", headers={"Origin": "https://ward.test"})
    assert allowed.headers["access-control-allow-origin"] == "https://ward.test"
    places = ["--card", device.folder / "card", "--data", device.folder / "data"]
    issued = bedside("token", "issue", "Anna", *places)
    with device.client(issued.stdout.strip()) as anna:
        assert anna.get("/api/me").json()["name"] == "Anna"
        assert bedside("token", "revoke", issued.stderr.partition("revoke ")[2].split()[0], *places).returncode == 0
        assert anna.get("/api/me").status_code == 401


def test_excess_clients_are_turned_away_and_hanging_up_frees_the_model(device, caregiver):
    def hang_up(number):
        with (
            device.client() as client,
            client.stream("POST", "/chat/stream", json={"message": f"I kept {number} hens."}) as reply,
        ):
            return reply.status_code

    with ThreadPoolExecutor(40) as clients:
        assert set(clients.map(hang_up, range(40))) == {200, 503}
    assert caregiver.post("/chat", json={"message": "Good morning!"}).status_code == 200


def test_simulate_completes_an_interview_over_http(device, tmp_path):
    options = ["--url", device.url, "--token", served.SECRET, "--data", tmp_path]
    assert bedside("simulate", "plain", "--turns", 1, *options).returncode == 0
    result = bedside("simulate", "refusing", *options)
    assert (result.returncode, result.stdout.count("PASS")) == (0, 5), result.stdout
    assert "That was the last question" in (tmp_path / "simulation" / "refusing.txt").read_text()


def test_schemathesis_finds_no_server_error(device, tmp_path):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{device.url}/openapi.json"]
    options = ["--checks", "not_a_server_error", "--max-examples", "4", "--seed", "1", "--phases", "fuzzing"]
    token = ["--header", f"Authorization: Bearer {served.SECRET}"]
    result = subprocess.run([*command, *options, *token], cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout


def test_it_will_not_listen_beyond_loopback_without_a_secret(tmp_path):
    card = write_card(tmp_path / "card", ["A?"], '[web]\nhost = "0.0.0.0"\n[audio]\nmicrophone = "none such"')
    result = bedside("run", "--card", card, "--data", tmp_path, BEDSIDE_MODELS=str(tmp_path / "none"))
    result.stderr = result.stderr.splitlines()[-1]
    assert_refused(result, "needs a secret")


def test_tls(tmp_path, monkeypatch):
    port = free_port()
    card = write_card(tmp_path / "card", ["A?"], f'[web]\nport = {port}\ncertificate = "c.pem"\nprivate_key = "k.pem"')
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout k.pem -out c.pem -subj /CN=localhost"
    subprocess.run([*request.split(), "-addext", "subjectAltName=IP:127.0.0.1"], cwd=card, check=True)
    monkeypatch.setenv("BEDSIDE_MODELS", str(tmp_path / "none"))
    with subprocess.Popen([*BEDSIDE, "run", "--card", card, "--data", tmp_path]) as daemon:
        try:
            wait_for_port(port)
            trust = ssl.create_default_context(cafile=card / "c.pem")
            assert httpx.get(f"https://127.0.0.1:{port}/api/health/ready", verify=trust).json() == {"status": "ok"}
        finally:
            daemon.terminate()
