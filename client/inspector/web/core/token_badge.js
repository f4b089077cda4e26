import { make } from "./dom.js";

/**
 * The token that a request was made with, in a form that no client's name or note is given.
 * @param {string} token @returns {HTMLElement[]} Nothing if the request needed none.
 */
export function tokenBadge(token) {
  const title = "The token that the server checked";
  return token ? [make("span", { className: "token-badge", title }, token)] : [];
}
