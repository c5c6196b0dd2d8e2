// Interviews, remembered facts, and the traces behind them.

import { call, download, get, ofPatient } from "./api.js";
import { button, buttons, card, element, item, put, small, strong } from "./elements.js";
import { goTo } from "./places.js";
import { say, when } from "./words.js";

const PAGE = 50;

const orNothing = (items) => (items.length ? items : small(say("nothing_yet")));
const flagged = (text, isFlagged) => strong(isFlagged ? `⚑ ${text}` : text, isFlagged ? "bad" : "");

export async function interviewsView(holder, { id }) {
  if (id) return interviewView(holder, id);
  const list = element("div");
  const more = button(say("earlier"), loadMore);
  async function loadMore() {
    const found = await get("interviews", ofPatient({ limit: PAGE, offset: list.children.length }));
    list.append(...found.map(interviewItem));
    more.hidden = found.length < PAGE;
  }
  await loadMore();
  put(holder, card(say("interviews"), list.children.length ? [list, more] : orNothing([])));
}

const interviewItem = (interview) =>
  item(
    strong(interview.form.name),
    interview.flagged.map((title) => element("p", {}, flagged(title, true))),
    small(when(interview.started_at)),
    small(`${say(interview.status)} · ${say("tally", { answered: interview.answered, total: interview.questions })}`),
    button(say("open"), () => goTo({ view: "interviews", id: interview.id })),
  );

async function interviewView(holder, id) {
  const [report, { flags, answers }] = await Promise.all([get(`interviews/${id}`), get(`interviews/${id}/answers`)]);
  const stamp = report.started_at.slice(0, 19).replace("T", "_").replaceAll(":", "");
  const file = (label, name) => button(label, () => download(`interviews/${id}/${name}`, {}, stamp, report.form.id, name));
  const isTranscribed = report.questions.some((question) => question.turns.some((turn) => turn.transcribed));
  put(
    holder,
    card(report.form.name, small(`${when(report.started_at)} · ${say(report.status)}`), buttons(file("PDF", "conversation.pdf"), file("FHIR", "response.fhir.json"))),
    flags.length > 0 && card(say("flags"), flags.map((flag) => item(small(`${flag.grade} · ${flag.about}`), flagged(flag.text, true)))),
    card(say("answers"), answers.map((answer) => item(small(answer.about), flagged(answer.text, answer.flagged))), isTranscribed && small(`* ${say("transcribed")}`)),
    card(null, button(say("details"), () => goTo({ view: "traces", id }))),
  );
}

export async function tracesView(holder, { id }) {
  const traces = await (id ? get(`interviews/${id}/traces`) : get("talk", ofPatient()));
  put(holder, card(say(id ? "traces" : "talk"), orNothing(traces.filter((trace) => trace.route).map(traceItem))));
}

function traceItem(trace) {
  const summary = element("summary", {}, trace.heard ? `“${trace.heard}”` : "…", small(`→ ${trace.reply}`));
  return element("details", { className: "item" }, summary, element("pre", { lang: "en" }, JSON.stringify(trace, null, 1)));
}

export async function memoryView(holder) {
  const forget = (fact) => async () => {
    if (!confirm(say("confirm_delete", fact))) return;
    await call(`memory/${fact.id}`, { method: "DELETE", ...ofPatient() });
    await memoryView(holder);
  };
  const items = (await get("memory", ofPatient())).reverse().map((fact) =>
    item(element("p", {}, fact.text), small(when(fact.learned_at) + (fact.quote === fact.text ? "" : ` · “${fact.quote}”`)), button(say("delete"), forget(fact))),
  );
  put(holder, card(say("memory"), small(say("facts_note")), orNothing(items)), card(null, button(say("details"), () => goTo({ view: "traces" }))));
}
