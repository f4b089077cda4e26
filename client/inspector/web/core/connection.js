// The stream of events from the server. It is open only while the page can be seen.

import { ApiError, call, messageOf, token, worldId } from "./api.js";
import { schema } from "./schema.js";
import { Signal } from "./signal.js";
import { adjust } from "./view.js";

/** @import {Component, Hello, LogLine, Moment, Stats} from "./types.js" */

const retryPauseMs = 1000;
/** Statistics come every second, so a stream that is quiet for this long has a server that is stuck. */
const silenceMs = 3000;

export const status = new Signal(
  /** @type {{state: "connecting" | "live" | "lost" | "locked", reason?: string}} */ ({
    state: "connecting",
  }),
);
/** The server is connected but does not answer, so what the page shows may be out of date. */
export const isSilent = new Signal(false);
export const server = new Signal(/** @type {Hello | null} */ (null));
export const sequence = new Signal(0);
export const stats = new Signal(/** @type {Stats | null} */ (null));
export const moment = new Signal(/** @type {Moment | null} */ (null));
export const newLogLines = new Signal(/** @type {LogLine[]} */ ([]));

export const isLive = () => status.value.state === "live" && !document.hidden;
export const canEdit = () => status.value.state === "live" && !server.value?.read_only;

/** @param {...string} rights Words of `ecsctl token add --may`. */
export const may = (...rights) => rights.every((right) => server.value?.may.includes(right));

/** @param {string} component Its full name. */
export function mayWrite(component) {
  const spellings = [component, schema.value.get(component)?.short_name];
  return server.value?.writes?.some((name) => spellings.includes(name)) ?? true;
}

/**
 * A page shows what one token sees. Loading it again drops all that another has left on it.
 * @param {Hello | null} hello
 */
function reloadUnlessSameRights(hello) {
  const rightsOf = (/** @type {Hello | null} */ one) => String([one?.token, one?.writes, one?.may]);
  if (server.value && rightsOf(hello) !== rightsOf(server.value)) location.reload();
}

let nextLogLine = 0;
let silence = 0;

function expectEvent() {
  clearTimeout(silence);
  silence = setTimeout(() => isLive() && isSilent.set(true), silenceMs);
}

/** @type {Record<string, (data: any) => void>} */
const handlers = {
  /** @param {Hello} hello */
  hello(hello) {
    reloadUnlessSameRights(hello);
    if (hello.log_id !== server.value?.log_id) nextLogLine = 0;
    // In another world the same handle is another entity.
    if (worldId.value && hello.world !== worldId.value) adjust({ entity: "", row: "" });
    worldId.set(hello.world);
    moment.set(null);
    server.set(hello);
  },
  /** @param {{components: Component[]}} described */
  schema({ components }) {
    schema.set(new Map(components.map((component) => [component.name, component])));
    if (status.value.state !== "live") status.set({ state: "live" });
  },
  /** @param {{lines: LogLine[]}} read */
  log({ lines }) {
    nextLogLine = lines[lines.length - 1].line + 1;
    newLogLines.set(lines);
  },
  sequence: (data) => sequence.set(data),
  stats: (data) => stats.set(data),
  /** @param {Moment} now */
  moment(now) {
    // The answer to this page's own seek has told it already, and a refusal may be shown by now.
    if (now.sequence !== moment.value?.sequence) moment.set(now);
  },
  lost({ code, message }) {
    throw new ApiError(code, message);
  },
};

/**
 * EventSource cannot send a token in a header, so this reads the stream itself.
 * @param {AbortSignal} signal
 */
async function readEvents(signal) {
  const resume = { log_id: server.value?.log_id ?? "", log: nextLogLine };
  const { body } = await call("events", resume, { signal });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let unread = ""; ;) {
    const part = await reader?.read().catch(() => undefined);
    if (!part || part.done) throw new ApiError("no_connection", "ecsctl ui has stopped");
    const events = (unread + part.value).split("\n\n");
    unread = events.pop() ?? "";
    for (const event of events) {
      const [name, data] = event.split("\n").map((line) => line.slice(line.indexOf(" ") + 1));
      handlers[name](JSON.parse(data));
    }
    if (isSilent.value) isSilent.set(false);
    expectEvent();
  }
}

export function startConnection() {
  let attempt = new AbortController();
  let retry = 0;

  function connect() {
    clearTimeout(retry);
    attempt.abort();
    if (document.hidden) return;
    const { signal } = (attempt = new AbortController());
    expectEvent();
    readEvents(signal).catch((error) => {
      if (signal.aborted) return;
      const locked = error instanceof ApiError && error.code === "needs_token";
      if (locked) reloadUnlessSameRights(null);
      status.set({ state: locked ? "locked" : "lost", reason: messageOf(error) });
      isSilent.set(false);
      if (!locked) retry = setTimeout(connect, retryPauseMs);
    });
  }

  token.watch(connect);
  document.addEventListener("visibilitychange", connect);
}
