// The call screen, at #talk. It is in the footer, so that a call goes on, and can be ended, whatever else is in view.

import { call, get, pause, post } from "./api.js";
import { button, buttons, element, put, settling } from "./elements.js";
import { say } from "./words.js";

const GATHERING_MS = 4000;
const LOST_MS = 3000; // The browser has already waited some seconds before it says so.
const MICROPHONE_ERRORS = { NotAllowedError: "microphone_refused", NotFoundError: "microphone_missing" };

const failure = (cause) => Object.assign(new Error(), { cause });

export const talkButton = () => button(say("intercom_button"), () => (location.hash = "talk"), "main");

export function followIntercom(holder, name) {
  const status = element("p", { role: "status" });
  const controls = element("div");
  const screen = element("section", { className: "intercom" }, element("h2", {}, say("intercom_title", { name })), status, controls);
  let isCalling = false;

  function tell(key, className = "") {
    Object.assign(status, { textContent: say(`intercom_${key}`, { name }), className });
  }

  function offer(key, className) {
    tell(key, className);
    put(controls, settling(buttons(button(say("intercom_call"), dial, "main"), button(say("close"), close))));
  }

  function close() {
    history.replaceState(null, "", location.pathname + location.search);
    put(holder);
  }

  async function dial() {
    const stop = new AbortController();
    isCalling = true;
    tell("connecting");
    put(controls, settling(buttons(button(say("intercom_hang_up"), () => stop.abort("caller_hung_up"), "hang-up"))));
    const onStage = (stage) => stop.signal.aborted || tell(stage, stage === "talking" ? "strong good" : "");
    talk(stop, onStage).then((ending) => stop.abort(ending), (error) => stop.abort(causeOf(error)));
    stop.signal.addEventListener("abort", () => {
      isCalling = false;
      offer(stop.signal.reason, stop.signal.reason.endsWith("hung_up") ? "" : "bad");
    });
  }

  async function open() {
    if (location.hash !== "#talk" || isCalling) return;
    offer("ready");
    put(holder, screen);
    const cause = await whyNot().then(({ cause }) => cause, causeOf);
    if (cause && !isCalling) tell(cause, "bad");
  }

  addEventListener("hashchange", open);
  open();
}

const whyNot = async () => (isSecureContext ? get("intercom") : { cause: "needs_https" });

const causeOf = (error) => error.cause ?? (error.status === 429 ? "too_often" : "status" in error && !error.status ? "no_device" : "fault");

// Gives why it ended. Whatever it has opened is closed when `stop` is aborted.
async function talk(stop, onStage) {
  const untilStopped = (undo) => (stop.signal.aborted ? (undo(), stop.signal.throwIfAborted()) : stop.signal.addEventListener("abort", undo));
  const { cause, ice_servers: iceServers } = await whyNot();
  if (cause) return cause;
  const microphone = await navigator.mediaDevices
    .getUserMedia({ audio: { echoCancellation: true } })
    .catch((error) => Promise.reject(failure(MICROPHONE_ERRORS[error.name] ?? "microphone_in_use")));
  const [track] = microphone.getTracks();
  untilStopped(() => track.stop());
  track.onended = () => stop.abort("microphone_in_use");

  const connection = new RTCPeerConnection({ iceServers });
  const loudspeaker = new Audio();
  untilStopped(() => connection.close());
  connection.addTrack(track, microphone);
  connection.ontrack = (event) => Object.assign(loudspeaker, { autoplay: true, srcObject: new MediaStream([event.track]) });
  await connection.setLocalDescription();
  if (iceServers.length) await gathered(connection);
  const { id, sdp } = await post("intercom", { sdp: connection.localDescription.sdp });

  // A connection that was lost is left for the device to notice, so that the patient is not told of a hanging up.
  const hangUp = () => call(`intercom/${id}`, { method: "DELETE", keepalive: true }).catch(() => {});
  untilStopped(() => ["caller_hung_up", "microphone_in_use", "fault"].includes(stop.signal.reason) && hangUp());
  addEventListener("pagehide", () => stop.abort("caller_hung_up"), { signal: stop.signal });
  await connection.setRemoteDescription({ type: "answer", sdp });
  navigator.wakeLock?.request().then((lock) => untilStopped(() => lock.release())).catch(() => {});
  connection.onconnectionstatechange = () => setTimeout(() => isLost(connection) && stop.abort("dropped"), LOST_MS);

  for (let stage = "connecting"; !stop.signal.aborted; ) {
    // The sound does not go this way, and may well outlast a request that fails.
    const found = await get(`intercom/${id}`, { query: { after: stage } }).catch((error) => (error.status === 404 ? { ending: "dropped" } : pause(1)));
    if (found?.ending === "revoked") await get("me"); // It signs out, and says why.
    if (found?.ending) return found.ending;
    if (found) onStage((stage = found.stage));
  }
}

const isLost = (connection) => ["disconnected", "failed"].includes(connection.connectionState);

const gathered = (connection) =>
  new Promise((resolve) => {
    connection.onicecandidate = (event) => event.candidate || resolve();
    setTimeout(resolve, GATHERING_MS);
  });
