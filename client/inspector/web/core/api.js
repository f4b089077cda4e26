import { Signal } from "./signal.js";

/** A refusal by ecsctl or by the daemon, or a failure to reach them. */
export class ApiError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/**
 * Whether the failure says nothing about the request: the same may succeed in a moment.
 * @param {unknown} error
 */
export const isOutage = (error) =>
  error instanceof ApiError &&
  ["no_connection", "timed_out", "shutting_down", "busy"].includes(error.code);

export const token = new Signal(sessionStorage.getItem("token") ?? "");
token.watch((text) => sessionStorage.setItem("token", text));

/** The world that the page shows. Requests name it, and no other answers them. */
export const worldId = new Signal("");

/** @typedef {Record<string, string | number>} Parameters */

/**
 * @param {string} route
 * @param {Parameters} parameters
 * @param {RequestInit} [options]
 */
export async function call(route, parameters, options) {
  const given = Object.entries({ world: worldId.value, ...parameters });
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  const response = await fetch(`api/${route}?${search}`, {
    ...options,
    headers: token.value ? { Authorization: `Bearer ${token.value}` } : {},
  }).catch(() => {
    throw new ApiError("no_connection", "ecsctl ui does not answer");
  });
  if (response.ok) return response;
  if (response.headers.get("Content-Type") === "application/json") {
    const { code, message } = await response.json();
    throw new ApiError(code, message);
  }
  const reason = (await response.text()).trim() || `${response.status} ${response.statusText}`;
  if (response.status === 401) throw new ApiError("needs_token", reason);
  throw new ApiError([502, 503, 504].includes(response.status) ? "busy" : "http", reason);
}

/** @param {string} route @param {Parameters} parameters */
export const get = async (route, parameters) => (await call(route, parameters)).json();

/** @param {string} route @param {Parameters} parameters @param {string} body */
export const post = async (route, parameters, body) =>
  (await call(route, parameters, { method: "POST", body })).json();
