// Signing in, and the frame round the views.

import { followAlerts, helpButton } from "./alerts.js";
import { answerView } from "./answer.js";
import { get, pause, signOut } from "./api.js";
import { dosesView } from "./doses.js";
import { button, card, element, form, labelled, put, showTrouble, submit } from "./elements.js";
import { followIntercom } from "./intercom.js";
import { goTo, isLink, place } from "./places.js";
import { interviewsView, memoryView, tracesView } from "./records.js";
import { scheduleView } from "./schedule.js";
import { todayView } from "./today.js";
import { trendsView } from "./trends.js";
import { say, session } from "./words.js";

const [header, nav, main, footer] = ["header", "nav", "main", "footer"].map((name) => document.querySelector(name));

function keep(key, value) {
  localStorage.setItem(key, value);
  location.reload();
}

// The QR code puts the token after the #, which no server or log sees.
function takeToken() {
  if (location.hash.length < 2 || isLink()) return false;
  localStorage.token = new URLSearchParams(`t=${location.hash.slice(1).replaceAll("+", "%2B").replaceAll("&", "%26")}`).get("t");
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

// Until the device answers, or refuses for good.
async function patiently(load, isWanted = () => true) {
  for (let hasFailed = false; isWanted(); hasFailed = true) {
    try {
      const found = await load();
      if (hasFailed && session.words) showTrouble(null);
      return found;
    } catch (error) {
      if (!("status" in error) || (error.status < 500 && error.status !== 429)) throw error;
      if (session.words) showTrouble(say("retrying"));
      await pause(3);
    }
  }
}

function picker(label, options, chosen, onPick) {
  const made = element("select", { ariaLabel: label, onchange: () => onPick(made.value) });
  put(made, options.map(([value, text]) => element("option", { value, selected: value === chosen }, text)));
  return made;
}

function signIn() {
  const token = element("input", { type: "password", required: true, autocomplete: "current-password" });
  const entry = form(() => keep("token", token.value.trim()), labelled(say("token"), token), submit(say("sign_in")));
  put(main, card(say("sign_in"), element("p", {}, say("sign_in_note")), entry));
  if (sessionStorage.reason) showTrouble(say(sessionStorage.reason));
  sessionStorage.reason = "";
}

function viewsFor(atBedside) {
  const records = { interviews: interviewsView, trends: trendsView, memory: memoryView };
  if (session.me.role === "patient") return { answer_view: answerView, ...records };
  return { today: todayView, ...(atBedside && { dose_record: dosesView, schedule: scheduleView }), ...records };
}

async function showPlace(patients, title) {
  const wanted = place();
  const patient = patients.find((each) => each.id === wanted.patient) ?? patients[0];
  session.patient = { ...patient, atBedside: patient === patients[0] };
  const named = patients.map((each) => [each.id, each.name || each.id]);
  const choose = (id) => goTo({ patient: id });
  put(title, patients.length > 1 ? picker(say("patient"), named, patient.id, choose) : named[0][1]);
  const views = viewsFor(session.patient.atBedside);
  const shown = wanted.view in views || wanted.view === "traces" ? wanted.view : Object.keys(views)[0];
  put(nav, Object.keys(views).map((view) => Object.assign(button(say(view), () => goTo({ view })), { ariaCurrent: view === shown })));
  const holder = element("div");
  put(main, holder);
  await patiently(() => (views[shown] ?? tracesView)(holder, wanted), () => holder.isConnected);
}

async function loadWords(language) {
  session.words = await get("words", { query: { language } });
  localStorage.words = JSON.stringify(session.words);
}

async function start() {
  takeToken();
  addEventListener("hashchange", () => takeToken() && location.reload());
  session.words = JSON.parse(localStorage.words ?? "null"); // So that even the first failure can be told.
  await patiently(() => loadWords(localStorage.language ?? navigator.language));
  session.me = await patiently(() => get("me")).catch((error) => (error.status === 401 ? null : Promise.reject(error)));
  if (session.me?.language && !localStorage.language) await patiently(() => loadWords(session.me.language));
  const { language, languages } = session.words;
  document.documentElement.lang = language;
  const title = element("h1", {}, "Bedside");
  put(header, title, picker(say("language"), Object.entries(languages), language, (code) => keep("language", code)));
  if (!session.me) return signIn();

  followAlerts(document.querySelector("#alerts"));
  const isPatient = session.me.role === "patient";
  if (isPatient) put(footer, helpButton());
  if (localStorage.token) main.after(button(say("sign_out"), () => confirm(say("confirm_sign_out")) && signOut()));
  const patients = isPatient ? [{ id: session.me.patient, name: session.me.name }] : await patiently(() => get("patients"));
  if (!isPatient) followIntercom(footer, patients[0].name || patients[0].id);
  addEventListener("popstate", () => showPlace(patients, title).catch((error) => showTrouble(error.message)));
  await showPlace(patients, title);
}

start().catch((error) => showTrouble(error.message));
