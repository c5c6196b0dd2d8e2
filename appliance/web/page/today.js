// What a caregiver opens on: whether the device hears, the timeline, messages, and starting a form.

import { call, get, ofPatient, post } from "./api.js";
import { button, buttons, card, element, form, item, keepFresh, labelled, put, small, strong, submit, update } from "./elements.js";
import { talkButton } from "./intercom.js";
import { goTo } from "./places.js";
import { clock, day, say, session, when } from "./words.js";

const NEEDS_A_LOOK = ["raised", "missed", "unspoken"];

export async function todayView(holder, { days = 1 }) {
  const { atBedside } = session.patient;
  const [state, entries, invitation] = [card(), element("div"), small("")];
  const showUnknown = () => update(state, null, () => strong(say("unknown"), "bad"));

  async function refresh() {
    const asked = [get("timeline", ofPatient({ days })), atBedside && get("status", { wait: 5000 })];
    const [timeline, status] = await Promise.all(asked).catch((error) => (showUnknown(), Promise.reject(error)));
    update(entries, timeline.filter((entry) => entry.kind !== "voice"), (shown) => byDay(shown, refresh));
    if (!status) return;
    update(state, status, statusLines);
    const last = status.last_invitation;
    invitation.textContent = last ? say(`invitation_${last.outcome}`, { time: clock(last.at) }) : say("invite_note");
  }

  const forms = atBedside && (await get("forms"));
  await refresh();
  const earlier = button(say("earlier"), () => goTo({ view: "today", days: Math.min(Number(days) + 7, 3660) }, { replace: true }));
  // Always, since a note that came and went would show that something was confided.
  const unseen = !session.me.reads_confidences && element("p", {}, small(say("no_confidences")));
  put(holder, atBedside && [state, messageCard(refresh)], card(say("today"), entries, earlier, unseen), atBedside && inviteCard(forms, invitation, refresh));
  addEventListener("unreachable", showUnknown);
  keepFresh(holder, 3, refresh).then(() => removeEventListener("unreachable", showUnknown));
}

const statusLines = (status) => [
  strong(say(status.hearing ? "hearing" : status.muted ? "muted" : "deaf"), status.hearing ? "good" : "bad"),
  small(status.last_heard ? say("last_heard", { time: when(status.last_heard) }) : say("never_heard")),
  status.knows_voice && small(say(`voice_${status.knows_voice}`)),
  status.messages_wait && element("p", {}, say(`wait_${status.messages_wait}`)),
  status.often_misheard && element("p", { className: "bad" }, say("often_misheard")),
  status.intercom && buttons(talkButton()),
];

function messageCard(refresh) {
  const newKey = () => crypto.getRandomValues(new Uint32Array(2)).join("-");
  let key = newKey(); // The same words sent again after a lost reply are spoken once.
  const text = element("textarea", { rows: 2, maxLength: 500, required: true, oninput: () => (key = newKey()) });
  async function send() {
    await post("messages", { text: text.value, key });
    text.value = "";
    await refresh();
  }
  return card(null, form(send, labelled(say("message"), text), submit(say("send"))));
}

function inviteCard(forms, note, refresh) {
  const chosen = element("select", { ariaLabel: say("form") }, forms.map((each) => element("option", { value: each.id }, each.name)));
  return card(say("invite"), form(() => post("invitations", { form: chosen.value }).then(refresh), chosen, submit(say("start"))), note);
}

function byDay(entries, refresh) {
  if (!entries.length) return item(small(say("nothing_yet")));
  const isNewDay = (entry, place) => !place || day(entries[place - 1].at) !== day(entry.at);
  return entries.map((entry, place) => [isNewDay(entry, place) && element("h3", {}, day(entry.at)), entryItem(entry, refresh)]);
}

function entryItem({ key, kind, at, state, title, outcome, said, details }, refresh) {
  const needsALook = NEEDS_A_LOOK.includes(state) || kind === "concern" || details.flags || details.alert?.severity === "emergency";
  const withdraw = () => call(`messages/${details.id}`, { method: "DELETE" }).then(refresh);
  return item(
    strong(title, needsALook ? "bad" : ""),
    small([clock(at), outcome].filter(Boolean).join(" · ")),
    said && element("p", {}, said),
    kind === "message_in" && details.reply && element("p", {}, say("reply", { text: details.reply })),
    kind === "message_in" && state === "waiting" && button(say("withdraw"), withdraw),
    kind === "interview" && button(say("open"), () => goTo({ view: "interviews", id: key })),
  );
}
