// A small chart for each score and closed question.

import { download, get, ofPatient } from "./api.js";
import { button, buttons, card, element, put, small } from "./elements.js";
import { say, when } from "./words.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [78, 312, 10, 86];
const MOST_LEVELS = 6;

export async function trendsView(holder) {
  const trends = await get("trends", ofPatient());
  const file = (label, name) => button(label, () => download(name, ofPatient(), new Date().toLocaleDateString("sv"), name));
  put(holder, card(say("last_days"), buttons(file("PDF", "summary.pdf"), file("CSV", "answers.csv"), file("FHIR", "bundle.fhir.json"))), trends.map(trendCard));
}

function trendCard(trend) {
  const values = trend.points.toReversed().map((point) => element("li", {}, `${when(point.at)}: ${point.label}`));
  const table = element("details", {}, element("summary", {}, say("values")), element("ul", {}, values));
  return card(trend.title, small(`${trend.form} · ${say("latest")} ${trend.points.at(-1).label}`), chart(trend), table);
}

function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

function chart({ min, max, steps, points }) {
  const times = points.map((point) => Date.parse(point.at));
  const between = (value, low, high, from, to) => from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);
  const across = (time) => between(time, times[0], times.at(-1), LEFT + 6, RIGHT);
  const up = (number) => between(number, min, max, BOTTOM, TOP);
  const all = steps.length ? steps : [min, max].map((number) => [number, String(number)]);
  const levels = all.length > MOST_LEVELS ? [all[0], all.at(-1)] : all;
  const spots = points.map((point, index) => [across(times[index]), up(point.number)]);
  const day = (time, x, anchor) => shape("text", { x, y: BOTTOM + 18, "text-anchor": anchor }, when(time, { day: "numeric", month: "short" }));
  return shape(
    "svg",
    { viewBox: "0 0 320 108", role: "img", "aria-label": points.slice(-10).map((point) => point.label).join(", ") },
    ...levels.flatMap(([number, name]) => [
      shape("line", { x1: LEFT, x2: RIGHT, y1: up(number), y2: up(number) }),
      shape("text", { x: LEFT - 5, y: up(number) + 4, "text-anchor": "end" }, name.length > 12 ? `${name.slice(0, 11)}…` : name),
    ]),
    shape("polyline", { points: spots.join(" ") }),
    ...spots.map(([cx, cy]) => shape("circle", { cx, cy, r: spots.length > 40 ? 1.5 : 3 })),
    ...(spots.length > 1 ? [day(times[0], LEFT, "start"), day(times.at(-1), RIGHT, "end")] : [day(times[0], spots[0][0], "middle")]),
  );
}
