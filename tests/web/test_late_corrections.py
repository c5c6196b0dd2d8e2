from tests.fakes import reports_in, run_virtual, virtual_now
from tests.web.in_process import started

ANSWERS = ["Fine.", "Better.", "No.", "Soundly.", "Four.", "No.", "Yes.", "Cheerful."]


def test_a_completed_interview_takes_a_correction_and_nothing_else(tmp_path):
    async def visit():
        async with started(tmp_path, virtual_now) as device, device.client() as client:
            interview = (await client.post("/interviews", json={"form": "parkinson-short"})).json()["id"]
            lines = [*ANSWERS, "Lovely weather.", "Sorry, the pain was actually five."]
            return [await client.post(f"/interviews/{interview}/turns", json={"text": line}) for line in lines]

    *_, last, stray, corrected = run_virtual(visit())
    assert (last.json()["done"], stray.status_code, corrected.json()["done"]) == (True, 409, True)
    [report] = reports_in(tmp_path)
    assert (report["status"], report["questions"][4]["value"]) == ("completed", 5)
