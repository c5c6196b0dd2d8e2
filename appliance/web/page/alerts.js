// The open alerts, always in view. With no word from the device, the page says so, never "no alerts".

import { get, pause, post } from "./api.js";
import { button, buttons, card, element, put, settling, showTrouble, small, strong } from "./elements.js";
import { linkedAlert } from "./places.js";
import { clock, fill, say, session, when } from "./words.js";

const HELP_WAIT_MS = 6000;
const DAY_MS = 86_400_000;

export async function followAlerts(holder) {
  let latest = null;
  addEventListener("hashchange", () => latest && show(holder, latest));
  for (let tag = ""; ; ) {
    try {
      const found = await get("alerts", { query: { after: tag } });
      if (found.tag !== tag) show(holder, (latest = [...found.alerts, ...found.answered]));
      tag = found.tag;
    } catch {
      if (tag !== "lost") holder.prepend(strong(say(session.me.role === "patient" ? "retrying" : "offline"), "bad lost"));
      holder.querySelector(".good")?.remove();
      dispatchEvent(new Event("unreachable"));
      [tag, latest] = ["lost", null];
      await pause(2);
    }
  }
}

// It is never disabled: a second press joins the first.
export function helpButton() {
  const call = () => post("help", {}, { wait: HELP_WAIT_MS }).catch(() => Promise.reject(new Error(say("not_sent"))));
  const made = button(say("help"), call, "help");
  made.addEventListener("click", () => (made.disabled = false));
  return made;
}

function show(holder, alerts) {
  const isPatient = session.me.role === "patient";
  const shown = isPatient ? alerts.filter((alert) => ["help", "request"].includes(alert.kind)) : alerts;
  const calm = !isPatient && strong(say("no_alerts"), "good");
  const past = element("div");
  put(holder, shown.length ? settling(shown.map(isPatient ? ownCall : alertCard)) : calm, past);
  holder.parentElement.scrollTop = 0;
  const linked = !isPatient && linkedAlert();
  if (linked && !shown.some((alert) => alert.id === linked)) {
    pastCard(linked).then((made) => put(past, made), (error) => showTrouble(error.message));
  }
  holder.querySelector(".linked")?.scrollIntoView();
  const waiting = shown.filter((alert) => alert.state === "raised").length;
  document.title = waiting ? `(${waiting}) Bedside` : "Bedside";
}

const act = (alert, verb, json) => post(`alerts/${alert.id}/${verb}`, json);
const alertOf = (alert, ...content) => Object.assign(card(...content), { className: `card alert ${alert.severity}` });

function alertCard(alert) {
  const words = session.words.alerts;
  const isRaised = alert.state === "raised";
  const isFar = alert.not_coming.some((each) => each.name === alert.by);
  const isMine = (alert.by ?? "").toLowerCase() === session.me.name.toLowerCase();
  const tap = (verb) => () => act(alert, verb, { round: alert.round });
  const heard = alert.heard.length ? alert.heard : [alert].filter((each) => each.words);
  const made = alertOf(
    alert,
    alert.title,
    isRaised
      ? button(words[alert.fault ? "button_seen" : "button"], tap("acknowledge"), "main")
      : !isFar && strong(fill(words[alert.by ? "acknowledged_by" : "acknowledged"], { name: alert.by })),
    buttons(
      alert.can_decline && (isRaised || isMine) && button(words.button_decline, tap("decline")),
      alert.can_talk && element("a", { href: "#talk", className: "button" }, words.button_talk),
    ),
    heard.map((each) => element("p", {}, fill(words.words, each))),
    alert.not_coming.map((each) => strong(fill(words[`not_coming_${each.reason}`], each))),
    element("p", {}, fill(words[alert.round > 1 ? "again" : "raised"], { time: clock(alert.raised_at) })),
    !alert.at_bedside && small(say("elsewhere")),
    !isRaised && !alert.at_bedside && alert.kind === "help" && button(say("resolve"), () => act(alert, "resolve")),
  );
  made.classList.toggle("linked", alert.id === linkedAlert());
  return made;
}

// What became of the alert that a push links to, once it is no longer among the open ones.
async function pastCard(id) {
  const close = button(say("close"), () => (location.hash = ""));
  const alert = await get(`alerts/${id}`).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  if (!alert) return card(null, element("p", {}, say("no_such_alert")), close);
  const days = Math.ceil((Date.now() - new Date(alert.raised_at)) / DAY_MS) + 1;
  const entries = await get("timeline", { query: { days: Math.max(days, 1) } });
  const entry = entries.find((each) => each.key === alert.entry);
  const outcome = small([when(alert.raised_at), entry?.outcome].filter(Boolean).join(" · "));
  return alertOf({ severity: "low linked" }, alert.title, outcome, entry?.said && element("p", {}, entry.said), close);
}

function ownCall(alert) {
  const cancel = button(say("cancel_call"), () => confirm(say("confirm_cancel_call")) && act(alert, "cancel"));
  if (alert.state === "raised") return alertOf(alert, say(alert.at_bedside ? "help_sent" : "help_page_only"), cancel);
  const seen = say(alert.by ? "seen_by" : "seen", { name: alert.by });
  if (alert.kind !== "help") return alertOf(alert, seen);
  const reply = (key, came) => button(say(key), () => act(alert, "help-came", { came }));
  const replies = buttons(reply("someone_came", true), alert.checking && reply("still_waiting", false));
  return alertOf(alert, alert.checking ? say("has_someone_come") : seen, replies);
}
