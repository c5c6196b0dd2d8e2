// Medicines, reminders and days away. Every change is shown as what will be spoken before it is saved.

import { get, post } from "./api.js";
import { button, buttons, card, element, form, item, labelled, put, settling, small, strong, submit } from "./elements.js";
import { clock, day, say, when } from "./words.js";

const WEEK = [0, 1, 2, 3, 4, 5, 6];
const STORED_SHOWN = 500;
const weekday = (number) => when(new Date(2024, 0, 1 + number), { weekday: "long" });
const signature = ({ by, at }) => small(by ? say("changed_by", { name: by, time: when(at) }) : say("from_card"));

export async function scheduleView(holder) {
  const now = await get("schedule");
  const show = (...content) => {
    put(holder, content);
    holder.scrollIntoView();
  };
  const cancel = () => button(say("cancel"), () => scheduleView(holder));

  async function preview(change) {
    const edit = { ...change, version: now.version };
    const then = await post("schedule", edit, { query: { preview: true } });
    const save = button(say("save"), () => post("schedule", edit).finally(() => scheduleView(holder)), "main");
    const spoken = then.spoken_today.map((each) => clock(each.at)).join(", ");
    const warning = spoken && strong(say("spoken_today", { times: spoken }), "bad");
    show(card(say("not_saved_yet"), warning, warnings(then), forecast(then.due, now.due), settling(buttons(cancel(), save))));
  }

  const edit = (entry, isMedicine) => show(card(say(entry ? "change" : isMedicine ? "add_medicine" : "add_reminder"), entryForm(entry, isMedicine, preview, cancel())));
  const remove = (label, key) => button(say(label), () => preview({ key, remove: true }));
  const entryItem = (entry) =>
    item(
      strong(entry.text ?? `${say("form")}: ${entry.form}`),
      element("p", {}, [entry.as_needed && say("as_needed"), entry.times.join(", "), entry.days.length < 7 && entry.days.map(weekday).join(", ")].filter(Boolean).join(" · ")),
      entry.paused && strong(say("edit_paused"), "bad"),
      signature(entry),
      buttons(
        entry.text && button(say("change"), () => edit(entry, "name" in entry)),
        button(say(entry.paused ? "unpause" : "pause"), () => preview({ key: entry.key, paused: !entry.paused })),
        entry.by && remove(entry.on_card ? "as_on_card" : "delete", entry.key),
      ),
    );
  const lapsedItem = (change) => item(strong(say("lapsed"), "bad"), change.reminder?.text, signature(change), remove("delete", change.key));
  const heldItem = ({ key, stored, is_lost: isLost }) =>
    item(strong(say(isLost ? "lost_changes" : "held_change"), "bad"), small(stored.slice(0, STORED_SHOWN)), remove("delete", key));

  const entries = [now.held_changes.map(heldItem), now.entries.map(entryItem), now.lapsed.map(lapsedItem), buttons(button(say("add_medicine"), () => edit(null, true), "main"), button(say("add_reminder"), () => edit(null, false), "main"))];
  put(holder, card(say("schedule"), small(say("beside_card")), warnings(now), entries), awayCard(now.away, preview), card(say("will_happen"), forecast(now.due, now.due)));
}

const warnings = ({ held, held_changes: ofThePage, clock_is_sure: isSure, away_on_card: isAway }) =>
  [held > ofThePage.length && "held", !isSure && "clock_unsure", isAway && "away_on_card"].filter(Boolean).map((key) => element("p", { className: "bad" }, say(key)));

function entryForm(entry, isMedicine, preview, cancel) {
  const [name, strength, amount] = ["name", "strength", "amount"].map((key) => element("input", { required: key === "name", maxLength: 100, value: entry?.[key] ?? "" }));
  const text = element("input", { required: true, maxLength: 300, value: entry?.text ?? "" });
  const timeField = (value) => labelled(say("time"), element("input", { type: "time", value }));
  const times = element("div", {}, (entry?.times.length ? entry.times : [""]).map(timeField));
  const box = (checked) => element("input", { type: "checkbox", checked });
  const days = WEEK.map((number) => box((entry?.days ?? WEEK).includes(number)));
  const [medicine, alerts, asNeeded] = ["medicine", "alert_if_missed", "as_needed"].map((key) => box(entry?.[key] ?? false));
  const hasOwnCycle = entry?.days.length === 0;

  function send() {
    const chosen = WEEK.filter((number) => days[number].checked);
    if (!chosen.length && !hasOwnCycle) throw new Error(say("pick_a_day"));
    const at = [...times.querySelectorAll("input")].map((field) => field.value).filter(Boolean);
    if (!at.length && !asNeeded.checked) throw new Error(say("pick_a_time"));
    const timing = { times: asNeeded.checked ? [] : at, days: chosen, alert_if_missed: alerts.checked };
    const prescribed = { name: name.value, strength: strength.value, amount: amount.value, as_needed: asNeeded.checked, ...timing };
    return preview({ key: entry?.key, ...(isMedicine ? { medicine: prescribed } : { reminder: { text: text.value, medicine: medicine.checked, ...timing } }) });
  }

  const addTime = button(say("add_time"), () => times.append(timeField("")));
  asNeeded.onchange = () => (times.hidden = addTime.hidden = asNeeded.checked);
  asNeeded.onchange();
  const named = [labelled(say("medicine_name"), name), labelled(say("medicine_strength"), strength), labelled(say("medicine_amount"), amount), labelled(say("as_needed"), asNeeded)];
  return form(
    send,
    isMedicine ? named : labelled(say("reminder_text"), text),
    times,
    addTime,
    element("fieldset", {}, element("legend", {}, say("days")), hasOwnCycle && small(say("days_of_card")), WEEK.map((number) => labelled(weekday(number), days[number]))),
    !isMedicine && labelled(say("is_medicine"), medicine),
    labelled(say("alert_if_missed"), alerts),
    buttons(cancel, submit(say("preview"))),
  );
}

function awayCard(away, preview) {
  const [first, last] = [away?.first, away?.last].map((value, place) => element("input", { type: "date", required: !place, value: value ?? "" }));
  const fields = [labelled(say("first_day"), first), labelled(say("last_day"), last)];
  const end = away && button(say("edit_back"), () => preview({ remove: true }));
  const entry = form(() => preview({ away: { first: first.value, last: last.value || null } }), fields, buttons(end, submit(say("preview"))));
  return card(say("edit_away"), small(say("away_note")), away && signature(away), entry);
}

// What will be spoken, marked against what would have been.
function forecast(due, before) {
  const lacks = (list) => (one) => !list.some((other) => JSON.stringify(one) === JSON.stringify(other));
  const marked = due.map((each) => ({ ...each, mark: lacks(before)(each) && "is_new" }));
  const all = [...marked, ...before.filter(lacks(due)).map((each) => ({ ...each, mark: "is_dropped" }))].toSorted((one, other) => one.at.localeCompare(other.at));
  const lines = all.map(({ at, reminder, form: name, is_spoken: isSpoken, mark }, place) => [
    (!place || day(all[place - 1].at) !== day(at)) && element("h3", {}, day(at)),
    element(
      "p",
      {},
      element(mark === "is_dropped" ? "s" : "span", {}, `${clock(at)} ${reminder ?? `${say("form")}: ${name}`}`),
      [mark, !isSpoken && "not_spoken"].filter(Boolean).map((key) => element("b", { className: "bad" }, ` (${say(key)})`)),
    ),
  ]);
  return [!due.length && strong(say("nothing_due")), lines];
}
