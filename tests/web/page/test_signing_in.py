"""Who is signed in, and whose records are shown."""

from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect

from tests.web.page.device import SECRET
from tests.web.page.steps import shows, tap

pytestmark = pytest.mark.slow


def test_a_sign_in_outlasts_an_old_link_and_the_loss_of_the_browsers_storage_but_not_signing_out(device_with, phone):
    page = phone(device := device_with(), None)
    for typed, shown in (("it’s wrong", "That token is wrong"), (SECRET.replace("'", "’"), "The device is listening")):
        page.get_by_label("Token").fill(typed)
        tap(page, "Sign in")
        shows(page, shown)
    for address in ("?#an-old-token", "?view=today#an-old-token"):  # In the open page, and as a new one.
        page.goto(f"{device.url}/{address}")
        shows(page, "That link is out of date")
        shows(page, "The device is listening")
    page.evaluate("localStorage.clear(), sessionStorage.clear()")  # As Safari does after seven days.
    page.reload()
    shows(page, "The device is listening")
    [cookie] = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"], cookie["path"]) == (True, "Strict", "/api/phone")
    assert page.request.get(f"{device.url}/api/me").status == 401
    page.get_by_label("Language").select_option("fr")
    expect(page.get_by_role("option", name="Parkinson").first).not_to_contain_text("check")
    tap(page, "Se déconnecter", "Non", "Se déconnecter", "Oui")
    expect(page.get_by_label("Jeton")).to_be_visible()
    assert page.context.cookies() == []

    issued = device.api.post("tokens", json={"name": "Rita", "patient": "rita"}).json()
    with suppress(Error):  # The page reloads at once, and may do so before this call returns.
        page.evaluate("token => void (location.hash = token)", issued["token"])
    shows(page, "Aide")
    device.api.delete(f"tokens/{issued['id']}")
    tap(page, "Entretiens")
    shows(page, "a été révoqué")


def test_two_patients_of_one_name_are_told_apart_whatever_the_address_says(device_with, phone):
    device = device_with()
    with device.client(device.token_for("p2", name="margaret")) as other:
        other.post("/api/help")
    theirs = device.interview("bench", "No.", patient="p2")
    page = phone(device, device.token_for(None, name="Anna"), f"view=interviews&id={theirs}")
    expect(page.get_by_label("Patient").get_by_role("option")).to_have_text(["Margaret (p1)", "margaret (p2)"])
    shows(page, "margaret (p2) needs help now")
    shows(page, "That is not there")
    expect(page.get_by_text("fall this week")).to_have_count(0)
    page.goto(f"{device.url}/?patient=p3&view=interviews")
    shows(page, "a patient that the device does not have")
    tap(page, "Margaret (p1)")
    page.get_by_label("Patient").select_option("p2")
    tap(page, "Open")
    shows(page, "fall this week")
