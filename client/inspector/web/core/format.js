const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const rounded = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

/** @param {number} number */
export const count = (number) => whole.format(number);

/** @param {number} number @param {string} one @param {string} [many] */
export const counted = (number, one, many = `${one}s`) =>
  `${count(number)} ${number === 1 ? one : many}`;

/** @param {number} number */
export const entities = (number) => counted(number, "entity", "entities");

/** @param {number} number @param {number} step @param {string[]} units */
function scaled(number, step, units) {
  let unit = 0;
  for (; number >= step && unit < units.length - 1; unit++) number /= step;
  return `${rounded.format(number)} ${units[unit]}`;
}

/** @param {number} number */
export const bytes = (number) => scaled(number, 1024, ["B", "KiB", "MiB", "GiB", "TiB"]);

/** @param {number} number */
export const nanoseconds = (number) => scaled(number, 1000, ["ns", "µs", "ms", "s"]);

/** @param {number} milliseconds */
export const uptime = (milliseconds) => scaled(milliseconds / 1000, 60, ["s", "min", "h"]);

/** @param {number} seconds */
export const span = (seconds) =>
  seconds < 2 * 86_400 ? uptime(seconds * 1000) : `${rounded.format(seconds / 86_400)} days`;

/** For a chart. @param {number | null} number */
export const briefNumber = (number) =>
  number === null ? "none" : String(Number.isInteger(number) ? number : +number.toPrecision(6));

/**
 * For a column: the points line up, and nothing but zero looks like zero.
 * @param {number} number
 */
export function briefFloat(number) {
  const size = Math.abs(number);
  return size === 0 || (size >= 1e-3 && size < 1e7) ? number.toFixed(3) : number.toExponential(2);
}

/**
 * A value's text, which the server reads back to the same bytes.
 * @param {unknown} value
 */
export const exact = (value) => (Object.is(value, -0) ? "-0.0" : String(value ?? ""));

/**
 * JSON.stringify would drop the sign of a zero. The server takes any number in quotes.
 * @param {unknown} value
 * @param {number} [indent]
 */
export const exactJson = (value, indent) =>
  JSON.stringify(value, (_, part) => (Object.is(part, -0) ? exact(part) : part), indent);

/**
 * In the browser's zone, with its offset: `2026-03-01 13:00:00.250+01:00`.
 * @param {string | number} time RFC 3339, or milliseconds since 1970.
 */
export function localTime(time) {
  const date = new Date(time);
  const eastMs = -date.getTimezoneOffset() * 60_000;
  const local = new Date(date.getTime() + eastMs).toISOString().slice(0, -1).replace("T", " ");
  return local + (eastMs < 0 ? "-" : "+") + new Date(Math.abs(eastMs)).toISOString().slice(11, 16);
}

/** The time of day alone. @param {string} time RFC 3339. */
export const clock = (time) => localTime(time).slice(11, 23);

/** The time of day, after its date unless that is today. @param {string | number} time */
export function dayAndClock(time) {
  const text = localTime(time).slice(0, 23);
  return text.startsWith(localTime(Date.now()).slice(0, 10)) ? text.slice(11) : text;
}
