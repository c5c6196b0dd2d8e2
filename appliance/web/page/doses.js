// The dose record. A caregiver adds or corrects a dose under their name. Times are those at the bedside.

import { get, post } from "./api.js";
import { button, buttons, card, element, form, item, keepFresh, labelled, put, small, strong, submit, update } from "./elements.js";
import { goTo } from "./places.js";
import { clock, day, say, session, when } from "./words.js";

const MINUTES = 16; // Of a time in ISO 8601, as a field wants it.
const NEEDS_A_LOOK = ["not_taken", "unconfirmed", "unspoken"];
const placeOf = (dose) => dose.taken_at ?? dose.due_at ?? dose.told_at;
const nameOf = (dose) => dose.medicine ?? say("dose_not_named");
const select = (options, chosen) => element("select", {}, options.map(([value, text]) => element("option", { value, selected: value === chosen }, text)));

export async function dosesView(holder, { days = 2 }) {
  const [list, medicines] = [element("div"), await get("medicines")];
  const back = () => dosesView(holder, { days });

  async function edit(dose) {
    put(holder, card(dose ? nameOf(dose) : say("add_dose"), doseForm(dose, await get("medicines"), back)));
    holder.scrollIntoView();
  }

  const refresh = async () => update(list, await get("doses", { query: { days } }), (doses) => byDay(doses, edit));
  await refresh();
  const earlier = button(say("earlier"), () => goTo({ view: "dose_record", days: Math.min(Number(days) + 7, 3660) }, { replace: true }));
  const record = card(say("dose_record"), small(say("dose_note")), buttons(button(say("add_dose"), () => edit(null), "main")), list, buttons(earlier));
  put(holder, record, regimenCard(medicines));
  keepFresh(list, 5, refresh);
}

function byDay(doses, edit) {
  if (!doses.length) return item(small(say("nothing_yet")));
  const isNewDay = (dose, place) => !place || day(placeOf(doses[place - 1])) !== day(placeOf(dose));
  return doses.map((dose, place) => [isNewDay(dose, place) && element("h3", {}, day(placeOf(dose))), doseItem(dose, edit)]);
}

const outcome = (dose) => (dose.taken_at ? say("dose_taken_at", { time: clock(dose.taken_at) }) : say(`dose_state_${dose.state}`));
const source = ({ by, told_at: at }) => at && say(by ? "dose_by" : "dose_by_patient", { name: by, time: when(at) });

const doseItem = (dose, edit) =>
  item(
    strong([nameOf(dose), dose.due_at ? say("dose_due_at", { time: clock(dose.due_at) }) : say("dose_unscheduled")].join(" · ")),
    dose.mistake && strong(say(`dose_mistake_${dose.mistake}`), "bad"),
    element("p", { className: NEEDS_A_LOOK.includes(dose.state) ? "bad" : "" }, outcome(dose)),
    dose.told_at && small(source(dose)),
    dose.words && small(`“${dose.words}”`),
    dose.earlier.toReversed().map((old) => small(say("dose_before", { text: [old.mistake && say(`dose_mistake_${old.mistake}`), outcome(old), source(old)].filter(Boolean).join(" · ") }))),
    button(say("correct_dose"), () => edit(dose)),
  );

function doseForm(dose, { regimen, names, now }, back) {
  const known = [...new Set([...names, ...regimen.map((each) => each.name), dose?.medicine].filter(Boolean))];
  const medicine = select([...known.map((name) => [name, name]), ["", say("other_medicine")]], dose ? (dose.medicine ?? "") : known[0]);
  const other = element("input", { maxLength: 80 });
  const kinds = ["taken", "double", "wrong", ...(dose ? ["not_taken"] : [])];
  const kind = select(kinds.map((each) => [each, say(`dose_kind_${each}`)]), dose?.mistake ?? (dose?.state === "not_taken" ? "not_taken" : "taken"));
  // Only a new dose has a time filled in: for one that was due, that would be a guess.
  const at = element("input", { type: "datetime-local", required: !dose, max: now.slice(0, MINUTES), value: (dose ? dose.taken_at : now)?.slice(0, MINUTES) ?? "" });
  const by = !session.me.name && element("input", { required: true, maxLength: 80, autocomplete: "name", value: localStorage.name ?? "" });
  const [otherField, atField] = [labelled(say("medicine_name"), other), labelled(say(dose ? "dose_time_if_known" : "dose_time"), at)];
  const choosesName = !dose?.due_at;

  function showFields() {
    otherField.hidden = !choosesName || Boolean(medicine.value);
    other.required = !otherField.hidden && !dose;
    atField.hidden = kind.value === "not_taken";
  }

  async function send() {
    const name = choosesName && (medicine.value || other.value.trim());
    const mistake = ["double", "wrong"].includes(kind.value) ? kind.value : null;
    const edit = { key: dose?.key, medicine: name || null, not_on_card: true, taken: kind.value !== "not_taken", taken_at: at.value || null, mistake };
    if (by) localStorage.name = by.value.trim();
    await post("doses", { ...edit, by: by ? localStorage.name : null }).catch((error) => {
      throw error.status === 409 && !dose ? new Error(say("dose_exists")) : error;
    });
    await back();
  }

  medicine.onchange = kind.onchange = showFields;
  showFields();
  return form(
    send,
    dose?.due_at && element("p", {}, `${day(dose.due_at)} · ${say("dose_due_at", { time: clock(dose.due_at) })}`),
    choosesName && labelled(say("dose_medicine"), medicine),
    otherField,
    labelled(say("dose_kind"), kind),
    atField,
    by && labelled(say("your_name"), by),
    buttons(button(say("cancel"), back), submit(say("save"))),
  );
}

function inWords({ strength, amount, times, weekdays, every, as_needed: isAsNeeded }) {
  const days = weekdays.map((number) => when(new Date(2024, 0, 1 + number), { weekday: "short" })).join(", ");
  const timing = isAsNeeded ? say("as_needed") : times.map((each) => each.slice(0, 5)).join(", ");
  return [strength, amount, timing, days, every > 1 && say("every_days", { count: every })].filter(Boolean).join(" · ");
}

function regimenCard({ regimen, changes }) {
  const lines = (some) => some.map(inWords).join("; ") || "–";
  const changeItem = ({ at, name, before, after, by }) =>
    item(strong(name), element("p", {}, `${lines(before)} → ${lines(after)}`), small(by ? say("changed_by", { name: by, time: when(at) }) : `${say("from_card")}, ${when(at)}`));
  return card(
    say("regimen_now"),
    regimen.length ? regimen.map((each) => item(strong(each.name), element("p", {}, inWords(each)))) : small(say("nothing_yet")),
    changes.length > 0 && [element("h3", {}, say("regimen_history")), changes.map(changeItem)],
  );
}
