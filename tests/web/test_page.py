"""The care page in a phone-sized Chromium, with touch, delay and lost replies, against a real daemon."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest
from bench.clips import synthesised
from playwright.sync_api import expect, sync_playwright

from tests import served
from tests.sound.test_hearing import HUMANS

pytestmark = pytest.mark.slow

AXE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "bedside/axe-core/package/axe.min.js")
SECRET = "l'été à Zürich, 1962"
TYPES = [
    {"text": "Which trouble you?", "type": "multi", "choices": ["Tremor", "Cramp", "Stiffness"]},
    {"text": "When did you wake?", "type": "time"},
    {"text": "How long were you off?", "type": "duration"},
    {"text": "Is walking better, the same or worse?", "choices": ["Better", "The same", "Worse"]},
]
SETTINGS = '[[schedule]]\nreminder = "Water the plants."\nat = "03:33"\n'


@pytest.fixture(scope="module")
def device():
    with served.device(SECRET, SETTINGS, https=True) as running:
        for name, questions in {"types": TYPES, "open": ["How are you?"]}.items():
            (running.folder / "card" / "forms" / f"{name}.json").write_text(json.dumps({"questions": questions}))
        yield running


@pytest.fixture(scope="module")
def browser():
    microphone = ["--use-fake-ui-for-media-stream", "--use-fake-device-for-media-stream"]
    microphone.append(f"--use-file-for-fake-audio-capture={HUMANS / 'cards/004.wav'}%noloop")
    with sync_playwright() as playwright:
        expect.set_options(timeout=20_000)
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=microphone)


@pytest.fixture
def phone(device, browser):
    """Opens the page with a token. No page may raise an error, or ask anything of another host."""
    pages, problems = [], []

    def open_page(token, width=390, height=800, **options):
        size = {"width": width, "height": height}
        page = browser.new_page(viewport=size, has_touch=True, ignore_https_errors=True, **options)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda sent: device.url in sent.url or problems.append(sent.url))
        page.set_default_timeout(20_000)
        page.goto(f"{device.url}/#{token}" if token else device.url)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert problems == []


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).first.tap()


def start(page, form="bench"):
    page.locator(".item", has=page.get_by_text(form, exact=True)).get_by_role("button").tap()
    expect(page.locator(".said").first).to_be_visible()
    return page


def last_reply(page):
    return expect(page.locator(".said.device").last)


def type_in(page, text):
    page.get_by_label("Your answer").fill(text)
    tap(page, "Send")


def values_of(device, patient):
    with device.client() as caregiver:
        latest = caregiver.get("/api/interviews", params={"patient": patient}).json()[0]
        return [question["value"] for question in caregiver.get(f"/api/interviews/{latest['id']}").json()["questions"]]


def resolve_all(device):
    with device.client() as caregiver:
        for alert in caregiver.get("/api/alerts").json()["alerts"]:
            caregiver.post(f"/api/alerts/{alert['id']}/resolve")


def test_a_double_tap_a_lost_reply_and_a_space_each_leave_one_answer(device, phone):
    page = start(phone(device.token_for("ida")))
    no = page.get_by_role("button", name="No", exact=True)
    expect(no).to_be_enabled()
    spot = no.bounding_box()
    for _ in range(2):
        page.touchscreen.tap(spot["x"] + 20, spot["y"] + 20)
        page.wait_for_timeout(300)
    last_reply(page).to_contain_text("your pain")
    type_in(page, " ")
    page.route("**/news*", lambda route: route.abort())
    page.route("**/turns*", lambda route: (route.fetch(), route.abort()), times=1)
    tap(page, "7")
    expect(page.get_by_text("Not sent. Use your call button")).to_be_in_viewport()
    tap(page, "7")
    last_reply(page).to_contain_text(served.MARKUP)
    assert values_of(device, "ida") == [False, 7, None]
    page.unroute("**/news*")
    tap(page, "Undo")
    last_reply(page).to_contain_text("your pain")
    tap(page, "3")
    last_reply(page).to_contain_text(served.MARKUP)
    page.reload()
    expect(page.locator(".said.patient").first).to_have_text("No")
    type_in(page, "<b>Fine</b>, thank you. It is doing well this year.")
    last_reply(page).to_contain_text("last question")
    assert values_of(device, "ida") == [False, 3, None]
    assert page.locator("main img, main b").count() == 0


def test_the_new_types_have_buttons_and_a_slip_of_the_finger_is_understood(device, phone):
    page = start(phone(device.token_for("una")), "types")
    for label in ("Tremor", "Stiffness"):
        page.get_by_label(label).tap()
    tap(page, "Done")
    page.get_by_label("Time").fill("07:30")
    tap(page, "Done")
    page.get_by_label("Hours").fill("1")
    page.get_by_label("Minutes").fill("20")
    tap(page, "Done")
    last_reply(page).to_contain_text("walking")
    type_in(page, "woorse")
    last_reply(page).to_contain_text("last question")
    assert values_of(device, "una") == [["Tremor", "Stiffness"], "07:30", 80, "Worse"]


def test_a_late_yes_is_about_the_call_and_the_form_waits(device, phone):
    page, carer = start(phone(device.token_for("kim"))), phone(device.token_for(None, name="Anna"))
    page.route("**/news*", lambda route: route.abort())
    type_in(page, "I feel very dizzy")
    last_reply(page).to_contain_text("Shall I call someone?")
    expect(carer.get_by_text("Kim needs help now")).to_be_in_viewport(timeout=30_000)
    tap(page, "Yes")
    page.unroute("**/news*")
    type_in(page, "ok thank you")
    tap(carer, "I'm coming")
    expect(page.locator("#alerts").get_by_text("Anna has seen it")).to_be_in_viewport()
    assert values_of(device, "kim") == [None, None, None]
    tap(page, "Carry on")
    last_reply(page).to_contain_text("fall this week")
    type_in(page, "helpp me")
    tap(carer, "I'm coming")
    resolve_all(device)
    carer.get_by_label("Patient").select_option("kim")
    expect(carer.locator("main").get_by_text("Anna answered").first).to_be_visible()
    tap(carer, "Open")
    expect(carer.get_by_text("⚑ “I feel very dizzy”")).to_be_visible()
    carer.reload()
    expect(carer.get_by_text("⚑ “I feel very dizzy”")).to_be_visible()
    with carer.expect_download() as download:
        tap(carer, "PDF")
    assert download.value.suggested_filename.startswith(f"kim_{time.strftime('%Y')}")
    carer.go_back()
    expect(carer.get_by_role("heading", name="Today")).to_be_visible()


def test_the_microphone_over_https_and_no_recording_lands_on_the_next_question(device, phone):
    page = start(phone(device.token_for("max")))
    tap(page, "Speak")
    tap(page, "No")
    last_reply(page).to_contain_text("your pain")
    page.get_by_role("button", name="Speak").dblclick()
    page.wait_for_timeout(3500)
    tap(page, "I've finished")
    last_reply(page).to_contain_text(served.MARKUP)
    assert values_of(device, "max") == [False, 5, None]


def test_with_the_device_out_of_reach_nothing_looks_well_and_it_keeps_trying(device, phone):
    page, carer = phone(device.token_for("ola")), phone(device.token_for(None, name="Ben"))
    expect(carer.get_by_text("The device is listening")).to_be_visible()
    expect(page.get_by_role("button", name="Help")).to_be_in_viewport()
    for each in (page, carer):
        each.route("**/api/**", lambda route: route.abort())
    tap(page, "Help")
    expect(page.get_by_text("Not sent. Use your call button")).to_be_in_viewport()
    expect(carer.get_by_text("The device is listening")).to_be_hidden()
    carer.reload()
    expect(carer.get_by_text("Still trying")).to_be_in_viewport()
    carer.unroute("**/api/**")
    expect(carer.get_by_text("The device is listening")).to_be_visible()


def test_signing_in_and_out_and_being_revoked(device, phone):
    page = phone(None)
    for typed, shown in (("it’s wrong", "That token is wrong"), (SECRET.replace("'", "’"), "The device is listening")):
        page.get_by_label("Token").fill(typed)
        tap(page, "Sign in")
        expect(page.get_by_text(shown)).to_be_visible()
    page.once("dialog", lambda dialog: dialog.dismiss())
    tap(page, "Sign out")
    page.get_by_label("Language").select_option("fr")
    expect(page.get_by_role("option", name="Parkinson").first).not_to_contain_text("check")
    with device.client() as caregiver:
        token = caregiver.post("/api/tokens", json={"name": "Rita", "patient": "rita"}).json()
        revoked = start(phone(token["token"]))
        caregiver.delete(f"/api/tokens/{token['id']}")
        expect(revoked.get_by_text("has been revoked")).to_be_visible()
        assert len(caregiver.get("/api/interviews?patient=rita").json()) == 1
        caregiver.post("/api/tokens", json={"name": "Her tablet", "patient": "rita"})
        assert {each["id"]: each["name"] for each in caregiver.get("/api/patients").json()}["rita"] == "Rita"


def test_a_change_to_the_schedule_is_shown_before_it_is_saved_and_signed(device, phone):
    page = phone(device.token_for(None, name="Anna"))
    for name in ("Schedule", "Change"):
        tap(page, name)
    page.get_by_label("Time").fill("03:44")
    tap(page, "See what will happen")
    expect(page.get_by_text("(no longer)").first).to_be_visible()
    with device.client() as caregiver:
        assert caregiver.get("/api/schedule").json()["entries"][0]["times"] == ["03:33"]
        tap(page, "Save")
        expect(page.get_by_text("Changed by Anna")).to_be_visible()
        assert caregiver.get("/api/schedule").json()["entries"][0]["times"] == ["03:44"]
        assert caregiver.post("/api/schedule", json={"remove": True, "version": "old"}).status_code == 409
    tap(page, "Today")
    expect(page.get_by_text("Anna changed the schedule")).to_be_visible()


def test_the_page_beside_the_live_voice(device, phone):
    carer, page = phone(device.token_for(None, name="Anna")), phone(device.token_for("p1"))
    carer.get_by_label("Form").select_option("bench")
    began = device.room.now
    tap(carer, "Start")
    expect(carer.get_by_text("no answer has been heard")).to_be_visible()
    yes, no = synthesised("Yes, please.", "No, I have not.")
    device.room.device_finishes(began)
    device.room.device_finishes(device.room.say(yes)[1])
    with device.client() as caregiver:
        assert caregiver.get("/api/talk").json()[0]["heard"].startswith("Yes")
    expect(carer.get_by_text("The form began")).to_be_visible()
    page.reload()
    last_reply(start(page)).to_contain_text("fall this week")
    device.room.say(no)
    last_reply(page).to_contain_text("your pain")
    tap(page, "4")
    last_reply(page).to_contain_text(served.MARKUP)
    assert values_of(device, "p1") == [False, 4, None]
    tap(page, "Help")
    carer.goto(f"{device.url}/#alert/{device.broker.wait_for_alert(kind='help', state='raised')['id']}")
    expect(carer.locator(".linked").get_by_role("link", name="Talk")).to_have_attribute("href", "#talk")
    tap(carer, "I can't come")
    expect(carer.locator(".linked")).to_contain_text("Anna can't come")
    tap(carer, "I'm coming")
    carer.get_by_label("Message to be spoken").fill("I'm five minutes away.")
    tap(carer, "Send")
    expect(carer.locator(".item", has_text="five minutes")).to_contain_text("· spoken", timeout=40_000)
    tap(page, "Someone is here")
    expect(carer.get_by_text("No open alerts")).to_be_visible()
    expect(carer.locator(".linked")).to_contain_text("needs help now")


@pytest.mark.skipif(not AXE.exists(), reason="there is no axe-core here: scripts/test fetches it with npm")
@pytest.mark.parametrize(("scheme", "language", "text_size"), [("light", "en", 16), ("dark", "de", 32)])
def test_every_screen_is_accessible_and_keeps_errors_and_alerts_in_view(
    device, phone, tmp_path, scheme, language, text_size
):
    def check(page, name, *pinned):
        page.evaluate(f"document.documentElement.style.fontSize = '{text_size}px'")
        page.wait_for_timeout(900)
        page.screenshot(path=tmp_path / f"{name}.png")
        page.evaluate(AXE.read_text())
        found = page.evaluate("axe.run()")["violations"]
        assert [(name, each["id"]) for each in found if each["impact"] in ("serious", "critical")] == []
        assert page.evaluate(
            "[...document.querySelectorAll('#page, #pinned')].every(e => e.scrollWidth <= e.clientWidth)"
        )
        for selector in pinned:
            expect(page.locator(selector).first).to_be_in_viewport(ratio=0.99)

    options = {"width": 320, "height": 600, "color_scheme": scheme, "locale": language}
    expect((page := phone("wrong", **options)).locator("#trouble p")).to_be_visible()
    check(page, "sign-in", "#trouble")
    page = phone(device.token_for(f"eva-{language}", language), **options)
    check(page, "forms", ".help")
    check(start(page), "question", ".help")
    page.locator(".large button").last.tap()
    expect(page.locator(".numbers")).to_be_visible()
    check(page, "numbers", ".help")
    page.locator(".help").tap()
    expect(page.locator(".alert")).to_be_visible()
    check(page, "called", ".help", ".alert h2")
    page.route("**/help*", lambda route: route.abort())
    page.locator(".help").tap()
    check(page, "not-sent", ".help", "#trouble")
    carer = phone(device.token_for(None, language, name="Anna"), **options)
    expect(carer.locator(".alert")).to_be_visible()
    check(carer, "alert", ".alert h2", ".alert button")
    resolve_all(device)
    with device.client() as caregiver:
        [interview] = caregiver.get(f"/api/interviews?patient=eva-{language}").json()
    own = (f"{view}&patient=eva-{language}" for view in ("interviews", f"interviews&id={interview['id']}", "trends"))
    for number, view in enumerate(("today", "schedule", *own, "memory", f"traces&id={interview['id']}")):
        carer.goto(f"{device.url}/?view={view}")
        carer.locator("main .card").first.scroll_into_view_if_needed()
        check(carer, f"{number}-{view.partition('&')[0]}")
