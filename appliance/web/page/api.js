// Calling the device. Every failure becomes an error in the page's language, with any `status` and `cause`.

import { say, session } from "./words.js";

const LONGEST_WAIT_MS = 30_000;

export const pause = (seconds) => new Promise((resume) => setTimeout(resume, seconds * 1000));

// A header holds only bytes, and a secret may have any letter in it.
const asBytes = (text) => String.fromCharCode(...new TextEncoder().encode(text));

export function signOut(reason = "") {
  localStorage.removeItem("token");
  sessionStorage.reason = reason;
  location.reload();
}

export async function call(path, { method = "GET", json, body, query, keepalive, wait = LONGEST_WAIT_MS } = {}) {
  const headers = json ? { "Content-Type": "application/json" } : {};
  if (localStorage.token) headers.Authorization = `Bearer ${asBytes(localStorage.token)}`;
  const search = new URLSearchParams({ ...(session.words && { language: session.words.language }), ...query });
  const request = { method, headers, keepalive, signal: AbortSignal.timeout(wait), body: json ? JSON.stringify(json) : body };
  const response = await fetch(`api/${path}?${search}`, request).catch(() => null);
  if (response?.ok) return response;
  const status = response?.status;
  // The token is dropped, or asking on with it would lock this address out.
  if (status === 401 && localStorage.token) await new Promise(() => signOut("wrong_token"));
  const key = !status || [502, 504].includes(status) ? "offline" : [429, 503].includes(status) ? "busy" : `error_${status}`;
  const message = session.words ? say(key in session.words.page ? key : "error_other") : "";
  const refusal = await response?.json().catch(() => null);
  throw Object.assign(new Error(message), { status, cause: refusal?.cause });
}

export const get = async (path, options) => (await call(path, options)).json();
export const post = (path, json = {}, options = {}) => get(path, { method: "POST", json, ...options });
export const ofPatient = (query) => ({ query: { patient: session.patient.id, ...query } });

// A plain link could not carry the token.
export async function download(path, options, ...nameParts) {
  const href = URL.createObjectURL(await (await call(path, options)).blob());
  const name = [session.patient.id, ...nameParts].join("_").replace(/[^\p{L}\p{N}._-]+/gu, "-");
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
